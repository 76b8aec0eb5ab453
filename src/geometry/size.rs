//! Sizes and boxes in whole pixels.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The size of a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Size {
    /// Rows.
    pub height: usize,
    /// Columns.
    pub width: usize,
}

impl Size {
    /// The number of pixels.
    #[doc(hidden)]
    pub const fn area(self) -> usize {
        self.height * self.width
    }

    /// The size of a picture.
    #[doc(hidden)]
    pub fn of(picture: &impl image::GenericImageView) -> Self {
        Self { height: picture.height() as usize, width: picture.width() as usize }
    }

    /// The width as x, and the height as y.
    pub(crate) fn to_vec2(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    pub(crate) const fn square(side: usize) -> Self {
        Self { height: side, width: side }
    }

    /// The size with each pixel grown to a `cell`.
    pub(crate) const fn times(self, cell: Self) -> Self {
        Self { height: self.height * cell.height, width: self.width * cell.width }
    }

    /// The size in whole `cell`s, if none is left over.
    pub(crate) fn per(self, cell: Self) -> Option<Self> {
        let cells = Self { height: self.height / cell.height, width: self.width / cell.width };
        (cells.times(cell) == self).then_some(cells)
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}×{}", self.height, self.width)
    }
}

/// The shape of one image's tensor. Elements lie row by row, with the channels of a pixel together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Rows and columns.
    pub size: Size,
    /// Elements for each pixel.
    pub channels: usize,
}

impl Shape {
    /// The number of elements.
    pub const fn elements(self) -> usize {
        self.size.area() * self.channels
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}×{}", self.size, self.channels)
    }
}

/// An upright box of whole pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rectangle {
    /// Its first column.
    pub left: usize,
    /// Its first row.
    pub top: usize,
    /// Its rows and columns.
    pub size: Size,
}

impl From<Size> for Rectangle {
    fn from(size: Size) -> Self {
        Self { left: 0, top: 0, size }
    }
}
