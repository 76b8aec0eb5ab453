//! Which way is up in a picture: its longest words are read both ways.

use super::reading::Word;
use super::recognise::{Padding, Reader};
use super::regions::{Detection, ELONGATED};
use crate::error::Result;
use crate::geometry::{Quad, Rotation};
use crate::picture::Pyramid;

/// How many words are read, at least.
const MIN_PROBES: usize = 4;
/// A longer word is no better a probe.
const AMPLE_ASPECT: f32 = 5.0;
/// A turned picture must read this many times as well as an upright one.
const TURN_ODDS: f32 = 1.3;
/// A way up that leads by this many sure characters needs no other reader's opinion.
const LEAD: f32 = 10.0;

/// Finds the turn that makes a picture's text level, as the first of the `readers` that is sure sees it, and turns
/// the boxes to run along their text.
pub(crate) fn orient(readers: &[&Reader], picture: &Pyramid, boxes: &mut [Detection]) -> Result<Rotation> {
    let probes = probes(boxes);
    // By quarter turn. Upright starts a character ahead.
    let (mut evidence, mut best) = ([1.0, 0.0, 0.0, 0.0], 0);
    for reader in readers {
        let turned = probes.iter().map(|&(quad, turn)| (quad.turned(turn), Padding::WORD));
        let readings =
            reader.decode_boxes(picture, turned, |columns, quad| reader.decode_words(columns, quad))?;
        for (&(_, turn), words) in probes.iter().zip(readings) {
            let sure =
                |word: &Word| word.confidence.powi(2) * word.alphanumeric_count().saturating_sub(1) as f32;
            evidence[turn] += words.iter().map(sure).sum::<f32>() * if turn == 0 { TURN_ODDS } else { 1.0 };
        }
        best = (0..4).fold(0, |best, turn| if evidence[turn] > evidence[best] { turn } else { best });
        if evidence.iter().filter(|&&rival| rival > evidence[best] - LEAD).count() == 1 {
            break;
        }
    }
    boxes.iter_mut().for_each(|found| found.quad = found.quad.turned(best));
    Ok(Rotation::of_quarters(best))
}

/// The longest and surest boxes, each with both quarter turns that would lay it level.
fn probes(boxes: &[Detection]) -> Vec<(Quad, usize)> {
    let aspect = |quad: Quad| (quad.length() / quad.height()).max(quad.height() / quad.length());
    let mut long: Vec<_> = boxes.iter().filter(|found| aspect(found.quad) > ELONGATED).collect();
    let rank = |found: &Detection| found.score.powi(2) * aspect(found.quad).min(AMPLE_ASPECT);
    long.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    long.truncate(MIN_PROBES.max(long.len().isqrt()));
    let both_ways = |quad: Quad| [0, 2].map(|half| (quad, half + usize::from(quad.height() > quad.length())));
    long.iter().flat_map(|found| both_ways(found.quad)).collect()
}
