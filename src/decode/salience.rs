//! A class for each pixel.

use crate::geometry::Size;
use crate::model::{Alphabet, Verdict};

/// A salience map reduced to a verdict for each pixel, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassMap {
    /// The map's size.
    pub size: Size,
    /// `size.area()` verdicts.
    pub pixels: Vec<Verdict>,
}

impl ClassMap {
    /// Each pixel's character; `None` for background.
    pub fn characters(&self, alphabet: &Alphabet) -> Vec<Option<char>> {
        self.pixels.iter().map(|pixel| alphabet.character(pixel.class)).collect()
    }
}
