//! Gathers the batches of many callers into few submissions.
//!
//! A caller queues its batches, and then runs the other jobs that wait in its pool of threads, which queue theirs: a
//! picture's tiles, its lines of every width, and those of the next pictures. A caller that finds no more jobs, or
//! enough work in the queue, leads: it submits for everyone. Nothing waits for work that has yet to arrive.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::engine::lock;
use crate::error::{Error, Result};

/// One submission is prepared or read back while the other runs. It bounds the leaders, and each one's submissions.
const IN_FLIGHT: usize = 2;
/// The most callers that wait on one thread's stack.
const DEEPEST: usize = 32;
/// A caller starts no other job after this long, since the device is idle while jobs bring no batches.
const LINGER: Duration = Duration::from_millis(5);

thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });

/// A batch's share of what one submission may hold, above 0 and up to 1.
pub trait Load {
    fn load(&self) -> f64;
}

/// What runs the batches.
pub trait Submitter<B, R> {
    type Running;

    fn start(&self, batches: &[B]) -> Result<Self::Running>;

    /// Waits, and gives a result for each batch.
    fn finish(&self, running: Self::Running) -> Result<Vec<R>>;
}

/// An error goes to many callers, so it travels as text.
type ReplyTo<R> = Sender<Result<R, String>>;

struct Queue<B, R> {
    waiting: VecDeque<(B, ReplyTo<R>)>,
    /// How many batches have ever left it.
    taken: usize,
    leaders: usize,
}

pub struct Gatherer<B, R> {
    queue: Mutex<Queue<B, R>>,
    changed: Condvar,
}

impl<B, R> Default for Gatherer<B, R> {
    fn default() -> Self {
        Self {
            queue: Queue { waiting: VecDeque::new(), taken: 0, leaders: 0 }.into(),
            changed: Condvar::new(),
        }
    }
}

/// Gives up a leader's place, even in a panic.
struct Leading<'a, B, R>(&'a Gatherer<B, R>);

impl<B, R> Drop for Leading<'_, B, R> {
    fn drop(&mut self) {
        lock(&self.0.queue).leaders -= 1;
        self.0.changed.notify_all();
    }
}

impl<B: Load, R> Gatherer<B, R> {
    /// A result for each batch, in order.
    pub fn run(&self, batches: Vec<B>, submitter: &impl Submitter<B, R>) -> Result<Vec<R>> {
        let (senders, replies): (Vec<_>, Vec<Receiver<_>>) = batches.iter().map(|_| channel()).unzip();
        let end = {
            let mut queue = lock(&self.queue);
            queue.waiting.extend(batches.into_iter().zip(senders));
            queue.taken + queue.waiting.len()
        };
        let (depth, start) = (DEPTH.replace(DEPTH.get() + 1), Instant::now());
        while depth < DEEPEST && self.has_room(end) {
            if rayon::yield_now() != Some(rayon::Yield::Executed) || start.elapsed() > LINGER {
                break;
            }
        }
        DEPTH.set(depth);
        self.lead(end, submitter);
        let receive = |reply: Receiver<_>| reply.recv().unwrap_or(Err("the submission was abandoned".into()));
        replies.into_iter().map(|reply| receive(reply).map_err(Error::Gpu)).collect()
    }

    /// Whether the batches before `end` still wait, in a submission that could take more.
    fn has_room(&self, end: usize) -> bool {
        let queue = lock(&self.queue);
        queue.taken < end && queue.waiting.iter().map(|(batch, _)| batch.load()).sum::<f64>() < 1.0
    }

    /// The next submission's batches, unless all those before `end` have left.
    fn take(&self, end: usize) -> Option<(Vec<B>, Vec<ReplyTo<R>>)> {
        let (mut queue, mut load) = (lock(&self.queue), 0.0);
        if queue.taken >= end {
            return None;
        }
        let fits = |(batch, _): &&(B, _)| {
            load += batch.load();
            load <= 1.0
        };
        let count = queue.waiting.iter().take_while(fits).count().max(1);
        queue.taken += count;
        self.changed.notify_all();
        Some(queue.waiting.drain(..count).unzip())
    }

    /// Returns when the batches before `end` have all left the queue, and those that this caller took are done.
    fn lead(&self, end: usize, submitter: &impl Submitter<B, R>) {
        let must_wait = |queue: &mut Queue<B, R>| queue.taken < end && queue.leaders >= IN_FLIGHT;
        self.changed
            .wait_while(lock(&self.queue), must_wait)
            .unwrap_or_else(PoisonError::into_inner)
            .leaders += 1;
        let (_leading, mut running) = (Leading(self), VecDeque::new());
        loop {
            while running.len() < IN_FLIGHT
                && let Some((batches, senders)) = self.take(end)
            {
                running.push_back((submitter.start(&batches), senders));
            }
            let Some((started, senders)) = running.pop_front() else { return };
            // A caller that has met an error no longer listens.
            match started.and_then(|started| submitter.finish(started)) {
                Ok(results) => senders.iter().zip(results).for_each(|(to, result)| drop(to.send(Ok(result)))),
                Err(error) => {
                    let cause = if let Error::Gpu(cause) = error { cause } else { error.to_string() };
                    senders.iter().for_each(|to| drop(to.send(Err(cause.clone()))));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rayon::prelude::*;

    use super::*;

    /// A number, and its load in 64ths.
    type Batch = (usize, u8);

    impl Load for Batch {
        fn load(&self) -> f64 {
            f64::from(self.1) / 64.0
        }
    }

    /// Doubles numbers, and fails a submission that holds `fault`.
    #[derive(Default)]
    struct Doubler {
        fault: Option<usize>,
        submissions: Mutex<Vec<Vec<Batch>>>,
    }

    impl Submitter<Batch, usize> for Doubler {
        type Running = Vec<Batch>;

        fn start(&self, batches: &[Batch]) -> Result<Vec<Batch>> {
            lock(&self.submissions).push(batches.into());
            Ok(batches.into())
        }

        fn finish(&self, batches: Vec<Batch>) -> Result<Vec<usize>> {
            if batches.iter().any(|batch| Some(batch.0) == self.fault) {
                return Err(Error::Gpu("lost".into()));
            }
            Ok(batches.iter().map(|batch| 2 * batch.0).collect())
        }
    }

    /// Caller `n` brings the numbers from `10 * n`, with these loads.
    fn run(threads: usize, callers: &[Vec<u8>], doubler: &Doubler) -> Vec<Result<Vec<usize>>> {
        let gatherer = Gatherer::default();
        let call = |(caller, loads): (usize, &Vec<u8>)| {
            gatherer.run((10 * caller..).zip(loads.iter().copied()).collect(), doubler)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| callers.par_iter().enumerate().with_max_len(1).map(call).collect())
    }

    #[test]
    fn one_thread_sends_the_batches_of_a_parallel_loop_together() {
        let doubler = Doubler::default();
        run(1, &vec![vec![1]; 20], &doubler);
        assert_eq!(Vec::from_iter(lock(&doubler.submissions).iter().map(Vec::len)), [20]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn each_caller_gets_its_own_results_or_the_error_of_its_submission(
            threads in 1..6usize,
            callers in prop::collection::vec(prop::collection::vec(prop_oneof![1..3u8, 1..=64u8], 1..4), 1..120),
            fault in prop::option::of(0..12usize),
        ) {
            let doubler = Doubler { fault: fault.map(|caller| 10 * caller), ..Doubler::default() };
            let results = run(threads, &callers, &doubler);
            let submissions = lock(&doubler.submissions);
            prop_assert_eq!(submissions.concat().len(), callers.concat().len());
            prop_assert!(submissions.iter().all(|batches| batches.iter().map(Load::load).sum::<f64>() <= 1.0));
            let failed = submissions.iter().find(|batches| batches.iter().any(|batch| Some(batch.0) == doubler.fault));
            for (caller, (result, loads)) in results.into_iter().zip(&callers).enumerate() {
                let has_failed = failed.into_iter().flatten().any(|batch| batch.0 / 10 == caller);
                let doubled = Vec::from_iter((10 * caller..).take(loads.len()).map(|number| 2 * number));
                prop_assert_eq!(result.ok(), (!has_failed).then_some(doubled));
            }
        }
    }
}
