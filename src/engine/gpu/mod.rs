//! The wgpu back end. Weights stay on the device, and a batch's activations share one buffer, the arena.

mod blocks;
mod context;
mod head;
mod layout;
mod source;
mod submission;
mod tile;

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytemuck::{cast_slice, pod_collect_to_vec};
pub(crate) use context::Context;
pub use context::adapters;
use rayon::prelude::*;
pub use tile::Tile;
pub use wgpu;

use crate::engine::model::{Graph, Model, Prediction};
use crate::engine::plan::{Backend, Extras, Kernel, Lowered, Output, Plan, Profile};
use crate::error::{Error, Result};
use blocks::BlockShaders;
use context::lock;
use layout::Layout;
use source::{Job, Variant};
use submission::{Clock, Submission, Work, Workspace};

/// Invocations in a workgroup.
const LANES: usize = 64;
/// Bounds a submission, so that a desktop's watchdog, which allows about two seconds, never fires. It is 16
/// images of `paper`.
const MOST_MACS: u64 = 320_000_000_000;
/// One submission is prepared or read back while the other runs.
const IN_FLIGHT: usize = 2;

/// A pipeline with its parameters.
struct Program {
    pipeline: wgpu::ComputePipeline,
    parameters: wgpu::BindGroup,
}

struct Dispatch {
    /// Which of its stage's programs.
    program: usize,
    job: Job,
    workgroups: [usize; 2],
}

/// A model resident on a device.
pub(crate) struct Gpu {
    context: Arc<Context>,
    plan: Plan,
    kernel: Kernel,
    classes: usize,
    /// The most images in one submission.
    batch: usize,
    blocks: Vec<BlockShaders>,
    /// For each block, and then for the head.
    programs: Vec<Vec<Program>>,
    idle: Mutex<Vec<Workspace>>,
}

impl Gpu {
    pub fn new(
        context: Arc<Context>,
        model: &Model,
        kernel: Kernel,
        tile: Option<Tile>,
        batch: usize,
    ) -> Result<Self> {
        let (graph, device) = (model.graph(), &context.device);
        if let Some(tile) = tile.filter(|tile| !tile.runs_on(device)) {
            return Err(Error::NoDevice(format!(
                "the tile {tile} needs subgroups, which this adapter lacks"
            )));
        }
        let plan = Plan::new(graph);
        let (mut blocks, mut stages) = (Vec::new(), Vec::<Vec<(Variant, wgpu::BindGroup)>>::new());
        for ((node, layer), step) in model.blocks().zip(&plan.steps) {
            let lowered = Lowered::new(node, layer, kernel);
            let parameters =
                context.parameters(&[cast_slice(&lowered.weights), cast_slice(&lowered.norms)].concat())?;
            let block = BlockShaders::new(
                graph,
                node,
                step,
                &lowered,
                tile.unwrap_or(Tile::choose(device, &lowered)),
            );
            stages.push(block.variants.iter().map(|variant| (variant.clone(), parameters.clone())).collect());
            blocks.push(block);
        }
        if let Some((head, lstm)) = model.lstm_weights().zip(graph.lstm()) {
            let upload =
                |(variant, words): (_, Vec<u32>)| Ok((variant, context.parameters(cast_slice(&words))?));
            stages.push(head::programs(head, lstm).into_iter().map(upload).collect::<Result<_>>()?);
        }
        let distinct: HashSet<_> = stages.iter().flatten().map(|(variant, _)| variant).collect();
        distinct.into_par_iter().try_for_each(|variant| context.pipeline(variant).map(drop))?;
        let program =
            |(variant, parameters)| Ok(Program { pipeline: context.pipeline(&variant)?, parameters });
        let programs = stages
            .into_iter()
            .map(|stage| stage.into_iter().map(program).collect())
            .collect::<Result<_>>()?;
        let classes = model.outputs();
        Ok(Self { context, plan, kernel, classes, batch, blocks, programs, idle: Mutex::default() })
    }

    fn work<'a>(&'a self, graph: &Graph, pictures: &'a [i8], layout: &Layout, clock: Clock) -> Work<'a> {
        let layout = layout.for_images(pictures.len() / graph.input().area());
        let blocks = self.blocks.iter().zip(graph.nodes()).zip(&self.plan.steps);
        let blocks = blocks.map(|((block, node), step)| block.dispatches(node, step, &layout));
        let steps = graph.output().size.width;
        let values = self.plan.result();
        let head = graph.lstm().map(|lstm| head::dispatches(lstm, self.classes, steps, values, &layout));
        let stages = self.programs.iter().map(Vec::as_slice).zip(blocks.chain(head)).collect();
        Work { pictures, layout, stages, clock }
    }

    /// The most images that one submission may have.
    fn capacity(&self, graph: &Graph, layout: &Layout) -> Result<usize> {
        let (bytes, limit) = (layout.results().end as usize, self.context.binding_limit());
        if bytes > limit {
            return Err(Error::Gpu(format!(
                "one image needs {} MiB, and a buffer holds {}",
                bytes >> 20,
                limit >> 20
            )));
        }
        let cost = if self.kernel == Kernel::Float { 8 } else { 1 };
        let macs = cost * graph.nodes().iter().map(|node| node.macs()).sum::<u64>();
        Ok(((MOST_MACS / macs) as usize).min(limit / bytes).min(self.batch).clamp(1, source::FOLD))
    }

    fn run_timed(&self, graph: &Graph, pictures: &[i8], logits: bool, clock: Clock) -> Result<Output> {
        let layout = Layout::new(graph, &self.plan, self.classes, self.kernel, logits);
        let mut batches = pictures.chunks(self.capacity(graph, &layout)? * graph.input().area());
        let (mut output, mut stages) = (Output::default(), vec![Duration::ZERO; self.programs.len()]);
        let mut running = VecDeque::new();
        loop {
            for pictures in batches.by_ref().take(IN_FLIGHT - running.len()) {
                let (work, workspace) = (self.work(graph, pictures, &layout, clock), lock(&self.idle).pop());
                running.push_back((work.layout.images, Submission::start(&self.context, workspace, &work)?));
            }
            let Some((images, submission)) = running.pop_front() else { break };
            let (workspace, times) = submission.finish(&self.context, |results| {
                if graph.lstm().is_some() {
                    return output.logits.extend(head::logits(results, self.classes));
                }
                let (predictions, floats) =
                    results.split_at(images * graph.output().size.area() * size_of::<Prediction>());
                output.predictions.extend(pod_collect_to_vec::<_, Prediction>(predictions));
                output.logits.extend(pod_collect_to_vec::<_, f32>(floats));
            })?;
            lock(&self.idle).push(workspace);
            stages.iter_mut().zip(times).for_each(|(stage, time)| *stage += time);
        }
        output.profile =
            (clock != Clock::Off).then_some(Profile { stages, timestamps: clock == Clock::Timestamps });
        Ok(output)
    }
}

impl Backend for Gpu {
    fn run(&self, graph: &Graph, pictures: &[i8], extras: Extras) -> Result<Output> {
        let run = |clock| self.run_timed(graph, pictures, extras.logits, clock);
        if !extras.profile {
            return run(Clock::Off);
        }
        if self.context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let output = run(Clock::Timestamps)?;
            // Some drivers have the feature and write zeros.
            if output.profile.iter().flat_map(|profile| &profile.stages).all(|time| !time.is_zero()) {
                return Ok(output);
            }
        }
        run(Clock::Wall)
    }

    fn activation_bytes(&self, graph: &Graph) -> usize {
        Layout::new(graph, &self.plan, self.classes, self.kernel, false).results().end as usize
    }

    fn describe(&self) -> String {
        let tiles: std::collections::BTreeSet<_> =
            self.blocks.iter().map(|block| block.tile.to_string()).collect();
        Vec::from_iter(tiles).join(" and ")
    }
}
