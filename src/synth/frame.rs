//! Bending a line of text, and cropping it as a person or a detector would.

use tiny_skia::{LineJoin, Path, PathBuilder, PathSegment, Point, Rect, Stroke};

use super::materials::EM;
use super::plane::Plane;
use super::{Medium, Rng, raster};
use crate::geometry::Size;

/// How far the middle of the letters lies above the baseline.
const MIDLINE: f32 = 0.35 * EM;

/// How a line lies in its crop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pose {
    /// Level and on the pixel grid of a screen, which has this many pixels to the em.
    Aligned(u8),
    /// Nearly level, as its medium has it.
    Usual,
    /// On an arc, at an angle or in strong perspective, and still cropped by a level rectangle.
    Oblique,
}

/// Slant, an arc, perspective and tilt, about the line's centre.
struct Warp {
    half_width: f32,
    slant: f32,
    curvature: f32,
    depth: f32,
    /// The sine and the cosine.
    tilt: (f32, f32),
}

impl Warp {
    fn new(width: f32, medium: Medium, pose: Pose, rng: &mut Rng) -> Self {
        // Long words are seldom cropped at steep angles.
        let steep = (2.5 * EM / width).min(1.0);
        let (often, far) = match medium {
            Medium::Print => (0.0, 0.0),
            Medium::Sign => (0.22, 1.0),
            Medium::Street => (0.6, 1.5),
        };
        let (tilt, arc, depth) = match pose {
            Pose::Aligned(_) => (0.0, 0.0, 0.0),
            Pose::Usual => (
                rng.sometimes(0.5, 0.025 * steep) + rng.sometimes(often, 0.11 * far * steep),
                rng.sometimes(0.07, 0.5 * far.max(0.2) * steep),
                rng.sometimes(often, 0.08),
            ),
            Pose::Oblique if rng.chance(0.65) => {
                let arc = rng.range(0.4..2.2) * if rng.chance(0.68) { 1.0 } else { -1.0 };
                (rng.sometimes(0.7, 0.3), arc, rng.sometimes(0.3, 0.08))
            }
            Pose::Oblique => (rng.range(-0.65..0.65), 0.0, rng.sometimes(0.7, 0.13)),
        };
        // A sign seen from the side tilts, but its stems stay upright.
        let is_sheared = rng.chance(if arc.abs() > 0.4 {
            0.1
        } else if pose == Pose::Oblique {
            0.5
        } else {
            often
        });
        Self {
            half_width: width / 2.0,
            slant: rng.sometimes(often, 0.14) - if is_sheared { tilt.tan() } else { 0.0 },
            curvature: arc / width.max(3.0 * EM),
            depth,
            tilt: tilt.sin_cos(),
        }
    }

    fn apply(&self, point: Point) -> Point {
        let mut y = point.y + MIDLINE;
        let mut x = point.x - self.half_width - self.slant * y;
        let distance = 1.0 + self.depth * (x / self.half_width).clamp(-1.5, 1.5);
        if self.curvature.abs() > 1e-4 {
            let (radius, (sin, cos)) = (self.curvature.recip(), (x * self.curvature).sin_cos());
            (x, y) = ((radius - y) * sin, radius - (radius - y) * cos);
        }
        let (sin, cos) = self.tilt;
        Point::from_xy((x * cos - y * sin) / distance, (x * sin + y * cos) / distance)
    }
}

/// A line to be framed.
pub(super) struct Subject<'a> {
    pub ink: Option<&'a Path>,
    pub width: f32,
    /// Whether it stays legible when the edges of its letters are cut.
    pub bears_clipping: bool,
}

/// The part of the warped sign that the crop shows.
pub(super) struct Frame {
    warp: Warp,
    corner: Point,
    width: f32,
    height: f32,
}

impl Frame {
    pub fn around(subject: &Subject, medium: Medium, pose: Pose, rng: &mut Rng) -> Self {
        let warp = Warp::new(subject.width, medium, pose, rng);
        // A dot or a dash is known by its place in the line, and a detector may frame the whole body of the type.
        let body = if medium == Medium::Print && rng.chance(0.4) { [-0.74, 0.2] } else { [-0.45, 0.0] };
        let body = body.map(|y| Point::from_xy(subject.width / 2.0, y * EM));
        let points = subject
            .ink
            .map(|ink| Vec::from_iter(ink.points().iter().chain(&body).map(|&point| warp.apply(point))));
        let [left, top, right, bottom] = points
            .and_then(|points| Rect::from_points(&points))
            .map_or([0.0, 0.0, 3.0 * EM, EM], |b| [b.left(), b.top(), b.right(), b.bottom()]);
        let (height, inked) = ((bottom - top).min(1.2 * EM), (left, right));
        let slack: &[f32] = match medium {
            _ if pose == Pose::Oblique => &[0.0, 0.05, 0.1, 0.2, 0.3],
            Medium::Print => &[0.03, 0.1, 0.2, 0.25, 0.3, 0.45],
            Medium::Sign => &[0.0, 0.03, 0.1, 0.16, 0.2, 0.26, 0.34, 0.5],
            Medium::Street => &[0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7],
        };
        let clipped = if medium != Medium::Print && subject.bears_clipping { 0.1 } else { 0.0 };
        let slack = *rng.pick(slack) * height;
        let sides = if medium == Medium::Print { rng.range(0.8..2.0) } else { 1.2 };
        let mut margin =
            |scale: f32| scale * slack * rng.range(0.15..1.0) - rng.sometimes(clipped, 0.03 * height);
        let (mut top, mut bottom) = (top - margin(1.0), bottom + margin(1.0));
        let (mut left, mut right) = (left - margin(sides), right + margin(sides));
        if rng.chance(1.5 * clipped) {
            // A box with room above and below may still cut into the first and last letters.
            let mut cut = || rng.range(-0.04..0.07) * height.min(EM);
            (left, right) = (inked.0 + cut(), inked.1 - cut());
        }
        let lacking = (0.4 * (bottom - top) - (right - left)).max(0.0);
        (left, right) = (left - lacking / 2.0, right + lacking / 2.0);
        if let Pose::Aligned(size) = pose {
            let (pixel, origin) = (EM / f32::from(size), warp.apply(Point::zero()));
            let snap =
                |at: f32, origin: f32, round: fn(f32) -> f32| origin + round((at - origin) / pixel) * pixel;
            (left, right) = (snap(left, origin.x, f32::floor), snap(right, origin.x, f32::ceil));
            (top, bottom) = (snap(top, origin.y, f32::floor), snap(bottom, origin.y, f32::ceil));
        }
        Self { warp, corner: Point::from_xy(left, top), width: right - left, height: bottom - top }
    }

    pub fn aspect(&self) -> f32 {
        self.width / self.height
    }

    /// Its size at this many pixels to the em.
    pub fn size(&self, em: f32) -> Size {
        let [height, width] =
            [self.height, self.width].map(|side| ((side * em / EM).round() as usize).max(1));
        Size { height, width }
    }

    /// Fills outlines, grown by a stroke of this width along their edges, on a plane that spans the frame.
    pub fn draw(&self, plane: &mut Plane, outline: &Path, stroke: Option<f32>) {
        let stroke = stroke.map(|width| Stroke {
            width,
            line_join: LineJoin::MiterClip,
            miter_limit: 2.0,
            ..Stroke::default()
        });
        let band = stroke.and_then(|stroke| outline.stroke(&stroke, 0.5));
        let (across, down) = (plane.size.width as f32 / self.width, plane.size.height as f32 / self.height);
        let place = |point: Point| {
            let point = self.warp.apply(point) - self.corner;
            Point::from_xy(across * point.x, down * point.y)
        };
        [Some(outline), band.as_ref()]
            .into_iter()
            .flatten()
            .for_each(|path| raster::fill(plane, path, place));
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
