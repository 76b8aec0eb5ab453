//! One row of a block's sums, for one group of filters.

use super::simd::{Job, Lanes};
use super::source::{MARGIN, pitch};
use super::tile::{MergedWindow, Microkernel, Product, Window};
use crate::engine::bits::{Group, WORD};
use crate::engine::model::{Conv, LINEAR_SHIFT, Node};
use crate::engine::plan::{Lowered, Weights};

/// A block's convolution on one image.
#[derive(Clone, Copy)]
pub struct Convolution<'a> {
    pub node: &'a Node,
    pub lowered: &'a Lowered,
    /// Pairs of pixels, a bit map, its floats, or values.
    pub input: &'a [u32],
    /// For merged popcounts: the set bits of each window.
    pub windows: &'a [u32],
}

/// A row of sums holds a multiple of this many pixels.
pub const RUN: usize = 16;

/// Room for the sums of a row of this width, and for what the last tile adds.
pub fn row_length(width: usize) -> usize {
    width.next_multiple_of(RUN)
}

/// Writes row `y` of the sums of one `group` of filters.
pub struct InputRow<'a> {
    pub convolution: Convolution<'a>,
    pub group: usize,
    pub y: usize,
    pub sums: &'a mut [Group],
}

impl Job for InputRow<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let Self { convolution: Convolution { node, lowered, input, windows }, group, y, sums } = self;
        let (side, depth, size) = (node.block.kernel, lowered.depth, node.convolved());
        let length = side * depth * lowered.columns;
        let weights = &lowered.weights[group * length..][..length];
        if node.block.conv == Conv::Adapter {
            let (pitch, skip) = (node.input.size.width + 2 * MARGIN, MARGIN - side / 2);
            let input = &input[(y * node.block.stride + skip) * pitch + skip..];
            return match (node.block.stride, lowered.columns) {
                (1, 2) => Adapter::<1, 2> { input, pitch, weights }.along::<L, PIXELS>(size.width, sums),
                (1, _) => Adapter::<1, 3> { input, pitch, weights }.along::<L, PIXELS>(size.width, sums),
                (_, 2) => Adapter::<2, 2> { input, pitch, weights }.along::<L, PIXELS>(size.width, sums),
                (_, _) => Adapter::<2, 3> { input, pitch, weights }.along::<L, PIXELS>(size.width, sums),
            };
        }
        if node.block.conv == Conv::Linear {
            let input = &input[y * depth * size.width..];
            return Linear { input, width: size.width, weights }.along::<L, PIXELS>(size.width, sums);
        }
        let (pitch, skip, fan_in) = (pitch(size), 1 - side / 2, node.fan_in() as u32);
        let input = &input[(y + skip) * depth * pitch + skip..];
        match (lowered.form, side) {
            (Weights::MergedBits, _) => {
                let (weights, _) = weights.as_chunks();
                let [a, b, c] = lone_first(y % 2);
                let input =
                    [&input[a * depth * pitch..], &input[b * depth * pitch..], &input[c * depth * pitch..]];
                let weights = [
                    &weights[a * depth..][..depth],
                    &weights[b * depth..][..depth],
                    &weights[c * depth..][..depth],
                ];
                let (windows, zeros) = (&windows[y * pitch..], &lowered.norms[group].zeros);
                Merged::<0> { input, weights, pitch, windows, zeros }
                    .along::<L, COUNTED>(size.width / 2, sums);
                Merged::<1> { input, weights, pitch, windows, zeros }
                    .along::<L, COUNTED>(size.width / 2, sums);
            }
            (Weights::Float, 1) => Float::<1> { input, pitch, weights }.along::<L, PIXELS>(size.width, sums),
            (Weights::Float, _) => Float::<3> { input, pitch, weights }.along::<L, PIXELS>(size.width, sums),
            (_, 1) => Binary::<1> { input, pitch, weights, fan_in }.along::<L, COUNTED>(size.width, sums),
            (_, _) => Binary::<3> { input, pitch, weights, fan_in }.along::<L, COUNTED>(size.width, sums),
        }
    }
}

/// A window's three taps along one axis: the one that is alone in its pool cell, then the other two.
#[inline(always)]
const fn lone_first(parity: usize) -> [usize; 3] {
    if parity == 0 { [0, 1, 2] } else { [2, 0, 1] }
}

struct Adapter<'a, const STRIDE: usize, const COLUMNS: usize> {
    input: &'a [u32],
    pitch: usize,
    weights: &'a [Group],
}

impl<const STRIDE: usize, const COLUMNS: usize> Microkernel for Adapter<'_, STRIDE, COLUMNS> {
    #[inline(always)]
    fn at<L: Lanes, const PIXELS: usize>(&self, x: usize, row: &mut [Group]) {
        let (input, mut sums) = (&self.input[x * STRIDE..], [L::splat(0); PIXELS]);
        Window { input, pitch: self.pitch, step: STRIDE, gap: 2, columns: COLUMNS }.add(
            Product::Pairs,
            &mut sums,
            self.weights,
        );
        for (out, sum) in row[x..][..PIXELS].iter_mut().zip(sums) {
            *out = sum.store();
        }
    }
}

struct Linear<'a> {
    /// By group of channels, then column.
    input: &'a [u32],
    width: usize,
    weights: &'a [Group],
}

impl Microkernel for Linear<'_> {
    #[inline(always)]
    fn at<L: Lanes, const PIXELS: usize>(&self, x: usize, row: &mut [Group]) {
        const PAIRS: usize = WORD / 2;
        let mut sums = [L::splat(0); PIXELS];
        for (group, weights) in self.weights.as_chunks::<PAIRS>().0.iter().enumerate() {
            let input = &self.input[(group * self.width + x) * PAIRS..][..PIXELS * PAIRS];
            Window { input, pitch: 1, step: PAIRS, gap: 0, columns: 1 }.add(
                Product::Pairs,
                &mut sums,
                weights,
            );
        }
        for (out, sum) in row[x..][..PIXELS].iter_mut().zip(sums) {
            *out = sum.shift_right(L::splat(LINEAR_SHIFT)).store();
        }
    }
}

struct Binary<'a, const SIDE: usize> {
    input: &'a [u32],
    pitch: usize,
    weights: &'a [Group],
    fan_in: u32,
}

impl<const SIDE: usize> Microkernel for Binary<'_, SIDE> {
    #[inline(always)]
    fn at<L: Lanes, const PIXELS: usize>(&self, x: usize, row: &mut [Group]) {
        let window = Window { input: &self.input[x..], pitch: self.pitch, step: 1, gap: 1, columns: SIDE };
        let mismatches = window.mismatches::<L, PIXELS>(self.weights);
        for (out, mismatches) in row[x..][..PIXELS].iter_mut().zip(mismatches) {
            *out = L::splat(self.fan_in).sub(mismatches).store();
        }
    }
}

struct Merged<'a, const PARITY: usize> {
    input: [&'a [u32]; 3],
    weights: [&'a [[Group; 3]]; 3],
    pitch: usize,
    windows: &'a [u32],
    zeros: &'a Group,
}

impl<const PARITY: usize> Microkernel for Merged<'_, PARITY> {
    #[inline(always)]
    fn at<L: Lanes, const PIXELS: usize>(&self, cell: usize, row: &mut [Group]) {
        let (x, [a, b, c]) = (2 * cell + PARITY, self.input);
        let input = [&a[x..], &b[x..], &c[x..]];
        let window =
            MergedWindow { input, weights: self.weights, pitch: self.pitch, columns: lone_first(PARITY) };
        let (row, windows) = (&mut row[x..][..2 * PIXELS - 1], &self.windows[x..][..2 * PIXELS - 1]);
        // A set input bit gains a match where the weight is 1, and loses one where it is 0.
        for (pixel, overlap) in window.overlaps::<L, PIXELS>().into_iter().enumerate() {
            row[2 * pixel] =
                L::load(self.zeros).add(overlap).add(overlap).sub(L::splat(windows[2 * pixel])).store();
        }
    }
}

struct Float<'a, const SIDE: usize> {
    input: &'a [u32],
    pitch: usize,
    weights: &'a [Group],
}

impl<const SIDE: usize> Microkernel for Float<'_, SIDE> {
    #[inline(always)]
    fn at<L: Lanes, const PIXELS: usize>(&self, x: usize, row: &mut [Group]) {
        // Matches less mismatches, on top of their total, is twice the matches.
        let (input, mut sums) = (&self.input[x..], [L::splat((self.weights.len() as f32).to_bits()); PIXELS]);
        Window { input, pitch: self.pitch, step: 1, gap: 1, columns: SIDE }.add(
            Product::Float,
            &mut sums,
            self.weights,
        );
        for (out, sum) in row[x..][..PIXELS].iter_mut().zip(sums) {
            for (out, twice) in out.0.iter_mut().zip(sum.store().0) {
                *out = f32::from_bits(twice) as u32 / 2;
            }
        }
    }
}
