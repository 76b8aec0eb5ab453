//! Where tensors lie in a submission's arena: the receipt, each batch's results, each one's pictures, and then each
//! one's slots and scratch. So one copy takes all the pictures in, and one brings all the results back.

use std::ops::Range;

use super::source::Job;
use crate::engine::bits::WORD;
use crate::engine::model::{Conv, Graph, Lstm, Node};
use crate::engine::plan::{Kernel, Plan, TensorKind};

/// The receipt shows that the results are this submission's, and not what the buffer held before.
pub const RECEIPT_WORDS: usize = 1;

/// The words that one image takes.
#[derive(Clone)]
pub struct Footprint {
    pub results: usize,
    picture: usize,
    /// The plan's slots, and then scratch.
    slots: Vec<usize>,
    logits: bool,
}

impl Footprint {
    pub fn new(graph: &Graph, plan: &Plan, classes: usize, kernel: Kernel, logits: bool) -> Self {
        let words = |node: &Node, tensor| match tensor {
            TensorKind::Bits => node.output.elements() / WORD,
            TensorKind::Values => node.output.elements() / 2,
            TensorKind::Indices => node.output.elements() / WORD * 2,
            TensorKind::Scores => node.output.size.area() * classes.next_multiple_of(4),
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
        let mut slots = plan.slot_sizes(graph, words);
        slots.push(expanded.map(|node| node.input.elements()).fold(scratch, usize::max));
        Self { results, picture: graph.input().area().div_ceil(4), slots, logits }
    }

    pub fn bytes(&self) -> usize {
        4 * (self.results + self.picture + self.slots.iter().sum::<usize>())
    }
}

/// One batch's places, in words.
pub struct Layout {
    pub images: usize,
    pub results: Range<usize>,
    pub pictures: Range<usize>,
    /// The plan's slots, and then scratch.
    slots: Vec<Range<usize>>,
    logits: bool,
}

impl Layout {
    /// For batches of so many images each.
    pub fn all(batches: &[(&Footprint, usize)]) -> Vec<Self> {
        let mut end = RECEIPT_WORDS;
        let mut take = |words| {
            end += words;
            end - words..end
        };
        let results = Vec::from_iter(batches.iter().map(|(one, images)| take(one.results * images)));
        let pictures = Vec::from_iter(batches.iter().map(|(one, images)| take(one.picture * images)));
        let layout = |((&(one, images), results), pictures): ((&(&Footprint, usize), _), _)| {
            let slots = one.slots.iter().map(|words| take(words * images)).collect();
            Self { images, results, pictures, slots, logits: one.logits }
        };
        batches.iter().zip(results).zip(pictures).map(layout).collect()
    }

    /// The offset of a slot, or without one of the pictures.
    pub fn slot(&self, slot: Option<usize>) -> u32 {
        slot.map_or(&self.pictures, |slot| &self.slots[slot]).start as u32
    }

    /// The last batch's ends the arena.
    pub fn scratch(&self) -> &Range<usize> {
        &self.slots[self.slots.len() - 1]
    }

    /// What all of the batch's jobs share.
    pub fn job(&self) -> Job {
        Job {
            images: self.images as u32,
            scratch: self.scratch().start as u32,
            results: self.results.start as u32,
            logits: self.logits.into(),
            ..Job::default()
        }
    }
}

/// The words that the LSTM of one image of this many `steps` needs: its cells, features with states, and gates.
pub fn scratch_words(Lstm { features, hidden }: Lstm, steps: usize) -> [usize; 3] {
    [2 * hidden, steps * (features + 2 * hidden) / 2, steps * 8 * hidden]
}
