//! Products of 16-bit numbers with bits, by lookup: a table holds every sum of a group of numbers, and one
//! shuffle looks up many channels' patterns of bits in it. With the addition, two instructions do 160
//! multiply-accumulates in AVX-512 and 48 in AVX2, where a fused multiply-add does 16 and 8.
//!
//! Safety: the types are private to [`super`], and [`super::binary`] uses each only where it has found its
//! instructions.

use std::arch::x86_64::*;
use std::mem::transmute;

use bcednet::bits::WORD;
use bytemuck::{Pod, Zeroable, cast, cast_mut, cast_ref, cast_slice};

use super::strip::TILE;

/// The most numbers in a table.
pub const MOST_GROUP: usize = Avx512::GROUP;
/// What a weight's bit stands for in each entry of a table, and what an activation's does.
pub const SIGNS: Factors = factors(-1);
pub const BITS: Factors = factors(0);

/// For each of a group's numbers, what multiplies it in each entry of a table.
type Factors = [Integers; MOST_GROUP];

/// A sum, or a pattern of bits, for each of 32 channels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Integers([i16; WORD]);

impl Integers {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        let halves = cast_mut::<_, [__m256i; 2]>(self).iter_mut().zip(cast_ref::<_, [__m256i; 2]>(other));
        halves.for_each(|(total, &sum)| *total = unsafe { _mm256_adds_epi16(*total, sum) });
    }
}

impl From<Integers> for __m512i {
    #[inline(always)]
    fn from(integers: Integers) -> Self {
        // SAFETY: any 64 bytes are valid as either.
        unsafe { transmute(integers) }
    }
}

impl From<__m512i> for Integers {
    #[inline(always)]
    fn from(register: __m512i) -> Self {
        // SAFETY: as above.
        unsafe { transmute(register) }
    }
}

/// 1 where an entry's index has the number's bit, and `clear` elsewhere.
const fn factors(clear: i16) -> Factors {
    let (mut factors, mut at) = ([Integers([clear; WORD]); MOST_GROUP], 0);
    while at < WORD * MOST_GROUP {
        let (number, entry) = (at / WORD, at % WORD);
        if entry >> number & 1 == 1 {
            factors[number].0[entry] = 1;
        }
        at += 1;
    }
    factors
}

pub trait Lookup {
    /// The numbers in a table.
    const GROUP: usize;
    type Table: Pod;

    /// Each channel's index into a table, from a word of bits for each of a group's numbers.
    fn patterns(word: impl Fn(usize) -> u32) -> Integers;

    fn table(factors: &Factors, number: impl Fn(usize) -> i16) -> Self::Table;

    /// Sums, over the steps, each table's entries at a run of patterns. Runs are `stride` apart. Sums saturate.
    fn sum<const RUN: usize>(
        tables: &[[Self::Table; TILE]],
        patterns: &[Integers],
        stride: usize,
    ) -> [[Integers; RUN]; TILE];
}

/// `vpermw` indexes 32 entries.
pub struct Avx512;

impl Lookup for Avx512 {
    const GROUP: usize = 5;
    type Table = Integers;

    #[inline(always)]
    fn patterns(word: impl Fn(usize) -> u32) -> Integers {
        let mut patterns = unsafe { _mm512_setzero_si512() };
        for bit in 0..Self::GROUP {
            patterns =
                unsafe { _mm512_mask_add_epi16(patterns, word(bit), patterns, _mm512_set1_epi16(1 << bit)) };
        }
        patterns.into()
    }

    #[inline(always)]
    fn table(factors: &Factors, number: impl Fn(usize) -> i16) -> Integers {
        let mut table = unsafe { _mm512_setzero_si512() };
        for (at, &factors) in factors.iter().enumerate() {
            table = unsafe {
                _mm512_add_epi16(table, _mm512_mullo_epi16(_mm512_set1_epi16(number(at)), factors.into()))
            };
        }
        table.into()
    }

    #[inline(always)]
    fn sum<const RUN: usize>(
        tables: &[[Integers; TILE]],
        patterns: &[Integers],
        stride: usize,
    ) -> [[Integers; RUN]; TILE] {
        unsafe { sum_avx512(tables, patterns, stride) }
    }
}

#[inline(never)]
#[target_feature(enable = "avx512bw")]
fn sum_avx512<const RUN: usize>(
    tables: &[[Integers; TILE]],
    patterns: &[Integers],
    stride: usize,
) -> [[Integers; RUN]; TILE] {
    let mut tile = [[Integers::zeroed(); RUN]; TILE];
    for (step, tables) in tables.iter().enumerate() {
        let run = &patterns[step * stride..][..RUN];
        for (sums, &table) in tile.iter_mut().zip(tables) {
            for (sum, &patterns) in sums.iter_mut().zip(run) {
                *sum =
                    _mm512_adds_epi16((*sum).into(), _mm512_permutexvar_epi16(patterns.into(), table.into()))
                        .into();
            }
        }
    }
    tile
}

/// `vpshufb` indexes the 16 bytes of eight entries, so a pattern names both bytes of its entry.
pub struct Avx2;

impl Lookup for Avx2 {
    const GROUP: usize = 3;
    type Table = __m128i;

    #[inline(always)]
    fn patterns(word: impl Fn(usize) -> u32) -> Integers {
        let mut halves = [cast::<_, __m256i>([0x0100i16; 16]); 2];
        let own_bits = cast(std::array::from_fn::<i16, 16, _>(|channel| 1 << channel));
        for bit in 0..Self::GROUP {
            for (patterns, half) in halves.iter_mut().zip(cast::<_, [i16; 2]>(word(bit))) {
                unsafe {
                    let is_set =
                        _mm256_cmpeq_epi16(_mm256_and_si256(_mm256_set1_epi16(half), own_bits), own_bits);
                    *patterns = _mm256_or_si256(
                        *patterns,
                        _mm256_and_si256(is_set, _mm256_set1_epi16(0x0202 << bit)),
                    );
                }
            }
        }
        cast(halves)
    }

    #[inline(always)]
    fn table(factors: &Factors, number: impl Fn(usize) -> i16) -> __m128i {
        let mut table = __m128i::zeroed();
        for (at, &factors) in factors[..Self::GROUP].iter().enumerate() {
            let [factors, ..] = cast::<_, [__m128i; 4]>(factors);
            table = unsafe { _mm_add_epi16(table, _mm_sign_epi16(_mm_set1_epi16(number(at)), factors)) };
        }
        table
    }

    #[inline(always)]
    fn sum<const RUN: usize>(
        tables: &[[__m128i; TILE]],
        patterns: &[Integers],
        stride: usize,
    ) -> [[Integers; RUN]; TILE] {
        unsafe { sum_avx2(tables, cast_slice(patterns), stride) }
    }
}

/// There are registers for the sums of only one register of patterns at a time.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn sum_avx2<const RUN: usize>(
    tables: &[[__m128i; TILE]],
    patterns: &[__m256i],
    stride: usize,
) -> [[Integers; RUN]; TILE] {
    let mut tile = [[Integers::zeroed(); RUN]; TILE];
    for register in 0..2 * RUN {
        let mut sums = [__m256i::zeroed(); TILE];
        for (step, tables) in tables.iter().enumerate() {
            let patterns = patterns[2 * step * stride + register];
            for (sum, &table) in sums.iter_mut().zip(tables) {
                *sum = _mm256_adds_epi16(
                    *sum,
                    _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(table), patterns),
                );
            }
        }
        for (run, sum) in tile.iter_mut().zip(sums) {
            cast_mut::<_, [__m256i; 2]>(&mut run[register / 2])[register % 2] = sum;
        }
    }
    tile
}
