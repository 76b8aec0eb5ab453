//! From scores to classes and text.

mod salience;
mod spell;

pub use salience::{ClassMap, MARGIN_BITS, Verdict};
pub use spell::{Spelling, spell};
