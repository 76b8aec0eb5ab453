//! The layout that the convolutions work in.

use bcednet::geometry::Size;
use bytemuck::{Zeroable, zeroed_vec};

/// Pixels or filters in a tile.
pub const TILE: usize = 8;

/// A shard's images side by side as one wide picture, with a column of zeros on either side of each.
#[derive(Clone, Copy)]
pub struct Strip {
    pub images: usize,
    /// Of one image.
    pub size: Size,
    /// Pixels in a row: whole tiles and whole groups.
    pub span: usize,
}

impl Strip {
    pub fn new(images: usize, size: Size, group: usize) -> Self {
        Self { images, size, span: (1 + images * (size.width + 1)).next_multiple_of(TILE * group) }
    }

    /// With `depth` elements for each pixel, and a spare pixel at each end.
    pub fn zeros<T: Zeroable>(&self, depth: usize) -> Vec<T> {
        zeroed_vec((self.size.height * self.span + 2) * depth)
    }

    /// The index of a row's first pixel.
    pub fn row(&self, y: usize) -> usize {
        1 + y * self.span
    }

    /// The index of an image's pixel.
    pub fn pixel(&self, image: usize, y: usize, x: usize) -> usize {
        self.row(y) + 1 + image * (self.size.width + 1) + x
    }

    /// The rows of a filter centred on row `y` that are not over padding, each with the row under it.
    pub fn filter_rows(&self, side: usize, y: usize) -> impl Iterator<Item = (usize, usize)> {
        let height = self.size.height;
        (0..side).filter_map(move |ky| Some((ky, (y + ky).checked_sub(side / 2).filter(|&y| y < height)?)))
    }
}

/// The pixels of a pooling cell in row-major order, as offsets from its first in rows of this length.
pub fn cell_offsets(cell: Size, row_length: usize) -> Vec<usize> {
    (0..cell.height).flat_map(|y| (0..cell.width).map(move |x| y * row_length + x)).collect()
}
