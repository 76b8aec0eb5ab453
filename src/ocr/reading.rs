//! What is read in a picture.

use serde::Serialize;

use super::decode;
use crate::engine::model::Alphabet;
use crate::geometry::{Quad, Size};

/// A word, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Word {
    /// Its characters, with any punctuation that touches it. A word in an unknown script is U+FFFD.
    pub text: String,
    /// An estimate of the probability that all of it is right, signs, points and case too.
    pub confidence: f32,
    /// Its box, in the picture's pixels.
    pub quad: Quad,
    /// The place of its line in [`Reading::lines`].
    pub line: usize,
}

/// A line of text. The cells of a table's row are one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// Its words, joined by spaces.
    pub text: String,
    /// The mean of their confidences.
    pub confidence: f32,
    /// The box round them, in the picture's pixels.
    pub quad: Quad,
    /// Which block of the picture it is in, from 0: a column, a table or a heading.
    pub block: usize,
    /// Which paragraph of the picture it is in, from 0.
    pub paragraph: usize,
}

/// The text of a picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The picture's width.
    pub width: usize,
    /// The picture's height.
    pub height: usize,
    /// The lines, joined by line feeds. Empty where there are none.
    pub text: String,
    /// The mean of the words' confidences, or 0 without words.
    pub confidence: f32,
    /// In reading order.
    pub lines: Vec<Line>,
    /// In reading order.
    pub words: Vec<Word>,
}

/// Words that are to be one line.
pub(crate) struct Row {
    pub words: Vec<Word>,
    pub block: usize,
    pub paragraph: usize,
}

impl Word {
    /// The number of its letters and digits.
    pub(super) fn alphanumeric_count(&self) -> usize {
        decode::alphanumerics(&self.text).count()
    }

    pub(super) fn is_in_known_script(&self) -> bool {
        self.text.chars().any(|character| character != Alphabet::UNKNOWN)
    }
}

fn mean_confidence(words: &[Word]) -> f32 {
    words.iter().fold(0.0, |mean, word| mean + word.confidence / words.len() as f32)
}

impl Reading {
    /// Rows without words are passed over. Boxes come out in whole pixels of a picture of this `size`.
    pub(crate) fn new(size: Size, rows: impl IntoIterator<Item = Row>) -> Self {
        let whole = |quad: Quad| {
            quad.map(|corner| {
                glam::Vec2::from(corner).max(glam::Vec2::ZERO).min(size.to_vec2()).round().into()
            })
        };
        let (mut lines, mut all) = (Vec::new(), Vec::new());
        for Row { words, block, paragraph } in rows.into_iter().filter(|row| !row.words.is_empty()) {
            let text = Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ");
            let (quad, line) = (whole(Quad::along(words.iter().map(|word| word.quad))), lines.len());
            lines.push(Line { text, confidence: mean_confidence(&words), quad, block, paragraph });
            all.extend(words.into_iter().map(|word| Word { line, quad: whole(word.quad), ..word }));
        }
        let text = Vec::from_iter(lines.iter().map(|line| line.text.as_str())).join("\n");
        Self {
            width: size.width,
            height: size.height,
            text,
            confidence: mean_confidence(&all),
            lines,
            words: all,
        }
    }
}
