//! Pixel and word accuracy of a segmenter.

use image::{DynamicImage, GrayImage};
use rayon::prelude::*;

use super::segmenter::Segmenter;
use crate::dataset::{self, BATCH, Labelled, Tally, mask_path, scoring_key};
use crate::engine::model::Alphabet;
use crate::error::{Error, Result, in_file};
use crate::geometry::Size;
use crate::picture;
use crate::task::ClassMap;

/// A crop with its right answers.
#[derive(Clone, Debug)]
pub struct Truth {
    /// The picture.
    pub crop: DynamicImage,
    /// The word.
    pub text: String,
    /// Each pixel's character code, 0 for background, where the folder has masks.
    pub mask: Option<GrayImage>,
}

impl Truth {
    /// Loads a crop and, if there is a `masks` folder beside it, its mask, which must have this `size`.
    pub fn load(labelled: &Labelled, size: Size) -> Result<Self> {
        let path = mask_path(&labelled.path);
        let mask = labelled.path.with_file_name("masks").is_dir().then(|| {
            let mask = picture::open(&path)?.into_luma8();
            let found = Size::of(&mask);
            let misfit = Error::Input(format!("the mask is {found}, and the model's map is {size}"));
            in_file(&path, || if found == size { Ok(mask) } else { Err(misfit) })
        });
        Ok(Self {
            crop: picture::open(&labelled.path)?,
            text: labelled.text.clone(),
            mask: mask.transpose()?,
        })
    }
}

/// Running totals over a labelled folder. Case is ignored throughout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SegmentScore {
    pixels: Tally,
    character_pixels: Tally,
    words: Tally,
}

impl SegmentScore {
    /// Scores a segmenter. A crop that cannot be loaded goes to `fail`, and is not counted.
    pub fn of(segmenter: &Segmenter, crops: &[Labelled], mut fail: impl FnMut(Error)) -> Result<Self> {
        let (mut score, network) = (Self::default(), segmenter.network());
        let load = |labelled| {
            Truth::load(labelled, network.model().graph().output().size)
                .map(|truth| (segmenter.prepare(&truth.crop), truth))
        };
        for batch in crops.chunks(BATCH) {
            let loaded: Vec<_> = network.engine().threads().install(|| batch.par_iter().map(load).collect());
            let (crops, truths): (Vec<_>, Vec<_>) =
                loaded.into_iter().filter_map(|loaded| loaded.map_err(&mut fail).ok()).unzip();
            for (truth, found) in truths.iter().zip(segmenter.run(&Vec::from_iter(&crops))?) {
                score.add(truth, &found.map, &found.text, network.model().alphabet());
            }
        }
        Ok(score)
    }

    /// Counts one crop's map and the text spelled from it.
    pub fn add(&mut self, truth: &Truth, map: &ClassMap, text: &str, alphabet: &Alphabet) {
        self.words.count(scoring_key(text) == scoring_key(&truth.text));
        for (&code, pixel) in truth.mask.iter().flat_map(|mask| mask.iter()).zip(&map.pixels) {
            let found = alphabet.character(pixel.class).unwrap_or('\0');
            let right = found.eq_ignore_ascii_case(&char::from(code));
            self.pixels.count(right);
            if code != 0 {
                self.character_pixels.count(right);
            }
        }
    }

    /// The number of crops counted.
    pub fn crops(&self) -> u64 {
        self.words.all
    }

    /// The share of all pixels that are right; `None` without masks.
    pub fn pixel_accuracy(&self) -> Option<f64> {
        self.pixels.share()
    }

    /// The share of the characters' pixels that are right; `None` without masks.
    pub fn character_pixel_accuracy(&self) -> Option<f64> {
        self.character_pixels.share()
    }

    /// The share of words that match once all but `0-9a-z` is dropped; `None` without crops.
    pub fn word_accuracy(&self) -> Option<f64> {
        self.words.share()
    }
}

impl std::fmt::Display for SegmentScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shares = [
            ("pixels", self.pixel_accuracy()),
            ("character pixels", self.character_pixel_accuracy()),
            ("words", self.word_accuracy()),
        ];
        dataset::summarise(f, format_args!("{} crops", self.crops()), &shares)
    }
}
