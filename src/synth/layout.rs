//! Setting a line of text with its neighbours and rules, and drawing them into a crop.

use tiny_skia::{Path, PathBuilder, Rect, Transform};

use super::camera::Lens;
use super::frame::{Frame, Pose, Subject};
use super::materials::EM;
use super::plane::Plane;
use super::style::{Placed, Style};
use super::{Materials, Medium, Rng, words};
use crate::geometry::Size;

/// Text that has been set and framed, but not yet drawn.
pub(super) struct Setting<'a> {
    /// What it says: the text asked for, less what the font cannot draw.
    pub text: String,
    pub frame: Frame,
    style: Style<'a>,
    glyphs: Vec<Placed>,
    /// All the glyphs.
    ink: Option<Path>,
    width: f32,
    medium: Medium,
    pose: Pose,
}

/// What is drawn along the edges of the glyphs, as the widths of strokes.
#[derive(Clone, Copy, Default)]
pub(super) struct Strokes {
    /// In their own colour.
    pub bold: Option<f32>,
    /// In another.
    pub outline: Option<f32>,
}

impl Strokes {
    pub fn of_sign(rng: &mut Rng) -> Self {
        let bold = rng.chance(0.15).then(|| rng.range(0.015..0.06) * EM);
        Self { bold, outline: rng.chance(0.11).then(|| bold.unwrap_or(0.0) + rng.range(0.04..0.16) * EM) }
    }
}

fn joined(glyphs: &[Placed]) -> Option<Path> {
    let mut path = PathBuilder::new();
    glyphs.iter().for_each(|glyph| path.push_path(&glyph.outline));
    path.finish()
}

impl<'a> Setting<'a> {
    pub fn new(text: &str, style: Style<'a>, medium: Medium, pose: Pose, rng: &mut Rng) -> Self {
        let (glyphs, width) = style.set(&style.drawable(text), rng);
        let text = String::from_iter(
            glyphs
                .iter()
                .flat_map(|glyph| glyph.starts_word.then_some(' ').into_iter().chain([glyph.character])),
        );
        let ink = joined(&glyphs);
        let frame = Frame::around(&Self::subject(&text, ink.as_ref(), width), medium, pose, rng);
        Self { text, frame, style, glyphs, ink, width, medium, pose }
    }

    fn subject<'b>(text: &str, ink: Option<&'b Path>, width: f32) -> Subject<'b> {
        let is_thin = |character| "iIl1j".contains(character);
        let bears_clipping = text.chars().all(|character| character.is_ascii_alphanumeric())
            && !text.starts_with(is_thin)
            && !text.ends_with(is_thin);
        Subject { ink, width, bears_clipping }
    }

    /// The fewest rows of pixels at which the crop can be read. Points and accents need more than letters do.
    pub fn least_rows(&self) -> f32 {
        let is_plain = self.text.chars().all(|character| character.is_ascii_alphanumeric());
        self.frame.size(if is_plain && !self.is_flowing() { 10.0 } else { 15.0 }).height as f32
    }

    /// Whether it is in a hand or a script, whose small letters are low and thin.
    pub fn is_flowing(&self) -> bool {
        self.style.is_handwritten() || self.style.is_cursive()
    }

    /// Another frame that the same text could have.
    pub fn reframed(&self, rng: &mut Rng) -> Frame {
        Frame::around(&Self::subject(&self.text, self.ink.as_ref(), self.width), self.medium, self.pose, rng)
    }

    pub fn draw(&self, size: Size, strokes: Strokes, materials: &Materials, rng: &mut Rng) -> Layout {
        let mut paths = Vec::from_iter(self.ink.clone());
        if self.ink.is_some() {
            paths.extend(self.neighbours(materials, rng));
        }
        let drawn = |stroke: Option<f32>, rules: Option<Path>| {
            let mut coverage = Plane::filled(size, 0.0);
            paths.iter().for_each(|path| self.frame.draw(&mut coverage, path, stroke));
            rules.iter().for_each(|rules| self.frame.draw(&mut coverage, rules, None));
            coverage
        };
        Layout {
            ink: drawn(strokes.bold, self.rules(rng)),
            outline: strokes.outline.map(|width| drawn(Some(width), None)),
            aspect: self.frame.aspect(),
        }
    }

    /// Text beside, above and below the line, of which a loose crop shows pieces.
    fn neighbours(&self, materials: &Materials, rng: &mut Rng) -> Vec<Path> {
        let Self { style, width, .. } = self;
        let Some(bounds) = self.ink.as_ref().map(Path::bounds) else { return Vec::new() };
        let (beside, stacked) = match self.medium {
            Medium::Print => (0.0, 0.22),
            _ if self.pose == Pose::Oblique => (0.15, 0.12),
            Medium::Sign => (0.08, 0.12),
            Medium::Street => (0.22, 0.25),
        };
        let mut paths = Vec::new();
        for side in [Side::Left, Side::Right, Side::Above, Side::Below] {
            let is_beside = matches!(side, Side::Left | Side::Right);
            if !rng.chance(if is_beside { beside } else { stacked }) {
                continue;
            }
            // A level rectangle round an oblique word takes in whole letters, which must not pass for its own.
            let length = if is_beside {
                1
            } else {
                self.glyphs.len().min(if self.pose == Pose::Oblique { 3 } else { 40 })
            };
            let (glyphs, extent) = style.set(&style.drawable(&words::line(length, materials, rng)), rng);
            let Some(path) = joined(&glyphs) else { continue };
            let gap = style.space + rng.range(0.0..0.2) * EM;
            let along = if self.medium == Medium::Print {
                rng.bell(EM)
            } else {
                rng.range(-0.7 * extent..0.7 * width)
            };
            let apart = rng.range(0.02..0.3) * EM;
            let (x, y) = match side {
                Side::Left => (-extent - gap, 0.0),
                Side::Right => (width + gap, 0.0),
                Side::Above => {
                    (along, bounds.top().min(-0.7 * EM) - path.bounds().bottom().max(0.1 * EM) - apart)
                }
                Side::Below => {
                    (along, bounds.bottom().max(0.12 * EM) - path.bounds().top().min(-0.7 * EM) + apart)
                }
            };
            paths.extend(path.transform(Transform::from_translate(x, style.snapped(y))));
        }
        paths
    }

    /// An underline, a stroke through the text, or the rules of a table, which may touch the letters.
    fn rules(&self, rng: &mut Rng) -> Option<Path> {
        let bounds = self.ink.as_ref()?.bounds();
        let often = if self.medium == Medium::Print { 0.17 } else { 0.015 };
        if self.pose == Pose::Oblique || !rng.chance(often) {
            return None;
        }
        let (mut path, style) = (PathBuilder::new(), &self.style);
        let thickness = style.snapped(rng.range(0.03..0.075) * EM).max(style.pixel().unwrap_or(0.0));
        let mut rule = |x: f32, y: f32, width: f32, height: f32| {
            Rect::from_xywh(x, style.snapped(y), width, height)
                .into_iter()
                .for_each(|rule| path.push_rect(rule));
        };
        let (start, length) = (bounds.left() - 2.0 * EM, bounds.width() + 4.0 * EM);
        let has_letters = self.text.chars().filter(|character| character.is_alphanumeric()).count() > 1;
        // Neither may hide a character that is a rule itself.
        let hides_underscore = self.text.contains('_') || !has_letters;
        match rng.below(10) {
            0..4 if !hides_underscore => {
                rule(bounds.left(), rng.range(0.05..0.16) * EM, bounds.width(), thickness)
            }
            4 if has_letters && !self.text.contains(['-', '+', '=', '~', '÷', '•']) => {
                rule(
                    bounds.left(),
                    rng.range(-0.36..-0.25) * EM,
                    bounds.width(),
                    thickness.min(style.pixel().unwrap_or(0.05 * EM)),
                );
            }
            _ => {
                if rng.chance(0.6) && !hides_underscore {
                    rule(start, rng.range(0.0..0.3) * EM, length, thickness);
                }
                if rng.chance(0.45) {
                    rule(
                        start,
                        bounds.top().min(-0.7 * EM) - thickness - rng.range(0.0..0.2) * EM,
                        length,
                        thickness,
                    );
                }
                let cells = self
                    .glyphs
                    .array_windows()
                    .map(|[a, b]| (a.outline.bounds().right(), b.outline.bounds().left()));
                let gaps = Vec::from_iter(cells.filter(|(end, start)| start - end > 1.2 * EM));
                let sides =
                    [(bounds.left() - 0.3 * EM, bounds.left()), (bounds.right(), bounds.right() + 0.3 * EM)];
                for (from, to) in gaps.into_iter().chain(sides) {
                    if rng.chance(0.4) && !self.text.contains('|') {
                        rule(rng.range(from..to - thickness), -2.0 * EM, thickness, 4.0 * EM);
                    }
                }
            }
        }
        path.finish()
    }

    /// Each pixel's character as it shows through `lens`: blur fattens a stroke, and its label with it.
    pub fn pixel_labels(&self, size: Size, strokes: Strokes, lens: &Lens) -> Vec<char> {
        let (mut owners, mut ink) = (vec![(0, '\0'); size.area()], vec![0u8; size.area()]);
        for glyph in &self.glyphs {
            let mut coverage = Plane::filled(size, 0.0);
            self.frame.draw(&mut coverage, &glyph.outline, strokes.bold);
            for (at, &coverage) in
                coverage.to_grey().iter().enumerate().filter(|(_, coverage)| **coverage > 0)
            {
                owners[at] = owners[at].max((coverage, glyph.character));
                ink[at] = ink[at].saturating_add(coverage);
            }
        }
        let seen = Plane::from_bytes(size, &ink).blurred(lens.blur).to_grey();
        let level = crate::picture::otsu_level(&seen).max(16);
        let label =
            |(at, &ink): (usize, &u8)| if ink > level { nearest_owner(&owners, size, at) } else { '\0' };
        seen.iter().enumerate().map(label).collect()
    }
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
    Above,
    Below,
}

/// `owners` has the largest coverage of each pixel, and the character that gave it.
fn nearest_owner(owners: &[(u8, char)], Size { height, width }: Size, at: usize) -> char {
    let (x, y) = (at % width, at / width);
    let cross = |reach: usize| {
        let (left, right) = (x.saturating_sub(reach), (x + reach).min(width - 1));
        [(x, y.saturating_sub(reach)), (x, (y + reach).min(height - 1)), (left, y), (right, y)]
    };
    let mut near = (0..6).flat_map(cross).map(|(x, y)| owners[y * width + x]);
    near.find(|(coverage, _)| *coverage > 0).unwrap_or_default().1
}

/// Text as coverage of the crop's pixels.
pub(super) struct Layout {
    /// The text, its neighbours and its rules.
    pub ink: Plane,
    /// The same grown along its edges, where it is outlined.
    pub outline: Option<Plane>,
    /// The crop's width over its height, before it was stretched.
    pub aspect: f32,
}
