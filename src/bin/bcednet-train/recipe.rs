//! A recipe file: the graph, the data and the schedule of one training run. See `docs/training.md`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::bits::WORD;
use bcednet::model::{Alphabet, Architecture, Graph, Head, Preprocessing};
use serde::{Deserialize, Serialize};

const BUILT_IN: [(&str, &str); 7] = [
    ("braille", include_str!("../../../assets/recipes/braille.toml")),
    ("handwriting", include_str!("../../../assets/recipes/handwriting.toml")),
    ("detector", include_str!("../../../assets/recipes/detector.toml")),
    ("reader", include_str!("../../../assets/recipes/reader.toml")),
    ("reader-wide", include_str!("../../../assets/recipes/reader-wide.toml")),
    ("paper", include_str!("../../../assets/recipes/paper.toml")),
    ("segment", include_str!("../../../assets/recipes/segment.toml")),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StatedRecipe")]
pub struct Recipe {
    pub name: String,
    pub head: Head,
    pub preprocessing: Preprocessing,
    pub alphabet: Alphabet,
    pub graph: Graph,
    pub data: Data,
    pub loss: Loss,
    pub schedule: Schedule,
}

/// A recipe as a file or a checkpoint holds it. One of format 1 states no head.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StatedRecipe {
    name: String,
    head: Option<Head>,
    preprocessing: Option<Preprocessing>,
    #[serde(default)]
    alphabet: Alphabet,
    graph: Graph,
    #[serde(default)]
    data: Data,
    #[serde(default)]
    loss: Loss,
    schedule: Schedule,
}

impl From<StatedRecipe> for Recipe {
    fn from(stated: StatedRecipe) -> Self {
        let StatedRecipe { name, head, preprocessing, alphabet, graph, data, loss, schedule } = stated;
        let Architecture { name, head, preprocessing: usual, alphabet, graph } = match head {
            Some(head) => {
                Architecture { name, head, preprocessing: head.usual_preprocessing(), alphabet, graph }
            }
            None => Architecture::from_format_1(name, alphabet, graph),
        };
        Self {
            name,
            head,
            preprocessing: preprocessing.unwrap_or(usual),
            alphabet,
            graph,
            data,
            loss,
            schedule,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Data {
    pub seed: u64,
    /// How many different words to render before repeating them. Without it, none repeats.
    pub distinct: Option<u64>,
    /// Folders of real crops or, for a detector, of photographs or Braille pages, under the data folder.
    pub crops: Vec<PathBuf>,
    /// Their share of the images.
    pub crop_share: f64,
    /// The share of the rendered text that is handwritten.
    pub handwriting: f64,
    /// Folders of scanned digits for it, under the data folder.
    pub digits: Vec<PathBuf>,
    /// Folders to report scores on, under the data folder.
    pub dev: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Loss {
    /// Blocks that get a classifier of their own in training.
    pub sides: Vec<String>,
    /// The weight of each side loss, beside the main one.
    pub side_weight: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub images: u64,
    pub batch: usize,
    /// Parts of a batch that run side by side, each with its own width and batch-norm statistics.
    #[serde(default = "one")]
    pub shards: usize,
    pub optimiser: Method,
    pub learning_rate: f64,
    pub decay: Decay,
    /// The share of the run over which weights and activations harden from floats into bits.
    #[serde(default)]
    pub hardening: f64,
    /// The share of the run, at its end, in which batch norm keeps the statistics that the model will have.
    #[serde(default)]
    pub frozen_norms: f64,
}

fn one() -> usize {
    1
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Adam,
    Adamax,
    Muon,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Decay {
    /// A short warm-up, then a straight line to zero.
    Linear,
    /// Multiplied by `factor` after each `every` images.
    Steps { factor: f64, every: u64 },
}

impl Schedule {
    pub fn shard_size(&self) -> usize {
        self.batch / self.shards
    }

    /// How binary the network is when the share `progress` of the run is done: 0 to 1.
    pub fn hardness(&self, progress: f64) -> f64 {
        if progress < self.hardening { progress / self.hardening } else { 1.0 }
    }

    /// The learning rate when the share `progress` of the run is done.
    pub fn rate(&self, progress: f64) -> f64 {
        self.learning_rate
            * match self.decay {
                Decay::Linear => (0.05 + progress / 0.02).min(1.0 - progress),
                Decay::Steps { factor, every } => {
                    factor.powf((progress * self.images as f64 / every as f64).floor())
                }
            }
    }
}

impl Recipe {
    /// Reads a built-in recipe by its name, or else a file.
    pub fn open(source: &Path) -> Result<Self> {
        let recipe = match BUILT_IN.iter().find(|(name, _)| source == Path::new(name)) {
            Some((_, text)) => Self::parse(text),
            None => bcednet::text::read(source).map_err(Into::into).and_then(|text| Self::parse(&text)),
        };
        recipe.with_context(|| source.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        toml::from_str::<Self>(text)?.checked()
    }

    pub fn checked(self) -> Result<Self> {
        self.architecture().check()?;
        let Self { graph, data, loss, schedule, .. } = &self;
        for side in &loss.sides {
            ensure!(graph.position(side).is_some(), "loss.sides names {side:?}, which is not a block");
        }
        ensure!(
            !matches!(self.head, Head::BrailleCells | Head::TextLines)
                || (loss.sides.is_empty() && data.dev.is_empty()),
            "a recipe for Braille or for lines takes no loss.sides or data.dev: score it with `bcednet eval`"
        );
        ensure!(self.head != Head::Ctc || loss.sides.is_empty(), "a reader's recipe takes no loss.sides");
        ensure!(loss.sides.is_empty() || loss.side_weight > 0.0, "loss.sides needs a loss.side_weight");
        ensure!((0.0..=1.0).contains(&data.crop_share), "data.crop_share must be 0 to 1");
        ensure!((0.0..=1.0).contains(&data.handwriting), "data.handwriting must be 0 to 1");
        ensure!(
            data.crops.is_empty() == (data.crop_share == 0.0),
            "data.crops and data.crop_share go together"
        );
        ensure!(data.distinct != Some(0), "data.distinct must be above 0");
        ensure!(
            schedule.images > 0 && schedule.learning_rate > 0.0,
            "images and learning_rate must be above 0"
        );
        ensure!(
            schedule.batch > 0 && schedule.batch.is_multiple_of(schedule.shards),
            "schedule.batch must be a positive multiple of schedule.shards"
        );
        ensure!(
            (0.0..1.0).contains(&schedule.hardening),
            "schedule.hardening must be 0 or more, and under 1"
        );
        ensure!(
            (0.0..1.0 - schedule.hardening).contains(&schedule.frozen_norms),
            "schedule.frozen_norms must be 0 or more, and leave room for the hardening"
        );
        if let Decay::Steps { factor, every } = schedule.decay {
            ensure!(
                factor > 0.0 && factor <= 1.0 && every > 0,
                "the decay needs 0 < factor ≤ 1 and every > 0"
            );
        }
        Ok(self)
    }

    pub fn architecture(&self) -> Architecture {
        Architecture {
            name: self.name.clone(),
            head: self.head,
            preprocessing: self.preprocessing,
            alphabet: self.alphabet.clone(),
            graph: self.graph.clone(),
        }
    }

    /// Multiplies the width of every block but one that gives scores, rounding up to whole words.
    pub fn scale_width(&mut self, factor: f64) -> Result<()> {
        let mut blocks = self.graph.blocks();
        for block in blocks.iter_mut().rev().skip(self.graph.lstm().is_none().into()) {
            block.channels = ((block.channels as f64 * factor).ceil() as u32 as usize).next_multiple_of(WORD);
        }
        self.graph = Graph::new(self.graph.input(), blocks, self.graph.lstm())?;
        Ok(())
    }
}
