//! A word's box, at any angle.

use glam::Vec2;
use serde::Serialize;

use super::Rectangle;

/// `[x, y]`, with y pointing down.
pub type Point = [f32; 2];

/// Positive where `c` lies to the right of the way from `a` to `b`: twice the triangle's area.
fn side(a: Vec2, b: Vec2, c: Vec2) -> f32 {
    (b - a).perp_dot(c - a)
}

fn signed_area(corners: &[Vec2]) -> f32 {
    corners.array_windows().map(|&[from, to]| side(corners[0], from, to)).sum::<f32>() / 2.0
}

/// An upright box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its top left corner.
    pub min: Vec2,
    /// Its bottom right corner.
    pub max: Vec2,
}

impl Bounds {
    pub(crate) fn centre(self) -> Vec2 {
        (self.min + self.max) / 2.0
    }
}

/// Four corners as `[x, y]`: the top left, top right, bottom right and bottom left of a text as it is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Quad(pub [Point; 4]);

impl From<Rectangle> for Quad {
    fn from(Rectangle { left, top, size }: Rectangle) -> Self {
        Self::upright([left, top, left + size.width, top + size.height].map(|at| at as f32))
    }
}

impl Quad {
    /// From its left, top, right and bottom.
    pub fn upright([left, top, right, bottom]: [f32; 4]) -> Self {
        Self([[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    /// A rectangle whose text runs at this `angle`: radians clockwise from level.
    pub fn around(centre: impl Into<Point>, length: f32, height: f32, angle: f32) -> Self {
        let level = Self::upright([-length, -height, length, height].map(|side| side / 2.0));
        level.rotated(angle).translated(Vec2::from(centre.into()))
    }

    /// The least rectangle at this `angle` that holds the points.
    #[doc(hidden)]
    pub fn enclosing(points: impl Iterator<Item = Point>, angle: f32) -> Self {
        let along = Vec2::from_angle(angle);
        let levelled =
            points.map(Vec2::from).map(|point| Vec2::new(point.dot(along), point.dot(along.perp())));
        let (min, max) =
            levelled.fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)));
        Self::around(along.rotate((min + max) / 2.0), max.x - min.x, max.y - min.y, angle)
    }

    /// The rectangle round boxes that follow each other: at their own angle or along them, whichever is tighter.
    pub(crate) fn along(quads: impl Iterator<Item = Self> + Clone) -> Self {
        let own = quads.clone().map(|quad| quad.axis() * quad.length()).sum::<Vec2>();
        let ends = quads.clone().next().zip(quads.clone().last());
        let between =
            ends.map(|(first, last)| last.centre() - first.centre()).filter(|way| way.dot(own) > 0.0);
        let [own, between] = [own, between.unwrap_or(own)]
            .map(|way| Self::enclosing(quads.clone().flat_map(|quad| quad.0), way.to_angle()));
        if between.area() < 0.9 * own.area() { between } else { own }
    }

    pub(crate) fn corners(self) -> [Vec2; 4] {
        self.0.map(Vec2::from)
    }

    /// The part between two shares of the way along the text, to the nearest pixel.
    pub(crate) fn part(self, start: f32, end: f32) -> Self {
        let [a, b, c, d] = self.corners();
        let along = |from: Vec2, to: Vec2, share: f32| (from + share * (to - from)).round().into();
        Self([along(a, b, start), along(a, b, end), along(d, c, end), along(d, c, start)])
    }

    /// The same corners, for a text that is level once the picture is turned clockwise by `quarters`.
    #[doc(hidden)]
    pub fn turned(mut self, quarters: usize) -> Self {
        self.0.rotate_right(quarters % 4);
        self
    }

    /// The mean of the corners.
    #[doc(hidden)]
    pub fn centre(self) -> Vec2 {
        self.corners().iter().sum::<Vec2>() / 4.0
    }

    /// From the middle of the left side to the middle of the right one.
    fn axis(self) -> Vec2 {
        let [a, b, c, d] = self.corners();
        (b + c - a - d) / 2.0
    }

    /// Along the text.
    pub fn length(self) -> f32 {
        self.axis().length()
    }

    /// Across the text.
    pub fn height(self) -> f32 {
        self.area() / self.length().max(f32::EPSILON)
    }

    /// The way that the text runs, in radians clockwise from level.
    pub fn angle(self) -> f32 {
        self.axis().to_angle()
    }

    /// How far a point is from the centre: x along the text, and y down across it.
    pub(crate) fn offset_of(self, point: impl Into<Vec2>) -> Vec2 {
        let along = self.axis() / self.length().max(f32::MIN_POSITIVE);
        Vec2::new(along.x, -along.y).rotate(point.into() - self.centre())
    }

    /// In pixels.
    #[doc(hidden)]
    pub fn area(self) -> f32 {
        signed_area(&self.corners()).abs()
    }

    /// A rectangle with these margins at both ends, and above and below. Negative ones shrink it.
    #[doc(hidden)]
    pub fn grown(self, along: f32, across: f32) -> Self {
        Self::around(self.centre(), self.length() + 2.0 * along, self.height() + 2.0 * across, self.angle())
    }

    /// With each corner moved.
    #[doc(hidden)]
    pub fn map(self, change: impl Fn(Point) -> Point) -> Self {
        Self(self.0.map(change))
    }

    /// Turned clockwise about the origin.
    pub(crate) fn rotated(self, angle: f32) -> Self {
        let turn = Vec2::from_angle(angle);
        self.map(|corner| turn.rotate(corner.into()).into())
    }

    pub(crate) fn translated(self, shift: Vec2) -> Self {
        self.map(|corner| (Vec2::from(corner) + shift).into())
    }

    /// The least upright box that holds it.
    #[doc(hidden)]
    pub fn bounds(self) -> Bounds {
        let [a, b, c, d] = self.corners();
        Bounds { min: a.min(b).min(c).min(d), max: a.max(b).max(c).max(d) }
    }

    /// Its edges, clockwise whichever way its corners go round.
    fn edges(self) -> [(Vec2, Vec2); 4] {
        let corners = self.corners();
        let step = if signed_area(&corners) < 0.0 { 3 } else { 1 };
        [0, 1, 2, 3].map(|at| (corners[at], corners[(at + step) % 4]))
    }

    /// Whether a point lies in a convex quad.
    #[doc(hidden)]
    pub fn contains(self, point: impl Into<Vec2>) -> bool {
        let point = point.into();
        self.edges().into_iter().all(|(a, b)| side(a, b, point) >= 0.0)
    }

    /// The area that two convex quads share.
    #[doc(hidden)]
    pub fn overlap(self, other: Self) -> f32 {
        let (bounds, other_bounds) = (self.bounds(), other.bounds());
        if bounds.min.cmpge(other_bounds.max).any() || other_bounds.min.cmpge(bounds.max).any() {
            return 0.0;
        }
        let clip = |corners: Vec<Vec2>, (a, b): (Vec2, Vec2)| {
            let mut kept = Vec::with_capacity(8);
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let (here, there) = (side(a, b, from), side(a, b, to));
                kept.extend((here >= 0.0).then_some(from));
                let crossing = || from + (to - from) * here / (here - there);
                kept.extend(((here >= 0.0) != (there >= 0.0)).then(crossing));
            }
            kept
        };
        signed_area(&other.edges().into_iter().fold(self.corners().to_vec(), clip)).abs()
    }

    /// The shared area over the joint area.
    pub fn iou(self, other: Self) -> f32 {
        let shared = self.overlap(other);
        shared / (self.area() + other.area() - shared).max(f32::EPSILON)
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_PI_4, SQRT_2};

    use super::*;

    #[test]
    fn a_square_shares_an_octagon_with_itself_turned_by_45_degrees() {
        let [level, turned] = [0.0, FRAC_PI_4].map(|angle| Quad::around([5.0, 7.0], 1.0, 1.0, angle));
        let mirrored = Quad([3, 2, 1, 0].map(|at| turned.0[at]));
        for other in [turned, mirrored] {
            assert!((level.overlap(other) - 2.0 * (SQRT_2 - 1.0)).abs() < 1e-4);
        }
        assert_eq!(level.overlap(level.map(|[x, y]| [x + 1.5, y])), 0.0);
    }
}
