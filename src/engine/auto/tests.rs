use std::sync::Barrier;

use super::*;
use crate::engine::model::Model;

/// How a fake device answers.
#[derive(Clone, Copy)]
enum Conduct {
    Right,
    /// Gives zeros.
    Idle,
    /// Is right this many times, and then fails.
    LostAfter(usize),
    CannotCompile,
    Absent,
}

#[derive(Clone)]
struct Fake {
    conduct: Conduct,
    runs: Arc<AtomicUsize>,
    warnings: Arc<Mutex<Vec<String>>>,
    /// Loading lasts until the test waits here too.
    compiler: Arc<Barrier>,
}

impl Fake {
    fn new(conduct: Conduct) -> Self {
        Self { conduct, runs: Arc::default(), warnings: Arc::default(), compiler: Barrier::new(2).into() }
    }

    fn runs(&self) -> usize {
        self.runs.load(Ordering::SeqCst)
    }
}

impl Backend for Fake {
    fn run(&self, _: &Graph, pictures: &[i8], _: Extras) -> Result<Output> {
        let logit = match (self.conduct, self.runs.fetch_add(1, Ordering::SeqCst)) {
            (Conduct::LostAfter(most), runs) if runs >= most => return Err(Error::Gpu("lost".into())),
            (Conduct::Idle, _) => 0.0,
            _ => pictures[0].into(),
        };
        Ok(Output { logits: vec![logit], ..Output::default() })
    }

    fn activation_bytes(&self, _: &Graph) -> usize {
        0
    }

    fn describe(&self) -> String {
        "fake".into()
    }
}

impl Standby for Fake {
    fn load(&self) -> Result<Option<Box<dyn Backend>>> {
        self.compiler.wait();
        match self.conduct {
            Conduct::CannotCompile => Err(Error::Gpu("no compiler".into())),
            Conduct::Absent => Ok(None),
            _ => Ok(Some(Box::new(self.clone()))),
        }
    }

    fn give_up(&self, cause: &Error) {
        lock(&self.warnings).push(cause.to_string());
    }
}

fn auto(gpu: &Fake, long: Duration) -> Auto {
    Auto::new(Box::new(Fake::new(Conduct::Right)), Arc::new(gpu.clone()), long)
}

/// Runs ten pictures in turn, on a CPU that seems to take `cpu_rate` seconds a unit of work, and checks each result.
fn run_ten(auto: &Auto, cpu_rate: f64) {
    let model = Model::named("segment").unwrap();
    for level in 1..=10 {
        lock(&auto.state).cpu_rate = cpu_rate;
        let output = auto.run(model.graph(), &vec![level; model.input_size().area()], Extras::default());
        assert_eq!(output.unwrap().logits, [f32::from(level)]);
    }
}

/// Ten runs while the GPU compiles, and ten after its trial. Gives the GPU's runs, and the warnings.
fn long_job(conduct: Conduct, cpu_rate: f64) -> (usize, Vec<String>) {
    let gpu = Fake::new(conduct);
    let auto = auto(&gpu, Duration::ZERO);
    run_ten(&auto, cpu_rate);
    assert_eq!(gpu.runs(), 0);
    gpu.compiler.wait();
    while matches!(lock(&auto.state).phase, Phase::OnTrial) {
        std::thread::sleep(Duration::from_millis(1));
    }
    run_ten(&auto, cpu_rate);
    (gpu.runs(), lock(&gpu.warnings).clone())
}

const SLOW_CPU: f64 = 1.0;
const INSTANT_CPU: f64 = 0.0;

#[test]
fn a_short_job_never_opens_the_gpu() {
    let auto = auto(&Fake::new(Conduct::Right), Duration::from_hours(1));
    run_ten(&auto, SLOW_CPU);
    assert!(matches!(lock(&auto.state).phase, Phase::Unopened));
}

#[test]
fn a_right_gpu_takes_over_only_if_it_is_faster() {
    assert_eq!(long_job(Conduct::Right, SLOW_CPU), (TRIAL_RUNS + 10, Vec::new()));
    assert_eq!(long_job(Conduct::Right, INSTANT_CPU), (TRIAL_RUNS, Vec::new()));
}

#[test]
fn without_a_gpu_there_is_no_warning() {
    assert_eq!(long_job(Conduct::Absent, SLOW_CPU), (0, Vec::new()));
}

#[test]
fn a_failing_or_idle_gpu_leaves_the_job_to_the_cpu_with_one_warning() {
    for (conduct, runs, cause) in [
        (Conduct::CannotCompile, 0, "no compiler"),
        (Conduct::Idle, 1, "its results differ from the CPU's"),
        (Conduct::LostAfter(1), 2, "lost"),
        (Conduct::LostAfter(TRIAL_RUNS + 4), TRIAL_RUNS + 5, "lost"),
    ] {
        assert_eq!(long_job(conduct, SLOW_CPU), (runs, vec![format!("GPU failure: {cause}")]));
    }
}

#[test]
fn dropping_a_network_does_not_wait_for_the_compiler() {
    let gpu = Fake::new(Conduct::Right);
    run_ten(&auto(&gpu, Duration::ZERO), SLOW_CPU);
    assert!(is_trying_a_gpu());
    gpu.compiler.wait();
}

#[test]
fn the_cpu_takes_what_is_small_and_what_would_wait_in_the_gpus_queue() {
    let phase = Phase::Proven(Arc::new(Fake::new(Conduct::Right)), Pace { seconds: 1.0, work: 100.0 });
    let mut state = State { phase, cpu_rate: 0.035, cpu_work: 0.0, cpu_runs: 0.0, backlog: 0.0 };
    let booked = [20.0, 100.0, 100.0, 100.0, 100.0, 1000.0].map(|work| state.book_gpu(work).is_some());
    assert_eq!(booked, [false, true, true, true, false, true]);
}
