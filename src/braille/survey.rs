//! A first look at a picture: whether it has Braille, how large, and at what angle.

use std::f32::consts::FRAC_PI_2;

use super::output::{self, CELL_WIDTH, sigmoid};

/// A cell's area over the square of its width.
const CELL_SHAPE: f32 = 1.55;

/// What one pixel of a map says of the cell that it lies in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    weight: f32,
    width: f32,
    axis: [f32; 2],
}

impl Sighting {
    pub fn of(outputs: &[f32]) -> Option<Self> {
        (outputs[output::PRESENCE] > 0.0).then(|| Self {
            weight: 2.0 * sigmoid(outputs[output::PRESENCE]) - 1.0,
            width: CELL_WIDTH * outputs[output::WIDTH].clamp(-2.0, 2.0).exp(),
            axis: [0, 1].map(|k| outputs[output::AXIS][k]),
        })
    }
}

/// The Braille that a picture seems to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    /// Roughly how many cells.
    pub cells: f32,
    /// Their median width, in pixels.
    pub width: f32,
    /// The way that their lines run, in one direction or the other.
    pub angle: f32,
}

impl Survey {
    /// From a map whose pixels have this `side`.
    pub fn of(mut sightings: Vec<Sighting>, side: f32) -> Option<Self> {
        sightings.sort_unstable_by(|a, b| a.width.total_cmp(&b.width));
        let total: f32 = sightings.iter().map(|own| own.weight).sum();
        let mut left = total / 2.0;
        let passes_half = |own: &&Sighting| {
            left -= own.weight;
            left <= 0.0
        };
        let width = sightings.iter().find(passes_half)?.width;
        let sum = |of: fn([f32; 2]) -> [f32; 2]| {
            [0, 1].map(|k| sightings.iter().map(|own| own.weight * of(own.axis)[k]).sum())
        };
        // Pixels that take the columns for the lines still agree on the tilt, whose fourfold this sums.
        let tilt = output::angle(&sum(|[x, y]| [x * x - y * y, 2.0 * x * y])) / 2.0;
        let is_sideways = (2.0 * (output::angle(&sum(|axis| axis)) - tilt)).cos() < 0.0;
        Some(Self {
            cells: total * (side / width).powi(2) / CELL_SHAPE,
            width,
            angle: tilt + f32::from(is_sideways) * FRAC_PI_2,
        })
    }
}
