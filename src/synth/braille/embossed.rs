//! Paper pages: new or worn, from a press or a stylus, with dots on one side or both.

use std::f32::consts::{FRAC_PI_2, PI};

use super::dots::{Dome, Lamp, Punch, Stamp};
use super::grid::{Grid, Projection};
use super::{LIGHT, ONE_SIDED_LIGHT, Page, from_usual_light, surface};
use crate::geometry::Size;
use crate::synth::canvas::Canvas;
use crate::synth::plane::Plane;
use crate::synth::{Materials, Medium, Rng};

/// Bumps in paper, or the other side's dents, whose strongest shading is `strength`.
pub(super) fn punch(is_dent: bool, radius: f32, strength: f32, lamp: &Lamp, rng: &mut Rng) -> Punch {
    let dome = Dome::new(rng.range(0.35..0.9) * if is_dent { -1.0 } else { 1.0 }, rng);
    let shaded = |dome: Dome, pierced: f64, rng: &mut Rng| {
        let stamp = Stamp::relief(dome, lamp, rng);
        if rng.chance(pierced) { stamp.pierced(rng) } else { stamp }.scaled(strength)
    };
    let stamp = shaded(if rng.chance(0.2) { dome.flattened(rng) } else { dome }, 0.12, rng);
    let worn = rng.chance(0.5).then(|| (shaded(dome.crushed(rng), 0.3, rng), rng.range(0.05..0.5).into()));
    Punch { worn, ..Punch::new(stamp, radius, rng) }
}

/// Part of a page, before any camera sees it, and its cells.
pub(super) fn page(size: Size, view: &Projection, materials: &Materials, rng: &mut Rng) -> (Plane, Page) {
    let mut canvas = Canvas::new(surface::paper(size, materials, rng));
    let strength = rng.log_uniform(0.11, 0.62) * (0.2 + 0.8 * canvas.plane.at(0.5, 0.5));
    if rng.chance(0.12) {
        let (plain, showing) = (canvas.plane.clone(), rng.range(0.05..0.6));
        canvas.block(Medium::Print, view.angle(), materials, rng);
        canvas.plane.combine(&plain, |printed, plain| plain + showing * (printed - plain));
    }
    let bearing = LIGHT + if rng.chance(0.5) { 0.3 + rng.bell(0.45) } else { rng.range(-PI..PI) };
    let (lamp, radius) = (Lamp::new(bearing, rng), rng.range(0.24..0.4));
    let pitch = [rng.range(2.25..2.85), rng.range(3.7..4.8) * if rng.chance(0.15) { 1.8 } else { 1.0 }];
    let [front, mut back] = [(); 2].map(|()| Grid::page(view.reach, pitch, rng));
    if rng.chance(0.75) {
        // The back's dots are pressed between the front's.
        let offsets = [0.5, 0.5].map(|half| half * rng.pick(&[-1.0, 1.0]) + rng.bell(0.06));
        back.origin = [0, 1].map(|k| {
            front.origin[k] + offsets[k] - ((front.origin[k] - back.origin[k]) / pitch[k]).round() * pitch[k]
        });
    }
    back.lines.iter_mut().flatten().for_each(|dots| *dots = dots.mirrored());
    let [has_bumps, has_dents] = rng.weighted(&[([true, false], 35), ([false, true], 15), ([true; 2], 50)]);
    let limit = if has_bumps && has_dents { FRAC_PI_2 } else { ONE_SIDED_LIGHT };
    let mut page = Page::blank(Default::default());
    for (grid, is_dent) in
        [has_bumps.then_some((front, false)), has_dents.then_some((back, true))].into_iter().flatten()
    {
        let [narrower, deeper] = if is_dent { [rng.range(0.7..1.05), rng.range(0.6..1.5)] } else { [1.0; 2] };
        let punch = punch(is_dent, narrower * radius, deeper * strength, &lamp, rng);
        let cells = grid.emboss(&mut canvas.plane, view, &punch, rng);
        match from_usual_light(lamp.bearing + f32::from(is_dent) * PI) < limit {
            true => page.cells = cells,
            false => page.others = cells.into_iter().map(|(quad, _)| quad).collect(),
        }
    }
    surface::blemish(&mut canvas, view.scale(), 0.18, rng);
    (canvas.plane, page)
}
