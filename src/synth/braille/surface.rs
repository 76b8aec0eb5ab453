//! What Braille is found on, and what age does to it.

use std::f32::consts::PI;

use glam::Vec2;
use tiny_skia::PathBuilder;

use super::dots::{Lamp, Stamp};
use crate::geometry::Size;
use crate::synth::canvas::Canvas;
use crate::synth::plane::Plane;
use crate::synth::{Materials, Rng, paint};

/// Noise whose grains have these sides, in pixels across and down.
pub(super) fn grains(size: Size, [across, down]: [f32; 2], deviation: f32, rng: &mut Rng) -> Plane {
    let count = |pixels: usize, side: f32| (pixels as f32 / side).ceil() as usize;
    Plane::noise(
        Size { height: count(size.height, down), width: count(size.width, across) },
        size,
        deviation,
        rng,
    )
}

fn add(plane: &mut Plane, other: &Plane) {
    plane.combine(other, |first, second| first + second);
}

/// Plain or fibrous.
pub(super) fn paper(size: Size, materials: &Materials, rng: &mut Rng) -> Plane {
    let mut plane = Plane::filled(size, rng.range(0.25..0.9));
    if rng.chance(0.4) {
        paint::texture(&mut plane, rng.range(0.0..0.02), materials, rng);
    }
    add(&mut plane, &grains(size, [rng.range(1.0..6.0), rng.range(1.0..4.0)], rng.range(0.0..0.016), rng));
    plane
}

/// Adds the look of brushed metal, wood, stone, plaster, cloth or any other stuff, with about this deviation.
pub(super) fn finish(plane: &mut Plane, deviation: f32, lamp: &Lamp, materials: &Materials, rng: &mut Rng) {
    let (size, side) = (plane.size, rng.log_uniform(1.5, 12.0));
    let streaks = |is_level: bool, rng: &mut Rng| {
        let (long, thin) = (rng.log_uniform(12.0, 160.0), rng.log_uniform(1.0, 5.0));
        grains(size, if is_level { [long, thin] } else { [thin, long] }, deviation, rng)
    };
    match rng.below(7) {
        0 | 1 => add(plane, &streaks(rng.chance(0.6), rng)),
        2 => [true, false].into_iter().for_each(|is_level| add(plane, &streaks(is_level, rng))),
        3 => {
            // Flecks, where the noise passes a level.
            let (level, gain) = (rng.range(0.3..1.2), 4.0 * deviation * rng.pick(&[-1.0, 1.0]));
            let flecks = grains(size, [side; 2], 1.0, rng);
            plane.combine(&flecks, |value, noise| value + gain * (3.0 * (noise - level)).clamp(0.0, 1.0));
        }
        4 => {
            // A rough surface, whose slopes face the lamp or not.
            let mut heights = grains(size, [side; 2], 1.0, rng);
            let floor = rng.range(-2.0..0.7);
            heights.map(|height| 3.0 * deviation * height.max(floor));
            let nearer =
                heights.patch((0.4 * side * lamp.direction() / size.to_vec2()).into(), [1.0; 2], size);
            heights.combine(&nearer, |here, nearer| here - nearer);
            add(plane, &heights.blurred([0.12 * side; 2]));
        }
        _ => paint::texture(plane, deviation, materials, rng),
    }
}

/// Perhaps adds stains, creases, specks and pencil marks. `scale` is the pixels between a cell's dots.
pub(super) fn blemish(canvas: &mut Canvas, scale: f32, often: f64, rng: &mut Rng) {
    let (size, ground) = (canvas.plane.size, canvas.plane.at(0.5, 0.5));
    let anywhere = |rng: &mut Rng| size.to_vec2() * Vec2::new(rng.range(0.0..1.0), rng.range(0.0..1.0));
    if rng.chance(often) {
        let stains = grains(size, [rng.log_uniform(1.0, 6.0) * scale; 2], 1.0, rng);
        let (level, sharpness, depth) =
            (rng.range(-0.5..1.2), rng.log_uniform(0.5, 8.0), rng.range(0.02..0.2));
        canvas.plane.combine(&stains, |value, stain| {
            value * (1.0 - depth * (sharpness * (stain - level)).clamp(0.0, 1.0))
        });
    }
    if rng.chance(often) {
        // A crease has a lit side and a shaded one.
        let (through, normal) = (anywhere(rng), Vec2::from_angle(rng.range(-PI..PI)));
        let (width, depth) = (rng.log_uniform(0.8, 5.0), rng.range(0.03..0.35) * ground);
        let crease = Plane::from_fn(size, |x, y| {
            let away = (Vec2::new(x, y) * size.to_vec2() - through).dot(normal) / width;
            depth * away / (1.0 + away * away).powi(2)
        });
        add(&mut canvas.plane, &crease);
    }
    if rng.chance(often) {
        let speck = Stamp::printed(ground * rng.pick(&[-0.7, -0.4, 0.3]), 1.0);
        for _ in 0..1 + rng.below(20) {
            let radii = [(); 2].map(|()| (scale * rng.range(0.04..0.14)).max(0.4));
            speck.press(&mut canvas.plane, anywhere(rng).into(), radii, rng.range(0.3..1.0));
        }
    }
    if rng.chance(often / 2.0) {
        let (mut path, stride) = (PathBuilder::new(), rng.log_uniform(0.7, 6.0) * scale);
        path.move_to(0.0, 0.0);
        for step in 1..2 + rng.below(12) {
            let [x, y, dx, dy] = [0.5, 0.5, 1.0, 1.0].map(|deviation| rng.bell(deviation * stride));
            let along = 0.5 * stride * step as f32;
            path.quad_to(along + dx, dy, along + x, y);
        }
        let (place, level) = (canvas.somewhere(rng.bell(0.6), rng), ground * rng.range(0.4..1.15));
        path.finish()
            .into_iter()
            .for_each(|path| canvas.paint(&path, Some(rng.range(0.5..1.6)), place, level));
    }
}
