//! Which tensors each block reads and writes, and how few buffers can hold them.

use crate::engine::model::{Conv, Graph, Node, Yield};

/// One of the things that a block can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TensorKind {
    Bits,
    Values,
    Indices,
    Scores,
}

/// The slots that one fused block uses. A slot is a buffer, which is used again once its tensor is dead.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    /// The previous block's bits or values. An adapter reads the picture.
    pub input: Option<usize>,
    /// The indices to unpool by.
    pub unpool: Option<usize>,
    /// The values of each shortcut.
    pub links: Vec<usize>,
    /// By [`TensorKind`]. Only what a later step reads is written.
    outputs: [Option<usize>; 4],
}

impl Step {
    pub fn output(&self, tensor: TensorKind) -> Option<usize> {
        self.outputs[tensor as usize]
    }

    pub fn outputs(&self) -> impl Iterator<Item = (TensorKind, usize)> {
        let all = [TensorKind::Bits, TensorKind::Values, TensorKind::Indices, TensorKind::Scores];
        all.into_iter().filter_map(|tensor| Some((tensor, self.output(tensor)?)))
    }
}

/// A step for each block. It holds for every input size.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    slots: usize,
}

impl Plan {
    pub fn new(graph: &Graph) -> Self {
        let nodes = graph.nodes();
        let last = nodes.len() - 1;
        let result =
            if nodes[last].yields == Yield::Scores { TensorKind::Scores } else { TensorKind::Values };
        // For each block, the tensors that it writes, with the last block that reads each.
        let mut deaths = vec![Vec::new(); nodes.len()];
        deaths[last].push((result, nodes.len()));
        for (at, node) in nodes.iter().enumerate().rev() {
            let (input, unpool, links) = reads(at, node);
            for (from, tensor) in input.into_iter().chain(unpool).chain(links) {
                if deaths[from].iter().all(|&(known, _)| known != tensor) {
                    deaths[from].push((tensor, at));
                }
            }
        }
        // A slot keeps to one kind of tensor, so that small bit maps do not pin large buffers.
        let mut slots: Vec<(TensorKind, usize)> = Vec::new();
        let mut steps: Vec<Step> = Vec::new();
        for (at, node) in nodes.iter().enumerate() {
            let (input, unpool, links) = reads(at, node);
            let slot = |(from, tensor): Read| steps[from].output(tensor).expect("what is read is written");
            let mut outputs = [None; 4];
            for &(tensor, death) in &deaths[at] {
                let free = slots.iter().position(|&(kind, dies)| kind == tensor && dies < at);
                let slot = free.unwrap_or(slots.len());
                slots.resize(slots.len().max(slot + 1), (tensor, death));
                slots[slot].1 = death;
                outputs[tensor as usize] = Some(slot);
            }
            let (input, unpool, links) = (input.map(slot), unpool.map(slot), links.map(slot).collect());
            steps.push(Step { input, unpool, links, outputs });
        }
        Self { steps, slots: slots.len() }
    }

    /// The size of each slot, given the size of a block's tensor in the back end's own layout.
    pub fn slot_sizes(&self, graph: &Graph, size: impl Fn(&Node, TensorKind) -> usize) -> Vec<usize> {
        let mut sizes = vec![0; self.slots];
        for (node, step) in graph.nodes().iter().zip(&self.steps) {
            step.outputs().for_each(|(tensor, slot)| sizes[slot] = size(node, tensor).max(sizes[slot]));
        }
        sizes
    }

    /// The slot that holds the last block's scores or values.
    pub fn result(&self) -> usize {
        let last = &self.steps[self.steps.len() - 1];
        last.outputs().next().expect("the last block writes its result").1
    }
}

type Read = (usize, TensorKind);

/// A block's input, unpooling indices and shortcuts.
fn reads(at: usize, node: &Node) -> (Option<Read>, Option<Read>, impl Iterator<Item = Read>) {
    let input = match node.block.conv {
        Conv::Adapter => None,
        Conv::Binary => Some((at - 1, TensorKind::Bits)),
        Conv::Linear => Some((at - 1, TensorKind::Values)),
    };
    let links = node.links.iter().map(|link| (link.from, TensorKind::Values));
    (input, node.unpool.map(|from| (from, TensorKind::Indices)), links)
}
