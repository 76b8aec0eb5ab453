//! What the Braille head gives at each pixel of its map.

use std::ops::Range;

use glam::Vec2;

use crate::engine::model::Head;

/// The width of cell, in pixels, that a detector reads best.
pub const CELL_WIDTH: f32 = 21.0;
/// The distance, in pixels, for which an output of [`SIDES`] is 0.
pub const SIDE_UNIT: f32 = 12.0;

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The angle that an [`AXIS`] stands for.
pub(super) fn angle(axis: Vec2) -> f32 {
    axis.to_angle() / 2.0
}

/// The logit of lying in a cell's edge region: its left or right third.
pub const EDGE: usize = 0;
/// The logarithms of the distances to the cell's left, top, right and bottom.
pub const SIDES: Range<usize> = 1..5;
/// The logits of dots 1 to 6.
pub const DOTS: Range<usize> = 5..11;
/// The logit of lying in any cell: of either side, at any angle, and of half to twice the best width.
pub const PRESENCE: usize = 11;
/// The cosine and the sine of twice that cell's angle.
pub const AXIS: Range<usize> = 12..14;
/// The logarithm of its width, in best widths.
pub const WIDTH: usize = 14;
/// The number of outputs.
pub const COUNT: usize = Head::BrailleCells.fixed_outputs().unwrap();
