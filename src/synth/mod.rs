//! The renderer: seeded word crops with a label for each pixel.

mod camera;
mod crops;
mod fonts;
mod layout;
mod materials;
mod paint;
mod plane;
mod words;

use image::GrayImage;
use rand::distr::uniform::SampleRange;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub use crops::RealCrops;
pub use materials::Materials;

use crate::geometry::Size;

/// A labelled crop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The picture.
    pub crop: GrayImage,
    /// Each pixel's ASCII code, 0 for background.
    pub mask: GrayImage,
    /// The word, left to right.
    pub text: String,
}

/// Renders sample number `index` of the series `seed`, stretched to `size`.
pub fn render_word(materials: &Materials, size: Size, seed: u64, index: u64) -> Sample {
    let dice = &mut Dice::new(seed, index);
    let text = words::word(materials, dice);
    let layout = layout::Layout::new(&text, materials, size, dice);
    let mut scene = paint::scene(&layout, materials, dice);
    let lens = camera::Lens::new(size, layout.aspect, dice);
    camera::photograph(&mut scene, &lens, dice);
    let mask = layout.mask(&lens);
    Sample { crop: scene.to_grey(), mask, text }
}

/// The random choices for one sample.
struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn new(seed: u64, index: u64) -> Self {
        let series = Xoshiro256PlusPlus::seed_from_u64(seed).random::<u64>();
        Self(Xoshiro256PlusPlus::seed_from_u64(series ^ index))
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    fn range(&mut self, range: impl SampleRange<f32>) -> f32 {
        self.0.random_range(range)
    }

    /// Bell-shaped about 0, and never beyond three deviations.
    fn bell(&mut self, deviation: f32) -> f32 {
        let [a, b, c, _] = self.0.random::<u32>().to_le_bytes().map(f32::from);
        (a + b + c - 382.5) / 127.5 * deviation
    }

    /// [`bell`](Self::bell) with this probability, and otherwise 0.
    fn sometimes(&mut self, probability: f64, deviation: f32) -> f32 {
        if self.chance(probability) { self.bell(deviation) } else { 0.0 }
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
