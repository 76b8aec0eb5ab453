//! Whole scenes: signs, labels and print on cluttered grounds, and the mix of them and pages that a detector sees.

use super::camera::{self, Lens};
use super::canvas::Canvas;
use super::{Materials, Medium, Rng, Scene, page};
use crate::geometry::Size;

/// The share of a detector's rendered tiles that are parts of pages.
const PAGES: f64 = 0.66;

fn photographed(size: Size, medium: Medium, materials: &Materials, rng: &mut Rng) -> Scene {
    let mut canvas = Canvas::scene(size, medium, materials, rng);
    if medium == Medium::Sign || rng.chance(0.7) {
        camera::photograph(&mut canvas.plane, &Lens::for_scene(rng), rng);
    }
    canvas.labels.on(canvas.plane.to_grey())
}

/// Sample number `index` of the series `seed`: signs, or blocks of print.
pub fn render_scene(materials: &Materials, size: Size, seed: u64, index: u64) -> Scene {
    let rng = &mut Rng::new(seed, index);
    let medium = if rng.chance(0.22) { Medium::Print } else { Medium::Sign };
    photographed(size, medium, materials, rng)
}

/// Sample number `index` of the series `seed`, as a detector trains on it: signs, or a part of a page.
pub fn render_tile(materials: &Materials, size: Size, seed: u64, index: u64) -> Scene {
    let rng = &mut Rng::new(seed, index);
    match rng.chance(PAGES) {
        true => page::tile(size, materials, rng),
        false => photographed(size, Medium::Sign, materials, rng),
    }
}
