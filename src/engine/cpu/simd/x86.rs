//! [`Lanes`] in AVX-512 (with VPOPCNTDQ and VNNI) and in AVX2 (with FMA).
// SAFETY, for every block here: the intrinsics take and give registers, and `Lanes` says why they exist.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Job, Lanes, each_register};
use crate::engine::bits::WORD;

pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("popcnt")
}

pub fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vnni")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

#[target_feature(enable = "avx2,fma,popcnt,avx512bw,avx512vl,avx512vnni,avx512vpopcntdq")]
pub fn run_avx512(job: impl Job) {
    job.run::<Avx512, 8, 4>();
}

#[target_feature(enable = "avx2,fma,popcnt")]
pub fn run_avx2(job: impl Job) {
    job.run::<Avx2, 2, 1>();
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Avx512([__m512i; 2]);

// SAFETY: registers have no padding, and every pattern of bits is a value.
unsafe impl bytemuck::Zeroable for Avx512 {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Avx512 {}

/// The truth tables of the operands of a ternary logic instruction.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;

impl Lanes for Avx512 {
    const RUN: Option<usize> = None;
    const CARRY_SAVE: bool = true;
    const CARRY_SAVE_MERGED: bool = false;

    each_register! {
        fn xor_xor(a, b, c) { unsafe { _mm512_ternarylogic_epi32(a, b, c, A ^ B ^ C) } }
        fn xor_and(a, b, c) { unsafe { _mm512_ternarylogic_epi32(a, b, c, A ^ (B & C)) } }
        fn carries(a, b, c) { unsafe { _mm512_ternarylogic_epi32(a, b, c, (A & !B) | (B & !C)) } }
        fn xor(a, b) { unsafe { _mm512_xor_si512(a, b) } }
        fn add(a, b) { unsafe { _mm512_add_epi32(a, b) } }
        fn sub(a, b) { unsafe { _mm512_sub_epi32(a, b) } }
        fn mul(a, b) { unsafe { _mm512_mullo_epi32(a, b) } }
        fn min(a, b) { unsafe { _mm512_min_epi32(a, b) } }
        fn max(a, b) { unsafe { _mm512_max_epi32(a, b) } }
        fn shift_right(a, counts) { unsafe { _mm512_srav_epi32(a, counts) } }
        fn count(total, bits) { unsafe { _mm512_add_epi32(total, _mm512_popcnt_epi32(bits)) } }
        fn widen(total) { total }
        fn dot(total, a, b) { unsafe { _mm512_dpwssd_epi32(total, a, b) } }
        fn multiply_add(total, a, b) {
            unsafe {
                let total = _mm512_fmadd_ps(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b), _mm512_castsi512_ps(total));
                _mm512_castps_si512(total)
            }
        }
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self([unsafe { _mm512_set1_epi32(word as i32) }; 2])
    }

    #[inline(always)]
    fn load_values(values: &[i16; WORD]) -> Self {
        let [low, high]: [__m256i; 2] = cast(*values);
        unsafe { Self([_mm512_cvtepi16_epi32(low), _mm512_cvtepi16_epi32(high)]) }
    }

    #[inline(always)]
    fn store_values(self) -> [i16; WORD] {
        unsafe { cast([_mm512_cvtsepi32_epi16(self.0[0]), _mm512_cvtsepi32_epi16(self.0[1])]) }
    }

    #[inline(always)]
    fn above(self, other: Self) -> u32 {
        unsafe {
            let low = _mm512_cmpgt_epi32_mask(self.0[0], other.0[0]);
            u32::from(low) | u32::from(_mm512_cmpgt_epi32_mask(self.0[1], other.0[1])) << 16
        }
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Avx2([__m256i; 4]);

impl Lanes for Avx2 {
    const RUN: Option<usize> = Some(31);
    const CARRY_SAVE: bool = true;

    each_register! {
        fn xor_xor(a, b, c) { unsafe { _mm256_xor_si256(a, _mm256_xor_si256(b, c)) } }
        fn xor_and(a, b, c) { unsafe { _mm256_xor_si256(a, _mm256_and_si256(b, c)) } }
        fn carries(a, b, c) { unsafe { _mm256_or_si256(_mm256_andnot_si256(b, a), _mm256_andnot_si256(c, b)) } }
        fn xor(a, b) { unsafe { _mm256_xor_si256(a, b) } }
        fn add(a, b) { unsafe { _mm256_add_epi32(a, b) } }
        fn sub(a, b) { unsafe { _mm256_sub_epi32(a, b) } }
        fn mul(a, b) { unsafe { _mm256_mullo_epi32(a, b) } }
        fn min(a, b) { unsafe { _mm256_min_epi32(a, b) } }
        fn max(a, b) { unsafe { _mm256_max_epi32(a, b) } }
        fn shift_right(a, counts) { unsafe { _mm256_srav_epi32(a, counts) } }
        fn count(total, bits) {
            unsafe {
                // A shuffle looks up each nibble's count.
                let table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
                let nibble = _mm256_set1_epi8(15);
                let low = _mm256_shuffle_epi8(table, _mm256_and_si256(bits, nibble));
                let high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(bits, 4), nibble));
                _mm256_add_epi8(total, _mm256_add_epi8(low, high))
            }
        }
        fn widen(total) {
            unsafe { _mm256_madd_epi16(_mm256_maddubs_epi16(total, _mm256_set1_epi8(1)), _mm256_set1_epi16(1)) }
        }
        fn dot(total, a, b) { unsafe { _mm256_add_epi32(total, _mm256_madd_epi16(a, b)) } }
        fn multiply_add(total, a, b) { unsafe { cast(_mm256_fmadd_ps(cast(a), cast(b), cast(total))) } }
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self([unsafe { _mm256_set1_epi32(word as i32) }; 4])
    }

    #[inline(always)]
    fn load_values(values: &[i16; WORD]) -> Self {
        let quarters: [__m128i; 4] = cast(*values);
        let mut lanes = Self::splat(0);
        for (register, quarter) in lanes.0.iter_mut().zip(quarters) {
            *register = unsafe { _mm256_cvtepi16_epi32(quarter) };
        }
        lanes
    }

    #[inline(always)]
    fn store_values(self) -> [i16; WORD] {
        // Packing works within each half of a register, so the middle quarters change places.
        const ORDER: i32 = 0b11_01_10_00;
        let [a, b, c, d] = self.0;
        unsafe {
            let low = _mm256_permute4x64_epi64(_mm256_packs_epi32(a, b), ORDER);
            cast([low, _mm256_permute4x64_epi64(_mm256_packs_epi32(c, d), ORDER)])
        }
    }

    #[inline(always)]
    fn above(self, other: Self) -> u32 {
        let mut bits = 0;
        for at in 0..4 {
            let signs = unsafe { _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(self.0[at], other.0[at]))) };
            bits |= (signs as u32) << (8 * at);
        }
        bits
    }
}
