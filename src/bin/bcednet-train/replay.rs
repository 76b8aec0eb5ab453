//! Data echoing (Choi et al., 2019): while the renderer lags behind a GPU, earlier batches are shown again.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvError, TryRecvError};

use crate::batch::Batch;

/// The batches of a run, each as its shards.
pub struct Replay {
    rendered: Receiver<Vec<Batch>>,
    /// The one that was shown longest ago is first.
    kept: VecDeque<Vec<Batch>>,
    kept_bytes: usize,
    most_bytes: usize,
    /// How many times a batch has been shown again.
    pub repeats: u64,
}

fn bytes(shards: &[Batch]) -> usize {
    shards.iter().map(Batch::bytes).sum()
}

impl Replay {
    /// With no bytes to keep batches in, it always waits for a new one.
    pub fn new(rendered: Receiver<Vec<Batch>>, most_bytes: usize) -> Self {
        Self { rendered, kept: VecDeque::new(), kept_bytes: 0, most_bytes, repeats: 0 }
    }

    pub fn next(&mut self) -> Result<Vec<Batch>, RecvError> {
        let shards = match self.rendered.try_recv() {
            Ok(shards) => shards,
            Err(TryRecvError::Empty) if let Some(shards) = self.oldest() => {
                self.repeats += 1;
                shards
            }
            Err(_) => self.rendered.recv()?,
        };
        self.kept_bytes += bytes(&shards);
        self.kept.push_back(shards.iter().map(Batch::share).collect());
        while self.kept_bytes > self.most_bytes {
            self.oldest();
        }
        Ok(shards)
    }

    fn oldest(&mut self) -> Option<Vec<Batch>> {
        self.kept.pop_front().inspect(|shards| self.kept_bytes -= bytes(shards))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use tch::Tensor;

    use super::*;

    #[test]
    fn new_batches_come_first_and_those_that_fit_then_take_turns() {
        let batch = |number: i8| {
            let [pictures, labels] = [(); 2].map(|()| Tensor::from_slice(&[number]));
            vec![Batch { pictures, labels, texts: Vec::new() }]
        };
        let (sender, rendered) = channel();
        let mut replay = Replay::new(rendered, 2 * bytes(&batch(0)));
        (1..=3).for_each(|number| sender.send(batch(number)).unwrap());
        let shown = [(); 6].map(|()| replay.next().unwrap()[0].pictures.int64_value(&[0]));
        assert_eq!((shown, replay.repeats), ([1, 2, 3, 2, 3, 2], 3));
        drop(sender);
        assert!(replay.next().is_err());
    }
}
