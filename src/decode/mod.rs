//! From scores to classes, boxes and text.

mod beam;
mod boxes;
mod ctc;
mod lexicon;
mod line;
mod order;
mod salience;
mod spell;

pub(crate) use boxes::{Boxes, ELONGATED, suppress};
pub use boxes::{Cores, Detection};
pub use ctc::{Columns, Emission};
pub use lexicon::Lexicon;
pub(crate) use line::gist;
pub use line::{Phrase, Rules, words};
pub(crate) use order::chains;
pub use order::lines;
pub use salience::ClassMap;
pub use spell::{Spelling, spell};
