//! From scores to classes, boxes and text.

mod beam;
mod boxes;
mod ctc;
mod lexicon;
mod line;
mod order;
mod salience;
mod spell;

pub(crate) use boxes::knob; //TMP
pub use boxes::{Cores, Detection};
pub(crate) use boxes::{ELONGATED, suppress};
pub use ctc::{Columns, Emission};
pub use lexicon::Lexicon;
pub use line::{Phrase, Rules, words};
pub use order::lines;
pub use salience::ClassMap;
pub use spell::{Spelling, spell};
