//! `bcednet._native`, on which the Python package is built. `_native.pyi` describes it.

mod engine;
mod failure;
mod fork;
mod job;
mod page;
mod table;
mod task;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{engine::Engine, job::Job, page::Page, table::Table, task::Task};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const CROPS: usize = bcednet::stream::CROPS;
    #[pymodule_export]
    const MAX_PIXELS: u64 = bcednet::picture::MAX_PIXELS;

    #[pyfunction]
    fn is_trying_a_gpu() -> bool {
        bcednet::is_trying_a_gpu()
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        bcednet::picture::silence_decoder_panics();
        let logger = pyo3_log::Logger::new(module.py(), pyo3_log::Caching::Nothing)?;
        let logger =
            logger.filter(log::LevelFilter::Off).filter_target("bcednet".into(), log::LevelFilter::Warn);
        // It fails only if an earlier import has installed it.
        let _ = logger.install();
        Ok(())
    }
}
