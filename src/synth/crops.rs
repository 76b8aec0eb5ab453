//! Real crops as training samples, moved and photographed anew each time.

use std::path::Path;

use image::GrayImage;
use rayon::prelude::*;

use super::camera::{self, Lens};
use super::plane::{Plane, over_pixels};
use super::{Dice, Look, Sample, blobs};
use crate::dataset::{Labelled, read_labels};
use crate::error::Result;
use crate::geometry::Size;
use crate::picture::{self, AsGrey};

/// Crops are kept at this height, whatever their own.
const HEIGHT: usize = 64;
const MAX_ASPECT: usize = 128;

struct Crop {
    picture: GrayImage,
    /// Each pixel's ASCII code, or nothing.
    codes: Vec<u8>,
    text: String,
}

impl Crop {
    fn aspect(&self) -> f32 {
        self.picture.width() as f32 / HEIGHT as f32
    }
}

/// The crops of labelled folders.
pub struct RealCrops {
    /// Narrowest first.
    crops: Vec<Crop>,
    /// Whether samples need pixel labels. They are then of any aspect.
    pixels: bool,
}

impl RealCrops {
    /// No crops yet. With `pixels`, only crops whose pixels can be labelled will be kept.
    pub fn new(pixels: bool) -> Self {
        Self { crops: Vec::new(), pixels }
    }

    /// Adds the usable crops of a folder with a `labels.tsv`, and returns their number.
    pub fn add(&mut self, folder: &Path) -> Result<usize> {
        let load = |Labelled { path, text }| {
            let picture = picture::open(path)?;
            let grey = picture.as_grey();
            // A reader trims its crops.
            let part = picture::trim(&grey).filter(|_| !self.pixels).unwrap_or(grey.size().into());
            let own = part.size;
            let width = (own.width * HEIGHT / own.height.max(1)).clamp(8, MAX_ASPECT * HEIGHT);
            let picture = picture::resize_part(&grey, part, Size { height: HEIGHT, width });
            // A word in a tall crop runs up or down.
            let is_level = width * 5 > HEIGHT * 4 || text.chars().count() < 3;
            let codes = if self.pixels { blobs::label(&picture, &text) } else { is_level.then(Vec::new) };
            Ok(codes.map(|codes| Crop { picture, codes, text }))
        };
        let crops = read_labels(folder)?.into_par_iter().map(load).collect::<Result<Vec<_>>>()?;
        let before = self.crops.len();
        self.crops.extend(crops.into_iter().flatten());
        self.crops.sort_by_key(|crop| crop.picture.width());
        Ok(self.crops.len() - before)
    }

    /// The aspect of a crop drawn at random. `None` without crops.
    pub fn aspect(&self, seed: u64, index: u64) -> Option<f32> {
        (!self.crops.is_empty()).then(|| Dice::new(!seed, index).pick(&self.crops).aspect())
    }

    /// Sample number `index` of the series `seed`. `None` where no crop suits `size`.
    pub fn sample(&self, size: Size, seed: u64, index: u64) -> Option<Sample> {
        let dice = &mut Dice::new(seed, index);
        let narrower = |share: f32| {
            let width = share * size.width as f32;
            self.crops
                .partition_point(|crop| (picture::line_width(crop.aspect(), size.height) as f32) < width)
        };
        let suited = if self.pixels { &self.crops[..] } else { &self.crops[narrower(0.78)..narrower(1.27)] };
        let crop = (!suited.is_empty()).then(|| dice.pick(suited))?;
        let (aspect, plane) = (crop.aspect(), Plane::from_grey(&crop.picture));
        let [wider, taller] = [0.12 / aspect.max(1.0), 0.15].map(|most| 1.0 + most * dice.range(-0.6..1.5));
        let (right, lower) = (dice.bell(0.04) / aspect.max(1.0), dice.bell(0.03));
        let (slant, tilt) = (dice.sometimes(0.5, 0.12) / aspect.max(1.0), dice.sometimes(0.5, 0.1));
        // Letters are pushed about, as if by another hand.
        let (knots, push) =
            (Size { height: 2, width: 2 + (2.0 * aspect) as usize }, dice.sometimes(0.6, 0.035));
        let [along, down] =
            [1.5 * push / aspect, push].map(|reach| Plane::from_fn(knots, |_, _| dice.bell(reach)));
        let source = |x: f32, y: f32| {
            let (x, y) = (x - 0.5 + along.at(x, y), y - 0.5 + down.at(x, y));
            (0.5 + wider * x + slant * y + right, 0.5 + taller * y + tilt * x + lower)
        };
        // The crop is twice the size, so interpolating averages its pixels.
        let mut scene = Plane::from_fn(size, |x, y| {
            let (x, y) = source(x, y);
            plane.at(x, y)
        });
        if dice.chance(0.3) {
            // Strokes thicken or thin.
            let bow = dice.range(-0.9..0.9);
            scene.values.iter_mut().for_each(|value| *value += bow * *value * (1.0 - *value));
        }
        let mut lens = Lens::new(size, aspect, Look::Sign, dice);
        lens.blur = lens.blur.map(|deviation| 0.6 * deviation);
        camera::photograph(&mut scene, &lens, dice);
        let label = |x, y| {
            let (x, y) = source(x, y);
            let nearest = |share: f32, count: usize| ((share * count as f32) as usize).min(count - 1);
            char::from(crop.codes[nearest(y, HEIGHT) * plane.size.width + nearest(x, plane.size.width)])
        };
        let labels = if self.pixels { over_pixels(size, label) } else { Vec::new() };
        Some(Sample { crop: scene.to_grey(), labels, text: crop.text.clone() })
    }
}
