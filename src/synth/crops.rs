//! Real word crops as training samples. Their pixel labels are computed: where Otsu's threshold leaves one
//! blob for each letter of the word, the blobs take the letters in order.

use std::path::Path;

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};
use rayon::prelude::*;

use super::camera::{self, Lens};
use super::plane::{Plane, grey, over_pixels};
use super::{Dice, Sample};
use crate::error::Result;
use crate::eval::{Labelled, read_labels};
use crate::geometry::Size;
use crate::picture;

/// Crops are labelled at this height, whatever their own.
const HEIGHT: usize = 64;

/// The crops of labelled folders whose letters could be told apart.
#[derive(Default)]
pub struct RealCrops {
    crops: Vec<(Plane, Vec<u8>, String)>,
}

impl RealCrops {
    /// Adds the usable crops of a folder with a `labels.tsv`, and returns their number.
    pub fn add(&mut self, folder: &Path) -> Result<usize> {
        let load = |Labelled { path, text }| {
            let crop = picture::open(path)?;
            let width = (crop.width() as usize * HEIGHT / crop.height().max(1) as usize).clamp(8, 16 * HEIGHT);
            let crop = picture::resize(&crop, Size { height: HEIGHT, width });
            Ok(label(&crop, &text).map(|mask| (Plane::from_grey(&crop), mask, text)))
        };
        let crops = read_labels(folder)?.into_par_iter().map(load).collect::<Result<Vec<_>>>()?;
        let before = self.crops.len();
        self.crops.extend(crops.into_iter().flatten());
        Ok(self.crops.len() - before)
    }

    /// Sample number `index` of the series `seed`: a crop, moved and photographed anew. `None` without crops.
    pub fn sample(&self, size: Size, seed: u64, index: u64) -> Option<Sample> {
        let dice = &mut Dice::new(seed, index);
        let (crop, mask, text) = (!self.crops.is_empty()).then(|| dice.pick(&self.crops))?;
        let aspect = crop.size.width as f32 / HEIGHT as f32;
        let [wider, taller] = [0.12 / aspect.max(1.0), 0.15].map(|most| 1.0 + most * dice.range(-0.6..1.5));
        let (right, lower) = (dice.bell(0.04) / aspect, dice.bell(0.03));
        let (slant, tilt) = (dice.sometimes(0.5, 0.1) / aspect, dice.sometimes(0.5, 0.08));
        let source = |x: f32, y: f32| {
            let (x, y) = (x - 0.5, y - 0.5);
            (0.5 + wider * x + slant * y + right, 0.5 + taller * y + tilt * x + lower)
        };
        // Sampled at twice the size, so that shrinking does not alias.
        let large = Plane::from_fn(size.doubled(), |x, y| {
            let (x, y) = source(x, y);
            crop.at(x, y)
        });
        let mut scene = Plane::from_fn(size, |x, y| large.at(x, y));
        let mut lens = Lens::new(size, aspect, dice);
        lens.blur = lens.blur.map(|deviation| 0.6 * deviation);
        camera::photograph(&mut scene, &lens, dice);
        let codes = over_pixels(size, |x, y| {
            let (x, y) = source(x, y);
            let nearest = |share: f32, count: usize| ((share * count as f32) as usize).min(count - 1);
            mask[nearest(y, HEIGHT) * crop.size.width + nearest(x, crop.size.width)]
        });
        Some(Sample { crop: scene.to_grey(), mask: grey(size, codes), text: text.clone() })
    }
}

#[derive(Clone, Debug)]
struct Blob {
    labels: Vec<u32>,
    left: u32,
    right: u32,
    top: u32,
    bottom: u32,
}

impl Blob {
    fn height(&self) -> u32 {
        self.bottom - self.top + 1
    }

    fn absorb(&mut self, other: &Self) {
        self.labels.extend(&other.labels);
        (self.left, self.right) = (self.left.min(other.left), self.right.max(other.right));
        (self.top, self.bottom) = (self.top.min(other.top), self.bottom.max(other.bottom));
    }
}

/// Each pixel's character code, if the crop has exactly one tall blob for each letter.
fn label(crop: &GrayImage, text: &str) -> Option<Vec<u8>> {
    let letters: Vec<u8> = text.bytes().filter(u8::is_ascii_alphanumeric).collect();
    if !text.is_ascii() || letters.is_empty() || !letters.iter().all(u8::is_ascii_alphabetic) {
        return None;
    }
    let (level, light) = (imageproc::contrast::otsu_level(crop), picture::is_light_on_dark(crop));
    let ink = imageproc::map::map_pixels(crop, |Luma([pixel])| Luma([u8::from((pixel > level) == light)]));
    let labels = connected_components(&ink, Connectivity::Eight, Luma([0]));
    let mut blobs: Vec<Blob> = Vec::new();
    for (x, y, &Luma([label])) in labels.enumerate_pixels().filter(|(_, _, label)| label[0] > 0) {
        match blobs.get_mut(label as usize - 1) {
            Some(blob) => blob.absorb(&Blob { labels: Vec::new(), left: x, right: x, top: y, bottom: y }),
            None => blobs.push(Blob { labels: vec![label], left: x, right: x, top: y, bottom: y }),
        }
    }
    let tallest = blobs.iter().map(Blob::height).max().filter(|&height| height as usize > HEIGHT / 3)?;
    let (mut tall, small): (Vec<_>, Vec<_>) = blobs.into_iter().partition(|blob| 2 * blob.height() > tallest);
    tall.sort_by_key(|blob| blob.left + blob.right);
    let widest = 2 * crop.width() / letters.len() as u32;
    let apart = |pair: &[Blob]| 2 * pair[0].right < pair[1].left + pair[1].right;
    let plausible = tall.windows(2).all(apart) && tall.iter().all(|blob| blob.right - blob.left < widest);
    if tall.len() != letters.len() || !plausible {
        return None;
    }
    let mut codes = vec![0; 1 + tall.len() + small.len()];
    for (blob, &letter) in tall.iter_mut().zip(&letters) {
        let (left, right, top) = (blob.left, blob.right, blob.top);
        let is_dot = |dot: &&Blob| dot.top > 0 && dot.bottom < top && dot.right >= left && dot.left <= right;
        small.iter().filter(is_dot).filter(|_| b"ijIJ".contains(&letter)).for_each(|dot| blob.absorb(dot));
        blob.labels.iter().for_each(|&label| codes[label as usize] = letter);
    }
    Some(labels.iter().map(|&label| codes[label as usize]).collect())
}
