//! What the renderer draws with: fonts, word lists and photographs from a folder, for a model's alphabet.

mod catalogue;
mod charset;
mod digits;
mod font;
mod typeface;
mod vocabulary;

use std::path::{Path, PathBuf};

use catalogue::Catalogue;
pub use catalogue::Fonts;
pub(super) use catalogue::Role;
pub(super) use charset::{Charset, Script};
pub(super) use digits::Digits;
pub use font::{EM, Font};
pub(super) use font::{Glyph, HINTED_SIZES};
use image::GrayImage;
use rayon::prelude::*;
pub(super) use typeface::{Kind, Typeface};
use vocabulary::{LONGEST_WORD, Vocabulary};

use crate::engine::model::{Alphabet, Model};
use crate::error::{Error, Result, in_file};
use crate::geometry::Size;
use crate::picture;

/// Fonts, words and photographs, held in memory.
pub struct Materials {
    pub(super) typefaces: Catalogue,
    pub(super) charset: Charset,
    pub(super) vocabulary: Vocabulary,
    pub(super) photos: Vec<GrayImage>,
    pub(super) digits: Vec<Digits>,
    /// The share of lines, and of blocks in a scene, that are handwritten. It starts at 0.
    pub handwriting: f64,
}

impl Materials {
    /// Photographs are stretched to this size on loading.
    pub const PHOTO: Size = Size { height: 600, width: 900 };

    /// As [`for_alphabet`](Self::for_alphabet), with the alphabet of the built-in reader.
    pub fn open(folder: &Path, choice: Fonts) -> Result<Self> {
        Self::for_alphabet(folder, choice, Model::named("reader")?.alphabet())
    }

    /// Loads `fonts/` (TrueType, OpenType and WOFF), `words/` (UTF-8 text) and `photos/` under `folder`, to
    /// write in `alphabet`. Only the fonts are required: without words it draws random letters, and without
    /// photographs plain grounds.
    pub fn for_alphabet(folder: &Path, choice: Fonts, alphabet: &Alphabet) -> Result<Self> {
        let charset = Charset::new(alphabet);
        if charset.inked.is_empty() {
            return Err(Error::Input("the alphabet has no character to draw".into()));
        }
        let font_folder = folder.join("fonts");
        let fonts = load_all(&font_folder, Self::is_font, |path| Ok(Font::parse(std::fs::read(path)?)))?;
        let typefaces = in_file(&font_folder, || {
            Catalogue::new(fonts, choice).ok_or_else(|| {
                Error::Input(
                    "too few fonts with Latin letters are here; `bcednet synth fetch` gets some".into(),
                )
            })
        })?;
        let word_list = |path: &Path| {
            let usable =
                |word: &&str| word.chars().count() <= LONGEST_WORD && word.chars().all(char::is_alphabetic);
            let text = crate::text::tidy(&crate::text::read(path)?);
            Ok(Some(Vec::from_iter(text.split_whitespace().filter(usable).map(String::from))))
        };
        let vocabulary = Vocabulary::new(load_all(&folder.join("words"), |_| true, word_list)?, &charset);
        let photos = load_all(&folder.join("photos"), picture::has_picture_extension, |path| {
            let photo = picture::decode(&std::fs::read(path)?)?;
            Ok(Some(picture::resize(&photo, Self::PHOTO)))
        })?;
        Ok(Self { typefaces, charset, vocabulary, photos, digits: Vec::new(), handwriting: 0.0 })
    }

    /// Adds the scanned digits of a folder with MNIST's two gzipped idx files, and returns their number.
    /// Handwriting then takes most of its digits from such folders.
    pub fn add_digits(&mut self, folder: &Path) -> Result<usize> {
        let digits = Digits::open(folder)?;
        let count = digits.count();
        self.digits.push(digits);
        Ok(count)
    }

    /// The words that the alphabet can spell, list by list, less the Latin ones with accents.
    pub fn word_lists(&self) -> Vec<Vec<String>> {
        self.vocabulary.known.values().flat_map(|lists| lists.all().to_vec()).collect()
    }

    /// The npm packages that hold the families of `assets/fonts.toml`.
    pub fn font_packages() -> impl Iterator<Item = String> {
        typeface::fontsource_families().map(|family| format!("@fontsource/{family}"))
    }

    /// Whether the name ends like a font's.
    pub fn is_font(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        ["ttf", "otf", "ttc", "woff"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }
}

impl std::fmt::Display for Materials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (fonts, words) = (self.typefaces.count(), self.vocabulary.count());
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
