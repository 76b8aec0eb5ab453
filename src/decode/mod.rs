//! From scores to classes and text.

mod ctc;
mod salience;
mod spell;

pub use ctc::{Columns, Emission};
pub use salience::{ClassMap, MARGIN_BITS, Verdict};
pub use spell::{Spelling, spell};
