//! From a crop to a network's input: grey, resized, standardised and rounded to 8 bits.

use std::borrow::Cow;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{DynamicImage, GrayImage};

use crate::error::{Error, Result};
use crate::geometry::Size;

/// Input units in one standard deviation of the crop.
pub const INPUT_SCALE: f64 = 32.0;
/// In grey levels. Keeps the noise of a flat crop from being stretched into shapes.
const LEAST_DEVIATION: f64 = 2.0;

/// A reader's input is a multiple of this wide.
pub const LINE_STEP: usize = 16;
/// Added to a line's aspect.
const WIDENING: f32 = 0.75;

/// 8-bit grey pixels, row by row, borrowed where possible.
#[derive(Clone, Debug)]
pub struct Grey<'a> {
    size: Size,
    pixels: Cow<'a, [u8]>,
}

impl<'a> Grey<'a> {
    /// Borrows `width × height` pixels.
    pub fn new(pixels: &'a [u8], width: u32, height: u32) -> Result<Self> {
        let size = Size { height: height as usize, width: width as usize };
        if size.height.checked_mul(size.width) != Some(pixels.len()) {
            return Err(Error::Input(format!("{} bytes are not {width}×{height} pixels", pixels.len())));
        }
        Ok(Self { size, pixels: pixels.into() })
    }

    /// Rows and columns.
    pub fn size(&self) -> Size {
        self.size
    }

    fn owning(picture: GrayImage) -> Self {
        Self { size: Size::of(&picture), pixels: picture.into_raw().into() }
    }
}

/// A picture that a task can read.
pub trait AsGrey {
    /// The picture in grey.
    fn as_grey(&self) -> Grey<'_>;
}

impl AsGrey for Grey<'_> {
    fn as_grey(&self) -> Grey<'_> {
        Grey { size: self.size, pixels: Cow::Borrowed(&self.pixels) }
    }
}

impl AsGrey for GrayImage {
    fn as_grey(&self) -> Grey<'_> {
        let size = Size::of(self);
        Grey { size, pixels: self.as_raw()[..size.area()].into() }
    }
}

impl AsGrey for DynamicImage {
    fn as_grey(&self) -> Grey<'_> {
        match self {
            Self::ImageLuma8(grey) => grey.as_grey(),
            _ => Grey::owning(self.to_luma8()),
        }
    }
}

/// The width at which a reader of this `height` sees a crop of this `aspect` (width over height). The aspect
/// is kept, but for a widening that gives short words room and a rounding that lets crops share batches.
pub fn line_width(aspect: f32, height: usize) -> usize {
    let steps = ((aspect + WIDENING) * height as f32 / LINE_STEP as f32).round() as usize;
    steps.max(3).saturating_mul(LINE_STEP)
}

/// The aspect that [`line_width`] turns into this size.
pub fn line_aspect(size: Size) -> f32 {
    size.width as f32 / size.height as f32 - WIDENING
}

/// Stretches a picture to `size`. A picture with no pixels comes out black.
pub fn resize(picture: &impl AsGrey, size: Size) -> GrayImage {
    let Grey { size: from, pixels } = picture.as_grey();
    let (width, height) = (size.width as u32, size.height as u32);
    let mut resized = GrayImage::new(width, height);
    if !pixels.is_empty() {
        let fits = "the buffer has the stated size";
        let source = TypedImageRef::<U8>::from_buffer(from.width as u32, from.height as u32, &pixels);
        let mut target = TypedImage::<U8>::from_buffer(width, height, &mut resized).expect(fits);
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
        Resizer::new().resize_typed(&source.expect(fits), &mut target, &options).expect(fits);
    }
    resized
}

/// Whether a crop's ink seems lighter than its ground: the ground reaches the border, and covers more.
pub fn is_light_on_dark(crop: &GrayImage) -> bool {
    let (mean, deviation) = moments(crop);
    let (width, height) = (crop.width() as usize, crop.height() as usize);
    let rows = || crop.chunks_exact(width);
    let top_and_bottom = rows().step_by((height - 1).max(1)).flatten();
    let sides = rows().flat_map(|row| [&row[0], &row[width - 1]]);
    let (total, count) =
        top_and_bottom.chain(sides).fold((0, 0), |(total, count), &p| (total + u64::from(p), count + 1));
    let border = (total as f64 / f64::from(count) - mean) / deviation;
    let cubes = crop.iter().map(|&pixel| (f64::from(pixel) - mean).powi(3)).sum::<f64>();
    let skew = cubes / crop.len() as f64 / deviation.powi(3);
    0.25 * skew > border
}

/// Gives a crop zero mean, a deviation of [`INPUT_SCALE`], and ink above its ground.
pub fn standardise(crop: &GrayImage) -> Vec<i8> {
    let (mean, deviation) = moments(crop);
    let gain = if is_light_on_dark(crop) { INPUT_SCALE } else { -INPUT_SCALE } / deviation;
    let levels: [i8; 256] =
        std::array::from_fn(|level| ((level as f64 - mean) * gain).round().clamp(-127.0, 127.0) as i8);
    crop.iter().map(|&pixel| levels[usize::from(pixel)]).collect()
}

fn moments(pixels: &[u8]) -> (f64, f64) {
    let mean_of = |power| {
        pixels.iter().map(|&pixel| u64::from(pixel).pow(power)).sum::<u64>() as f64 / pixels.len() as f64
    };
    let mean = mean_of(1);
    (mean, (mean_of(2) - mean * mean).max(LEAST_DEVIATION.powi(2)).sqrt())
}
