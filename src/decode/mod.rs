//! From scores to classes and text.

mod beam;
mod ctc;
mod lexicon;
mod line;
mod salience;
mod spell;

pub use ctc::{Columns, Emission};
pub use lexicon::Lexicon;
pub use line::{Phrase, Rules, words};
pub use salience::ClassMap;
pub use spell::{Spelling, spell};
