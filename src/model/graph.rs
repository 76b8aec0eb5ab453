//! A network's structure: blocks as a file or recipe states them, and the shapes that follow.

use serde::{Deserialize, Serialize};

use crate::bits::WORD;
use crate::error::{Error, Result, require};
use crate::geometry::{Shape, Size};

const MAX_BLOCKS: usize = 256;
const MAX_SIDE: usize = 4096;
const MAX_CHANNELS: usize = 8192;
/// One image's tensor of 32-bit elements must fit WebGPU's default 128 MiB binding.
const MAX_ELEMENTS: usize = 1 << 25;
/// A GPU step binds a buffer for each shortcut.
pub(crate) const MAX_SHORTCUTS: usize = 2;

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
    /// The number of filters: a multiple of 32, or in the last block the number of classes.
    pub channels: usize,
    /// The block whose pool indices spread the input to twice its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unpool: Option<String>,
    /// Whether a 2×2 max-pool follows the batch norm.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pool: bool,
    /// What to add after the leaky ReLU.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortcuts: Vec<Shortcut>,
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
    /// Each 2×2 cell is averaged, rounding down.
    Down,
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
        self.weights() as u64 * self.input.size.area() as u64
    }
}

/// A graph as files hold it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stated {
    input: Size,
    blocks: Vec<Block>,
}

/// A chain of blocks from a grey picture to a score for each class and pixel. Every `Graph` is consistent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stated", into = "Stated")]
pub struct Graph {
    input: Size,
    nodes: Vec<Node>,
}

impl TryFrom<Stated> for Graph {
    type Error = Error;

    fn try_from(stated: Stated) -> Result<Self> {
        Self::new(stated.input, stated.blocks)
    }
}

impl From<Graph> for Stated {
    fn from(graph: Graph) -> Self {
        Self { input: graph.input, blocks: graph.nodes.into_iter().map(|node| node.block).collect() }
    }
}

impl Graph {
    /// Checks the blocks and works out their shapes.
    pub fn new(input: Size, blocks: Vec<Block>) -> Result<Self> {
        let sides = 1..=MAX_SIDE;
        require!(
            sides.contains(&input.height) && sides.contains(&input.width),
            "the input is {input}, but its sides must be 1 to {MAX_SIDE}"
        );
        let count = blocks.len();
        require!((2..=MAX_BLOCKS).contains(&count), "there are {count} blocks, not 2 to {MAX_BLOCKS}");
        let mut graph = Self { input, nodes: Vec::with_capacity(count) };
        for block in blocks {
            graph.push(block, graph.nodes.len() + 1 == count)?;
        }
        Ok(graph)
    }

    /// The size of the input picture.
    pub fn input(&self) -> Size {
        self.input
    }

    /// The shape of the scores: a channel for each class.
    pub fn output(&self) -> Shape {
        self.nodes[self.nodes.len() - 1].output
    }

    /// The blocks, in the order in which they run.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The place of the block with this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.block.name == name)
    }

    fn push(&mut self, block: Block, last: bool) -> Result<()> {
        self.check_alone(&block, last)?;
        let name = &block.name;
        let mut input = match (block.conv, self.nodes.last_mut()) {
            (Conv::Adapter, _) => Shape { size: self.input, channels: 1 },
            (_, None) => return Err(Error::Model(format!("{name}: the first block must be an adapter"))),
            (Conv::Binary, Some(previous)) => previous.output,
            (Conv::Linear, Some(previous)) => {
                previous.yields = Yield::Values;
                previous.output
            }
        };
        let unpool = block.unpool.as_ref().map(|source| self.earlier(name, source)).transpose()?;
        if let Some(source) = unpool.map(|place| &self.nodes[place]) {
            require!(block.conv == Conv::Binary, "{name}: only a binary block can unpool");
            require!(
                source.block.pool && source.output == input,
                "{name}: to unpool {input}, {} must pool to that shape",
                source.block.name
            );
            input.size = input.size.doubled();
        }
        let mut output = Shape { size: input.size, channels: block.channels };
        require!(
            input.size.area().saturating_mul(input.channels.max(output.channels)) <= MAX_ELEMENTS,
            "{name}: a tensor has over {MAX_ELEMENTS} elements"
        );
        if block.pool {
            output.size = input.size.halved();
            require!(output.size.doubled() == input.size, "{name}: cannot pool {} evenly", input.size);
        }
        let links = block.shortcuts.iter().map(|shortcut| self.link(name, shortcut, output.size));
        let links = links.collect::<Result<Vec<_>>>()?;
        let yields = match (last, links.is_empty()) {
            (true, _) => Yield::Scores,
            (false, true) => Yield::Bits,
            (false, false) => Yield::Values,
        };
        self.nodes.push(Node { block, input, output, unpool, links, yields });
        Ok(())
    }

    /// The rules that need no shapes.
    fn check_alone(&self, block: &Block, last: bool) -> Result<()> {
        let Block { name, conv, kernel, channels, .. } = block;
        require!(super::is_name(name), "{name:?} is not a block name: use letters, digits, - and _");
        require!(self.position(name).is_none(), "two blocks are named {name}");
        let kernels: &[usize] = match conv {
            Conv::Adapter => &[3, 5],
            Conv::Binary => &[1, 3],
            Conv::Linear => &[1],
        };
        require!(kernels.contains(kernel), "{name}: the kernel is {kernel}, not one of {kernels:?}");
        require!(
            (2..=MAX_CHANNELS).contains(channels),
            "{name}: there are {channels} channels, not 2 to {MAX_CHANNELS}"
        );
        require!(block.shortcuts.len() <= MAX_SHORTCUTS, "{name}: over {MAX_SHORTCUTS} shortcuts");
        if last {
            require!(
                *conv != Conv::Adapter && !block.pool && block.shortcuts.is_empty(),
                "{name}: the last block must be binary or linear, with no pool or shortcut"
            );
        } else {
            require!(*conv != Conv::Linear, "{name}: only the last block can be linear");
            require!(channels % WORD == 0, "{name}: {channels} channels is not a multiple of {WORD}");
        }
        Ok(())
    }

    fn earlier(&self, name: &str, source: &str) -> Result<usize> {
        self.position(source).ok_or_else(|| Error::Model(format!("{name}: no earlier block is {source:?}")))
    }

    fn link(&mut self, name: &str, shortcut: &Shortcut, size: Size) -> Result<Link> {
        let from = self.earlier(name, &shortcut.from)?;
        let source = &mut self.nodes[from];
        source.yields = Yield::Values;
        let resample = match source.output.size {
            found if found == size => Resample::Same,
            found if found.doubled() == size => Resample::Up,
            found if found == size.doubled() => Resample::Down,
            found => {
                return Err(Error::Model(format!("{name}: a shortcut cannot take {found} to {size}")));
            }
        };
        Ok(Link { from, resample, shift: shortcut.halve.into() })
    }
}
