//! Whole photographs: find the words, see which way is up, read them, and put them in order.

use std::num::NonZeroUsize;

use rayon::prelude::*;

use super::detect::Detector;
use super::layout::{self, joined};
use super::orient::way_up_of;
use super::reading::{Reading, Word, known, length};
use super::recognise::{Line, ROOM, Reader, TALL};
use super::regions::Detection;
use crate::engine::Engine;
use crate::error::Result;
use crate::geometry::{Boxes, Quad, Size, clashes, suppress};
use crate::picture::{self, AsGrey, Pyramid};
use crate::task::each;

/// The most boxes that are read as one.
const PHRASE_BOXES: usize = 12;
/// In heights: the widest gap between them, which may hide a word, and how far they may stray from a line.
const PHRASE_GAP: f32 = 2.5;
const PHRASE_HEIGHT: f32 = 1.6;
/// A box with this score casts no doubt on its words.
const SURE_SCORE: f32 = 0.65;
/// A word with this confidence needs no other reading.
const SETTLED: f32 = 0.85;

/// A picture's boxes as the reader takes them. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct Photo {
    size: Size,
    /// From the pixels that the boxes were found in to the picture's own.
    scale: [f32; 2],
    /// Phrases, and then each box alone.
    candidates: [Vec<Candidate>; 2],
}

/// One box, or several that are read as one.
#[derive(Clone, Debug)]
struct Candidate {
    whole: Detection,
    parts: Vec<Detection>,
    line: Line,
}

/// Runs of boxes on one line. Read together, they give case, punctuation and the small words that were missed.
fn phrases(found: &[Detection]) -> Vec<(Detection, Vec<Detection>)> {
    let runs = layout::runs(found.to_vec(), PHRASE_GAP);
    let short = runs.iter().flat_map(|run| run.chunks(run.len().div_ceil(run.len().div_ceil(PHRASE_BOXES))));
    let is_straight = |(whole, parts): &(Detection, Vec<Detection>)| {
        whole.quad.height() < PHRASE_HEIGHT * parts.iter().map(|part| part.quad.height()).fold(0.0, f32::max)
    };
    short.filter(|run| run.len() > 1).map(|run| (joined(run), run.to_vec())).filter(is_straight).collect()
}

impl Candidate {
    /// Gives each word its own box where it has one, and lowers its confidence by the detector's doubt.
    fn refine(&self, words: &mut [Word]) {
        // Any stroke or ring reads as a letter, so short texts lean more on the detector.
        let letters = words.iter().map(length).sum::<usize>().max(1) as f32;
        let belief = (self.whole.score / SURE_SCORE).min(1.0).powf(2.0 / letters);
        let is_alone = words.len() == 1 && self.parts.len() == 1;
        for word in words {
            let runs_alike = |quad: &Quad| (quad.angle() - word.quad.angle()).cos() > 0.7;
            let boxes = self
                .parts
                .iter()
                .filter_map(|part| (0..4).map(|turn| part.quad.turned(turn)).find(runs_alike));
            let own = boxes
                .into_iter()
                .find_map(|quad| if is_alone { Some(quad) } else { narrowed(quad, word.quad) });
            (word.quad, word.confidence) = (own.unwrap_or(word.quad), word.confidence * belief);
        }
    }
}

/// The part of a detector's box in which the reader saw a `word`, if most of the word lies in it.
fn narrowed(quad: Quad, word: Quad) -> Option<Quad> {
    let (middle, reach) =
        (quad.offset_of(word.centre())[0] / quad.length() + 0.5, word.length() / quad.length() / 2.0);
    // The reader knows a word's ends less exactly.
    let slack = 0.4 * quad.height() / quad.length();
    let start = if middle - reach < slack { 0.0 } else { middle - reach };
    let end = if middle + reach > 1.0 - slack { 1.0 } else { middle + reach };
    ((0.0..1.0).contains(&middle) && end - start > 0.7 * 2.0 * reach).then(|| quad.part(start, end))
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
    pub const MIN_CONFIDENCE: f32 = 0.55;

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

    /// Reads one picture.
    pub fn read(&self, picture: &impl AsGrey) -> Result<Reading> {
        Ok(self.run(&[&self.prepare(picture)?])?.remove(0))
    }

    /// Reads many, whose words share batches.
    pub fn read_all(&self, pictures: &[impl AsGrey]) -> Result<Vec<Reading>> {
        self.run(&Vec::from_iter(&each(self.engine(), pictures, |picture| self.prepare(picture))?))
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
        let quarters = way_up_of(&[&self.reader], &pyramid, &found)?.quarters();
        let found: Vec<_> =
            found.into_iter().map(|own| Detection { quad: own.quad.turned(quarters), ..own }).collect();
        let candidate = |(whole, parts): (Detection, Vec<Detection>)| {
            let turns: &[usize] =
                if whole.quad.height() > TALL * whole.quad.length() { &[0, 1, 3] } else { &[0] };
            let views =
                turns.iter().map(|&turn| self.reader.view(&pyramid, whole.quad.turned(turn), ROOM)).collect();
            Candidate { whole, parts, line: Line { size, views } }
        };
        let kinds = [phrases(&found), found.iter().map(|&own| (own, vec![own])).collect()];
        let candidates =
            kinds.map(|all| self.engine().threads().install(|| all.into_par_iter().map(candidate).collect()));
        let scale = [
            size.width as f32 / pyramid.size().width as f32,
            size.height as f32 / pyramid.size().height as f32,
        ];
        Ok(Photo { size, scale, candidates })
    }

    /// The second half, for a batch: it reads the boxes.
    pub fn run<'a>(&self, photos: &[&'a Photo]) -> Result<Vec<Reading>> {
        let mut found: Vec<Vec<(f32, Word)>> = vec![Vec::new(); photos.len()];
        for kind in 0..2 {
            // A box is not read again where a phrase has given a sure word.
            let unsettled = |(photo, found): (&&'a Photo, &Vec<(f32, Word)>)| {
                let sure = found.iter().filter(|(_, word)| word.confidence > SETTLED);
                let settled = Boxes::from_iter(sure.map(|(_, word)| word.quad));
                Vec::from_iter(
                    photo.candidates[kind].iter().filter(|own| !settled.any(own.whole.quad, clashes)),
                )
            };
            let open: Vec<_> = photos.iter().zip(&found).map(unsettled).collect();
            let mut readings =
                self.reader.words(&Vec::from_iter(open.iter().flatten().map(|own| &own.line)))?.into_iter();
            for (candidates, found) in open.iter().zip(&mut found) {
                for (candidate, mut words) in candidates.iter().zip(readings.by_ref()) {
                    candidate.refine(&mut words);
                    found.extend(
                        words.into_iter().map(|word| (candidate.whole.score * word.confidence.powi(2), word)),
                    );
                }
            }
        }
        let sifted = |mut found: Vec<(f32, Word)>| {
            found.retain(|(_, word)| word.confidence >= self.min_confidence);
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            suppress(found.into_iter().map(|(_, word)| word).collect(), |word| word.quad, clashes)
        };
        Ok(photos.iter().zip(found).map(|(photo, found)| photo.ordered(known(sifted(found)))).collect())
    }
}

impl Photo {
    /// The words in reading order, with their boxes in whole pixels of the picture. A line without a letter or
    /// a digit is dropped.
    fn ordered(&self, words: Vec<Word>) -> Reading {
        let mut lines = layout::lines(&Vec::from_iter(words.iter().map(|word| word.quad)));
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
