//! From logits to log-probabilities.

/// The maximum, taken in lanes, which vectorises.
pub(crate) fn largest(numbers: &[f32]) -> f32 {
    let (runs, rest) = numbers.as_chunks::<8>();
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let lanes =
        runs.iter().fold([f32::MIN; 8], |best, run| std::array::from_fn(|at| larger(best[at], run[at])));
    lanes.iter().chain(rest).copied().fold(f32::MIN, larger)
}

pub(crate) fn log_softmax(logits: &mut [f32]) {
    let best = largest(logits);
    // Classes this far behind add nothing to an f32 sum, and they are nearly all of them.
    let total: f32 =
        logits.iter().filter(|&&logit| logit > best - 16.0).map(|logit| (logit - best).exp()).sum();
    let level = best + total.ln();
    logits.iter_mut().for_each(|logit| *logit -= level);
}
