//! A reader's float layers: a projection, a bidirectional LSTM and a classifier, over the last block's columns.

use half::f16;

use super::{Architecture, Lstm};
use crate::error::{Result, require};

/// A fully connected layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    /// A row for each input, with a weight for each output.
    pub weights: Vec<f16>,
    /// One for each output.
    pub biases: Vec<f16>,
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
}

/// The parameters of a reader's float layers.
#[derive(Clone, Debug, PartialEq)]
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
            require!(
                dense.biases.len() == outputs && dense.weights.len() == inputs * outputs,
                "lstm.{name}: the weights do not fit the graph"
            );
            let finite = |all: &[f16]| all.iter().fold(true, |finite, weight| finite & weight.is_finite());
            require!(finite(&dense.weights) && finite(&dense.biases), "lstm.{name}: a weight is not finite");
        }
        Ok(())
    }
}
