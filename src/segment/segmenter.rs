//! B-CEDNet: a character class for every pixel of a word crop, and the word that they spell.

use rayon::prelude::*;

use super::spell::{Spelling, spell};
use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras, Network};
use crate::error::{Error, Result};
use crate::picture::{self, AsGrey};
use crate::task::{self, ClassMap, log_softmax};

/// A crop as the network takes it. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct Crop(Vec<i8>);

/// What B-CEDNet makes of a crop.
#[derive(Clone, Debug, PartialEq)]
pub struct Segmentation {
    /// The word, or nothing.
    pub text: String,
    /// 0 to 1.
    pub confidence: f32,
    /// Each pixel's class. The crop is stretched to the map's size.
    pub map: ClassMap,
    /// If asked for: by row, column and class.
    pub probabilities: Vec<f32>,
}

/// Labels the pixels of word crops.
///
/// ```
/// use bcednet::{Engine, Options, Segmenter, picture};
///
/// let task = Segmenter::new(&Engine::new(Options::default())?)?;
/// let found = task.segment(&picture::open("assets/samples/word.png")?)?;
/// assert_eq!(found.text, "company");
/// # Ok::<(), bcednet::Error>(())
/// ```
pub struct Segmenter {
    network: Network,
    /// Whether to fill in [`Segmentation::probabilities`], which are a hundred times the map's size.
    pub probabilities: bool,
}

impl Segmenter {
    /// With the embedded model, `segment`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("segment")?)
    }

    /// With any trained model that labels pixels.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        Ok(Self { network: task::load(engine, model, Head::PixelClasses)?, probabilities: false })
    }

    /// The network beneath.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Segments one crop.
    pub fn segment(&self, crop: &impl AsGrey) -> Result<Segmentation> {
        Ok(self.run(&[&self.prepare(crop)])?.remove(0))
    }

    /// Segments many crops, which is faster than one at a time.
    pub fn segment_all(&self, crops: &[impl AsGrey]) -> Result<Vec<Segmentation>> {
        let threads = self.network.engine().threads();
        let crops: Vec<_> = threads.install(|| crops.par_iter().map(|crop| self.prepare(crop)).collect());
        self.run(&Vec::from_iter(&crops))
    }

    /// The first half of [`segment`](Self::segment), after which the picture can be dropped.
    pub fn prepare(&self, crop: &impl AsGrey) -> Crop {
        let model = self.network.model();
        Crop(model.preprocessing().apply(&picture::resize(crop, model.input_size())))
    }

    /// The second half, for a batch.
    pub fn run(&self, crops: &[&Crop]) -> Result<Vec<Segmentation>> {
        let model = self.network.model();
        let (input, shape) = (model.graph().input(), model.graph().output());
        if crops.iter().any(|crop| crop.0.len() != input.area()) {
            return Err(Error::Input("a crop was prepared for another model".into()));
        }
        let pictures = crops.iter().map(|crop| &crop.0[..]).collect::<Vec<_>>().concat();
        let extras = Extras { logits: self.probabilities, ..Extras::default() };
        let output = self.network.run(&pictures, input, extras)?;
        let finish = |(at, pixels): (usize, &[_])| {
            let map = ClassMap { size: shape.size, pixels: pixels.to_vec() };
            let Spelling { text, confidence } = spell(&map, model.alphabet());
            let logits = output.logits.chunks(shape.elements()).nth(at).unwrap_or_default();
            let mut probabilities = logits.to_vec();
            probabilities.chunks_mut(shape.channels).for_each(log_softmax);
            probabilities.iter_mut().for_each(|logarithm| *logarithm = logarithm.exp());
            Segmentation { text, confidence, map, probabilities }
        };
        let maps = output.predictions.par_chunks(shape.size.area());
        Ok(self.network.engine().threads().install(|| maps.enumerate().map(finish).collect()))
    }
}
