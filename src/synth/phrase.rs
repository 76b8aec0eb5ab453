//! Words that are set as one line, to be drawn and labelled wherever a scene puts them.

use glam::Vec2;
use tiny_skia::{Path, PathBuilder, Point, Rect};

use super::Rng;
use super::frame::bent;
use super::labels::Labels;
use super::materials::EM;
use super::style::{Placed, Style};
use crate::geometry::{Quad, Rib, Ribbon};

/// The length of a part of a line's ribbon, which is short enough to follow a bend.
const PART: f32 = 1.5 * EM;
/// The most that justifying adds to a space.
const MOST_STRETCH: f32 = 0.8 * EM;
/// Alone, these are no more text than a speck is.
const SPECKS: &str = ".,'`_•·\"";

/// It starts at the origin, on the baseline.
pub(super) struct Phrase {
    words: Vec<SetWord>,
    /// The edges of its band, as [the detector](crate::ocr::output::HEIGHT) knows it.
    pub top: f32,
    pub bottom: f32,
}

struct SetWord {
    text: String,
    glyphs: Vec<Path>,
    ink: Rect,
    /// How far justifying has moved it.
    shift: f32,
}

impl Phrase {
    /// `None` if the style draws nothing of the text.
    pub fn set(text: &str, style: &Style, rng: &mut Rng) -> Option<Self> {
        let mut words: Vec<SetWord> = Vec::new();
        for Placed { character, starts_word, outline } in style.set(&style.drawable(text), rng).0 {
            let ink = outline.bounds();
            let word = match words.last_mut().filter(|_| !starts_word) {
                Some(word) => word,
                None => words.push_mut(SetWord { text: String::new(), glyphs: Vec::new(), ink, shift: 0.0 }),
            };
            word.ink = word.ink.join(&ink).unwrap_or(word.ink);
            word.text.push(character);
            word.glyphs.push(outline);
        }
        let ink = words.iter().map(|word| word.ink).reduce(|all, ink| all.join(&ink).unwrap_or(all))?;
        let bounds = |character| style.glyph(character).map(|glyph| glyph.outline.bounds());
        let (top, bottom) = if words.iter().any(|word| word.text.contains(char::is_lowercase)) {
            let top = bounds('h').map_or(-0.72 * EM, |letter| letter.top().min(-0.4 * EM));
            (top, bounds('p').map_or(0.2 * EM, |letter| letter.bottom()).clamp(0.0, -0.4 * top))
        } else {
            let top = bounds('7').map_or(-0.7 * EM, |digit| digit.top().min(-0.4 * EM));
            (ink.top().clamp(1.15 * top, top), ink.bottom().clamp(0.0, -0.3 * top))
        };
        Some(Self { words, top, bottom })
    }

    pub fn width(&self) -> f32 {
        self.words.last().map_or(0.0, |word| word.ink.right() + word.shift)
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.words.iter().map(|word| word.text.as_str())).join(" ")
    }

    /// Without the words that reach beyond `width`, if any is left.
    pub fn within(mut self, width: f32) -> Option<Self> {
        self.words.retain(|word| word.ink.right() <= width);
        (!self.words.is_empty()).then_some(self)
    }

    /// Widens the spaces to fill `width`, unless they would gape.
    pub fn justify(&mut self, width: f32) {
        let stretch = (width - self.width()) / (self.words.len() - 1) as f32;
        if stretch < MOST_STRETCH {
            (0..).zip(&mut self.words).for_each(|(before, word)| word.shift = before as f32 * stretch);
        }
    }

    /// Adds to `path` the glyphs whose middles are `seen`, with each point in its `place`.
    pub fn draw(&self, path: &mut PathBuilder, place: impl Fn(Vec2) -> Vec2, seen: impl Fn(Vec2) -> bool) {
        for word in &self.words {
            let place = |x: f32, y: f32| place(Vec2::new(x + word.shift, y));
            let middle = |ink: Rect| place(ink.left() + ink.width() / 2.0, ink.top() + ink.height() / 2.0);
            let moved = |Point { x, y }| {
                let Vec2 { x, y } = place(x, y);
                Point { x, y }
            };
            let glyphs = word.glyphs.iter().filter(|glyph| seen(middle(glyph.bounds())));
            glyphs.filter_map(|glyph| bent(glyph, moved)).for_each(|glyph| path.push_path(&glyph));
        }
    }

    pub fn label(&self, labels: &mut Labels, place: impl Fn(Vec2) -> Vec2) {
        let placed = |sides| Quad::upright(sides).map(|corner| place(corner.into()).into());
        for SetWord { text, ink, shift, .. } in &self.words {
            // A lone dash or dot gets the box of a small letter.
            let lacking = (0.22 * EM - ink.height() / 2.0).max(0.0);
            let sides =
                [ink.left() + shift, ink.top() - lacking, ink.right() + shift, ink.bottom() + lacking];
            labels.words.push((placed(sides), text.clone()));
        }
        let (left, right) = (self.words[0].ink.left(), self.width());
        if self.words.iter().all(|word| word.text.chars().all(|character| SPECKS.contains(character))) {
            return labels.unsure.push(placed([left, self.top, right, self.bottom]));
        }
        let parts = ((right - left) / PART).ceil().max(1.0);
        let rib = |part: usize| {
            let x = left + (right - left) * part as f32 / parts;
            Rib { top: place(Vec2::new(x, self.top)), bottom: place(Vec2::new(x, self.bottom)) }
        };
        labels.lines.push(Ribbon::new((0..=parts as usize).map(rib)));
    }
}
