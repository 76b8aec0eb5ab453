//! The wgpu back end. Weights stay on the device, and a submission's activations share one buffer, the arena.

mod blocks;
mod catalogue;
mod context;
mod gather;
mod head;
mod layout;
mod source;
mod standby;
mod submission;
mod tile;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytemuck::cast_slice;
pub use catalogue::shaders;
pub(crate) use context::Context;
pub use context::{adapters, is_hardware};
use rayon::prelude::*;
pub(crate) use standby::{Claim, Reserve};
pub use tile::Tile;
pub use wgpu;

use crate::engine::lock;
use crate::engine::model::{Graph, Model};
use crate::engine::plan::{Backend, Extras, Kernel, Lowered, Output, Plan, Profile};
use crate::error::{Error, Result};
use blocks::BlockShaders;
use gather::{Gatherer, Load, Submitter};
use layout::{Footprint, Layout, RECEIPT_WORDS};
use source::{FOLD, Job, MOST_JOBS, Variant};
use submission::{Clock, Finished, Submission, Work, Workspace};
use tile::Family;

/// Invocations in a workgroup.
const LANES: usize = 64;
/// Bounds a submission, so that a desktop's watchdog, which allows about two seconds, never fires. It is 16
/// images of `paper`.
const MOST_MACS: u64 = 320_000_000_000;
/// Bounds an arena, unless one image needs more. A network has up to four.
const MOST_BYTES: usize = 128 << 20;
/// How many binary operations a float one is taken to cost.
const FLOAT_COST: u64 = 8;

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

/// Pictures of one size, from one caller, that fit a submission.
struct Batch {
    graph: Graph,
    footprint: Footprint,
    pictures: Vec<i8>,
    load: f64,
}

impl Batch {
    fn images(&self) -> usize {
        self.pictures.len() / self.graph.input().area()
    }
}

impl Load for Batch {
    fn load(&self) -> f64 {
        self.load
    }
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
    gatherer: Gatherer<Batch, Vec<u32>>,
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
                tile.unwrap_or(Family::of(device).tile(&lowered)),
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
        let (idle, gatherer) = Default::default();
        Ok(Self { context, plan, kernel, classes, batch, blocks, programs, idle, gatherer })
    }

    /// The most images that one submission may have.
    fn capacity(&self, graph: &Graph, footprint: &Footprint) -> Result<usize> {
        let (bytes, limit) = (footprint.bytes(), self.context.binding_limit() - 4 * RECEIPT_WORDS);
        if bytes > limit {
            return Err(Error::Gpu(format!(
                "one image needs {} MiB, and a buffer holds {}",
                bytes >> 20,
                limit >> 20
            )));
        }
        let cost = if self.kernel == Kernel::Float { FLOAT_COST } else { 1 };
        let macs = cost * graph.nodes().iter().map(|node| node.macs()).sum::<u64>();
        Ok(((MOST_MACS / macs) as usize).min(limit.min(MOST_BYTES) / bytes).min(self.batch).clamp(1, FOLD))
    }

    fn split(&self, graph: &Graph, pictures: &[i8], logits: bool) -> Result<Vec<Batch>> {
        let footprint = Footprint::new(graph, &self.plan, self.classes, self.kernel, logits);
        let full = self.capacity(graph, &footprint)? * graph.input().area();
        let batch = |pictures: &[i8]| Batch {
            graph: graph.clone(),
            footprint: footprint.clone(),
            pictures: pictures.into(),
            load: (pictures.len() as f64 / full as f64).max(1.0 / MOST_JOBS as f64),
        };
        Ok(pictures.chunks(full).map(batch).collect())
    }

    fn submit(&self, batches: &[Batch], clock: Clock) -> Result<Submission> {
        let layouts =
            Layout::all(&Vec::from_iter(batches.iter().map(|batch| (&batch.footprint, batch.images()))));
        let placed = || batches.iter().map(|batch| &batch.graph).zip(&layouts);
        let blocks = self.blocks.iter().zip(&self.plan.steps).enumerate().map(|(at, (block, step))| {
            placed().map(|(graph, layout)| block.dispatches(&graph.nodes()[at], step, layout)).collect()
        });
        let head = batches[0].graph.lstm().map(|lstm| {
            let steps = |graph: &Graph| graph.output().size.width;
            let longest = placed().map(|(graph, _)| steps(graph)).fold(0, usize::max);
            let dispatches = |(graph, layout)| {
                head::dispatches(lstm, self.classes, [steps(graph), longest], self.plan.result(), layout)
            };
            placed().map(dispatches).collect()
        });
        let stages = self.programs.iter().map(Vec::as_slice).zip(blocks.chain(head)).collect();
        let batches = batches.iter().map(|batch| &batch.pictures[..]).zip(layouts).collect();
        let workspace = lock(&self.idle).pop();
        Submission::start(&self.context, workspace, &Work { batches, stages, clock })
    }

    /// Each batch's results, and each stage's time if they were timed.
    fn receive(&self, submission: Submission) -> Result<(Vec<Vec<u32>>, Vec<Duration>)> {
        let Finished { workspace, results, times } = submission.finish(&self.context)?;
        lock(&self.idle).push(workspace);
        Ok((results, times))
    }

    /// Runs each batch alone.
    fn profile(&self, batches: &[Batch], clock: Clock) -> Result<(Vec<Vec<u32>>, Profile)> {
        let (mut all, mut stages) = (Vec::new(), vec![Duration::ZERO; self.programs.len()]);
        for batch in batches.chunks(1) {
            let (results, times) = self.receive(self.submit(batch, clock)?)?;
            all.extend(results);
            stages.iter_mut().zip(times).for_each(|(stage, time)| *stage += time);
        }
        // Some drivers have timestamps and write zeros.
        if clock == Clock::Timestamps && stages.contains(&Duration::ZERO) {
            return self.profile(batches, Clock::Wall);
        }
        Ok((all, Profile { stages, timestamps: clock == Clock::Timestamps }))
    }
}

impl Submitter<Batch, Vec<u32>> for Gpu {
    type Running = Submission;

    fn start(&self, batches: &[Batch]) -> Result<Submission> {
        self.submit(batches, Clock::Off)
    }

    fn finish(&self, submission: Submission) -> Result<Vec<Vec<u32>>> {
        Ok(self.receive(submission)?.0)
    }
}

impl Backend for Gpu {
    fn run(&self, graph: &Graph, pictures: &[i8], extras: Extras) -> Result<Output> {
        let batches = self.split(graph, pictures, extras.logits)?;
        let pixels = Vec::from_iter(batches.iter().map(|batch| batch.images() * graph.output().size.area()));
        let (results, profile) = if extras.profile {
            let has_timestamps = self.context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
            let clock = if has_timestamps { Clock::Timestamps } else { Clock::Wall };
            self.profile(&batches, clock).map(|(results, profile)| (results, Some(profile)))?
        } else {
            (self.gatherer.run(batches, self)?, None)
        };
        let mut output = Output { profile, ..Output::default() };
        for (results, pixels) in results.iter().zip(pixels) {
            if graph.lstm().is_some() {
                head::append_logits(results, self.classes, &mut output.logits);
            } else {
                output.predictions.extend_from_slice(cast_slice(&results[..pixels]));
                output.logits.extend_from_slice(cast_slice(&results[pixels..]));
            }
        }
        Ok(output)
    }

    fn activation_bytes(&self, graph: &Graph) -> usize {
        Footprint::new(graph, &self.plan, self.classes, self.kernel, false).bytes()
    }

    fn describe(&self) -> String {
        let tiles: std::collections::BTreeSet<_> =
            self.blocks.iter().map(|block| block.tile.to_string()).collect();
        Vec::from_iter(tiles).join(" and ")
    }
}
