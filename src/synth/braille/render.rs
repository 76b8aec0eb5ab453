//! Rendered Braille: embossed pages, one- or two-sided, and signs with painted, plastic or metal dots.

use std::f32::consts::{FRAC_PI_2, PI};

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use tiny_skia::{PathBuilder, Rect, Transform};

use super::dots::{Lamp, Stamp};
use super::{LIGHT, Page, as_seen, from_usual_light, pose};
use crate::braille::{CELL_WIDTH, Dots, LANGUAGES};
use crate::geometry::{Point, Quad, Size};
use crate::synth::camera::{self, Lens};
use crate::synth::canvas::{Canvas, moved};
use crate::synth::plane::Plane;
use crate::synth::{Dice, Look, Materials, paint, words};

/// A cell's box, in distances between dots.
const BOX: [f32; 2] = [1.85, 2.85];
/// A page with dots on one side is read under light this far from the usual, and one with both under less.
const ONE_SIDED_LIGHT: f32 = 1.83;

/// Lines of cells on a surface, where dots are 1 apart.
#[derive(Clone)]
struct Grid {
    lines: Vec<Vec<Dots>>,
    /// The first cell's centre, and the steps to the next cell and line.
    origin: Point,
    pitch: [f32; 2],
}

/// From a surface to the picture.
struct View {
    place: Transform,
    depth: [f32; 2],
    curve: f32,
}

impl View {
    fn new(size: Size, width: f32, angle: f32, dice: &mut Dice) -> Self {
        let (scale, reach) = (width / BOX[0], size.width.max(size.height) as f32 * BOX[0] / width);
        let place = Transform::from_translate(size.width as f32 / 2.0, size.height as f32 / 2.0)
            .pre_rotate(angle.to_degrees())
            .pre_concat(Transform::from_row(
                scale,
                0.0,
                scale * dice.sometimes(0.5, 0.09),
                scale * dice.bell(0.08).exp(),
                0.0,
                0.0,
            ));
        let [across, down, curve] =
            [0.05, 0.05, 0.03].map(|deviation| dice.sometimes(0.4, deviation) / reach);
        Self { place, depth: [across, down], curve }
    }

    fn show(&self, [x, y]: Point) -> Point {
        let distance = 1.0 + self.depth[0] * x + self.depth[1] * y;
        moved([x / distance, (y + self.curve * x * x) / distance], self.place)
    }
}

/// About `length` cells: English words, or cells as often as some language has them, or any.
fn text(kind: usize, length: usize, materials: &Materials, dice: &mut Dice) -> Vec<Dots> {
    if kind == 0 {
        return Dots::spell(&words::line(length.max(1), materials, dice));
    }
    let weights = LANGUAGES.get(kind - 1).map_or([1; 63], |counts| counts.map(|count| u32::from(count) + 1));
    let (cells, spaces) = (WeightedIndex::new(weights).expect("all are above 0"), dice.range(0.05..0.25));
    (0..length)
        .map(|_| Dots(if dice.chance(spaces.into()) { 0 } else { 1 + dice.0.sample(&cells) as u8 }))
        .collect()
}

impl Grid {
    /// A page that reaches this far from its centre, or ends before that.
    fn page(reach: f32, pitch: [f32; 2], materials: &Materials, dice: &mut Dice) -> Self {
        let origin = [0, 1].map(|k| {
            -reach * if dice.chance(0.25) { dice.range(-0.3..1.0) } else { 1.0 } - dice.range(0.0..pitch[k])
        });
        let [columns, rows] = [0, 1].map(|k| ((reach - origin[k]) / pitch[k]) as usize + 2);
        let (kind, ragged) = (dice.below(LANGUAGES.len() + 4).saturating_sub(1), dice.range(0.0..0.7));
        let mut line = |_| {
            let length = if dice.chance(ragged.into()) { dice.below(columns) } else { columns };
            text(kind, length, materials, dice)
        };
        Self { lines: (0..rows).map(&mut line).collect(), origin, pitch }
    }

    /// Presses the dots into a picture, and returns the cells that show.
    fn emboss(
        &self,
        plane: &mut Plane,
        view: &View,
        stamp: &Stamp,
        radius: f32,
        strength: f32,
        dice: &mut Dice,
    ) -> Vec<(Quad, Dots)> {
        let (wear, jitter, mut cells) = (dice.range(0.03..0.2), dice.range(0.0..0.05), Vec::new());
        let limits = [plane.size.width, plane.size.height].map(|side| side as f32);
        for (row, line) in self.lines.iter().enumerate() {
            for (column, &dots) in line.iter().enumerate().filter(|(_, dots)| dots.0 > 0) {
                let centre = [
                    self.origin[0] + column as f32 * self.pitch[0],
                    self.origin[1] + row as f32 * self.pitch[1],
                ];
                let quad = Quad::around(centre, BOX[0], BOX[1], 0.0).map(|corner| view.show(corner));
                let [low, high] = quad.bounds();
                if (0..2).any(|k| high[k] < 0.0 || low[k] > limits[k]) {
                    continue;
                }
                let radii = [quad.length() / BOX[0], quad.height() / BOX[1]].map(|step| step * radius);
                for (dot, _) in dots.raised().into_iter().enumerate().filter(|&(_, raised)| raised) {
                    let offset = [(dot / 3) as f32 - 0.5, (dot % 3) as f32 - 1.0];
                    let at = view.show([0, 1].map(|k| centre[k] + offset[k] + dice.bell(jitter)));
                    stamp.press(
                        plane,
                        at,
                        radii.map(|own| own * (1.0 + dice.bell(wear / 3.0))),
                        strength * (1.0 + dice.bell(wear)),
                    );
                }
                cells.push(as_seen(quad, dots));
            }
        }
        cells
    }

    /// As it looks upside down, mirrored, or both.
    fn flip(&mut self, dice: &mut Dice) {
        let change: fn(Dots) -> Dots =
            [Dots::turned, Dots::mirrored, |dots: Dots| dots.turned().mirrored()][dice.below(3)];
        self.lines.iter_mut().flatten().for_each(|dots| *dots = change(*dots));
    }
}

/// Plain or grainy, with creases.
fn paper(size: Size, materials: &Materials, dice: &mut Dice) -> Plane {
    let mut plane = Plane::filled(size, dice.range(0.25..0.9));
    if dice.chance(0.5) {
        paint::texture(&mut plane, dice.range(0.0..0.02), materials, dice);
    }
    let (grain, fibre) = (
        Size { height: size.height / (1 + dice.below(4)), width: size.width / (1 + dice.below(6)) },
        dice.range(0.0..0.012),
    );
    let fibres = Plane::from_fn(grain, |_, _| dice.bell(fibre));
    plane.combine(&Plane::from_fn(size, |x, y| fibres.at(x, y)), |paper, fibre| paper + fibre);
    plane
}

fn embossed(size: Size, view: &View, reach: f32, materials: &Materials, dice: &mut Dice) -> (Plane, Page) {
    let mut canvas = Canvas::new(paper(size, materials, dice));
    if dice.chance(0.1) {
        let (plain, showing) = (canvas.plane.clone(), dice.range(0.05..0.4));
        canvas.block(Look::Print, view.place.ky.atan2(view.place.sx), materials, dice);
        canvas.plane.combine(&plain, |printed, plain| plain + showing * (printed - plain));
    }
    let bearing = LIGHT + if dice.chance(0.6) { 0.3 + dice.bell(0.45) } else { dice.range(-PI..PI) };
    let (lamp, pitch) = (
        Lamp::new(bearing, dice),
        [dice.range(2.25..2.85), dice.range(3.7..4.8) * if dice.chance(0.15) { 1.8 } else { 1.0 }],
    );
    let (strength, sides) = (dice.range(0.06..0.55) * canvas.plane.at(0.5, 0.5), dice.below(10));
    let (front, mut page) = (Grid::page(reach, pitch, materials, dice), Page::blank(Default::default()));
    let mut back = Grid::page(reach, pitch, materials, dice);
    if dice.chance(0.7) {
        // The back's dots are pressed between the front's.
        let offsets = [0.5, 0.5].map(|half| half * dice.pick(&[-1.0, 1.0]) + dice.bell(0.06));
        back.origin = [0, 1].map(|k| {
            front.origin[k] + offsets[k] - ((front.origin[k] - back.origin[k]) / pitch[k]).round() * pitch[k]
        });
    }
    back.lines.iter_mut().flatten().for_each(|dots| *dots = dots.mirrored());
    let radius = dice.range(0.24..0.4);
    // Of ten pages, four have bumps, two have dents and four have both.
    for (mut grid, is_dent) in [(front, false), (back, true)]
        .into_iter()
        .filter(|&(_, is_dent)| sides >= 6 || is_dent == (sides >= 4))
    {
        if dice.chance(0.25) {
            grid.flip(dice);
        }
        let stamp = Stamp::relief(dice.range(0.35..0.9) * if is_dent { -1.0 } else { 1.0 }, &lamp, dice);
        let (radius, strength) = if is_dent {
            (radius * dice.range(0.7..1.05), strength * dice.range(0.6..1.4))
        } else {
            (radius, strength)
        };
        let cells = grid.emboss(&mut canvas.plane, view, &stamp, radius, strength, dice);
        match from_usual_light(lamp.bearing + f32::from(is_dent) * PI)
            < if sides >= 6 { FRAC_PI_2 } else { ONE_SIDED_LIGHT }
        {
            true => page.cells = cells,
            false => page.others = cells.into_iter().map(|(quad, _)| quad).collect(),
        }
    }
    (canvas.plane, page)
}

fn sign(size: Size, view: &View, reach: f32, materials: &Materials, dice: &mut Dice) -> (Plane, Page) {
    let mut canvas = Canvas::scene(size, Look::Sign, materials, dice);
    let (pitch, kind) =
        ([dice.range(2.2..3.2), dice.range(3.7..6.0)], dice.below(2) * dice.below(LANGUAGES.len() + 3));
    let (rows, columns) =
        (1 + dice.below(2) * dice.below(4), 2 + dice.below(3) * dice.below(7) + dice.below(4));
    let extent = [columns as f32 * pitch[0], (rows - 1) as f32 * pitch[1]];
    let origin = extent.map(|side| dice.bell(0.2 * reach) - side / 2.0);
    let lines = (0..rows)
        .map(|_| Vec::from_iter(text(kind, columns, materials, dice).into_iter().take(columns + 1)))
        .collect();
    let mut grid = Grid { lines, origin, pitch };
    if dice.chance(0.2) {
        grid.flip(dice);
    }
    let [left, top, right, bottom] = [(); 4].map(|()| 1.8 + dice.range(0.0..3.5f32).powi(2));
    let plate = Rect::from_ltrb(
        origin[0] - left,
        origin[1] - top,
        origin[0] + extent[0] + right,
        origin[1] + extent[1] + bottom,
    );
    let (ground, backdrop) = (dice.range(0.05..0.95), canvas.plane.clone());
    plate
        .into_iter()
        .for_each(|plate| canvas.paint(&PathBuilder::from_rect(plate), None, view.place, ground));
    if dice.chance(0.25) {
        // Braille on a packet is pressed over its print.
        let showing = dice.range(0.0..0.25);
        canvas.plane.combine(&backdrop, |plain, behind| plain + showing * (behind - plain));
    }
    if dice.chance(0.5) {
        paint::texture(&mut canvas.plane, dice.range(0.0..0.035), materials, dice);
    }
    let contrast = if dice.chance(0.35) { 0.0 } else { dice.range(0.12..0.9) };
    let colour =
        (if dice.range(0.1..0.7) < ground { -contrast } else { contrast }).clamp(-ground, 1.0 - ground);
    let bearing = LIGHT
        + if colour.abs() > 0.15 { dice.bell(1.0) } else { dice.range(-ONE_SIDED_LIGHT..ONE_SIDED_LIGHT) };
    let shading = if colour.abs() > 0.15 && dice.chance(0.4) { 0.0 } else { dice.range(0.1..0.45) };
    let (lamp, glints) = (Lamp::new(bearing, dice), dice.below(2) * dice.below(4));
    let stamp = Stamp::relief(dice.range(0.5..1.1), &lamp, dice).coated(shading, colour, glints, dice);
    let cells = grid.emboss(&mut canvas.plane, view, &stamp, dice.range(0.2..0.43), 1.0, dice);
    (canvas.plane, Page { cells, ..Page::blank(Default::default()) })
}

/// The edge of a shadow or of a fold, and then a camera.
pub(super) fn photograph(mut plane: Plane, dice: &mut Dice) -> image::GrayImage {
    while dice.chance(0.2) {
        let ((sin, cos), offset) = (dice.range(-PI..PI).sin_cos(), dice.bell(0.25));
        let (depth, sharpness) = (dice.range(0.0..0.7f32).powi(2), dice.range(1.5..9.0f32).powi(2));
        let light = |x: f32, y: f32| {
            1.0 - depth * (sharpness * ((x - 0.5) * cos + (y - 0.5) * sin + offset)).clamp(0.0, 1.0)
        };
        plane.combine(&Plane::from_fn(plane.size, light), |value, light| value * light);
    }
    camera::photograph(&mut plane, &Lens::for_dots(dice), dice);
    plane.to_grey()
}

/// Sample number `index` of the series `seed`: part of a page or a sign, or a scene without Braille.
pub fn render_tile(materials: &Materials, size: Size, seed: u64, index: u64) -> Page {
    let dice = &mut Dice::new(seed, index);
    let (width, angle) = pose(dice);
    let (view, reach) =
        (View::new(size, width, angle, dice), 0.75 * size.width.max(size.height) as f32 * BOX[0] / width);
    let (plane, page) = match dice.below(100) {
        0..50 => embossed(size, &view, reach, materials, dice),
        50..84 => sign(size, &view, reach, materials, dice),
        roll => {
            let mut canvas =
                Canvas::scene(size, if roll < 90 { Look::Print } else { Look::Sign }, materials, dice);
            if dice.chance(0.4) {
                holes(&mut canvas.plane, &view, reach, dice);
            }
            (canvas.plane, Page::blank(Default::default()))
        }
    };
    Page { picture: photograph(plane, dice), ..page }
}

/// Dots that are not Braille: a grille, a dotted line, or spots at random.
fn holes(plane: &mut Plane, view: &View, reach: f32, dice: &mut Dice) {
    let (lamp, colour) = (Lamp::new(dice.bell(1.0), dice), dice.bell(0.3));
    let stamp = Stamp::relief(0.7, &lamp, dice).coated(dice.range(0.0..0.3), colour, 0, dice);
    let (step, radius) = (dice.range(0.8..2.5), dice.range(0.15..0.4) * view.place.sx.hypot(view.place.ky));
    let (stagger, scatter) = (0.5 * dice.below(2) as f32, dice.below(2) as f32 * 1.5);
    let [columns, rows] =
        [0.1, 0.3].map(|single| if dice.chance(single) { 0 } else { (reach / step) as i32 });
    for (row, column) in (-rows..=rows).flat_map(|row| (-columns..=columns).map(move |column| (row, column)))
    {
        let at = [column as f32 + stagger * (row % 2) as f32, row as f32]
            .map(|at| step * (at + dice.bell(scatter)));
        stamp.press(plane, view.show(at), [radius; 2], 1.0);
    }
}

/// Sample number `index` of the series `seed`: an upright page of English words, in uncontracted Braille.
pub fn render_page(materials: &Materials, size: Size, seed: u64, index: u64) -> Page {
    let dice = &mut Dice::new(seed, index);
    let (width, pitch) = (CELL_WIDTH * dice.bell(0.1).exp(), [2.5, 4.1]);
    let view = View::new(size, width, dice.bell(0.03), dice);
    let extent = [size.width, size.height].map(|side| 0.7 * side as f32 * BOX[0] / width);
    let [columns, rows] = [0, 1].map(|k| (extent[k] / pitch[k]) as usize + 1);
    let line = |_| {
        let (mut cells, mut longer) = (Vec::new(), Vec::new());
        while longer.len() <= columns + 1 {
            cells.clone_from(&longer);
            longer.extend(Dots::spell(&(words::common_word(materials, dice) + " ")));
        }
        cells
    };
    let grid = Grid { lines: (0..rows).map(line).collect(), origin: extent.map(|side| -side / 2.0), pitch };
    let (mut plane, lamp) = (paper(size, materials, dice), Lamp::new(dice.bell(0.3), dice));
    let (stamp, strength) = (Stamp::relief(0.6, &lamp, dice), dice.range(0.25..0.5) * plane.at(0.5, 0.5));
    let cells = grid.emboss(&mut plane, &view, &stamp, 0.32, strength, dice);
    Page { cells, ..Page::blank(photograph(plane, dice)) }
}
