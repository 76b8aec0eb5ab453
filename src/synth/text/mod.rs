//! What rendered text says.

pub mod grammar;
pub mod unknown;
mod vocabulary;
pub mod words;

use super::{Materials, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Genre {
    /// A word, or a phrase of a sign.
    Sign,
    /// One word.
    Word,
    /// Sentences.
    Prose,
    /// A line of a receipt, form or table.
    Record,
    /// Addresses, paths, source code and commands.
    Technical,
    /// The digits of a meter or clock.
    Meter,
    /// The last line of an address.
    Postal,
    /// Words of a script that the alphabet lacks.
    Foreign,
    /// Known text with a character that the alphabet lacks.
    Stray,
}

impl Genre {
    /// About `length` characters. A tab stands for a wide gap.
    pub fn write(self, length: usize, materials: &Materials, rng: &mut Rng) -> String {
        let text = match self {
            Self::Sign => return words::line(length, materials, rng),
            Self::Foreign => return unknown::foreign(length, materials, rng),
            Self::Stray => return unknown::stray(length, materials, rng),
            Self::Word => words::sign_word(length, materials, rng),
            Self::Postal => words::postal(length, materials, rng),
            Self::Meter => grammar::nearest("meter", length, materials, rng),
            _ if length == 1 => rng.pick(&materials.charset.inked).to_string(),
            Self::Prose => words::prose(length, materials, rng),
            Self::Record if length < 9 => grammar::nearest("token", length, materials, rng),
            Self::Record => grammar::filling("record", length, materials, rng),
            Self::Technical => grammar::filling("technical", length, materials, rng),
        };
        materials.charset.restrict(&text, rng)
    }
}
