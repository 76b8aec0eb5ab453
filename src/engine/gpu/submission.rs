//! One trip to the device: upload, a pass for each stage, and read-back.

use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::context::{Context, Mapping, guarded};
use super::layout::Layout;
use super::source::{FOLD, Job};
use super::{Dispatch, Program};
use crate::error::Result;

/// The largest alignment that a device may ask of a uniform offset.
const JOB_PITCH: usize = 256;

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
        let sizes = std::array::from_fn(|at| have[at].max(wanted[at]));
        if let Some(old) = old.filter(|_| sizes == have) {
            return old;
        }
        let jobs = buffer(context, sizes[0], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let arena = buffer(
            context,
            sizes[1],
            BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
        );
        let job = wgpu::BufferBinding {
            buffer: &jobs,
            offset: 0,
            size: wgpu::BufferSize::new(size_of::<Job>() as u64),
        };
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
    pub pictures: &'a [i8],
    pub layout: Layout,
    /// Each stage's programs, and the dispatches of them.
    pub stages: Vec<(&'a [Program], Vec<Dispatch>)>,
    pub clock: Clock,
}

/// Work that the device has been given.
pub struct Submission {
    workspace: Workspace,
    index: wgpu::SubmissionIndex,
    mapping: Mapping,
    result_bytes: u64,
    timestamp_bytes: u64,
    wall_times: Vec<Duration>,
}

impl Submission {
    pub fn start(context: &Context, workspace: Option<Workspace>, work: &Work) -> Result<Self> {
        guarded(&context.device, || Self::record(context, workspace, work))?
    }

    fn record(context: &Context, workspace: Option<Workspace>, work: &Work) -> Result<Self> {
        let Context { device, queue, .. } = context;
        let mut jobs = Vec::new();
        for dispatch in work.stages.iter().flat_map(|(_, dispatches)| dispatches) {
            jobs.extend(bytemuck::bytes_of(&dispatch.job));
            jobs.resize(jobs.len().next_multiple_of(JOB_PITCH), 0);
        }
        let results = work.layout.results();
        let count = if work.clock == Clock::Timestamps { 2 * work.stages.len() as u32 } else { 0 };
        let (result_bytes, timestamp_bytes) =
            (results.end - results.start, u64::from(count * wgpu::QUERY_SIZE));
        let workspace = Workspace::reuse(
            workspace,
            context,
            [jobs.len() as u64, results.end, result_bytes + timestamp_bytes],
        );
        let mut pictures = bytemuck::cast_slice::<_, u8>(work.pictures).to_vec();
        pictures.resize(pictures.len().next_multiple_of(4), 0);
        queue.write_buffer(&workspace.jobs, 0, &jobs);
        queue.write_buffer(&workspace.arena, 0, &pictures);

        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let queries = (count > 0).then(|| device.create_query_set(&descriptor));
        let new_encoder = || device.create_command_encoder(&Default::default());
        let (mut encoder, mut wall_times, mut offset) = (new_encoder(), Vec::new(), 0);
        for (stage, (programs, dispatches)) in (0..).zip(&work.stages) {
            let timestamp_writes = queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * stage),
                end_of_pass_write_index: Some(2 * stage + 1),
            });
            let mut pass =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            for &Dispatch { program, workgroups: [along, groups], .. } in dispatches {
                pass.set_pipeline(&programs[program].pipeline);
                pass.set_bind_group(0, &workspace.bindings, &[offset]);
                pass.set_bind_group(1, &programs[program].parameters, &[]);
                pass.dispatch_workgroups(along.min(FOLD) as u32, groups as u32, along.div_ceil(FOLD) as u32);
                offset += JOB_PITCH as u32;
            }
            drop(pass);
            if work.clock == Clock::Wall {
                let (commands, start) =
                    (std::mem::replace(&mut encoder, new_encoder()).finish(), Instant::now());
                context.wait(context.submit(commands)?)?;
                wall_times.push(start.elapsed());
            }
        }
        encoder.copy_buffer_to_buffer(&workspace.arena, results.start, &workspace.readback, 0, result_bytes);
        if let Some(queries) = &queries {
            let resolved =
                buffer(context, timestamp_bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            encoder.resolve_query_set(queries, 0..count, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, &workspace.readback, result_bytes, timestamp_bytes);
        }
        let index = context.submit(encoder.finish())?;
        let mapping = Context::map(&workspace.readback, result_bytes + timestamp_bytes);
        Ok(Self { workspace, index, mapping, result_bytes, timestamp_bytes, wall_times })
    }

    /// Waits, hands the results to `take`, and returns each stage's time if they were timed.
    pub fn finish(self, context: &Context, take: impl FnOnce(&[u8])) -> Result<(Workspace, Vec<Duration>)> {
        let Self { workspace, index, mapping, result_bytes, timestamp_bytes, mut wall_times } = self;
        context.wait(index)?;
        let period = f64::from(context.queue.get_timestamp_period());
        let read = |bytes: &[u8]| {
            let (results, timestamps) = bytes.split_at(result_bytes as usize);
            take(results);
            for [start, end] in bytemuck::pod_collect_to_vec::<_, [u64; 2]>(timestamps) {
                wall_times.push(Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64));
            }
        };
        guarded(&context.device, || {
            Context::read(&workspace.readback, result_bytes + timestamp_bytes, &mapping, read)
        })??;
        Ok((workspace, wall_times))
    }
}
