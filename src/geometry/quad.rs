//! A word's box, at any angle.

use serde::Serialize;

use super::Rectangle;

/// `[x, y]`, with y pointing down.
pub type Point = [f32; 2];

/// Positive where `c` lies to the right of the way from `a` to `b`: twice the triangle's area.
fn side(a: Point, b: Point, c: Point) -> f32 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn area(corners: &[Point]) -> f32 {
    corners.windows(2).map(|edge| side(corners[0], edge[0], edge[1])).sum::<f32>() / 2.0
}

/// Four corners as `[x, y]`: the top left, top right, bottom right and bottom left of a text as it is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Quad(pub [Point; 4]);

impl From<Rectangle> for Quad {
    fn from(Rectangle { left, top, size }: Rectangle) -> Self {
        Self::upright([left, top, left + size.width, top + size.height].map(|at| at as f32))
    }
}

/// A point turned clockwise about the origin, by the angle with this sine and cosine.
pub(crate) fn rotated([x, y]: Point, (sin, cos): (f32, f32)) -> Point {
    [x * cos - y * sin, x * sin + y * cos]
}

impl Quad {
    /// From its left, top, right and bottom.
    pub fn upright([left, top, right, bottom]: [f32; 4]) -> Self {
        Self([[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    /// The part between two shares of the way along the text, to the nearest pixel.
    pub fn part(self, start: f32, end: f32) -> Self {
        let [a, b, c, d] = self.0;
        let along = |from: [f32; 2], to: [f32; 2], share: f32| {
            [0, 1].map(|k| (from[k] + share * (to[k] - from[k])).round())
        };
        Self([along(a, b, start), along(a, b, end), along(d, c, end), along(d, c, start)])
    }

    /// The same corners, for a text that is level once the picture is turned clockwise by `quarters`.
    pub fn turned(mut self, quarters: usize) -> Self {
        self.0.rotate_right(quarters % 4);
        self
    }

    /// A rectangle whose text runs at this `angle`: radians clockwise from level.
    pub fn around([x, y]: Point, length: f32, height: f32, angle: f32) -> Self {
        let (level, turn) =
            (Self::upright([-length, -height, length, height].map(|side| side / 2.0)), angle.sin_cos());
        level.map(|corner| rotated(corner, turn)).map(|[across, down]| [x + across, y + down])
    }

    /// The least rectangle at this `angle` that holds the points.
    pub fn enclosing(points: impl Iterator<Item = Point> + Clone, angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        let [[left, right], [top, bottom]] = [[cos, sin], [-sin, cos]].map(|[x, y]| {
            let places = points.clone().map(|point| point[0] * x + point[1] * y);
            places.fold([f32::MAX, f32::MIN], |[low, high], at| [low.min(at), high.max(at)])
        });
        let (along, down) = ((left + right) / 2.0, (top + bottom) / 2.0);
        Self::around(rotated([along, down], (sin, cos)), right - left, bottom - top, angle)
    }

    /// The mean of the corners.
    pub fn centre(self) -> Point {
        [0, 1].map(|k| self.0.iter().map(|corner| corner[k]).sum::<f32>() / 4.0)
    }

    /// From the middle of the left side to the middle of the right one.
    fn run(self) -> Point {
        let [a, b, c, d] = self.0;
        [0, 1].map(|k| (b[k] + c[k] - a[k] - d[k]) / 2.0)
    }

    /// Along the text.
    pub fn length(self) -> f32 {
        self.run().map(|part| part * part).into_iter().sum::<f32>().sqrt()
    }

    /// Across the text.
    pub fn height(self) -> f32 {
        self.area() / self.length().max(f32::EPSILON)
    }

    /// The way that the text runs, in radians clockwise from level.
    pub fn angle(self) -> f32 {
        self.run()[1].atan2(self.run()[0])
    }

    /// How far a point is from the centre: along the text, and down across it.
    pub fn offset_of(self, point: Point) -> Point {
        let ([x, y], length) = (self.run(), self.length().max(f32::MIN_POSITIVE));
        rotated([0, 1].map(|k| point[k] - self.centre()[k]), (-y / length, x / length))
    }

    /// In pixels.
    pub fn area(self) -> f32 {
        area(&self.0).abs()
    }

    /// A rectangle with these margins at both ends, and above and below. Negative ones shrink it.
    pub fn grown(self, along: f32, across: f32) -> Self {
        Self::around(self.centre(), self.length() + 2.0 * along, self.height() + 2.0 * across, self.angle())
    }

    /// With each corner moved.
    pub fn map(self, change: impl Fn(Point) -> Point) -> Self {
        Self(self.0.map(change))
    }

    /// The least and the greatest x and y.
    pub fn bounds(self) -> [Point; 2] {
        [f32::min, f32::max]
            .map(|pick| [0, 1].map(|k| self.0.iter().map(|corner| corner[k]).fold(self.0[0][k], pick)))
    }

    /// Its edges, clockwise whichever way its corners go round.
    fn edges(self) -> [(Point, Point); 4] {
        let step = if area(&self.0) < 0.0 { 3 } else { 1 };
        [0, 1, 2, 3].map(|at| (self.0[at], self.0[(at + step) % 4]))
    }

    /// Whether a point lies in a convex quad.
    pub fn contains(self, point: Point) -> bool {
        self.edges().into_iter().all(|(a, b)| side(a, b, point) >= 0.0)
    }

    /// The area that two convex quads share.
    pub fn overlap(self, other: Self) -> f32 {
        let ([low, high], [other_low, other_high]) = (self.bounds(), other.bounds());
        if (0..2).any(|k| low[k] >= other_high[k] || other_low[k] >= high[k]) {
            return 0.0;
        }
        let cut = |corners: Vec<Point>, (a, b): (Point, Point)| {
            let mut kept = Vec::with_capacity(8);
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let (here, there) = (side(a, b, from), side(a, b, to));
                kept.extend((here >= 0.0).then_some(from));
                let crossing = || [0, 1].map(|k| from[k] + (to[k] - from[k]) * here / (here - there));
                kept.extend(((here >= 0.0) != (there >= 0.0)).then(crossing));
            }
            kept
        };
        area(&other.edges().into_iter().fold(self.0.to_vec(), cut)).abs()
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
