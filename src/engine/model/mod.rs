//! A network as data: its graph, integer parameters, alphabet and file format.

mod alphabet;
mod architecture;
mod block;
#[doc(hidden)]
pub mod container;
mod file;
mod gates;
mod graph;
mod layer;
mod lstm;
mod migrate;
mod prediction;
mod prior;
mod random;
mod shipped;

use std::collections::BTreeMap;

pub use alphabet::Alphabet;
pub use architecture::{Head, Preprocessing};
pub(crate) use gates::lstm_step;
pub(crate) use graph::MAX_SHORTCUTS;
pub(crate) use lstm::logit;
pub(crate) use prediction::MARGIN_BITS;
pub use prediction::Prediction;
use serde::{Deserialize, Serialize};
#[doc(hidden)]
pub use {
    architecture::Architecture,
    block::{Block, Conv, Link, Node, Pool, Resample, Shortcut, Yield},
    graph::{Graph, Lstm},
    layer::{Affine, Filters, LINEAR_SHIFT, Layer, Norm, VALUE_BITS},
    lstm::{Dense, FloatDense, LstmWeights},
    prior::Prior,
};

use crate::error::{Result, require};
use crate::geometry::Size;

/// Where a model's weights came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The number of images that it was trained on; 0 for random weights.
    pub images: u64,
    /// Data, schedule and scores, in words.
    pub notes: BTreeMap<String, String>,
}

/// A network ready to run. Every `Model` has been checked in full: no input can make it overflow.
#[derive(Clone, PartialEq)]
pub struct Model {
    architecture: Architecture,
    layers: Vec<Layer>,
    lstm_weights: Option<LstmWeights>,
    /// What a reader knows of its language.
    #[doc(hidden)]
    pub prior: Option<Prior>,
    /// Where the weights came from.
    pub provenance: Provenance,
}

impl Model {
    /// Checks a layer for each block, and a head's weights if the graph has an LSTM.
    #[doc(hidden)]
    pub fn new(
        architecture: Architecture,
        layers: Vec<Layer>,
        lstm_weights: Option<LstmWeights>,
    ) -> Result<Self> {
        architecture.check()?;
        let nodes = architecture.graph.nodes();
        require!(layers.len() == nodes.len(), "there are {} layers for {} blocks", layers.len(), nodes.len());
        nodes.iter().zip(&layers).try_for_each(|(node, layer)| layer.check(node))?;
        require!(
            lstm_weights.is_some() == architecture.graph.lstm().is_some(),
            "an LSTM and its weights go together"
        );
        lstm_weights.iter().try_for_each(|lstm_weights| lstm_weights.check(&architecture))?;
        Ok(Self { architecture, layers, lstm_weights, prior: None, provenance: Provenance::default() })
    }

    /// The model's short name.
    pub fn name(&self) -> &str {
        &self.architecture.name
    }

    /// What its outputs mean.
    pub fn head(&self) -> Head {
        self.architecture.head
    }

    /// How pixels become its input.
    pub fn preprocessing(&self) -> Preprocessing {
        self.architecture.preprocessing
    }

    /// The size of the pictures that it was trained on.
    pub fn input_size(&self) -> Size {
        self.graph().input()
    }

    /// The number of outputs for each pixel or column.
    pub fn outputs(&self) -> usize {
        self.architecture.outputs()
    }

    /// The blocks.
    #[doc(hidden)]
    pub fn graph(&self) -> &Graph {
        &self.architecture.graph
    }

    /// What the classes stand for. Empty where the head fixes that.
    pub fn alphabet(&self) -> &Alphabet {
        &self.architecture.alphabet
    }

    /// Each block with its parameters.
    #[doc(hidden)]
    pub fn blocks(&self) -> impl Iterator<Item = (&Node, &Layer)> {
        self.graph().nodes().iter().zip(&self.layers)
    }

    /// The head of a model that reads columns.
    #[doc(hidden)]
    pub fn lstm_weights(&self) -> Option<&LstmWeights> {
        self.lstm_weights.as_ref()
    }

    /// Fractional bits of the last block's scores: a logit is `score / 2^score_bits`.
    #[doc(hidden)]
    pub fn score_bits(&self) -> u32 {
        match &self.layers[self.layers.len() - 1].norm {
            Norm::Affine(affine) => affine.shift,
            Norm::Thresholds(_) => unreachable!("the last layer was checked to be affine"),
        }
    }
}

/// Without the weights, which run to megabytes.
impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("name", &self.name())
            .field("head", &self.head())
            .finish_non_exhaustive()
    }
}
