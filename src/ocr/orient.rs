//! Which way is up in a picture: its longest words are read both ways.

use super::reading::{Word, length};
use super::recognise::{ROOM, Reader};
use super::regions::{Detection, ELONGATED};
use crate::error::Result;
use crate::geometry::{Quad, Rotation};
use crate::picture::Pyramid;

/// How many words are read, at least.
const PROBES: usize = 4;
/// A turned picture must read this many times as well as an upright one.
const TURN_ODDS: f32 = 1.3;
/// A way up that leads by this many sure characters needs no other reader's opinion.
const LEAD: f32 = 10.0;

/// The turn that makes a picture's text level, as the first of the `readers` that is sure sees it.
pub(crate) fn way_up_of(readers: &[&Reader], pyramid: &Pyramid, found: &[Detection]) -> Result<Rotation> {
    let aspect = |quad: Quad| (quad.length() / quad.height()).max(quad.height() / quad.length());
    let mut long: Vec<_> = found.iter().filter(|own| aspect(own.quad) > ELONGATED).collect();
    let promise = |own: &Detection| own.score.powi(2) * aspect(own.quad).min(5.0);
    long.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    long.truncate(PROBES.max(long.len().isqrt()));
    let both_ways = long.iter().flat_map(|own| {
        [0, 2].map(|half| (own.quad, half + usize::from(own.quad.height() > own.quad.length())))
    });
    let (probes, mut merits, mut best) = (Vec::from_iter(both_ways), [1.0, 0.0, 0.0, 0.0], 0);
    for reader in readers {
        let views =
            Vec::from_iter(probes.iter().map(|&(quad, turn)| reader.view(pyramid, quad.turned(turn), ROOM)));
        for (&(_, turn), words) in
            probes.iter().zip(reader.decode_views(&views, |columns, quad| reader.spell(columns, quad))?)
        {
            let sure = |word: &Word| word.confidence.powi(2) * length(word).saturating_sub(1) as f32;
            merits[turn] += words.iter().map(sure).sum::<f32>() * if turn == 0 { TURN_ODDS } else { 1.0 };
        }
        best = (0..4).fold(0, |best, turn| if merits[turn] > merits[best] { turn } else { best });
        if merits.iter().filter(|&&merit| merit > merits[best] - LEAD).count() == 1 {
            break;
        }
    }
    Ok(Rotation::of_quarters(best))
}
