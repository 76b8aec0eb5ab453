//! From the edge pixels' proposals to one box a cell: locality-aware suppression, column by column.

use super::dots::Dots;
use super::output::{self, SIDE_UNIT, sigmoid};
use crate::geometry::{Point, Quad, suppress};

/// The logit of 0.8, the edge score from which a pixel proposes a box.
const LEAST_EDGE: f32 = 1.386;
/// Proposals whose centres are within this share of a cell's width and height are of one cell.
const SAME: f32 = 0.3;
/// A cell needs this many proposals, and from this many it is as sure as its dots.
const VOTES: [f32; 2] = [2.0, 10.0];

/// A cell with less confidence is more often imagined than real.
const LEAST_CONFIDENCE: f32 = 0.05;

/// A cell in a level picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Found {
    pub quad: Quad,
    pub dots: Dots,
    pub confidence: f32,
}

/// The sum of some pixels' proposals, each weighted by its score.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proposal {
    /// The map's column that the latest came from.
    column: usize,
    weight: f32,
    /// The centre, the width and the height; then the axis, and the six dots' logits.
    sums: [f32; 12],
}

impl Proposal {
    /// From the pixel at this column and row of a map, whose pixels have this `side`.
    pub fn of(outputs: &[f32], [column, row]: [usize; 2], side: f32) -> Option<Self> {
        let weight = sigmoid(Some(outputs[output::EDGE]).filter(|&edge| edge >= LEAST_EDGE)?);
        let [left, top, right, bottom] =
            std::array::from_fn(|k| SIDE_UNIT * outputs[output::SIDES][k].clamp(-4.0, 2.0).exp());
        let [x, y] = [column, row].map(|at| (at as f32 + 0.5) * side);
        let (sin, cos) = output::angle(&outputs[output::AXIS]).clamp(-0.6, 0.6).sin_cos();
        let (along, down) = ((right - left) / 2.0, (bottom - top) / 2.0);
        let mut sums = [0.0; 12];
        sums[..4].copy_from_slice(&[
            x + along * cos - down * sin,
            y + along * sin + down * cos,
            left + right,
            top + bottom,
        ]);
        sums[4..6].copy_from_slice(&outputs[output::AXIS]);
        sums[6..].copy_from_slice(&outputs[output::DOTS]);
        Some(Self { column, weight, sums: sums.map(|own| own * weight) })
    }

    /// From a view that is `zoom` times as large, to count for this `share`.
    pub fn rescaled(mut self, zoom: [f32; 2], share: f32) -> Self {
        self.sums[..4].iter_mut().zip(zoom.iter().cycle()).for_each(|(sum, zoom)| *sum /= zoom);
        Self {
            column: (self.column as f32 / zoom[0]) as usize,
            weight: share * self.weight,
            sums: self.sums.map(|sum| share * sum),
        }
    }

    fn centre(&self) -> Point {
        [0, 1].map(|k| self.sums[k] / self.weight)
    }

    fn agrees(&self, other: &Self) -> bool {
        (0..2).all(|k| (self.centre()[k] - other.centre()[k]).abs() < SAME * self.sums[2 + k] / self.weight)
    }

    fn cell(&self) -> Option<Found> {
        let means = self.sums.map(|sum| sum / self.weight);
        let dots = Dots(means[6..].iter().rfold(0, |bits, &logit| bits << 1 | u8::from(logit > 0.0)));
        let certainty: f32 = means[6..].iter().map(|logit| sigmoid(logit.abs())).product();
        (dots != Dots::BLANK && self.weight >= VOTES[0]).then(|| Found {
            quad: Quad::around(self.centre(), means[2], means[3], output::angle(&means[4..6])),
            dots,
            confidence: certainty * (self.weight / VOTES[1]).min(1.0),
        })
    }
}

/// Each proposal is compared only with the latest boxes at its own height and the two beside it.
pub(crate) fn merge(mut proposals: Vec<Proposal>) -> Vec<Found> {
    /// The height of a band of the picture, in pixels, and how many of its latest boxes are remembered.
    const BAND: f32 = 12.0;
    const RECENT: usize = 3;
    proposals.sort_by_key(|proposal| proposal.column);
    let (mut merged, mut bands) = (Vec::<Proposal>::new(), Vec::<Vec<usize>>::new());
    for own in proposals {
        let band = (own.centre()[1] / BAND) as usize + 1;
        bands.resize(bands.len().max(band + 2), Vec::new());
        let mut recent = bands[band - 1..band + 2].iter().flat_map(|all| all.iter().rev().take(RECENT));
        match recent.find(|&&at| merged[at].agrees(&own)) {
            Some(&at) => {
                merged[at].weight += own.weight;
                merged[at].sums.iter_mut().zip(own.sums).for_each(|(sum, own)| *sum += own);
            }
            None => {
                bands[band].push(merged.len());
                merged.push(own);
            }
        }
    }
    merged.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let cells =
        merged.iter().filter_map(Proposal::cell).filter(|cell| cell.confidence > LEAST_CONFIDENCE).collect();
    suppress(cells, |cell| cell.quad, |own, better| own.overlap(better) > 0.15 * own.area())
}
