//! Choosing a device, and running networks on it.

mod auto;
pub mod bits;
mod cpu;
#[cfg(test)]
pub(crate) mod fake;
mod gpu;
pub mod model;
mod network;
mod plan;
pub mod reference;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use auto::is_trying_a_gpu;
use auto::{Auto, WORTH_A_GPU};
use cpu::Cpu;
pub use cpu::Simd;
use gpu::{Claim, Context, Gpu, Reserve};
pub use gpu::{Tile, adapters, is_hardware, shaders, wgpu};
use model::Model;
pub use network::Network;
use plan::Backend;
pub use plan::{Extras, Kernel, Output, Profile};

use crate::error::{Error, Result};

/// Where to run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The CPU at once. In a long job the best hardware GPU is opened in the background, and shares the work once it
    /// has matched the CPU's result and proved faster. If it fails, the CPU goes on, and a warning is logged.
    #[default]
    Auto,
    /// The best adapter, even a software one.
    Gpu,
    /// The fastest CPU kernel.
    Cpu,
    /// This one of [`adapters`](crate::adapters).
    Index(usize),
    /// The CPU kernel of this name (`avx512`, `avx2`, `neon` or `portable`), or the best adapter whose name holds this, in any case.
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

/// How an [`Engine`] is set up. Later releases add fields, so end a literal with `..Options::default()`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Where to run.
    pub device: Device,
    /// CPU threads, for the CPU kernels and for preparing pictures. 0 takes all.
    pub threads: usize,
    /// The most images in one submission to a GPU. Work and memory bound it too. Larger batches are split, and the
    /// parts overlap.
    pub batch: usize,
    /// How binary convolutions are computed.
    #[doc(hidden)]
    pub kernel: Kernel,
    /// A GPU's tile, in place of the one for its kind of adapter.
    #[doc(hidden)]
    pub tile: Option<Tile>,
}

impl Default for Options {
    fn default() -> Self {
        Self { device: Device::Auto, threads: 0, batch: 1024, kernel: Kernel::Xnor, tile: None }
    }
}

#[derive(Clone)]
enum Processor {
    Cpu(Simd),
    Gpu(Arc<Context>),
    Auto(Simd, Arc<Reserve>),
}

/// A device and a pool of threads. Clones share both.
#[derive(Clone)]
pub struct Engine {
    processor: Processor,
    threads: Arc<rayon::ThreadPool>,
    options: Options,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
            Device::Auto => Processor::Auto(kernels[0], Arc::default()),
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

    /// The adapter that does all the work, or `None` on the CPU and with [`Device::Auto`].
    pub fn adapter(&self) -> Option<wgpu::AdapterInfo> {
        match &self.processor {
            Processor::Cpu(_) | Processor::Auto(..) => None,
            Processor::Gpu(context) => Some(context.info()),
        }
    }

    /// The tiles that its adapter can run. A CPU has none.
    #[doc(hidden)]
    pub fn tiles(&self) -> Vec<Tile> {
        match &self.processor {
            Processor::Cpu(_) | Processor::Auto(..) => Vec::new(),
            Processor::Gpu(context) => context.tiles(),
        }
    }

    /// That adapter's name, or `cpu` and its kernel's.
    pub fn name(&self) -> String {
        match &self.processor {
            Processor::Cpu(simd) | Processor::Auto(simd, _) => format!("cpu ({})", simd.name()),
            Processor::Gpu(context) => context.info().name,
        }
    }

    /// The pool that the engine's work runs in.
    #[doc(hidden)]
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
        let model = Arc::new(model);
        let cpu = |simd| Box::new(Cpu::new(&model, simd, kernel, self.threads.clone()));
        let backend: Box<dyn Backend> = match &self.processor {
            Processor::Cpu(simd) => cpu(*simd),
            Processor::Auto(simd, reserve) => {
                let claim =
                    Claim { reserve: reserve.clone(), model: model.clone(), options: self.options.clone() };
                Box::new(Auto::new(cpu(*simd), Arc::new(claim), WORTH_A_GPU))
            }
            Processor::Gpu(context) => {
                Box::new(self.threads.install(|| Gpu::new(context.clone(), &model, kernel, tile, batch))?)
            }
        };
        Ok(Network { engine: self.clone(), model, backend })
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("name", &self.name())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
