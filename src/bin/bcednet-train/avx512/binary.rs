//! A binary convolution and its two gradients.
//!
//! The sums are XNOR popcounts. Each gradient is a product of 16-bit numbers with bits: the 32 sums of five
//! numbers fill a register, and one `vpermw` looks up 32 channels' patterns of five bits in it. That is 160
//! multiply-accumulates in two instructions, where bf16 does 32 in one.

use std::arch::x86_64::*;
use std::array;

use bcednet::bits::WORD;
use bcednet::model::Node;
use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut, zeroed_vec};

use super::lanes::{Floats, Integers, LANES, Shorts};
use super::strip::{GROUP, Strip, TILE};

/// The largest gradient whose tables cannot overflow.
pub const GRADIENT_LIMIT: i16 = i16::MAX / GROUP as i16;
/// So many steps' tables fit the L1 cache.
const TABLE_STEPS: usize = 64;
/// What a weight's bit stands for in each entry of a table, and what an activation's does.
const SIGNS: Factors = factors(-1);
const BITS: Factors = factors(0);

/// For each of a group's numbers, what multiplies it in each entry of a table.
type Factors = [[i16; 32]; GROUP];
/// 32 sums as i16.
type Table = Integers;
/// For each of 32 channels, five bits as an index into a [`Table`].
type Patterns = Integers;

/// The signs of a block's latent weights.
pub struct Filters {
    side: usize,
    count: usize,
    /// Words in an input pixel.
    words: usize,
    /// Pairs of registers of filters × words of a filter.
    packed: Vec<[Integers; 2]>,
    /// Filter rows × pairs of registers of filters: how many weights are +1.
    positives: Vec<[Integers; 2]>,
    /// Runs of `side` words × groups of filters × the words of a run.
    patterns: Vec<Patterns>,
}

impl Filters {
    #[target_feature(enable = "avx512bw")]
    pub fn new(node: &Node, latent: &[Floats]) -> Self {
        let (side, count, words) = (node.block.kernel, node.block.channels, node.input.channels / WORD);
        let signs: Vec<_> = latent.iter().map(|weights| weights.above(Floats::zeroed())).collect();
        let signs: Vec<u32> = signs.as_chunks::<2>().0.iter().map(|&halves| cast(halves)).collect();
        let (length, groups) = (side * side * words, count.div_ceil(GROUP));
        let mut packed = zeroed_vec(count / WORD * length);
        let mut positives = zeroed_vec(side * count / WORD);
        for (filter, signs) in signs.chunks(length).enumerate() {
            for (word, &bits) in signs.iter().enumerate() {
                cast_slice_mut(&mut packed)[(filter / WORD * length + word) * WORD + filter % WORD] = bits;
                cast_slice_mut::<_, u32>(&mut positives)[word / (side * words) * count + filter] +=
                    bits.count_ones();
            }
        }
        let mut patterns = zeroed_vec(length * groups);
        for (group, signs) in signs.chunks(GROUP * length).enumerate() {
            for word in 0..length {
                patterns[(word / side * groups + group) * side + word % side] =
                    interleave(array::from_fn(|filter| {
                        signs.get(filter * length + word).map_or(0, |&bits| bits)
                    }));
            }
        }
        Self { side, count, words, packed, positives, patterns }
    }

    /// For each pixel and filter, the sum of the weights over the bits that are set.
    #[target_feature(enable = "avx512bw")]
    pub fn sums(&self, strip: Strip, bits: &[u32]) -> Vec<Shorts> {
        #[target_feature(enable = "avx512bw,avx512vpopcntdq")]
        fn with_popcounts(filters: &Filters, strip: Strip, bits: &[u32]) -> Vec<Shorts> {
            // SAFETY: this function has AVX-512 BW.
            unsafe { filters.sums_by(strip, bits, |words| _mm512_popcnt_epi32(words)) }
        }
        // SAFETY: as above, and the popcounts are used only where they are found.
        unsafe {
            match is_x86_feature_detected!("avx512vpopcntdq") {
                true => with_popcounts(self, strip, bits),
                false => self.sums_by(strip, bits, |words| count_by_nibbles(words)),
            }
        }
    }

    /// # Safety
    /// The CPU must have AVX-512 BW.
    #[inline(always)]
    #[expect(unsafe_op_in_unsafe_fn, reason = "every intrinsic needs the same instructions")]
    unsafe fn sums_by(
        &self,
        strip: Strip,
        bits: &[u32],
        count_ones: impl Fn(__m512i) -> __m512i,
    ) -> Vec<Shorts> {
        let (pairs, row_words) = (self.count / WORD, self.side * self.words);
        let mut sums = strip.zeros(2 * pairs);
        for y in 0..strip.size.height {
            for x in (0..strip.span).step_by(TILE) {
                for (pair, filters) in self.packed.chunks(self.side * row_words).enumerate() {
                    // Mismatches less positive weights, which is minus the sum.
                    let mut tile = [[_mm512_setzero_si512(); 2]; TILE];
                    for (ky, source) in strip.filter_rows(self.side, y) {
                        let first = strip.row(source) + x - self.side / 2;
                        let inputs: [_; TILE] =
                            array::from_fn(|pixel| &bits[(first + pixel) * self.words..][..row_words]);
                        let filters = &filters[ky * row_words..][..row_words];
                        for word in 0..row_words {
                            for (counts, input) in tile.iter_mut().zip(&inputs) {
                                let input = _mm512_set1_epi32(input[word].cast_signed());
                                for (count, &weights) in counts.iter_mut().zip(&filters[word]) {
                                    let mismatches = count_ones(_mm512_xor_si512(input, weights.0));
                                    *count = _mm512_add_epi32(*count, mismatches);
                                }
                            }
                        }
                        for counts in &mut tile {
                            for (count, &positives) in
                                counts.iter_mut().zip(&self.positives[ky * pairs + pair])
                            {
                                *count = _mm512_sub_epi32(*count, positives.0);
                            }
                        }
                    }
                    for (pixel, counts) in (strip.row(y) + x..).zip(&tile) {
                        for (sum, &count) in sums[2 * (pixel * pairs + pair)..][..2].iter_mut().zip(counts) {
                            *sum = _mm512_cvtsepi32_epi16(_mm512_sub_epi32(_mm512_setzero_si512(), count));
                        }
                    }
                }
            }
        }
        sums
    }

    /// From the sums' gradients, the input's, in the same units. Those of the weights, times `scale`, are
    /// added to `weights`.
    #[target_feature(enable = "avx512bw")]
    pub fn backward(
        &self,
        strip: Strip,
        bits: &[u32],
        gradients: &[Shorts],
        scale: f32,
        weights: &mut [Floats],
    ) -> Vec<Integers> {
        let gradients = cast_slice(gradients);
        if self.side == 1 {
            self.weight_gradients::<1>(strip, bits, gradients, scale, weights);
            self.input_gradients::<1>(strip, gradients)
        } else {
            self.weight_gradients::<3>(strip, bits, gradients, scale, weights);
            self.input_gradients::<3>(strip, gradients)
        }
    }

    /// A group is five filters at one pixel.
    #[target_feature(enable = "avx512bw")]
    fn input_gradients<const SIDE: usize>(&self, strip: Strip, gradients: &[i16]) -> Vec<Integers> {
        let mut inputs = strip.zeros::<Integers>(self.words);
        let mut tables: Vec<[Table; TILE]> = zeroed_vec(self.count.div_ceil(GROUP));
        for y in 0..strip.size.height {
            for x in (0..strip.span).step_by(TILE) {
                let pixels = gradients[(strip.row(y) + x) * self.count..].chunks(self.count);
                for (pixel, gradients) in pixels.take(TILE).enumerate() {
                    let (groups, rest) = gradients.as_chunks::<GROUP>();
                    for (tables, group) in tables.iter_mut().zip(groups) {
                        tables[pixel] = table(&SIGNS, |at| group[at]);
                    }
                    if let Some(tables) = tables.get_mut(groups.len()) {
                        tables[pixel] = table(&SIGNS, |at| rest.get(at).map_or(0, |&last| last));
                    }
                }
                for (ky, target) in strip.filter_rows(SIDE, y) {
                    for run in 0..self.words {
                        let patterns = &self.patterns[(ky * self.words + run) * tables.len() * SIDE..];
                        let tile = look_up::<SIDE>(&tables, patterns, SIDE);
                        for (pixel, sums) in (strip.row(target) + x - SIDE / 2..).zip(&tile) {
                            let totals = &mut inputs[pixel * self.words + run * SIDE..][..SIDE];
                            for (total, &sum) in totals.iter_mut().zip(sums) {
                                total.0 = _mm512_adds_epi16(total.0, sum.0);
                            }
                        }
                    }
                }
            }
        }
        inputs
    }

    /// A group is one filter at five pixels, a fifth of a row apart.
    #[target_feature(enable = "avx512bw")]
    fn weight_gradients<const SIDE: usize>(
        &self,
        strip: Strip,
        bits: &[u32],
        gradients: &[i16],
        scale: f32,
        weights: &mut [Floats],
    ) {
        let (fifth, words, scale) = (strip.span / GROUP, self.words, Floats::splat(scale));
        let mut patterns = Vec::with_capacity(strip.size.height * (fifth + 2) * words);
        for y in 0..strip.size.height {
            for word in (strip.row(y) - 1) * words..(strip.row(y) + fifth + 1) * words {
                patterns.push(interleave(array::from_fn(|part| bits[word + part * fifth * words])));
            }
        }
        let steps = fifth.div_ceil(fifth.div_ceil(TABLE_STEPS));
        let mut tables: Vec<[Table; TILE]> = zeroed_vec(steps);
        let filter_length = SIDE * SIDE * words * WORD / LANES;
        for y in 0..strip.size.height {
            for x in (0..fifth).step_by(steps) {
                let tables = &mut tables[..steps.min(fifth - x)];
                for (index, filters) in weights.chunks_mut(TILE * filter_length).enumerate() {
                    for (pixel, tables) in (strip.row(y) + x..).zip(&mut *tables) {
                        let parts: [_; GROUP] = array::from_fn(|part| {
                            &gradients[(pixel + part * fifth) * self.count + index * TILE..][..TILE]
                        });
                        for (filter, slot) in tables.iter_mut().enumerate() {
                            *slot = table(&BITS, |part| parts[part][filter]);
                        }
                    }
                    for (ky, source) in strip.filter_rows(SIDE, y) {
                        let row = &patterns[(source * (fifth + 2) + x + 1 - SIDE / 2) * words..];
                        for run in 0..words {
                            let tile = look_up::<SIDE>(tables, &row[run * SIDE..], words);
                            for (filter, sums) in filters.chunks_mut(filter_length).zip(&tile) {
                                let totals = &mut filter[2 * SIDE * (ky * words + run)..][..2 * SIDE];
                                for (total, &sum) in totals.iter_mut().zip(cast_slice(sums)) {
                                    *total = Floats::widen(sum).mul_add(scale, *total);
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn interleave(words: [u32; GROUP]) -> Patterns {
    let mut patterns = _mm512_setzero_si512();
    for (bit, &word) in words.iter().enumerate() {
        patterns = _mm512_mask_add_epi16(patterns, word, patterns, _mm512_set1_epi16(1 << bit));
    }
    Integers(patterns)
}

/// 1 where an entry's index has the number's bit, and `clear` elsewhere.
const fn factors(clear: i16) -> Factors {
    let (mut factors, mut at) = ([[clear; 32]; GROUP], 0);
    while at < 32 * GROUP {
        let (number, entry) = (at / 32, at % 32);
        if entry >> number & 1 == 1 {
            factors[number][entry] = 1;
        }
        at += 1;
    }
    factors
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn table(factors: &Factors, number: impl Fn(usize) -> i16) -> Table {
    let term =
        |at: usize| _mm512_mullo_epi16(_mm512_set1_epi16(number(at)), cast::<_, Integers>(factors[at]).0);
    let first_four = _mm512_add_epi16(_mm512_add_epi16(term(0), term(1)), _mm512_add_epi16(term(2), term(3)));
    Integers(_mm512_add_epi16(first_four, term(4)))
}

/// Sums, over the steps, each table's entries at a run of patterns. Runs are `stride` apart. Sums saturate.
#[inline(never)]
#[target_feature(enable = "avx512bw")]
fn look_up<const RUN: usize>(
    tables: &[[Table; TILE]],
    patterns: &[Patterns],
    stride: usize,
) -> [[Integers; RUN]; TILE] {
    let mut tile = [[Integers::zeroed(); RUN]; TILE];
    for (step, tables) in tables.iter().enumerate() {
        let run = &patterns[step * stride..][..RUN];
        for (sums, &table) in tile.iter_mut().zip(tables) {
            for (sum, &patterns) in sums.iter_mut().zip(run) {
                sum.0 = _mm512_adds_epi16(sum.0, _mm512_permutexvar_epi16(patterns.0, table.0));
            }
        }
    }
    tile
}

/// The popcount of each word, where there is no instruction for it.
#[inline]
#[target_feature(enable = "avx512bw")]
fn count_by_nibbles(words: __m512i) -> __m512i {
    let table = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    let count = |nibbles| _mm512_shuffle_epi8(table, _mm512_and_si512(nibbles, _mm512_set1_epi8(15)));
    let bytes = _mm512_add_epi8(count(words), count(_mm512_srli_epi32::<4>(words)));
    _mm512_madd_epi16(_mm512_maddubs_epi16(bytes, _mm512_set1_epi8(1)), _mm512_set1_epi16(1))
}
