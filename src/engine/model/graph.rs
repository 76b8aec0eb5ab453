//! A network's structure, and the rules that its blocks must keep.

use serde::{Deserialize, Serialize};

use super::{Block, Conv, Link, Node, Pool, Resample, Shortcut, Yield};
use crate::engine::bits::WORD;
use crate::error::{Error, Result, require};
use crate::geometry::{Shape, Size};

const MAX_BLOCKS: usize = 256;
const MAX_SIDE: usize = 1 << 15;
pub(super) const MAX_CHANNELS: usize = 8192;
/// One image's tensor of 32-bit elements must fit WebGPU's default 128 MiB binding.
const MAX_ELEMENTS: usize = 1 << 25;
/// A GPU step binds a buffer for each shortcut.
pub(crate) const MAX_SHORTCUTS: usize = 2;

/// One workgroup steps a direction, with an invocation for each hidden unit.
const MAX_HIDDEN: usize = 256;
const MAX_FEATURES: usize = 1024;
const MAX_COLUMN: usize = 8192;

/// The widths of a reader's head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lstm {
    /// What each column is projected to.
    pub features: usize,
    /// Units in each direction.
    pub hidden: usize,
}

impl Lstm {
    fn check(self, columns: Shape) -> Result<()> {
        for (name, width, most) in
            [("features", self.features, MAX_FEATURES), ("hidden", self.hidden, MAX_HIDDEN)]
        {
            require!(
                (1..=most).contains(&width) && width % WORD == 0,
                "lstm: {name} is {width}, not a multiple of {WORD} up to {most}"
            );
        }
        let column = columns.size.height * columns.channels;
        require!(column <= MAX_COLUMN, "lstm: a column has {column} values, over {MAX_COLUMN}");
        Ok(())
    }
}

/// A graph as files hold it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stated {
    input: Size,
    blocks: Vec<Block>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lstm: Option<Lstm>,
}

/// A chain of blocks from a grey picture to class scores: for each pixel, or through an LSTM for each column.
/// Every `Graph` is consistent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stated", into = "Stated")]
pub struct Graph {
    input: Size,
    nodes: Vec<Node>,
    lstm: Option<Lstm>,
}

impl TryFrom<Stated> for Graph {
    type Error = Error;

    fn try_from(stated: Stated) -> Result<Self> {
        Self::new(stated.input, stated.blocks, stated.lstm)
    }
}

impl From<Graph> for Stated {
    fn from(graph: Graph) -> Self {
        Self { input: graph.input, blocks: graph.blocks(), lstm: graph.lstm }
    }
}

impl Graph {
    /// Checks the blocks and works out their shapes.
    pub fn new(input: Size, blocks: Vec<Block>, lstm: Option<Lstm>) -> Result<Self> {
        let sides = 1..=MAX_SIDE;
        require!(
            sides.contains(&input.height) && sides.contains(&input.width),
            "the input is {input}, but its sides must be 1 to {MAX_SIDE}"
        );
        let count = blocks.len();
        require!((2..=MAX_BLOCKS).contains(&count), "there are {count} blocks, not 2 to {MAX_BLOCKS}");
        let mut graph = Self { input, nodes: Vec::with_capacity(count), lstm };
        for block in blocks {
            graph.push(block, lstm.is_none() && graph.nodes.len() + 1 == count)?;
        }
        if let Some(lstm) = lstm {
            graph.nodes[count - 1].yields = Yield::Values;
            lstm.check(graph.output())?;
        }
        Ok(graph)
    }

    /// The same blocks on an input of another size. An LSTM fixes the height.
    pub fn at_size(&self, size: Size) -> Result<Self> {
        require!(
            self.lstm.is_none() || size.height == self.input.height,
            "it reads lines {} high",
            self.input.height
        );
        Self::new(size, self.blocks(), self.lstm)
    }

    /// The blocks as stated.
    pub fn blocks(&self) -> Vec<Block> {
        self.nodes.iter().map(|node| node.block.clone()).collect()
    }

    /// The LSTM that reads the last block's columns, if there is one.
    pub fn lstm(&self) -> Option<Lstm> {
        self.lstm
    }

    /// The size of the input picture.
    pub fn input(&self) -> Size {
        self.input
    }

    /// The shape of what the last block gives.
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

    fn push(&mut self, block: Block, scores: bool) -> Result<()> {
        self.check_alone(&block, scores)?;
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
                source.block.pool == Some(Pool::Square) && source.output == input,
                "{name}: to unpool {input}, {} must pool 2x2 to that shape",
                source.block.name
            );
            input.size = input.size.times(Pool::Square.cell());
        }
        require!(
            input.size.area().saturating_mul(input.channels.max(block.channels)) <= MAX_ELEMENTS,
            "{name}: a tensor has over {MAX_ELEMENTS} elements"
        );
        let cell = block.pool.map_or(Size::square(1), Pool::cell).times(Size::square(block.stride));
        let uneven = || Error::Model(format!("{name}: {} does not divide into cells of {cell}", input.size));
        let output = Shape { size: input.size.per(cell).ok_or_else(uneven)?, channels: block.channels };
        let links = block.shortcuts.iter().map(|shortcut| self.link(name, shortcut, output.size));
        let links = links.collect::<Result<Vec<_>>>()?;
        let yields = match (scores, links.is_empty()) {
            (true, _) => Yield::Scores,
            (false, true) => Yield::Bits,
            (false, false) => Yield::Values,
        };
        self.nodes.push(Node { block, input, output, unpool, links, yields });
        Ok(())
    }

    /// The rules that need no shapes.
    fn check_alone(&self, block: &Block, scores: bool) -> Result<()> {
        let Block { name, conv, kernel, stride, channels, .. } = block;
        require!(is_name(name), "{name:?} is not a block name: use letters, digits, - and _");
        require!(self.position(name).is_none() && name != "lstm", "the name {name} is taken");
        let kernels: &[usize] = match conv {
            Conv::Adapter => &[3, 5],
            Conv::Binary => &[1, 3],
            Conv::Linear => &[1],
        };
        require!(kernels.contains(kernel), "{name}: the kernel is {kernel}, not one of {kernels:?}");
        require!(
            *stride == 1 || (*stride == 2 && *conv == Conv::Adapter),
            "{name}: the stride must be 1, or in an adapter 2"
        );
        require!(
            (2..=MAX_CHANNELS).contains(channels),
            "{name}: there are {channels} channels, not 2 to {MAX_CHANNELS}"
        );
        require!(block.shortcuts.len() <= MAX_SHORTCUTS, "{name}: over {MAX_SHORTCUTS} shortcuts");
        if scores {
            require!(
                *conv != Conv::Adapter && block.pool.is_none() && block.shortcuts.is_empty(),
                "{name}: the last block must be binary or linear, with no pool or shortcut"
            );
        } else {
            require!(*conv != Conv::Linear, "{name}: only a block that gives scores can be linear");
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
            found if found.times(Pool::Square.cell()) == size => Resample::Up,
            found if found == size.times(Pool::Square.cell()) => Resample::Down(Pool::Square),
            found if found == size.times(Pool::Rows.cell()) => Resample::Down(Pool::Rows),
            found => {
                return Err(Error::Model(format!("{name}: a shortcut cannot take {found} to {size}")));
            }
        };
        Ok(Link { from, resample, shift: shortcut.halve.into() })
    }
}

pub(super) fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
}
