//! The shader variants and dispatches of a graph's blocks.

use super::layout::Layout;
use super::source::{Convolution, Job, Shader, Variant};
use super::tile::{Popcount, SHARERS};
use super::{Dispatch, LANES, Tile};
use crate::engine::bits::{Group, WORD};
use crate::engine::model::{Conv, Graph, LINEAR_SHIFT, MARGIN_BITS, MAX_SHORTCUTS, Node, Resample, Yield};
use crate::engine::plan::{Lowered, Norms, Step, TensorKind, Weights};
use crate::geometry::Size;

const MOST_SWEPT: usize = 16;
/// The planes that a 1×1 filter takes in one step, if they divide its depth.
const STACK: usize = 4;

const LINK_CONSTANTS: [[&str; 5]; MAX_SHORTCUTS] =
    [["PAIRS0", "UP0", "DOWN_X0", "DOWN_Y0", "HALVE0"], ["PAIRS1", "UP1", "DOWN_X1", "DOWN_Y1", "HALVE1"]];

/// What is kept of a block once its parameters are on the device.
pub struct BlockShaders {
    pub tile: Tile,
    /// The groups of filters that one invocation takes.
    sweep: usize,
    shifts: [u32; 2],
    /// In the order in which they run.
    pub variants: Vec<Variant>,
}

impl BlockShaders {
    pub fn new(graph: &Graph, node: &Node, step: &Step, lowered: &Lowered, tile: Tile) -> Self {
        let (side, cell, groups) = (node.block.kernel, node.cell(), lowered.norms.len());
        let deep = tile.is_deep_for(lowered);
        let is_merged = lowered.form == Weights::MergedBits;
        let stacks = lowered.form == Weights::Bits && side == 1 && node.unpool.is_none() && !deep;
        let stack = if stacks && lowered.depth.is_multiple_of(STACK) { STACK } else { 1 };
        // Weights lie by row, depth and column, so a filter's steps can be cut in any of these ways.
        let (tall, depth, wide, window_columns) = match node.block.conv {
            Conv::Adapter => (1, side, lowered.columns, (tile.columns - 1) * node.block.stride + side),
            _ => (side, lowered.depth / stack, side * stack, (tile.columns + side - 1) * stack),
        };
        let held_depth = if deep { depth } else { 1 };
        // The groups of filters that share one load of a deep tile's input.
        let sweep = (1..=MOST_SWEPT).rfind(|sweep| deep && groups % sweep == 0).unwrap_or(1);
        let parts = if is_merged { 4 } else { tall * wide };
        let filters = node.block.channels.next_multiple_of(4);
        let mut numbers = vec![
            ("STEP", held_depth),
            ("SWEEP", sweep),
            ("PARTS", parts),
            ("ROUNDS", (held_depth * parts - 1).div_ceil(16)),
            ("COLUMNS", tile.columns),
            ("QUADS", tile.quads),
            ("SLICES", tile.slices()),
            ("PIXELS", 2 * tile.columns),
            ("OUTPUTS", 2 * tile.columns / cell.area()),
            ("CELLS_ACROSS", tile.columns / 2 + side - 1),
            ("WINDOW_ROWS", tall + 1),
            ("WINDOW_COLUMNS", window_columns),
            ("WINDOW_WORDS", (tall + 1) * window_columns),
            ("WINDOW_QUADS", ((tall + 1) * window_columns).div_ceil(4)),
            ("SHARERS", SHARERS),
            ("HELD", (held_depth * tall * wide * tile.quads).div_ceil(SHARERS)),
            ("SIDE", side),
            ("STACK", stack),
            ("STRIDE", node.block.stride),
            ("DEPTH", depth),
            ("TALL", tall),
            ("WIDE", wide),
            ("TAPS", tall * wide),
            ("GROUPS", groups),
            ("FILTERS", filters),
            ("NORMS", size_of::<Norms>() / size_of::<Group>()),
            ("POOL_ROWS", cell.height),
            ("POOL_COLUMNS", cell.width),
            ("CELL", cell.area()),
            ("LINEAR_SHIFT", LINEAR_SHIFT as usize),
        ];
        for (at, names) in LINK_CONSTANTS.into_iter().enumerate() {
            let values = node.links.get(at).map_or([1, 0, 0, 0, 0], |link| {
                let cell =
                    if let Resample::Down(pool) = link.resample { pool.cell() } else { Size::square(1) };
                [
                    graph.nodes()[link.from].output.channels / 2,
                    (link.resample == Resample::Up).into(),
                    cell.width - 1,
                    cell.height - 1,
                    link.shift as usize,
                ]
            });
            numbers.extend(names.into_iter().zip(values));
        }
        let unpools = ("UNPOOLS", node.unpool.is_some());
        let flags = vec![
            unpools,
            ("MERGED", is_merged),
            ("STACKED", stack > 1),
            ("LINK0", !node.links.is_empty()),
            ("LINK1", node.links.len() > 1),
            ("HAS_VALUES", node.yields == Yield::Values),
            ("WRITES_BITS", step.output(TensorKind::Bits).is_some()),
            ("WRITES_VALUES", step.output(TensorKind::Values).is_some()),
            ("WRITES_INDICES", step.output(TensorKind::Indices).is_some()),
            ("WRITES_SCORES", node.yields == Yield::Scores),
        ];
        let sums = match (node.block.conv, lowered.form) {
            (Conv::Adapter, _) => Convolution::Adapter,
            (Conv::Linear, _) => Convolution::Linear,
            (Conv::Binary, Weights::Float) => Convolution::Float,
            (Conv::Binary, _) if parts == 1 => Convolution::Xnor(Popcount::Plain),
            (Conv::Binary, _) => Convolution::Xnor(tile.popcount),
        };
        let variant = |shader, numbers, flags| Variant { shader, lanes: LANES, numbers, flags };
        let expand = (sums == Convolution::Float)
            .then(|| variant(Shader::Expand, vec![("WORDS", node.input.channels / WORD)], vec![unpools]));
        let prediction = (node.yields == Yield::Scores).then(|| {
            let numbers = [
                ("CLASSES", node.output.channels),
                ("PLANES", filters),
                ("MARGIN_BITS", MARGIN_BITS as usize),
            ];
            variant(Shader::Argmax, numbers.into(), Vec::new())
        });
        let block = if deep { Shader::Deep } else { Shader::Block(sums, tile.load_path) };
        let block = Variant { lanes: tile.count() * tile.slices(), ..variant(block, numbers, flags) };
        let variants = [expand, Some(block), prediction].into_iter().flatten().collect();
        Self { tile, sweep, shifts: [lowered.shift, lowered.merge_shift], variants }
    }

    /// One for each variant.
    pub fn dispatches(&self, node: &Node, step: &Step, layout: &Layout) -> Vec<Dispatch> {
        let size = node.convolved();
        let output = |tensor| layout.slot(step.output(tensor));
        let job = Job {
            height: size.height as u32,
            width: size.width as u32,
            input: layout.slot(step.input),
            unpool: layout.slot(step.unpool),
            link0: layout.slot(step.links.first().copied()),
            link1: layout.slot(step.links.get(1).copied()),
            bits: output(TensorKind::Bits),
            values: output(TensorKind::Values),
            indices: output(TensorKind::Indices),
            scores: output(TensorKind::Scores),
            shift: self.shifts[0],
            merge_shift: self.shifts[1],
            ..layout.job()
        };
        let dispatch = |(program, variant): (usize, &Variant)| {
            let (each, together, groups) = match variant.shader {
                Shader::Expand => (size.area(), LANES, node.input.channels / WORD),
                Shader::Argmax => (size.area(), LANES, 1),
                _ => (
                    size.height.div_ceil(2) * size.width.div_ceil(self.tile.columns),
                    self.tile.count(),
                    node.block.channels.div_ceil(WORD) / self.sweep,
                ),
            };
            Dispatch { program, job, workgroups: [(layout.images * each).div_ceil(together), groups] }
        };
        self.variants.iter().enumerate().map(dispatch).collect()
    }
}
