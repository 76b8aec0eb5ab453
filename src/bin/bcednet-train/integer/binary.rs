//! A binary convolution and its two gradients. The sums are XNOR popcounts, and the gradients are
//! [looked up](super::lookup).

use std::arch::x86_64::*;
use std::array;

use bcednet::bits::WORD;
use bcednet::model::Node;
use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut, zeroed_vec};

use super::lanes::{Floats, LANES, Shorts};
use super::lookup::{Avx2, Avx512, BITS, Integers, Lookup, MOST_GROUP, SIGNS};
use super::strip::{Strip, TILE};

/// The largest gradient whose tables cannot overflow.
pub const GRADIENT_LIMIT: i16 = i16::MAX / MOST_GROUP as i16;
/// So many pixels' tables fit the L1 cache.
const TABLE_PIXELS: usize = 320;

/// A word for each of 32 filters.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Words([u32; WORD]);

/// The signs of a block's latent weights.
pub struct Filters {
    side: usize,
    count: usize,
    /// Words in an input pixel.
    words: usize,
    /// Sets of 32 filters × words of a filter.
    packed: Vec<Words>,
    /// Filter rows × filters: how many weights are +1.
    positives: Vec<u32>,
    /// Runs of `side` words × groups of filters × the words of a run.
    patterns: Vec<Integers>,
}

fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512bw")
}

/// The numbers in a lookup table on this CPU.
pub fn group() -> usize {
    if has_avx512() { Avx512::GROUP } else { Avx2::GROUP }
}

impl Filters {
    #[target_feature(enable = "avx2,fma")]
    pub fn new(node: &Node, latent: &[Floats]) -> Self {
        let (side, count, words) = (node.block.kernel, node.block.channels, node.input.channels / WORD);
        let signs: Vec<_> = latent.iter().map(|weights| weights.above(Floats::zeroed()).bits()).collect();
        let signs: Vec<u32> = signs.as_chunks::<4>().0.iter().map(|&bytes| cast(bytes)).collect();
        let (length, groups) = (side * side * words, count.div_ceil(group()));
        let (mut packed, mut positives) = (zeroed_vec::<Words>(count / WORD * length), vec![0; side * count]);
        for (filter, signs) in signs.chunks(length).enumerate() {
            for (word, &bits) in signs.iter().enumerate() {
                packed[filter / WORD * length + word].0[filter % WORD] = bits;
                positives[word / (side * words) * count + filter] += bits.count_ones();
            }
        }
        let mut patterns = zeroed_vec(length * groups);
        for (group, signs) in signs.chunks(group() * length).enumerate() {
            for word in 0..length {
                let bits = |filter: usize| signs.get(filter * length + word).map_or(0, |&bits| bits);
                patterns[(word / side * groups + group) * side + word % side] =
                    if has_avx512() { Avx512::patterns(bits) } else { Avx2::patterns(bits) };
            }
        }
        Self { side, count, words, packed, positives, patterns }
    }

    /// For each pixel and filter, the sum of the weights over the bits that are set.
    #[target_feature(enable = "avx2,fma")]
    pub fn sums(&self, strip: Strip, bits: &[u32]) -> Vec<Shorts> {
        #[target_feature(enable = "avx512vpopcntdq")]
        fn with_popcounts(filters: &Filters, strip: Strip, bits: &[u32]) -> Vec<Shorts> {
            filters.sums_by(strip, bits, |counts: &mut [Integers; 2], input, weights| {
                for (count, &weights) in counts.iter_mut().zip(weights) {
                    let mismatches = _mm512_xor_si512(_mm512_set1_epi32(input), weights.into());
                    *count = _mm512_add_epi32((*count).into(), _mm512_popcnt_epi32(mismatches)).into();
                }
            })
        }
        if is_x86_feature_detected!("avx512vpopcntdq") {
            // SAFETY: the instruction was just found.
            return unsafe { with_popcounts(self, strip, bits) };
        }
        self.sums_by(strip, bits, |counts, input, &weights| {
            let mismatches = _mm256_xor_si256(_mm256_set1_epi32(input), weights);
            *counts = _mm256_add_epi32(*counts, count_by_nibbles(mismatches));
        })
    }

    /// `add_mismatches` compares a word of input with a word of each of the filters that `R` has room for.
    #[inline(always)]
    fn sums_by<R: Pod>(
        &self,
        strip: Strip,
        bits: &[u32],
        add_mismatches: impl Fn(&mut R, i32, &R),
    ) -> Vec<Shorts> {
        let (row_words, width) = (self.side * self.words, size_of::<R>() / size_of::<u32>());
        let (mut sums, parts) = (strip.zeros(self.count / LANES), WORD / width);
        for y in 0..strip.size.height {
            let mut positives = vec![0; self.count];
            for (ky, _) in strip.filter_rows(self.side, y) {
                let row = &self.positives[ky * self.count..];
                positives.iter_mut().zip(row).for_each(|(total, &count)| *total += count.cast_signed());
            }
            for x in (0..strip.span).step_by(TILE) {
                for filter in (0..self.count).step_by(width) {
                    let mut tile = [R::zeroed(); TILE];
                    for (ky, source) in strip.filter_rows(self.side, y) {
                        let first = strip.row(source) + x - self.side / 2;
                        let inputs: [_; TILE] =
                            array::from_fn(|pixel| &bits[(first + pixel) * self.words..][..row_words]);
                        let row = &self.packed[(filter / WORD * self.side + ky) * row_words..][..row_words];
                        for (word, weights) in row.iter().enumerate() {
                            let weights = &cast_slice(&weights.0)[filter / width % parts];
                            for (counts, input) in tile.iter_mut().zip(&inputs) {
                                add_mismatches(counts, input[word].cast_signed(), weights);
                            }
                        }
                    }
                    for (pixel, counts) in (strip.row(y) + x..).zip(tile) {
                        let sums =
                            &mut cast_slice_mut::<_, i16>(&mut sums)[pixel * self.count + filter..][..width];
                        let counts = positives[filter..][..width]
                            .iter()
                            .zip(cast_slice::<_, i32>(array::from_ref(&counts)));
                        for (sum, (positives, mismatches)) in sums.iter_mut().zip(counts) {
                            *sum = (positives - mismatches).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
                        }
                    }
                }
            }
        }
        sums
    }

    /// From the sums' gradients, the input's, in the same units. Those of the weights, times `scale`, are
    /// added to `weights`.
    #[target_feature(enable = "avx2,fma")]
    pub fn backward(
        &self,
        strip: Strip,
        bits: &[u32],
        gradients: &[Shorts],
        scale: f32,
        weights: &mut [Floats],
    ) -> Vec<Integers> {
        #[target_feature(enable = "avx512bw")]
        fn with_avx512(
            filters: &Filters,
            strip: Strip,
            bits: &[u32],
            gradients: &[i16],
            scale: f32,
            weights: &mut [Floats],
        ) -> Vec<Integers> {
            filters.backward_by::<Avx512>(strip, bits, gradients, scale, weights)
        }
        match has_avx512() {
            // SAFETY: the instructions were just found.
            true => unsafe { with_avx512(self, strip, bits, cast_slice(gradients), scale, weights) },
            false => self.backward_by::<Avx2>(strip, bits, cast_slice(gradients), scale, weights),
        }
    }

    #[inline(always)]
    fn backward_by<L: Lookup>(
        &self,
        strip: Strip,
        bits: &[u32],
        gradients: &[i16],
        scale: f32,
        weights: &mut [Floats],
    ) -> Vec<Integers> {
        if self.side == 1 {
            self.weight_gradients::<L, 1>(strip, bits, gradients, scale, weights);
            self.input_gradients::<L, 1>(strip, gradients)
        } else {
            self.weight_gradients::<L, 3>(strip, bits, gradients, scale, weights);
            self.input_gradients::<L, 3>(strip, gradients)
        }
    }

    /// A group is several filters at one pixel.
    #[inline(always)]
    fn input_gradients<L: Lookup, const SIDE: usize>(
        &self,
        strip: Strip,
        gradients: &[i16],
    ) -> Vec<Integers> {
        let mut inputs = strip.zeros::<Integers>(self.words);
        let mut tables: Vec<[L::Table; TILE]> = zeroed_vec(self.count.div_ceil(L::GROUP));
        for y in 0..strip.size.height {
            for x in (0..strip.span).step_by(TILE) {
                let pixels = gradients[(strip.row(y) + x) * self.count..].chunks(self.count);
                for (pixel, gradients) in pixels.take(TILE).enumerate() {
                    let groups = gradients.chunks_exact(L::GROUP);
                    if let Some(tables) = tables.get_mut(groups.len()) {
                        tables[pixel] =
                            L::table(&SIGNS, |at| groups.remainder().get(at).map_or(0, |&last| last));
                    }
                    for (tables, group) in tables.iter_mut().zip(groups) {
                        tables[pixel] = L::table(&SIGNS, |at| group[at]);
                    }
                }
                for (ky, target) in strip.filter_rows(SIDE, y) {
                    for run in 0..self.words {
                        let patterns = &self.patterns[(ky * self.words + run) * tables.len() * SIDE..];
                        let tile = L::sum::<SIDE>(&tables, patterns, SIDE);
                        for (pixel, sums) in (strip.row(target) + x - SIDE / 2..).zip(&tile) {
                            let totals = &mut inputs[pixel * self.words + run * SIDE..][..SIDE];
                            totals.iter_mut().zip(sums).for_each(|(total, sum)| total.add(sum));
                        }
                    }
                }
            }
        }
        inputs
    }

    /// A group is one filter at several pixels, each in its own part of a row.
    #[inline(always)]
    fn weight_gradients<L: Lookup, const SIDE: usize>(
        &self,
        strip: Strip,
        bits: &[u32],
        gradients: &[i16],
        scale: f32,
        weights: &mut [Floats],
    ) {
        let (part_length, words, scale) = (strip.span / L::GROUP, self.words, Floats::splat(scale));
        let mut patterns = Vec::with_capacity(strip.size.height * (part_length + 2) * words);
        for y in 0..strip.size.height {
            for word in (strip.row(y) - 1) * words..(strip.row(y) + part_length + 1) * words {
                patterns.push(L::patterns(|part| bits[word + part * part_length * words]));
            }
        }
        let steps = part_length.div_ceil(part_length.div_ceil(TABLE_PIXELS / L::GROUP));
        let mut tables: Vec<[L::Table; TILE]> = zeroed_vec(steps);
        let filter_length = SIDE * SIDE * words * WORD / LANES;
        for y in 0..strip.size.height {
            for x in (0..part_length).step_by(steps) {
                let tables = &mut tables[..steps.min(part_length - x)];
                for (index, filters) in weights.chunks_mut(TILE * filter_length).enumerate() {
                    for (pixel, tables) in (strip.row(y) + x..).zip(&mut *tables) {
                        let parts: [_; MOST_GROUP] = array::from_fn(|part| {
                            let part = part.min(L::GROUP - 1);
                            &gradients[(pixel + part * part_length) * self.count + index * TILE..][..TILE]
                        });
                        for (filter, slot) in tables.iter_mut().enumerate() {
                            *slot = L::table(&BITS, |part| parts[part][filter]);
                        }
                    }
                    for (ky, source) in strip.filter_rows(SIDE, y) {
                        let row = &patterns[(source * (part_length + 2) + x + 1 - SIDE / 2) * words..];
                        for run in 0..words {
                            let tile = L::sum::<SIDE>(tables, &row[run * SIDE..], words);
                            for (filter, sums) in filters.chunks_mut(filter_length).zip(&tile) {
                                let totals = &mut filter[SIDE * (ky * words + run) * WORD / LANES..]
                                    [..SIDE * WORD / LANES];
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

/// The popcount of each word.
#[inline]
#[target_feature(enable = "avx2")]
fn count_by_nibbles(words: __m256i) -> __m256i {
    let table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    let count = |nibbles| _mm256_shuffle_epi8(table, _mm256_and_si256(nibbles, _mm256_set1_epi8(15)));
    let bytes = _mm256_add_epi8(count(words), count(_mm256_srli_epi32::<4>(words)));
    _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1)), _mm256_set1_epi16(1))
}
