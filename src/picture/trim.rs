//! Cutting wide, plain margins off a crop.

use super::Grey;
use crate::geometry::{Rectangle, Size};

/// What is left around the ink, as a share of its height.
const MARGIN: f32 = 0.2;
/// A margin narrower than this share of the ink's height is as a reader expects, and stays.
const LOOSE: f32 = 0.45;
/// In grey levels: a picture that varies less than this is blank.
const LEAST_CONTRAST: u8 = 4;

/// The part of a crop that is not plain margin; `None` if it is blank throughout.
pub fn trim(crop: &Grey) -> Option<Rectangle> {
    let (Size { height, width }, pixels) = (crop.size(), crop.pixels());
    let range = |pixels: &[u8]| pixels.iter().fold((u8::MAX, 0), |(low, high), &p| (low.min(p), high.max(p)));
    let (low, high) = range(pixels);
    let tolerance = high.checked_sub(low).filter(|&contrast| contrast >= LEAST_CONTRAST)? / 5;
    let is_ink = |pixel: u8| pixel.abs_diff(pixels[0]) > tolerance;
    let rows = || pixels.chunks_exact(width);
    let has_ink = |row: &[u8]| <[u8; 2]>::from(range(row)).into_iter().any(is_ink);
    let (top, bottom) = (rows().position(has_ink)?, rows().rposition(has_ink)? + 1);
    let (mut left, mut right) = (width, 0);
    for row in rows().take(bottom).skip(top) {
        left = row[..left].iter().position(|&pixel| is_ink(pixel)).unwrap_or(left);
        right += row[right..].iter().rposition(|&pixel| is_ink(pixel)).map_or(0, |at| at + 1);
    }
    // A dot or a dash is known by the room around it, and text on its side by its width.
    let scale = ((bottom - top).min(4 * (right - left)) as f32).max(height.min(width).min(40) as f32 / 4.0);
    let cut =
        |room: usize| if room as f32 > LOOSE * scale { room - (MARGIN * scale).ceil() as usize } else { 0 };
    let (top, left) = (cut(top), cut(left));
    let size = Size { height: height - top - cut(height - bottom), width: width - left - cut(width - right) };
    Some(Rectangle { left, top, size })
}
