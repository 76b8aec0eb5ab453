//! From scores to classes, boxes and text.

mod beam;
mod boxes;
pub mod braille;
mod ctc;
mod lexicon;
mod line;
mod order;
pub mod postal;
mod salience;
mod spell;

pub(crate) use boxes::{Boxes, ELONGATED, clashes, suppress, usual_angle};
pub use boxes::{Cores, Detection};
pub use ctc::{Columns, Emission};
pub use lexicon::Lexicon;
pub(crate) use line::gist;
pub use line::{Phrase, Rules, words};
pub use order::lines;
pub(crate) use order::{chains, joined, runs};
pub use salience::ClassMap;
pub use spell::{Spelling, spell};
