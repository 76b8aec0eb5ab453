//! The task: a crop to its class map and its word.

use rayon::prelude::*;

use super::spell::{Spelling, spell};
use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras, Network};
use crate::error::{Error, Result};
use crate::picture::{self, AsGrey};
use crate::task::{self, ClassMap, log_softmax};

/// A crop as the network takes it. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct PreparedCrop(Vec<i8>);

/// What B-CEDNet makes of a crop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
#[derive(Debug)]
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
    pub fn prepare(&self, crop: &impl AsGrey) -> PreparedCrop {
        let model = self.network.model();
        PreparedCrop(model.preprocessing().apply(&picture::resize(crop, model.input_size())))
    }

    /// The second half, for a batch.
    pub fn run(&self, crops: &[&PreparedCrop]) -> Result<Vec<Segmentation>> {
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

#[cfg(test)]
mod tests {
    use image::GrayImage;

    use super::*;
    use crate::engine::fake::{network, one_hot};

    #[test]
    fn each_crop_of_a_batch_gets_its_own_map_word_and_probabilities() {
        let recipe = r#"
            name = "fake"
            head = "pixel-classes"
            preprocessing = "global"
            alphabet = "no"
            graph.input = { height = 8, width = 16 }
            graph.blocks = [
              { name = "a", conv = "adapter", kernel = 3, channels = 32 },
              { name = "b", conv = "binary", kernel = 1, channels = 3 },
            ]"#;
        // An n on the left and an o on the right, unless the crop is blank.
        let network = network(recipe, |pixels, _, map| {
            let has_ink = usize::from(pixels.iter().any(|&pixel| pixel != 0));
            (0..map.area()).flat_map(|at| one_hot(has_ink * (1 + at % 16 / 8), 3)).collect()
        });
        let crops = [GrayImage::new(40, 20), GrayImage::from_fn(40, 20, |x, _| [6 * x as u8].into())];
        let found = Segmenter { network, probabilities: true }.segment_all(&crops).unwrap();
        assert_eq!([&found[0].text, &found[1].text], ["", "no"]);
        assert!(found[0].probabilities[0] > 0.99 && found[1].probabilities[1] > 0.99);
    }
}
