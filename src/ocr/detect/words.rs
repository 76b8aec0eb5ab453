//! From a word detector's maps, one for each level of a picture's pyramid, to boxes, and from those to lines.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::Vec2;

use super::detection::{Detection, ELONGATED, turn_tall};
use crate::geometry::{Quad, chains, mean_angle, suppress};
use crate::task::ClassMap;

/// Characters that label the rim of a word's box and its core in a sample, in the order of their classes.
pub const REGION_LABELS: [char; 2] = ['□', '■'];
/// The rim is this share of the box's shorter side thick.
pub(crate) const RIM: f32 = 0.2;
/// The class of a box's core.
const CORE: u16 = 2;
/// A core with less mass than this, in pixels of its map, is a speck.
const LEAST_MASS: f32 = 3.0;
/// A box with a lower score is not worth reading.
const LEAST_SCORE: f32 = 0.25;
/// A box with this score is surely a word. Its share of that, to this power, is as sure as a line of that score.
const SURE_SCORE: f32 = 0.65;
const DOUBT_POWER: f32 = 0.4;
/// Boxes that share this much of the smaller one cannot both be words.
const CLASH: f32 = 0.4;
/// In heights: the widest gap between two words of a line, which may hide a small word that was missed.
const WORD_GAP: f32 = 2.0;
/// A line is at most this many times as high as its tallest word.
const LINE_HEIGHT: f32 = 1.6;
/// The heights of word, in pixels of a map, whose boxes are the most exact.
const BEST_HEIGHTS: Range<f32> = 7.0..20.0;
/// A core's angle may be off by this many radians over the square of its elongation.
const ANGLE_DOUBT: f32 = 2.5;
/// A core's thickness shrinks by this power of the share of its box that it fills.
const FILL_POWER: f32 = 0.6;
/// The weight of the vote that a picture is level.
const LEVEL_PRIOR: f32 = 0.1;

/// The cores of a picture, gathered level by level.
#[derive(Default)]
pub struct Cores(Vec<Core>);

struct Core {
    /// The centres of its pixels, in the picture.
    points: Vec<Vec2>,
    /// The side of one of them.
    scale: f32,
    certainty: f32,
    /// Of its long axis, and how many times as long as the short one that is.
    angle: f32,
    elongation: f32,
}

/// The angle, within 45° of level, that differs from this one by right angles.
fn levelled(angle: f32) -> f32 {
    angle - FRAC_PI_2 * (angle / FRAC_PI_2).round()
}

impl Core {
    fn new(points: Vec<Vec2>, scale: f32, certainty: f32) -> Self {
        let mean = |of: &dyn Fn(&Vec2) -> f32| {
            (points.iter().map(|point| f64::from(of(point))).sum::<f64>() / points.len() as f64) as f32
        };
        let (x, y) = (mean(&|point| point.x), mean(&|point| point.y));
        let (across, down) = (mean(&|point| (point.x - x).powi(2)), mean(&|point| (point.y - y).powi(2)));
        let both = 2.0 * mean(&|point| (point.x - x) * (point.y - y));
        // Each pixel has a spread of its own.
        let (sum, difference) = (across + down + scale * scale / 6.0, both.hypot(across - down));
        let (angle, elongation) =
            (both.atan2(across - down) / 2.0, ((sum + difference) / (sum - difference).max(1e-3)).sqrt());
        Self { points, scale, certainty, angle, elongation }
    }

    /// A short core takes the picture's `usual` angle, and so does one that is too near it to tell.
    fn detection(&self, usual: f32) -> Detection {
        let doubt =
            if self.elongation < ELONGATED { FRAC_PI_2 } else { ANGLE_DOUBT / self.elongation.powi(2) };
        let angle = if levelled(self.angle - usual).abs() < doubt { usual } else { levelled(self.angle) };
        let inner = Quad::enclosing(self.points.iter().map(Vec2::to_array), angle);
        let mut sides = [inner.length(), inner.height()].map(|side| side + self.scale);
        // The area gives the thickness more exactly than the farthest pixels do.
        let short = usize::from(sides[1] < sides[0]);
        let filled = (self.points.len() as f32 * self.scale.powi(2) / (sides[0] * sides[1])).min(1.0);
        sides[short] *= filled.powf(FILL_POWER);
        let rim = sides[short] * RIM / (1.0 - 2.0 * RIM);
        let quad = Quad::around(inner.centre(), sides[0], sides[1], angle).grown(rim, rim);
        // In pixels of the map.
        let thickness = (sides[short] + 2.0 * rim) / self.scale;
        let suited = (thickness / BEST_HEIGHTS.start).min(BEST_HEIGHTS.end / thickness).min(1.0);
        Detection { score: self.certainty * (filled * suited).sqrt(), ..quad.into() }
    }
}

impl Cores {
    /// Adds the cores of a map, each of whose pixels has this side in the picture.
    pub fn add(&mut self, map: ClassMap, scale: f32) {
        self.0.extend(map.into_regions(CORE).filter(|region| region.mass >= LEAST_MASS).map(|region| {
            let points = region
                .pixels
                .iter()
                .map(|pixel| Vec2::from(pixel.map(|at| (at as f32 + 0.5) * scale)))
                .collect();
            Core::new(points, scale, region.mass / region.pixels.len() as f32)
        }));
    }

    /// The best box of each word, linked into lines, best first.
    pub fn lines(&self) -> Vec<Detection> {
        let vote = |core: &Core| {
            (core.angle, (core.elongation - ELONGATED).max(0.0).powi(2) * core.certainty.powi(4))
        };
        let usual = mean_angle(self.0.iter().map(vote).chain([(0.0, LEVEL_PRIOR)]), 4.0);
        let mut all: Vec<_> = self.0.iter().map(|core| core.detection(usual)).collect();
        all.retain(|detection| detection.score >= LEAST_SCORE);
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        let clash = |quad: Quad, better: Quad| quad.overlap(better) > CLASH * quad.area().min(better.area());
        let mut words = suppress(all, |word| word.quad, clash);
        turn_tall(&mut words);
        words.iter_mut().for_each(|word| word.score = (word.score / SURE_SCORE).min(1.0).powf(DOUBT_POWER));
        let mut lines = linked(&words, WORD_GAP);
        lines.sort_by(|a, b| b.score.total_cmp(&a.score));
        lines
    }
}

/// One box for each run of `boxes` along a straight line, with gaps of under `gap` heights.
fn linked(boxes: &[Detection], gap: f32) -> Vec<Detection> {
    let join = |chain: Vec<usize>| {
        let parts = chain.iter().map(|&at| &boxes[at]);
        let quad = Quad::along(parts.clone().map(|part| part.quad));
        if parts.clone().all(|part| quad.height() > LINE_HEIGHT * part.quad.height()) {
            return Vec::from_iter(parts.cloned());
        }
        vec![Detection { score: parts.map(|part| part.score).fold(0.0, f32::max), ..quad.into() }]
    };
    chains(&Vec::from_iter(boxes.iter().map(|found| found.quad)), gap).into_iter().flat_map(join).collect()
}

/// A box for each row of oriented `lines`, whose gaps are under `gap` heights.
pub(crate) fn line_boxes(lines: Vec<Detection>, gap: f32) -> Vec<Quad> {
    linked(&lines, gap).iter().map(|line| line.quad).collect()
}
