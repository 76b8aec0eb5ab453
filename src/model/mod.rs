//! A network as data: its graph, integer parameters, alphabet and file format.

mod alphabet;
mod file;
mod graph;
mod layer;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use alphabet::Alphabet;
pub(crate) use graph::MAX_SHORTCUTS;
pub use graph::{Block, Conv, Graph, Link, Node, Resample, Shortcut, Yield};
pub use layer::{Affine, Filters, LINEAR_SHIFT, Layer, Norm, VALUE_BITS};

use crate::error::{Result, require};

/// What a model is, apart from its weights. A recipe opens with the same three keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// A short name: letters, digits, `-` and `_`.
    pub name: String,
    /// What the classes stand for.
    pub alphabet: Alphabet,
    /// The blocks.
    pub graph: Graph,
}

impl Architecture {
    /// Checks the name, and that the graph scores the alphabet's classes.
    pub fn check(&self) -> Result<()> {
        require!(is_name(&self.name), "{:?} is not a model name: use letters, digits, - and _", self.name);
        let (scored, classes) = (self.graph.output().channels, self.alphabet.classes());
        require!(scored == classes, "the last block has {scored} channels, for {classes} classes");
        Ok(())
    }
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
}

/// Where a model's weights came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The number of images that it was trained on; 0 for random weights.
    pub images: u64,
    /// Data, schedule and scores, in words.
    pub notes: BTreeMap<String, String>,
}

/// A network ready to run. Every `Model` has been checked in full: no input can make it overflow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    architecture: Architecture,
    layers: Vec<Layer>,
    /// Where the weights came from.
    pub provenance: Provenance,
}

impl Model {
    /// Checks one layer for each block against the graph.
    pub fn new(architecture: Architecture, layers: Vec<Layer>, provenance: Provenance) -> Result<Self> {
        architecture.check()?;
        let nodes = architecture.graph.nodes();
        require!(layers.len() == nodes.len(), "there are {} layers for {} blocks", layers.len(), nodes.len());
        nodes.iter().zip(&layers).try_for_each(|(node, layer)| layer.check(node))?;
        Ok(Self { architecture, layers, provenance })
    }

    /// The model's short name.
    pub fn name(&self) -> &str {
        &self.architecture.name
    }

    /// The blocks.
    pub fn graph(&self) -> &Graph {
        &self.architecture.graph
    }

    /// What the classes stand for.
    pub fn alphabet(&self) -> &Alphabet {
        &self.architecture.alphabet
    }

    /// Each block with its parameters.
    pub fn blocks(&self) -> impl Iterator<Item = (&Node, &Layer)> {
        self.graph().nodes().iter().zip(&self.layers)
    }

    /// Fractional bits of the scores: a logit is `score / 2^score_bits`.
    pub fn score_bits(&self) -> u32 {
        match &self.layers[self.layers.len() - 1].norm {
            Norm::Affine(affine) => affine.shift,
            Norm::Thresholds(_) => unreachable!("the last layer was checked to be affine"),
        }
    }
}
