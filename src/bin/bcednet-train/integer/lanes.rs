//! Eight channels in a register.
//!
//! Safety: every intrinsic here needs AVX2 and FMA. The types are private to [`super`], whose only entry,
//! [`Trunk::new`](super::Trunk::new), has found them.

use std::arch::x86_64::*;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Mul, Not};

use bytemuck::{Pod, Zeroable};

pub const LANES: usize = 8;

/// Eight channels as i16.
pub type Shorts = __m128i;

/// Each lane's bits are all set or all clear.
#[derive(Clone, Copy)]
pub struct Mask(__m256);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Floats(__m256);

impl Mask {
    // SAFETY: any 32 bytes are a register.
    pub const ALL: Self = Self(unsafe { std::mem::transmute::<[i32; LANES], __m256>([-1; LANES]) });
    pub const NONE: Self = Self(unsafe { std::mem::zeroed() });

    /// A bit for each lane.
    #[inline(always)]
    pub fn bits(self) -> u8 {
        unsafe { _mm256_movemask_ps(self.0) as u8 }
    }
}

impl Floats {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(unsafe { _mm256_set1_ps(value) })
    }

    #[inline(always)]
    pub fn widen(shorts: Shorts) -> Self {
        Self(unsafe { _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(shorts)) })
    }

    /// To the nearest whole number within `limit` of zero.
    #[inline(always)]
    pub fn narrow(self, limit: i16) -> Shorts {
        let (least, most) = (Self::splat(-f32::from(limit)).0, Self::splat(limit.into()).0);
        unsafe {
            let whole = _mm256_cvtps_epi32(_mm256_min_ps(_mm256_max_ps(self.0, least), most));
            _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256::<1>(whole))
        }
    }

    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, addend.0) })
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(unsafe { _mm256_andnot_ps(Self::splat(-0.0).0, self.0) })
    }

    #[inline(always)]
    pub fn above(self, other: Self) -> Mask {
        Mask(unsafe { _mm256_cmp_ps::<_CMP_GT_OQ>(self.0, other.0) })
    }

    /// `self` where the mask is set, and `other` elsewhere.
    #[inline(always)]
    pub fn where_set(self, mask: Mask, other: Self) -> Self {
        Self(unsafe { _mm256_blendv_ps(other.0, self.0, mask.0) })
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident for $lanes:ty = $intrinsic:ident;)*) => {$(
        impl $operator for $lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )*};
}

operators! {
    Add::add for Floats = _mm256_add_ps;
    Mul::mul for Floats = _mm256_mul_ps;
    BitAnd::bitand for Mask = _mm256_and_ps;
    BitOr::bitor for Mask = _mm256_or_ps;
}

impl AddAssign for Floats {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(unsafe { _mm256_xor_ps(self.0, Self::ALL.0) })
    }
}
