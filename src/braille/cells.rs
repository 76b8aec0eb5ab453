//! From the edge pixels' proposals to one box a cell: locality-aware suppression, column by column.

use glam::Vec2;

use super::dots::Dots;
use super::output::{self, SIDE_UNIT, sigmoid};
use crate::geometry::{Quad, suppress};

/// The logit of 0.8, the edge score from which a pixel proposes a box.
const LEAST_EDGE: f32 = 1.386;
/// Proposals whose centres are within this share of a cell's width and height are of one cell.
const SAME: f32 = 0.3;
/// A cell needs this many proposals, and from this many it is as sure as its dots.
const MIN_VOTES: f32 = 2.0;
const AMPLE_VOTES: f32 = 10.0;
/// In radians: the most that a proposal is taken to tilt.
const MAX_TILT: f32 = 0.6;
/// A cell yields to a better one that covers this share of it.
const MAX_OVERLAP: f32 = 0.15;

/// A cell with less confidence is more often imagined than real.
const LEAST_CONFIDENCE: f32 = 0.05;

/// A cell in a level picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FoundCell {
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
    centre: Vec2,
    /// The width and the height.
    size: Vec2,
    axis: Vec2,
    dot_logits: [f32; 6],
}

impl Proposal {
    /// From the pixel at this column and row of a map, whose pixels have this `side`.
    pub fn of(outputs: &[f32], [column, row]: [usize; 2], side: f32) -> Option<Self> {
        let weight = sigmoid(Some(outputs[output::EDGE]).filter(|&edge| edge >= LEAST_EDGE)?);
        let [left, top, right, bottom] =
            std::array::from_fn(|k| SIDE_UNIT * outputs[output::SIDES][k].clamp(-4.0, 2.0).exp());
        let pixel = (Vec2::new(column as f32, row as f32) + 0.5) * side;
        let axis = Vec2::from_slice(&outputs[output::AXIS]);
        let along = Vec2::from_angle(output::angle(axis).clamp(-MAX_TILT, MAX_TILT));
        let centre = pixel + (right - left) / 2.0 * along + (bottom - top) / 2.0 * along.perp();
        let (size, dot_logits) =
            (Vec2::new(left + right, top + bottom), std::array::from_fn(|dot| outputs[output::DOTS][dot]));
        Some(Self { column, weight: 1.0, centre, size, axis, dot_logits }.weighted(weight))
    }

    /// To count for this `share`.
    pub fn weighted(self, share: f32) -> Self {
        Self {
            column: self.column,
            weight: share * self.weight,
            centre: share * self.centre,
            size: share * self.size,
            axis: share * self.axis,
            dot_logits: self.dot_logits.map(|logit| share * logit),
        }
    }

    /// From a viewport that is `zoom` times as large.
    pub fn unzoomed(self, zoom: Vec2) -> Self {
        Self {
            column: (self.column as f32 / zoom.x) as usize,
            centre: self.centre / zoom,
            size: self.size / zoom,
            ..self
        }
    }

    fn absorb(&mut self, other: &Self) {
        self.weight += other.weight;
        self.centre += other.centre;
        self.size += other.size;
        self.axis += other.axis;
        self.dot_logits.iter_mut().zip(other.dot_logits).for_each(|(sum, logit)| *sum += logit);
    }

    fn mean_centre(&self) -> Vec2 {
        self.centre / self.weight
    }

    fn agrees(&self, other: &Self) -> bool {
        (self.mean_centre() - other.mean_centre()).abs().cmplt(SAME * self.size / self.weight).all()
    }

    fn cell(&self) -> Option<FoundCell> {
        let (size, logits) = (self.size / self.weight, self.dot_logits.map(|sum| sum / self.weight));
        let dots = Dots(logits.iter().rfold(0, |bits, &logit| bits << 1 | u8::from(logit > 0.0)));
        let certainty: f32 = logits.iter().map(|logit| sigmoid(logit.abs())).product();
        (dots != Dots::BLANK && self.weight >= MIN_VOTES).then(|| FoundCell {
            quad: Quad::around(self.mean_centre(), size.x, size.y, output::angle(self.axis / self.weight)),
            dots,
            confidence: certainty * (self.weight / AMPLE_VOTES).min(1.0),
        })
    }
}

/// Each proposal is compared only with the latest boxes at its own height and the two beside it.
pub(crate) fn merge(mut proposals: Vec<Proposal>) -> Vec<FoundCell> {
    /// The height of a band of the picture, in pixels, and how many of its latest boxes are remembered.
    const BAND: f32 = 12.0;
    const RECENT: usize = 3;
    proposals.sort_by_key(|proposal| proposal.column);
    let (mut merged, mut bands) = (Vec::<Proposal>::new(), Vec::<Vec<usize>>::new());
    for proposal in proposals {
        let band = (proposal.mean_centre().y / BAND) as usize + 1;
        bands.resize(bands.len().max(band + 2), Vec::new());
        let mut recent = bands[band - 1..band + 2].iter().flat_map(|all| all.iter().rev().take(RECENT));
        match recent.find(|&&at| merged[at].agrees(&proposal)) {
            Some(&at) => merged[at].absorb(&proposal),
            None => {
                bands[band].push(merged.len());
                merged.push(proposal);
            }
        }
    }
    merged.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let cells =
        merged.iter().filter_map(Proposal::cell).filter(|cell| cell.confidence > LEAST_CONFIDENCE).collect();
    suppress(cells, |cell| cell.quad, is_covered)
}

pub(super) fn is_covered(cell: Quad, better: Quad) -> bool {
    cell.overlap(better) > MAX_OVERLAP * cell.area()
}
