//! Spelling a word from the connected regions of its class map.

use image::{ImageBuffer, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use super::ClassMap;
use crate::model::Alphabet;

/// A word read from a class map.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelling {
    /// The characters, left to right. Empty where the map has none.
    pub text: String,
    /// 0 to 1.
    pub confidence: f32,
}

#[derive(Clone, Copy, Debug)]
struct Region {
    class: u16,
    left: usize,
    right: usize,
    mass: f32,
}

/// Spells the word in a class map.
pub fn spell(map: &ClassMap, alphabet: &Alphabet) -> Spelling {
    let classes = map.pixels.iter().map(|pixel| pixel.class).collect();
    let classes =
        ImageBuffer::<Luma<u16>, Vec<u16>>::from_raw(map.size.width as u32, map.size.height as u32, classes)
            .unwrap();
    let labels = connected_components(&classes, Connectivity::Eight, Luma([0]));
    let mut regions: Vec<Region> = Vec::new();
    for (at, (&label, pixel)) in labels.iter().zip(&map.pixels).enumerate().filter(|(_, (l, _))| **l > 0) {
        let x = at % map.size.width;
        if regions.len() < label as usize {
            regions.push(Region { class: pixel.class, left: x, right: x, mass: 0.0 });
        }
        let r = &mut regions[label as usize - 1];
        r.left = r.left.min(x);
        r.right = r.right.max(x);
        r.mass += 2.0 * pixel.certainty() - 1.0;
    }
    regions.sort_by(|a, b| b.mass.total_cmp(&a.mass));
    let mut kept: Vec<Region> = Vec::new();
    for r in regions {
        let covered: usize =
            kept.iter().map(|k| (k.right.min(r.right) + 1).saturating_sub(k.left.max(r.left))).sum();
        if 10 * covered < 6 * (r.right - r.left + 1)
            && kept.get(kept.len() / 2).is_none_or(|k| r.mass > 0.15 * k.mass)
        {
            kept.push(r);
        }
    }
    kept.sort_by_key(|r| r.left + r.right);
    Spelling { text: kept.iter().filter_map(|r| alphabet.character(r.class)).collect(), confidence: 0.0 }
}
