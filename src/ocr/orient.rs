//! Which way is up in a picture: its longest lines are read, and if they are doubtful, read turned by half.

use glam::Vec2;

use super::detect::{Detection, ELONGATED, main_axis, turn_tall};
use super::reading::Word;
use super::recognise::{Padding, Reader};
use crate::error::{Error, Result};
use crate::geometry::{Quad, Rotation};
use crate::picture::Pyramid;

/// The least cosine between a picture's axis and a line that is the same way up as the rest.
const MIN_ALIGNMENT: f32 = 0.7;
/// Lines that give this many sure characters for each height of their length are the right way up.
const LEGIBLE: f32 = 0.8;
/// How many lines are read, at least, and how many heights of each.
const MIN_PROBES: usize = 3;
const PROBE_ASPECT: f32 = 7.0;
/// A turned picture must read this many times as well as an upright one.
const TURN_ODDS: f32 = 1.3;
/// A way up that leads by this many sure characters needs no other reader's opinion.
const LEAD: f32 = 10.0;
/// What the picture's way up adds to the logit of a line along its axis, and again if that is too short to have a
/// way of its own.
const PICTURE_SAY: f32 = 3.0;

/// Finds the turn that makes a picture's text level, as the first of the `readers` that is sure sees it,
/// and turns the boxes to run along their text.
pub(crate) fn orient(readers: &[&Reader], picture: &Pyramid, boxes: &mut [Detection]) -> Result<Rotation> {
    turn_tall(boxes);
    let mut axis = main_axis(boxes.iter().map(|found| found.quad));
    let alignment = |found: &Detection, axis: Vec2| Vec2::from_angle(found.quad.angle()).dot(axis);
    boxes.iter_mut().filter(|found| alignment(found, axis) < 0.0).for_each(Detection::reverse);
    let mut aligned = Vec::from_iter(boxes.iter_mut().filter(|found| alignment(found, axis) > MIN_ALIGNMENT));
    let weight = |found: &Detection| found.score.powi(2) * found.aspect().min(PROBE_ASPECT);
    aligned.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let long = aligned.iter().filter(|found| found.aspect() > ELONGATED);
    let probes = Vec::from_iter(long.take(MIN_PROBES.max(aligned.len().isqrt())).map(|found| probe(found)));
    if reads_backward(readers, picture, &probes, axis.x > MIN_ALIGNMENT)? {
        for found in &mut aligned {
            found.reverse();
            found.forward = found.forward.map(|logit| logit.max(0.0));
        }
        axis = -axis;
    }
    for found in aligned {
        let say = PICTURE_SAY * if found.aspect() > ELONGATED { 1.0 } else { 3.0 };
        found.forward = found.forward.map(|logit| logit + say);
    }
    boxes
        .iter_mut()
        .filter(|found| found.forward.is_some_and(|logit| logit < 0.0))
        .for_each(Detection::reverse);
    Ok(Rotation::levelling(axis.to_angle()))
}

/// The middle of a line, as far as it is straight.
fn probe(line: &Detection) -> Quad {
    let ribbon = line.ribbon();
    let aspect = PROBE_ASPECT / if line.curve.is_some() { 2.0 } else { 1.0 };
    let spare = (ribbon.length() - aspect * ribbon.height()).max(0.0);
    ribbon.part(spare / 2.0, ribbon.length() - spare / 2.0).enclosing()
}

/// Whether the `probes` read better turned by half. Those that `are_upright` start a character ahead.
fn reads_backward(
    readers: &[&Reader],
    picture: &Pyramid,
    probes: &[Quad],
    are_upright: bool,
) -> Result<bool> {
    let (mut evidence, odds) = ([1.0, 0.0], if are_upright { TURN_ODDS } else { 1.0 });
    let heights: f32 = probes.iter().map(|quad| quad.length() / quad.height()).sum();
    for reader in readers {
        let sure_characters = |turn: usize| {
            let boxes = probes.iter().map(|quad| (quad.turned(turn), Padding::LINE));
            let readings =
                reader.decode_boxes(picture, boxes, |columns, quad| reader.decode_words(columns, quad))?;
            let sure =
                |word: &Word| word.confidence.powi(2) * word.alphanumeric_count().saturating_sub(1) as f32;
            Ok::<f32, Error>(readings.iter().flatten().map(sure).sum())
        };
        let forward = sure_characters(0)?;
        if are_upright && forward >= LEGIBLE * heights {
            return Ok(false);
        }
        evidence[0] += odds * forward;
        evidence[1] += sure_characters(2)?;
        if (evidence[0] - evidence[1]).abs() > LEAD {
            break;
        }
    }
    Ok(evidence[1] > evidence[0])
}
