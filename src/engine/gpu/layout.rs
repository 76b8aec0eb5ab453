//! Where a batch's tensors lie in the arena: the pictures, the plan's slots, scratch, then the results.

use super::source::Job;
use crate::engine::bits::WORD;
use crate::engine::model::{Conv, Graph, Lstm, Node};
use crate::engine::plan::{Kernel, Plan, TensorKind};

#[derive(Clone)]
pub struct Layout {
    pub images: usize,
    /// Where each part starts, in words for each image, and then where the last one ends.
    starts: Vec<usize>,
    logits: bool,
}

impl Layout {
    /// For one image.
    pub fn new(graph: &Graph, plan: &Plan, classes: usize, kernel: Kernel, logits: bool) -> Self {
        let words = |node: &Node, tensor| match tensor {
            TensorKind::Bits => node.output.elements() / WORD,
            TensorKind::Values => node.output.elements() / 2,
            TensorKind::Indices => node.output.elements() / WORD * 2,
            TensorKind::Scores => node.output.size.area() * classes.next_multiple_of(WORD),
        };
        let expanded =
            graph.nodes().iter().filter(|node| kernel == Kernel::Float && node.block.conv == Conv::Binary);
        let size = graph.output().size;
        let (scratch, results) = match graph.lstm() {
            Some(lstm) => {
                (scratch_words(lstm, size.width).iter().sum(), size.width * classes.next_multiple_of(4) / 2)
            }
            None => (0, size.area() * (1 + if logits { classes } else { 0 })),
        };
        let scratch = expanded.map(|node| node.input.elements()).fold(scratch, usize::max);
        let mut starts = vec![0, graph.input().area().div_ceil(4)];
        for words in plan.slot_sizes(graph, words).into_iter().chain([scratch, results]) {
            starts.push(starts[starts.len() - 1] + words);
        }
        Self { images: 1, starts, logits }
    }

    pub fn for_images(&self, images: usize) -> Self {
        Self { images, ..self.clone() }
    }

    fn before_end(&self, parts: usize) -> usize {
        self.starts[self.starts.len() - 1 - parts] * self.images
    }

    /// The offset of a slot, or without one of the pictures.
    pub fn slot(&self, slot: Option<usize>) -> u32 {
        slot.map_or(0, |slot| self.starts[slot + 1] * self.images) as u32
    }

    /// The bytes that are read back. They end the arena.
    pub fn results(&self) -> std::ops::Range<u64> {
        4 * self.before_end(1) as u64..4 * self.before_end(0) as u64
    }

    /// What all of the batch's jobs share.
    pub fn job(&self) -> Job {
        Job {
            images: self.images as u32,
            scratch: self.before_end(2) as u32,
            results: self.before_end(1) as u32,
            logits: self.logits.into(),
            ..Job::default()
        }
    }
}

/// The words that the LSTM of one image of this many `steps` needs: its cells, features with states, and gates.
pub fn scratch_words(Lstm { features, hidden }: Lstm, steps: usize) -> [usize; 3] {
    [2 * hidden, steps * (features + 2 * hidden) / 2, steps * 8 * hidden]
}
