//! What dots look like: domes and dents under a lamp, in paper, paint, plastic or metal.

use glam::Vec2;

use super::BOX;
use crate::braille::Dots;
use crate::geometry::{Point, Quad, Size};
use crate::synth::Rng;
use crate::synth::plane::Plane;

/// A stamp reaches this many radii from the dot's centre, to hold its shadow.
const REACH: f32 = 2.2;
const SIDE: usize = 30;

/// The light on a surface.
pub(super) struct Lamp {
    /// Radians clockwise from the top of the picture.
    pub bearing: f32,
    /// The tangent of its elevation.
    rise: f32,
    /// Its share of the light. The rest comes from all around.
    pub share: f32,
}

impl Lamp {
    pub fn new(bearing: f32, rng: &mut Rng) -> Self {
        Self { bearing, rise: rng.log_uniform(0.35, 2.2), share: rng.range(0.25..0.85) }
    }

    /// The way to it in the picture, of length 1.
    pub fn direction(&self) -> Vec2 {
        Vec2::new(self.bearing.sin(), -self.bearing.cos())
    }
}

/// A dot's profile, in radii.
#[derive(Clone, Copy)]
pub(super) struct Dome {
    /// A dent's is negative.
    height: f32,
    /// From 0 for a mound to 1 for a hemisphere.
    roundness: f32,
    /// The share of the height at which its top is cut off, and how far that top sinks in the middle.
    top: f32,
    crater: f32,
}

impl Dome {
    pub fn new(height: f32, rng: &mut Rng) -> Self {
        Self { height, roundness: rng.range(0.0..1.0), top: 1.0, crater: 0.0 }
    }

    /// As it is moulded on some signs, or after many fingers.
    pub fn flattened(self, rng: &mut Rng) -> Self {
        Self { top: rng.range(0.45..0.85), ..self }
    }

    /// With its top pushed in.
    pub fn crushed(self, rng: &mut Rng) -> Self {
        Self { crater: rng.range(0.0..0.3), ..self.flattened(rng) }
    }

    fn at(&self, point: Vec2) -> f32 {
        let inside = (1.0 - point.length_squared()).max(0.0);
        let dome = inside.sqrt() * (self.roundness + (1.0 - self.roundness) * inside);
        self.height * (dome.min(self.top) - self.crater * (3.0 * inside - 2.0).max(0.0))
    }
}

/// What a dot adds to the picture.
#[derive(Clone)]
pub(super) struct Stamp(Plane);

/// 1 within a circle about the origin, and 0 beyond its soft edge.
fn disc(point: Vec2, radius: f32) -> f32 {
    (0.5 + 6.0 * (radius - point.length())).clamp(0.0, 1.0)
}

impl Stamp {
    /// Shading alone. Its strongest is 1.
    pub fn relief(dome: Dome, lamp: &Lamp, rng: &mut Rng) -> Self {
        let (hollow, tint, shadows) = (rng.range(0.0..0.35), rng.sometimes(0.5, 0.06), rng.range(0.0..1.0));
        let towards = lamp.direction();
        let mut stamp = Self::from_fn(|point| {
            let level = dome.at(point);
            let slope =
                Vec2::from(Vec2::AXES.map(|axis| dome.at(point + 0.1 * axis) - dome.at(point - 0.1 * axis)))
                    / 0.2;
            let facing = (1.0 - slope.dot(towards) / lamp.rise) / (1.0 + slope.length_squared()).sqrt();
            let above = |way: f32| dome.at(point + way * towards) - level - way * lamp.rise;
            let hidden = ([0.25, 0.5, 0.9, 1.4].map(above).into_iter().fold(0.0, f32::max) * 6.0).min(1.0);
            // Less of the room's light reaches the foot of a dome, and the bottom of a dent.
            let enclosed = match dome.height < 0.0 {
                true => level / dome.height,
                false => 0.5 * (1.0 - 3.0 * (point.length() - 1.0).abs()).max(0.0),
            };
            lamp.share * (facing.max(0.0) * (1.0 - shadows * hidden) - 1.0) - hollow * enclosed
                + tint * level / dome.height
        });
        // Paper scatters light, so lit slopes gain less than shaded ones lose.
        let gain = rng.range(0.4..1.1);
        stamp.0.map(|value| if value > 0.0 { gain * value } else { value });
        let strongest = stamp.contrast().max(1e-3);
        stamp.scaled(1.0 / strongest)
    }

    /// A flat circle of this level and radius.
    pub fn printed(level: f32, radius: f32) -> Self {
        Self::from_fn(|point| level * disc(point, radius))
    }

    /// `value` gets places in radii from the centre.
    fn from_fn(mut value: impl FnMut(Vec2) -> f32) -> Self {
        Self(Plane::from_fn(Size::square(SIDE), |x, y| value((2.0 * Vec2::new(x, y) - 1.0) * REACH)))
    }

    pub fn scaled(mut self, gain: f32) -> Self {
        self.0.map(|value| gain * value);
        self
    }

    /// The most that it changes the picture by.
    pub fn contrast(&self) -> f32 {
        let (low, high) = self.0.range();
        high.max(-low)
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.0.combine(&other.0, |first, second| first + second);
        self
    }

    /// With the lamp's reflection, which lies towards it, and perhaps those of other lights.
    pub fn glossy(self, lamp: &Lamp, level: f32, rng: &mut Rng) -> Self {
        let glints = Vec::from_iter((0..1 + rng.below(2) * rng.below(3)).map(|at| {
            let aside = Vec2::new(rng.bell(0.1), rng.bell(0.1)) * if at == 0 { 1.0 } else { 3.0 };
            let centre = rng.range(0.1..0.55) * lamp.direction() + aside;
            (centre, rng.range(0.2..0.55), level * if at == 0 { 1.0 } else { rng.range(0.3..1.0) })
        }));
        let glint = |point: Vec2, &(centre, size, level): &(Vec2, f32, f32)| {
            level * (2.0 - 2.0 * point.distance(centre) / size).clamp(0.0, 1.0)
        };
        self.plus(&Self::from_fn(|point| {
            glints.iter().map(|one| glint(point, one)).sum::<f32>() * disc(point, 1.0)
        }))
    }

    /// A polished ball on a `ground` of this level: it mirrors the bright ceiling and the dark floor, and its socket
    /// shows as a ring.
    pub fn steel(ground: f32, lamp: &Lamp, rng: &mut Rng) -> Self {
        let (floor, ceiling) = (rng.range(0.02..0.45), rng.range(0.3..1.0));
        let (horizon, sharpness) = (rng.bell(0.25), rng.range(0.6..4.0));
        let (socket, photographer) = (rng.range(0.0..0.8) * ground, rng.sometimes(0.4, 0.4).abs().min(0.9));
        Self::from_fn(|point| {
            let height = (0.5 + sharpness * (point.dot(lamp.direction()) - horizon)).clamp(0.0, 1.0);
            let seen = (floor + height * (ceiling - floor)) * (1.0 - photographer * disc(point, 0.35));
            (seen - ground) * disc(point, 0.9) - socket * (disc(point, 1.1) - disc(point, 0.9))
        })
    }

    /// A clear bead or a drop. It has a dark edge, and focuses the light on its far side.
    pub fn clear(lamp: &Lamp, rng: &mut Rng) -> Self {
        let (edge, thickness, focus) = (rng.range(0.4..1.0), rng.range(0.2..0.5), rng.range(0.0..0.9));
        let lean = rng.range(-0.6..0.6);
        Self::from_fn(|point| {
            let along = point.dot(lamp.direction());
            let ring = disc(point, 1.0) - disc(point, 1.0 - thickness);
            focus * (-along).max(0.0) * disc(point, 1.0 - thickness / 2.0)
                - edge * ring * (1.0 + lean * along)
        })
    }

    /// With the dark hole or crack that a stylus leaves.
    pub fn pierced(self, rng: &mut Rng) -> Self {
        let (centre, along) =
            (Vec2::new(rng.bell(0.12), rng.bell(0.12)), Vec2::from_angle(rng.range(0.0..3.2)));
        let (radii, depth) = (Vec2::new(rng.range(0.25..0.8), rng.range(0.15..0.45)), rng.range(0.3..1.3));
        self.plus(&Self::from_fn(|point| {
            -depth * (2.0 - 2.0 * (along.rotate(point - centre) / radii).length()).clamp(0.0, 1.0)
        }))
    }

    /// Adds a dot with these radii, across and down.
    pub fn press(&self, plane: &mut Plane, centre: Point, radii: [f32; 2], strength: f32) {
        let Size { height, width } = plane.size;
        let span = |k: usize, count: usize| {
            (centre[k] - REACH * radii[k]) as usize..count.min((centre[k] + REACH * radii[k] + 1.0) as usize)
        };
        let steps = radii.map(|radius| 0.5 / (REACH * radius));
        let share = |k: usize, at: usize| 0.5 + (at as f32 + 0.5 - centre[k]) * steps[k];
        for y in span(1, height) {
            for x in span(0, width) {
                plane.values[y * width + x] += strength * self.0.at(share(0, x), share(1, y));
            }
        }
    }
}

/// What makes the dots of one page or sign.
pub(super) struct Punch {
    pub stamp: Stamp,
    /// In distances between dots.
    pub radius: f32,
    /// The deviations of a dot's strength, and of its place.
    pub unevenness: f32,
    pub jitter: f32,
    /// A worn dot, and the share of the dots that are.
    pub worn: Option<(Stamp, f64)>,
    /// What marks the places without a dot, as in some printed Braille.
    pub placeholder: Option<Stamp>,
}

impl Punch {
    pub fn new(stamp: Stamp, radius: f32, rng: &mut Rng) -> Self {
        let (unevenness, jitter) = (rng.range(0.03..0.2), rng.range(0.0..0.05));
        Self { stamp, radius, unevenness, jitter, worn: None, placeholder: None }
    }

    /// Presses the dots of the cell whose box is `quad`.
    pub fn cell(&self, plane: &mut Plane, quad: Quad, dots: Dots, rng: &mut Rng) {
        let [a, b, c, d] = quad.corners();
        let (across, down) = ((b - a + c - d) / (2.0 * BOX[0]), (d - a + c - b) / (2.0 * BOX[1]));
        let radii = self.radius * Vec2::new(across.x.hypot(down.x), across.y.hypot(down.y));
        for (dot, is_raised) in dots.raised().into_iter().enumerate() {
            let (stamp, strength) = match (&self.worn, &self.placeholder) {
                (Some((worn, share)), _) if is_raised && rng.chance(*share) => (worn, rng.range(0.45..0.95)),
                _ if is_raised => (&self.stamp, 1.0 + rng.bell(self.unevenness)),
                (_, Some(placeholder)) => (placeholder, 1.0),
                _ => continue,
            };
            let [x, y] =
                [(dot / 3) as f32 - 0.5, (dot % 3) as f32 - 1.0].map(|at| at + rng.bell(self.jitter));
            let size = 1.0 + rng.bell(self.unevenness / 3.0);
            stamp.press(
                plane,
                (quad.centre() + x * across + y * down).into(),
                (size * radii).into(),
                strength,
            );
        }
    }
}
