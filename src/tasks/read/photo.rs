//! Whole photographs: find the words, see which way is up, read them, and put them in order.

use std::num::NonZeroUsize;

use rayon::prelude::*;

use super::looks::{Look, View};
use super::{Line, MAX_ASPECT, Reader, Reading, TALL, Word, length, merit};
use crate::decode::{self, Detection, ELONGATED, knob};
use crate::engine::Engine;
use crate::error::Result;
use crate::geometry::{Quad, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::tasks::Detector;

/// How many of the longest words are read both ways, to see which way is up.
const PROBES: usize = 4;
/// A turned picture must read this many times as well as an upright one.
const TURN_ODDS: f32 = 1.3;

/// A picture's boxes as the reader takes them. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct Photo {
    size: Size,
    /// From the pixels that the boxes were found in to the picture's own.
    scale: [f32; 2],
    boxes: Vec<(Detection, Line)>,
}

/// Finds and reads the text of photographs, scans and screenshots.
pub struct PhotoReader {
    detector: Detector,
    reader: Reader,
    /// Words with less confidence are dropped.
    pub min_confidence: f32,
    /// A picture with a longer side is scaled down to it first, which is faster and loses small text.
    pub max_side: Option<NonZeroUsize>,
}

impl PhotoReader {
    /// The default [`min_confidence`](Self::min_confidence).
    pub const MIN_CONFIDENCE: f32 = 0.5;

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
        self.reader.network.engine()
    }

    /// Reads one picture.
    pub fn read(&self, picture: &impl AsGrey) -> Result<Reading> {
        Ok(self.run(&[&self.prepare(picture)?])?.remove(0))
    }

    /// Reads many, whose words share batches.
    pub fn read_all(&self, pictures: &[impl AsGrey]) -> Result<Vec<Reading>> {
        let prepare = || pictures.par_iter().map(|picture| self.prepare(picture)).collect::<Result<Vec<_>>>();
        self.run(&Vec::from_iter(&self.engine().threads().install(prepare)?))
    }

    /// The first half of [`read`](Self::read), after which the picture can be dropped: it finds the boxes.
    pub fn prepare(&self, picture: &impl AsGrey) -> Result<Photo> {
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
        let found = self.detector.detect(&pyramid)?;
        let quarters = self.turn(&pyramid, &found)?;
        let line = |&own: &Detection| {
            let quad = own.quad.turned(quarters);
            let turns: &[usize] = if quad.height() > TALL * quad.length() { &[0, 1, 3] } else { &[0] };
            let views = turns.iter().map(|&turn| self.view(&pyramid, quad.turned(turn))).collect();
            (own, Line { size, views })
        };
        let boxes = self.engine().threads().install(|| found.par_iter().map(line).collect());
        let scale = [
            size.width as f32 / pyramid.size().width as f32,
            size.height as f32 / pyramid.size().height as f32,
        ];
        Ok(Photo { size, scale, boxes })
    }

    /// A box with some room around it. The quad is as long as the view, and as high as the box.
    fn view(&self, pyramid: &Pyramid, quad: Quad) -> (View, Quad) {
        let [along, across] = [knob("K_MX", 0.15), knob("K_MY", 0.1)].map(|share| share * quad.height());
        let (roomy, height) = (quad.grown(along, across), self.reader.network.model().graph().input().height);
        let width = picture::line_width((roomy.length() / roomy.height()).min(MAX_ASPECT), height);
        (View { grey: pyramid.cut(roomy, Size { height, width }), hue: None }, quad.grown(along, 0.0))
    }

    /// The clockwise quarter turns that make the picture's text level.
    fn turn(&self, pyramid: &Pyramid, found: &[Detection]) -> Result<usize> {
        let aspect = |quad: Quad| (quad.length() / quad.height()).max(quad.height() / quad.length());
        let mut long: Vec<_> = found.iter().filter(|own| aspect(own.quad) > ELONGATED).collect();
        let promise = |own: &Detection| own.score.powi(2) * aspect(own.quad).min(5.0);
        long.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        long.truncate(PROBES.max(long.len().isqrt()));
        let mut merits = [0.0; 4];
        for half_turns in 0..2 {
            let quarters =
                |own: &Detection| 2 * half_turns + usize::from(own.quad.height() > own.quad.length());
            let views: Vec<_> =
                long.iter().map(|own| self.view(pyramid, own.quad.turned(quarters(own)))).collect();
            let readings = self.reader.look(views.iter().map(|view| (view, Look::Plain)).collect())?;
            for (own, words) in long.iter().zip(readings.iter().flatten()) {
                let sure = |word: &Word| word.confidence.powi(2) * length(word).saturating_sub(1) as f32;
                merits[quarters(own)] += words.iter().map(sure).sum::<f32>();
            }
        }
        merits[0] = TURN_ODDS * merits[0] + 1.0;
        Ok((0..4).fold(0, |best, turn| if merits[turn] > merits[best] { turn } else { best }))
    }

    /// The second half, for a batch: it reads the boxes.
    pub fn run(&self, photos: &[&Photo]) -> Result<Vec<Reading>> {
        let lines: Vec<_> = photos.iter().flat_map(|photo| &photo.boxes).map(|(_, line)| line).collect();
        let mut readings = self.reader.run(&lines)?.into_iter();
        let gather = |photo: &&Photo| {
            let found = photo.boxes.iter().map(|(own, _)| *own).zip(readings.by_ref());
            photo.ordered(self.sifted(found.map(|(own, reading)| (own, reading.words)).collect()))
        };
        Ok(photos.iter().map(gather).collect())
    }

    /// The words that are sure enough, and where boxes overlap, those of the best.
    fn sifted(&self, mut boxes: Vec<(Detection, Vec<Word>)>) -> Vec<Word> {
        for (Detection { quad, score }, words) in &mut boxes {
            if let [word] = &mut words[..] {
                word.quad = quad.turned(
                    (0..4)
                        .find(|&turn| (quad.turned(turn).angle() - word.quad.angle()).cos() > 0.7)
                        .unwrap_or(0),
                );
            }
            // Any stroke or ring reads as a letter, so short words lean more on the detector.
            let letters = words.iter().map(length).sum::<usize>().max(1) as f32;
            let belief = (*score / knob("K_SURE", 0.85)).min(1.0).powf(knob("K_LEAN", 2.0) / letters);
            words.iter_mut().for_each(|word| word.confidence *= belief);
            words.retain(|word| word.confidence >= self.min_confidence);
        }
        boxes.retain(|(_, words)| !words.is_empty());
        let (kp, kc) = (knob("K_RS", 1.0), knob("K_RC", 1.0));
        let rank = |(own, words): &(Detection, Vec<Word>)| {
            own.score.powf(kp)
                * (merit(words) + 0.1)
                * words.iter().map(|word| word.confidence).fold(1.0, f32::min).powf(kc)
        };
        boxes.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        let clash = knob("K_CLASH", 0.4);
        let clashes = |own: Quad, better: Quad| own.overlap(better) > clash * own.area().min(better.area());
        decode::suppress(boxes.into_iter().flat_map(|(_, words)| words).collect(), |word| word.quad, clashes)
    }
}

impl Photo {
    /// The words in reading order, with their boxes in whole pixels of the picture. A line without a letter or
    /// a digit is dropped.
    fn ordered(&self, words: Vec<Word>) -> Reading {
        let mut lines = decode::lines(&Vec::from_iter(words.iter().map(|word| word.quad)));
        lines.retain(|line| line.iter().any(|&at| length(&words[at]) > 0));
        let limits = [self.size.width as f32, self.size.height as f32];
        let place =
            |corner: [f32; 2]| [0, 1].map(|k| (corner[k] * self.scale[k]).clamp(0.0, limits[k]).round());
        let numbered = lines.iter().enumerate().flat_map(|(line, own)| own.iter().map(move |&at| (line, at)));
        let placed =
            numbered.map(|(line, at)| Word { line, quad: words[at].quad.map(place), ..words[at].clone() });
        Reading::new(self.size, placed.collect())
    }
}
