//! What rendered Braille says. A detector sees a few cells at a time, so only their patterns matter.

use rand::distr::weighted::WeightedIndex;

use crate::braille::{Dots, LANGUAGES};
use crate::synth::Rng;

/// The share of cells that start a run of one pattern: a mark of capitals, an ellipsis, guide dots or a rule.
const RUNS: f64 = 0.025;

/// Draws cells, each pattern as often as one kind of text has it.
pub(super) struct Text {
    patterns: WeightedIndex<u32>,
    blanks: f64,
    /// Whether it is upside down, and whether it is mirrored.
    flips: [bool; 2],
}

impl Text {
    /// In some language, or with all patterns alike, or with mostly sparse ones, which give no frame.
    pub fn new(rng: &mut Rng) -> Self {
        let weights: [u32; 63] = match rng.below(10) {
            0..5 => rng.pick(&LANGUAGES).map(|count| u32::from(count) + 2),
            5..9 => [1; 63],
            _ => std::array::from_fn(|at| [8, 2, 1][((at + 1).count_ones() as usize - 1).min(2)]),
        };
        Self {
            patterns: WeightedIndex::new(weights).expect("all are above 0"),
            blanks: rng.range(0.04..0.24).into(),
            flips: [0.15, 0.15].map(|often| rng.chance(often)),
        }
    }

    pub fn cell(&self, rng: &mut Rng) -> Dots {
        let dots = Dots(1 + rng.sample(&self.patterns) as u8);
        let dots = if self.flips[0] { dots.turned() } else { dots };
        if self.flips[1] { dots.mirrored() } else { dots }
    }

    pub fn line(&self, length: usize, rng: &mut Rng) -> Vec<Dots> {
        let mut line = Vec::with_capacity(length);
        while line.len() < length {
            let (dots, count) = match () {
                () if !line.is_empty() && rng.chance(self.blanks) => (Dots::BLANK, 1),
                () if !rng.chance(RUNS) => (self.cell(rng), 1),
                () if rng.chance(0.7) => (Dots(1 << rng.below(6)), 2 + rng.below(3)),
                () => (Dots(*rng.pick(&[0b001_001, 0b010_010, 0b100_100, 0b111_111])), 2 + rng.below(6)),
            };
            line.extend(std::iter::repeat_n(dots, count));
        }
        line.truncate(length);
        line
    }
}
