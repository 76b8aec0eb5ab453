//! Rendered tiles to train on, and whole pages to try.

use super::dots::{Dome, Lamp, Punch, Stamp};
use super::exposure::photograph;
use super::grid::{Grid, Projection};
use super::{BOX, Page, embossed, lookalikes, pose, sign, surface};
use crate::braille::{CELL_WIDTH, Dots};
use crate::geometry::Size;
use crate::synth::{Materials, Rng, words};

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
