//! A picture with the places of its words and lines.

use glam::Vec2;
use image::GrayImage;

use crate::geometry::{Quad, Ribbon};

/// A picture and its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The picture.
    pub picture: GrayImage,
    /// Each word's box and text, which may be [`IGNORED`](crate::ocr::score::IGNORED).
    pub words: Vec<(Quad, String)>,
    /// Its lines. A wide gap, a rule or a gutter ends one.
    pub lines: Vec<Ribbon>,
    /// What may be taken for a part of a line, or not.
    pub(super) unsure: Vec<Quad>,
}

/// A [`Scene`] but for its picture.
#[derive(Default)]
pub(super) struct Labels {
    pub words: Vec<(Quad, String)>,
    pub lines: Vec<Ribbon>,
    pub unsure: Vec<Quad>,
}

impl Labels {
    /// With each point moved.
    pub fn map(&self, change: impl Fn(Vec2) -> Vec2) -> Self {
        let moved = |quad: &Quad| quad.map(|corner| change(corner.into()).into());
        Self {
            words: self.words.iter().map(|(quad, text)| (moved(quad), text.clone())).collect(),
            lines: self.lines.iter().map(|line| line.map(&change)).collect(),
            unsure: self.unsure.iter().map(moved).collect(),
        }
    }

    pub fn on(self, picture: GrayImage) -> Scene {
        Scene { picture, words: self.words, lines: self.lines, unsure: self.unsure }
    }
}
