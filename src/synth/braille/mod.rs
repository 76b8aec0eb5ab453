//! Braille for a detector to learn from: rendered pages and signs, and parts of real pages.

mod dots;
mod embossed;
mod exposure;
mod grid;
mod lookalikes;
mod moulded;
mod real;
mod render;
mod sign;
mod surface;
mod text;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use image::GrayImage;
pub use real::RealPages;
pub use render::{render_page, render_tile};
pub use sign::on_photograph;

use super::Rng;
use super::targets::pixels_in;
use crate::braille::{CELL_WIDTH, Dots, SIDE_UNIT, output};
use crate::geometry::{Quad, Size};

/// A cell's box, in distances between dots.
const BOX: [f32; 2] = [1.85, 2.85];
/// A bump that is lit from one side looks like a dent that is lit from the other. The detector reads the dots
/// that seem lit from within a right angle of this bearing, clockwise from the top. The rest it reads in the
/// picture turned by half.
const LIGHT: f32 = -0.44;
/// Dots on one side alone are read under light that is this far from the usual, a little more than a right angle.
const ONE_SIDED_LIGHT: f32 = 1.83;

/// Cell widths, in pixels, that the detector reads; and those, around them, about which it is taught nothing.
const READ: [(f32, f32); 2] = [(13.0, 34.0), (9.0, 46.0)];
/// The same for the cells whose presence, angle and width it reports.
const SURVEYED: [(f32, f32); 2] = [(9.5, 40.0), (6.0, 54.0)];
/// The same for the tilt of the cells that it reads, in radians.
const LEVEL: [(f32, f32); 2] = [(-0.45, 0.45), (-0.95, 0.95)];

/// How far a bearing is from [`LIGHT`], in radians.
fn from_usual_light(bearing: f32) -> f32 {
    ((bearing - LIGHT + PI).rem_euclid(TAU) - PI).abs()
}

/// A cell's width and angle: mostly those that a detector reads, and sometimes any that it may meet.
fn pose(rng: &mut Rng) -> (f32, f32) {
    match rng.chance(0.68) {
        true => (CELL_WIDTH * rng.bell(0.16).exp(), rng.bell(0.04) + rng.sometimes(0.35, 0.15)),
        false => (
            rng.log_uniform(4.0, 70.0),
            rng.below(2) as f32 * FRAC_PI_2 + rng.bell(0.04) + rng.sometimes(0.5, 0.6),
        ),
    }
}

/// A picture and its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// The picture.
    pub picture: GrayImage,
    /// The cells to read.
    pub cells: Vec<(Quad, Dots)>,
    /// The cells of the other side.
    others: Vec<Quad>,
    /// Whether `cells` has all that are to be read, and whether `others` has all the rest.
    complete: [bool; 2],
}

/// 1 within the first range, not a number within the second, and 0 beyond.
fn lesson(ranges: [(f32, f32); 2], value: f32) -> f32 {
    ranges.iter().position(|&(low, high)| (low..high).contains(&value)).map_or(0.0, |at| [1.0, f32::NAN][at])
}

impl Page {
    /// A picture without Braille.
    pub fn blank(picture: GrayImage) -> Self {
        Self { picture, cells: Vec::new(), others: Vec::new(), complete: [true; 2] }
    }

    /// What a detector should give at each pixel of a map of this `size`; not a number where that is open.
    pub fn targets(&self, size: Size) -> Vec<[f32; output::COUNT]> {
        let (mut ground, side) = ([f32::NAN; output::COUNT], self.picture.width() as f32 / size.width as f32);
        [ground[output::EDGE], ground[output::PRESENCE]] =
            self.complete.map(|is| if is { 0.0 } else { f32::NAN });
        let mut map = vec![ground; size.area()];
        let all = self
            .others
            .iter()
            .map(|&quad| (quad, None))
            .chain(self.cells.iter().map(|&(quad, dots)| (quad, Some(dots))));
        for (quad, dots) in all {
            let (width, height, angle) = (quad.length(), quad.height(), quad.angle());
            let (presence, read) =
                (lesson(SURVEYED, width), dots.map_or(0.0, |_| lesson(READ, width) * lesson(LEVEL, angle)));
            let (sin, cos) = (2.0 * angle).sin_cos();
            for (at, point) in pixels_in(quad, size, side) {
                let (target, [along, down]) = (&mut map[at], quad.offset_of(point).to_array());
                target[output::PRESENCE] = presence;
                if presence != 0.0 {
                    target[output::AXIS].copy_from_slice(&[cos, sin]);
                    target[output::WIDTH] = (width / CELL_WIDTH).ln();
                }
                target[output::EDGE] = read * f32::from(along.abs() > width / 6.0);
                if let Some(dots) = dots.filter(|_| read == 1.0) {
                    let sides =
                        [width / 2.0 + along, height / 2.0 + down, width / 2.0 - along, height / 2.0 - down];
                    target[output::SIDES]
                        .copy_from_slice(&sides.map(|side| (side.max(0.3) / SIDE_UNIT).ln()));
                    target[output::DOTS].copy_from_slice(&dots.raised().map(f32::from));
                }
            }
        }
        map
    }
}

/// A cell that may have been mirrored and turned, as it looks: its corners clockwise, and its top upward.
fn as_seen(Quad([a, b, c, d]): Quad, dots: Dots) -> (Quad, Dots) {
    let is_mirrored = (b[0] - a[0]) * (d[1] - a[1]) < (b[1] - a[1]) * (d[0] - a[0]);
    let (quad, dots) =
        if is_mirrored { (Quad([b, a, d, c]), dots.mirrored()) } else { (Quad([a, b, c, d]), dots) };
    if quad.angle().abs() > FRAC_PI_2 { (quad.turned(2), dots.turned()) } else { (quad, dots) }
}
