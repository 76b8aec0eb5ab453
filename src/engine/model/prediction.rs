//! What is kept of a pixel's scores: the winning class, and its lead.

use bytemuck::{Pod, Zeroable};

/// Fractional bits of [`Prediction::margin`].
pub const MARGIN_BITS: u32 = 8;

/// One pixel's class. It is all integers, so every device gives the same one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Prediction {
    /// The class with the highest score, and of equals the lowest. 0 is background.
    pub class: u16,
    /// Its logit less the runner-up's, in 256ths, saturating.
    pub margin: u16,
}

impl Prediction {
    /// The prediction on one pixel's scores, which have `score_bits` fractional bits.
    #[doc(hidden)]
    pub fn from_scores(scores: &[i32], score_bits: u32) -> Self {
        let (mut class, mut best, mut second) = (0, i32::MIN, i32::MIN);
        for (candidate, &score) in scores.iter().enumerate() {
            second = second.max(score.min(best));
            if score > best {
                (class, best) = (candidate, score);
            }
        }
        Self::new(class as u16, best.abs_diff(second), score_bits)
    }

    /// The prediction for a class whose score leads by `lead`.
    #[inline]
    pub(crate) fn new(class: u16, lead: u32, score_bits: u32) -> Self {
        let margin = (u64::from(lead) << MARGIN_BITS) >> score_bits;
        Self { class, margin: margin.min(u16::MAX.into()) as u16 }
    }

    /// The probability of the class against the runner-up alone: 0.5 to 1.
    #[doc(hidden)]
    pub fn certainty(self) -> f32 {
        1.0 / (1.0 + (-f32::from(self.margin) / (1 << MARGIN_BITS) as f32).exp())
    }
}
