//! Recognition: the text of a crop that shows one word or line.

use image::{GrayImage, imageops};
use rayon::prelude::*;

use super::augment::{Augmentation, LineImage, ROUNDS, Vote};
use super::decode::{self, Columns, DecodedWord, Lexicon, Rules};
use super::reading::{Reading, Row, Word};
use super::upside_down;
use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras, Network};
use crate::error::{Error, Result};
use crate::geometry::{Quad, Rectangle, Ribbon, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::task;

/// The longest line, in heights of its crop.
const MAX_ASPECT: f32 = 1000.0;
/// The farthest that a caller's box may lie from the origin, in pixels. Beyond it, an `f32` skips some.
const MAX_COORDINATE: f32 = 16_777_216.0;
/// A crop this much taller than wide may hold a word that runs up or down.
pub(super) const TALL: f32 = 1.5;
/// A turned reading wins only with this many characters, since a lone letter is tall too.
const LEAST_TURNED: usize = 3;
/// Columns of input in one run of the network, which bounds the memory for logits.
const RUN_COLUMNS: usize = 1 << 14;

/// A line is widened by this factor, which gives narrow and doubled letters columns enough.
const LINE_STRETCH: f32 = 1.15;

/// The margin that a box is cut with, in its heights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Padding {
    /// Before and after the text.
    pub ends: f32,
    /// Above and below it.
    pub sides: f32,
}

impl Padding {
    const WORD: Self = Self { ends: 0.15, sides: 0.1 };
    pub const LINE: Self = Self { ends: 0.25, sides: 0.14 };

    pub(super) fn around(self, ribbon: &Ribbon) -> Ribbon {
        let ends = self.ends * ribbon.height();
        ribbon.part(-ends, ribbon.length() + ends).widened(self.sides, self.sides)
    }
}

/// A crop as the network takes it. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct PreparedLine {
    picture_size: Size,
    /// The ways up that it may be, level first. A blank crop has none.
    orientations: Vec<LineImage>,
    /// Whether something else has settled that it is not upside down.
    is_oriented: bool,
}

impl PreparedLine {
    /// Its pixels, as it came.
    pub(super) fn level(&self) -> Option<&GrayImage> {
        self.orientations.first().map(|image| &image.grey)
    }
}

/// A line that is ready for the network.
struct Input {
    /// Its place among those that were asked for.
    index: usize,
    pixels: Vec<i8>,
    quad: Quad,
}

/// Reads words and lines.
///
/// ```
/// use bcednet::{Engine, Options, Reader, picture};
///
/// let task = Reader::new(&Engine::new(Options::default())?)?;
/// let found = task.read_crop(&picture::open("assets/samples/word.png")?)?;
/// assert_eq!(found.text, "COMPANY");
/// # Ok::<(), bcednet::Error>(())
/// ```
#[derive(Debug)]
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
        task::load(engine, model, Head::Ctc).map(Self::with_network)
    }

    pub(crate) fn with_network(network: Network) -> Self {
        Self { network, rules: Rules::default() }
    }

    /// Reads only these characters and ranges, as in `"A-F0-9-"`. Spaces are dropped unless one is among them.
    pub fn allow(mut self, characters: &str) -> Result<Self> {
        self.rules.allow(characters, self.network.model().alphabet())?;
        Ok(self)
    }

    /// Reads only these entries: each of up to 256 characters, matched in any case and given as written.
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

    /// Reads each of the caller's own boxes as one word or line, which runs from its first corner to its second.
    /// The words' boxes are in the picture's pixels.
    ///
    /// ```
    /// use bcednet::geometry::Quad;
    /// use bcednet::{Engine, Options, Reader, picture};
    ///
    /// let (task, sign) = (Reader::new(&Engine::new(Options::default())?)?, picture::open("assets/samples/word.png")?);
    /// let field = Quad::upright([0.0, 0.0, sign.width() as f32, sign.height() as f32]);
    /// assert_eq!(task.read_boxes(&sign, &[field])?[0].text, "COMPANY");
    /// # Ok::<(), bcednet::Error>(())
    /// ```
    pub fn read_boxes(&self, picture: &impl AsGrey, boxes: &[Quad]) -> Result<Vec<Reading>> {
        check_boxes(boxes.iter().copied())?;
        let (pyramid, threads) = (Pyramid::new(picture.as_grey()), self.network.engine().threads());
        let lines: Vec<_> =
            threads.install(|| boxes.par_iter().map(|&quad| self.prepare_box(&pyramid, quad)).collect());
        self.run(&Vec::from_iter(&lines))
    }

    /// The first half of [`read_crop`](Self::read_crop), after which the picture can be dropped. It refuses
    /// a line that is over 1,000 times as long as it is high.
    pub fn prepare(&self, crop: &impl AsGrey) -> Result<PreparedLine> {
        let (grey, height) = (crop.as_grey(), self.line_height());
        let Some(inked) = picture::trim(&grey) else {
            return Ok(PreparedLine {
                picture_size: grey.size(),
                orientations: Vec::new(),
                is_oriented: false,
            });
        };
        let aspect = inked.size.width as f32 / inked.size.height as f32;
        if aspect > MAX_ASPECT {
            return Err(Error::Input(format!("the line is over {MAX_ASPECT} times as long as it is high")));
        }
        let (size, quad) = (Size { height, width: picture::line_width(aspect, height) }, Quad::from(inked));
        let mut level = LineImage { grey: picture::resize_part(&grey, inked, size), hue: None, quad };
        if level.is_short() {
            level.hue = crop.as_hue().map(|hue| picture::resize_part(&hue, inked, size));
        }
        let mut orientations = vec![level];
        if (TALL..MAX_ASPECT).contains(&aspect.recip()) {
            let size = Size { height: picture::line_width(aspect.recip(), height), width: height };
            let upright = picture::resize_part(&grey, inked, size);
            let turns = [(imageops::rotate90(&upright), 1), (imageops::rotate270(&upright), 3)];
            orientations.extend(turns.map(|(grey, quarters)| LineImage {
                grey,
                hue: None,
                quad: quad.turned(quarters),
            }));
        }
        Ok(PreparedLine { picture_size: grey.size(), orientations, is_oriented: false })
    }

    /// The same for a box in a picture.
    fn prepare_box(&self, picture: &Pyramid, quad: Quad) -> PreparedLine {
        let turns: &[usize] = if quad.height() > TALL * quad.length() { &[0, 1, 3] } else { &[0] };
        let orientations =
            turns.iter().map(|&turn| self.cut(picture, quad.turned(turn), Padding::WORD)).collect();
        PreparedLine { picture_size: picture.size(), orientations, is_oriented: true }
    }

    /// The same for a band that is the right way up. Its words' boxes are in the pixels that it is cut to.
    pub(super) fn prepare_ribbon(&self, picture: &Pyramid, ribbon: &Ribbon) -> PreparedLine {
        let size = self.line_size(LINE_STRETCH * ribbon.length() / ribbon.height());
        let (grey, quad) = (picture.straighten(ribbon, size), Rectangle::from(size).into());
        PreparedLine {
            picture_size: size,
            orientations: vec![LineImage { grey, hue: None, quad }],
            is_oriented: true,
        }
    }

    /// The second half, for a batch. A line's result does not depend on the others.
    pub fn run(&self, lines: &[&PreparedLine]) -> Result<Vec<Reading>> {
        let reading = |(line, mut words): (&&PreparedLine, Vec<Word>)| {
            if !words.iter().any(Word::is_in_known_script) {
                words.clear();
            }
            Reading::new(line.picture_size, [Row { words, block: 0, paragraph: 0 }])
        };
        Ok(lines.iter().zip(self.recognise(lines)?).map(reading).collect())
    }

    /// Each line's words, those in unknown scripts too. Doubtful short lines are augmented and read again.
    pub(super) fn recognise<'a>(&self, lines: &[&'a PreparedLine]) -> Result<Vec<Vec<Word>>> {
        let images = lines.iter().flat_map(|line| &line.orientations);
        if images.clone().any(|image| image.grey.height() as usize != self.line_height()) {
            return Err(Error::Input("a line was prepared for another model".into()));
        }
        let decode = |columns, quad| self.decode_words(columns, quad);
        let mut readings = self.decode_images(images, decode)?.into_iter();
        let open_vote = |line: &&'a PreparedLine| {
            let mut vote = Vote::default();
            let image =
                best_orientation(line.orientations.iter().zip(readings.by_ref())).map(|(image, words)| {
                    vote.add(words);
                    image
                });
            (image.filter(|image| image.is_short()), vote)
        };
        let mut votes: Vec<_> = lines.iter().map(open_vote).collect();
        for round in ROUNDS {
            let open = votes.iter_mut().filter_map(|(image, vote)| Some(((*image)?, vote)));
            let open: Vec<_> = open.filter(|(_, vote)| vote.is_open()).collect();
            let requests = open
                .iter()
                .flat_map(|&(image, _)| round.iter().map(move |&augmentation| (image, augmentation)));
            let mut readings = self.infer(requests.collect(), decode)?.into_iter();
            for (_, vote) in open {
                readings.by_ref().take(round.len()).flatten().for_each(|words| vote.add(words));
            }
        }
        self.turn_suspects(lines, votes.into_iter().map(|(_, vote)| vote.winner()).collect())
    }

    /// Reads again, turned by half, the crops whose `readings` suggest that they may be upside down.
    fn turn_suspects(&self, lines: &[&PreparedLine], mut readings: Vec<Vec<Word>>) -> Result<Vec<Vec<Word>>> {
        let prior = self.network.model().prior.as_ref();
        let suspects =
            lines.iter().zip(&mut readings).filter_map(|(line, words)| match &line.orientations[..] {
                [level] if !line.is_oriented && upside_down::is_suspect(words, prior) => {
                    Some(((level, Augmentation::UpsideDown), words))
                }
                _ => None,
            });
        let (requests, upright): (Vec<_>, Vec<_>) = suspects.unzip();
        let turned = self.infer(requests, |columns, quad| self.decode_words(columns, quad.turned(2)))?;
        for (words, turned) in upright.into_iter().zip(turned) {
            let mut vote = Vote::default();
            vote.add(turned.unwrap_or_default());
            *words = upside_down::choose(std::mem::take(words), vote.winner());
        }
        Ok(readings)
    }

    /// What `decode` makes of the columns of each box, as it is.
    pub(crate) fn decode_boxes<T: Send>(
        &self,
        picture: &Pyramid,
        boxes: impl Iterator<Item = (Quad, Padding)>,
        decode: impl Fn(Columns, Quad) -> T + Sync,
    ) -> Result<Vec<T>> {
        let images = Vec::from_iter(boxes.map(|(quad, padding)| self.cut(picture, quad, padding)));
        self.decode_images(images.iter(), decode)
    }

    /// The words of a line that lies in `quad`.
    pub(super) fn decode_words(&self, columns: Columns, quad: Quad) -> Vec<Word> {
        let word = |DecodedWord { text, confidence, extent }| Word {
            text,
            confidence,
            quad: quad.part(extent.start, extent.end),
            line: 0,
        };
        decode::words(columns, self.network.model(), &self.rules).into_iter().map(word).collect()
    }

    fn line_height(&self) -> usize {
        self.network.model().input_size().height
    }

    fn line_size(&self, aspect: f32) -> Size {
        Size {
            height: self.line_height(),
            width: picture::line_width(aspect.min(MAX_ASPECT), self.line_height()),
        }
    }

    /// The image's quad is as long as the padded box, and as high as the bare one.
    fn cut(&self, picture: &Pyramid, quad: Quad, padding: Padding) -> LineImage {
        let (along, across) = (padding.ends * quad.height(), padding.sides * quad.height());
        let padded = quad.grown(along, across);
        LineImage {
            grey: picture.cut(padded, self.line_size(padded.length() / padded.height())),
            hue: None,
            quad: quad.grown(along, 0.0),
        }
    }

    fn decode_images<'a, T: Send>(
        &self,
        images: impl Iterator<Item = &'a LineImage>,
        decode: impl Fn(Columns, Quad) -> T + Sync,
    ) -> Result<Vec<T>> {
        let requests = images.map(|image| (image, Augmentation::Identity)).collect();
        Ok(self.infer(requests, decode)?.into_iter().flatten().collect())
    }

    /// Runs and decodes each image that has what its augmentation needs. Inputs of one width run together, and
    /// none is padded.
    fn infer<T: Send>(
        &self,
        requests: Vec<(&LineImage, Augmentation)>,
        decode: impl Fn(Columns, Quad) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let (model, height) = (self.network.model(), self.line_height());
        let input = |(index, &(image, augmentation)): (usize, &(&LineImage, Augmentation))| {
            Some(Input { index, pixels: image.input(augmentation, model.preprocessing())?, quad: image.quad })
        };
        let run_batch = |batch: &[Input]| {
            let pictures = Vec::from_iter(batch.iter().map(|input| &input.pixels[..])).concat();
            let size = Size { height, width: batch[0].pixels.len() / height };
            let logits = self.network.run(&pictures, size, Extras::default())?.logits;
            let decoded = |(input, logits): (&Input, &[f32])| {
                (input.index, decode(Columns::from_logits(logits.to_vec(), model.outputs()), input.quad))
            };
            Ok(batch.par_iter().zip(logits.par_chunks(logits.len() / batch.len())).map(decoded).collect())
        };
        let run_all = || {
            let mut inputs: Vec<_> = requests.par_iter().enumerate().filter_map(input).collect();
            inputs.sort_by_key(|input| input.pixels.len());
            let batches: Vec<_> = inputs
                .chunk_by(|a, b| a.pixels.len() == b.pixels.len())
                .flat_map(|same| same.chunks((RUN_COLUMNS * height / same[0].pixels.len()).max(1)))
                .collect();
            batches.into_par_iter().with_max_len(1).map(run_batch).collect::<Result<Vec<Vec<_>>>>()
        };
        let mut results = Vec::from_iter(requests.iter().map(|_| None));
        for (index, result) in self.network.engine().threads().install(run_all)?.into_iter().flatten() {
            results[index] = Some(result);
        }
        Ok(results)
    }
}

/// Refuses a caller's box that lies nowhere.
pub(super) fn check_boxes(mut boxes: impl Iterator<Item = Quad>) -> Result<()> {
    match boxes.position(|quad| !quad.0.as_flattened().iter().all(|at| at.abs() <= MAX_COORDINATE)) {
        Some(index) => {
            Err(Error::Input(format!("box {index} has a corner that is not within ±{MAX_COORDINATE}")))
        }
        None => Ok(()),
    }
}

/// Of a line's orientations, level first, the one with the most characters that are likely to be right.
pub(super) fn best_orientation<T>(readings: impl Iterator<Item = (T, Vec<Word>)>) -> Option<(T, Vec<Word>)> {
    let expected_right = |words: &[Word]| {
        words.iter().map(|word| word.confidence * word.alphanumeric_count() as f32).sum::<f32>()
    };
    readings.reduce(|(best, best_words), (turned, words)| {
        let is_long = words.iter().map(Word::alphanumeric_count).sum::<usize>() >= LEAST_TURNED;
        if is_long && expected_right(&words) > expected_right(&best_words) {
            (turned, words)
        } else {
            (best, best_words)
        }
    })
}
