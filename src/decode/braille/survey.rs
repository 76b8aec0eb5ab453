//! A first look at a picture: whether it has Braille, how large, and at what angle.

use super::{CELL_WIDTH, output, sigmoid};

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
    /// The way that their lines run, within a right angle of level.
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
        let axis = [0, 1].map(|k| sightings.iter().map(|own| own.weight * own.axis[k]).sum());
        Some(Self { cells: total * (side / width).powi(2) / CELL_SHAPE, width, angle: super::angle(&axis) })
    }
}
