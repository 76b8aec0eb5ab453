//! Dots that are not Braille: droplets, studs, perforations, grilles and dotted lines.

use std::f32::consts::TAU;

use glam::Vec2;
use tiny_skia::Rect;

use super::dots::{Lamp, Stamp};
use super::grid::Projection;
use super::{embossed, moulded, surface};
use crate::geometry::Size;
use crate::synth::canvas::Canvas;
use crate::synth::plane::Plane;
use crate::synth::{Materials, Medium, Rng};

/// The most dots along one side of a pattern, and the most that are strewn.
const MAX_SIDE: i32 = 24;
const MAX_STREWN: f32 = 500.0;

/// Evenly spaced rows, which lack the gaps between cells, or have one dot where a cell would have several.
fn lattice(reach: f32, step: f32, rng: &mut Rng) -> Vec<Vec2> {
    let (stagger, down) = match rng.below(4) {
        0 => (0.5, 0.87 * step),
        1 => (0.5 * rng.below(2) as f32, (step * rng.log_uniform(0.6, 4.0)).max(0.9)),
        _ => (0.0, step),
    };
    let all = |step: f32| 1 + 2 * ((reach / step) as i32).min(MAX_SIDE);
    let mut counts = [all(step), all(down)];
    if rng.chance(0.45) {
        counts[usize::from(rng.chance(0.8))] = 1 + rng.below(4) as i32;
    }
    // Lamps and codes leave dots out, which only a large pattern can without becoming Braille.
    let missing =
        if counts.iter().all(|&count| count > 6) && rng.chance(0.15) { rng.range(0.05..0.4) } else { 0.0 };
    let start = [0, 1]
        .map(|k| rng.sometimes(0.5, 0.3 * reach) + rng.bell(1.0) - [step, down][k] * counts[k] as f32 / 2.0);
    let place = |at: i32| {
        let (row, column) = (at / counts[0], at % counts[0]);
        Vec2::from(start) + Vec2::new(step * (column as f32 + stagger * (row % 2) as f32), down * row as f32)
    };
    (0..counts[0] * counts[1]).filter(|_| !rng.chance(missing.into())).map(place).collect()
}

/// A loudspeaker's or a drain's holes, or a dotted circle.
fn rings(reach: f32, step: f32, rng: &mut Rng) -> Vec<Vec2> {
    let (centre, first) =
        (Vec2::new(rng.bell(0.3 * reach), rng.bell(0.3 * reach)), 1 + rng.below(2) * rng.below(8));
    let ring = |ring: usize| {
        (0..6 * ring).map(move |at| {
            centre + step * ring as f32 * Vec2::from_angle(TAU * at as f32 / (6 * ring) as f32)
        })
    };
    (first..=first + rng.below(7)).flat_map(ring).collect()
}

fn strewn(reach: f32, rng: &mut Rng) -> Vec<Vec2> {
    let count = (4.0 * reach * reach * rng.log_uniform(0.06, 0.5)).min(MAX_STREWN);
    (0..count as usize).map(|_| reach * Vec2::new(rng.range(-1.0..1.0), rng.range(-1.0..1.0))).collect()
}

/// Adds one pattern of dots, which look as Braille's may, outside the part `spared`.
pub(super) fn scatter(
    plane: &mut Plane,
    view: &Projection,
    spared: Option<Rect>,
    lamp: &Lamp,
    rng: &mut Rng,
) {
    let (ground, step) = (plane.at(0.5, 0.5).clamp(0.0, 1.0), rng.log_uniform(0.85, 3.5));
    let is_strewn = rng.chance(0.42);
    let (places, spread) = match is_strewn {
        true => (strewn(view.reach, rng), rng.range(0.0..0.55)),
        false => (if rng.chance(0.85) { lattice } else { rings }(view.reach, step, rng), 0.02),
    };
    let stamp = match rng.below(10) {
        0..3 => embossed::punch(rng.chance(0.3), 1.0, rng.range(0.1..0.5), lamp, rng).stamp,
        3..6 if is_strewn => {
            Stamp::clear(lamp, rng).scaled(rng.range(0.1..0.5)).glossy(lamp, rng.range(0.0..0.6), rng)
        }
        _ => moulded::dot(ground, lamp, rng),
    };
    let radius = view.scale()
        * if is_strewn {
            rng.range(0.17..0.45)
        } else {
            rng.range(0.18..0.42) * step.powf(rng.range(0.0..1.0))
        };
    let is_spared = |at: &Vec2| {
        spared.is_some_and(|area| {
            (area.left()..area.right()).contains(&at.x) && (area.top()..area.bottom()).contains(&at.y)
        })
    };
    for at in places.iter().filter(|at| !is_spared(at)) {
        let radius = radius * rng.bell(spread).exp();
        let radii = [radius, radius * rng.bell(spread / 3.0).exp()];
        stamp.press(plane, view.show(at.to_array()), radii, 1.0 + rng.bell(0.08));
    }
}

/// A picture without Braille, before any camera sees it.
pub(super) fn scene(size: Size, view: &Projection, materials: &Materials, rng: &mut Rng) -> Plane {
    let (lamp, roll) = (moulded::lamp(rng), rng.below(100));
    let mut plane = match roll {
        0..25 => {
            Canvas::scene(size, if rng.chance(0.5) { Medium::Print } else { Medium::Sign }, materials, rng)
                .plane
        }
        25..45 => surface::paper(size, materials, rng),
        _ => Plane::filled(size, rng.range(0.05..0.95)),
    };
    if roll >= 65 {
        let deviation = if roll >= 85 { rng.range(0.02..0.12) } else { rng.range(0.0..0.03) };
        surface::finish(&mut plane, deviation, &lamp, materials, rng);
    }
    if (18..85).contains(&roll) {
        scatter(&mut plane, view, None, &lamp, rng);
    }
    plane
}
