//! How far the language prior may sway the choice between a word's spellings.

use crate::engine::model::Prior;

/// The prior has its whole say once the picture leaves this much doubt about its likeliest spelling.
const FULL_DOUBT: f32 = 0.25;

/// The prior's weights, in nats. They were chosen on the dev sets.
mod weight {
    /// For each character: CTC drops a doubtful letter more often than it adds one.
    pub const LENGTH: f32 = 0.3;
    /// For each nat by which a word's letters are less surprising than `USUAL_SURPRISE` a letter.
    pub const SURPRISE: f32 = 0.25;
    pub const USUAL_SURPRISE: f32 = 2.6;
    /// For a listed word, and for each nat by which it is common.
    pub const LISTED: f32 = 3.0;
    pub const COMMON: f32 = 0.4;
    /// The rarity under which a word is common, and the most by which it can be.
    pub const RARE: f32 = 12.0;
    pub const MAX_COMMONNESS: f32 = 4.0;
    /// The least for unlikely letters, and for letters among digits or among another script's.
    pub const CODE: f32 = -1.5;
    pub const NUMBER: f32 = 0.5;
    /// For accents or punctuation inside a word.
    pub const MARKED: f32 = -0.5;
    pub const MIXED_CASE: f32 = -1.0;
}

/// What to multiply [`plausibility`] by, where the picture gives its likeliest spelling this probability. It
/// fades so fast that a spelling with 0.9 or more always wins.
pub fn say(likeliest: f32) -> f32 {
    ((1.0 - likeliest) / FULL_DOUBT).clamp(0.0, 1.0).powi(2)
}

/// A word without the punctuation around it, or a possessive's ending.
fn stem(text: &str) -> &str {
    let core = text.trim_matches(|character: char| !character.is_alphanumeric());
    core.strip_suffix("'s").or(core.strip_suffix("'S")).unwrap_or(core)
}

/// How rare a word is, if it is listed and too long to be so by chance.
pub fn rarity(prior: &Prior, text: &str) -> Option<f32> {
    let stem = stem(text);
    stem.chars().nth(2).and_then(|_| prior.rarity(stem))
}

/// In nats, how much to favour a spelling.
pub fn plausibility(prior: &Prior, text: &str) -> f32 {
    let stem = stem(text);
    let (has, length) =
        (|kind: fn(char) -> bool| stem.chars().any(kind), stem.chars().take(100).count() as f32);
    let letters = match prior.surprise(stem) {
        Some(surprise) => {
            let accents = if stem.is_ascii() { 0.0 } else { weight::MARKED };
            (weight::SURPRISE * (weight::USUAL_SURPRISE * (length + 1.0) - surprise)).clamp(weight::CODE, 1.0)
                + accents
        }
        None if !has(char::is_alphabetic) => weight::NUMBER,
        None if has(char::is_numeric) => weight::CODE,
        None if has(|character| !character.is_alphabetic()) => weight::MARKED,
        None if has(|letter| letter.is_ascii()) => weight::CODE,
        None => 0.0,
    };
    let listed = |rarity: f32| {
        weight::LISTED + weight::COMMON * (weight::RARE - rarity).clamp(0.0, weight::MAX_COMMONNESS)
    };
    let is_mixed = has(char::is_lowercase) && stem.chars().skip(1).any(char::is_uppercase);
    letters
        + rarity(prior, text).map_or(0.0, listed)
        + weight::LENGTH * length
        + if is_mixed { weight::MIXED_CASE } else { 0.0 }
}
