//! Text that a reader must not take for other text: unknown scripts and symbols.

use super::vocabulary::{Case, usual_length};
use super::words;
use crate::synth::materials::Script;
use crate::synth::{Materials, Rng};

/// Runs of letters to make words of: Cyrillic, Greek, Armenian, Hebrew, Georgian, Arabic's joined forms,
/// Devanagari, Thai, kana, Han and Hangul.
const RUNS: [(char, char); 13] = [
    ('а', 'я'),
    ('α', 'ω'),
    ('\u{561}', '\u{586}'),
    ('\u{5d0}', '\u{5ea}'),
    ('\u{10d0}', '\u{10f0}'),
    ('\u{fe8d}', '\u{fef4}'),
    ('\u{fe8d}', '\u{fef4}'),
    ('\u{905}', '\u{939}'),
    ('\u{e01}', '\u{e2e}'),
    ('\u{3041}', '\u{3093}'),
    ('\u{4e00}', '\u{9fa5}'),
    ('\u{4e00}', '\u{9fa5}'),
    ('\u{ac00}', '\u{d7a3}'),
];
/// Cyrillic and Greek letters that pass for Latin letters or digits.
const LOOK_ALIKES: &str = "АВЕЁЗІЇЈКМНОРСТУХЅаеёіїјорсухѕΑΒΕΖΗΙΚΜΝΟΡΤΥΧΪΫονόι";
/// A word of this many look-alikes is no Latin word, though no one letter says so.
const TELLING_LENGTH: usize = 7;
/// Symbols and letters that turn up in Latin text, and look like nothing in ASCII.
const STRAYS: &str = "→→←↑↓↔⇒★★☆✓✓✔✗☐☑₹₹₽₩₺₪₫⅓⅓⅔⅛⅜†‡¶‰∞≈≠≤≥√∑∆Ω■□▲▼►◆♥♣♪☎☺✉¤þðÞəħŋơưạếệốộữ½¼¾±÷©®™¥¢£€§";

/// About `length` characters with words of a script that the alphabet lacks, if there is one.
pub fn foreign(length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let (lists, charset) = (&materials.vocabulary.foreign, &materials.charset);
    let (first, last) = *rng.pick(&RUNS);
    let list = (!lists.all().is_empty() && rng.chance(0.72)).then(|| rng.below(lists.all().len()));
    if list.is_none() && (first..=last).take(64).any(|letter| charset.in_any_case(letter).is_some()) {
        return words::line(length, materials, rng);
    }
    let case = Case::of_sign(rng);
    let word = |length: usize, rng: &mut Rng| {
        let word =
            match list {
                Some(list) => lists.pick_from(list, length, rng).into(),
                None => String::from_iter((0..length).filter_map(|_| {
                    char::from_u32(u32::from(first) + rng.below((first..=last).count()) as u32)
                })),
            };
        // Greek capitals go without their accents.
        case.apply(&word)
            .chars()
            .map(|letter| {
                "ΆΈΉΊΌΎΏ"
                    .chars()
                    .zip("ΑΕΗΙΟΥΩ".chars())
                    .find(|pair| pair.0 == letter)
                    .map_or(letter, |pair| pair.1)
            })
            .collect::<String>()
    };
    let telling = |word: &str| word.chars().filter(|&letter| !LOOK_ALIKES.contains(letter)).count();
    let (mut line, mut left) = (Vec::new(), length.max(2) + 1);
    while left > 2 {
        let room = if left < 12 { left - 1 } else { (usual_length(rng) + 2).min(left - 1) };
        // The words that look most Latin teach most.
        let candidates = Vec::from_iter((0..*rng.pick(&[2, 6, 16])).map(|_| word(room, rng)));
        let decidable =
            candidates.into_iter().filter(|word| telling(word) > 0 || word.chars().count() >= TELLING_LENGTH);
        let chosen =
            decidable.min_by_key(|word| telling(word)).filter(|_| line.is_empty() || rng.chance(0.85));
        let mut chosen = chosen.unwrap_or_else(|| words::line(room, materials, rng));
        if rng.chance(0.08) && chosen.chars().all(|letter| Script::of(letter) != Some(Script::Other)) {
            chosen += &charset.restrict(rng.pick::<&str>(&[",", ".", ":"]), rng);
        }
        left = left.saturating_sub(chosen.chars().count() + 1);
        line.insert(rng.below(line.len() + 1), chosen);
    }
    line.join(" ")
}

/// About `length` characters of known text, with a symbol or a letter that the alphabet lacks.
pub fn stray(length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let symbols =
        Vec::from_iter(STRAYS.chars().filter(|&symbol| materials.charset.in_any_case(symbol).is_none()));
    let listed = materials.vocabulary.partly_known.pick(length.min(6), rng).filter(|_| rng.chance(0.25));
    let stray = match listed {
        Some(word) => Case::of_sign(rng).apply(word),
        None if symbols.is_empty() => String::new(),
        None => rng.pick(&symbols).to_string(),
    };
    let room = length.saturating_sub(stray.chars().count());
    if room == 0 {
        return stray;
    }
    let mut text = match rng.chance(0.3) {
        true => materials.charset.restrict(&super::grammar::nearest("decimal", room, materials, rng), rng),
        false => words::line(room, materials, rng),
    };
    let gap = if listed.is_some() || rng.chance(0.5) { " " } else { "" };
    let places = Vec::from_iter(text.match_indices(' ').map(|(at, _)| at + 1).chain([0, text.len()]));
    let at = *rng.pick(&places);
    text.insert_str(at, &if at == text.len() { format!("{gap}{stray}") } else { format!("{stray}{gap}") });
    text
}
