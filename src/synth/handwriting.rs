//! Handwriting: a font's letters, bent as one writer would bend them.

use tiny_skia::Point;

use super::frame::bent;
use super::materials::{Digits, EM, Glyph};
use super::{Materials, Rng};

/// A smooth displacement of the plane.
#[derive(Clone, Copy)]
struct Wobble([Wave; 4]);

#[derive(Clone, Copy)]
struct Wave {
    amplitude: f32,
    frequency: f32,
    phase: f32,
}

impl Wobble {
    fn new(tremor: f32, rng: &mut Rng) -> Self {
        Self([(); 4].map(|()| Wave {
            amplitude: rng.bell(0.7 * tremor * EM),
            frequency: rng.range(3.0..9.0) / EM,
            phase: rng.range(0.0..6.3),
        }))
    }

    fn at(&self, x: f32, y: f32) -> Point {
        let wave = |which: usize, at: f32| {
            let Wave { amplitude, frequency, phase } = self.0[which];
            amplitude * (frequency * at + phase).sin()
        };
        Point::from_xy(wave(0, y) + wave(1, x), wave(2, x) + wave(3, y))
    }
}

/// One writer.
pub(super) struct Writer<'a> {
    slant: f32,
    /// How much each letter strays from the font's, in ems.
    tremor: f32,
    /// Where letters are joined, they all bend together.
    line_wobble: Option<Wobble>,
    digits: Option<&'a Digits>,
    /// The level at which scanned digits are traced.
    level: f32,
}

impl<'a> Writer<'a> {
    pub fn new(is_cursive: bool, materials: &'a Materials, rng: &mut Rng) -> Self {
        let digits = (!materials.digits.is_empty() && rng.chance(0.85)).then(|| rng.pick(&materials.digits));
        let tremor = rng.range(0.008..0.035);
        let line_wobble = is_cursive.then(|| Wobble::new(tremor, rng));
        Self { slant: rng.bell(0.15) + 0.03, tremor, line_wobble, digits, level: rng.range(0.22..0.5) }
    }

    /// A glyph as it is written at `pen` along the line.
    pub fn write(&self, character: char, glyph: &Glyph, pen: f32, rng: &mut Rng) -> Option<Glyph> {
        let traced = self
            .digits
            .zip(character.to_digit(10))
            .and_then(|(scans, digit)| scans.trace(digit, self.level, rng));
        // A scan strays in its own way already, and a joined letter must meet the next.
        let tremor = self.tremor * if traced.is_some() || self.line_wobble.is_some() { 0.5 } else { 1.0 };
        let Glyph { outline, advance } = traced.as_ref().unwrap_or(glyph);
        let [wider, taller, slant, drop] = [3.5, 3.0, 3.0, 1.2].map(|share| rng.bell(share * tremor));
        let (wobble, drop, gap) = match self.line_wobble {
            Some(wobble) => (wobble, 0.0, 0.0),
            None => (Wobble::new(tremor, rng), drop * EM, rng.bell(tremor * EM)),
        };
        let bend = |Point { x, y }| {
            let x = x * (1.0 + wider);
            Point::from_xy(x - y * (self.slant + slant), y * (1.0 + taller) + drop) + wobble.at(pen + x, y)
        };
        Some(Glyph { outline: bent(outline, bend)?, advance: advance * (1.0 + wider) + gap })
    }
}
