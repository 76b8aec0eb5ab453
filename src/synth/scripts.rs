//! Scripts that a reader does not know. It learns to see each of their letters as [`Alphabet::UNKNOWN`].

use super::fonts::{ACCENTED, SYMBOLS};
use crate::engine::model::Alphabet;

/// Letters to draw words from. Those that look like Latin letters are given as the Latin ones.
const ALPHABETS: [&str; 4] =
    ["БГДЖИЙЛПФЦЧШЩЪЫЭЮЯAEKMHOPCT", "вгджзиклмнфцчшщыьэюяaeopc", "ΓΔΘΛΞΠΣΦΨΩAEHIKNOT", "γδεζηθλμξπστφψωo"];
/// Runs of code points, and the step through them: Hebrew, Arabic's joined forms, Devanagari, Thai, kana, Han
/// and Hangul.
const RUNS: [(char, char, usize); 7] = [
    ('\u{5d0}', '\u{5ea}', 1),
    ('\u{fe8d}', '\u{fef4}', 1),
    ('\u{905}', '\u{939}', 1),
    ('\u{e01}', '\u{e2e}', 1),
    ('\u{3041}', '\u{30f6}', 1),
    ('\u{4e00}', '\u{9fa5}', 23),
    ('\u{ac00}', '\u{d7a3}', 29),
];

/// Each script's letters.
pub(super) fn all() -> impl Iterator<Item = Vec<char>> {
    let runs = RUNS.into_iter().map(|(first, last, step)| (first..=last).step_by(step).collect());
    ALPHABETS.into_iter().map(|letters| letters.chars().collect()).chain(runs)
}

/// What a reader should make of a character.
pub(super) fn label(character: char) -> char {
    let known = character.is_ascii() || ACCENTED.contains(character) || SYMBOLS.contains(character);
    if known { character } else { Alphabet::UNKNOWN }
}
