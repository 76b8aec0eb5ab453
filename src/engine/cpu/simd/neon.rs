//! [`Lanes`] in NEON, which every 64-bit Arm processor has.
// SAFETY, for every block here: the intrinsics take and give registers, and NEON is always present.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::arch::aarch64::*;

use bytemuck::cast;

use super::{Lanes, each_register};
use crate::engine::bits::WORD;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Neon([int32x4_t; 8]);

impl Lanes for Neon {
    const RUN: Option<usize> = Some(31);
    const CARRY_SAVE: bool = false;

    each_register! {
        fn xor_xor(a, b, c) { unsafe { veorq_s32(a, veorq_s32(b, c)) } }
        fn xor_and(a, b, c) { unsafe { veorq_s32(a, vandq_s32(b, c)) } }
        fn carries(a, b, c) { unsafe { vorrq_s32(vbicq_s32(a, b), vbicq_s32(b, c)) } }
        fn xor(a, b) { unsafe { veorq_s32(a, b) } }
        fn add(a, b) { unsafe { vaddq_s32(a, b) } }
        fn sub(a, b) { unsafe { vsubq_s32(a, b) } }
        fn mul(a, b) { unsafe { vmulq_s32(a, b) } }
        fn min(a, b) { unsafe { vminq_s32(a, b) } }
        fn max(a, b) { unsafe { vmaxq_s32(a, b) } }
        fn shift_right(a, counts) { unsafe { vshlq_s32(a, vnegq_s32(counts)) } }
        fn count(total, bits) { unsafe { cast(vaddq_u8(cast(total), vcntq_u8(cast(bits)))) } }
        fn widen(total) { unsafe { cast(vpaddlq_u16(vpaddlq_u8(cast(total)))) } }
        fn dot(total, a, b) {
            unsafe {
                let (a, b): (int16x8_t, int16x8_t) = (cast(a), cast(b));
                vaddq_s32(total, vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)))
            }
        }
        fn multiply_add(total, a, b) { unsafe { cast(vfmaq_f32(cast(total), cast(a), cast(b))) } }
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self([unsafe { vdupq_n_s32(word as i32) }; 8])
    }

    #[inline(always)]
    fn load_values(values: &[i16; WORD]) -> Self {
        Self(cast::<_, [int16x4_t; 8]>(*values).map(|four| unsafe { vmovl_s16(four) }))
    }

    #[inline(always)]
    fn store_values(self) -> [i16; WORD] {
        cast(self.0.map(|register| unsafe { vqmovn_s32(register) }))
    }

    #[inline(always)]
    fn above(self, other: Self) -> u32 {
        unsafe {
            let mut bits = vdupq_n_u32(0);
            for at in 0..8 {
                let places = cast([1u32, 2, 4, 8].map(|place| place << (4 * at)));
                bits = vorrq_u32(bits, vandq_u32(vcgtq_s32(self.0[at], other.0[at]), places));
            }
            vaddvq_u32(bits)
        }
    }
}
