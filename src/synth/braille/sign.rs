//! Signs, lift buttons and packets: a few cells on a plate, beside raised print and screws.

use std::f32::consts::PI;

use glam::Vec2;
use image::GrayImage;
use tiny_skia::{Path, PathBuilder, Rect, Transform};

use super::dots::{Lamp, Punch, Stamp};
use super::exposure::photograph;
use super::grid::{Grid, Projection};
use super::moulded::{contrasting, dot, lamp};
use super::{Page, lookalikes, pose, surface};
use crate::geometry::Size;
use crate::synth::canvas::{Canvas, placed};
use crate::synth::plane::Plane;
use crate::synth::style::Style;
use crate::synth::{Materials, Medium, Rng, words};

/// The share of real photographs that are given Braille, where they have an even place for it.
const LABELLED_PHOTOS: f64 = 0.6;
/// Such a place has a deviation below this.
const EVEN: f32 = 0.05;

fn punch(ground: f32, lamp: &Lamp, rng: &mut Rng) -> Punch {
    let radius = rng.range(0.2..0.42);
    if rng.chance(0.03) {
        let ink = contrasting(ground, 0.3, rng) - ground;
        let placeholder = Some(Stamp::printed(ink * rng.range(0.4..1.0), rng.range(0.25..0.4)));
        return Punch { placeholder, ..Punch::new(Stamp::printed(ink, 1.0), radius.max(0.3), rng) };
    }
    // Each dot mirrors the room a little differently, and paint wears off.
    let stamp = if rng.chance(0.15) {
        dot(ground, &Lamp::new(rng.range(-PI..PI), rng), rng)
    } else {
        dot(ground, lamp, rng)
    };
    let worn = rng.chance(0.25).then(|| {
        let level = rng.pick(&[-0.3, 0.4]) * rng.range(0.3..1.0);
        (stamp.clone().glossy(lamp, level, rng).scaled(1.3), rng.range(0.1..0.5).into())
    });
    Punch { worn, ..Punch::new(stamp, radius, rng) }
}

/// A rectangle whose corners have this radius, at most.
fn rounded(area: Rect, radius: f32) -> Option<Path> {
    let (radius, mut path) = (radius.min(area.width().min(area.height()) / 2.0), PathBuilder::new());
    let corners = [
        (area.left(), area.top()),
        (area.right(), area.top()),
        (area.right(), area.bottom()),
        (area.left(), area.bottom()),
    ];
    let mut onward = Vec2::NEG_Y;
    for (at, corner) in corners.map(Vec2::from).into_iter().enumerate() {
        let (start, end) = (corner - radius * onward, corner + radius * onward.perp());
        if at == 0 {
            path.move_to(start.x, start.y)
        } else {
            path.line_to(start.x, start.y)
        }
        path.quad_to(corner.x, corner.y, end.x, end.y);
        onward = onward.perp();
    }
    path.close();
    path.finish()
}

/// A sign being made.
struct Sign<'a> {
    canvas: Canvas,
    view: &'a Projection,
    lamp: Lamp,
    ground: f32,
}

impl Sign<'_> {
    /// Paints a shape of this level that stands `height` above the surface, or is sunk into it.
    fn raise(&mut self, path: &Path, level: f32, height: f32, rng: &mut Rng) {
        let shift = height * self.view.scale() * self.lamp.direction();
        if height != 0.0 {
            let [shaded, lit] = [self.ground * rng.range(0.3..0.85), self.ground + rng.range(0.0..0.3)];
            for (shift, level) in [(-shift, shaded), (0.5 * shift, lit)] {
                self.canvas.paint(path, None, self.view.place.post_translate(shift.x, shift.y), level);
            }
        }
        self.canvas.paint(path, None, self.view.place, level);
    }

    /// A line of print on some side of the cells' `area`.
    fn print(&mut self, area: Rect, materials: &Materials, rng: &mut Rng) -> Option<()> {
        let (style, mut glyphs) = (Style::any(materials, Medium::Sign, rng), PathBuilder::new());
        let height = rng.log_uniform(1.3, 16.0);
        let text = style.drawable(&words::line(1 + rng.below(2 + (24.0 / height) as usize), materials, rng));
        style.set(&text, rng).0.iter().for_each(|glyph| glyphs.push_path(&glyph.outline));
        let glyphs = glyphs.finish()?;
        let (inked, gap) = (glyphs.bounds(), rng.log_uniform(0.4, 4.0));
        let scale = (height / inked.height()).min(60.0 / inked.width());
        let (width, height) = (scale * inked.width(), scale * inked.height());
        let (flush, level) = (
            area.left() + rng.range(0.0..1.0) * (area.width() - width),
            area.bottom() - height + rng.bell(1.0),
        );
        let [left, top] = rng.weighted(&[
            ([flush, area.top() - gap - height], 6),
            ([flush, area.bottom() + gap], 2),
            ([area.left() - gap - width, level], 1),
            ([area.right() + gap, level], 1),
        ]);
        let place =
            Transform::from_row(scale, 0.0, 0.0, scale, left, top).pre_translate(-inked.left(), -inked.top());
        let (level, relief) = match rng.below(4) {
            0 => (self.ground + rng.bell(0.03), rng.range(0.08..0.3)),
            1 => (contrasting(self.ground, 0.2, rng), 0.0),
            _ => (contrasting(self.ground, 0.2, rng), rng.range(0.05..0.3)),
        };
        self.raise(&glyphs.transform(place)?, level, relief, rng);
        Some(())
    }

    /// Screws or rivets at the ends of `area`, or in its corners.
    fn screws(&mut self, area: Rect, rng: &mut Rng) -> Option<()> {
        let (radius, slots) = (rng.range(0.6..2.0), rng.below(3));
        let away = radius + rng.range(0.6..3.0);
        let rows = if rng.chance(0.5) {
            [(area.top() + area.bottom()) / 2.0; 2]
        } else {
            [area.top() - away, area.bottom() + away]
        };
        let (head, level) = (dot(self.ground, &self.lamp, rng), rng.range(0.0..0.3));
        for (x, y) in [area.left() - away, area.right() + away].into_iter().flat_map(|x| rows.map(|y| (x, y)))
        {
            let (centre, turn) = (self.view.show([x, y]), rng.range(0.0..180.0));
            if !(0..2).all(|k| (-30.0..self.canvas.plane.size.to_vec2()[k] + 30.0).contains(&centre[k])) {
                continue;
            }
            let pixels = radius * self.view.scale();
            head.press(
                &mut self.canvas.plane,
                centre,
                [pixels; 2],
                if rows[0] == rows[1] { 0.5 } else { 1.0 },
            );
            let slot = PathBuilder::from_rect(Rect::from_ltrb(
                -0.7 * pixels,
                -0.13 * pixels,
                0.7 * pixels,
                0.13 * pixels,
            )?);
            for quarter in 0..slots {
                let place =
                    Transform::from_translate(centre[0], centre[1]).pre_rotate(turn + 90.0 * quarter as f32);
                self.canvas.paint(&slot, None, place, level);
            }
        }
        Some(())
    }
}

/// Part of a sign, before any camera sees it, and its cells. One in eight has everything but Braille.
pub(super) fn sign(size: Size, view: &Projection, materials: &Materials, rng: &mut Rng) -> (Plane, Page) {
    let (grid, ground) = (Grid::label(view.reach, rng), rng.range(0.05..0.95));
    let area = grid.area([0.4; 2]);
    let mut sign = Sign { canvas: Canvas::new(Plane::filled(size, ground)), view, lamp: lamp(rng), ground };
    if rng.chance(0.5) {
        // The plate ends within sight.
        sign.canvas = match rng.chance(0.5) {
            true => Canvas::scene(size, Medium::Sign, materials, rng),
            false => Canvas::new(Plane::filled(size, rng.range(0.0..1.0))),
        };
        let [left, top, right, bottom] = [3.0, 4.5, 3.0, 2.5].map(|most| 0.4 + rng.range(0.0..most).powi(2));
        let plate = Rect::from_ltrb(
            area.left() - left,
            area.top() - top,
            area.right() + right,
            area.bottom() + bottom,
        );
        if let Some(plate) =
            plate.and_then(|plate| rounded(plate, rng.log_uniform(0.1, 2.0) + left.min(right)))
        {
            sign.raise(&plate, ground, rng.sometimes(0.7, 0.25), rng);
        }
    }
    if rng.chance(0.2)
        && let Some(strip) =
            rounded(grid.area([rng.range(0.8..2.5), rng.range(0.3..1.2)]), rng.range(0.0..3.0))
    {
        // The cells are on a strip of their own, or in a routed hollow.
        let level = if rng.chance(0.5) { (ground + rng.bell(0.1)).clamp(0.0, 1.0) } else { ground };
        sign.raise(&strip, level, rng.bell(0.15), rng);
    }
    for _ in 0..rng.weighted(&[(0, 3), (1, 6), (2, 1)]) {
        sign.print(area, materials, rng);
    }
    if rng.chance(0.3) {
        sign.screws(area, rng);
    }
    let Sign { mut canvas, lamp, .. } = sign;
    let punch = punch(ground, &lamp, rng);
    let contrast = punch.stamp.contrast();
    if rng.chance(0.18) {
        // Braille on a packet is pressed over its print.
        let (plain, showing) = (canvas.plane.clone(), (contrast * rng.range(0.3..2.0)).min(0.8));
        canvas.clutter(view.angle(), rng);
        canvas.block(Medium::Print, view.angle(), materials, rng);
        canvas.plane.combine(&plain, |printed, plain| plain + showing * (printed - plain));
    }
    if rng.chance(0.65) {
        surface::finish(&mut canvas.plane, contrast.min(0.4) * rng.range(0.02..0.16), &lamp, materials, rng);
    }
    if rng.chance(0.08) {
        lookalikes::scatter(&mut canvas.plane, view, grid.area([3.0; 2]).into(), &lamp, rng);
    }
    let cells =
        if rng.chance(0.125) { Vec::new() } else { grid.emboss(&mut canvas.plane, view, &punch, rng) };
    surface::blemish(&mut canvas, view.scale(), 0.08, rng);
    (canvas.plane, Page { cells, ..Page::blank(Default::default()) })
}

/// Sample number `index` of the series `seed`: part of a real photograph without Braille, often with some added.
pub fn on_photograph(picture: GrayImage, seed: u64, index: u64) -> Page {
    // The photograph was cut with the series' own numbers.
    let rng = &mut Rng::new(!seed, index);
    let (size, mut plane) = (Size::of(&picture), Plane::from_grey(&picture));
    let even_place = |rng: &mut Rng| {
        let view = Projection::new(size, pose(rng), 1.5, rng);
        let grid = Grid::label(view.reach, rng);
        let area = placed(grid.area([0.0; 2]), view.place);
        let coarse = Size { height: size.height.div_ceil(4), width: size.width.div_ceil(4) };
        let level = |(_, [x, y]): (usize, [f32; 2])| plane.at(x / size.width as f32, y / size.height as f32);
        let levels = Vec::from_iter(super::pixels_in(area, coarse, 4.0).map(level));
        let mean = levels.iter().sum::<f32>() / levels.len() as f32;
        let variance = levels.iter().map(|level| (level - mean).powi(2)).sum::<f32>() / levels.len() as f32;
        (variance < EVEN * EVEN).then_some((view, grid, mean.clamp(0.0, 1.0), variance.sqrt()))
    };
    let tries = if rng.chance(LABELLED_PHOTOS) { 4 } else { 0 };
    let Some((view, grid, ground, deviation)) = (0..tries).find_map(|_| even_place(rng)) else {
        return Page::blank(picture);
    };
    let punch = punch(ground, &lamp(rng), rng);
    if punch.stamp.contrast() < 3.0 * deviation {
        return Page::blank(picture);
    }
    let cells = grid.emboss(&mut plane, &view, &punch, rng);
    Page { cells, ..Page::blank(photograph(plane, rng)) }
}
