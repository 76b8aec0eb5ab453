//! Pixel labels computed for a real crop: where Otsu's threshold leaves one blob for each letter of its word,
//! the blobs take the letters in order.

use image::{GrayImage, Luma};

use super::trace::connected_components;
use crate::picture;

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
pub(super) fn label(crop: &GrayImage, text: &str) -> Option<Vec<u8>> {
    let letters: Vec<u8> = text.bytes().filter(u8::is_ascii_alphanumeric).collect();
    if !text.is_ascii() || letters.is_empty() || !letters.iter().all(u8::is_ascii_alphabetic) {
        return None;
    }
    let (level, light) = (picture::otsu_level(crop), picture::is_light_on_dark(crop));
    let ink = GrayImage::from_fn(crop.width(), crop.height(), |x, y| {
        Luma([u8::from((crop[(x, y)][0] > level) == light)])
    });
    let labels = connected_components(&ink);
    let mut blobs: Vec<Blob> = Vec::new();
    for (x, y, &Luma([label])) in labels.enumerate_pixels().filter(|(_, _, label)| label[0] > 0) {
        match blobs.get_mut(label as usize - 1) {
            Some(blob) => blob.absorb(&Blob { labels: Vec::new(), left: x, right: x, top: y, bottom: y }),
            None => blobs.push(Blob { labels: vec![label], left: x, right: x, top: y, bottom: y }),
        }
    }
    let tallest = blobs.iter().map(Blob::height).max().filter(|&height| height > crop.height() / 3)?;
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
