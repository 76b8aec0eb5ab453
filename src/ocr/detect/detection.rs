//! A line of text that has been found, but not yet read.

use glam::Vec2;

use crate::geometry::{Quad, Ribbon, mean_angle};

/// A shape this much longer than it is thick shows which way it runs.
pub const ELONGATED: f32 = 1.8;

/// Where a line lies. Until it is [oriented](crate::PhotoReader::orient), its text may run along any side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// Its box.
    pub quad: Quad,
    /// If it is curved, the band within that box which is read.
    pub curve: Option<Ribbon>,
    /// 0 to 1: how sure the network is that this is text.
    pub score: f32,
    /// The logit that its text runs from the first corner to the second, and not back. `None` where it may run up
    /// or down too.
    pub(crate) forward: Option<f32>,
}

/// A box of the caller's own, of which there is no doubt.
impl From<Quad> for Detection {
    fn from(quad: Quad) -> Self {
        Self { quad, curve: None, score: 1.0, forward: None }
    }
}

impl Detection {
    pub(super) fn new(ribbon: Ribbon, score: f32, forward: f32) -> Self {
        let quad = ribbon.enclosing();
        Self { quad, curve: (!ribbon.is_rectangle()).then_some(ribbon), score, forward: Some(forward) }
    }

    pub(crate) fn ribbon(&self) -> Ribbon {
        self.curve.clone().unwrap_or_else(|| self.quad.into())
    }

    /// Its length in heights.
    pub(crate) fn aspect(&self) -> f32 {
        let ribbon = self.ribbon();
        ribbon.length() / ribbon.height().max(f32::EPSILON)
    }

    pub(crate) fn reverse(&mut self) {
        self.quad = self.quad.turned(2);
        self.curve = self.curve.as_ref().map(Ribbon::reversed);
        self.forward = self.forward.map(|logit| -logit);
    }
}

/// The axis that most of these lines run along, as a unit vector that points rightward or down.
pub fn main_axis(lines: impl Iterator<Item = Quad> + Clone) -> Vec2 {
    /// The least cosine between a rough axis and the lines that refine it.
    const NEAR: f32 = 0.98;
    let vote =
        |quad: Quad| (quad.angle(), (quad.length() / quad.height().max(1.0) - 1.0).clamp(0.01, 30.0).powi(2));
    let rough = mean_angle(lines.clone().map(vote), 2.0);
    let near = lines.map(vote).filter(|(angle, _)| (angle - rough).cos().abs() > NEAR);
    Vec2::from_angle(mean_angle(near.chain([(rough, f32::MIN_POSITIVE)]), 2.0))
}

/// Turns the boxes whose text may run along any side by a right angle, if most of them are tall.
pub fn turn_tall(boxes: &mut [Detection]) {
    let unoriented = || boxes.iter().filter(|found| found.forward.is_none());
    let excess = |aspect: f32| (aspect - ELONGATED).clamp(0.0, 3.0);
    let lead = |found: &Detection| found.score * (excess(found.aspect().recip()) - excess(found.aspect()));
    let tall = unoriented().filter(|found| found.aspect().recip() > ELONGATED);
    // A lone 1 or I is tall too.
    let is_telling = tall.map(|found| found.aspect().recip()).sum::<f32>() > 2.0 * ELONGATED;
    if is_telling && unoriented().map(lead).sum::<f32>() > 0.0 {
        boxes
            .iter_mut()
            .filter(|found| found.forward.is_none())
            .for_each(|found| found.quad = found.quad.turned(1));
    }
}
