//! Typography: a typeface with its spacing, and the glyphs of a line set in it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use tiny_skia::{Path, Transform};

use super::handwriting::Writer;
use super::materials::{EM, Glyph, Kind, Role, Typeface};
use super::{Materials, Medium, Rng};

/// A glyph in the plane of the sign.
pub(super) struct Placed {
    pub character: char,
    /// Whether a space comes before it.
    pub starts_word: bool,
    pub outline: Path,
}

pub(super) struct Style<'a> {
    typeface: &'a Typeface,
    tracking: f32,
    pub space: f32,
    /// The first letter's size, against the rest.
    initial: f32,
    /// Whether quotes curl and dashes are long.
    typographic: bool,
    /// The size that glyphs are hinted for, in pixels to the em.
    hinted_size: Option<u8>,
    /// Whether each glyph starts on a whole pixel of that size.
    whole_advances: bool,
    writer: Option<Writer<'a>>,
    /// Those drawn so far, since a page has each many times.
    glyphs: RefCell<BTreeMap<char, Option<Glyph>>>,
}

impl<'a> Style<'a> {
    pub fn new(typeface: &'a Typeface, medium: Medium, rng: &mut Rng) -> Self {
        let tracking = EM
            * match medium {
                _ if typeface.is_cursive() => 0.0,
                Medium::Print if rng.chance(0.05) => rng.range(0.06..0.35),
                Medium::Print => rng.sometimes(0.3, 0.015),
                _ if rng.chance(0.15) => rng.range(0.05..0.45),
                _ => rng.bell(0.028),
            };
        let initial = if medium != Medium::Print && rng.chance(0.05) { rng.range(1.1..1.45) } else { 1.0 };
        // A typewriter's space is as wide as its letters, and its i as wide as its space.
        let narrowest = typeface.font.glyph('i', None).map_or(0.0, |glyph| glyph.advance).max(0.25 * EM);
        let is_fixed = typeface.font.is_monospaced && medium == Medium::Print;
        let space = narrowest * if is_fixed { 1.0 } else { rng.range(0.92..1.5) } + 2.0 * tracking.max(0.0);
        let typographic = !typeface.font.is_monospaced && rng.chance(0.5);
        Self {
            typeface,
            tracking,
            space,
            initial,
            typographic,
            hinted_size: None,
            whole_advances: false,
            writer: None,
            glyphs: RefCell::default(),
        }
    }

    /// The same on a screen, at one of the hinted sizes.
    pub fn hinted(self, size: u8, whole_advances: bool) -> Self {
        let (tracking, glyphs) = (self.tracking.max(0.0), RefCell::default());
        Self { hinted_size: Some(size), whole_advances, tracking, glyphs, ..self }
    }

    /// Mostly a handwriting or script face. Other faces pass for block letters once they wobble.
    pub fn handwriting_role(rng: &mut Rng) -> Role {
        rng.weighted(&[
            (Role::Of(Kind::Handwriting), 72),
            (Role::Of(Kind::Script), 16),
            (Role::Lettering, 12),
        ])
    }

    pub fn written_in(typeface: &'a Typeface, materials: &'a Materials, rng: &mut Rng) -> Self {
        let is_cursive = typeface.is_cursive();
        let tracking = if is_cursive { 0.0 } else { EM * (rng.bell(0.03) + rng.sometimes(0.3, 0.08).abs()) };
        Self {
            typeface,
            tracking,
            space: rng.range(0.35..0.7) * EM + 2.0 * tracking.max(0.0),
            initial: rng.range(1.0..1.2),
            typographic: false,
            hinted_size: None,
            whole_advances: false,
            writer: Some(Writer::new(is_cursive, materials, rng)),
            glyphs: RefCell::default(),
        }
    }

    pub fn handwritten(materials: &'a Materials, rng: &mut Rng) -> Self {
        Self::written_in(materials.typefaces.pick(Self::handwriting_role(rng), rng), materials, rng)
    }

    /// Handwritten as often as the materials say.
    pub fn any(materials: &'a Materials, medium: Medium, rng: &mut Rng) -> Self {
        match rng.chance(materials.handwriting) {
            true => Self::handwritten(materials, rng),
            false => Self::new(materials.typefaces.pick(Role::Lettering, rng), medium, rng),
        }
    }

    pub fn is_handwritten(&self) -> bool {
        self.writer.is_some()
    }

    pub fn is_cursive(&self) -> bool {
        self.typeface.is_cursive()
    }

    /// The side of a pixel, if it is hinted.
    pub fn pixel(&self) -> Option<f32> {
        self.hinted_size.map(|size| EM / f32::from(size))
    }

    /// The nearest whole number of pixels, if it is hinted.
    pub fn snapped(&self, length: f32) -> f32 {
        self.pixel().map_or(length, |pixel| (length / pixel).round() * pixel)
    }

    /// What the font can draw of a text.
    pub fn drawable(&self, text: &str) -> String {
        let in_case = |character: char| match self.typeface.capitals_only && character != 'µ' {
            true => character.to_uppercase().next().unwrap_or(character),
            false => character,
        };
        let is_drawn = |&character: &char| character.is_whitespace() || self.typeface.font.has(character);
        String::from_iter(text.chars().map(in_case).filter(is_drawn)).trim().into()
    }

    pub fn glyph(&self, character: char) -> Option<Glyph> {
        let draw = || self.typeface.font.glyph(character, self.hinted_size);
        self.glyphs.borrow_mut().entry(character).or_insert_with(draw).clone()
    }

    /// The glyphs of one line from the origin, and its width. A tab is a wide gap.
    pub fn set(&self, text: &str, rng: &mut Rng) -> (Vec<Placed>, f32) {
        let (mut placed, mut pen, mut starts_word) = (Vec::new(), 0.0, false);
        let characters = Vec::from_iter(format!(" {text} ").chars());
        for &[previous, character, next] in characters.array_windows() {
            if character.is_whitespace() {
                pen += self.space + if character == '\t' { rng.log_uniform(0.4, 3.5) * EM } else { 0.0 };
                starts_word = !placed.is_empty();
                continue;
            }
            let form = if self.typographic { typographic(previous, character, next, rng) } else { character };
            let Some(glyph) = self.glyph(form).or_else(|| self.glyph(character)) else { continue };
            let written = self.writer.as_ref().and_then(|writer| writer.write(character, &glyph, pen, rng));
            let glyph = written.unwrap_or(glyph);
            let scale = if placed.is_empty() && character.is_uppercase() { self.initial } else { 1.0 };
            let start = if self.whole_advances { self.snapped(pen) } else { pen };
            let outline = glyph.outline.transform(Transform::from_row(scale, 0.0, 0.0, scale, start, 0.0));
            placed.extend(outline.map(|outline| Placed { character, starts_word, outline }));
            // The jitter stands in for kerning.
            let is_exact = self.hinted_size.is_some() || self.typeface.is_cursive();
            pen = start
                + scale * glyph.advance
                + self.tracking
                + if is_exact { 0.0 } else { rng.bell(0.01 * EM) };
            starts_word = false;
        }
        (placed, pen.max(1.0))
    }
}

/// The form that a typographer gives an ASCII mark between two characters.
fn typographic(previous: char, mark: char, next: char, rng: &mut Rng) -> char {
    let opens = previous.is_whitespace() || "([".contains(previous);
    match mark {
        '\'' => {
            if opens {
                '‘'
            } else {
                '’'
            }
        }
        '"' => {
            if opens {
                '“'
            } else {
                '”'
            }
        }
        '-' if previous == '-' || next == '-' => mark,
        '-' if opens && next.is_ascii_digit() => rng.character("−–"),
        '-' if opens && next.is_whitespace() => rng.character("-––—"),
        '-' if previous.is_ascii_digit() && next.is_ascii_digit() => rng.character("-–"),
        '-' if previous.is_alphabetic() && next.is_alphabetic() && rng.chance(0.2) => '—',
        _ => mark,
    }
}
