//! Words, phrases and sentences.

use super::grammar;
use super::vocabulary::{self, Case, random, usual_length};
use crate::synth::materials::Script;
use crate::synth::{Materials, Rng};

/// A list of words draws these no more often than any other, but they are a third of all prose.
const LITTLE_WORDS: [&str; 56] = [
    "the", "the", "the", "the", "of", "of", "and", "and", "to", "to", "a", "a", "in", "in", "is", "for",
    "on", "it", "at", "by", "I", "be", "as", "or", "an", "we", "you", "with", "that", "this", "from", "are",
    "was", "not", "all", "our", "your", "no", "up", "if", "he", "so", "do", "my", "will", "have", "which",
    "but", "I'm", "it's", "don't", "I'll", "we've", "e.g.,", "i.e.", "Mr.",
];

/// A word without accents, in one of the usual cases; now and then a number, or nothing.
pub fn plain_word(materials: &Materials, rng: &mut Rng) -> String {
    match rng.below(100) {
        0 => String::new(),
        1..3 => random("0123456789", 2 + rng.below(4), rng),
        roll => {
            let word =
                Case::of_sign(rng).apply(&vocabulary::word(Script::Latin, usual_length(rng), materials, rng));
            if roll < 11 { punctuated(word, rng) } else { word }
        }
    }
}

/// One word or code of about `length` characters.
pub fn sign_word(length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let word = token(vocabulary::script(materials, rng), length, Case::of_sign(rng), materials, rng);
    if length > 1 && rng.chance(0.07) { punctuated(word, rng) } else { word }
}

/// About `length` characters of the alphabet: one word or code where that is plausible, and otherwise a phrase.
pub fn line(length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let text = if length < 5 || rng.range(7.0..19.0) > length as f32 {
        sign_word(length, materials, rng)
    } else {
        phrase(length, Case::of_sign(rng), 0.12, materials, rng)
    };
    materials.charset.restrict(&text, rng)
}

/// A stretch of running text.
pub fn prose(length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let case = rng.weighted(&[(Case::Lower, 16), (Case::Title, 2), (Case::Upper, 2)]);
    phrase(length, case, 0.22, materials, rng)
}

/// Words in one language, of which the share `punctuation` have marks.
fn phrase(length: usize, case: Case, punctuation: f64, materials: &Materials, rng: &mut Rng) -> String {
    let script = vocabulary::script(materials, rng);
    let has_accents = script == Script::Latin && rng.chance(0.05 + 0.35 * materials.handwriting);
    let (mut words, mut left, mut starts_sentence) = (Vec::new(), length + 1, rng.chance(0.3));
    while left > 1 {
        let case = match case {
            Case::Lower if starts_sentence || rng.chance(0.07) => Case::Title,
            _ if rng.chance(0.03) => Case::of_sign(rng),
            _ => case,
        };
        let room = if left < 8 { left - 1 } else { (usual_length(rng) + 1).min(left - 1) };
        let accented =
            materials.vocabulary.accented.pick(room, rng).filter(|_| has_accents && rng.chance(0.5));
        let word = match (rng.below(100), accented) {
            (_, Some(word)) => case.apply(word),
            (0..30, _) if script == Script::Latin => match (*rng.pick(&LITTLE_WORDS), case) {
                (word, Case::Lower) => word.into(),
                (word, case) => case.apply(word),
            },
            (30..33, _) => random("&&---+=/|*•", 1, rng),
            _ => token(script, room, case, materials, rng),
        };
        let word = if rng.chance(punctuation) { punctuated(word, rng) } else { word };
        starts_sentence = word.ends_with(['.', '!', '?']);
        left = left.saturating_sub(word.chars().count() + 1);
        words.push(word);
    }
    words.join(" ")
}

/// A word of the shortest Latin list, in lower case, or one of the little ones.
pub fn common_word(materials: &Materials, rng: &mut Rng) -> String {
    let lists = materials.vocabulary.known.get(&Script::Latin).filter(|_| rng.chance(0.65));
    match lists.and_then(|lists| lists.all().iter().min_by_key(|list| list.len())) {
        Some(list) => rng.pick(list).to_lowercase(),
        None => rng.pick(&LITTLE_WORDS).to_lowercase().replace(['\'', '.', ','], ""),
    }
}

/// A word with a capital, to stand for a name.
pub fn name(materials: &Materials, rng: &mut Rng) -> String {
    Case::Title.apply(&vocabulary::word(Script::Latin, 4 + rng.below(6), materials, rng))
}

/// About `length` characters that end in a postcode, or in a number.
pub fn postal(length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let code = match rng.below(10) {
        0..7 if length < 9 => random("0123456789", length, rng),
        _ => grammar::expand("postcode", materials, rng),
    };
    let Some(room) = length.checked_sub(code.len() + 2).filter(|&room| room > 1) else { return code };
    let town = rng.pick(&[Case::Upper, Case::Title]).apply(&line(room, materials, rng));
    if rng.chance(0.25) { format!("{code} {town}") } else { format!("{town}{} {code}", rng.pick(&["", ","])) }
}

fn token(script: Script, length: usize, case: Case, materials: &Materials, rng: &mut Rng) -> String {
    let unusual = match rng.below(100) {
        0..6 if length > 1 => Some(grammar::nearest("token", length, materials, rng)),
        6..9 => Some(random("0123456789", length, rng)),
        9..11 => Some(random("ABCDEFGHIJKLMNOPQRSTUVWXYZ01234567890123456789", length, rng)),
        11 => Some((0..length).map(|_| char::from(b'!' + rng.below(94) as u8)).collect()),
        12..20 => vocabulary::with_rare_character(length, case, materials, rng),
        20..22 if length > 2 => materials.vocabulary.accented.pick(length, rng).map(|word| case.apply(word)),
        _ => None,
    };
    unusual.unwrap_or_else(|| case.apply(&vocabulary::word(script, length, materials, rng)))
}

fn punctuated(mut word: String, rng: &mut Rng) -> String {
    const ENDINGS: [&str; 12] = ["'s", "'s", "'s", "'S", "...", ".\"", ",\"", ").", "),", "?\"", "'", ".)"];
    const PAIRS: [&str; 14] =
        ["(_)", "(_)", "(_", "\"_\"", "\"_", "\"_", "'_'", "[_]", "{_}", "<_>", "«_»", "¿_?", "¡_!", "'_"];
    match rng.below(100) {
        0..62 => word + &random("......,,,,,,,::;!!?)-*", 1, rng),
        62..74 => word + *rng.pick(&ENDINGS),
        74..89 => rng.pick(&PAIRS).replace('_', &word),
        _ => {
            let at = word.char_indices().nth(1 + rng.below(4)).map_or(word.len(), |(at, _)| at);
            word.insert(at, rng.character("''----./&"));
            word
        }
    }
}
