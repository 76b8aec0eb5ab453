//! A first look at a picture: whether it has Braille, how large, and at what angle.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;

use super::output::{self, CELL_WIDTH, sigmoid};

/// A cell's area over the square of its width.
const CELL_SHAPE: f32 = 1.55;

/// What one pixel of a map says of the cell that it lies in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SurveyVote {
    weight: f32,
    width: f32,
    axis: Vec2,
}

impl SurveyVote {
    pub fn of(outputs: &[f32]) -> Option<Self> {
        (outputs[output::PRESENCE] > 0.0).then(|| Self {
            weight: 2.0 * sigmoid(outputs[output::PRESENCE]) - 1.0,
            width: CELL_WIDTH * outputs[output::WIDTH].clamp(-2.0, 2.0).exp(),
            axis: Vec2::from_slice(&outputs[output::AXIS]),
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
    pub fn of(mut votes: Vec<SurveyVote>, side: f32) -> Option<Self> {
        votes.sort_unstable_by(|a, b| a.width.total_cmp(&b.width));
        let total: f32 = votes.iter().map(|vote| vote.weight).sum();
        let mut left = total / 2.0;
        let passes_half = |vote: &&SurveyVote| {
            left -= vote.weight;
            left <= 0.0
        };
        let width = votes.iter().find(passes_half)?.width;
        let sum = |of: fn(Vec2) -> Vec2| votes.iter().map(|vote| vote.weight * of(vote.axis)).sum::<Vec2>();
        // Pixels that take the columns for the lines still agree on the tilt, whose fourfold this sums.
        let tilt = output::angle(sum(|axis| axis.rotate(axis))) / 2.0;
        let is_sideways = (2.0 * (output::angle(sum(|axis| axis)) - tilt)).cos() < 0.0;
        Some(Self {
            cells: total * (side / width).powi(2) / CELL_SHAPE,
            width,
            angle: tilt + f32::from(is_sideways) * FRAC_PI_2,
        })
    }
}
