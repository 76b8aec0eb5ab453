//! Whole photographs, in four stages: detect, orient, recognise, lay out.

use std::num::NonZeroUsize;

use glam::Vec2;

use super::detect::{Detection, Detector};
use super::reading::{Reading, Word};
use super::recognise::{Reader, check_boxes};
use super::strips::{self, Strip};
use super::{layout, orient};
use crate::engine::Engine;
use crate::error::Result;
use crate::geometry::{Rotation, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::task::each;

/// A picture's lines as the reader takes them. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct PreparedPhoto {
    size: Size,
    /// From the pixels that the boxes were found in to the picture's own.
    scale: Vec2,
    strips: Vec<Strip>,
}

/// Finds and reads the text of photographs, scans and screenshots.
///
/// [`read`](Self::read) is these four stages, any of which a caller may replace:
///
/// ```
/// use bcednet::picture::{self, AsGrey, Pyramid};
/// use bcednet::{Engine, Options, PhotoReader};
///
/// let task = PhotoReader::new(&Engine::new(Options::default())?)?;
/// let photo = picture::open("assets/samples/scenes/scene.png")?;
/// let pyramid = Pyramid::new(photo.as_grey());
/// let mut boxes = task.detect(&pyramid)?;
/// task.orient(&pyramid, &mut boxes)?;
/// let words = task.recognise(&pyramid, &boxes)?;
/// assert_eq!(task.lay_out(&pyramid, &words)?, task.read(&photo)?);
/// # Ok::<(), bcednet::Error>(())
/// ```
#[derive(Debug)]
pub struct PhotoReader {
    detector: Detector,
    reader: Reader,
    /// Words with less confidence are dropped.
    pub min_confidence: f32,
    /// A picture with a longer side is scaled down to it first, which is faster and loses small text.
    pub max_side: Option<NonZeroUsize>,
}

impl PhotoReader {
    /// The default [`min_confidence`](Self::min_confidence), which drops no word of a line of text.
    pub const MIN_CONFIDENCE: f32 = 0.0;

    /// With the embedded models.
    pub fn new(engine: &Engine) -> Result<Self> {
        Ok(Self::with_parts(Detector::new(engine)?, Reader::new(engine)?))
    }

    /// With any detector and reader.
    pub fn with_parts(detector: Detector, reader: Reader) -> Self {
        Self { detector, reader, min_confidence: Self::MIN_CONFIDENCE, max_side: None }
    }

    /// The engine that it runs on.
    pub fn engine(&self) -> &Engine {
        self.reader.network().engine()
    }

    /// Its recogniser, which also reads crops.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Reads one picture.
    pub fn read(&self, picture: &impl AsGrey) -> Result<Reading> {
        Ok(self.run(&[&self.prepare(picture)?])?.remove(0))
    }

    /// Reads many, whose words share batches.
    pub fn read_all(&self, pictures: &[impl AsGrey]) -> Result<Vec<Reading>> {
        self.run(&Vec::from_iter(&each(self.engine(), pictures, |picture| self.prepare(picture))?))
    }

    /// Stage 1: the boxes of lines, surest first.
    pub fn detect(&self, picture: &Pyramid) -> Result<Vec<Detection>> {
        self.detector.detect(picture)
    }

    /// Stage 2: turns the boxes to run along their text, and gives the turn that makes the picture upright.
    pub fn orient(&self, picture: &Pyramid, boxes: &mut [Detection]) -> Result<Rotation> {
        check_boxes(boxes.iter().map(|found| found.quad))?;
        orient::orient(&[&self.reader], picture, boxes)
    }

    /// Stage 3: the words in oriented boxes, each with the place of its box as its `line`. A box that holds no
    /// text gives none.
    pub fn recognise(&self, picture: &Pyramid, boxes: &[Detection]) -> Result<Vec<Word>> {
        check_boxes(boxes.iter().map(|found| found.quad))?;
        let strips = Strip::all(&self.reader, picture, boxes);
        Ok(strips::recognise(&self.reader, &[&strips], self.min_confidence)?.remove(0))
    }

    /// Stage 4: the words in lines, paragraphs and blocks, and those in reading order.
    pub fn lay_out(&self, picture: &Pyramid, words: &[Word]) -> Result<Reading> {
        check_boxes(words.iter().map(|word| word.quad))?;
        Ok(layout::lay_out(words, Vec2::ONE, picture.size()))
    }

    /// The first half of [`read`](Self::read), after which the picture can be dropped: it detects and orients
    /// the boxes, and cuts them out.
    pub fn prepare(&self, picture: &impl AsGrey) -> Result<PreparedPhoto> {
        let grey = picture.as_grey();
        let (size, longest) = (grey.size(), grey.size().height.max(grey.size().width));
        let pyramid = match self.max_side.filter(|most| most.get() < longest) {
            Some(most) => {
                let [height, width] =
                    [size.height, size.width].map(|side| (side * most.get() / longest).max(1));
                Pyramid::new(picture::resize(&grey, Size { height, width }).as_grey())
            }
            None => Pyramid::new(grey),
        };
        let mut boxes = self.detect(&pyramid)?;
        orient::orient(&[&self.reader], &pyramid, &mut boxes)?;
        let scale = size.to_vec2() / pyramid.size().to_vec2();
        Ok(PreparedPhoto { size, scale, strips: Strip::all(&self.reader, &pyramid, &boxes) })
    }

    /// The second half, for a batch: it recognises the words, and lays them out.
    pub fn run(&self, photos: &[&PreparedPhoto]) -> Result<Vec<Reading>> {
        let strips = Vec::from_iter(photos.iter().map(|photo| &photo.strips[..]));
        let words = strips::recognise(&self.reader, &strips, self.min_confidence)?;
        Ok(photos
            .iter()
            .zip(words)
            .map(|(photo, words)| layout::lay_out(&words, photo.scale, photo.size))
            .collect())
    }
}
