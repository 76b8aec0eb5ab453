//! What a line detector gives for each pixel of its map: the place of each number, and its unit.

use std::ops::Range;

use crate::engine::model::Head;

/// The logit that the pixel lies in the core of a line: its whole length, and the middle half of its height.
pub const CORE: usize = 0;
/// The logit that text lies here which is under [`SMALL`] pixels high, and so needs a finer level.
pub const FINER: usize = 1;
/// The binary logarithm of the line's height over [`USUAL_HEIGHT`]. A line with small letters reaches from
/// their ascenders to their descenders, and any other is as high as its ink.
pub const HEIGHT: usize = 2;
/// The step across the line to its middle, as x and y, in [`OFFSET_UNIT`]s of its height.
pub const OFFSET: Range<usize> = 3..5;
/// The cosine and sine of twice the line's angle, which are the same whichever way round it runs.
pub const AXIS: Range<usize> = 5..7;
/// A vector whose product with a direction along the line is the logit that the text runs that way.
pub const WAY: Range<usize> = 7..9;
/// How many numbers there are.
pub const COUNT: usize = Head::TextLines.fixed_outputs().unwrap();

/// In pixels of the input.
pub const USUAL_HEIGHT: f32 = 16.0;
/// In pixels of the input.
pub const SMALL: f32 = 11.0;
/// In heights.
pub const OFFSET_UNIT: f32 = 0.25;
