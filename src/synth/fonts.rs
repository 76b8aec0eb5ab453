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

/// The characters that the renderer can draw, besides ASCII.
pub(super) const ACCENTED: &str = "àáâãäåæçèéêëìíîïñòóôõöøœùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØŒÙÚÛÜÝŸ";
pub(super) const SYMBOLS: &str = "£€°§«»¿¡";
/// Typographers' forms of ASCII marks, which are drawn in their place and read as them.
const TYPOGRAPHIC: &str = "‘’“”–";

/// The families that imitate handwriting.
const HANDS: &str = "Bajaderka Because Breip Comic Dancing Daniel Delphine DkgHandwriting Domestic Ecolier \
                     femkeklaver Havana Humor Kaushan Kristi Lamebrain Miama QTGraphLite QTHandwriting \
                     QTMagicMarker QTTechtone Rufscript Steve Tomson";

/// An outline with its origin on the baseline and y pointing down.
#[derive(Clone)]
pub(super) struct Glyph {
    pub outline: Path,
    pub advance: f32,
}

pub(super) struct Font {
    /// The first word of the family name, which joins the optical sizes and weights of one design.
    family: String,
    glyphs: HashMap<char, Glyph>,
    /// How well its letters correlate with the average font's.
    pub likeness: f32,
    /// Whether its small letters are drawn as capitals.
    pub capitals_only: bool,
}

impl Font {
    /// `None` unless the bytes are a font with all 52 letters.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let font = FontRef::from_index(bytes, 0).ok()?;
        let (outlines, characters) = (font.outline_glyphs(), font.charmap());
        let metrics = font.glyph_metrics(Size::new(EM), LocationRef::default());
        let glyph = |character: char| {
            let id = characters.map(character)?;
            let mut pen = Pen(PathBuilder::new());
            let settings = DrawSettings::unhinted(Size::new(EM), LocationRef::default());
            outlines.get(id)?.draw(settings, &mut pen).ok()?;
            Some((character, Glyph { outline: pen.0.finish()?, advance: metrics.advance_width(id)? }))
        };
        let name = font.localized_strings(StringId::FAMILY_NAME).english_or_first();
        let family = name.iter().flat_map(|name| name.chars()).take_while(|c| c.is_alphabetic()).collect();
        let repertoire = ('!'..='~').chain([ACCENTED, SYMBOLS, TYPOGRAPHIC].into_iter().flat_map(str::chars));
        let repertoire = repertoire.chain(super::scripts::all().flatten());
        let font = Self {
            family,
            glyphs: repertoire.filter_map(glyph).collect(),
            likeness: 0.0,
            capitals_only: false,
        };
        letters().all(|letter| font.glyph(letter).is_some()).then_some(font)
    }

    pub fn glyph(&self, character: char) -> Option<&Glyph> {
        self.glyphs.get(&character)
    }

    /// One family in sixteen is never trained on, so that there are unseen fonts to test with.
    pub fn is_held_out(&self) -> bool {
        self.family.to_lowercase().bytes().map(usize::from).sum::<usize>() % 16 == 0
    }

    pub fn is_handwritten(&self) -> bool {
        HANDS.split(' ').any(|family| family == self.family)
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

fn letters() -> impl Iterator<Item = char> {
    ('A'..='Z').chain('a'..='z')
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

/// Compares each font's letters with the average font's, and drops the fonts that are not like it.
pub(super) fn appraise(fonts: &mut Vec<Font>) {
    let thumbnails: Vec<_> = fonts.par_iter().map(Font::thumbnails).collect();
    let average = |letter: usize| {
        let pixel = |at: usize| thumbnails.iter().map(|font| font[letter][at]).sum();
        normalised((0..(THUMBNAIL * THUMBNAIL) as usize).map(pixel).collect())
    };
    let averages: Vec<_> = (0..52).map(average).collect();
    for (font, thumbnails) in fonts.iter_mut().zip(&thumbnails) {
        let like = |own: usize, usual: usize| -> f32 {
            (0..26).map(|letter| dot(&thumbnails[own + letter], &averages[usual + letter])).sum()
        };
        font.capitals_only = like(26, 0) > like(26, 26) + 1.0;
        font.likeness = (like(0, 0) + like(26, 0).max(like(26, 26))) / 52.0;
    }
    fonts.retain(|font| font.likeness >= LEAST_LIKENESS || font.is_handwritten());
}

/// How often to draw each font. Plain faces come up most, as on real signs, and a family of many faces does
/// not crowd out the rest.
pub(super) fn weights(fonts: &[Font]) -> Vec<f32> {
    let mut faces = HashMap::<&str, f32>::new();
    fonts.iter().for_each(|font| *faces.entry(&font.family).or_default() += 1.0);
    fonts.iter().map(|font| font.likeness.powi(4) / faces[font.family.as_str()].sqrt()).collect()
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
