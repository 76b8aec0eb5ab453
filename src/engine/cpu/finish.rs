//! From a row of sums to what a block yields: batch norm, pool, shortcuts and sign, or a prediction.

use super::convolve::{RUN, row_length};
use super::simd::{Job, Lanes};
use crate::engine::bits::{Group, WORD};
use crate::engine::model::{Link, Node, Pool, Prediction, Resample, Yield};
use crate::engine::plan::Lowered;

/// A pixel's values for one group of channels. A tensor of them lies by row, group and column.
pub type Values = [i16; WORD];

/// One group's part of the rows that a shortcut reads for one output row.
#[derive(Clone, Copy)]
pub struct Shortcut<'a> {
    pub link: Link,
    /// The second row matters only when averaging.
    pub rows: [&'a [Values]; 2],
}

impl Shortcut<'_> {
    #[inline(always)]
    fn at<L: Lanes>(&self, x: usize) -> L {
        let [upper, lower] = self.rows;
        let (total, halvings) = match self.link.resample {
            Resample::Same => (L::load_values(&upper[x]), 0),
            Resample::Up => (L::load_values(&upper[x / 2]), 0),
            Resample::Down(Pool::Rows) => (L::load_values(&upper[x]).add(L::load_values(&lower[x])), 1),
            Resample::Down(Pool::Square) => {
                let left = L::load_values(&upper[2 * x]).add(L::load_values(&lower[2 * x]));
                (left.add(L::load_values(&upper[2 * x + 1])).add(L::load_values(&lower[2 * x + 1])), 2)
            }
        };
        total.shift_right(L::splat(halvings + self.link.shift))
    }
}

/// Finishes one output row of one group. An output that nothing reads is empty.
pub struct Finish<'a> {
    pub node: &'a Node,
    pub lowered: &'a Lowered,
    pub group: usize,
    /// A row for each row of the pool's cell. They are overwritten.
    pub sums: &'a mut [Group],
    pub shortcuts: &'a [Shortcut<'a>],
    pub bits: &'a mut [u32],
    pub values: &'a mut [Values],
    pub indices: &'a mut [[u32; 2]],
}

impl Job for Finish<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let Self { node, lowered, group, sums, shortcuts, bits, values, indices } = self;
        let norms = &lowered.norms[group];
        let (norm, merge) = (
            LinearMap::<L>::new(&norms.multipliers, &norms.biases),
            LinearMap::<L>::new(&norms.merge_multipliers, &norms.merge_biases),
        );
        let (shift, merge_shift) = (L::splat(lowered.shift), L::splat(lowered.merge_shift));
        let (upper, lower) = sums.split_at(row_length(node.convolved().width));
        let (pool, yields_values) = (node.block.pool, node.yields == Yield::Values);
        for x in 0..node.output.size.width {
            let mut result = match pool {
                None => norm.of(&upper[x]),
                Some(Pool::Rows) => norm.of(&upper[x]).max(norm.of(&lower[x])),
                Some(Pool::Square) => {
                    let (a, b) = (norm.of(&upper[2 * x]), norm.of(&upper[2 * x + 1]));
                    let (c, d) = (norm.of(&lower[2 * x]), norm.of(&lower[2 * x + 1]));
                    if let Some(index) = indices.get_mut(x) {
                        let down = c.max(d).above(a.max(b));
                        *index = [down & d.above(c) | !down & b.above(a), down];
                    }
                    a.max(b).max(c.max(d))
                }
            };
            if yields_values {
                result = result.shift_right(shift);
                if !shortcuts.is_empty() {
                    result = saturate(result);
                    result = result.max(result.shift_right(L::splat(2)));
                    for shortcut in shortcuts {
                        result = saturate(result.add(shortcut.at(x)));
                    }
                    result = merge.at(result).shift_right(merge_shift);
                }
                if let Some(values) = values.get_mut(x) {
                    *values = result.store_values();
                }
            }
            if let Some(bits) = bits.get_mut(x) {
                *bits = result.above(L::splat(0));
            }
        }
    }
}

#[derive(Clone, Copy)]
struct LinearMap<L> {
    multipliers: L,
    biases: L,
}

impl<L: Lanes> LinearMap<L> {
    #[inline(always)]
    fn new(multipliers: &Group, biases: &Group) -> Self {
        Self { multipliers: L::load(multipliers), biases: L::load(biases) }
    }

    #[inline(always)]
    fn at(self, x: L) -> L {
        x.mul(self.multipliers).add(self.biases)
    }

    #[inline(always)]
    fn of(self, sums: &Group) -> L {
        self.at(L::load(sums))
    }
}

#[inline(always)]
fn saturate<L: Lanes>(x: L) -> L {
    x.max(L::splat(i32::from(i16::MIN) as u32)).min(L::splat(i16::MAX as u32))
}

/// Turns one row of the last block's sums into scores, and picks each pixel's class.
pub struct Judge<'a> {
    pub lowered: &'a Lowered,
    pub classes: usize,
    /// A row for each group.
    pub sums: &'a [Group],
    pub predictions: &'a mut [Prediction],
    /// By pixel and class. Empty unless they are wanted.
    pub logits: &'a mut [f32],
}

impl Job for Judge<'_> {
    /// Here a vector's lanes are pixels, since a detector has only three classes.
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let Self { lowered, classes, sums, predictions, logits } = self;
        let (length, unit) = (row_length(predictions.len()), 0.5f32.powi(lowered.shift as i32));
        for (x, predictions) in (0..).step_by(RUN).zip(predictions.chunks_mut(RUN)) {
            let (mut winners, mut best, mut second) = ([0; RUN], [i32::MIN; RUN], [i32::MIN; RUN]);
            for class in 0..classes {
                let (norms, lane) = (&lowered.norms[class / WORD], class % WORD);
                let (sums, mut scores) = (&sums[class / WORD * length + x..][..RUN], [0; RUN]);
                for at in 0..RUN {
                    let product = sums[at].0[lane].wrapping_mul(norms.multipliers.0[lane]);
                    scores[at] = product.wrapping_add(norms.biases.0[lane]) as i32;
                    winners[at] = if scores[at] > best[at] { class as u32 } else { winners[at] };
                    second[at] = second[at].max(scores[at].min(best[at]));
                    best[at] = best[at].max(scores[at]);
                }
                if !logits.is_empty() {
                    for at in 0..predictions.len() {
                        logits[(x + at) * classes + class] = scores[at] as f32 * unit;
                    }
                }
            }
            for (at, prediction) in predictions.iter_mut().enumerate() {
                *prediction =
                    Prediction::new(winners[at] as u16, best[at].abs_diff(second[at]), lowered.shift);
            }
        }
    }
}
