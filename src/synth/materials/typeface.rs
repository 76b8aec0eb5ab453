//! What a font is good for: its kind, and how much its letters look like the Latin alphabet.

use std::collections::HashMap;
use std::sync::LazyLock;

use rayon::prelude::*;
use tiny_skia::Point;

use super::font::{EM, Font};
use crate::geometry::Size;
use crate::synth::plane::Plane;
use crate::synth::raster;

/// The side of the thumbnails by which letters are compared.
const THUMBNAIL: usize = 12;
/// Fonts whose letters correlate less than this with the average font's are symbols, or unreadable.
const LEAST_LIKENESS: f32 = 0.36;
/// Small letters whose capitals have another shape.
const TWO_SHAPED: &[u8] = b"abdeghnqr";

/// Free counterparts of Arial, Helvetica, Times, Courier, Calibri, Cambria, Georgia and Verdana, and system fonts.
const UBIQUITOUS: &str = "liberation arimo tinos cousine nimbus texgyreheros texgyretermes freesans freeserif carlito caladea \
                          gelasio dejavu roboto opensans notosans cmuserif";

/// `assets/fonts.toml`: for each source and kind, the names of its families.
static FAMILIES: LazyLock<HashMap<String, HashMap<Kind, String>>> =
    LazyLock::new(|| toml::from_str(include_str!("../../../assets/fonts.toml")).expect("a tested asset"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Mono,
    Display,
    Script,
    Handwriting,
    DotMatrix,
    SevenSegment,
}

pub struct Typeface {
    pub font: Font,
    pub kind: Kind,
    /// How well its letters correlate with the average font's.
    pub likeness: f32,
    /// Whether its small letters are drawn as capitals.
    pub capitals_only: bool,
}

impl Typeface {
    /// The first word of the family name, which joins the optical sizes and weights of one design.
    pub fn design(&self) -> &str {
        self.font.family.split(|character: char| !character.is_alphabetic()).next().unwrap_or_default()
    }

    /// The start of the family name, which is the same however a package spaces it.
    pub fn stem(&self) -> String {
        squeezed(&self.font.family).chars().take(5).collect()
    }

    /// One design in sixteen is never trained on, so that there are unseen fonts to test with.
    pub fn is_held_out(&self) -> bool {
        self.design().to_lowercase().bytes().map(usize::from).sum::<usize>() % 16 == 0
    }

    /// Whether most documents are set in it, or in one like it.
    pub fn is_ubiquitous(&self) -> bool {
        let family = squeezed(&self.font.family);
        UBIQUITOUS.split(' ').any(|name| family.starts_with(name))
    }

    /// Whether its letters may be joined, so that they must be neither spaced nor all capitals.
    pub fn is_cursive(&self) -> bool {
        self.kind == Kind::Script || (self.kind == Kind::Handwriting && self.likeness < 0.45)
    }
}

/// The families that npm's `@fontsource` packages are to supply.
pub fn fontsource_families() -> impl Iterator<Item = &'static str> {
    FAMILIES["fontsource"].values().flat_map(|names| names.split_whitespace())
}

fn squeezed(name: &str) -> String {
    name.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

/// The typefaces among fonts: those that have the 52 letters, in shapes like the average font's.
pub fn classify(fonts: Vec<Font>) -> Vec<Typeface> {
    let kinds = FAMILIES.values().flatten();
    let listed = Vec::from_iter(
        kinds.flat_map(|(&kind, names)| names.split_whitespace().map(move |name| (squeezed(name), kind))),
    );
    let fonts: Vec<_> = fonts.into_par_iter().filter_map(|font| Some((thumbnails(&font)?, font))).collect();
    let average = |letter: usize| {
        let mut sum = vec![0.0; THUMBNAIL * THUMBNAIL];
        for (thumbnails, _) in &fonts {
            sum.iter_mut().zip(&thumbnails[letter]).for_each(|(sum, value)| *sum += value);
        }
        normalised(sum)
    };
    let averages: Vec<_> = (0..52).map(average).collect();
    let typeface = |(thumbnails, font): (Vec<Vec<f32>>, Font)| {
        const CAPITAL: usize = 0;
        const SMALL: usize = 26;
        let like = |drawn: usize, usual: usize, letter: usize| {
            dot(&thumbnails[drawn + letter], &averages[usual + letter])
        };
        let total = |drawn, usual| (0..26).map(|letter| like(drawn, usual, letter)).sum::<f32>();
        let in_other_case = |drawn, other| {
            let letters = TWO_SHAPED.iter().map(|letter| usize::from(letter - b'a'));
            letters.filter(|&letter| like(drawn, other, letter) > like(drawn, drawn, letter) + 0.1).count()
        };
        let family = squeezed(&font.family);
        let matches = listed.iter().filter(|(name, _)| family.starts_with(name));
        let kind = match matches.max_by_key(|(name, _)| name.len()).map(|&(_, kind)| kind) {
            None | Some(Kind::Text) if font.is_monospaced => Kind::Mono,
            kind => kind.unwrap_or(Kind::Text),
        };
        let likeness = (total(CAPITAL, CAPITAL) + total(SMALL, CAPITAL).max(total(SMALL, SMALL))) / 52.0;
        let is_vouched_for = !matches!(kind, Kind::Text | Kind::Mono);
        let is_flowing = matches!(kind, Kind::Script | Kind::Handwriting);
        let capitals_only = total(SMALL, CAPITAL) > total(SMALL, SMALL) + 1.0
            || (!is_flowing && in_other_case(SMALL, CAPITAL) >= 4);
        let is_legible = is_vouched_for || (likeness >= LEAST_LIKENESS && in_other_case(CAPITAL, SMALL) < 4);
        is_legible.then_some(Typeface { font, kind, likeness, capitals_only })
    };
    fonts.into_par_iter().filter_map(typeface).collect()
}

/// Each capital and small letter stretched over a small square, with zero mean and unit length.
fn thumbnails(font: &Font) -> Option<Vec<Vec<f32>>> {
    let thumbnail = |letter| {
        let outline = font.glyph(letter, None)?.outline;
        let (mut plane, bounds) = (Plane::filled(Size::square(THUMBNAIL), 0.0), outline.bounds());
        let [across, down] =
            [bounds.width(), bounds.height()].map(|side| THUMBNAIL as f32 / side.max(0.3 * EM));
        raster::fill(&mut plane, &outline, |Point { x, y }| {
            Point::from_xy(across * (x - bounds.left()), down * (y - bounds.top()))
        });
        Some(normalised(plane.values))
    };
    ('A'..='Z').chain('a'..='z').map(thumbnail).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum.algebraic_add(a * b))
}

fn normalised(mut values: Vec<f32>) -> Vec<f32> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    let length = dot(&values, &values).sqrt().max(f32::EPSILON);
    values.iter_mut().for_each(|value| *value /= length);
    values
}
