//! Work on an engine's threads, which Python waits for without the GIL and can leave on Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::failure::{Failure, Result};
use crate::fork::ProcessLocal;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// For each page, its result as JSON.
pub type Outcomes = Vec<Result<String>>;

#[pyclass(frozen, module = "bcednet._native")]
pub struct Job(ProcessLocal<Mutex<Receiver<Outcomes>>>);

impl Job {
    /// If `work` fails as a whole, that is the outcome of each of its `pages`.
    pub fn start(
        threads: &rayon::ThreadPool,
        pages: usize,
        work: impl FnOnce() -> Result<Outcomes> + Send + 'static,
    ) -> Self {
        let (sender, receiver) = sync_channel(1);
        threads.spawn(move || {
            let outcomes = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Failure::of_panic()));
            // After Ctrl-C, nobody is waiting.
            let _ = sender.send(outcomes.unwrap_or_else(|failure| vec![Err(failure); pages]));
        });
        Self(ProcessLocal::new(receiver.into()))
    }
}

#[pymethods]
impl Job {
    fn wait<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let receiver = self.0.get()?;
        let receive = || receiver.lock().expect("no holder panics").recv_timeout(BETWEEN_SIGNAL_CHECKS);
        let outcomes = loop {
            match py.detach(receive) {
                Ok(outcomes) => break outcomes,
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("the job's outcomes have been taken"));
                }
            }
        };
        let convert = |outcome: &Result<String>| match outcome {
            Ok(json) => Ok(PyString::new(py, json).into_any()),
            Err(failure) => failure.exception(py),
        };
        outcomes.iter().map(convert).collect()
    }
}
