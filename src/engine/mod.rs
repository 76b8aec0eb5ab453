//! Choosing a device, and running networks on it.

pub mod bits;
mod cpu;
mod gpu;
pub mod model;
mod plan;
pub mod reference;

use std::sync::Arc;

use cpu::Cpu;
pub use cpu::Simd;
use gpu::{Context, Gpu};
pub use gpu::{Tile, adapters, wgpu};
use model::Model;
use plan::Backend;
pub use plan::{Extras, Kernel, Output, Profile};

use crate::error::{Error, Result};
use crate::geometry::Size;

/// Where to run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The best hardware GPU, or else the CPU. Never a software adapter, which the CPU kernels outrun.
    #[default]
    Auto,
    /// The best adapter, even a software one.
    Gpu,
    /// The fastest CPU kernel.
    Cpu,
    /// This one of [`adapters`](crate::adapters).
    Index(usize),
    /// The CPU kernel of this [name](Simd::name), or the best adapter whose name holds this, in any case.
    Named(String),
}

/// Reads `auto`, `gpu`, `cpu`, an index or a name.
impl From<&str> for Device {
    fn from(text: &str) -> Self {
        match text.to_lowercase().as_str() {
            "auto" => Self::Auto,
            "gpu" => Self::Gpu,
            "cpu" => Self::Cpu,
            name => name.parse().map_or_else(|_| Self::Named(name.into()), Self::Index),
        }
    }
}

/// How an [`Engine`] is set up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Where to run.
    pub device: Device,
    /// CPU threads, for the CPU kernels and for preparing pictures. 0 takes all.
    pub threads: usize,
    /// The most images in one submission to a GPU. Larger batches are split, and the parts overlap.
    pub batch: usize,
    /// How binary convolutions are computed.
    pub kernel: Kernel,
    /// A GPU's tile, in place of the one for its kind of adapter.
    pub tile: Option<Tile>,
}

impl Default for Options {
    fn default() -> Self {
        Self { device: Device::Auto, threads: 0, batch: 16, kernel: Kernel::Xnor, tile: None }
    }
}

#[derive(Clone)]
enum Processor {
    Cpu(Simd),
    Gpu(Arc<Context>),
}

/// A device and a pool of threads. Clones share both.
#[derive(Clone)]
pub struct Engine {
    processor: Processor,
    threads: Arc<rayon::ThreadPool>,
    options: Options,
}

/// Whether [`Device::Auto`] would run on an adapter.
pub fn is_hardware(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type != wgpu::DeviceType::Cpu
}

impl Engine {
    /// Opens the device that `options` name.
    pub fn new(options: Options) -> Result<Self> {
        let kernels = Simd::available();
        let open = |adapter: Option<&wgpu::Adapter>, missing: String| {
            Ok::<_, Error>(Processor::Gpu(Context::open(adapter.ok_or(Error::NoDevice(missing))?)?.into()))
        };
        let processor = match &options.device {
            Device::Cpu => Processor::Cpu(kernels[0]),
            Device::Auto => {
                let adapters = gpu::adapters();
                let mut opened = adapters.iter().filter(|adapter| is_hardware(adapter)).map(Context::open);
                let context =
                    opened.find_map(|context| context.inspect_err(|error| log::warn!("{error}")).ok());
                context.map_or(Processor::Cpu(kernels[0]), |context| Processor::Gpu(context.into()))
            }
            Device::Gpu => open(gpu::adapters().first(), "there is no Vulkan, Metal or DX12 adapter".into())?,
            Device::Index(index) => {
                open(gpu::adapters().get(*index), format!("there is no adapter {index}"))?
            }
            Device::Named(name) => match kernels.iter().find(|simd| simd.name().eq_ignore_ascii_case(name)) {
                Some(&simd) => Processor::Cpu(simd),
                None => {
                    let is_named = |adapter: &&wgpu::Adapter| {
                        adapter.get_info().name.to_lowercase().contains(&name.to_lowercase())
                    };
                    open(
                        gpu::adapters().iter().find(is_named),
                        format!("no adapter or CPU kernel here is named {name:?}"),
                    )?
                }
            },
        };
        Self::on(processor, options)
    }

    /// Runs on the caller's own device, which needs WebGPU's default limits. `options.device` is not used.
    pub fn with_device(device: wgpu::Device, queue: wgpu::Queue, options: Options) -> Result<Self> {
        Self::on(Processor::Gpu(Context::new(device, queue)?.into()), options)
    }

    fn on(processor: Processor, options: Options) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(options.threads).build();
        Ok(Self { processor, threads: threads.map_err(std::io::Error::other)?.into(), options })
    }

    /// The adapter in use, or `None` on the CPU.
    pub fn adapter(&self) -> Option<wgpu::AdapterInfo> {
        match &self.processor {
            Processor::Cpu(_) => None,
            Processor::Gpu(context) => Some(context.info()),
        }
    }

    /// The tiles that its adapter can run. A CPU has none.
    pub fn tiles(&self) -> Vec<Tile> {
        match &self.processor {
            Processor::Cpu(_) => Vec::new(),
            Processor::Gpu(context) => context.tiles(),
        }
    }

    /// The adapter's name, or `cpu` and its kernel's.
    pub fn name(&self) -> String {
        match &self.processor {
            Processor::Cpu(simd) => format!("cpu ({})", simd.name()),
            Processor::Gpu(context) => context.info().name,
        }
    }

    /// The pool that the engine's work runs in.
    pub fn threads(&self) -> &rayon::ThreadPool {
        &self.threads
    }

    /// How many photographs to work on at once: few, since a thread that waits inside one may start another.
    pub fn photographs(&self) -> usize {
        2 * self.threads.current_num_threads()
    }

    /// Puts a model's weights on the device, and compiles its kernels.
    pub fn load(&self, model: Model) -> Result<Network> {
        let Options { kernel, tile, batch, .. } = self.options;
        let backend: Box<dyn Backend> = match &self.processor {
            Processor::Cpu(simd) => Box::new(Cpu::new(&model, *simd, kernel, self.threads.clone())),
            Processor::Gpu(context) => {
                Box::new(self.threads.install(|| Gpu::new(context.clone(), &model, kernel, tile, batch))?)
            }
        };
        Ok(Network { engine: self.clone(), model, backend })
    }
}

/// A model on a device. Any number of threads may run it at once.
pub struct Network {
    engine: Engine,
    model: Model,
    backend: Box<dyn Backend>,
}

impl Network {
    /// The engine that it runs on.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Its model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Runs any number of [standardised](crate::picture::standardise) pictures, one after another in
    /// `pictures`. They have any `size` that the model's pools divide, and a reader's have its own height.
    pub fn run(&self, pictures: &[i8], size: Size, extras: Extras) -> Result<Output> {
        let refusal = |cause| Error::Input(format!("the model cannot take pictures of {size} ({cause})"));
        let graph = self.model.graph().at_size(size).map_err(refusal)?;
        if !pictures.len().is_multiple_of(graph.input().area()) {
            return Err(Error::Input(format!(
                "{} pixels are not whole pictures of {}",
                pictures.len(),
                graph.input()
            )));
        }
        if pictures.is_empty() { Ok(Output::default()) } else { self.backend.run(&graph, pictures, extras) }
    }

    /// The bytes of activations for each image in flight, at the model's own size. A GPU has a batch in
    /// flight, and a CPU an image for each thread.
    pub fn activation_bytes(&self) -> usize {
        self.backend.activation_bytes(self.model.graph())
    }

    /// The CPU kernel or the GPU tiles in use.
    pub fn variant(&self) -> String {
        self.backend.describe()
    }
}
