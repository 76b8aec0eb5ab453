//! Fonts as outlines, weighted by how much their letters look like the Latin alphabet.

use std::collections::HashMap;

use rayon::prelude::*;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};
use tiny_skia::{FillRule, Mask, Path, PathBuilder, Transform};

/// Outlines are kept at this many units to the em, where the stroker's tolerances are fine enough.
pub(super) const EM: f32 = 32.0;
/// The side of the thumbnails by which letters are compared.
const THUMBNAIL: u32 = 12;
/// Fonts whose letters correlate less than this with the average font's are symbols, or unreadable.
const LEAST_LIKENESS: f32 = 0.36;

/// An outline with its origin on the baseline and y pointing down.
pub(super) struct Glyph {
    pub outline: Path,
    pub advance: f32,
}

pub(super) struct Font {
    /// The first word of the family name, which joins the optical sizes and weights of one design.
    family: String,
    /// Indexed by ASCII code.
    glyphs: Vec<Option<Glyph>>,
}

impl Font {
    /// `None` unless the bytes are a font with all 52 letters.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let font = FontRef::from_index(bytes, 0).ok()?;
        let (outlines, characters) = (font.outline_glyphs(), font.charmap());
        let metrics = font.glyph_metrics(Size::new(EM), LocationRef::default());
        let glyph = |code: u8| {
            let id = characters.map(code).filter(|_| code.is_ascii_graphic())?;
            let mut pen = Pen(PathBuilder::new());
            let settings = DrawSettings::unhinted(Size::new(EM), LocationRef::default());
            outlines.get(id)?.draw(settings, &mut pen).ok()?;
            Some(Glyph { outline: pen.0.finish()?, advance: metrics.advance_width(id)? })
        };
        let name = font.localized_strings(StringId::FAMILY_NAME).english_or_first();
        let family = name.iter().flat_map(|name| name.chars()).take_while(|c| c.is_alphabetic()).collect();
        let font = Self { family, glyphs: (0..128).map(glyph).collect() };
        letters().all(|letter| font.glyph(letter).is_some()).then_some(font)
    }

    pub fn glyph(&self, code: u8) -> Option<&Glyph> {
        self.glyphs.get(usize::from(code))?.as_ref()
    }

    /// Each letter stretched over a small square, with zero mean and unit length.
    fn thumbnails(&self) -> Vec<Vec<f32>> {
        let thumbnail = |glyph: &Glyph| {
            let mut mask = Mask::new(THUMBNAIL, THUMBNAIL).expect("the side is not zero");
            let bounds = glyph.outline.bounds();
            let side = THUMBNAIL as f32;
            let fit = Transform::from_scale(side / bounds.width().max(0.3 * EM), side / bounds.height())
                .pre_translate(-bounds.left(), -bounds.top());
            mask.fill_path(&glyph.outline, FillRule::Winding, true, fit);
            normalised(mask.data().iter().map(|&coverage| f32::from(coverage)).collect())
        };
        letters().filter_map(|letter| self.glyph(letter)).map(thumbnail).collect()
    }
}

fn letters() -> impl Iterator<Item = u8> {
    (b'A'..=b'Z').chain(b'a'..=b'z')
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn normalised(mut values: Vec<f32>) -> Vec<f32> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    let length = dot(&values, &values).sqrt().max(f32::EPSILON);
    values.iter_mut().for_each(|value| *value /= length);
    values
}

/// How often to draw each font. Plain faces come up most, as on real signs; symbol fonts never do; and a
/// family of many faces does not crowd out the rest.
pub(super) fn weights(fonts: &[Font]) -> Vec<f32> {
    let thumbnails: Vec<_> = fonts.par_iter().map(Font::thumbnails).collect();
    let average = |letter: usize| {
        let pixel = |at: usize| thumbnails.iter().map(|font| font[letter][at]).sum();
        normalised((0..(THUMBNAIL * THUMBNAIL) as usize).map(pixel).collect())
    };
    let averages: Vec<_> = (0..52).map(average).collect();
    let mut faces = HashMap::<&str, f32>::new();
    fonts.iter().for_each(|font| *faces.entry(&font.family).or_default() += 1.0);
    let weight = |(font, thumbnails): (&Font, &Vec<Vec<f32>>)| {
        // A small letter may be drawn as a capital.
        let like = |at: usize| dot(&thumbnails[at], &averages[at]).max(dot(&thumbnails[at], &averages[at % 26]));
        let likeness = (0..52).map(like).sum::<f32>() / 52.0;
        if likeness < LEAST_LIKENESS { 0.0 } else { likeness.powi(4) / faces[font.family.as_str()].sqrt() }
    };
    fonts.iter().zip(&thumbnails).map(weight).collect()
}

/// Turns a font's y-up outline into a y-down path.
struct Pen(PathBuilder);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, -y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, -y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, -y1, x, -y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, -y1, x2, -y2, x, -y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
