//! From logits to log-probabilities.

/// The maximum, taken in lanes, which vectorises.
pub(crate) fn largest(numbers: &[f32]) -> f32 {
    let (runs, rest) = numbers.as_chunks::<8>();
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let lanes =
        runs.iter().fold([f32::MIN; 8], |best, run| std::array::from_fn(|at| larger(best[at], run[at])));
    lanes.iter().chain(rest).copied().fold(f32::MIN, larger)
}

/// For `x` up to 0, within a few parts in a million. It vectorises, which a call to `exp` does not.
fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let power = if x > -60.0 { x } else { -60.0 } * std::f32::consts::LOG2_E;
    let whole = power + ROUNDER;
    let rest = (power - (whole - ROUNDER)) * std::f32::consts::LN_2;
    let series =
        1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

pub(crate) fn log_softmax(logits: &mut [f32]) {
    let best = largest(logits);
    let (runs, rest) = logits.as_chunks::<8>();
    let lanes =
        runs.iter().fold([0.0; 8], |sums, run| std::array::from_fn(|at| sums[at] + exp(run[at] - best)));
    let total: f32 = lanes.into_iter().chain(rest.iter().map(|logit| exp(logit - best))).sum();
    let level = best + total.ln();
    logits.iter_mut().for_each(|logit| *logit -= level);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_probabilities_follow_the_definition() {
        for classes in [1, 7, 8, 29, 283] {
            let logits = Vec::from_iter((0..classes).map(|at| (at * 37 % 101) as f32 * 0.83 - 70.0));
            let level = logits.iter().map(|&logit| f64::from(logit).exp()).sum::<f64>().ln();
            let mut found = logits.clone();
            log_softmax(&mut found);
            assert!(
                found.iter().zip(logits).all(|(found, logit)| (found - logit + level as f32).abs() < 2e-5)
            );
        }
    }
}
