//! A network as data: its graph, integer parameters, alphabet and file format.

mod alphabet;
mod block;
mod file;
mod graph;
mod layer;
mod lstm;
mod prediction;
mod prior;
mod random;
mod shipped;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use alphabet::Alphabet;
pub use block::{Block, Conv, Link, Node, Pool, Resample, Shortcut, Yield};
pub use graph::Graph;
pub(crate) use graph::MAX_SHORTCUTS;
pub use layer::{Affine, Filters, LINEAR_SHIFT, Layer, Norm, VALUE_BITS};
pub use lstm::{Dense, Lstm, LstmWeights};
pub use prediction::{MARGIN_BITS, Prediction};
pub use prior::Prior;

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

/// What a network is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// It labels a crop's pixels with their letters.
    Segment,
    /// It has an LSTM, and reads a line.
    Read,
    /// Its alphabet is [`Alphabet::REGIONS`], and it finds words.
    Detect,
    /// Its alphabet is [`Alphabet::CELLS`], and it finds Braille cells.
    Braille,
}

impl Architecture {
    /// What it is for.
    pub fn task(&self) -> Task {
        match self.graph.lstm() {
            Some(_) => Task::Read,
            None if self.alphabet.to_string().chars().eq(Alphabet::REGIONS) => Task::Detect,
            None if self.alphabet.to_string() == Alphabet::CELLS => Task::Braille,
            None => Task::Segment,
        }
    }

    /// Checks the name, and that the graph scores the alphabet's classes.
    pub fn check(&self) -> Result<()> {
        require!(is_name(&self.name), "{:?} is not a model name: use letters, digits, - and _", self.name);
        let (scored, classes) = (self.graph.output().channels, self.alphabet.classes());
        require!((2..=graph::MAX_CHANNELS).contains(&classes), "the alphabet has {} characters", classes - 1);
        require!(
            self.graph.lstm().is_some() || scored == classes,
            "the last block has {scored} channels, for {classes} classes"
        );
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
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    architecture: Architecture,
    layers: Vec<Layer>,
    head: Option<LstmWeights>,
    /// What a reader knows of its language.
    pub prior: Option<Prior>,
    /// Where the weights came from.
    pub provenance: Provenance,
}

impl Model {
    /// Checks a layer for each block, and a head if the graph has an LSTM.
    pub fn new(architecture: Architecture, layers: Vec<Layer>, head: Option<LstmWeights>) -> Result<Self> {
        architecture.check()?;
        let nodes = architecture.graph.nodes();
        require!(layers.len() == nodes.len(), "there are {} layers for {} blocks", layers.len(), nodes.len());
        nodes.iter().zip(&layers).try_for_each(|(node, layer)| layer.check(node))?;
        require!(head.is_some() == architecture.graph.lstm().is_some(), "an LSTM and a head go together");
        head.iter().try_for_each(|head| head.check(&architecture))?;
        Ok(Self { architecture, layers, head, prior: None, provenance: Provenance::default() })
    }

    /// The model's short name.
    pub fn name(&self) -> &str {
        &self.architecture.name
    }

    /// What it is for.
    pub fn task(&self) -> Task {
        self.architecture.task()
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

    /// The float layers of a model that reads columns.
    pub fn lstm_weights(&self) -> Option<&LstmWeights> {
        self.head.as_ref()
    }

    /// Fractional bits of the last block's scores: a logit is `score / 2^score_bits`.
    pub fn score_bits(&self) -> u32 {
        match &self.layers[self.layers.len() - 1].norm {
            Norm::Affine(affine) => affine.shift,
            Norm::Thresholds(_) => unreachable!("the last layer was checked to be affine"),
        }
    }
}
