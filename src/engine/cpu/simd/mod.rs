//! The vector abstraction that the one loop nest is written over, and the run-time choice of its form.

#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use crate::engine::bits::{Group, WORD};

/// 32 lanes of 32 bits: one for each filter of a group. Integer arithmetic is signed and wraps.
///
/// The implementing types are private to this module, and only [`Simd::run`] names them, after checking the
/// processor. That is the condition of every intrinsic that their methods call.
pub(super) trait Lanes: bytemuck::Pod {
    /// How many [`count`](Self::count)s fit before [`widen`](Self::widen), if counts are kept in bytes.
    const RUN: Option<usize>;
    /// Whether a carry-save adder costs less than a `count`.
    const CARRY_SAVE: bool;
    /// Whether it still does among merged taps, which leave fewer registers.
    const CARRY_SAVE_MERGED: bool = Self::CARRY_SAVE;

    fn splat(word: u32) -> Self;
    fn load_values(values: &[i16; WORD]) -> Self;
    /// Saturates to 16 bits.
    fn store_values(self) -> [i16; WORD];

    fn xor(self, other: Self) -> Self;
    /// `self ^ a ^ b`.
    fn xor_xor(self, a: Self, b: Self) -> Self;
    /// `self ^ (a & b)`.
    fn xor_and(self, a: Self, b: Self) -> Self;
    /// The bits that fall from 1 to 0 in either of two steps.
    fn carries(self, between: Self, after: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn shift_right(self, counts: Self) -> Self;
    /// A bit for each lane that is above the other's.
    fn above(self, other: Self) -> u32;

    /// Adds the set bits of each lane.
    fn count(self, bits: Self) -> Self;
    /// Turns what `count` has added up into a number for each lane.
    fn widen(self) -> Self;
    /// Adds the products of both 16-bit halves.
    fn dot(self, a: Self, b: Self) -> Self;
    /// Adds the product, with all three as f32.
    fn multiply_add(self, a: Self, b: Self) -> Self;

    #[inline(always)]
    fn load(group: &Group) -> Self {
        bytemuck::cast(*group)
    }

    #[inline(always)]
    fn store(self) -> Group {
        bytemuck::cast(self)
    }
}

/// Work that is compiled once for each instruction set. Everything that `run` calls must be `inline(always)`
/// and free of closures around [`Lanes`], or it is compiled without that set.
pub(super) trait Job {
    /// `PIXELS` of `L` fit in the registers, with room for operands, or `COUNTED` while counting bits.
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self);
}

/// A CPU kernel that this processor can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    Neon,
    Portable,
}

impl Simd {
    /// The kernels that this processor can run, fastest first. The portable one is always there.
    pub fn available() -> Vec<Self> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            (Set::Avx512, x86::has_avx512()),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "aarch64")]
            (Set::Neon, true),
            (Set::Portable, true),
        ];
        sets.into_iter().filter_map(|(set, present)| present.then_some(Self(set))).collect()
    }

    /// `avx512`, `avx2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "avx2",
            #[cfg(target_arch = "aarch64")]
            Set::Neon => "neon",
            Set::Portable => "portable",
        }
    }

    pub(super) fn run(self, job: impl Job) {
        match self.0 {
            // SAFETY: only `available` makes a `Simd`, and only for sets that the processor has.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { x86::run_avx512(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { x86::run_avx2(job) },
            #[cfg(target_arch = "aarch64")]
            Set::Neon => job.run::<neon::Neon, 2, 2>(),
            Set::Portable => job.run::<portable::Portable, 1, 1>(),
        }
    }
}

/// Writes methods of [`Lanes`] that do the same to each register of `Self([Register; N])`.
macro_rules! each_register {
    ($(fn $name:ident($this:ident $(, $other:ident)*) $body:block)*) => {$(
        #[inline(always)]
        fn $name(mut self $(, $other: Self)*) -> Self {
            for at in 0..self.0.len() {
                let ($this, $($other,)*) = (self.0[at], $($other.0[at],)*);
                self.0[at] = $body;
            }
            self
        }
    )*};
}
use each_register;
