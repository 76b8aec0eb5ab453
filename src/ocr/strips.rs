//! Reading a picture's lines. Each is straightened into a strip and read once, and its words are put back.

use rayon::prelude::*;

use super::detect::Detection;
use super::ink::Ink;
use super::reading::Word;
use super::recognise::{Padding, PreparedLine, Reader, TALL, best_orientation};
use crate::error::Result;
use crate::geometry::{Quad, Ribbon, Size};
use crate::picture::Pyramid;

/// A line whose logit of running forward is lower is read both ways.
const SURE_FORWARD: f32 = 1.5;
/// A line is text if the reader's certainty of a character and the detector's of the line, to these powers, multiply to [`LEAST_BELIEF`].
/// Any stroke or ring reads as a letter, so both powers grow for a short text.
const READER_POWER: f32 = 1.5;
const DETECTOR_POWER: f32 = 1.5;
const SHORT_POWER: f32 = 1.5;
const LEAST_BELIEF: f32 = 0.42;
/// Patterns are read as unknown scripts too.
const UNKNOWN_CERTAINTY: f32 = 0.75;
/// A line needs only this among [`COMPANY`] sure lines that are like it, as on a page.
const LEAST_BELIEF_IN_COMPANY: f32 = 0.1;
const COMPANY: f32 = 4.0;
const SURE_BELIEF: f32 = 0.7;
/// Lines are alike if their heights differ by less than this factor, and their angles have this cosine.
const LIKE_HEIGHT: f32 = 1.6;
const LIKE_ANGLE: f32 = 0.99;

/// A line, cut out as the reader takes it.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    /// The ways up that it may be, the likeliest first.
    cuts: Vec<Cut>,
    score: f32,
}

#[derive(Clone, Debug)]
struct Cut {
    /// What the image shows, padding and all.
    padded: Ribbon,
    line: PreparedLine,
}

/// A line that has been read, and may be no text.
struct Read {
    words: Vec<Word>,
    quad: Quad,
    belief: f32,
}

impl Strip {
    /// Cuts out oriented `lines`.
    pub fn all(reader: &Reader, picture: &Pyramid, lines: &[Detection]) -> Vec<Self> {
        let strip = |line: &Detection| {
            let mut ribbons = vec![line.ribbon()];
            match line.forward {
                Some(logit) if logit < SURE_FORWARD => ribbons.push(ribbons[0].reversed()),
                None if line.aspect().recip() > TALL => {
                    ribbons.extend([1, 3].map(|turn| line.quad.turned(turn).into()))
                }
                _ => {}
            }
            let cut = |ribbon: &Ribbon| {
                let padded = Padding::LINE.around(ribbon);
                Cut { line: reader.prepare_ribbon(picture, &padded), padded }
            };
            Self { cuts: ribbons.iter().map(cut).collect(), score: line.score }
        };
        reader.network().engine().threads().install(|| lines.par_iter().map(strip).collect())
    }

    fn read(&self, readings: impl Iterator<Item = Vec<Word>>) -> Option<Read> {
        let (cut, mut words) = best_orientation(self.cuts.iter().zip(readings))?;
        // A word in an unknown script is one character, however long it is.
        let aspect = cut.padded.length() / cut.padded.height();
        let length =
            |word: &Word| if word.is_in_known_script() { word.text.chars().count() as f32 } else { 1.0 };
        let each = |word: &Word| match word.is_in_known_script() {
            true => word.confidence.powf(length(word).recip()),
            false => UNKNOWN_CERTAINTY * word.confidence,
        };
        let characters: f32 = words.iter().map(length).sum();
        let confidence = words.iter().map(|word| each(word) * length(word) / characters).sum::<f32>();
        let unknown = if words.iter().all(Word::is_in_known_script) { 0.0 } else { 0.5 * aspect };
        let letters = (words.iter().map(Word::alphanumeric_count).sum::<usize>() as f32).max(unknown);
        let power = 1.0 + SHORT_POWER / letters.max(1.0);
        let belief = (confidence.powf(READER_POWER) * self.score.powf(DETECTOR_POWER)).powf(power);
        cut.place(&mut words);
        // Signs alone are text only among other lines.
        let belief = if letters < 1.0 { belief.min(LEAST_BELIEF_IN_COMPANY) } else { belief };
        log::debug!(
            "{:.2} {confidence:.2} {belief:.2} {:?}",
            self.score,
            Vec::from_iter(words.iter().map(|word| &word.text))
        );
        Some(Read { words, quad: cut.padded.enclosing(), belief })
    }
}

impl Cut {
    /// Moves words from the image's pixels to the picture's.
    fn place(&self, words: &mut [Word]) {
        let Some(image) = self.line.level() else { return };
        let (size, Padding { ends, sides }) = (Size::of(image).to_vec2(), Padding::LINE);
        let (length, height) = (self.padded.length(), self.padded.height() / (1.0 + 2.0 * sides));
        let (end, side) =
            (size.x * ends * height / length.max(f32::EPSILON), size.y * sides / (1.0 + 2.0 * sides));
        let spans = words.iter().map(|word| word.quad.0[0][0]..word.quad.0[1][0]).collect();
        let boxes = Ink::new(image, side..size.y - side).boxes(spans, end..size.x - end);
        for (word, [left, top, right, bottom]) in words.iter_mut().zip(boxes) {
            let part = self.padded.part(length * left / size.x, length * right / size.x);
            word.quad = part.widened(-top / size.y, bottom / size.y - 1.0).enclosing();
        }
    }
}

/// The words of each picture that have `min_confidence`, line by line. The pictures share batches.
pub(super) fn recognise(
    reader: &Reader,
    pictures: &[&[Strip]],
    min_confidence: f32,
) -> Result<Vec<Vec<Word>>> {
    let cuts = pictures.iter().copied().flatten().flat_map(|strip| &strip.cuts);
    let mut readings = reader.recognise(&Vec::from_iter(cuts.map(|cut| &cut.line)))?.into_iter();
    let words = |strips: &&[Strip]| {
        let lines =
            Vec::from_iter(strips.iter().map(|strip| strip.read(readings.by_ref().take(strip.cuts.len()))));
        let sure = Vec::from_iter(
            lines.iter().flatten().filter(|line| line.belief > SURE_BELIEF).map(|line| line.quad),
        );
        let is_text = |line: &Read| {
            let is_like = |other: &&Quad| {
                (other.height() / line.quad.height()).ln().abs() < LIKE_HEIGHT.ln()
                    && (other.angle() - line.quad.angle()).cos() > LIKE_ANGLE
            };
            let has_company = || sure.iter().filter(is_like).nth(COMPANY as usize - 1).is_some();
            line.belief >= LEAST_BELIEF || (line.belief >= LEAST_BELIEF_IN_COMPANY && has_company())
        };
        let texts =
            lines.into_iter().enumerate().filter_map(|(number, line)| Some((number, line.filter(is_text)?)));
        let words =
            texts.flat_map(|(line, read)| read.words.into_iter().map(move |word| Word { line, ..word }));
        words.filter(|word| word.confidence >= min_confidence).collect()
    };
    Ok(pictures.iter().map(words).collect())
}
