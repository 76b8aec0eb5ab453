//! Rendered tiles to train on, whole pages to try, and the camera that sees both.

use std::f32::consts::PI;

use glam::Vec2;
use image::GrayImage;
use image::codecs::jpeg::JpegEncoder;

use super::dots::{Dome, Lamp, Punch, Stamp};
use super::grid::{BOX, Grid, Projection};
use super::{Page, embossed, lookalikes, pose, sign, surface};
use crate::braille::{CELL_WIDTH, Dots};
use crate::geometry::Size;
use crate::picture;
use crate::synth::camera::{self, Lens};
use crate::synth::plane::Plane;
use crate::synth::{Materials, Rng, words};

/// The edge of a shadow or of a fold, and then a camera that may shake, and its compression.
pub(super) fn photograph(mut plane: Plane, rng: &mut Rng) -> GrayImage {
    while rng.chance(0.2) {
        let ((sin, cos), offset) = (rng.range(-PI..PI).sin_cos(), rng.bell(0.25));
        let (depth, sharpness) = (rng.range(0.0..0.7f32).powi(2), rng.range(1.5..9.0f32).powi(2));
        let light = |x: f32, y: f32| {
            1.0 - depth * (sharpness * ((x - 0.5) * cos + (y - 0.5) * sin + offset)).clamp(0.0, 1.0)
        };
        plane.combine(&Plane::from_fn(plane.size, light), |value, light| value * light);
    }
    plane.map(|value| value.clamp(0.0, 1.1));
    if rng.chance(0.08) {
        let shake = rng.range(0.7..1.8) * Vec2::from_angle(rng.range(0.0..PI)) / plane.size.to_vec2();
        let [mut before, after] =
            [-shake, shake].map(|shift| plane.patch(shift.into(), [1.0; 2], plane.size));
        before.combine(&after, |before, after| before + after);
        plane.combine(&before, |still, moved| (still + moved) / 3.0);
    }
    camera::photograph(&mut plane, &Lens::for_dots(rng), rng);
    let (grey, mut file) = (plane.to_grey(), Vec::new());
    if !rng.chance(0.12) {
        return grey;
    }
    JpegEncoder::new_with_quality(&mut file, 55 + rng.below(35) as u8)
        .encode_image(&grey)
        .expect("it is in memory");
    picture::decode(&file).expect("it was just encoded").into_luma8()
}

/// Sample number `index` of the series `seed`: part of a page or a sign, or a scene without Braille.
pub fn render_tile(materials: &Materials, size: Size, seed: u64, index: u64) -> Page {
    let rng = &mut Rng::new(seed, index);
    let roll = rng.below(100);
    let view = Projection::new(size, pose(rng), if roll < 36 { 1.0 } else { 1.5 }, rng);
    let (plane, page) = match roll {
        0..36 => embossed::page(size, &view, materials, rng),
        36..76 => sign::sign(size, &view, materials, rng),
        _ => (lookalikes::scene(size, &view, materials, rng), Page::blank(Default::default())),
    };
    Page { picture: photograph(plane, rng), ..page }
}

/// Sample number `index` of the series `seed`: an upright page of English words, in uncontracted Braille.
pub fn render_page(materials: &Materials, size: Size, seed: u64, index: u64) -> Page {
    let rng = &mut Rng::new(seed, index);
    let (width, pitch) = (CELL_WIDTH * rng.bell(0.1).exp(), [2.5, 4.1]);
    let view = Projection::new(size, (width, rng.bell(0.03)), 1.0, rng);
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
    let (mut plane, lamp) = (surface::paper(size, materials, rng), Lamp::new(rng.bell(0.3), rng));
    let stamp =
        Stamp::relief(Dome::new(0.6, rng), &lamp, rng).scaled(rng.range(0.25..0.5) * plane.at(0.5, 0.5));
    let cells = grid.emboss(&mut plane, &view, &Punch::new(stamp, 0.32, rng), rng);
    Page { cells, ..Page::blank(photograph(plane, rng)) }
}
