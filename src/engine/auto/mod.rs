//! `auto`: work starts on the CPU, and a GPU joins a long job once it has matched the CPU's result and beaten its time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::lock;
use super::model::Graph;
use super::plan::{Backend, Extras, Output};
use crate::error::{Error, Result};

/// Compiling a network's shaders takes a core a second or two, so the CPU first spends this long in that network.
pub const WORTH_A_GPU: Duration = Duration::from_secs(3);
/// The first run of a trial also allocates, and may wake the device.
const TRIAL_RUNS: usize = 3;

static TRIALS: AtomicUsize = AtomicUsize::new(0);

/// Whether a thread may be inside a GPU's driver, on trial. Nothing waits for such a thread.
pub fn is_trying_a_gpu() -> bool {
    TRIALS.load(Ordering::SeqCst) > 0
}

/// Counts a trial while it lives.
struct Counted;

impl Counted {
    fn new() -> Self {
        TRIALS.fetch_add(1, Ordering::SeqCst);
        Self
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        TRIALS.fetch_sub(1, Ordering::SeqCst);
    }
}

/// The GPU that a network may turn to.
pub trait Standby: Send + Sync {
    /// Puts the network on it. `None` if there is no GPU, or it has been given up.
    fn load(&self) -> Result<Option<Box<dyn Backend>>>;

    /// Reports a failure, after which the CPU does the work.
    fn give_up(&self, cause: &Error);
}

/// A GPU's time on a trial of this much work, in seconds and multiply-accumulates.
#[derive(Clone, Copy)]
struct Pace {
    seconds: f64,
    work: f64,
}

impl Pace {
    /// Less work may be no quicker, since latency is part of the time.
    fn seconds_for(self, work: f64) -> f64 {
        self.seconds * (work / self.work).max(1.0)
    }
}

enum Phase {
    Unopened,
    OnTrial,
    Proven(Arc<dyn Backend>, Pace),
    CpuOnly,
}

struct State {
    phase: Phase,
    /// The CPU's best seconds for each unit of work. The best run had the most threads, so a GPU must beat them all.
    cpu_rate: f64,
    cpu_work: f64,
    cpu_runs: f64,
    /// The seconds of work that the GPU has in hand.
    backlog: f64,
}

impl State {
    /// The GPU and its time, if it would finish this work before the CPU would. The work joins its backlog.
    fn book_gpu(&mut self, work: f64) -> Option<(Arc<dyn Backend>, f64)> {
        let Phase::Proven(gpu, pace) = &self.phase else { return None };
        let seconds = pace.seconds_for(work);
        (self.backlog + seconds < self.cpu_rate * work).then(|| {
            self.backlog += seconds;
            (gpu.clone(), seconds)
        })
    }

    /// Notes a run on the CPU, and says whether to try a GPU on it: the job has grown `long`, and the run is no
    /// smaller than is usual.
    fn starts_trial(&mut self, work: f64, time: Duration, long: Duration) -> bool {
        self.cpu_rate = self.cpu_rate.min(time.as_secs_f64() / work);
        (self.cpu_work, self.cpu_runs) = (self.cpu_work + work, self.cpu_runs + 1.0);
        let starts = matches!(self.phase, Phase::Unopened)
            && self.cpu_work * self.cpu_rate >= long.as_secs_f64()
            && work * self.cpu_runs >= self.cpu_work;
        if starts {
            self.phase = Phase::OnTrial;
        }
        starts
    }
}

/// A run, with what the CPU made of it.
struct Trial {
    graph: Graph,
    pictures: Vec<i8>,
    extras: Extras,
    expected: Output,
}

fn work(graph: &Graph, pictures: &[i8]) -> f64 {
    let images = pictures.len() / graph.input().area();
    graph.nodes().iter().map(|node| node.macs() as f64).sum::<f64>() * images as f64
}

impl Trial {
    fn run(self, standby: &dyn Standby) -> Result<Phase> {
        let Some(gpu) = standby.load()? else { return Ok(Phase::CpuOnly) };
        let mut pace = Pace { seconds: f64::MAX, work: work(&self.graph, &self.pictures) };
        for _ in 0..TRIAL_RUNS {
            let start = Instant::now();
            let found = gpu.run(&self.graph, &self.pictures, self.extras)?;
            pace.seconds = pace.seconds.min(start.elapsed().as_secs_f64());
            if found != self.expected {
                return Err(Error::Gpu("its results differ from the CPU's".into()));
            }
        }
        Ok(Phase::Proven(gpu.into(), pace))
    }
}

/// A network on the CPU, with a GPU in reserve.
pub struct Auto {
    cpu: Box<dyn Backend>,
    standby: Arc<dyn Standby>,
    long: Duration,
    state: Arc<Mutex<State>>,
}

impl Auto {
    /// The GPU is left alone until the CPU has worked this `long`.
    pub fn new(cpu: Box<dyn Backend>, standby: Arc<dyn Standby>, long: Duration) -> Self {
        let state =
            State { phase: Phase::Unopened, cpu_rate: f64::MAX, cpu_work: 0.0, cpu_runs: 0.0, backlog: 0.0 };
        Self { cpu, standby, long, state: Arc::new(state.into()) }
    }

    fn start(&self, trial: Trial) {
        let (standby, state, counted) = (self.standby.clone(), self.state.clone(), Counted::new());
        // If no thread can be had, the work stays on the CPU.
        let _ = std::thread::Builder::new().name("gpu trial".into()).spawn(move || {
            let phase = trial.run(&*standby).inspect_err(|cause| standby.give_up(cause));
            lock(&state).phase = phase.unwrap_or(Phase::CpuOnly);
            drop((state, standby, counted));
        });
    }
}

impl Backend for Auto {
    fn run(&self, graph: &Graph, pictures: &[i8], extras: Extras) -> Result<Output> {
        if extras.profile {
            return self.cpu.run(graph, pictures, extras);
        }
        let work = work(graph, pictures);
        let booked = lock(&self.state).book_gpu(work);
        if let Some((gpu, seconds)) = booked {
            let result = gpu.run(graph, pictures, extras);
            lock(&self.state).backlog -= seconds;
            let Err(cause) = result else { return result };
            lock(&self.state).phase = Phase::CpuOnly;
            self.standby.give_up(&cause);
        }
        let start = Instant::now();
        let output = self.cpu.run(graph, pictures, extras)?;
        let time = start.elapsed();
        if lock(&self.state).starts_trial(work, time, self.long) {
            self.start(Trial {
                graph: graph.clone(),
                pictures: pictures.into(),
                extras,
                expected: output.clone(),
            });
        }
        Ok(output)
    }

    fn activation_bytes(&self, graph: &Graph) -> usize {
        self.cpu.activation_bytes(graph)
    }

    fn describe(&self) -> String {
        self.cpu.describe()
    }
}

#[cfg(test)]
mod tests;
