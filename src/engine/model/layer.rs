//! A block's integer parameters, and the checks that keep its arithmetic inside 32 bits.

use super::{Conv, Node, Yield};
use crate::engine::bits::WORD;
use crate::error::{Result, require};

/// Fractional bits of a 16-bit value.
pub const VALUE_BITS: u32 = 10;
/// A linear block's sum is shifted right by this much, to leave room for its multiplier.
pub const LINEAR_SHIFT: u32 = 8;

/// A convolution's weights, ordered by filter, row, column and input channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filters {
    /// Packed as in [`bits`](crate::bits); 1 stands for +1 and 0 for −1.
    Binary(Vec<u32>),
    /// For adapters and linear blocks.
    Int8(Vec<i8>),
}

impl Filters {
    /// For each filter, the largest magnitude that its sum can reach.
    pub fn bounds(&self, node: &Node) -> Vec<i64> {
        let Self::Int8(weights) = self else {
            return vec![node.fan_in() as i64; node.block.channels];
        };
        let largest_input = if node.block.conv == Conv::Linear { 1 << (15 - LINEAR_SHIFT) } else { 1 << 7 };
        let total = |filter: &[i8]| filter.iter().map(|&weight| i64::from(weight).abs()).sum::<i64>();
        weights.chunks(node.fan_in()).map(|filter| total(filter) * largest_input).collect()
    }
}

/// Batch norm in fixed point: `(multiplier·x + bias) >> shift`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affine {
    /// One for each channel.
    pub multipliers: Vec<i32>,
    /// One for each channel.
    pub biases: Vec<i32>,
    /// One for the tensor, at most 30.
    pub shift: u32,
}

impl Affine {
    fn check(&self, name: &str, bounds: &[i64]) -> Result<()> {
        require!(
            self.multipliers.len() == bounds.len() && self.biases.len() == bounds.len(),
            "{name}: needs a multiplier and a bias for each channel"
        );
        require!(self.shift <= 30, "{name}: a shift of {} is over 30", self.shift);
        for (channel, bound) in bounds.iter().enumerate() {
            let [multiplier, bias] = [&self.multipliers, &self.biases].map(|all| i64::from(all[channel]));
            let reach = multiplier.abs() * bound + bias.abs();
            require!(reach <= i64::from(i32::MAX), "{name}: channel {channel} can overflow 32 bits");
        }
        Ok(())
    }
}

/// The batch norm that follows a convolution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Norm {
    /// A channel's bit is set where its sum is above its threshold. `i32::MIN` and `i32::MAX` mark a constant
    /// channel, 1 and 0, whose pool index is always 0.
    Thresholds(Vec<i32>),
    /// For blocks that yield values or scores.
    Affine(Affine),
}

/// The parameters of one block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// The convolution.
    pub filters: Filters,
    /// The batch norm of its sums.
    pub norm: Norm,
    /// The batch norm after the shortcuts, in a block that has any.
    pub merge: Option<Affine>,
}

impl Layer {
    pub(super) fn check(&self, node: &Node) -> Result<()> {
        let (name, channels) = (&node.block.name, node.block.channels);
        let weights = match (&self.filters, node.block.conv) {
            (Filters::Binary(words), Conv::Binary) => words.len() * WORD,
            (Filters::Int8(weights), Conv::Adapter | Conv::Linear) => weights.len(),
            _ => 0,
        };
        require!(weights == node.weights(), "{name}: the weights do not fit the block");
        let bounds = self.filters.bounds(node);
        require!(
            bounds.iter().all(|bound| bound << LINEAR_SHIFT <= i64::from(i32::MAX)),
            "{name}: a filter's sum can overflow 32 bits"
        );
        match &self.norm {
            Norm::Thresholds(thresholds) => require!(
                node.yields == Yield::Bits && thresholds.len() == channels,
                "{name}: the thresholds do not fit the block"
            ),
            Norm::Affine(affine) => {
                require!(node.yields != Yield::Bits, "{name}: a block that yields bits needs thresholds");
                affine.check(name, &bounds)?;
            }
        }
        require!(
            self.merge.is_some() != node.links.is_empty(),
            "{name}: shortcuts and a second batch norm go together"
        );
        self.merge.as_ref().map_or(Ok(()), |merge| merge.check(name, &vec![1 << 15; channels]))
    }

    /// The bytes that the parameters take in a file.
    pub fn bytes(&self) -> usize {
        let affine = |affine: &Affine| 8 * affine.biases.len() + 4;
        let filters = match &self.filters {
            Filters::Binary(words) => 4 * words.len(),
            Filters::Int8(weights) => weights.len(),
        };
        let norm = match &self.norm {
            Norm::Thresholds(thresholds) => 4 * thresholds.len(),
            Norm::Affine(norm) => affine(norm),
        };
        filters + norm + self.merge.as_ref().map_or(0, affine)
    }
}
