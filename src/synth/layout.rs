//! Setting a line of text and its neighbours, and drawing them into a crop.

use tiny_skia::{Path, Transform};

use super::camera::Lens;
use super::fonts::{EM, Font};
use super::frame::{Frame, View};
use super::hand::Hand;
use super::plane::Plane;
use super::{Dice, Look, Materials, scripts, words};
use crate::geometry::Size;

/// A glyph in the plane of the sign.
pub(super) struct Placed {
    character: char,
    pub outline: Path,
}

/// Text that has been set and framed, but not yet drawn.
pub(super) struct Setting<'a> {
    /// What it says: the text asked for, less what the font cannot draw.
    pub text: String,
    pub view: View,
    style: Style<'a>,
    glyphs: Vec<Placed>,
    width: f32,
    look: Look,
}

impl<'a> Setting<'a> {
    pub fn new(text: &str, style: Style<'a>, look: Look, dice: &mut Dice) -> Self {
        let text = style.drawable(text);
        let (glyphs, width) = style.set(&text, dice);
        let view = View::around(glyphs.iter().map(|glyph| &glyph.outline), width, look, dice);
        Self { text: text.chars().map(scripts::label).collect(), view, style, glyphs, width, look }
    }

    pub fn draw(&self, size: Size, materials: &Materials, dice: &mut Dice) -> Layout {
        let frame = Frame::new(&self.view, size);
        let neighbours = self.neighbours(materials, dice);
        let is_sign = self.look != Look::Print;
        let bold = (is_sign && dice.chance(0.3)).then(|| dice.range(0.0..0.07) * EM);
        let mut owners = vec![(0, '\0'); size.area()];
        let mut ink = frame.blank();
        for glyph in &self.glyphs {
            let mut own = frame.blank();
            frame.draw(&mut own, &glyph.outline, bold);
            for (at, &coverage) in own.data().iter().enumerate().filter(|(_, coverage)| **coverage > 0) {
                owners[at] = owners[at].max((coverage, glyph.character));
                ink.data_mut()[at] = ink.data()[at].saturating_add(coverage);
            }
        }
        let text = Plane::from_bytes(size, ink.data());
        neighbours.iter().for_each(|glyph| frame.draw(&mut ink, &glyph.outline, bold));
        let outline = (is_sign && dice.chance(0.12)).then(|| {
            let width = bold.unwrap_or(0.0) + dice.range(0.04..0.16) * EM;
            let mut band = frame.blank();
            self.glyphs
                .iter()
                .chain(&neighbours)
                .for_each(|glyph| frame.draw(&mut band, &glyph.outline, Some(width)));
            Plane::from_bytes(size, band.data())
        });
        Layout { ink: Plane::from_bytes(size, ink.data()), outline, aspect: self.view.aspect(), text, owners }
    }

    /// Text beside, above and below the line, of which a loose crop shows pieces.
    fn neighbours(&self, materials: &Materials, dice: &mut Dice) -> Vec<Placed> {
        let Self { style, width, .. } = self;
        let top = self.glyphs.iter().map(|glyph| glyph.outline.bounds().top()).fold(0.0, f32::min);
        let mut all = Vec::new();
        for side in 0..4 {
            if self.glyphs.is_empty() || !dice.chance(if self.look == Look::Street { 0.25 } else { 0.13 }) {
                continue;
            }
            let length = if side < 2 { 3 } else { self.glyphs.len() };
            let (glyphs, own_width) = style.set(&words::line(length, materials, dice), dice);
            let gap = style.space + dice.range(0.0..0.2) * EM;
            let along = dice.range(-0.7 * own_width..0.7 * width);
            let (x, y) = match side {
                0 => (-own_width - gap, 0.0),
                1 => (width + gap, 0.0),
                2 => (along, top - dice.range(0.15..0.45) * EM),
                _ => (along, dice.range(0.95..1.3) * EM),
            };
            let moved = |Placed { character, outline }| {
                Some(Placed { character, outline: outline.transform(Transform::from_translate(x, y))? })
            };
            all.extend(glyphs.into_iter().filter_map(moved));
        }
        all
    }
}

/// Text as coverage of the crop's pixels.
pub(super) struct Layout {
    /// The text and its neighbours.
    pub ink: Plane,
    /// A band along the edges of the glyphs, where they are outlined.
    pub outline: Option<Plane>,
    /// The crop's width over its height, before it was stretched.
    pub aspect: f32,
    /// The text alone.
    text: Plane,
    /// The largest coverage of each pixel, and the character that gave it.
    owners: Vec<(u8, char)>,
}

impl Layout {
    /// The text's pixels as they show through `lens`: blur fattens a stroke, and its label with it.
    pub fn labels(&self, lens: &Lens) -> Vec<char> {
        let seen = self.text.blurred(lens.blur).to_grey();
        let level = crate::picture::otsu_level(&seen).max(16);
        let label = |(at, &ink): (usize, &u8)| if ink > level { self.nearest_owner(at) } else { '\0' };
        seen.iter().enumerate().map(label).collect()
    }

    fn nearest_owner(&self, at: usize) -> char {
        let Size { height, width } = self.text.size;
        let (x, y) = (at % width, at / width);
        let cross = |reach: usize| {
            let (left, right) = (x.saturating_sub(reach), (x + reach).min(width - 1));
            [(x, y.saturating_sub(reach)), (x, (y + reach).min(height - 1)), (left, y), (right, y)]
        };
        let mut near = (0..6).flat_map(cross).map(|(x, y)| self.owners[y * width + x]);
        near.find(|(coverage, _)| *coverage > 0).unwrap_or_default().1
    }
}

pub(super) struct Style<'a> {
    font: &'a Font,
    tracking: f32,
    pub space: f32,
    /// The first letter's size, against the rest.
    initial: f32,
    /// Whether quotes curl and dashes are long.
    typographic: bool,
    hand: Option<Hand<'a>>,
}

impl<'a> Style<'a> {
    pub fn new(font: &'a Font, look: Look, dice: &mut Dice) -> Self {
        let tracking = EM
            * match look {
                Look::Print => dice.sometimes(0.3, 0.015),
                _ if dice.chance(0.15) => dice.range(0.05..0.4),
                _ => dice.bell(0.028),
            };
        let initial = if look != Look::Print && dice.chance(0.05) { dice.range(1.1..1.45) } else { 1.0 };
        // A typewriter's space is as wide as its letters, and its i as wide as its space.
        let narrowest = font.glyph('i').map_or(0.0, |glyph| glyph.advance).max(0.26 * EM);
        let space = narrowest * dice.range(0.95..1.5) + 2.0 * tracking.max(0.0);
        Self { font, tracking, space, initial, typographic: dice.chance(0.5), hand: None }
    }

    pub fn handwritten(materials: &'a Materials, dice: &mut Dice) -> Self {
        let tracking = EM * (dice.bell(0.03) + dice.sometimes(0.3, 0.08).abs());
        let (space, hand) = (dice.range(0.3..0.7) * EM + 2.0 * tracking, Some(Hand::new(materials, dice)));
        Self {
            font: materials.hand(dice),
            tracking,
            space,
            initial: dice.range(1.0..1.2),
            typographic: false,
            hand,
        }
    }

    /// Handwritten as often as the materials say.
    pub fn any(materials: &'a Materials, look: Look, dice: &mut Dice) -> Self {
        match dice.chance(materials.handwriting) {
            true => Self::handwritten(materials, dice),
            false => Self::new(materials.font(dice), look, dice),
        }
    }

    pub fn is_handwritten(&self) -> bool {
        self.hand.is_some()
    }

    /// What the font can draw of a text.
    pub fn drawable(&self, text: &str) -> String {
        let text = if self.font.capitals_only { text.to_uppercase() } else { text.into() };
        let drawable = text.replace(|character| character != ' ' && self.font.glyph(character).is_none(), "");
        drawable.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The glyphs of one line from the origin, and its width.
    pub fn set(&self, text: &str, dice: &mut Dice) -> (Vec<Placed>, f32) {
        let mut placed = Vec::new();
        let mut pen = 0.0;
        for (previous, character) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
            let form = match (self.typographic, previous, character) {
                (true, ' ', '\'') => '‘',
                (true, _, '\'') => '’',
                (true, ' ', '"') => '“',
                (true, _, '"') => '”',
                (true, ' ', '-') => '–',
                _ => character,
            };
            let Some(glyph) = self.font.glyph(form).or(self.font.glyph(character)) else {
                pen += self.space;
                continue;
            };
            let written = self.hand.as_ref().and_then(|hand| hand.write(character, glyph, dice));
            let glyph = written.unwrap_or_else(|| glyph.clone());
            let scale = if placed.is_empty() { self.initial } else { 1.0 };
            let outline = glyph.outline.transform(Transform::from_row(scale, 0.0, 0.0, scale, pen, 0.0));
            placed.extend(outline.map(|outline| Placed { character: scripts::label(character), outline }));
            // The jitter stands in for kerning.
            pen += scale * glyph.advance + self.tracking + dice.bell(0.01 * EM);
        }
        (placed, pen.max(1.0))
    }
}
