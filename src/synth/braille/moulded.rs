//! The dots of signs, and the light that falls on them.

use super::dots::{Dome, Lamp, Stamp};
use super::{LIGHT, ONE_SIDED_LIGHT, from_usual_light};
use crate::synth::Rng;

/// Dots that differ from their ground by this much are read in any light.
const PLAIN_CONTRAST: f32 = 0.15;

/// A level that differs from `ground` by at least `least`.
pub(super) fn contrasting(ground: f32, least: f32, rng: &mut Rng) -> f32 {
    let is_darker = ground > 1.0 - least || (ground > least && rng.range(0.1..0.7) < ground);
    if is_darker { rng.range(0.0..=ground - least) } else { rng.range((ground + least).min(1.0)..=1.0) }
}

/// Mostly a ceiling's light, or the same seen in a turned picture.
pub(super) fn lamp(rng: &mut Rng) -> Lamp {
    let bearing =
        if rng.chance(0.5) { rng.bell(0.4) } else { LIGHT + rng.range(-ONE_SIDED_LIGHT..ONE_SIDED_LIGHT) };
    let mut lamp = Lamp::new(bearing, rng);
    lamp.share *= if rng.chance(0.25) { 0.25 } else { 1.0 };
    lamp
}

/// A dot on a `ground` of this level: moulded, coloured, printed, or a ball of steel or clear plastic.
pub(super) fn dot(ground: f32, lamp: &Lamp, rng: &mut Rng) -> Stamp {
    let (is_contrary, light) = (from_usual_light(lamp.bearing) > ONE_SIDED_LIGHT, 0.25 + 0.75 * ground);
    let relief = |strength: f32, rng: &mut Rng| {
        let dome = Dome::new(rng.range(0.5..1.1), rng);
        Stamp::relief(if rng.chance(0.25) { dome.flattened(rng) } else { dome }, lamp, rng).scaled(strength)
    };
    let colour = contrasting(ground, PLAIN_CONTRAST, rng) - ground;
    let (stamp, gloss) = match rng.below(100) + if is_contrary { 45 } else { 0 } {
        0..36 => (relief(light * rng.log_uniform(0.16, 0.75), rng), 0.45),
        36..45 => (
            Stamp::clear(lamp, rng).scaled(light * rng.range(0.15..0.6)).plus(&relief(0.1 * light, rng)),
            0.8,
        ),
        45..62 => (Stamp::steel(ground, lamp, rng).plus(&relief(ground * rng.range(0.05..0.4), rng)), 0.8),
        62..76 => (Stamp::printed(colour, 1.0), 0.0),
        _ => {
            // The colour may be on the tip alone.
            let coat = Stamp::printed(colour, if rng.chance(0.2) { rng.range(0.6..0.9) } else { 1.0 });
            (
                relief(rng.range(0.05..0.4) * if is_contrary { colour.abs() } else { light }, rng)
                    .plus(&coat),
                0.5,
            )
        }
    };
    if rng.chance(gloss) {
        stamp.glossy(lamp, rng.range(0.1..0.8) * (1.1 - 0.6 * ground), rng)
    } else {
        stamp
    }
}
