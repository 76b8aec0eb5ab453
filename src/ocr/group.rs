//! Joining the boxes of words into those of phrases and lines.

use super::regions::Detection;
use crate::geometry::{Quad, chains, clashes, suppress};

/// Of `boxes`, best first, those that do not clash, in runs along their lines with gaps of under `gap` heights.
pub(super) fn runs(boxes: Vec<Detection>, gap: f32) -> Vec<Vec<Detection>> {
    let apart = suppress(boxes, |found| found.quad, clashes);
    let chains = chains(&Vec::from_iter(apart.iter().map(|found| found.quad)), gap);
    chains.iter().map(|chain| chain.iter().map(|&at| apart[at]).collect()).collect()
}

/// One box for a run of them, at the first one's angle or along them, whichever is the tighter.
pub(super) fn joined(parts: &[Detection]) -> Detection {
    let (first, last) = (parts[0].quad, parts[parts.len() - 1].quad);
    let enclosing = |angle| Quad::enclosing(parts.iter().flat_map(|part| part.quad.0), angle);
    let (like_first, along) =
        (enclosing(first.angle()), enclosing((last.centre() - first.centre()).to_angle()));
    let quad = if parts.len() > 1 && along.height() < like_first.height() { along } else { like_first };
    Detection { quad, score: parts.iter().map(|part| part.score).fold(0.0, f32::max) }
}

/// A box for each line of oriented `words`, whose gaps are under `gap` heights.
pub(crate) fn line_boxes(words: Vec<Detection>, gap: f32) -> Vec<Quad> {
    let join = |boxes| Vec::from_iter(runs(boxes, gap).iter().map(|run| joined(run)));
    // Twice, since a line that is taller than its words reaches further.
    join(join(words)).iter().map(|line| line.quad).collect()
}
