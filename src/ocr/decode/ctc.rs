//! A reader's output: log-probabilities for each column, and the likeliest path through them.

use std::ops::Range;

use crate::task::{largest, log_softmax};

/// For each step along a line, the log-probability of each class. Class 0 is CTC's blank.
#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    classes: usize,
    values: Vec<f32>,
}

/// One character of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Emission {
    /// Its class.
    pub class: u16,
    /// The steps that emit it.
    pub steps: Range<usize>,
}

impl Columns {
    /// Takes the softmax of each run of `classes` logits.
    pub fn from_logits(mut logits: Vec<f32>, classes: usize) -> Self {
        logits.chunks_mut(classes).for_each(log_softmax);
        Self { classes, values: logits }
    }

    /// The log-probabilities, a step at a time.
    pub fn steps(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.classes)
    }

    /// Moves each class's probability to the class that `targets` names for it, and drops the rest.
    pub(super) fn restrict(&mut self, targets: &[Option<u16>]) {
        /// Keeps a step whose likely classes were all dropped from looking certain.
        const DOUBT: f32 = 0.002;
        const MIN_KEPT: f32 = 0.3;
        let mut kept = vec![0.0f32; self.classes];
        for step in self.values.chunks_mut(self.classes) {
            kept.fill(0.0);
            for (target, logarithm) in targets.iter().zip(&*step) {
                target.iter().for_each(|&target| kept[usize::from(target)] += logarithm.exp());
            }
            let total: f32 = kept.iter().sum();
            let scale = (total / (total + DOUBT)).max(MIN_KEPT) / total.max(f32::MIN_POSITIVE);
            step.iter_mut().zip(&kept).for_each(|(logarithm, kept)| *logarithm = (kept * scale).ln());
        }
    }

    /// The likeliest class at each step, with repeats joined and blanks dropped.
    pub fn best_path(&self) -> Vec<Emission> {
        let mut path: Vec<Emission> = Vec::new();
        for (at, step) in self.steps().enumerate() {
            let best = largest(step);
            let class = step.iter().position(|&logarithm| logarithm == best).unwrap_or(0) as u16;
            match path.last_mut() {
                Some(last) if last.class == class && last.steps.end == at => last.steps.end += 1,
                _ if class != 0 => path.push(Emission { class, steps: at..at + 1 }),
                _ => {}
            }
        }
        path
    }
}
