//! A reader's head: a projection, a bidirectional LSTM and a classifier, over the last block's columns.
//! Weights have 8 bits and activations 16.

use super::{Architecture, Lstm, VALUE_BITS};
use crate::error::{Error, Result, require};

/// Fractional bits of the head's features, gates, states and logits.
const ACTIVATION_BITS: u32 = 8;
const MAX_SHIFT: u32 = 30;

/// A fully connected layer. An output is its bias and its products added up, shifted right and saturated to 16 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dense {
    /// A row for each input, with a weight for each output.
    pub weights: Vec<i8>,
    /// One for each output.
    pub biases: Vec<i32>,
    /// One for each output.
    pub shifts: Vec<u32>,
}

/// A fully connected layer as it is trained.
#[derive(Clone, Debug, PartialEq)]
pub struct FloatDense {
    /// A row for each input, with a weight for each output.
    pub weights: Vec<f32>,
    /// One for each output.
    pub biases: Vec<f32>,
}

/// Whether a sum stays within 32 bits on any input, given the total magnitude of its weights.
fn sum_fits(magnitude: f64, bias: f64) -> bool {
    magnitude * 32768.0 + bias.abs() <= i32::MAX.into()
}

impl Dense {
    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.outputs()
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// For each output, the total magnitude of its weights.
    fn magnitudes(&self) -> Vec<u32> {
        let mut totals = vec![0; self.outputs()];
        for row in self.weights.chunks(self.outputs()) {
            totals.iter_mut().zip(row).for_each(|(total, weight)| *total += u32::from(weight.unsigned_abs()));
        }
        totals
    }

    /// Each output takes the largest shift at which its weights and its sum fit. `None` if one has none.
    fn quantise(float: &FloatDense, input_bits: u32) -> Option<Self> {
        let outputs = float.biases.len();
        let mut dense =
            Self { weights: vec![0; float.weights.len()], biases: Vec::new(), shifts: Vec::new() };
        for (output, &bias) in float.biases.iter().enumerate() {
            let (shift, weights, bias) = (0..=MAX_SHIFT).rev().find_map(|shift| {
                let unit = (1u64 << (shift + ACTIVATION_BITS)) as f64;
                let scaled =
                    move |weight: &f32| (f64::from(*weight) * unit / f64::from(1 << input_bits)).round();
                let weights = float.weights.iter().skip(output).step_by(outputs).map(scaled);
                // The added half makes the shift round to the nearest.
                let bias = (f64::from(bias) * unit).round() + f64::from(1 << shift >> 1);
                let fits = weights.clone().all(|weight| weight.abs() <= 127.0)
                    && sum_fits(weights.clone().map(f64::abs).sum(), bias);
                fits.then_some((shift, weights, bias))
            })?;
            let places = dense.weights.iter_mut().skip(output).step_by(outputs);
            places.zip(weights).for_each(|(place, weight)| *place = weight as i8);
            dense.biases.push(bias as i32);
            dense.shifts.push(shift);
        }
        Some(dense)
    }
}

/// The parameters of a reader's head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LstmWeights {
    /// From a column's values, top row first, to features. A ReLU follows.
    pub project: Dense,
    /// Rightward, then leftward: from the features and the previous hidden state to the input, forget, cell
    /// and output gates, in that order.
    pub directions: [Dense; 2],
    /// From the features and both hidden states to logits.
    pub classify: Dense,
}

impl LstmWeights {
    /// The names of [`layers`](Self::layers).
    pub const NAMES: [&str; 4] = ["project", "rightward", "leftward", "classify"];

    /// Rounds trained layers, which are in the order of [`NAMES`](Self::NAMES).
    pub fn quantise(layers: &[FloatDense; 4]) -> Result<Self> {
        let dense = |at: usize, input_bits| {
            Dense::quantise(&layers[at], input_bits).ok_or_else(|| {
                Error::Model(format!("lstm.{}: a weight is not finite, or too large", Self::NAMES[at]))
            })
        };
        Ok(Self {
            project: dense(0, VALUE_BITS)?,
            directions: [dense(1, ACTIVATION_BITS)?, dense(2, ACTIVATION_BITS)?],
            classify: dense(3, ACTIVATION_BITS)?,
        })
    }

    /// The inputs and outputs of each of the [`layers`](Self::layers), if the graph has an LSTM.
    pub fn shapes(architecture: &Architecture) -> Option<[[usize; 2]; 4]> {
        let (Lstm { features, hidden }, columns) = (architecture.graph.lstm()?, architecture.graph.output());
        let direction = [features + hidden, 4 * hidden];
        let classify = [features + 2 * hidden, architecture.outputs()];
        Some([[columns.size.height * columns.channels, features], direction, direction, classify])
    }

    /// The layers, in the order in which they run.
    pub fn layers(&self) -> [&Dense; 4] {
        [&self.project, &self.directions[0], &self.directions[1], &self.classify]
    }

    pub(super) fn check(&self, architecture: &Architecture) -> Result<()> {
        let shapes = Self::shapes(architecture).into_iter().flatten();
        for ((name, dense), [inputs, outputs]) in Self::NAMES.iter().zip(self.layers()).zip(shapes) {
            let Dense { weights, biases, shifts } = dense;
            require!(
                [weights.len(), biases.len(), shifts.len()] == [inputs * outputs, outputs, outputs],
                "lstm.{name}: the weights do not fit the graph"
            );
            require!(
                shifts.iter().all(|&shift| shift <= MAX_SHIFT),
                "lstm.{name}: a shift is over {MAX_SHIFT}"
            );
            let fits = |(magnitude, &bias): (u32, &i32)| sum_fits(magnitude.into(), bias.into());
            require!(dense.magnitudes().into_iter().zip(biases).all(fits), "lstm.{name}: a sum can overflow");
        }
        Ok(())
    }
}

/// An output of the classifier as a logit, which is exact.
#[inline(always)]
pub(crate) fn logit(output: i16) -> f32 {
    f32::from(output) / (1 << ACTIVATION_BITS) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_output_is_scaled_to_fill_eight_bits() {
        let float = FloatDense { weights: vec![0.75, 0.0, -0.25, 3.0], biases: vec![1.0, -0.5] };
        // 0.75 is 96 / 2^7, and 3 is 96 / 2^5.
        let (weights, biases) = (vec![96, 0, -32, 96], vec![256 * 128 + 64, -128 * 32 + 16]);
        assert_eq!(Dense::quantise(&float, 8), Some(Dense { weights, biases, shifts: vec![7, 5] }));
    }

    #[test]
    fn a_long_sum_gives_up_bits_so_that_it_cannot_overflow() {
        let float = FloatDense { weights: vec![1.0; 8192], biases: vec![0.0] };
        assert_eq!(Dense::quantise(&float, 8).unwrap().weights[0], 4);
    }

    #[test]
    fn what_no_scale_can_hold_is_refused() {
        for (weight, bias) in [(f32::NAN, 0.0), (0.0, f32::NAN), (f32::INFINITY, 0.0), (200.0, 0.0)] {
            assert_eq!(Dense::quantise(&FloatDense { weights: vec![weight], biases: vec![bias] }, 8), None);
        }
    }
}
