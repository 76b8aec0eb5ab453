//! What the back ends share: fused steps with their buffers' lifetimes, kernel-ready parameters, and the
//! trait that runs them.

mod lower;
mod steps;

use std::time::Duration;

pub(crate) use lower::{Lowered, Norms, Weights};
pub(crate) use steps::{Plan, Step, TensorKind};

use crate::engine::model::{Graph, Prediction};
use crate::error::Result;

/// How binary convolutions are computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// XNOR and popcount on packed bits.
    #[default]
    Xnor,
    /// The paper's baseline: the same weights and activations as ±1 in f32. It gives the same results.
    Float,
}

/// What a run returns besides its predictions or logits. Later releases add fields, so end a literal with
/// `..Extras::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    /// Each pixel's logits, from a network that labels pixels.
    pub logits: bool,
    /// The time that each block took.
    pub profile: bool,
}

/// What a network gives for a batch, image after image.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// From a network that labels pixels: one for each, row by row.
    pub predictions: Vec<Prediction>,
    /// The logit of each class: for each column from a network with an LSTM, and otherwise for each pixel if
    /// they were asked for.
    pub logits: Vec<f32>,
    /// If asked for: where the time went.
    pub profile: Option<Profile>,
}

/// The time that a batch spent in each block, and then in the LSTM if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// In the graph's order.
    pub stages: Vec<Duration>,
    /// Whether the times are a GPU's timestamps, and not wall time.
    pub timestamps: bool,
}

impl Output {
    /// Room for the results of `images` images.
    pub(crate) fn zeroed(graph: &Graph, classes: usize, images: usize, extras: Extras) -> Self {
        let size = graph.output().size;
        let (pixels, columns) =
            if graph.lstm().is_some() { (0, images * size.width) } else { (images * size.area(), 0) };
        Self {
            predictions: bytemuck::zeroed_vec(pixels),
            logits: vec![0.0; if extras.logits { pixels + columns } else { columns } * classes],
            profile: None,
        }
    }
}

/// One model, resident on one device.
pub(crate) trait Backend: Send + Sync {
    /// Runs one or more whole pictures through `graph`, which is the model's at their size.
    fn run(&self, graph: &Graph, pictures: &[i8], extras: Extras) -> Result<Output>;

    /// The bytes of activations that each image in flight takes.
    fn activation_bytes(&self, graph: &Graph) -> usize;

    /// The variant of the kernels in use.
    fn describe(&self) -> String;
}
