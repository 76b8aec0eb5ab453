//! Sixteen channels in a register.
//!
//! Safety: every intrinsic here needs AVX-512F and no more. The types are private to [`super`], whose only
//! entry, [`Trunk::new`](super::Trunk::new), has found it.

use std::arch::x86_64::*;
use std::ops::{Add, AddAssign, Mul};

use bytemuck::{Pod, Zeroable};

pub const LANES: usize = 16;

/// Sixteen channels as i16.
pub type Shorts = __m256i;
/// A bit for each of sixteen channels.
pub type Mask = __mmask16;

/// A register of integers.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Integers(pub __m512i);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Floats(__m512);

// SAFETY: a register is 64 bytes, any of which are valid.
unsafe impl Zeroable for Integers {}
unsafe impl Pod for Integers {}
unsafe impl Zeroable for Floats {}
unsafe impl Pod for Floats {}

impl Floats {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(unsafe { _mm512_set1_ps(value) })
    }

    #[inline(always)]
    pub fn widen(shorts: Shorts) -> Self {
        Self(unsafe { _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(shorts)) })
    }

    /// To the nearest whole number within `limit` of zero.
    #[inline(always)]
    pub fn narrow(self, limit: i16) -> Shorts {
        let [least, most] = [Self::splat(-f32::from(limit)).0, Self::splat(limit.into()).0];
        unsafe {
            _mm512_cvtepi32_epi16(_mm512_cvtps_epi32(_mm512_min_ps(_mm512_max_ps(self.0, least), most)))
        }
    }

    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(unsafe { _mm512_fmadd_ps(self.0, factor.0, addend.0) })
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(unsafe { _mm512_abs_ps(self.0) })
    }

    #[inline(always)]
    pub fn above(self, other: Self) -> Mask {
        unsafe { _mm512_cmp_ps_mask::<_CMP_GT_OQ>(self.0, other.0) }
    }

    /// `self` where the mask is set, and `other` elsewhere.
    #[inline(always)]
    pub fn where_set(self, mask: Mask, other: Self) -> Self {
        Self(unsafe { _mm512_mask_blend_ps(mask, other.0, self.0) })
    }
}

impl Add for Floats {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unsafe { _mm512_add_ps(self.0, other.0) })
    }
}

impl AddAssign for Floats {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Floats {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(unsafe { _mm512_mul_ps(self.0, other.0) })
    }
}
