//! What a rendered crop says.

use super::fonts::{ACCENTED, SYMBOLS};
use super::{Dice, Materials};

/// Shares of word lengths from 1 up, in percent. Signs favour short words more than a dictionary does.
const LENGTHS: [usize; 14] = [4, 10, 15, 17, 14, 12, 10, 6, 5, 3, 1, 1, 1, 1];
/// A list of words draws these no more often than any other, but they are a third of all prose.
const LITTLE_WORDS: &str = "the the the of of and and to to a a in in is for on it at by I be as or an we you \
                            with that this from are was not all our your no up";
/// `9` is a digit, `A` a capital, `w` a short word and `$` a currency sign.
const PATTERNS: [&str; 30] = [
    "9",
    "99",
    "99",
    "999",
    "999",
    "9999",
    "9999",
    "99999",
    "$9.99",
    "$99",
    "$999,99",
    "9.99",
    "99%",
    "9,999",
    "99:99",
    "99/99/9999",
    "9999-99-99",
    "(999)",
    "999-9999",
    "+99",
    "#999",
    "99°A",
    "A9",
    "AA99",
    "9A",
    "A-999",
    "w@w.com",
    "www.w.org/w",
    "w_w",
    "w=9",
];

const POSTCODES: [&str; 9] =
    ["99999", "99999", "AA 99999", "AA 99999", "AA 99999-9999", "999999", "A9A 9A9", "AA9 9AA", "A99 9AA"];

#[derive(Clone, Copy)]
enum Case {
    Upper,
    Title,
    Lower,
}

impl Case {
    fn of_sign(dice: &mut Dice) -> Self {
        *dice.pick(&[Self::Upper, Self::Upper, Self::Title, Self::Lower])
    }

    fn apply(self, word: &str) -> String {
        let first = word.chars().next().map_or(0, char::len_utf8);
        match self {
            Self::Upper => word.to_uppercase(),
            Self::Title => word[..first].to_uppercase() + &word[first..],
            Self::Lower => word.to_lowercase(),
        }
    }
}

/// A word without accents, in one of the usual cases; now and then a number, or nothing.
pub(super) fn plain_word(materials: &Materials, dice: &mut Dice) -> String {
    match dice.below(100) {
        0 => String::new(),
        1..3 => from("0123456789", 2 + dice.below(4), dice),
        roll => {
            let word = Case::of_sign(dice).apply(&letters(usual_length(dice), materials, dice));
            if roll < 11 { punctuated(word, dice) } else { word }
        }
    }
}

/// About `length` characters: one word or code where that is plausible, and otherwise a phrase.
pub(super) fn line(length: usize, materials: &Materials, dice: &mut Dice) -> String {
    if length < 5 || dice.range(6.0..20.0) > length as f32 {
        let word = token(length, Case::of_sign(dice), materials, dice);
        return if dice.chance(0.08) { punctuated(word, dice) } else { word };
    }
    let case = *dice.pick(&[Case::Upper, Case::Title, Case::Lower, Case::Lower, Case::Lower]);
    let mut words = Vec::new();
    let mut left = length + 1;
    while left > 1 {
        let case = if dice.chance(0.12) { Case::of_sign(dice) } else { case };
        let word = match dice.below(100) {
            0..25 => case.apply(little_word(dice)),
            25..29 => from("&--+=/|*<>~§", 1, dice),
            _ => token((usual_length(dice) + 1).min(left - 1), case, materials, dice),
        };
        let word = if dice.chance(0.2) { punctuated(word, dice) } else { word };
        left = left.saturating_sub(word.chars().count() + 1);
        words.push(word);
    }
    words.join(" ")
}

/// A word of the shortest list, in lower case, or one of the little ones.
pub(super) fn common_word(materials: &Materials, dice: &mut Dice) -> String {
    match materials.word_lists.iter().min_by_key(|list| list.len()).filter(|_| dice.chance(0.65)) {
        Some(list) => dice.pick(list).to_lowercase(),
        None => little_word(dice).to_lowercase(),
    }
}

/// A word with a capital, to stand for a name.
pub(super) fn name(materials: &Materials, dice: &mut Dice) -> String {
    Case::Title.apply(&letters(4 + dice.below(6), materials, dice))
}

fn little_word(dice: &mut Dice) -> &'static str {
    dice.pick::<&str>(&Vec::from_iter(LITTLE_WORDS.split(' ')))
}

/// About `length` characters that end in a postcode, or in a number.
pub(super) fn postal(length: usize, materials: &Materials, dice: &mut Dice) -> String {
    let code = match dice.below(10) {
        0..7 if length < 9 => from("0123456789", length, dice),
        _ => filled(dice.pick::<&str>(&POSTCODES), materials, dice),
    };
    let Some(room) = length.checked_sub(code.len() + 2).filter(|&room| room > 1) else { return code };
    let town = dice.pick(&[Case::Upper, Case::Title]).apply(&line(room, materials, dice));
    if dice.chance(0.25) {
        format!("{code} {town}")
    } else {
        format!("{town}{} {code}", dice.pick(&["", ","]))
    }
}

fn token(length: usize, case: Case, materials: &Materials, dice: &mut Dice) -> String {
    match dice.below(100) {
        0..7 => pattern(length, materials, dice),
        7..10 => from("0123456789", length, dice),
        10..13 => from("ABCDEFGHIJKLMNOPQRSTUVWXYZ01234567890123456789", length, dice),
        13..15 => from(&('!'..='~').chain(SYMBOLS.chars()).collect::<String>(), length, dice),
        15..17 => case.apply(&from(&format!("{ACCENTED}{}", "bcdfglmnprst".repeat(5)), length, dice)),
        17..22 if !materials.accented.is_empty() => case.apply(nearest(&materials.accented, length, dice)),
        _ => case.apply(&letters(length, materials, dice)),
    }
}

fn pattern(length: usize, materials: &Materials, dice: &mut Dice) -> String {
    let size = |pattern: &str| pattern.len() + 3 * pattern.matches('w').count();
    let candidates = [(); 5].map(|()| *dice.pick(&PATTERNS));
    let pattern = candidates.into_iter().min_by_key(|pattern| size(pattern).abs_diff(length)).expect("five");
    filled(pattern, materials, dice)
}

fn filled(pattern: &str, materials: &Materials, dice: &mut Dice) -> String {
    let (prefix, rest) = pattern.split_at(if pattern.starts_with("www") { 3 } else { 0 });
    let fill = |symbol| match symbol {
        '9' => from("0123456789", 1, dice),
        'A' => from("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1, dice),
        '$' => from("$£€", 1, dice),
        'w' => letters(3 + dice.below(3), materials, dice).to_lowercase(),
        _ => symbol.into(),
    };
    prefix.to_owned() + &rest.chars().map(fill).collect::<String>()
}

fn punctuated(mut word: String, dice: &mut Dice) -> String {
    match dice.below(100) {
        0..60 => word + &from(".....,,,,,::;!!?)-*", 1, dice),
        60..68 => word + "'s",
        68..88 => dice
            .pick(&["(_)", "(_)", "(_", "\"_\"", "\"_", "'_'", "[_]", "{_}", "<_>", "«_»", "¿_?", "¡_!"])
            .replace('_', &word),
        _ => {
            let at = word.char_indices().nth(1 + dice.below(4)).map_or(word.len(), |(at, _)| at);
            word.insert_str(at, &from("''---./&", 1, dice));
            word
        }
    }
}

fn usual_length(dice: &mut Dice) -> usize {
    let mut roll = dice.below(100);
    let passed = |&&share: &&usize| roll.checked_sub(share).map(|rest| roll = rest).is_some();
    1 + LENGTHS.iter().take_while(passed).count()
}

/// A listed word of about this length. Random letters, now and then, keep the rare ones in practice.
fn letters(length: usize, materials: &Materials, dice: &mut Dice) -> String {
    if length == 1 || materials.word_lists.is_empty() || dice.chance(0.08) {
        return from("abcdefghijklmnopqrstuvwxyz", length, dice);
    }
    let list = dice.pick(&materials.word_lists);
    let word = nearest(list, length, dice);
    word[..length.min(word.len())].into()
}

fn nearest<'a>(list: &'a [String], length: usize, dice: &mut Dice) -> &'a str {
    (0..32).map(|_| dice.pick(list)).min_by_key(|word| word.len().abs_diff(length)).expect("candidates")
}

fn from(characters: &str, length: usize, dice: &mut Dice) -> String {
    let characters: Vec<_> = characters.chars().collect();
    (0..length).map(|_| dice.pick(&characters)).collect()
}
