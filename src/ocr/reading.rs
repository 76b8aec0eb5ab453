//! What is read in a picture.

use serde::Serialize;

use super::decode;
use crate::engine::model::Alphabet;
use crate::geometry::{Quad, Size};

/// A word, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Word {
    /// Its characters, with any punctuation that touches it.
    pub text: String,
    /// An estimate of the probability that all of it is right, signs, points and case too.
    pub confidence: f32,
    /// Its box, in the picture's pixels.
    pub quad: Quad,
    /// Which line of the text it is on, from 0.
    pub line: usize,
}

/// The text of a picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The picture's width.
    pub width: usize,
    /// The picture's height.
    pub height: usize,
    /// The words, joined by spaces and, between lines, by line feeds. Empty where there are none.
    pub text: String,
    /// The mean of the words' confidences, or 0 without words.
    pub confidence: f32,
    /// In reading order.
    pub words: Vec<Word>,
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

impl Reading {
    pub(super) fn new(size: Size, words: Vec<Word>) -> Self {
        let line = |words: &[Word]| Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ");
        let text = Vec::from_iter(words.chunk_by(|a, b| a.line == b.line).map(line)).join("\n");
        let confidence = words.iter().fold(0.0, |mean, word| mean + word.confidence / words.len() as f32);
        Self { width: size.width, height: size.height, text, confidence, words }
    }
}
