//! From a recogniser's logits to words: CTC decoding under a language prior, an allow-list or a lexicon.

mod beam;
mod ctc;
mod language;
mod lexicon;
mod rules;
mod words;

pub(crate) use beam::Beam;
pub use ctc::{Columns, Emission};
pub(crate) use language::rarity;
pub(crate) use lexicon::Lexicon;
pub(crate) use rules::Rules;
pub(crate) use words::{DecodedWord, alphanumerics, words};
