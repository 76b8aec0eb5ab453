//! The renderer: seeded words, lines and scenes, with a label for each pixel.

mod blobs;
pub mod braille;
mod camera;
mod canvas;
mod crops;
mod fonts;
mod frame;
mod hand;
mod layout;
mod mail;
mod materials;
mod paint;
mod photos;
mod plane;
mod scene;
mod scripts;
mod trace;
mod words;

use image::GrayImage;
use rand::distr::uniform::SampleRange;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub use crops::RealCrops;
pub use mail::render_mail;
pub use materials::{Fonts, Materials};
pub use photos::RealScenes;
pub use scene::{Scene, render_scene};

use crate::geometry::Size;
use crate::picture;
use layout::{Setting, Style};

/// A labelled crop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The picture.
    pub crop: GrayImage,
    /// Each pixel's character, `'\0'` for background. Empty where that is not known.
    pub labels: Vec<char>,
    /// The text, left to right.
    pub text: String,
}

impl Sample {
    /// The label of a pixel that is not to be learnt from.
    pub const UNLABELLED: char = '\u{1}';

    /// The labels as a picture of Latin-1 codes, if they are known.
    pub fn mask(&self) -> Option<GrayImage> {
        let codes = self.labels.iter().map(|&label| u8::try_from(label).unwrap_or(0)).collect();
        GrayImage::from_raw(self.crop.width(), self.crop.height(), codes)
    }
}

/// Where the text is, and how it was photographed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Look {
    /// On paper or a screen.
    Print,
    /// On a sign or poster, photographed on purpose.
    Sign,
    /// Far away, seen from the side and loosely cropped.
    Street,
}

/// Sample number `index` of the series `seed`: a word of plain letters, stretched to `size`.
pub fn render_word(materials: &Materials, size: Size, seed: u64, index: u64) -> Sample {
    let dice = &mut Dice::new(seed, index);
    let look = if dice.chance(0.1) { Look::Street } else { Look::Sign };
    let (text, style) = (words::plain_word(materials, dice), Style::new(materials.font(dice), look, dice));
    let setting = Setting::new(&text, style, look, dice);
    finish(setting, look, size, materials, dice)
}

/// Sample number `index` of the series `seed`: a word or line that a reader would see at `size`.
pub fn render_line(materials: &Materials, size: Size, seed: u64, index: u64) -> Sample {
    let dice = &mut Dice::new(seed, index);
    let wanted = picture::line_aspect(size).max(0.5);
    let by_hand = dice.chance(materials.handwriting);
    let look = match dice.below(100) {
        roll if by_hand => {
            if roll < 65 {
                Look::Print
            } else {
                Look::Sign
            }
        }
        roll if roll < if wanted > 6.0 { 55 } else { 12 } => Look::Print,
        roll if roll < if wanted > 6.0 { 88 } else { 66 } => Look::Sign,
        _ => Look::Street,
    };
    let script = (!by_hand && dice.chance(0.02)).then(|| materials.script(dice)).flatten();
    let font = script.map_or_else(|| materials.font(dice), |(_, font)| font);
    if dice.chance(0.015) {
        let style = Style::new(font, Look::Street, dice);
        return finish(Setting::new("", style, Look::Street, dice), Look::Street, size, materials, dice);
    }
    // Text that is somewhat too long or short is stretched to fit, as condensed and wide lettering.
    let stretch = match look {
        _ if by_hand => dice.range(0.75..1.4),
        Look::Print => dice.range(0.9..1.15),
        Look::Sign => dice.range(0.8..1.4),
        Look::Street => dice.range(0.85..1.7),
    };
    let most = (size.width / 7) as f32;
    let mut length = 1.7 * wanted * stretch;
    let mut tries = 0..4;
    loop {
        let count = length.clamp(1.0, most).round() as usize;
        let text = match script {
            Some((letters, _)) => {
                (0..count.max(2)).map(|_| if dice.chance(0.08) { ' ' } else { *dice.pick(letters) }).collect()
            }
            None if dice.chance(if by_hand { 0.45 } else { 0.05 }) => words::postal(count, materials, dice),
            None => words::line(count, materials, dice),
        };
        let style = if by_hand { Style::handwritten(materials, dice) } else { Style::new(font, look, dice) };
        let setting = Setting::new(&text, style, look, dice);
        let misfit = wanted * stretch / setting.view.aspect();
        if (0.8..1.25).contains(&misfit) || tries.next().is_none() {
            return finish(setting, look, size, materials, dice);
        }
        length *= misfit.clamp(0.5, 2.0).powf(0.8);
    }
}

/// Sample number `index` of the series `seed`: a printed line in a text face, at its own size.
pub fn render_printed(materials: &Materials, seed: u64, index: u64) -> Sample {
    let dice = &mut Dice::new(seed, index);
    let font = materials.plain_font(dice);
    let text = words::line(20 + dice.below(50), materials, dice);
    let setting = Setting::new(&text, Style::new(font, Look::Print, dice), Look::Print, dice);
    let height = 24 + dice.below(25);
    let size = Size { height, width: ((setting.view.aspect() * height as f32) as usize).max(1) };
    finish(setting, Look::Print, size, materials, dice)
}

fn finish(setting: Setting, look: Look, size: Size, materials: &Materials, dice: &mut Dice) -> Sample {
    let layout = setting.draw(size, materials, dice);
    let mut scene = paint::scene(&layout, look, materials, dice);
    let lens = camera::Lens::new(size, layout.aspect, look, dice);
    camera::photograph(&mut scene, &lens, dice);
    Sample { crop: scene.to_grey(), labels: layout.labels(&lens), text: setting.text }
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
