//! What the renderer draws with: fonts, word lists and photographs from a folder.

use std::path::{Path, PathBuf};

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use super::fonts::{self, Font};
use super::hand::Digits;
use super::plane::Plane;
use super::{Dice, scripts};
use crate::error::{Error, Result, in_file};
use crate::geometry::Size;
use crate::picture;

/// Which of a folder's fonts to draw with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fonts {
    /// Those for training: fifteen families in sixteen, or all of a small collection.
    Training,
    /// The other families, for testing.
    HeldOut,
}

/// Fewer fonts than this were picked on purpose, so none is held out.
const SMALL_COLLECTION: usize = 100;

/// Fonts, words and photographs, held in memory.
pub struct Materials {
    fonts: Vec<Font>,
    font_weights: WeightedIndex<f32>,
    /// The letters of each unknown script, and the fonts that have them.
    scripts: Vec<(Vec<char>, Vec<usize>)>,
    /// Each list gets an equal share of the draws, so a short list of common words makes them common.
    pub(super) word_lists: Vec<Vec<String>>,
    /// The lists' words that have accents, which are drawn apart.
    pub(super) accented: Vec<String>,
    pub(super) photos: Vec<Plane>,
    /// The fonts that imitate handwriting.
    hands: Vec<usize>,
    pub(super) digits: Vec<Digits>,
    /// The share of lines, and of blocks in a scene, that are handwritten. It starts at 0.
    pub handwriting: f64,
}

impl Materials {
    /// Photographs are stretched to this size on loading.
    pub const PHOTO: Size = Size { height: 600, width: 900 };

    /// Loads `fonts/` (TrueType and OpenType), `words/` (UTF-8 text) and `photos/` under `folder`. Only the
    /// fonts are required: without words it draws random letters, and without photographs plain grounds.
    pub fn open(folder: &Path, choice: Fonts) -> Result<Self> {
        let font_folder = folder.join("fonts");
        let mut fonts = load_all(&font_folder, Self::is_font, |path| Ok(Font::parse(&std::fs::read(path)?)))?;
        fonts::appraise(&mut fonts);
        let holds_out = fonts.len() >= SMALL_COLLECTION;
        fonts.retain(|font| (holds_out && font.is_held_out()) == (choice == Fonts::HeldOut));
        let font_weights = in_file(&font_folder, || {
            WeightedIndex::new(fonts::weights(&fonts)).map_err(|_| {
                Error::Input(
                    "too few fonts with Latin letters are here; `bcednet synth fetch` gets some".into(),
                )
            })
        })?;
        let mut word_lists = load_all(
            &folder.join("words"),
            |_| true,
            |path| {
                let text = crate::text::read(path)?;
                let words = text.split_whitespace();
                let usable = |word: &&str| word.len() <= 16 && word.chars().all(char::is_alphabetic);
                Ok(Some(words.filter(usable).map(String::from).collect::<Vec<_>>()))
            },
        )?;
        let accented =
            word_lists.iter_mut().flat_map(|list| list.extract_if(.., |word| !word.is_ascii())).collect();
        word_lists.retain(|list| !list.is_empty());
        let photos = load_all(&folder.join("photos"), picture::has_picture_extension, |path| {
            let photo = picture::decode(&std::fs::read(path)?)?;
            Ok(Some(Plane::from_grey(&picture::resize(&photo, Self::PHOTO))))
        })?;
        let with_fonts = |letters: Vec<char>| {
            let draws = |at: &usize| letters[..16].iter().all(|&letter| fonts[*at].glyph(letter).is_some());
            let able: Vec<_> = (0..fonts.len()).filter(draws).collect();
            (!able.is_empty()).then_some((letters, able))
        };
        let scripts = scripts::all().filter_map(with_fonts).collect();
        let hands = (0..fonts.len()).filter(|&at| fonts[at].is_handwritten()).collect();
        Ok(Self {
            fonts,
            font_weights,
            scripts,
            word_lists,
            accented,
            photos,
            hands,
            digits: Vec::new(),
            handwriting: 0.0,
        })
    }

    /// Adds the scanned digits of a folder with MNIST's two gzipped idx files, and returns their number.
    /// Handwriting then takes most of its digits from such folders.
    pub fn add_digits(&mut self, folder: &Path) -> Result<usize> {
        let digits = Digits::open(folder)?;
        let count = digits.count();
        self.digits.push(digits);
        Ok(count)
    }

    /// The words without accents, list by list.
    pub fn word_lists(&self) -> &[Vec<String>] {
        &self.word_lists
    }

    /// Whether the name ends like a font's.
    pub fn is_font(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        ["ttf", "otf", "ttc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// The letters of a script that a reader does not know, and a font for them, if there is one.
    pub(super) fn script(&self, dice: &mut Dice) -> Option<(&[char], &Font)> {
        let (letters, fonts) = (!self.scripts.is_empty()).then(|| dice.pick(&self.scripts))?;
        Some((letters, &self.fonts[*dice.pick(fonts)]))
    }

    /// Mostly a handwriting font. Other faces pass for block letters once they wobble.
    pub(super) fn hand(&self, dice: &mut Dice) -> &Font {
        if self.hands.is_empty() || dice.chance(0.2) {
            self.font(dice)
        } else {
            &self.fonts[*dice.pick(&self.hands)]
        }
    }

    /// A text face: the plainest of a few.
    pub(super) fn plain_font(&self, dice: &mut Dice) -> &Font {
        let candidates = [(); 4].map(|()| self.font(dice));
        candidates.into_iter().max_by(|a, b| a.likeness.total_cmp(&b.likeness)).expect("four fonts")
    }

    pub(super) fn font(&self, dice: &mut Dice) -> &Font {
        &self.fonts[dice.0.sample(&self.font_weights)]
    }
}

impl std::fmt::Display for Materials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let fonts = self.fonts.len();
        let words = self.word_lists.iter().map(Vec::len).sum::<usize>() + self.accented.len();
        write!(f, "{fonts} fonts, {words} words, {} photographs", self.photos.len())
    }
}

/// Loads the wanted files under `folder`, if it exists, in sorted order.
fn load_all<T: Send>(
    folder: &Path,
    wanted: fn(&Path) -> bool,
    load: impl Fn(&Path) -> Result<Option<T>> + Sync,
) -> Result<Vec<T>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let paths = picture::files_in(folder, wanted).collect::<Result<Vec<PathBuf>>>()?;
    paths.par_iter().filter_map(|path| in_file(path, || load(path)).transpose()).collect()
}
