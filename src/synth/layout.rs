//! Setting a word and its neighbours, bending them, and cropping as a person or a detector would.

use image::GrayImage;
use tiny_skia::{FillRule, LineJoin, Mask, Path, PathBuilder, PathSegment, Point, Stroke, Transform};

use super::camera::Lens;
use super::fonts::{EM, Font};
use super::plane::{Plane, grey};
use super::{Dice, Materials, words};
use crate::geometry::Size;

/// Text as coverage of the crop's pixels.
pub(super) struct Layout {
    /// The word and its neighbours.
    pub ink: Plane,
    /// A band along the edges of the glyphs, where they are outlined.
    pub outline: Option<Plane>,
    /// The crop's width over its height, before it was stretched.
    pub aspect: f32,
    /// The word alone.
    word: Plane,
    /// The character that covers most of each pixel, or 0.
    owners: Vec<u8>,
}

/// A glyph in the plane of the sign.
struct Placed {
    code: u8,
    outline: Path,
}

impl Layout {
    pub fn new(text: &str, materials: &Materials, size: Size, dice: &mut Dice) -> Self {
        let style = Style::new(materials, dice);
        let (word, width) = style.set(text, dice);
        let neighbours = neighbours(&style, &word, width, materials, dice);
        let warp = Warp::new(width, dice);
        let frame = Frame::around(&word, warp, size, dice);

        let bold = dice.chance(0.25).then(|| dice.range(0.0..0.06) * EM);
        let mut owners = vec![0; size.area()];
        let mut strongest = vec![0; size.area()];
        let mut ink = frame.blank();
        for glyph in &word {
            let mut own = frame.blank();
            frame.draw(&mut own, &glyph.outline, bold);
            for (at, &coverage) in own.data().iter().enumerate() {
                if coverage > strongest[at] {
                    (strongest[at], owners[at]) = (coverage, glyph.code);
                }
            }
            ink.data_mut().iter_mut().zip(own.data()).for_each(|(all, &own)| *all = all.saturating_add(own));
        }
        let word_ink = Plane::from_bytes(size, ink.data());
        neighbours.iter().for_each(|glyph| frame.draw(&mut ink, &glyph.outline, bold));
        let outline = dice.chance(0.12).then(|| {
            let width = bold.unwrap_or(0.0) + dice.range(0.04..0.16) * EM;
            let mut band = frame.blank();
            word.iter().chain(&neighbours).for_each(|glyph| frame.draw(&mut band, &glyph.outline, Some(width)));
            Plane::from_bytes(size, band.data())
        });
        Self { ink: Plane::from_bytes(size, ink.data()), outline, aspect: frame.aspect, word: word_ink, owners }
    }

    /// The word's pixels as they show through `lens`: blur fattens a stroke, and its label with it.
    pub fn mask(&self, lens: &Lens) -> GrayImage {
        let size = self.word.size;
        let seen = self.word.blurred(lens.blur).to_grey();
        let level = imageproc::contrast::otsu_level(&seen).max(16);
        let label = |(at, &ink): (usize, &u8)| if ink > level { self.nearest_owner(at) } else { 0 };
        grey(size, seen.iter().enumerate().map(label).collect())
    }

    fn nearest_owner(&self, at: usize) -> u8 {
        let Size { height, width } = self.word.size;
        let (x, y) = (at % width, at / width);
        let cross = |reach: usize| {
            let (left, right) = (x.saturating_sub(reach), (x + reach).min(width - 1));
            [(x, y.saturating_sub(reach)), (x, (y + reach).min(height - 1)), (left, y), (right, y)]
        };
        (0..6).flat_map(cross).map(|(x, y)| self.owners[y * width + x]).find(|&code| code != 0).unwrap_or(0)
    }
}

struct Style<'a> {
    font: &'a Font,
    tracking: f32,
    /// The first letter's size, against the rest.
    initial: f32,
}

impl<'a> Style<'a> {
    fn new(materials: &'a Materials, dice: &mut Dice) -> Self {
        let tracking = if dice.chance(0.15) { dice.range(0.05..0.4) } else { dice.bell(0.028) };
        let initial = if dice.chance(0.05) { dice.range(1.1..1.45) } else { 1.0 };
        Self { font: materials.font(dice), tracking: tracking * EM, initial }
    }

    /// The glyphs of one line from the origin, and its width.
    fn set(&self, text: &str, dice: &mut Dice) -> (Vec<Placed>, f32) {
        let mut placed = Vec::new();
        let mut pen = 0.0;
        for (at, code) in text.bytes().enumerate() {
            let Some(glyph) = self.font.glyph(code) else {
                pen += 0.3 * EM;
                continue;
            };
            let scale = if at == 0 { self.initial } else { 1.0 };
            let outline = glyph.outline.clone().transform(Transform::from_row(scale, 0.0, 0.0, scale, pen, 0.0));
            placed.extend(outline.map(|outline| Placed { code, outline }));
            // The jitter stands in for kerning.
            pen += scale * glyph.advance + self.tracking + dice.bell(0.01 * EM);
        }
        (placed, pen.max(1.0))
    }
}

/// Text beside, above and below the word, of which a loose crop shows pieces.
fn neighbours(style: &Style, word: &[Placed], width: f32, materials: &Materials, dice: &mut Dice) -> Vec<Placed> {
    let top = word.iter().map(|glyph| glyph.outline.bounds().top()).fold(0.0, f32::min);
    let mut all = Vec::new();
    for side in 0..4 {
        if word.is_empty() || !dice.chance(0.13) {
            continue;
        }
        let (glyphs, own_width) = style.set(&words::word(materials, dice), dice);
        let space = dice.range(0.2..0.45) * EM + style.tracking.max(0.0);
        let along = dice.range(-0.7 * own_width..0.7 * width);
        let (x, y) = match side {
            0 => (-own_width - space, 0.0),
            1 => (width + space, 0.0),
            2 => (along, top - dice.range(0.12..0.4) * EM),
            _ => (along, dice.range(0.9..1.25) * EM),
        };
        let moved = |Placed { code, outline }| {
            Some(Placed { code, outline: outline.transform(Transform::from_translate(x, y))? })
        };
        all.extend(glyphs.into_iter().filter_map(moved));
    }
    all
}

/// Slant, a curved baseline, perspective and tilt, about the word's centre.
struct Warp {
    half_width: f32,
    slant: f32,
    curvature: f32,
    depth: f32,
    tilt: (f32, f32),
}

impl Warp {
    fn new(width: f32, dice: &mut Dice) -> Self {
        // Long words are seldom cropped at steep angles.
        let steep = (2.5 * EM / width).min(1.0);
        let tilt = dice.sometimes(0.5, 0.015 * steep) + dice.sometimes(0.2, 0.11 * steep);
        Self {
            half_width: width / 2.0,
            slant: dice.sometimes(0.25, 0.14),
            curvature: dice.sometimes(0.07, 0.55 * steep) / width.max(2.0 * EM),
            depth: dice.sometimes(0.25, 0.08),
            tilt: tilt.sin_cos(),
        }
    }

    fn apply(&self, point: Point) -> Point {
        let y = point.y + 0.35 * EM;
        let x = point.x - self.half_width - self.slant * y;
        let (x, y) = (x * (1.0 - self.curvature * y), y + 0.5 * self.curvature * x * x);
        let distance = 1.0 + self.depth * (x / self.half_width).clamp(-2.0, 2.0);
        let (sin, cos) = self.tilt;
        Point::from_xy((x * cos - y * sin) / distance, (x * sin + y * cos) / distance)
    }
}

/// The view from the sign's plane into the crop's pixels.
struct Frame {
    warp: Warp,
    fit: Transform,
    size: Size,
    aspect: f32,
}

impl Frame {
    fn around(word: &[Placed], warp: Warp, size: Size, dice: &mut Dice) -> Self {
        let points = word.iter().flat_map(|glyph| glyph.outline.points()).map(|&point| warp.apply(point));
        let bounds = tiny_skia::Rect::from_points(&points.collect::<Vec<_>>());
        let [left, top, right, bottom] =
            bounds.map_or([0.0, 0.0, 3.0 * EM, EM], |b| [b.left(), b.top(), b.right(), b.bottom()]);
        let height = (bottom - top).max(0.3 * EM);
        let slack = *dice.pick(&[0.03, 0.1, 0.16, 0.2, 0.26, 0.34, 0.5]) * height;
        let mut margin = |scale: f32| scale * slack * dice.range(0.15..1.0) - dice.sometimes(0.1, 0.04 * height);
        let (top, bottom) = (top - margin(1.0), bottom + margin(1.0));
        let (left, right) = (left - margin(1.2), right + margin(1.2));
        let (width, height) = ((right - left).max(0.2 * EM), (bottom - top).max(0.2 * EM));
        let fit = Transform::from_scale(size.width as f32 / width, size.height as f32 / height);
        Self { warp, fit: fit.pre_translate(-left, -top), size, aspect: width / height * dice.range(0.7..1.2) }
    }

    fn blank(&self) -> Mask {
        Mask::new(self.size.width as u32, self.size.height as u32).expect("a graph's input is not empty")
    }

    /// Fills a glyph, grown by a stroke of this width along its edge.
    fn draw(&self, mask: &mut Mask, outline: &Path, stroke: Option<f32>) {
        let stroke = stroke.map(|width| Stroke { width, line_join: LineJoin::MiterClip, miter_limit: 2.0, ..Stroke::default() });
        let band = stroke.and_then(|stroke| outline.stroke(&stroke, 1.0));
        for path in [Some(outline), band.as_ref()].into_iter().flatten().filter_map(|path| self.bend(path)) {
            mask.fill_path(&path, FillRule::Winding, true, self.fit);
        }
    }

    fn bend(&self, path: &Path) -> Option<Path> {
        let mut bent = PathBuilder::with_capacity(path.len(), path.points().len());
        for segment in path.segments() {
            match segment {
                PathSegment::MoveTo(to) => {
                    let to = self.warp.apply(to);
                    bent.move_to(to.x, to.y);
                }
                PathSegment::LineTo(to) => {
                    let to = self.warp.apply(to);
                    bent.line_to(to.x, to.y);
                }
                PathSegment::QuadTo(a, to) => {
                    let [a, to] = [a, to].map(|point| self.warp.apply(point));
                    bent.quad_to(a.x, a.y, to.x, to.y);
                }
                PathSegment::CubicTo(a, b, to) => {
                    let [a, b, to] = [a, b, to].map(|point| self.warp.apply(point));
                    bent.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y);
                }
                PathSegment::Close => bent.close(),
            }
        }
        bent.finish()
    }
}
