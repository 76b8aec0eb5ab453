//! The CRNN: the text of a crop that shows one word or line.

use image::imageops;
use rayon::prelude::*;
use serde::Serialize;

use crate::decode::{self, Columns, Lexicon, Rules};
use crate::engine::{Engine, Network};
use crate::error::{Error, Result};
use crate::geometry::{Quad, Size};
use crate::model::Model;
use crate::picture::{self, AsGrey};
use crate::plan::Extras;

/// The longest line, in heights of its crop.
const MAX_ASPECT: f32 = 1000.0;
/// A crop this much taller than wide may hold a word that runs up or down.
const TALL: f32 = 1.5;
/// A turned reading wins only with this many characters, since a lone letter is tall too.
const LEAST_TURNED: usize = 3;
/// Columns of input in one run of the network, which bounds the memory for logits.
const RUN_COLUMNS: usize = 1 << 14;

/// A word, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Word {
    /// Its characters, with any punctuation that touches it.
    pub text: String,
    /// An estimate of the probability that the text is right.
    pub confidence: f32,
    /// Its box, in the picture's pixels.
    pub quad: Quad,
    /// Which line of the text it is on, from 0.
    pub line: usize,
}

/// The text of a picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reading {
    /// The picture's width.
    pub width: usize,
    /// The picture's height.
    pub height: usize,
    /// The words, joined by spaces. Empty where there are none.
    pub text: String,
    /// The mean of the words' confidences, or 0 without words.
    pub confidence: f32,
    /// In reading order.
    pub words: Vec<Word>,
}

/// A crop as the network takes it. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct Line {
    size: Size,
    /// The ways up that it may be, level first. A blank crop has none.
    views: Vec<View>,
}

#[derive(Clone, Debug)]
struct View {
    pixels: Vec<i8>,
    width: usize,
    quad: Quad,
}

/// Reads words and lines.
pub struct Reader {
    network: Network,
    rules: Rules,
}

impl Reader {
    /// With the embedded model, `reader`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("reader")?)
    }

    /// With any trained model that has an LSTM.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        Ok(Self { network: super::load(engine, model, true)?, rules: Rules::default() })
    }

    /// Reads only these characters. Spaces are dropped unless one is among them.
    pub fn allow(mut self, characters: &str) -> Result<Self> {
        self.rules.allow(characters, self.network.model().alphabet())?;
        Ok(self)
    }

    /// Reads only these entries: see [`Lexicon`].
    pub fn lexicon<'a>(mut self, entries: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        self.rules.lexicon = Some(Lexicon::new(entries, self.network.model().alphabet())?);
        Ok(self)
    }

    /// The network beneath.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Reads one word or line.
    pub fn read_crop(&self, crop: &impl AsGrey) -> Result<Reading> {
        Ok(self.run(&[&self.prepare(crop)?])?.remove(0))
    }

    /// Reads many, which is faster than one at a time. The outer error is the device's, and an inner one is
    /// that crop's alone.
    pub fn read_crops(&self, crops: &[impl AsGrey]) -> Result<Vec<Result<Reading>>> {
        let threads = self.network.engine().threads();
        let lines: Vec<_> = threads.install(|| crops.par_iter().map(|crop| self.prepare(crop)).collect());
        let mut readings = self.run(&Vec::from_iter(lines.iter().flatten()))?.into_iter();
        Ok(lines.into_iter().map(|line| line.map(|_| readings.next().expect("one for each line"))).collect())
    }

    /// The first half of [`read_crop`](Self::read_crop), after which the picture can be dropped. It refuses
    /// a line that is over 1,000 times as long as it is high.
    pub fn prepare(&self, crop: &impl AsGrey) -> Result<Line> {
        let (grey, height) = (crop.as_grey(), self.network.model().graph().input().height);
        let Some(inked) = picture::trim(&grey) else {
            return Ok(Line { size: grey.size(), views: Vec::new() });
        };
        let aspect = inked.size.width as f32 / inked.size.height as f32;
        if aspect > MAX_ASPECT {
            return Err(Error::Input(format!("the line is over {MAX_ASPECT} times as long as it is high")));
        }
        let view = |level: &image::GrayImage, quarters| View {
            pixels: picture::standardise(level),
            width: level.width() as usize,
            quad: Quad::from(inked).turned(quarters),
        };
        let level =
            picture::resize_part(&grey, inked, Size { height, width: picture::line_width(aspect, height) });
        let mut views = vec![view(&level, 0)];
        if (TALL..MAX_ASPECT).contains(&aspect.recip()) {
            let size = Size { height: picture::line_width(aspect.recip(), height), width: height };
            let upright = picture::resize_part(&grey, inked, size);
            views.extend([view(&imageops::rotate90(&upright), 1), view(&imageops::rotate270(&upright), 3)]);
        }
        Ok(Line { size: grey.size(), views })
    }

    /// The second half, for a batch. Lines of one width run together, and none is padded, so a line's result
    /// does not depend on the others.
    pub fn run(&self, lines: &[&Line]) -> Result<Vec<Reading>> {
        let mut views: Vec<_> = lines.iter().flat_map(|line| &line.views).enumerate().collect();
        views.sort_by_key(|(_, view)| view.width);
        let batches = views.chunk_by(|a, b| a.1.width == b.1.width);
        let batches: Vec<_> =
            batches.flat_map(|same| same.chunks((RUN_COLUMNS / same[0].1.width).max(1))).collect();
        let read = || {
            batches.par_iter().with_max_len(1).map(|batch| self.read_batch(batch)).collect::<Result<Vec<_>>>()
        };
        let mut found: Vec<_> =
            self.network.engine().threads().install(read)?.into_iter().flatten().collect();
        found.sort_by_key(|(at, _)| *at);
        let mut found = found.into_iter().map(|(_, words)| words);
        Ok(lines.iter().map(|line| choose(line.size, found.by_ref().take(line.views.len()))).collect())
    }

    fn read_batch(&self, views: &[(usize, &View)]) -> Result<Vec<(usize, Vec<Word>)>> {
        let (model, width) = (self.network.model(), views[0].1.width);
        if views.iter().any(|(_, view)| view.pixels.len() != width * model.graph().input().height) {
            return Err(Error::Input("a line was prepared for another model".into()));
        }
        let pictures = views.iter().map(|(_, view)| &view.pixels[..]).collect::<Vec<_>>().concat();
        let logits = self.network.run(&pictures, width, Extras::default())?.logits;
        let decode = |(&(at, view), logits): (&(usize, &View), &[f32])| {
            let phrases = decode::words(
                Columns::from_logits(logits.to_vec(), model.alphabet().classes()),
                model,
                &self.rules,
            );
            let word = |decode::Phrase { text, confidence, extent }| Word {
                text,
                confidence,
                quad: view.quad.part(extent.start, extent.end),
                line: 0,
            };
            (at, phrases.into_iter().map(word).collect())
        };
        Ok(views.par_iter().zip(logits.par_chunks(logits.len() / views.len())).map(decode).collect())
    }
}

/// Of the words of each view, level first, those with the most characters that are likely to be right.
fn choose(size: Size, views: impl Iterator<Item = Vec<Word>>) -> Reading {
    let length = |word: &Word| word.text.chars().filter(|character| character.is_alphanumeric()).count();
    let merit = |words: &[Word]| words.iter().map(|word| word.confidence * length(word) as f32).sum::<f32>();
    let better = |best: Vec<Word>, turned: Vec<Word>| {
        if turned.iter().map(length).sum::<usize>() >= LEAST_TURNED && merit(&turned) > merit(&best) {
            turned
        } else {
            best
        }
    };
    let words = views.reduce(better).unwrap_or_default();
    let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let confidence = words.iter().fold(0.0, |mean, word| mean + word.confidence / words.len() as f32);
    Reading { width: size.width, height: size.height, text, confidence, words }
}
