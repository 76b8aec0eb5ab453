//! The shader variants and dispatches of a graph's blocks.

use super::layout::Layout;
use super::source::{Convolution, Job, Shader, Variant};
use super::tile::SHARERS;
use super::{Dispatch, LANES, Tile};
use crate::engine::bits::{Group, WORD};
use crate::engine::model::{Conv, Graph, LINEAR_SHIFT, MARGIN_BITS, MAX_SHORTCUTS, Node, Resample, Yield};
use crate::engine::plan::{Lowered, Norms, Step, TensorKind, Weights};
use crate::geometry::Size;

/// Steps of depth whose weights are staged together: 9 KiB at most.
const CHUNK: usize = 16;
const MOST_SWEPT: usize = 16;

const LINK_CONSTANTS: [[&str; 5]; MAX_SHORTCUTS] = [
    ["PAIRS0", "GROW0", "CELL_ROWS0", "CELL_COLUMNS0", "HALVE0"],
    ["PAIRS1", "GROW1", "CELL_ROWS1", "CELL_COLUMNS1", "HALVE1"],
];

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
        let step_depth = if deep { lowered.depth } else { 1 };
        // The groups of filters that share one load of a deep tile's input.
        let sweep = (1..=MOST_SWEPT).rfind(|sweep| deep && groups % sweep == 0).unwrap_or(1);
        let parts = if lowered.form == Weights::MergedBits { 4 } else { side * side };
        let mut numbers = vec![
            ("STEP", step_depth),
            ("SWEEP", sweep),
            ("PARTS", parts),
            ("ROUNDS", (step_depth * parts - 1).div_ceil(16)),
            ("COLUMNS", tile.columns),
            ("QUADS", tile.quads),
            ("PIXELS", 2 * tile.columns),
            ("OUTPUTS", 2 * tile.columns / cell.area()),
            ("CELLS_ACROSS", tile.columns / 2 + 2),
            ("SPAN", (tile.columns - 1) * node.block.stride + side),
            ("CHUNK", CHUNK.min(lowered.depth)),
            ("SHARERS", SHARERS),
            ("HELD", (step_depth * side * lowered.columns * tile.quads).div_ceil(SHARERS)),
            ("SIDE", side),
            ("TAPS", side * side),
            ("STRIDE", node.block.stride),
            ("DEPTH", lowered.depth),
            ("WIDE", lowered.columns),
            ("GROUPS", groups),
            ("NORMS", size_of::<Norms>() / size_of::<Group>()),
            ("POOL_ROWS", cell.height),
            ("POOL_COLUMNS", cell.width),
            ("CELL", cell.area()),
            ("LINKS", node.links.len()),
            ("LINEAR_SHIFT", LINEAR_SHIFT as usize),
        ];
        for (at, names) in LINK_CONSTANTS.into_iter().enumerate() {
            let values = node.links.get(at).map_or([1; 5], |link| {
                let cell =
                    if let Resample::Down(pool) = link.resample { pool.cell() } else { Size::square(1) };
                let grow = if link.resample == Resample::Up { 2 } else { 1 };
                [
                    graph.nodes()[link.from].output.channels / 2,
                    grow,
                    cell.height,
                    cell.width,
                    link.shift as usize,
                ]
            });
            numbers.extend(names.into_iter().zip(values));
        }
        let unpools = ("UNPOOLS", node.unpool.is_some());
        let flags = vec![
            unpools,
            ("DEEP", deep),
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
            (Conv::Binary, Weights::MergedBits) => Convolution::XnorMerged,
            (Conv::Binary, _) => Convolution::Xnor,
        };
        let variant = |shader, numbers, flags| Variant { shader, lanes: LANES, numbers, flags };
        let expand = (sums == Convolution::Float)
            .then(|| variant(Shader::Expand, vec![("WORDS", node.input.channels / WORD)], vec![unpools]));
        let prediction = (node.yields == Yield::Scores).then(|| {
            let numbers = [
                ("CLASSES", node.output.channels),
                ("PLANES", groups * WORD),
                ("MARGIN_BITS", MARGIN_BITS as usize),
            ];
            variant(Shader::Argmax, numbers.into(), Vec::new())
        });
        let variants =
            [expand, Some(variant(Shader::Block(sums, tile.load_path), numbers, flags)), prediction]
                .into_iter()
                .flatten()
                .collect();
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
            let (each, groups) = match variant.shader {
                Shader::Expand => (size.area(), node.input.channels / WORD),
                Shader::Argmax => (size.area(), 1),
                _ => (
                    size.height.div_ceil(2) * size.width.div_ceil(self.tile.columns),
                    node.block.channels.div_ceil(WORD) / self.sweep,
                ),
            };
            Dispatch { program, job, workgroups: [(layout.images * each).div_ceil(LANES), groups] }
        };
        self.variants.iter().enumerate().map(dispatch).collect()
    }
}
