//! The hardware GPU that `auto` holds in reserve.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Context, Gpu, adapters, is_hardware};
use crate::engine::Options;
use crate::engine::auto::Standby;
use crate::engine::model::Model;
use crate::engine::plan::Backend;
use crate::error::{Error, Result};

/// What an engine's networks share: the device is opened once, and given up once.
#[derive(Default)]
pub(crate) struct Reserve {
    context: OnceLock<Option<Arc<Context>>>,
    has_failed: AtomicBool,
}

/// One network's claim on it.
pub(crate) struct Claim {
    pub reserve: Arc<Reserve>,
    pub model: Arc<Model>,
    pub options: Options,
}

impl Standby for Claim {
    fn load(&self) -> Result<Option<Box<dyn Backend>>> {
        let context = self.reserve.context.get_or_init(|| {
            let mut opened =
                adapters().into_iter().filter(is_hardware).map(|adapter| Context::open(&adapter));
            opened.find_map(|context| context.inspect_err(|error| log::warn!("{error}")).ok()).map(Arc::new)
        });
        let Some(context) = context.clone().filter(|_| !self.reserve.has_failed.load(Ordering::Relaxed))
        else {
            return Ok(None);
        };
        // One thread compiles, since the others are at work.
        let compiler =
            rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(std::io::Error::other)?;
        let Options { kernel, tile, batch, .. } = self.options;
        Ok(Some(Box::new(compiler.install(|| Gpu::new(context, &self.model, kernel, tile, batch))?)))
    }

    fn give_up(&self, cause: &Error) {
        if !self.reserve.has_failed.swap(true, Ordering::Relaxed) {
            log::warn!("{cause}; going on with the CPU");
        }
    }
}
