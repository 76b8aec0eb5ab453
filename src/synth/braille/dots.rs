//! What one dot looks like: a dome or a dent under a lamp, in paper, paint, plastic or metal.

use crate::geometry::{Point, Size};
use crate::synth::Rng;
use crate::synth::plane::Plane;

/// A stamp reaches this many radii from the dot's centre, to hold its shadow.
const REACH: f32 = 2.2;
const SIDE: usize = 30;

/// The light on a page.
pub(super) struct Lamp {
    /// Radians clockwise from the top of the picture.
    pub bearing: f32,
    /// The tangent of its elevation.
    rise: f32,
    /// Its share of the light. The rest comes from all around.
    share: f32,
}

impl Lamp {
    pub fn new(bearing: f32, rng: &mut Rng) -> Self {
        Self { bearing, rise: rng.range(0.35..1.8), share: rng.range(0.25..0.85) }
    }
}

/// What a dot adds to the picture.
pub(super) struct Stamp(Plane);

impl Stamp {
    /// A dome, or with a negative `height` a dent. Its strongest shading is 1.
    pub fn relief(height: f32, lamp: &Lamp, rng: &mut Rng) -> Self {
        let (roundness, (sin, cos)) = (rng.range(0.0..1.0), lamp.bearing.sin_cos());
        let surface = |x: f32, y: f32| {
            let inside = (1.0 - x * x - y * y).max(0.0);
            height * (roundness * inside.sqrt() + (1.0 - roundness) * inside * inside.sqrt())
        };
        let (hollow, tint, shadows) = (rng.range(0.0..0.35), rng.sometimes(0.5, 0.06), rng.range(0.0..1.0));
        let shade = |x: f32, y: f32| {
            let level = surface(x, y);
            let slope =
                [surface(x + 0.1, y) - surface(x - 0.1, y), surface(x, y + 0.1) - surface(x, y - 0.1)]
                    .map(|rise| rise / 0.2);
            let facing = (1.0 - (slope[0] * sin - slope[1] * cos) / lamp.rise)
                / (1.0 + slope[0].powi(2) + slope[1].powi(2)).sqrt();
            let above = |way: f32| surface(x + way * sin, y - way * cos) - level - way * lamp.rise;
            let hidden = ([0.25, 0.5, 0.9, 1.4].map(above).into_iter().fold(0.0, f32::max) * 6.0).min(1.0);
            // Less of the room's light reaches the foot of a dome, and the bottom of a dent.
            let enclosed = if height < 0.0 {
                level / height
            } else {
                0.5 * (1.0 - 3.0 * (x.hypot(y) - 1.0).abs()).max(0.0)
            };
            lamp.share * (facing.max(0.0) * (1.0 - shadows * hidden) - 1.0) - hollow * enclosed
                + tint * level / height
        };
        let mut stamp = Self::from_fn(shade);
        // Paper scatters light, so lit slopes gain less than shaded ones lose.
        let gain = rng.range(0.4..1.1);
        stamp.0.values.iter_mut().filter(|value| **value > 0.0).for_each(|value| *value *= gain);
        let strongest = stamp.0.values.iter().fold(1e-3f32, |most, value| most.max(value.abs()));
        stamp.0.values.iter_mut().for_each(|value| *value /= strongest);
        stamp
    }

    fn from_fn(mut value: impl FnMut(f32, f32) -> f32) -> Self {
        Self(Plane::from_fn(Size::square(SIDE), |x, y| {
            value((2.0 * x - 1.0) * REACH, (2.0 * y - 1.0) * REACH)
        }))
    }

    /// Weakens the relief to `shading`, and gives the dot its own `colour`, with `glints` of the room.
    pub fn coated(mut self, shading: f32, colour: f32, glints: usize, rng: &mut Rng) -> Self {
        let glints = Vec::from_iter((0..glints).map(|at| {
            let level = if at == 0 { rng.range(0.1..0.7) } else { rng.range(-0.4..0.5) };
            ([rng.bell(0.3), rng.bell(0.3) - 0.15], rng.range(0.15..0.6), level)
        }));
        let rim = rng.sometimes(0.3, 0.12);
        let coat = Self::from_fn(|x, y| {
            let glint = |&([across, down], size, level): &(Point, f32, f32)| {
                level * (1.0 - (x - across).hypot(y - down) / size).clamp(0.0, 0.5) * 2.0
            };
            let radius = x.hypot(y);
            (colour + glints.iter().map(glint).sum::<f32>()) * (0.5 + 6.0 * (1.0 - radius)).clamp(0.0, 1.0)
                - rim.abs() * (1.0 - 5.0 * (radius - 1.0).abs()).max(0.0)
        });
        self.0.combine(&coat.0, |relief, coat| shading * relief + coat);
        self
    }

    /// Adds a dot with these radii, across and down.
    pub fn press(&self, plane: &mut Plane, centre: Point, radii: [f32; 2], strength: f32) {
        let Size { height, width } = plane.size;
        let span = |k: usize, count: usize| {
            (centre[k] - REACH * radii[k]) as usize..count.min((centre[k] + REACH * radii[k] + 1.0) as usize)
        };
        let share = |k: usize, at: usize| 0.5 + (at as f32 + 0.5 - centre[k]) / (2.0 * REACH * radii[k]);
        for y in span(1, height) {
            span(0, width)
                .for_each(|x| plane.values[y * width + x] += strength * self.0.at(share(0, x), share(1, y)));
        }
    }
}
