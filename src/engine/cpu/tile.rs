//! The one loop nest: a tile of pixels against a group of 32 filters, in registers.

use super::simd::Lanes;
use crate::engine::bits::Group;

/// Words that a tile may read past the end of its input. Its results for them are never used.
pub const OVERRUN: usize = 8 * 32;

/// Sums for pixels that lie along a row.
pub trait Microkernel {
    /// Writes the sums of the `PIXELS` pixels from `x` on into `row`.
    fn at<L: Lanes, const PIXELS: usize>(&self, x: usize, row: &mut [Group]);

    /// Writes the sums of `count` pixels, and perhaps of up to 7 more.
    #[inline(always)]
    fn along<L: Lanes, const PIXELS: usize>(&self, count: usize, row: &mut [Group]) {
        for x in (0..count).step_by(PIXELS) {
            if PIXELS > 4 && count - x <= 4 {
                self.at::<L, 4>(x, row);
            } else {
                self.at::<L, PIXELS>(x, row);
            }
        }
    }
}

/// Lines of input, each of which meets `columns` words of weights. Callers give constants for all but
/// `input` and `pitch`, and inlining turns them into fixed offsets.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub input: &'a [u32],
    /// From line to line.
    pub pitch: usize,
    /// From pixel to pixel.
    pub step: usize,
    /// From column to column.
    pub gap: usize,
    pub columns: usize,
}

/// How a word of weights and a word of input add to a sum.
#[derive(Clone, Copy)]
pub enum Product {
    /// The bits that differ, as [`Lanes::count`] keeps them.
    Mismatches,
    /// Two 16-bit products.
    Pairs,
    Float,
}

impl<'a> Window<'a> {
    #[inline(always)]
    fn line(self, line: usize, pixels: usize) -> &'a [u32] {
        &self.input[line * self.pitch..][..(pixels - 1) * self.step + (self.columns - 1) * self.gap + 1]
    }

    /// Adds to each pixel's sum.
    #[inline(always)]
    pub fn add<L: Lanes, const PIXELS: usize>(
        self,
        product: Product,
        sums: &mut [L; PIXELS],
        weights: &[Group],
    ) {
        for (line, weights) in weights.chunks_exact(self.columns).enumerate() {
            let line = self.line(line, PIXELS);
            for (column, weights) in weights.iter().enumerate() {
                let weights = L::load(weights);
                for (pixel, sum) in sums.iter_mut().enumerate() {
                    let input = L::splat(line[pixel * self.step + column * self.gap]);
                    *sum = match product {
                        Product::Mismatches => sum.count(weights.xor(input)),
                        Product::Pairs => sum.dot(weights, input),
                        Product::Float => sum.multiply_add(weights, input),
                    };
                }
            }
        }
    }

    /// For each pixel, the bits in which the input and the filter differ.
    #[inline(always)]
    pub fn mismatches<L: Lanes, const PIXELS: usize>(self, weights: &[Group]) -> [L; PIXELS] {
        let (mut counter, pairs) =
            (Counter::new(self.columns, L::CARRY_SAVE), weights.chunks_exact(2 * self.columns));
        if !pairs.remainder().is_empty() {
            let last = Self { input: &self.input[2 * pairs.len() * self.pitch..], ..self };
            last.add(Product::Mismatches, &mut counter.totals, pairs.remainder());
            for total in &mut counter.totals {
                *total = L::widen(*total);
            }
        }
        for (pair, weights) in pairs.enumerate() {
            let (upper, lower) = (self.line(2 * pair, PIXELS), self.line(2 * pair + 1, PIXELS));
            for column in 0..self.columns {
                let (first, second) = (L::load(&weights[column]), L::load(&weights[self.columns + column]));
                for pixel in 0..PIXELS {
                    let at = pixel * self.step + column * self.gap;
                    let between = counter.before(pixel).xor_xor(first, L::splat(upper[at]));
                    let after = counter.onto(between).xor_xor(second, L::splat(lower[at]));
                    counter.add(pixel, between, after);
                }
            }
            counter.end_round();
        }
        counter.finish()
    }
}

/// Counts the set bits of words, two words at a time.
///
/// With carry-save adders, both words are XORed onto `ones`, and only the carries are counted. The caller
/// does the XORs, since they fuse with the operation that makes each word.
struct Counter<L, const PIXELS: usize> {
    ones: [L; PIXELS],
    counts: [L; PIXELS],
    totals: [L; PIXELS],
    /// Calls of `add` for each pixel in a round.
    round: usize,
    /// A constant.
    carry_save: bool,
    pending: usize,
}

impl<L: Lanes, const PIXELS: usize> Counter<L, PIXELS> {
    #[inline(always)]
    fn new(round: usize, carry_save: bool) -> Self {
        let zeros = [L::splat(0); PIXELS];
        Self { ones: zeros, counts: zeros, totals: zeros, round, carry_save, pending: 0 }
    }

    /// What to XOR the first word onto.
    #[inline(always)]
    fn before(&self, pixel: usize) -> L {
        self.ones[pixel]
    }

    /// What to XOR the second word onto, given the result of the first.
    #[inline(always)]
    fn onto(&self, between: L) -> L {
        if self.carry_save { between } else { L::splat(0) }
    }

    #[inline(always)]
    fn add(&mut self, pixel: usize, between: L, after: L) {
        if self.carry_save {
            self.counts[pixel] = self.counts[pixel].count(self.ones[pixel].carries(between, after));
            self.ones[pixel] = after;
        } else {
            self.counts[pixel] = self.counts[pixel].count(between).count(after);
        }
    }

    #[inline(always)]
    fn end_round(&mut self) {
        let (Some(run), counts) = (L::RUN, if self.carry_save { self.round } else { 2 * self.round }) else {
            return;
        };
        self.pending += counts;
        if self.pending + counts > run {
            self.flush();
        }
    }

    #[inline(always)]
    fn flush(&mut self) {
        for (total, counts) in self.totals.iter_mut().zip(&mut self.counts) {
            let counted = std::mem::replace(counts, L::splat(0)).widen();
            *total = total.add(if self.carry_save { counted.add(counted) } else { counted });
        }
        self.pending = 0;
    }

    #[inline(always)]
    fn finish(mut self) -> [L; PIXELS] {
        self.flush();
        for (total, ones) in self.totals.iter_mut().zip(self.ones) {
            *total = total.add(L::splat(0).count(ones).widen());
        }
        self.totals
    }
}

/// A 3×3 window on unpooled bits, for every second pixel of a row.
///
/// Of a pool cell's four bits at most one is set, so the taps in one cell can be merged before they are
/// counted. Along each axis one tap is alone in its cell and two share theirs.
#[derive(Clone, Copy)]
pub struct MergedWindow<'a> {
    /// The lone row of input, then the two that share cells: `depth` lines each.
    pub input: [&'a [u32]; 3],
    /// In the same order: three words a line.
    pub weights: [&'a [[Group; 3]]; 3],
    pub pitch: usize,
    /// The lone column, then the two that share cells. A constant.
    pub columns: [usize; 3],
}

impl MergedWindow<'_> {
    /// For each pixel, the bits that are set in both the input and the filter.
    #[inline(always)]
    pub fn overlaps<L: Lanes, const PIXELS: usize>(self) -> [L; PIXELS] {
        let mut counter = Counter::new(1, L::CARRY_SAVE_MERGED);
        // All four cells in one loop would need more registers than there are.
        self.two_cells(&mut counter, [(0, 0)], [(0, 1), (0, 2)]);
        self.two_cells(&mut counter, [(1, 0), (2, 0)], [(1, 1), (1, 2), (2, 1), (2, 2)]);
        counter.finish()
    }

    #[inline(always)]
    fn two_cells<L: Lanes, const PIXELS: usize, const FIRST: usize, const SECOND: usize>(
        &self,
        counter: &mut Counter<L, PIXELS>,
        first: [(usize, usize); FIRST],
        second: [(usize, usize); SECOND],
    ) {
        for line in 0..self.weights[0].len() {
            let mut between = [L::splat(0); PIXELS];
            for (pixel, between) in between.iter_mut().enumerate() {
                *between = self.cell::<L, PIXELS, FIRST>(counter.before(pixel), line, pixel, first);
            }
            for (pixel, &between) in between.iter().enumerate() {
                let after = self.cell::<L, PIXELS, SECOND>(counter.onto(between), line, pixel, second);
                counter.add(pixel, between, after);
            }
            counter.end_round();
        }
    }

    /// XORs one cell's overlap onto `bits`.
    #[inline(always)]
    fn cell<L: Lanes, const PIXELS: usize, const TAPS: usize>(
        &self,
        mut bits: L,
        line: usize,
        pixel: usize,
        taps: [(usize, usize); TAPS],
    ) -> L {
        for (row, column) in taps {
            let (column, input) =
                (self.columns[column], &self.input[row][line * self.pitch..][..2 * PIXELS + 1]);
            bits =
                bits.xor_and(L::load(&self.weights[row][line][column]), L::splat(input[2 * pixel + column]));
        }
        bits
    }
}
