//! Bending a line of text, and cropping it as a person or a detector would.

use tiny_skia::{FillRule, LineJoin, Mask, Path, PathBuilder, PathSegment, Point, Stroke, Transform};

use super::fonts::EM;
use super::{Dice, Look};
use crate::geometry::Size;

/// Slant, a curved baseline, perspective and tilt, about the word's centre.
struct Warp {
    half_width: f32,
    slant: f32,
    curvature: f32,
    depth: f32,
    tilt: (f32, f32),
}

impl Warp {
    fn new(width: f32, look: Look, dice: &mut Dice) -> Self {
        // Long words are seldom cropped at steep angles.
        let steep = (2.5 * EM / width).min(1.0);
        let (often, far) = match look {
            Look::Print => (0.0, 0.0),
            Look::Sign => (0.22, 1.0),
            Look::Street => (0.6, 1.5),
        };
        let tilt = dice.sometimes(0.5, 0.02 * steep) + dice.sometimes(often, 0.11 * far * steep);
        Self {
            half_width: width / 2.0,
            // A sign seen from the side tilts, but its stems stay upright.
            slant: dice.sometimes(often, 0.14) - if dice.chance(often) { tilt } else { 0.0 },
            curvature: dice.sometimes(0.07, 0.55 * far.min(1.0) * steep) / width.max(2.0 * EM),
            depth: dice.sometimes(often, 0.08),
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

/// The part of the warped sign that the crop shows.
pub(super) struct View {
    warp: Warp,
    corner: (f32, f32),
    width: f32,
    height: f32,
}

impl View {
    pub fn around<'a>(
        glyphs: impl Iterator<Item = &'a Path>,
        width: f32,
        look: Look,
        dice: &mut Dice,
    ) -> Self {
        let warp = Warp::new(width, look, dice);
        let points: Vec<_> = glyphs.flat_map(Path::points).map(|&point| warp.apply(point)).collect();
        let [left, top, right, bottom] = tiny_skia::Rect::from_points(&points)
            .map_or([0.0, 0.0, 3.0 * EM, EM], |b| [b.left(), b.top(), b.right(), b.bottom()]);
        let (height, inked) = ((bottom - top).max(0.4 * EM), (left, right));
        let (slack, clipped): (&[f32], _) = match look {
            Look::Print => (&[0.0, 0.1, 0.2, 0.3, 0.45], 0.0),
            Look::Sign => (&[0.0, 0.03, 0.1, 0.16, 0.2, 0.26, 0.34, 0.5], 0.1),
            Look::Street => (&[0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7], 0.1),
        };
        let slack = *dice.pick(slack) * height;
        let mut margin =
            |scale: f32| scale * slack * dice.range(0.15..1.0) - dice.sometimes(clipped, 0.04 * height);
        let (top, bottom) = (top - margin(1.0), bottom + margin(1.0));
        let (mut left, mut right) = (left - margin(1.2), right + margin(1.2));
        if dice.chance(1.5 * clipped) {
            // A box with room above and below may still cut into the first and last letters.
            let mut cut = || dice.range(-0.04..0.08) * height.min(EM);
            (left, right) = (inked.0 + cut(), inked.1 - cut());
        }
        Self {
            warp,
            corner: (left, top),
            width: (right - left).max(0.2 * EM),
            height: (bottom - top).max(0.2 * EM),
        }
    }

    pub fn aspect(&self) -> f32 {
        self.width / self.height
    }
}

/// A view stretched over a crop's pixels.
pub(super) struct Frame<'a> {
    warp: &'a Warp,
    fit: Transform,
    size: Size,
}

impl<'a> Frame<'a> {
    pub fn new(view: &'a View, size: Size) -> Self {
        let fit = Transform::from_scale(size.width as f32 / view.width, size.height as f32 / view.height);
        Self { warp: &view.warp, fit: fit.pre_translate(-view.corner.0, -view.corner.1), size }
    }

    pub fn blank(&self) -> Mask {
        Mask::new(self.size.width as u32, self.size.height as u32).expect("a graph's input is not empty")
    }

    /// Fills a glyph, grown by a stroke of this width along its edge.
    pub fn draw(&self, mask: &mut Mask, outline: &Path, stroke: Option<f32>) {
        let stroke = stroke.map(|width| Stroke {
            width,
            line_join: LineJoin::MiterClip,
            miter_limit: 2.0,
            ..Stroke::default()
        });
        let band = stroke.and_then(|stroke| outline.stroke(&stroke, 1.0));
        for path in [Some(outline), band.as_ref()]
            .into_iter()
            .flatten()
            .filter_map(|path| bent(path, |point| self.warp.apply(point)))
        {
            mask.fill_path(&path, FillRule::Winding, true, self.fit);
        }
    }
}

/// A path with each of its points moved.
pub(super) fn bent(path: &Path, bend: impl Fn(Point) -> Point) -> Option<Path> {
    let mut bent = PathBuilder::with_capacity(path.len(), path.points().len());
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(to) => {
                let to = bend(to);
                bent.move_to(to.x, to.y);
            }
            PathSegment::LineTo(to) => {
                let to = bend(to);
                bent.line_to(to.x, to.y);
            }
            PathSegment::QuadTo(a, to) => {
                let [a, to] = [a, to].map(&bend);
                bent.quad_to(a.x, a.y, to.x, to.y);
            }
            PathSegment::CubicTo(a, b, to) => {
                let [a, b, to] = [a, b, to].map(&bend);
                bent.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y);
            }
            PathSegment::Close => bent.close(),
        }
    }
    bent.finish()
}
