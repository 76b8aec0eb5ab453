//! [`Lanes`] in plain Rust, for the compiler to vectorise as it can.

use bytemuck::cast;

use super::{Lanes, each_register};
use crate::engine::bits::WORD;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Portable([i32; WORD]);

impl Lanes for Portable {
    const RUN: Option<usize> = None;
    const CARRY_SAVE: bool = true;

    each_register! {
        fn xor_xor(a, b, c) { a ^ b ^ c }
        fn xor_and(a, b, c) { a ^ (b & c) }
        fn carries(a, b, c) { (a & !b) | (b & !c) }
        fn xor(a, b) { a ^ b }
        fn add(a, b) { a.wrapping_add(b) }
        fn sub(a, b) { a.wrapping_sub(b) }
        fn mul(a, b) { a.wrapping_mul(b) }
        fn min(a, b) { a.min(b) }
        fn max(a, b) { a.max(b) }
        fn shift_right(a, count) { a.wrapping_shr(count as u32) }
        fn count(total, bits) { total.wrapping_add(bits.count_ones() as i32) }
        fn widen(total) { total }
        fn dot(total, a, b) {
            let low = i32::from(a as i16) * i32::from(b as i16);
            total.wrapping_add(low).wrapping_add((a >> 16) * (b >> 16))
        }
        fn multiply_add(total, a, b) { cast(cast::<_, f32>(total) + cast::<_, f32>(a) * cast::<_, f32>(b)) }
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self([word as i32; WORD])
    }

    #[inline(always)]
    fn load_values(values: &[i16; WORD]) -> Self {
        Self(values.map(i32::from))
    }

    #[inline(always)]
    fn store_values(self) -> [i16; WORD] {
        self.0.map(|lane| lane.clamp(i16::MIN.into(), i16::MAX.into()) as i16)
    }

    #[inline(always)]
    fn above(self, other: Self) -> u32 {
        (0..WORD).fold(0, |bits, at| bits | u32::from(self.0[at] > other.0[at]) << at)
    }
}
