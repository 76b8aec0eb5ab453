//! One fused block on one image, in bands of rows that other threads may take.

use bytemuck::cast_slice_mut;

use super::convolve::{Convolution, InputRow, row_length};
use super::finish::{Finish, Judge, Shortcut, Values};
use super::simd::Simd;
use super::source::{pitch, row_words};
use crate::engine::bits::{Group, WORD};
use crate::engine::model::{Link, Node, Prediction, Resample, Yield};
use crate::geometry::Shape;

/// A band with less work than this is not worth another thread's while.
const LEAST_MACS: u64 = 100_000_000;

pub struct BlockKernel<'a> {
    pub simd: Simd,
    pub convolution: Convolution<'a>,
    /// Each shortcut's source.
    pub links: Vec<(Link, Shape, &'a [Values])>,
}

/// Whole rows of each output. One that nothing reads is empty.
#[derive(Default)]
pub struct Band<'a> {
    pub first: usize,
    pub rows: usize,
    /// Without the border's top and bottom rows.
    pub bits: &'a mut [u32],
    pub values: &'a mut [u32],
    pub indices: &'a mut [u32],
    pub predictions: &'a mut [Prediction],
    pub logits: &'a mut [f32],
}

impl<'a> Band<'a> {
    /// Takes the upper half of the rows.
    fn split(&mut self) -> Self {
        fn upper<'a, T>(all: &mut &'a mut [T], rows: usize) -> &'a mut [T] {
            all.split_off_mut(..all.len() / rows * (rows / 2)).expect("half of a slice")
        }
        let Self { first, rows, .. } = *self;
        (self.first, self.rows) = (first + rows / 2, rows - rows / 2);
        Self {
            first,
            rows: rows / 2,
            bits: upper(&mut self.bits, rows),
            values: upper(&mut self.values, rows),
            indices: upper(&mut self.indices, rows),
            predictions: upper(&mut self.predictions, rows),
            logits: upper(&mut self.logits, rows),
        }
    }
}

/// LinearMap number `at` of those of this `length`, or nothing if the tensor is not written.
fn line<T>(all: &mut [T], at: usize, length: usize) -> &mut [T] {
    if all.is_empty() { all } else { &mut all[at * length..][..length] }
}

impl BlockKernel<'_> {
    pub fn run(&self, mut band: Band) {
        let node = self.convolution.node;
        let macs = node.macs() / node.output.size.height as u64 * band.rows as u64;
        if band.rows > 1 && macs >= 2 * LEAST_MACS && rayon::current_num_threads() > 1 {
            let upper = band.split();
            rayon::join(|| self.run(upper), || self.run(band));
        } else if node.yields == Yield::Scores {
            self.judge(node, band);
        } else {
            self.finish(node, band);
        }
    }

    /// Groups are the outer loop, so that a group's weights stay in the first-level cache.
    fn finish(&self, node: &Node, band: Band) {
        let (convolution, size) = (self.convolution, node.output.size);
        let (groups, length) = (node.block.channels / WORD, row_length(node.convolved().width));
        let mut sums = vec![Group::ZERO; node.cell().height * length];
        let mut shortcuts = Vec::with_capacity(self.links.len());
        for group in 0..groups {
            for (row, y) in (band.first..).enumerate().take(band.rows) {
                for (at, sums) in sums.chunks_mut(length).enumerate() {
                    self.simd.run(InputRow { convolution, group, y: y * node.cell().height + at, sums });
                }
                shortcuts.clear();
                shortcuts.extend(
                    self.links.iter().map(|&(link, shape, values)| shortcut(link, shape, values, y, group)),
                );
                let at = row * groups + group;
                let bits = match line(band.bits, at, pitch(size)) {
                    [left, inside @ .., right] => {
                        (*left, *right) = (0, 0);
                        inside
                    }
                    none => none,
                };
                let values = line(cast_slice_mut(band.values), at, size.width);
                let indices = line(cast_slice_mut(band.indices), at, size.width);
                let (lowered, sums, shortcuts) = (convolution.lowered, &mut sums[..], &shortcuts[..]);
                self.simd.run(Finish { node, lowered, group, sums, shortcuts, bits, values, indices });
            }
        }
    }

    fn judge(&self, node: &Node, band: Band) {
        let (convolution, Shape { size, channels }) = (self.convolution, node.output);
        let (lowered, length) = (convolution.lowered, row_length(size.width));
        let mut sums = vec![Group::ZERO; lowered.norms.len() * length];
        for (row, predictions) in band.predictions.chunks_mut(size.width).enumerate() {
            for (group, sums) in sums.chunks_mut(length).enumerate() {
                self.simd.run(InputRow { convolution, group, y: band.first + row, sums });
            }
            let logits = line(band.logits, row, size.width * channels);
            self.simd.run(Judge { lowered, classes: channels, sums: &sums, predictions, logits });
        }
    }
}

fn shortcut(link: Link, source: Shape, values: &[Values], y: usize, group: usize) -> Shortcut<'_> {
    let groups = source.channels / WORD;
    let rows = match link.resample {
        Resample::Same => [y, y],
        Resample::Up => [y / 2, y / 2],
        Resample::Down(_) => [2 * y, 2 * y + 1],
    };
    Shortcut { link, rows: rows.map(|y| &values[(y * groups + group % groups) * source.size.width..]) }
}

/// Clears the top and bottom of a bit map's border, and returns the rows between them.
pub fn inside(map: &mut [u32], shape: Shape) -> &mut [u32] {
    let (top, rest) = map.split_at_mut(row_words(shape));
    let (rows, rest) = rest.split_at_mut(shape.size.height * top.len());
    top.fill(0);
    rest[..top.len()].fill(0);
    rows
}
