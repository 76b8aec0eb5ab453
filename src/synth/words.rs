//! What a rendered crop says.

use super::{Dice, Materials};

/// Shares of word lengths from 1 up, in percent. Signs favour short words more than a dictionary does.
const LENGTHS: [usize; 14] = [4, 10, 15, 17, 14, 12, 10, 6, 5, 3, 1, 1, 1, 1];

/// A word in one of the usual cases, now and then a number, or nothing.
pub(super) fn word(materials: &Materials, dice: &mut Dice) -> String {
    if dice.chance(0.01) {
        return String::new();
    }
    if dice.chance(0.02) {
        return (0..2 + dice.below(4)).map(|_| char::from(*dice.pick(b"0123456789"))).collect();
    }
    let mut word = letters(materials, dice);
    match dice.below(100) {
        0..50 => word.make_ascii_uppercase(),
        50..74 => word[..1].make_ascii_uppercase(),
        _ => word.make_ascii_lowercase(),
    }
    if dice.chance(0.05) {
        word.push(char::from(*dice.pick(b"...,,,:!?)\"-")));
    } else if dice.chance(0.03) {
        word.insert(dice.below(word.len()), char::from(*dice.pick(b"''-.(&")));
    }
    word
}

fn letters(materials: &Materials, dice: &mut Dice) -> String {
    let mut roll = dice.below(100);
    let passed = |&&share: &&usize| roll.checked_sub(share).map(|rest| roll = rest).is_some();
    let length = 1 + LENGTHS.iter().take_while(passed).count();
    // Random letters keep the rare ones in practice.
    if length == 1 || materials.word_lists.is_empty() || dice.chance(0.12) {
        return (0..length).map(|_| char::from(b'a' + dice.below(26) as u8)).collect();
    }
    let list = dice.pick(&materials.word_lists);
    let candidates = (0..24).map(|_| dice.pick(list));
    let nearest = candidates.min_by_key(|word| word.len().abs_diff(length)).expect("there are candidates");
    nearest[..length.min(nearest.len())].into()
}
