//! Real crops as training samples, moved and photographed anew each time.

use std::path::Path;

use image::GrayImage;
use rayon::prelude::*;

use super::augment::{Distortion, degrade};
use super::materials::Charset;
use super::plane::Plane;
use super::{Rng, Sample, blobs};
use crate::dataset::{Labelled, read_labels};
use crate::engine::model::Alphabet;
use crate::error::Result;
use crate::geometry::Size;
use crate::picture::{self, AsGrey};

/// Crops are kept at this height, whatever their own.
const HEIGHT: usize = 48;
const MAX_ASPECT: usize = 128;

struct Crop {
    picture: GrayImage,
    /// Each pixel's ASCII code, or nothing.
    codes: Vec<u8>,
    text: String,
    /// Its height as it was photographed.
    rows: usize,
}

impl Crop {
    /// Whether it was photographed large, and its letters are large within it.
    fn is_sharp(&self) -> bool {
        self.rows >= 22 && (self.text.chars().count() as f32) < 0.5 + 2.3 * self.aspect()
    }

    fn aspect(&self) -> f32 {
        self.picture.width() as f32 / HEIGHT as f32
    }
}

/// The crops of labelled folders.
pub struct RealCrops {
    /// Narrowest first.
    crops: Vec<Crop>,
    /// What a reader's labels are spelt in. Without it, samples need pixel labels, and are of any aspect.
    charset: Option<Charset>,
}

impl RealCrops {
    /// No crops yet, for a reader: their labels will be spelt in its alphabet.
    pub fn for_alphabet(alphabet: &Alphabet) -> Self {
        Self { crops: Vec::new(), charset: Some(Charset::new(alphabet)) }
    }

    /// No crops yet, for a segmenter: only those whose pixels can be labelled will be kept.
    pub fn with_pixel_labels() -> Self {
        Self { crops: Vec::new(), charset: None }
    }

    /// Adds the usable crops of a folder with a `labels.tsv`, and returns their number.
    pub fn add(&mut self, folder: &Path) -> Result<usize> {
        let load = |Labelled { path, text }| {
            let picture = picture::open(path)?;
            let grey = picture.as_grey();
            // A reader trims its crops.
            let part = picture::trim(&grey).filter(|_| self.charset.is_some()).unwrap_or(grey.size().into());
            let width = (part.size.width * HEIGHT / part.size.height.max(1)).clamp(8, MAX_ASPECT * HEIGHT);
            let picture = picture::resize_part(&grey, part, Size { height: HEIGHT, width });
            // A word in a tall crop runs up or down.
            let is_level = width * 5 > HEIGHT * 4 || text.chars().count() < 3;
            let codes =
                if self.charset.is_none() { blobs::label(&picture, &text) } else { is_level.then(Vec::new) };
            let text = self.charset.as_ref().map_or(text.clone(), |charset| charset.label(&text));
            Ok(codes.map(|codes| Crop { picture, codes, text, rows: part.size.height }))
        };
        let crops = read_labels(folder)?.into_par_iter().map(load).collect::<Result<Vec<_>>>()?;
        let before = self.crops.len();
        self.crops.extend(crops.into_iter().flatten());
        self.crops.sort_by_key(|crop| crop.picture.width());
        Ok(self.crops.len() - before)
    }

    /// The aspect of a crop drawn at random. `None` without crops.
    pub fn aspect(&self, seed: u64, index: u64) -> Option<f32> {
        (!self.crops.is_empty()).then(|| Rng::new(!seed, index).pick(&self.crops).aspect())
    }

    /// Sample number `index` of the series `seed`. `None` where no crop suits `size`.
    pub fn sample(&self, size: Size, seed: u64, index: u64) -> Option<Sample> {
        let rng = &mut Rng::new(seed, index);
        let narrower = |share: f32| {
            let width = share * size.width as f32;
            self.crops
                .partition_point(|crop| (picture::line_width(crop.aspect(), size.height) as f32) < width)
        };
        let suited = if self.charset.is_none() {
            &self.crops[..]
        } else {
            &self.crops[narrower(0.78)..narrower(1.27)]
        };
        let crop = (!suited.is_empty()).then(|| rng.pick(suited))?;
        let is_marked =
            !crop.text.chars().all(|character| character.is_ascii_alphanumeric() || character == ' ');
        let plane = Plane::from_grey(&crop.picture);
        let sources = Distortion::new(crop.aspect(), is_marked, rng).sources(size, rng);
        let values = sources.iter().map(|&[x, y]| plane.at(x, y)).collect();
        let mut scene = Plane { size, values };
        degrade(&mut scene, crop.is_sharp(), is_marked, rng);
        let label = |&[x, y]: &[f32; 2]| {
            let nearest = |share: f32, count: usize| ((share * count as f32) as usize).min(count - 1);
            char::from(crop.codes[nearest(y, HEIGHT) * plane.size.width + nearest(x, plane.size.width)])
        };
        let labels = if self.charset.is_none() { sources.iter().map(label).collect() } else { Vec::new() };
        Some(Sample { crop: scene.to_grey(), labels, text: crop.text.clone() })
    }
}
