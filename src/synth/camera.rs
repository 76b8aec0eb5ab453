//! What a camera does to a sign: uneven light, glare, blur, low resolution and noise.

use super::plane::Plane;
use super::{Dice, Look};
use crate::geometry::Size;

/// How sharply a crop is seen, in the pixels of the stretched crop.
pub(super) struct Lens {
    /// The blur's deviations, across and down.
    pub blur: [f32; 2],
    /// The sides of one of the camera's pixels.
    grain: [f32; 2],
}

impl Lens {
    /// For a crop of this `aspect` that has been stretched to `size`.
    pub fn new(size: Size, aspect: f32, look: Look, dice: &mut Dice) -> Self {
        let rows = match look {
            Look::Street => dice.range(11.0..32.0),
            Look::Sign if dice.chance(0.15) => dice.range(12.0..24.0),
            Look::Sign => dice.range(24.0..80.0),
            Look::Print => dice.range(15.0..50.0),
        };
        let grain = [size.width as f32 / (rows * aspect.max(0.5)), size.height as f32 / rows];
        let focus = dice.range(0.35..if look == Look::Print { 0.65 } else { 0.9 });
        Self { blur: grain.map(|side| side * focus * dice.range(0.85..1.2)), grain }
    }

    /// For Braille, which may have been enlarged from fewer pixels.
    pub fn for_dots(dice: &mut Dice) -> Self {
        let (grain, focus) = if dice.chance(0.35) {
            (dice.range(1.0..2.0), dice.range(0.5..1.4))
        } else {
            (1.0, dice.range(0.1..0.6))
        };
        Self { blur: [(); 2].map(|()| focus * dice.range(0.75..1.25)), grain: [grain; 2] }
    }

    /// For a mail piece, under a fixed camera.
    pub fn for_mail(dice: &mut Dice) -> Self {
        Self { blur: [dice.range(0.3..1.0); 2], grain: [1.0; 2] }
    }

    /// For a whole scene, at the camera's own pixels.
    pub fn for_scene(dice: &mut Dice) -> Self {
        let focus = if dice.chance(0.15) { dice.range(0.7..1.4) } else { dice.range(0.2..0.7) };
        Self { blur: [focus; 2], grain: [1.0; 2] }
    }
}

pub(super) fn photograph(scene: &mut Plane, lens: &Lens, dice: &mut Dice) {
    let size = scene.size;
    let (low, high) = scene.values.iter().fold((1.0f32, 0.0f32), |(low, high), &v| (low.min(v), high.max(v)));
    let contrast = (high - low).max(0.05);
    if dice.chance(0.35) {
        let [across, down, bow] = [0.25, 0.15, 0.5].map(|deviation| dice.bell(deviation * contrast));
        let light = |x: f32, y: f32| 1.0 + across * (x - 0.5) + down * (y - 0.5) + bow * (x - 0.5).powi(2);
        scene.combine(&Plane::from_fn(size, light), |value, light| value * light);
    }
    if dice.chance(0.13) {
        let (x, y, radius) = (dice.range(0.0..1.0), dice.range(0.0..1.0), dice.range(0.08..0.6));
        let (strength, level) = (
            dice.range(0.2..0.85),
            if dice.chance(0.65) { high + dice.range(0.0..1.2) * contrast } else { low },
        );
        let spot = |across: f32, down: f32| {
            strength / (1.0 + ((across - x).powi(2) + 0.1 * (down - y).powi(2)) / (radius * radius)).powi(2)
        };
        scene.cover(&Plane::from_fn(size, spot), &Plane::filled(size, level.min(1.0)));
    }
    *scene = scene.blurred(lens.blur);
    if dice.chance(0.2) {
        // Cameras sharpen, which leaves a halo around each stroke.
        let amount = dice.range(0.3..1.2);
        let soft = scene.blurred(lens.grain.map(|side| side.min(6.0)));
        scene.combine(&soft, |value, soft| value + amount * (value - soft));
    }
    if dice.chance(0.7) {
        let deviation = contrast * dice.range(0.0..1.0f32).powi(2) * 0.08;
        let count = |pixels: usize, side: f32| ((pixels as f32 / side.max(1.0)) as usize).max(1);
        let cells =
            Size { width: count(size.width, lens.grain[0]), height: count(size.height, lens.grain[1]) };
        let noise = Plane::from_fn(cells, |_, _| dice.bell(deviation));
        scene.combine(&Plane::from_fn(size, |x, y| noise.at(x, y)), |value, noise| value + noise);
    }
}
