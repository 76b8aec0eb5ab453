//! What a model is, apart from its weights: its head, its preprocessing, its alphabet and its graph.

use image::GrayImage;
use serde::{Deserialize, Serialize};

use super::Alphabet;
use super::graph::{Graph, MAX_CHANNELS, is_name};
use crate::error::{Result, require};
use crate::picture;

/// What a network's outputs mean. It decides the task that runs it, and the loss that trains it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Head {
    /// For each pixel, background or a character of the alphabet.
    PixelClasses,
    /// For each column, through an LSTM, CTC's blank or a character of the alphabet.
    Ctc,
    /// For each pixel, background, the rim of a word's box or its core.
    WordRegions,
    /// For each pixel, the box, dots, angle and width of the Braille cell that it lies in.
    BrailleCells,
    /// For each pixel, the middle, height and direction of the line of text that it lies in.
    TextLines,
}

impl Head {
    /// The number of outputs, where no alphabet decides it.
    pub(crate) const fn fixed_outputs(self) -> Option<usize> {
        match self {
            Self::PixelClasses | Self::Ctc => None,
            Self::WordRegions => Some(3),
            Self::BrailleCells => Some(15),
            Self::TextLines => Some(9),
        }
    }

    /// The preprocessing that suits it: crops are standardised whole, and scenes locally.
    #[doc(hidden)]
    pub fn usual_preprocessing(self) -> Preprocessing {
        match self {
            Self::PixelClasses | Self::Ctc => Preprocessing::Global,
            Self::WordRegions | Self::BrailleCells | Self::TextLines => Preprocessing::Local,
        }
    }
}

/// How grey pixels become a network's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Preprocessing {
    /// Standardised by the whole picture's mean and deviation, with ink above its ground.
    Global,
    /// Each pixel is standardised by the mean and the contrast of its surroundings.
    Local,
}

impl Preprocessing {
    /// The input for [`Network::run`](crate::Network::run), row by row.
    pub fn apply(self, picture: &GrayImage) -> Vec<i8> {
        match self {
            _ if picture.is_empty() => Vec::new(),
            Self::Global => picture::standardise(picture),
            Self::Local => picture::standardise_locally(picture),
        }
    }
}

/// What a model is, apart from its weights. A recipe opens with the same keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// A short name: letters, digits, `-` and `_`.
    pub name: String,
    /// What the outputs mean.
    pub head: Head,
    /// How pixels become the input.
    pub preprocessing: Preprocessing,
    /// What the classes stand for. Empty where the head fixes that.
    #[serde(default)]
    pub alphabet: Alphabet,
    /// The blocks.
    pub graph: Graph,
}

impl Architecture {
    /// The number of outputs for each pixel or column.
    pub fn outputs(&self) -> usize {
        self.head.fixed_outputs().unwrap_or(self.alphabet.classes())
    }

    /// Checks the name, and that the graph and the alphabet suit the head.
    pub fn check(&self) -> Result<()> {
        require!(is_name(&self.name), "{:?} is not a model name: use letters, digits, - and _", self.name);
        let (channels, outputs) = (self.graph.output().channels, self.outputs());
        let characters = self.alphabet.classes() - 1;
        require!((2..=MAX_CHANNELS).contains(&outputs), "the alphabet has {characters} characters");
        require!(self.head.fixed_outputs().is_none() || characters == 0, "this head takes no alphabet");
        require!(
            (self.head == Head::Ctc) == self.graph.lstm().is_some(),
            "the head ctc and an LSTM go together"
        );
        require!(
            self.head == Head::Ctc || channels == outputs,
            "the last block has {channels} channels, for {outputs} classes"
        );
        Ok(())
    }
}
