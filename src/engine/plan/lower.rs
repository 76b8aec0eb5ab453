//! A block's parameters in the form and order that the kernels read them.

use super::Kernel;
use crate::engine::bits::{self, Group, WORD};
use crate::engine::model::{Conv, Filters, Layer, Node, Norm};

/// What one 32-bit word of a filter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weights {
    /// 32 input channels.
    Bits,
    /// The same, counted by pool cell: a 3×3 window on unpooled input needs four popcounts, not nine.
    MergedBits,
    /// One input channel, as ±1 in f32.
    Float,
    /// Two 16-bit weights: neighbours along a row of an adapter, or channels of a linear block.
    Pairs,
}

/// Filters come in groups of 32, the last one padded. Each array has a lane for each filter of the group.
pub(crate) struct Lowered {
    pub form: Weights,
    /// Words for each row and column of a filter.
    pub depth: usize,
    /// Columns of a filter, in words.
    pub columns: usize,
    /// By group, filter row, depth and filter column.
    pub weights: Vec<Group>,
    /// By group.
    pub norms: Vec<Norms>,
    pub shift: u32,
    pub merge_shift: u32,
}

/// Every batch norm as `multiplier·sum + bias`, in i32. A threshold is the case where only the sign is used.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Norms {
    pub multipliers: Group,
    pub biases: Group,
    pub merge_multipliers: Group,
    pub merge_biases: Group,
    /// A binary filter's weights of −1: its matches on an empty window.
    pub zeros: Group,
}

impl Lowered {
    pub fn new(node: &Node, layer: &Layer, kernel: Kernel) -> Self {
        let (side, inputs, filters) = (node.block.kernel, node.input.channels, node.block.channels);
        let (form, depth, columns) = match (node.block.conv, kernel) {
            (Conv::Adapter, _) => (Weights::Pairs, 1, side.div_ceil(2)),
            (Conv::Linear, _) => (Weights::Pairs, inputs / 2, 1),
            (Conv::Binary, Kernel::Float) => (Weights::Float, inputs, side),
            (Conv::Binary, _) if node.unpool.is_some() && side == 3 => {
                (Weights::MergedBits, inputs / WORD, side)
            }
            (Conv::Binary, _) => (Weights::Bits, inputs / WORD, side),
        };
        // `row` counts through all filters.
        let word = |row: usize, at: usize, column: usize| match &layer.filters {
            Filters::Binary(words) if form == Weights::Float => {
                f32::to_bits(if bits::get(words, (row * side + column) * inputs + at) { 1.0 } else { -1.0 })
            }
            Filters::Binary(words) => words[(row * side + column) * depth + at],
            Filters::Int8(weights) => {
                let row = &weights[row * side * inputs..][..side * inputs];
                let first = 2 * (at + column);
                bytemuck::cast(
                    [first, first + 1].map(|at| row.get(at).map_or(0, |&weight| i16::from(weight))),
                )
            }
        };
        let groups = filters.div_ceil(WORD);
        let mut weights = vec![Group::ZERO; groups * side * depth * columns];
        for (line, lanes) in weights.chunks_mut(columns).enumerate() {
            let (group, row, at) = (line / (side * depth), line / depth % side, line % depth);
            for (column, lanes) in lanes.iter_mut().enumerate() {
                for (lane, filter) in lanes.0.iter_mut().zip(group * WORD..filters) {
                    *lane = word(filter * side + row, at, column);
                }
            }
        }
        let shift = if let Norm::Affine(affine) = &layer.norm { affine.shift } else { 0 };
        let merge_shift = layer.merge.as_ref().map_or(0, |merge| merge.shift);
        Self { form, depth, columns, weights, norms: norms(node, layer), shift, merge_shift }
    }
}

fn norms(node: &Node, layer: &Layer) -> Vec<Norms> {
    // A padding lane's score loses to every real one.
    let padding = Norms { biases: Group([i32::MIN as u32; WORD]), ..bytemuck::Zeroable::zeroed() };
    let mut groups = vec![padding; node.block.channels.div_ceil(WORD)];
    for (filter, bound) in layer.filters.bounds(node).into_iter().enumerate() {
        let (norms, lane) = (&mut groups[filter / WORD], filter % WORD);
        let (multiplier, bias) = match &layer.norm {
            Norm::Affine(affine) => (affine.multipliers[filter], affine.biases[filter]),
            Norm::Thresholds(thresholds) => match thresholds[filter] {
                i32::MIN => (0, 1),
                i32::MAX => (0, 0),
                threshold => (1, -i64::from(threshold).clamp(-bound - 1, bound) as i32),
            },
        };
        (norms.multipliers.0[lane], norms.biases.0[lane]) = (multiplier as u32, bias as u32);
        if let Some(merge) = &layer.merge {
            norms.merge_multipliers.0[lane] = merge.multipliers[filter] as u32;
            norms.merge_biases.0[lane] = merge.biases[filter] as u32;
        }
        if let Filters::Binary(words) = &layer.filters {
            let length = node.fan_in() / WORD;
            norms.zeros.0[lane] =
                words[filter * length..][..length].iter().map(|word| word.count_zeros()).sum();
        }
    }
    groups
}
