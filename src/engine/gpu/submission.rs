//! One trip to the device, for batches of any sizes: upload, each stage's dispatches, and read-back.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::context::{Context, Mapping};
use super::layout::Layout;
use super::source::{FOLD, JOBS_BYTES, Job};
use super::{Dispatch, Program};
use crate::error::{Error, Result};

/// The largest alignment that a device may ask of a binding's offset.
const JOB_PITCH: usize = 256;

static NEXT_RECEIPT: AtomicU32 = AtomicU32::new(1);

/// The buffers of one submission, kept for the next.
pub struct Workspace {
    jobs: wgpu::Buffer,
    arena: wgpu::Buffer,
    readback: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

fn buffer(context: &Context, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    context.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

impl Workspace {
    /// Returns `old` if it has room for these bytes of jobs, arena and read-back.
    fn reuse(old: Option<Self>, context: &Context, wanted: [u64; 3]) -> Self {
        let have =
            old.as_ref().map_or([0; 3], |old| [&old.jobs, &old.arena, &old.readback].map(wgpu::Buffer::size));
        let roomy = |bytes: u64| bytes.next_power_of_two().min(context.binding_limit() as u64).max(bytes);
        let sizes =
            std::array::from_fn(|at| if have[at] < wanted[at] { roomy(wanted[at]) } else { have[at] });
        if let Some(old) = old.filter(|_| sizes == have) {
            return old;
        }
        let jobs = buffer(context, sizes[0], BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let arena = buffer(
            context,
            sizes[1],
            BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
        );
        let job = wgpu::BufferBinding { buffer: &jobs, offset: 0, size: wgpu::BufferSize::new(JOBS_BYTES) };
        let entries = &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(job) },
            wgpu::BindGroupEntry { binding: 1, resource: arena.as_entire_binding() },
        ];
        let bindings = context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &context.work_layout,
            entries,
        });
        let readback = buffer(context, sizes[2], BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        Self { jobs, arena, readback, bindings }
    }
}

/// How to time the stages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    Off,
    Timestamps,
    /// Each stage is submitted and waited for alone.
    Wall,
}

/// What to submit.
pub struct Work<'a> {
    /// Each batch's pictures and places.
    pub batches: Vec<(&'a [i8], Layout)>,
    /// Each stage's programs, and each batch's dispatches of them. The nth dispatches of all batches run as one.
    pub stages: Vec<(&'a [Program], Vec<Vec<Dispatch>>)>,
    pub clock: Clock,
}

/// The dispatches of all batches, joined.
struct Joined<'a> {
    program: &'a Program,
    /// Of its jobs, in their buffer.
    offset: u32,
    workgroups: [usize; 2],
}

/// Joins one stage's dispatches, and appends their `jobs`.
fn join<'a>(
    programs: &'a [Program],
    batches: &[Vec<Dispatch>],
    receipt: u32,
    jobs: &mut Vec<u8>,
) -> Vec<Joined<'a>> {
    let joined = |(nth, first): (usize, &Dispatch)| {
        let (offset, mut start) = (jobs.len() as u32, 0);
        for (at, Dispatch { job, workgroups: [along, _], .. }) in
            batches.iter().map(|all| &all[nth]).enumerate()
        {
            let end = if at + 1 == batches.len() { u32::MAX } else { (start + along) as u32 };
            jobs.extend(bytemuck::bytes_of(&Job { start: start as u32, end, receipt, ..*job }));
            start += along;
        }
        jobs.resize(jobs.len().next_multiple_of(JOB_PITCH), 0);
        Joined { program: &programs[first.program], offset, workgroups: [start, first.workgroups[1]] }
    };
    batches[0].iter().enumerate().map(joined).collect()
}

fn record_pass<'a>(
    encoder: &mut wgpu::CommandEncoder,
    workspace: &Workspace,
    dispatches: impl IntoIterator<Item = &'a Joined<'a>>,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
) {
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    for &Joined { program, offset, workgroups: [along, groups] } in dispatches {
        pass.set_pipeline(&program.pipeline);
        pass.set_bind_group(0, &workspace.bindings, &[offset]);
        pass.set_bind_group(1, &program.parameters, &[]);
        pass.dispatch_workgroups(along.min(FOLD) as u32, groups as u32, along.div_ceil(FOLD) as u32);
    }
}

/// Work that the device has been given.
pub struct Submission {
    workspace: Workspace,
    index: wgpu::SubmissionIndex,
    mapping: Mapping,
    receipt: u32,
    /// Each batch's, in words.
    results: Vec<Range<usize>>,
    /// What is read back: the receipt and the results, and then any timestamps.
    result_bytes: u64,
    timestamp_bytes: u64,
    wall_times: Vec<Duration>,
}

/// What came back.
pub struct Finished {
    pub workspace: Workspace,
    /// For each batch.
    pub results: Vec<Vec<u32>>,
    /// For each stage, if they were timed.
    pub times: Vec<Duration>,
}

impl Submission {
    pub fn start(context: &Context, workspace: Option<Workspace>, work: &Work) -> Result<Self> {
        context.guarded(|| Self::record(context, workspace, work))?
    }

    fn record(context: &Context, workspace: Option<Workspace>, work: &Work) -> Result<Self> {
        let Context { device, queue, .. } = context;
        let (mut jobs, receipt) = (Vec::new(), NEXT_RECEIPT.fetch_add(1, Ordering::Relaxed));
        let stages =
            Vec::from_iter(work.stages.iter().map(|(programs, all)| join(programs, all, receipt, &mut jobs)));
        let last = &work.batches[work.batches.len() - 1].1;
        let count = if work.clock == Clock::Timestamps { 2 * stages.len() as u32 } else { 0 };
        let (result_bytes, timestamp_bytes) =
            (4 * last.results.end as u64, u64::from(count * wgpu::QUERY_SIZE));
        let sizes =
            [jobs.len() as u64 + JOBS_BYTES, 4 * last.scratch().end as u64, result_bytes + timestamp_bytes];
        let workspace = Workspace::reuse(workspace, context, sizes);
        let mut pictures = Vec::new();
        for (batch, layout) in &work.batches {
            pictures.extend_from_slice(batch);
            pictures.resize(4 * (layout.pictures.end - last.results.end), 0);
        }
        queue.write_buffer(&workspace.jobs, 0, &jobs);
        queue.write_buffer(&workspace.arena, result_bytes, bytemuck::cast_slice(&pictures));

        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let queries = (count > 0).then(|| device.create_query_set(&descriptor));
        let new_encoder = || device.create_command_encoder(&Default::default());
        let (mut encoder, mut wall_times) = (new_encoder(), Vec::new());
        if work.clock == Clock::Off {
            record_pass(&mut encoder, &workspace, stages.iter().flatten(), None);
        }
        for (stage, dispatches) in (0..).zip(&stages).filter(|_| work.clock != Clock::Off) {
            let timestamp_writes = queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * stage),
                end_of_pass_write_index: Some(2 * stage + 1),
            });
            record_pass(&mut encoder, &workspace, dispatches, timestamp_writes);
            if work.clock == Clock::Wall {
                let (commands, start) =
                    (std::mem::replace(&mut encoder, new_encoder()).finish(), Instant::now());
                context.wait(context.submit(commands)?)?;
                wall_times.push(start.elapsed());
            }
        }
        encoder.copy_buffer_to_buffer(&workspace.arena, 0, &workspace.readback, 0, result_bytes);
        if let Some(queries) = &queries {
            let resolved =
                buffer(context, timestamp_bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            encoder.resolve_query_set(queries, 0..count, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, &workspace.readback, result_bytes, timestamp_bytes);
        }
        let index = context.submit(encoder.finish())?;
        let mapping = Context::map(&workspace.readback, result_bytes + timestamp_bytes);
        let results = work.batches.iter().map(|(_, layout)| layout.results.clone()).collect();
        Ok(Self { workspace, index, mapping, receipt, results, result_bytes, timestamp_bytes, wall_times })
    }

    /// Waits for it.
    pub fn finish(self, context: &Context) -> Result<Finished> {
        let Self {
            workspace,
            index,
            mapping,
            receipt,
            results,
            result_bytes,
            timestamp_bytes,
            wall_times: mut times,
        } = self;
        context.wait(index)?;
        let period = f64::from(context.queue.get_timestamp_period());
        let read = |bytes: &[u8]| {
            let (words, timestamps) = bytes.split_at(result_bytes as usize);
            for [start, end] in bytemuck::pod_collect_to_vec::<_, [u64; 2]>(timestamps) {
                times.push(Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64));
            }
            let words: &[u32] = bytemuck::cast_slice(words);
            (words[0] == receipt).then(|| results.into_iter().map(|range| words[range].to_vec()).collect())
        };
        let results = context.guarded(|| {
            Context::read(&workspace.readback, result_bytes + timestamp_bytes, &mapping, read)
        })??;
        let idle = || Error::Gpu(format!("{} returned without running the network", context.info().name));
        Ok(Finished { workspace, results: results.ok_or_else(idle)?, times })
    }
}
