//! Single words, in the scripts of the alphabet.

use unicode_normalization::UnicodeNormalization;

use crate::synth::materials::Script;
use crate::synth::{Materials, Rng};

/// Shares of word lengths from 1 up, in percent. Signs favour short words more than a dictionary does.
const LENGTHS: [usize; 14] = [4, 10, 15, 17, 14, 12, 10, 6, 5, 3, 1, 1, 1, 1];
/// A script with fewer letters than this in the alphabet only lends it symbols.
const LEAST_LETTERS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Upper,
    Title,
    Lower,
}

impl Case {
    pub fn of_sign(rng: &mut Rng) -> Self {
        rng.weighted(&[(Self::Upper, 2), (Self::Title, 1), (Self::Lower, 1)])
    }

    pub fn apply(self, word: &str) -> String {
        let first = word.chars().next().map_or(0, char::len_utf8);
        match self {
            Self::Upper => word.to_uppercase(),
            Self::Title => word[..first].to_uppercase() + &word[first..],
            Self::Lower => word.to_lowercase(),
        }
    }
}

pub fn usual_length(rng: &mut Rng) -> usize {
    rng.weighted(&std::array::from_fn::<_, 14, _>(|at| (at + 1, LENGTHS[at])))
}

/// One of the alphabet's scripts, each as often as the others.
pub fn script(materials: &Materials, rng: &mut Rng) -> Script {
    let scripts = materials.charset.letters.iter().filter(|(_, letters)| letters.len() >= LEAST_LETTERS);
    let scripts = Vec::from_iter(scripts.map(|(&script, _)| script));
    if scripts.is_empty() { Script::Latin } else { *rng.pick(&scripts) }
}

pub fn random(characters: &str, length: usize, rng: &mut Rng) -> String {
    (0..length).map(|_| rng.character(characters)).collect()
}

/// A listed word of about this length, without accents if it is Latin. Random letters, now and then, keep the
/// rare ones in practice, and a reader from trusting its spelling over its eyes.
pub fn word(script: Script, length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let lists = materials.vocabulary.known.get(&script).filter(|_| length > 1 && rng.chance(0.93));
    let letter =
        |rng: &mut Rng| match materials.charset.letters.get(&script).filter(|_| script != Script::Latin) {
            Some(letters) => rng.pick(letters).to_lowercase().to_string(),
            None => random("abcdefghijklmnopqrstuvwxyz", 1, rng),
        };
    let Some(listed) = lists.and_then(|lists| lists.pick(length, rng)) else {
        return (0..length).map(|_| letter(rng)).collect();
    };
    let changed = rng.chance(0.07).then(|| rng.below(length));
    let spell = |(at, listed): (usize, char)| if Some(at) == changed { letter(rng) } else { listed.into() };
    listed.chars().take(length).enumerate().map(spell).collect()
}

/// A word with one of the alphabet's characters beyond ASCII, each of which is as likely as the others.
pub fn with_rare_character(
    length: usize,
    case: Case,
    materials: &Materials,
    rng: &mut Rng,
) -> Option<String> {
    let rare = &materials.charset.rare;
    let character = *(!rare.is_empty()).then(|| rng.pick(rare))?;
    let Some(script) = Script::of(character) else {
        let rest = match rng.chance(0.5) {
            true => random("0123456789", length.saturating_sub(1).min(3), rng),
            false => case.apply(&word(Script::Latin, length.saturating_sub(1), materials, rng)),
        };
        return Some(if rng.chance(0.5) {
            format!("{character}{rest}")
        } else {
            format!("{rest}{character}")
        });
    };
    let small = character.to_lowercase().next()?;
    let case = match case {
        _ if character.is_uppercase() => Case::Upper,
        Case::Upper => Case::Title,
        case => case,
    };
    if let Some(examples) = materials.vocabulary.with_letter.get(&small).filter(|_| rng.chance(0.7)) {
        let example =
            (0..6).map(|_| rng.pick(examples)).min_by_key(|word| word.chars().count().abs_diff(length))?;
        let is_initial = example.starts_with(small) && case == Case::Upper;
        return Some(if is_initial && rng.chance(0.6) { Case::Title } else { case }.apply(example));
    }
    // It takes the place of its bare letter, or of any.
    let mut letters = Vec::from_iter(case.apply(&word(script, length.max(1), materials, rng)).chars());
    let bare = character.nfd().next()?;
    let at = letters.iter().position(|&letter| letter == bare).unwrap_or_else(|| rng.below(letters.len()));
    letters[at] = character;
    Some(String::from_iter(letters))
}
