//! Rendered Braille: embossed pages, one- or two-sided, and signs with painted, plastic or metal dots.

use std::f32::consts::{FRAC_PI_2, PI};

use rand::distr::weighted::WeightedIndex;
use tiny_skia::{PathBuilder, Rect, Transform};

use super::dots::{Lamp, Stamp};
use super::{LIGHT, Page, as_seen, from_usual_light, pose};
use crate::braille::{CELL_WIDTH, Dots, LANGUAGES};
use crate::geometry::{Point, Quad, Size};
use crate::synth::camera::{self, Lens};
use crate::synth::canvas::{Canvas, moved};
use crate::synth::plane::Plane;
use crate::synth::{Materials, Medium, Rng, paint, words};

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
struct Projection {
    place: Transform,
    depth: [f32; 2],
    curve: f32,
}

impl Projection {
    fn new(size: Size, width: f32, angle: f32, rng: &mut Rng) -> Self {
        let (scale, reach) = (width / BOX[0], size.width.max(size.height) as f32 * BOX[0] / width);
        let place = Transform::from_translate(size.width as f32 / 2.0, size.height as f32 / 2.0)
            .pre_rotate(angle.to_degrees())
            .pre_concat(Transform::from_row(
                scale,
                0.0,
                scale * rng.sometimes(0.5, 0.09),
                scale * rng.bell(0.08).exp(),
                0.0,
                0.0,
            ));
        let [across, down, curve] = [0.05, 0.05, 0.03].map(|deviation| rng.sometimes(0.4, deviation) / reach);
        Self { place, depth: [across, down], curve }
    }

    fn show(&self, [x, y]: Point) -> Point {
        let distance = 1.0 + self.depth[0] * x + self.depth[1] * y;
        moved([x / distance, (y + self.curve * x * x) / distance], self.place)
    }
}

/// About `length` cells: English words, or cells as often as some language has them, or any.
fn text(kind: usize, length: usize, materials: &Materials, rng: &mut Rng) -> Vec<Dots> {
    if kind == 0 {
        return Dots::spell(&words::line(length.max(1), materials, rng));
    }
    let weights = LANGUAGES.get(kind - 1).map_or([1; 63], |counts| counts.map(|count| u32::from(count) + 1));
    let (cells, spaces) = (WeightedIndex::new(weights).expect("all are above 0"), rng.range(0.05..0.25));
    (0..length)
        .map(|_| Dots(if rng.chance(spaces.into()) { 0 } else { 1 + rng.sample(&cells) as u8 }))
        .collect()
}

impl Grid {
    /// A page that reaches this far from its centre, or ends before that.
    fn page(reach: f32, pitch: [f32; 2], materials: &Materials, rng: &mut Rng) -> Self {
        let origin = [0, 1].map(|k| {
            -reach * if rng.chance(0.25) { rng.range(-0.3..1.0) } else { 1.0 } - rng.range(0.0..pitch[k])
        });
        let [columns, rows] = [0, 1].map(|k| ((reach - origin[k]) / pitch[k]) as usize + 2);
        let (kind, ragged) = (rng.below(LANGUAGES.len() + 4).saturating_sub(1), rng.range(0.0..0.7));
        let mut line = |_| {
            let length = if rng.chance(ragged.into()) { rng.below(columns) } else { columns };
            text(kind, length, materials, rng)
        };
        Self { lines: (0..rows).map(&mut line).collect(), origin, pitch }
    }

    /// Presses the dots into a picture, and returns the cells that show.
    fn emboss(
        &self,
        plane: &mut Plane,
        view: &Projection,
        stamp: &Stamp,
        radius: f32,
        strength: f32,
        rng: &mut Rng,
    ) -> Vec<(Quad, Dots)> {
        let (wear, jitter, mut cells) = (rng.range(0.03..0.2), rng.range(0.0..0.05), Vec::new());
        let limits = [plane.size.width, plane.size.height].map(|side| side as f32);
        for (row, line) in self.lines.iter().enumerate() {
            for (column, &dots) in line.iter().enumerate().filter(|(_, dots)| dots.0 > 0) {
                let centre = [
                    self.origin[0] + column as f32 * self.pitch[0],
                    self.origin[1] + row as f32 * self.pitch[1],
                ];
                let quad = Quad::around(centre, BOX[0], BOX[1], 0.0).map(|corner| view.show(corner));
                let [low, high] = [quad.bounds().min, quad.bounds().max];
                if (0..2).any(|k| high[k] < 0.0 || low[k] > limits[k]) {
                    continue;
                }
                let radii = [quad.length() / BOX[0], quad.height() / BOX[1]].map(|step| step * radius);
                for (dot, _) in dots.raised().into_iter().enumerate().filter(|&(_, raised)| raised) {
                    let offset = [(dot / 3) as f32 - 0.5, (dot % 3) as f32 - 1.0];
                    let at = view.show([0, 1].map(|k| centre[k] + offset[k] + rng.bell(jitter)));
                    stamp.press(
                        plane,
                        at,
                        radii.map(|radius| radius * (1.0 + rng.bell(wear / 3.0))),
                        strength * (1.0 + rng.bell(wear)),
                    );
                }
                cells.push(as_seen(quad, dots));
            }
        }
        cells
    }

    /// As it looks upside down, mirrored, or both.
    fn flip(&mut self, rng: &mut Rng) {
        let change: fn(Dots) -> Dots =
            [Dots::turned, Dots::mirrored, |dots: Dots| dots.turned().mirrored()][rng.below(3)];
        self.lines.iter_mut().flatten().for_each(|dots| *dots = change(*dots));
    }
}

/// Plain or grainy, with creases.
fn paper(size: Size, materials: &Materials, rng: &mut Rng) -> Plane {
    let mut plane = Plane::filled(size, rng.range(0.25..0.9));
    if rng.chance(0.5) {
        paint::texture(&mut plane, rng.range(0.0..0.02), materials, rng);
    }
    let (grain, fibre) = (
        Size { height: size.height / (1 + rng.below(4)), width: size.width / (1 + rng.below(6)) },
        rng.range(0.0..0.012),
    );
    let fibres = Plane::from_fn(grain, |_, _| rng.bell(fibre));
    plane.combine(&Plane::from_fn(size, |x, y| fibres.at(x, y)), |paper, fibre| paper + fibre);
    plane
}

fn embossed(
    size: Size,
    view: &Projection,
    reach: f32,
    materials: &Materials,
    rng: &mut Rng,
) -> (Plane, Page) {
    let mut canvas = Canvas::new(paper(size, materials, rng));
    if rng.chance(0.1) {
        let (plain, showing) = (canvas.plane.clone(), rng.range(0.05..0.4));
        canvas.block(Medium::Print, view.place.ky.atan2(view.place.sx), materials, rng);
        canvas.plane.combine(&plain, |printed, plain| plain + showing * (printed - plain));
    }
    let bearing = LIGHT + if rng.chance(0.6) { 0.3 + rng.bell(0.45) } else { rng.range(-PI..PI) };
    let (lamp, pitch) = (
        Lamp::new(bearing, rng),
        [rng.range(2.25..2.85), rng.range(3.7..4.8) * if rng.chance(0.15) { 1.8 } else { 1.0 }],
    );
    let (strength, sides) = (rng.range(0.06..0.55) * canvas.plane.at(0.5, 0.5), rng.below(10));
    let (front, mut page) = (Grid::page(reach, pitch, materials, rng), Page::blank(Default::default()));
    let mut back = Grid::page(reach, pitch, materials, rng);
    if rng.chance(0.7) {
        // The back's dots are pressed between the front's.
        let offsets = [0.5, 0.5].map(|half| half * rng.pick(&[-1.0, 1.0]) + rng.bell(0.06));
        back.origin = [0, 1].map(|k| {
            front.origin[k] + offsets[k] - ((front.origin[k] - back.origin[k]) / pitch[k]).round() * pitch[k]
        });
    }
    back.lines.iter_mut().flatten().for_each(|dots| *dots = dots.mirrored());
    let radius = rng.range(0.24..0.4);
    // Of ten pages, four have bumps, two have dents and four have both.
    for (mut grid, is_dent) in [(front, false), (back, true)]
        .into_iter()
        .filter(|&(_, is_dent)| sides >= 6 || is_dent == (sides >= 4))
    {
        if rng.chance(0.25) {
            grid.flip(rng);
        }
        let stamp = Stamp::relief(rng.range(0.35..0.9) * if is_dent { -1.0 } else { 1.0 }, &lamp, rng);
        let (radius, strength) = if is_dent {
            (radius * rng.range(0.7..1.05), strength * rng.range(0.6..1.4))
        } else {
            (radius, strength)
        };
        let cells = grid.emboss(&mut canvas.plane, view, &stamp, radius, strength, rng);
        match from_usual_light(lamp.bearing + f32::from(is_dent) * PI)
            < if sides >= 6 { FRAC_PI_2 } else { ONE_SIDED_LIGHT }
        {
            true => page.cells = cells,
            false => page.others = cells.into_iter().map(|(quad, _)| quad).collect(),
        }
    }
    (canvas.plane, page)
}

fn sign(size: Size, view: &Projection, reach: f32, materials: &Materials, rng: &mut Rng) -> (Plane, Page) {
    let mut canvas = Canvas::scene(size, Medium::Sign, materials, rng);
    let (pitch, kind) =
        ([rng.range(2.2..3.2), rng.range(3.7..6.0)], rng.below(2) * rng.below(LANGUAGES.len() + 3));
    let (rows, columns) = (1 + rng.below(2) * rng.below(4), 2 + rng.below(3) * rng.below(7) + rng.below(4));
    let extent = [columns as f32 * pitch[0], (rows - 1) as f32 * pitch[1]];
    let origin = extent.map(|side| rng.bell(0.2 * reach) - side / 2.0);
    let lines = (0..rows)
        .map(|_| Vec::from_iter(text(kind, columns, materials, rng).into_iter().take(columns + 1)))
        .collect();
    let mut grid = Grid { lines, origin, pitch };
    if rng.chance(0.2) {
        grid.flip(rng);
    }
    let [left, top, right, bottom] = [(); 4].map(|()| 1.8 + rng.range(0.0..3.5f32).powi(2));
    let plate = Rect::from_ltrb(
        origin[0] - left,
        origin[1] - top,
        origin[0] + extent[0] + right,
        origin[1] + extent[1] + bottom,
    );
    let (ground, backdrop) = (rng.range(0.05..0.95), canvas.plane.clone());
    plate
        .into_iter()
        .for_each(|plate| canvas.paint(&PathBuilder::from_rect(plate), None, view.place, ground));
    if rng.chance(0.25) {
        // Braille on a packet is pressed over its print.
        let showing = rng.range(0.0..0.25);
        canvas.plane.combine(&backdrop, |plain, behind| plain + showing * (behind - plain));
    }
    if rng.chance(0.5) {
        paint::texture(&mut canvas.plane, rng.range(0.0..0.035), materials, rng);
    }
    let contrast = if rng.chance(0.35) { 0.0 } else { rng.range(0.12..0.9) };
    let colour =
        (if rng.range(0.1..0.7) < ground { -contrast } else { contrast }).clamp(-ground, 1.0 - ground);
    let bearing = LIGHT
        + if colour.abs() > 0.15 { rng.bell(1.0) } else { rng.range(-ONE_SIDED_LIGHT..ONE_SIDED_LIGHT) };
    let shading = if colour.abs() > 0.15 && rng.chance(0.4) { 0.0 } else { rng.range(0.1..0.45) };
    let (lamp, glints) = (Lamp::new(bearing, rng), rng.below(2) * rng.below(4));
    let stamp = Stamp::relief(rng.range(0.5..1.1), &lamp, rng).coated(shading, colour, glints, rng);
    let cells = grid.emboss(&mut canvas.plane, view, &stamp, rng.range(0.2..0.43), 1.0, rng);
    (canvas.plane, Page { cells, ..Page::blank(Default::default()) })
}

/// The edge of a shadow or of a fold, and then a camera.
pub(super) fn photograph(mut plane: Plane, rng: &mut Rng) -> image::GrayImage {
    while rng.chance(0.2) {
        let ((sin, cos), offset) = (rng.range(-PI..PI).sin_cos(), rng.bell(0.25));
        let (depth, sharpness) = (rng.range(0.0..0.7f32).powi(2), rng.range(1.5..9.0f32).powi(2));
        let light = |x: f32, y: f32| {
            1.0 - depth * (sharpness * ((x - 0.5) * cos + (y - 0.5) * sin + offset)).clamp(0.0, 1.0)
        };
        plane.combine(&Plane::from_fn(plane.size, light), |value, light| value * light);
    }
    camera::photograph(&mut plane, &Lens::for_dots(rng), rng);
    plane.to_grey()
}

/// Sample number `index` of the series `seed`: part of a page or a sign, or a scene without Braille.
pub fn render_tile(materials: &Materials, size: Size, seed: u64, index: u64) -> Page {
    let rng = &mut Rng::new(seed, index);
    let (width, angle) = pose(rng);
    let (view, reach) = (
        Projection::new(size, width, angle, rng),
        0.75 * size.width.max(size.height) as f32 * BOX[0] / width,
    );
    let (plane, page) = match rng.below(100) {
        0..50 => embossed(size, &view, reach, materials, rng),
        50..84 => sign(size, &view, reach, materials, rng),
        roll => {
            let mut canvas =
                Canvas::scene(size, if roll < 90 { Medium::Print } else { Medium::Sign }, materials, rng);
            if rng.chance(0.4) {
                holes(&mut canvas.plane, &view, reach, rng);
            }
            (canvas.plane, Page::blank(Default::default()))
        }
    };
    Page { picture: photograph(plane, rng), ..page }
}

/// Dots that are not Braille: a grille, a dotted line, or spots at random.
fn holes(plane: &mut Plane, view: &Projection, reach: f32, rng: &mut Rng) {
    let (lamp, colour) = (Lamp::new(rng.bell(1.0), rng), rng.bell(0.3));
    let stamp = Stamp::relief(0.7, &lamp, rng).coated(rng.range(0.0..0.3), colour, 0, rng);
    let (step, radius) = (rng.range(0.8..2.5), rng.range(0.15..0.4) * view.place.sx.hypot(view.place.ky));
    let (stagger, scatter) = (0.5 * rng.below(2) as f32, rng.below(2) as f32 * 1.5);
    let [columns, rows] = [0.1, 0.3].map(|single| if rng.chance(single) { 0 } else { (reach / step) as i32 });
    for (row, column) in (-rows..=rows).flat_map(|row| (-columns..=columns).map(move |column| (row, column)))
    {
        let at = [column as f32 + stagger * (row % 2) as f32, row as f32]
            .map(|at| step * (at + rng.bell(scatter)));
        stamp.press(plane, view.show(at), [radius; 2], 1.0);
    }
}

/// Sample number `index` of the series `seed`: an upright page of English words, in uncontracted Braille.
pub fn render_page(materials: &Materials, size: Size, seed: u64, index: u64) -> Page {
    let rng = &mut Rng::new(seed, index);
    let (width, pitch) = (CELL_WIDTH * rng.bell(0.1).exp(), [2.5, 4.1]);
    let view = Projection::new(size, width, rng.bell(0.03), rng);
    let extent = [size.width, size.height].map(|side| 0.7 * side as f32 * BOX[0] / width);
    let [columns, rows] = [0, 1].map(|k| (extent[k] / pitch[k]) as usize + 1);
    let line = |_| {
        let (mut cells, mut longer) = (Vec::new(), Vec::new());
        while longer.len() <= columns + 1 {
            cells.clone_from(&longer);
            longer.extend(Dots::spell(&(words::common_word(materials, rng) + " ")));
        }
        cells
    };
    let grid = Grid { lines: (0..rows).map(line).collect(), origin: extent.map(|side| -side / 2.0), pitch };
    let (mut plane, lamp) = (paper(size, materials, rng), Lamp::new(rng.bell(0.3), rng));
    let (stamp, strength) = (Stamp::relief(0.6, &lamp, rng), rng.range(0.25..0.5) * plane.at(0.5, 0.5));
    let cells = grid.emboss(&mut plane, &view, &stamp, 0.32, strength, rng);
    Page { cells, ..Page::blank(photograph(plane, rng)) }
}
