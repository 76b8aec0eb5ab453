//! Words that follow each other closely, as the page lies once it is level.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use glam::Vec2;

use crate::geometry::{Quad, Ribbon, mean_angle};
use crate::ocr::reading::Word;

/// The least cosine between the rough tilt of a page and the lines that refine it.
const NEAR_TILT: f32 = 0.99;
/// In heights: how far off the ends of a line may be, which makes the tilt of short lines doubtful.
const END_DOUBT: f32 = 0.5;
/// In radians: the least and the most of that doubt.
const LEAST_DOUBT: f32 = 0.006;
const MOST_DOUBT: f32 = 0.035;
/// The tilt is sought to three times its doubt, in this many steps each way.
const STEPS: i32 = 18;
/// In heights: words that are nearer are of one row, and ends that are nearer of one margin.
const SAME_ROW: f32 = 0.5;
const SAME_MARGIN: f32 = 0.25;

#[derive(Clone)]
pub struct Span<'a> {
    /// Each with its box on the level page.
    pub words: Vec<(&'a Word, Quad)>,
    pub left: f32,
    pub right: f32,
    pub middle: f32,
    pub height: f32,
    pub angle: f32,
}

impl<'a> Span<'a> {
    /// From one word or more.
    pub fn new(words: Vec<(&'a Word, Quad)>) -> Self {
        let quad = Quad::along(words.iter().map(|&(_, quad)| quad));
        let (left, right) = (quad.bounds().min.x, quad.bounds().max.x);
        Self {
            words,
            left,
            right,
            middle: quad.centre().y,
            height: quad.height().max(1.0),
            angle: quad.angle(),
        }
    }

    pub fn rotated(&self, angle: f32) -> Self {
        Self::new(self.words.iter().map(|&(word, quad)| (word, quad.rotated(angle))).collect())
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    pub fn top(&self) -> f32 {
        self.middle - self.height / 2.0
    }

    pub fn bottom(&self) -> f32 {
        self.middle + self.height / 2.0
    }

    /// The width that it shares with another.
    pub fn overlap(&self, other: &Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    /// Of its words, whichever way they run.
    fn length(&self) -> f32 {
        self.words.iter().map(|(_, quad)| quad.length()).sum()
    }

    fn vote(&self) -> (f32, f32) {
        (self.angle, self.length().powi(2) / self.height.sqrt() + f32::MIN_POSITIVE)
    }
}

pub fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

/// The angle at which most of the text runs.
pub fn tilt(spans: &[Span]) -> f32 {
    // Lines that run across the others, as a chart's titles do, must not pull the tilt towards them.
    let square = mean_angle(spans.iter().map(Span::vote), 4.0);
    let votes = |quarter: u8| {
        let way = square + f32::from(quarter) * FRAC_PI_2;
        spans.iter().map(Span::vote).filter(move |(angle, _)| (angle - way).cos() > FRAC_1_SQRT_2)
    };
    let total = |quarter: &u8| votes(*quarter).map(|(_, weight)| weight).sum::<f32>();
    let rough = mean_angle(votes((0..4).max_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(0)), 1.0);
    let near = Vec::from_iter(spans.iter().filter(|span| (span.angle - rough).cos() > NEAR_TILT));
    let Some(height) = median(near.iter().map(|span| span.height)) else { return rough };
    let tilt = mean_angle(near.iter().map(|span| span.vote()), 1.0);
    let reach = near.iter().map(|span| (span.length() / height).powi(2)).sum::<f32>().sqrt();
    let doubt = (END_DOUBT / reach.max(1.0)).clamp(LEAST_DOUBT, MOST_DOUBT);
    // Cells that lie far apart, and margins, show the tilt more exactly than a short line does.
    let boxes = |span: &&Span| Vec::from_iter(span.words.iter().map(|&(_, quad)| quad));
    let lines = Vec::from_iter(near.iter().map(|span| Ribbon::from(Quad::along(boxes(span).into_iter()))));
    let centres = Vec::from_iter(near.iter().flat_map(boxes).map(Quad::centre));
    let ends =
        [Ribbon::start, Ribbon::end].map(|end| Vec::from_iter(lines.iter().map(|line| end(line).middle())));
    let fit = |step: i32| {
        let doubts = 3.0 * step as f32 / STEPS as f32;
        let way = Vec2::from_angle(tilt + doubts * doubt);
        let margins: f32 = ends.iter().map(|ends| alignment(ends, way / (SAME_MARGIN * height))).sum();
        (alignment(&centres, way.perp() / (SAME_ROW * height)) + margins - doubts * doubts / 2.0, way)
    };
    (-STEPS..=STEPS).map(fit).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(tilt, |(_, way)| way.to_angle())
}

/// How many of these points lie within a unit of their neighbours, once they are projected on an `axis`.
fn alignment(points: &[Vec2], axis: Vec2) -> f32 {
    let mut places = Vec::from_iter(points.iter().map(|point| point.dot(axis)));
    places.sort_by(f32::total_cmp);
    let pairs = (1..4).flat_map(|apart| places.iter().zip(places.iter().skip(apart)));
    pairs.map(|(low, high)| (1.0 - (high - low)).max(0.0)).sum()
}
