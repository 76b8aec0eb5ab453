//! The CPU back end. A thread takes an image through every block, so that its tensors stay in the cache.

mod block;
mod convolve;
mod finish;
mod head;
mod simd;
mod source;
mod tile;

use std::mem::take;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
pub use simd::Simd;

use crate::engine::bits::{Group, WORD};
use crate::engine::lock;
use crate::engine::model::{Conv, Graph, Model, Node, Prediction};
use crate::engine::plan::{Backend, Extras, Kernel, Lowered, Output, Plan, Profile, TensorKind, Weights};
use crate::error::Result;
use block::{Band, BlockKernel};
use convolve::Convolution;

/// A model ready to run on the CPU.
pub(crate) struct Cpu {
    simd: Simd,
    threads: Arc<rayon::ThreadPool>,
    plan: Plan,
    blocks: Vec<Lowered>,
    head: Option<head::LstmHead>,
    classes: usize,
    idle: Mutex<Vec<Workspace>>,
}

/// One thread's buffers.
#[derive(Default)]
struct Workspace {
    slots: Vec<Vec<Group>>,
    /// A block's input as pairs of pixels, or unpooled.
    source: Vec<u32>,
    /// Its window counts, or its floats.
    derived: Vec<u32>,
    head: head::Workspace,
}

/// A run of images, and where their results go.
struct Share<'a> {
    pictures: &'a [i8],
    predictions: &'a mut [Prediction],
    logits: &'a mut [f32],
}

impl<'a> Share<'a> {
    /// Takes the first `count` of its `images`.
    fn take(&mut self, count: usize, images: usize) -> Self {
        fn first<'a, T>(all: &mut &'a mut [T], count: usize, images: usize) -> &'a mut [T] {
            all.split_off_mut(..all.len() / images * count).expect("no more than there are")
        }
        Self {
            pictures: self
                .pictures
                .split_off(..self.pictures.len() / images * count)
                .expect("no more than there are"),
            predictions: first(&mut self.predictions, count, images),
            logits: first(&mut self.logits, count, images),
        }
    }
}

fn words(node: &Node, tensor: TensorKind) -> usize {
    match tensor {
        TensorKind::Bits => source::map_words(node.output),
        TensorKind::Values => node.output.elements() / 2,
        TensorKind::Indices => node.output.elements() / WORD * 2,
        // They are reduced a row at a time.
        TensorKind::Scores => 0,
    }
}

impl Cpu {
    pub fn new(model: &Model, simd: Simd, kernel: Kernel, threads: Arc<rayon::ThreadPool>) -> Self {
        let blocks = model.blocks().map(|(node, layer)| Lowered::new(node, layer, kernel)).collect();
        let (head, classes) = (model.lstm_weights().map(head::LstmHead::new), model.outputs());
        Self { simd, threads, plan: Plan::new(model.graph()), blocks, head, classes, idle: Mutex::default() }
    }

    /// Returns the time spent in each stage.
    fn run_share(&self, graph: &Graph, slot_words: &[usize], mut share: Share) -> Vec<Duration> {
        let idle = || lock(&self.idle);
        let mut workspace = idle().pop().unwrap_or_default();
        workspace.slots.resize(slot_words.len(), Vec::new());
        for (slot, words) in workspace.slots.iter_mut().zip(slot_words) {
            slot.resize(slot.len().max((words + tile::OVERRUN).div_ceil(WORD)), Group::ZERO);
        }
        let mut times = vec![Duration::ZERO; self.blocks.len()];
        let images = share.pictures.len() / graph.input().area();
        let logits = if self.head.is_some() { take(&mut share.logits) } else { &mut [] };
        for image in 0..images {
            let mut one = share.take(1, images - image);
            for (at, time) in times.iter_mut().enumerate() {
                let start = Instant::now();
                self.run_block(graph, at, &mut workspace, &mut one);
                *time += start.elapsed();
            }
            if self.head.is_some() {
                let values = cast_slice(&workspace.slots[self.plan.result()]);
                workspace.head.gather(values, graph.output(), image, images);
            }
        }
        if let Some(head) = &self.head {
            let start = Instant::now();
            head.run(self.simd, &mut workspace.head, graph.output().size.width, logits);
            times.push(start.elapsed());
        }
        idle().push(workspace);
        times
    }

    fn run_block(&self, graph: &Graph, at: usize, workspace: &mut Workspace, image: &mut Share) {
        let (simd, node, step, lowered) =
            (self.simd, &graph.nodes()[at], &self.plan.steps[at], &self.blocks[at]);
        let Workspace { slots, source, derived, .. } = workspace;
        let mut outputs: Vec<_> =
            step.outputs().map(|(tensor, slot)| (tensor, slot, take(&mut slots[slot]))).collect();
        let mut band = Band { rows: node.output.size.height, ..Band::default() };
        for (tensor, _, buffer) in &mut outputs {
            let buffer = &mut cast_slice_mut(buffer)[..words(node, *tensor)];
            match tensor {
                TensorKind::Bits => band.bits = block::inside(buffer, node.output),
                TensorKind::Values => band.values = buffer,
                TensorKind::Indices => band.indices = buffer,
                TensorKind::Scores => {
                    (band.predictions, band.logits) = (take(&mut image.predictions), take(&mut image.logits))
                }
            }
        }

        let mut input: &[u32] = step.input.map_or(&[], |slot| cast_slice(&slots[slot]));
        if node.block.conv == Conv::Adapter {
            simd.run(source::Pair { picture: image.pictures, size: node.input.size, pairs: source });
            input = source;
        } else if let Some(indices) = step.unpool.map(|slot| cast_slice(&slots[slot])) {
            let windows = (lowered.form == Weights::MergedBits).then_some(&mut *derived);
            simd.run(source::Unpool { bits: input, indices, shape: node.input, unpooled: source, windows });
            input = source;
        }
        if lowered.form == Weights::Float {
            simd.run(source::Expand { bits: input, shape: node.input, floats: derived });
            input = derived;
        }
        let links = node.links.iter().zip(&step.links);
        let links =
            links.map(|(link, &slot)| (*link, graph.nodes()[link.from].output, cast_slice(&slots[slot])));
        BlockKernel {
            simd,
            convolution: Convolution { node, lowered, input, windows: derived },
            links: links.collect(),
        }
        .run(band);
        outputs.into_iter().for_each(|(_, slot, buffer)| slots[slot] = buffer);
    }
}

impl Backend for Cpu {
    fn run(&self, graph: &Graph, pictures: &[i8], extras: Extras) -> Result<Output> {
        let start = Instant::now();
        let (images, size) = (pictures.len() / graph.input().area(), graph.output().size);
        let mut output = Output::zeroed(graph, self.classes, images, extras);
        // Long lines step alone or in pairs, to keep the head's tensors within the cache.
        let together = if self.head.is_some() { (512 / size.width).clamp(1, head::IMAGES) } else { 1 };
        let together = together.min(images.div_ceil(self.threads.current_num_threads()));
        let Output { predictions, logits, .. } = &mut output;
        let mut all = Share { pictures, predictions, logits };
        let shares: Vec<_> = (0..images)
            .step_by(together)
            .map(|first| all.take(together.min(images - first), images - first))
            .collect();
        let slot_words = self.plan.slot_sizes(graph, words);
        let run = |share| self.run_share(graph, &slot_words, share);
        let times: Vec<_> =
            self.threads.install(|| shares.into_par_iter().with_max_len(1).map(run).collect());
        output.profile = extras.profile.then(|| {
            // Threads overlap, so each stage gets its share of the wall time.
            let scale = start
                .elapsed()
                .div_duration_f64(times.iter().flatten().sum::<Duration>().max(Duration::from_nanos(1)));
            let stage = |at: usize| times.iter().map(|times| times[at]).sum::<Duration>().mul_f64(scale);
            Profile { stages: (0..times[0].len()).map(stage).collect(), timestamps: false }
        });
        Ok(output)
    }

    fn activation_bytes(&self, graph: &Graph) -> usize {
        let source = |(node, lowered): (&Node, &Lowered)| match (lowered.form, node.unpool) {
            (Weights::Float, _) => WORD * source::map_words(node.input),
            (_, Some(_)) => source::map_words(node.input),
            _ => 0,
        };
        let source = graph.nodes().iter().zip(&self.blocks).map(source).max().unwrap_or(0);
        let head = self.head.as_ref().map_or(0, |head| head.step_bytes() * graph.output().size.width);
        4 * (self.plan.slot_sizes(graph, words).iter().sum::<usize>() + source) + head
    }

    fn describe(&self) -> String {
        self.simd.name().into()
    }
}
