//! Sizes of pictures and tensors.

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
    pub const fn area(self) -> usize {
        self.height * self.width
    }

    pub(crate) const fn halved(self) -> Self {
        Self { height: self.height / 2, width: self.width / 2 }
    }

    pub(crate) const fn doubled(self) -> Self {
        Self { height: self.height * 2, width: self.width * 2 }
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
