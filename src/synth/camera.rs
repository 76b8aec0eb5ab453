//! What a camera does to a sign: uneven light, glare, blur, low resolution and noise.

use super::plane::Plane;
use super::{Medium, Rng};
use crate::geometry::Size;

/// How sharply a crop is seen, in the pixels of the stretched crop.
pub(super) struct Lens {
    /// The blur's deviations, across and down.
    pub blur: [f32; 2],
    /// The sides of one of the camera's pixels.
    grain: [f32; 2],
}

impl Lens {
    /// For a crop of this `aspect` that has been stretched to `size`, and must keep `least_rows`.
    pub fn new(size: Size, aspect: f32, least_rows: f32, medium: Medium, rng: &mut Rng) -> Self {
        let rows = match medium {
            Medium::Street => rng.range(11.0..32.0),
            Medium::Sign if rng.chance(0.15) => rng.range(12.0..24.0),
            _ => rng.range(24.0..80.0),
        }
        .max(least_rows);
        let grain = [size.width as f32 / (rows * aspect.max(0.5)), size.height as f32 / rows];
        let focus = rng.range(0.35..0.9);
        Self { blur: grain.map(|side| side * focus * rng.range(0.85..1.2)), grain }
    }

    /// For a picture that is blurred already, with pixels of this side.
    pub fn with_blur(deviation: f32, grain: f32) -> Self {
        Self { blur: [deviation; 2], grain: [grain; 2] }
    }

    /// For Braille, which may have been enlarged from fewer pixels.
    pub fn for_dots(rng: &mut Rng) -> Self {
        let (grain, focus) = if rng.chance(0.35) {
            (rng.range(1.0..2.0), rng.range(0.5..1.4))
        } else {
            (1.0, rng.range(0.1..0.6))
        };
        Self { blur: [(); 2].map(|()| focus * rng.range(0.75..1.25)), grain: [grain; 2] }
    }

    /// For a mail piece, under a fixed camera.
    pub fn for_mail(rng: &mut Rng) -> Self {
        Self { blur: [rng.range(0.3..1.0); 2], grain: [1.0; 2] }
    }

    /// For a whole scene, at the camera's own pixels.
    pub fn for_scene(rng: &mut Rng) -> Self {
        let focus = if rng.chance(0.15) { rng.range(0.7..1.4) } else { rng.range(0.2..0.7) };
        Self { blur: [focus; 2], grain: [1.0; 2] }
    }
}

pub(super) fn photograph(scene: &mut Plane, lens: &Lens, rng: &mut Rng) {
    let size = scene.size;
    let (low, high) = scene.range();
    let contrast = (high - low).max(0.05);
    if rng.chance(0.35) {
        let [across, down, bow] = [0.25, 0.15, 0.5].map(|deviation| rng.bell(deviation * contrast));
        let light = |x: f32, y: f32| 1.0 + across * (x - 0.5) + down * (y - 0.5) + bow * (x - 0.5).powi(2);
        scene.combine(&Plane::from_fn(size, light), |value, light| value * light);
    }
    if rng.chance(0.13) {
        let (x, y, radius) = (rng.range(0.0..1.0), rng.range(0.0..1.0), rng.range(0.08..0.6));
        let (strength, level) = (
            rng.range(0.2..0.85),
            if rng.chance(0.65) { high + rng.range(0.0..1.2) * contrast } else { low },
        );
        let spot = |across: f32, down: f32| {
            strength / (1.0 + ((across - x).powi(2) + 0.1 * (down - y).powi(2)) / (radius * radius)).powi(2)
        };
        scene.cover(&Plane::from_fn(size, spot), &Plane::filled(size, level.min(1.0)));
    }
    *scene = scene.blurred(lens.blur);
    if rng.chance(0.2) {
        // Cameras sharpen, which leaves a halo around each stroke.
        let amount = rng.range(0.3..1.2);
        let soft = scene.blurred(lens.grain.map(|side| side.min(6.0)));
        scene.combine(&soft, |value, soft| value + amount * (value - soft));
    }
    if rng.chance(0.7) {
        let deviation = contrast * rng.range(0.0..1.0f32).powi(2) * 0.08;
        let count = |pixels: usize, side: f32| ((pixels as f32 / side.max(1.0)) as usize).max(1);
        let cells =
            Size { width: count(size.width, lens.grain[0]), height: count(size.height, lens.grain[1]) };
        scene.combine(&Plane::noise(cells, size, deviation, rng), |value, noise| value + noise);
    }
}
