//! A class for each pixel, and the connected regions of a class.

use crate::engine::model::{Alphabet, Prediction};
use crate::geometry::Size;

/// A salience map reduced to a prediction for each pixel, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassMap {
    /// The map's size.
    pub size: Size,
    /// `size.area()` predictions.
    pub pixels: Vec<Prediction>,
}

/// Pixels of one class that touch at sides or corners.
pub(crate) struct Region {
    pub class: u16,
    /// As `[x, y]`.
    pub pixels: Vec<[u32; 2]>,
    /// The pixels, each weighted from 0 to 1 by how far its class leads.
    pub mass: f32,
}

impl ClassMap {
    /// From `size.area()` predictions.
    #[doc(hidden)]
    pub fn new(size: Size, pixels: Vec<Prediction>) -> Self {
        Self { size, pixels }
    }

    /// Each pixel's character; `None` for background.
    pub fn characters(&self, alphabet: &Alphabet) -> Vec<Option<char>> {
        self.pixels.iter().map(|pixel| alphabet.character(pixel.class)).collect()
    }

    /// The regions of the classes from `least` up, which is 1 or more.
    pub(crate) fn into_regions(self, least: u16) -> impl Iterator<Item = Region> {
        let (Self { size: Size { height, width }, mut pixels }, mut start) = (self, 0);
        std::iter::from_fn(move || {
            start += pixels[start..].iter().position(|pixel| pixel.class >= least)?;
            let mut region = Region { class: pixels[start].class, pixels: Vec::new(), mass: 0.0 };
            let (mut around, mut visited) = ([start % width, start / width], 0);
            loop {
                let near = |at: usize, count: usize| at.saturating_sub(1)..count.min(at + 2);
                for y in near(around[1], height) {
                    for x in near(around[0], width) {
                        let pixel = &mut pixels[y * width + x];
                        if pixel.class == region.class {
                            region.mass += 2.0 * std::mem::take(pixel).certainty() - 1.0;
                            region.pixels.push([x as u32, y as u32]);
                        }
                    }
                }
                let Some(next) = region.pixels.get(visited) else { return Some(region) };
                (around, visited) = (next.map(|at| at as usize), visited + 1);
            }
        })
    }
}
