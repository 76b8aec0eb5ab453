//! Laying out what a convolution reads. Bits lie by row, word and column, inside a border of zeros, so that
//! the loop nest needs no edge cases.

use super::simd::{Job, Lanes};
use super::tile::OVERRUN;
use crate::engine::bits::WORD;
use crate::geometry::{Shape, Size};

/// An adapter's filter reaches this far.
pub const MARGIN: usize = 2;

/// Words from line to line of a bit map.
pub fn pitch(size: Size) -> usize {
    size.width + 2
}

/// Words in one row of a bit map.
pub fn row_words(shape: Shape) -> usize {
    shape.channels / WORD * pitch(shape.size)
}

/// Words in a bit map.
pub fn map_words(shape: Shape) -> usize {
    (shape.size.height + 2) * row_words(shape) + OVERRUN
}

fn cleared(buffer: &mut Vec<u32>, length: usize) -> &mut [u32] {
    buffer.clear();
    buffer.resize(length, 0);
    buffer
}

/// Pairs each pixel with its right neighbour as two 16-bit numbers, inside a margin of zeros.
pub struct Pair<'a> {
    pub picture: &'a [i8],
    pub size: Size,
    pub pairs: &'a mut Vec<u32>,
}

impl Job for Pair<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let Size { height, width } = self.size;
        let pitch = width + 2 * MARGIN;
        let pairs = cleared(self.pairs, (height + 2 * MARGIN) * pitch + OVERRUN);
        for (pixels, line) in self.picture.chunks(width).zip(pairs.chunks_mut(pitch).skip(MARGIN)) {
            for (pair, &pixel) in line[MARGIN..].iter_mut().zip(pixels) {
                *pair = u32::from(i16::from(pixel) as u16);
            }
            for (pair, &pixel) in line[MARGIN - 1..].iter_mut().zip(pixels) {
                *pair |= u32::from(i16::from(pixel) as u16) << 16;
            }
        }
    }
}

/// Puts each bit where its pool index says, and counts the set bits of each 3×3 window if asked.
pub struct Unpool<'a> {
    pub bits: &'a [u32],
    /// By row, word and column: the bits that went right, and those that went down.
    pub indices: &'a [[u32; 2]],
    /// After unpooling.
    pub shape: Shape,
    pub unpooled: &'a mut Vec<u32>,
    /// By row and column, with the map's pitch.
    pub windows: Option<&'a mut Vec<u32>>,
}

impl Job for Unpool<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let (Size { height, width }, words) = (self.shape.size, self.shape.channels / WORD);
        let (cells, pitch) = (width / 2, pitch(self.shape.size));
        let unpooled = cleared(self.unpooled, map_words(self.shape));
        for y in 0..height {
            let flip = if y % 2 == 0 { u32::MAX } else { 0 };
            for word in 0..words {
                let bits = &self.bits[((y / 2 + 1) * words + word) * (cells + 2) + 1..][..cells];
                let indices = &self.indices[(y / 2 * words + word) * cells..][..cells];
                let (line, _) = unpooled[((y + 1) * words + word) * pitch + 1..][..width].as_chunks_mut();
                for ((cell, bits), [right, down]) in line.iter_mut().zip(bits).zip(indices) {
                    let here = bits & (down ^ flip);
                    *cell = [here & !right, here & right];
                }
            }
        }
        let Some(windows) = self.windows else { return };
        let counts = cleared(windows, (height + 2) * pitch + OVERRUN);
        for (at, line) in unpooled.chunks(pitch).take((height + 2) * words).enumerate() {
            for (count, word) in counts[at / words * pitch..].iter_mut().zip(line) {
                *count += word.count_ones();
            }
        }
        for gap in [1, pitch] {
            for at in 0..(height + 2) * pitch - 2 * gap {
                counts[at] += counts[at + gap] + counts[at + 2 * gap];
            }
        }
    }
}

/// Turns each bit of a map, border and all, into ±1 in f32, for the float kernel.
pub struct Expand<'a> {
    pub bits: &'a [u32],
    pub shape: Shape,
    pub floats: &'a mut Vec<u32>,
}

impl Job for Expand<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let (pitch, lines) = (pitch(self.shape.size), (self.shape.size.height + 2) * self.shape.channels);
        let floats = cleared(self.floats, lines * pitch + OVERRUN);
        for (at, line) in floats.chunks_mut(pitch).take(lines).enumerate() {
            for (float, word) in line.iter_mut().zip(&self.bits[at / WORD * pitch..]) {
                *float = f32::to_bits(if word >> (at % WORD) & 1 == 1 { 1.0 } else { -1.0 });
            }
        }
    }
}
