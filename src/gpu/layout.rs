//! Where a batch's tensors lie in the arena: the pictures, the plan's slots, floats, then the results.

use super::head;
use super::source::Job;
use crate::bits::WORD;
use crate::model::{Conv, Graph, Node};
use crate::plan::{Kernel, Plan, Tensor};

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
            Tensor::Bits => node.output.elements() / WORD,
            Tensor::Values => node.output.elements() / 2,
            Tensor::Indices => node.output.elements() / WORD * 2,
            Tensor::Scores => node.output.size.area() * classes.next_multiple_of(WORD),
        };
        let expanded =
            graph.nodes().iter().filter(|node| kernel == Kernel::Float && node.block.conv == Conv::Binary);
        let size = graph.output().size;
        let (scratch, results) = match graph.lstm() {
            Some(lstm) => (head::scratch_words(lstm, size.width).iter().sum(), size.width * classes),
            None => (0, size.area() * (1 + if logits { classes } else { 0 })),
        };
        let floats = expanded.map(|node| node.input.elements()).fold(scratch, usize::max);
        let mut starts = vec![0, graph.input().area().div_ceil(4)];
        for words in plan.slot_sizes(graph, words).into_iter().chain([floats, results]) {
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
            floats: self.before_end(2) as u32,
            results: self.before_end(1) as u32,
            logits: self.logits.into(),
            ..Job::default()
        }
    }
}
