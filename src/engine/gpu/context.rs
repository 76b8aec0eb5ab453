//! A wgpu device, with its pipelines, and with its failures turned into errors.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures_intrusive::channel::shared::{OneshotReceiver, oneshot_channel};
use pollster::block_on;
use wgpu::util::DeviceExt;
use wgpu::{BufferBindingType, DeviceType, ErrorFilter};

use super::Tile;
use super::source::{JOBS_BYTES, Variant};
use crate::engine::lock;
use crate::error::{Error, Result};

/// A submission is sized to take a second or less, so a device that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(300);

/// Every adapter of this machine, best first: discrete, integrated, virtual, then software.
pub fn adapters() -> Vec<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

/// Whether [`Device::Auto`](crate::Device::Auto) would consider an adapter.
pub fn is_hardware(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type != DeviceType::Cpu
}

fn failure(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}

pub(crate) struct Context {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// The jobs and the arena.
    pub(super) work_layout: wgpu::BindGroupLayout,
    parameter_layout: wgpu::BindGroupLayout,
    pipelines: Mutex<HashMap<Variant, wgpu::ComputePipeline>>,
    patience: Duration,
    /// Why the device was lost. A caller's own device keeps its own callback, and never sets this.
    loss: Arc<OnceLock<String>>,
}

/// A buffer that is being mapped for reading.
pub(super) type Mapping = OneshotReceiver<Result<(), wgpu::BufferAsyncError>>;

impl Context {
    /// Opens an adapter within WebGPU's default limits, with timestamps and subgroups if it has them.
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features()
                & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SUBGROUP),
            required_limits: wgpu::Limits::default().or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(failure)?;
        let context = Self::new(device, queue)?;
        let loss = context.loss.clone();
        context.device.set_device_lost_callback(move |_, cause| drop(loss.set(cause)));
        Ok(context)
    }

    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        let entry = |binding, read_only, is_job| {
            let ty = BufferBindingType::Storage { read_only };
            let min_binding_size = wgpu::BufferSize::new(if is_job { JOBS_BYTES } else { 0 });
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: is_job, min_binding_size };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let layout = |entries: &[_]| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let (work_layout, parameter_layout) = catch_errors(&device, || {
            (layout(&[entry(0, true, true), entry(1, false, false)]), layout(&[entry(0, true, false)]))
        })?;
        Ok(Self {
            device,
            queue,
            work_layout,
            parameter_layout,
            pipelines: Mutex::default(),
            patience: PATIENCE,
            loss: Arc::default(),
        })
    }

    pub fn info(&self) -> wgpu::AdapterInfo {
        self.device.adapter_info()
    }

    /// The tiles that the device can run.
    pub fn tiles(&self) -> Vec<Tile> {
        Tile::ALL.into_iter().filter(|tile| tile.runs_on(&self.device)).collect()
    }

    /// The most bytes that one binding can have.
    pub(super) fn binding_limit(&self) -> usize {
        let limits = self.device.limits();
        // Shaders index words with i32.
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) as usize
    }

    /// Runs `work`. A lost device explains any other error, so it is reported first.
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let result = catch_errors(&self.device, work);
        self.loss.get().map_or(result, |cause| Err(failure(format!("the device was lost ({cause})"))))
    }

    pub(super) fn pipeline(&self, variant: &Variant) -> Result<wgpu::ComputePipeline> {
        if let Some(pipeline) = lock(&self.pipelines).get(variant) {
            return Ok(pipeline.clone());
        }
        let (device, name) = (&self.device, format!("{:?}", variant.shader));
        let pipeline = self.guarded(|| {
            let source = wgpu::ShaderSource::Wgsl(variant.source().into());
            let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&name), source };
            let checks = wgpu::ShaderRuntimeChecks {
                force_loop_bounding: false,
                int_div_checks: false,
                ..Default::default()
            };
            // SAFETY: every loop of `shaders/` counts to a bound, and every divisor is a positive constant or the
            // side of a tensor, which is never empty.
            let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&self.work_layout), Some(&self.parameter_layout)],
                ..Default::default()
            });
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&name),
                layout: Some(&layout),
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        });
        let pipeline = pipeline.map_err(|error| match error {
            Error::Gpu(cause) => failure(format!("{} could not compile a shader: {cause}", self.info().name)),
            other => other,
        })?;
        lock(&self.pipelines).insert(variant.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// Uploads one shader's parameters, to stay.
    pub(super) fn parameters(&self, contents: &[u8]) -> Result<wgpu::BindGroup> {
        self.guarded(|| {
            let descriptor = wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage: wgpu::BufferUsages::STORAGE,
            };
            let buffer = self.device.create_buffer_init(&descriptor);
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.parameter_layout,
                entries,
            })
        })
    }

    /// Asks for the first `bytes` of a buffer, once the work submitted so far is done.
    pub(super) fn map(buffer: &wgpu::Buffer, bytes: u64) -> Mapping {
        let (sender, receiver) = oneshot_channel();
        buffer.map_async(wgpu::MapMode::Read, ..bytes, move |result| drop(sender.send(result)));
        receiver
    }

    pub(super) fn submit(&self, commands: wgpu::CommandBuffer) -> Result<wgpu::SubmissionIndex> {
        self.queue.submit([commands]).ok_or_else(|| failure("the device was lost, or refused the work"))
    }

    pub(super) fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: Some(self.patience) };
        self.device.poll(wait).map(drop).map_err(failure)
    }

    /// Reads a buffer whose submission has been waited for, and unmaps it.
    pub(super) fn read<T>(
        buffer: &wgpu::Buffer,
        bytes: u64,
        mapping: &Mapping,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        block_on(mapping.receive()).and_then(Result::ok).ok_or_else(|| failure("the device was lost"))?;
        let taken = take(&buffer.get_mapped_range(..bytes).map_err(failure)?);
        buffer.unmap();
        Ok(taken)
    }
}

/// Runs `work`, and returns the errors that wgpu would otherwise panic with.
fn catch_errors<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T> {
    let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let scopes = scopes.map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
    errors.first().map_or(Ok(result), |error| Err(failure(error)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::Gpu;
    use crate::engine::model::Model;
    use crate::engine::plan::{Backend, Extras, Kernel};

    #[test]
    fn a_gpu_that_runs_nothing_is_an_error_and_not_the_last_result() {
        let context = Arc::new(Context::open(adapters().first().expect("a GPU adapter")).unwrap());
        let model = Model::open("tests/format-1/segment.safetensors").unwrap();
        let mut gpu = Gpu::new(context, &model, Kernel::Xnor, None, 4).unwrap();
        let picture = vec![0; model.input_size().area()];
        gpu.run(model.graph(), &picture, Extras::default()).unwrap();
        gpu.blocks.iter_mut().for_each(|block| block.variants.clear());
        let result = gpu.run(model.graph(), &picture, Extras::default());
        assert!(matches!(result, Err(Error::Gpu(cause)) if cause.contains("without running")));
    }

    #[test]
    fn a_time_out_is_an_error() {
        let context = Context::open(adapters().first().expect("a GPU adapter")).unwrap();
        let (context, model) =
            (Context { patience: Duration::ZERO, ..context }, Model::named("paper").unwrap());
        let gpu = Gpu::new(context.into(), &model, Kernel::Xnor, None, 4).unwrap();
        let result = gpu.run(model.graph(), &vec![0; 4 * model.graph().input().area()], Extras::default());
        assert!(matches!(result, Err(Error::Gpu(cause)) if cause.contains("timed out")));
    }
}
