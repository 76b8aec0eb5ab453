//! From a row of sums to what a block yields: batch norm, pool, shortcuts and sign, or a verdict.

use super::convolve::row_length;
use super::simd::{Job, Lanes};
use crate::bits::{Group, WORD};
use crate::model::{Link, Node, Pool, Resample, Verdict, Yield};
use crate::plan::Lowered;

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
            Line::<L>::new(&norms.multipliers, &norms.biases),
            Line::<L>::new(&norms.merge_multipliers, &norms.merge_biases),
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
struct Line<L> {
    multipliers: L,
    biases: L,
}

impl<L: Lanes> Line<L> {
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

/// Turns one row of the last block's sums into scores, in place, and picks each pixel's class.
pub struct Judge<'a> {
    pub lowered: &'a Lowered,
    /// A row for each group.
    pub sums: &'a mut [Group],
    pub verdicts: &'a mut [Verdict],
}

impl Job for Judge<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let length = row_length(self.verdicts.len());
        for (x, verdict) in self.verdicts.iter_mut().enumerate() {
            let (mut class, mut best, mut second) = (0, i32::MIN, i32::MIN);
            for (group, norms) in self.lowered.norms.iter().enumerate() {
                let sums = &mut self.sums[group * length + x];
                let scores = Line::<L>::new(&norms.multipliers, &norms.biases).of(sums);
                *sums = scores.store();
                let top = scores.largest();
                let winners = !L::splat(top as u32).above(scores);
                // This wraps the winners round to the lowest number, and keeps the order of the rest.
                let turn = (top ^ i32::MIN) as u32;
                let next = scores.sub(L::splat(turn)).largest().wrapping_add(turn as i32);
                second = second.max(top.min(best)).max(if winners.is_power_of_two() { next } else { top });
                if top > best {
                    (class, best) = (group * WORD + winners.trailing_zeros() as usize, top);
                }
            }
            *verdict = Verdict::new(class as u16, best.abs_diff(second), self.lowered.shift);
        }
    }
}
