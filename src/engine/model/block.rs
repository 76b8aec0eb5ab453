//! One block of a network: as a file or recipe states it, and with its shapes worked out.

use serde::{Deserialize, Serialize};

use crate::geometry::{Shape, Size};

/// What a block's convolution reads, and its weights' type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conv {
    /// 8-bit weights on the input picture.
    Adapter,
    /// 1-bit weights on the previous block's bits.
    Binary,
    /// 8-bit 1×1 weights on the previous block's values. Only the last block may be linear.
    Linear,
}

/// An earlier block's values, added to a block's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shortcut {
    /// The earlier block's name.
    pub from: String,
    /// Whether to add half of each value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub halve: bool,
}

/// A max-pool's cell, as rows × columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pool {
    /// 2×2. Only this one has indices to unpool by.
    #[serde(rename = "2x2")]
    Square,
    /// 2×1, which keeps a line's columns apart.
    #[serde(rename = "2x1")]
    Rows,
}

impl Pool {
    /// The pixels that become one.
    pub const fn cell(self) -> Size {
        Size { height: 2, width: if matches!(self, Self::Square) { 2 } else { 1 } }
    }
}

/// One block: unpool, convolution, batch norm, pool, shortcuts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// Unique in the graph: letters, digits, `-` and `_`.
    pub name: String,
    /// The kind of convolution.
    pub conv: Conv,
    /// The filter's side.
    pub kernel: usize,
    /// The step between a filter's places: 1, or in an adapter 2.
    #[serde(default = "one")]
    pub stride: usize,
    /// The number of filters: a multiple of 32, or in the last block the number of classes.
    pub channels: usize,
    /// The block whose pool indices spread the input to twice its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unpool: Option<String>,
    /// The max-pool that follows the batch norm.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<Pool>,
    /// What to add after the leaky ReLU.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortcuts: Vec<Shortcut>,
}

fn one() -> usize {
    1
}

/// What a block computes from its sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    /// Bits, through a threshold.
    Bits,
    /// 16-bit fixed-point values, and their signs as bits.
    Values,
    /// 32-bit class scores.
    Scores,
}

/// How a shortcut's source is brought to the size of the block that adds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resample {
    /// The sizes agree.
    Same,
    /// Each pixel is repeated 2×2.
    Up,
    /// Each cell is averaged, rounding down.
    Down(Pool),
}

/// A [`Shortcut`] with its name resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The source's place in the graph.
    pub from: usize,
    /// How the source's pixels map to the block's.
    pub resample: Resample,
    /// How far each value is shifted right.
    pub shift: u32,
}

/// A [`Block`] with its names resolved and its shapes worked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The block as stated.
    pub block: Block,
    /// What the convolution reads, after any unpooling.
    pub input: Shape,
    /// What the block gives, after any pooling.
    pub output: Shape,
    /// The place of the block whose pool indices this one uses.
    pub unpool: Option<usize>,
    /// The shortcuts.
    pub links: Vec<Link>,
    /// What the block computes.
    pub yields: Yield,
}

impl Node {
    /// The sums that become one output pixel.
    pub fn cell(&self) -> Size {
        self.block.pool.map_or(Size::square(1), Pool::cell)
    }

    /// The size of the sums, before any pooling.
    pub fn convolved(&self) -> Size {
        self.output.size.times(self.cell())
    }

    /// Weights in one filter.
    pub fn fan_in(&self) -> usize {
        self.block.kernel * self.block.kernel * self.input.channels
    }

    /// Weights in all filters.
    pub fn weights(&self) -> usize {
        self.fan_in() * self.block.channels
    }

    /// Multiply-accumulates for one image, counted as a dense convolution.
    pub fn macs(&self) -> u64 {
        self.weights() as u64 * self.convolved().area() as u64
    }
}
