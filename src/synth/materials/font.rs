//! A font's glyphs as outlines, hinted or not.

use std::sync::OnceLock;

use skrifa::attribute::Style;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, HintingInstance, HintingOptions, OutlinePen};
use skrifa::string::StringId;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use tiny_skia::{Path, PathBuilder};
use unicode_normalization::char::decompose_canonical;

/// Outlines are given at this many units to the em, where the stroker's tolerances are fine enough.
pub const EM: f32 = 32.0;
/// The sizes at which text is hinted, in pixels to the em.
pub const HINTED_SIZES: [u8; 10] = [11, 12, 13, 14, 15, 16, 18, 20, 22, 24];

/// An outline with its origin on the baseline and y pointing down.
#[derive(Clone)]
pub struct Glyph {
    pub outline: Path,
    pub advance: f32,
}

/// One file of a font.
struct Subset {
    bytes: Vec<u8>,
    hinters: [OnceLock<Option<Box<HintingInstance>>>; HINTED_SIZES.len()],
}

struct Mapping {
    character: char,
    subset: u32,
    glyph: GlyphId,
}

/// One face, from one file or several.
pub struct Font {
    /// The name of its family.
    pub family: String,
    /// What the files of one face have in common.
    pub face: String,
    /// Whether `i` is as wide as `M`.
    pub is_monospaced: bool,
    /// Whether it is italic or oblique.
    pub is_slanted: bool,
    /// 400 is regular, and 700 bold.
    pub weight: f32,
    /// A bit for each run of 256 code points in the basic plane that it has any of, which spares most searches.
    pages: [u64; 4],
    /// Some old fonts keep other letters or signs at the codes of accented letters.
    is_unicode: OnceLock<bool>,
    subsets: Vec<Subset>,
    /// Sorted by character.
    mappings: Vec<Mapping>,
}

impl Font {
    /// `None` unless the bytes are a TrueType, OpenType or WOFF font.
    pub fn parse(bytes: Vec<u8>) -> Option<Self> {
        let bytes = if bytes.starts_with(b"wOFF") { wuff::decompress_woff1(&bytes).ok()? } else { bytes };
        let font = FontRef::from_index(&bytes, 0).ok()?;
        let name = |id| font.localized_strings(id).english_or_first().map(|name| name.to_string());
        let family = name(StringId::FAMILY_NAME).unwrap_or_default();
        let (full_name, attributes) = (name(StringId::FULL_NAME).unwrap_or_default(), font.attributes());
        let face = format!("{family} {full_name} {attributes:?} {:?}", name(StringId::VERSION_STRING));
        let characters = font.charmap();
        let mapping = |(code, glyph)| Some(Mapping { character: char::from_u32(code)?, subset: 0, glyph });
        let mut mappings = Vec::from_iter(
            characters.mappings().filter(|&(_, glyph)| glyph != GlyphId::NOTDEF).filter_map(mapping),
        );
        mappings.sort_by_key(|mapping| mapping.character);
        let metrics = font.glyph_metrics(Size::unscaled(), LocationRef::default());
        let advance = |letter: char| metrics.advance_width(characters.map(letter)?);
        let is_monospaced = advance('i').is_some() && advance('i') == advance('M');
        let (is_slanted, weight) = (attributes.style != Style::Normal, attributes.weight.value());
        let mut pages = [0; 4];
        for (word, bit) in mappings.iter().map(|mapping| page(mapping.character)) {
            pages[word] |= bit;
        }
        Some(Self {
            family,
            face,
            is_monospaced,
            is_slanted,
            weight,
            pages,
            is_unicode: OnceLock::new(),
            subsets: vec![Subset { bytes, hinters: Default::default() }],
            mappings,
        })
    }

    /// Adds the characters of another file of the same face, as web fonts are split by script.
    pub fn merge(&mut self, other: &mut Self) {
        let first = self.subsets.len() as u32;
        let mut added =
            Vec::from_iter(other.mappings.drain(..).filter(|mapping| !self.has(mapping.character)));
        if !added.is_empty() {
            added.iter_mut().for_each(|mapping| mapping.subset += first);
            self.mappings.append(&mut added);
            self.mappings.sort_by_key(|mapping| mapping.character);
            self.subsets.append(&mut other.subsets);
            self.pages.iter_mut().zip(other.pages).for_each(|(word, other)| *word |= other);
            self.is_monospaced |= other.is_monospaced;
        }
    }

    fn mapping(&self, character: char) -> Option<&Mapping> {
        let (word, bit) = page(character);
        if self.pages[word] & bit == 0 {
            return None;
        }
        // The first 256 code points, which are most wanted, lie within the first 256 mappings.
        let within = &self.mappings[..self.mappings.len().min(character as usize + 1)];
        let at = within.binary_search_by_key(&character, |mapping| mapping.character).ok()?;
        Some(&self.mappings[at])
    }

    /// Whether it maps a character to a glyph.
    pub fn has(&self, character: char) -> bool {
        self.mapping(character).is_some()
    }

    /// Whether it has a true glyph for every character of a text. Some fonts map a character to an empty
    /// glyph, or a letter with an accent to the bare letter.
    pub fn covers(&self, text: &str) -> bool {
        let inked = || text.chars().filter(|character| !character.is_whitespace());
        let is_unicode = || {
            let probes = || "éêàüñçÉÖ".chars().filter(|&letter| self.has(letter));
            *self.is_unicode.get_or_init(|| probes().all(|letter| self.draws_truly(letter)))
        };
        inked().all(|character| self.has(character))
            && inked()
                .filter(|character| !character.is_ascii())
                .all(|character| is_unicode() && self.draws_truly(character))
    }

    /// Whether a character leaves ink and, if it is a Latin letter with an accent, more than its bare letter.
    fn draws_truly(&self, character: char) -> bool {
        let mut base = None;
        decompose_canonical(character, |part| base = base.or(Some(part)));
        let bounds = |character| Some(self.glyph(character, None)?.outline.bounds());
        let Some(whole) = bounds(character) else { return false };
        base.filter(|&base| base != character && base.is_ascii()).and_then(bounds).is_none_or(|bare| {
            let (taller, wider) = (whole.height() - bare.height(), whole.width() - bare.width());
            match base {
                // The accent takes the place of the dot.
                Some('i' | 'j') => whole != bare,
                // A caron stands beside a stem, and a horn beside a bowl.
                _ if "ďľťĽơưƠƯ".contains(character) => whole != bare,
                _ => taller > 0.07 * EM && wider < 0.3 * EM,
            }
        })
    }

    /// A glyph, fitted to the pixel grid of one of the [`HINTED_SIZES`] if that is given.
    pub fn glyph(&self, character: char, hinted_size: Option<u8>) -> Option<Glyph> {
        let mapping = self.mapping(character)?;
        let subset = &self.subsets[mapping.subset as usize];
        let font = FontRef::from_index(&subset.bytes, 0).ok()?;
        let (outlines, location) = (font.outline_glyphs(), LocationRef::default());
        let pixels = hinted_size.map_or(EM, f32::from);
        let size = Size::new(pixels);
        let hinter = HINTED_SIZES.iter().position(|&listed| Some(listed) == hinted_size).and_then(|at| {
            let new = || {
                HintingInstance::new(&outlines, size, location, HintingOptions::default()).ok().map(Box::new)
            };
            subset.hinters[at].get_or_init(new).as_deref()
        });
        let settings = hinter
            .map_or(DrawSettings::unhinted(size, location), |hinter| DrawSettings::hinted(hinter, false));
        let mut pen = Pen { path: PathBuilder::with_capacity(32, 64), scale: EM / pixels };
        outlines.get(mapping.glyph)?.draw(settings, &mut pen).ok()?;
        let advance = font.glyph_metrics(Size::new(EM), location).advance_width(mapping.glyph)?;
        Some(Glyph { outline: pen.path.finish()?, advance })
    }
}

/// The word and the bit of a character's page.
fn page(character: char) -> (usize, u64) {
    let page = character as usize >> 8;
    (page / 64 % 4, 1 << (page % 64))
}

/// Turns a font's y-up outline into a y-down path.
struct Pen {
    path: PathBuilder,
    scale: f32,
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.scale * x, -self.scale * y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.scale * x, -self.scale * y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let [x1, y1, x, y] = [x1, -y1, x, -y].map(|at| self.scale * at);
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [x1, y1, x2, y2, x, y] = [x1, -y1, x2, -y2, x, -y].map(|at| self.scale * at);
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
