//! B-CEDNet: a letter for every pixel of a word crop, and the word that they spell.

#[doc(hidden)]
pub mod score;
mod segmenter;
mod spell;

pub use segmenter::{PreparedCrop, Segmentation, Segmenter};
#[doc(hidden)]
pub use spell::{Spelling, spell};

pub use crate::task::ClassMap;
