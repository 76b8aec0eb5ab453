//! Lines for a photograph whose labels are words in plain rectangles, curved or not.

use glam::Vec2;
use image::GrayImage;

use super::labels::Labels;
use crate::geometry::{Quad, Rib, Ribbon, Size};
use crate::ocr::score::IGNORED;
use crate::picture::Pyramid;

/// In heights: the widest gap between two words of a line.
const WORD_GAP: f32 = 1.2;
/// The rows at which a word's rectangle is searched for an arc.
const ROWS: usize = 32;
/// The heights of arc that are tried, as shares of the rectangle's.
const SHARES: [f32; 8] = [0.82, 0.73, 0.65, 0.57, 0.5, 0.43, 0.36, 0.3];
/// The margins that are tried above and below a straight band.
const MARGINS: [f32; 3] = [0.0, 0.1, 0.22];
/// An arc is worth its strokes over its area to this power.
const AREA_POWER: f32 = 0.68;
/// In heights: an arc that makes the letters wider than this is too thin.
const WIDEST_LETTER: f32 = 1.25;
const PARTS: usize = 6;
/// In ems: the heights of small letters, of ascenders and of descenders.
const X_HEIGHT: f32 = 0.54;
const ASCENDER: f32 = 0.72;
const DESCENDER: f32 = 0.17;

/// A part of a ring that touches all four sides of a rectangle, in the rectangle's pixels.
struct Arc {
    centre: Vec2,
    outer: f32,
    height: f32,
    half_angle: f32,
    /// 1 where the middle is raised, and −1 where it sags.
    rise: f32,
}

impl Arc {
    fn new(sides: Vec2, height: f32, rise: f32) -> Option<Self> {
        let outer = |half_angle: f32| sides.x / 2.0 / half_angle.sin();
        let fills = |&angle: &f32| outer(angle) - (outer(angle) - height) * angle.cos() >= sides.y;
        let half_angle = (1..150).map(|step| step as f32 / 100.0).find(fills)?;
        let outer = outer(half_angle);
        let centre = Vec2::new(sides.x / 2.0, if rise > 0.0 { outer } else { sides.y - outer });
        (outer > 1.8 * height).then_some(Self { centre, outer, height, half_angle, rise })
    }

    fn length(&self) -> f32 {
        self.half_angle * (2.0 * self.outer - self.height)
    }

    /// The way along the text at a point that lies in it.
    fn way_at(&self, point: Vec2) -> Option<Vec2> {
        let ray = point - self.centre;
        (self.outer - self.height..self.outer).contains(&ray.length()).then(|| ray.perp().normalize())
    }

    fn ribbon(&self) -> Ribbon {
        Ribbon::new((0..=PARTS).map(|part| {
            let (sin, cos) = ((2.0 * part as f32 / PARTS as f32 - 1.0) * self.half_angle).sin_cos();
            let [outer, inner] = [self.outer, self.outer - self.height]
                .map(|radius| self.centre + radius * Vec2::new(sin, -self.rise * cos));
            if self.rise > 0.0 {
                Rib { top: outer, bottom: inner }
            } else {
                Rib { top: inner, bottom: outer }
            }
        }))
    }
}

/// How densely strokes cross a band of a crop. `way_at` gives its direction at each point in it.
fn worth(crop: &GrayImage, way_at: impl Fn(Vec2) -> Option<Vec2>) -> f32 {
    let (mut strokes, mut area) = (0.0, 1.0f32);
    for (x, y) in (1..crop.height()).flat_map(|y| (1..crop.width()).map(move |x| (x, y))) {
        if let Some(way) = way_at(Vec2::new(x as f32, y as f32)) {
            let [a, b, c, d] =
                [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)].map(|at| f32::from(crop[at][0]));
            strokes += way.dot(Vec2::new(b + d - a - c, c + d - a - b)).abs();
            area += 1.0;
        }
    }
    strokes / area.powf(AREA_POWER)
}

/// The band of a word: the arc that holds its strokes best, or its whole rectangle.
fn band(photo: &Pyramid, quad: Quad, letters: usize) -> Ribbon {
    let width = (ROWS as f32 * quad.length() / quad.height()).clamp(4.0, 400.0) as usize;
    let size = Size { height: ROWS, width };
    let (crop, sides) = (photo.cut(quad, size), size.to_vec2());
    // An arc must also beat any straight part of a loose rectangle.
    let level = |top: f32, bottom: f32| {
        worth(&crop, |point| (top * sides.y..=bottom * sides.y).contains(&point.y).then_some(Vec2::X))
    };
    let straight =
        MARGINS.iter().flat_map(|&top| MARGINS.map(|below| level(top, 1.0 - below))).fold(0.0, f32::max);
    let arcs = SHARES.iter().flat_map(|share| [1.0, -1.0].map(|rise| Arc::new(sides, share * sides.y, rise)));
    let best = arcs
        .flatten()
        .filter(|arc| letters > 2 && arc.length() < WIDEST_LETTER * arc.height * letters as f32)
        .map(|arc| (worth(&crop, |point| arc.way_at(point)), arc))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let [a, b, c, d] = quad.corners();
    let in_photo =
        |point: Vec2| a.lerp(b, point.x / sides.x).lerp(d.lerp(c, point.x / sides.x), point.y / sides.y);
    best.filter(|(worth, _)| *worth > straight).map_or(quad.into(), |(_, arc)| arc.ribbon().map(in_photo))
}

/// A word with small letters gets room for the ascenders and descenders that it lacks.
fn with_body(band: Ribbon, text: &str) -> Ribbon {
    if !text.contains(char::is_lowercase) {
        return band;
    }
    let above =
        if text.chars().all(|letter| "acegmnopqrsuvwxyz.,-".contains(letter)) { X_HEIGHT } else { ASCENDER };
    let below = if text.contains(['g', 'j', 'p', 'q', 'y']) { DESCENDER } else { 0.0 };
    band.widened((ASCENDER - above) / (above + below), (DESCENDER - below) / (above + below))
}

pub(super) fn label(photo: &Pyramid, words: Vec<(Quad, String)>) -> Labels {
    let (mut bands, mut unsure) = (Vec::new(), Vec::new());
    for (quad, text) in &words {
        let letters = text.chars().filter(|character| character.is_alphanumeric()).count();
        // The corners of a word that runs up or down may not say so.
        let is_turned = quad.length() < quad.height() * (0.22 * (letters as f32 - 1.0)).min(0.9);
        if text == IGNORED || letters == 0 || is_turned || quad.area() < 1.0 {
            unsure.push(*quad);
        } else {
            bands.push(with_body(band(photo, *quad, letters), text));
        }
    }
    let join = |chain: Vec<usize>| Ribbon::joined(chain.iter().map(|&at| &bands[at]));
    Labels { words, lines: Ribbon::chains(&bands, WORD_GAP).into_iter().map(join).collect(), unsure }
}
