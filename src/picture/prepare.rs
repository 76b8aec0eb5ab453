//! From a crop to a network's input: resized, standardised and rounded to 8 bits.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::GrayImage;

use super::{AsGrey, Grey};
use crate::geometry::{Rectangle, Size};

/// Input units in one standard deviation of the crop.
pub const INPUT_SCALE: f64 = 32.0;
/// In grey levels. Keeps the noise of a flat crop from being stretched into shapes.
const LEAST_DEVIATION: f64 = 2.0;

/// A reader's input is a multiple of this wide.
const LINE_STEP: usize = 16;
/// Added to a line's aspect.
const WIDENING: f32 = 0.75;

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
    let grey = picture.as_grey();
    resize_part(&grey, grey.size().into(), size)
}

/// A copy of a part that lies within the picture.
pub(crate) fn crop(picture: &GrayImage, Rectangle { left, top, size }: Rectangle) -> GrayImage {
    let rows = picture.chunks(picture.width() as usize).skip(top).take(size.height);
    let pixels = Vec::from_iter(rows.map(|row| &row[left..][..size.width])).concat();
    GrayImage::from_raw(size.width as u32, size.height as u32, pixels).expect("a byte a pixel")
}

/// Like [`resize`], for a part that lies within the picture.
pub(crate) fn resize_part(picture: &Grey, part: Rectangle, size: Size) -> GrayImage {
    let (from, pixels) = (picture.size(), picture.pixels());
    let (width, height) = (size.width as u32, size.height as u32);
    let mut resized = GrayImage::new(width, height);
    if !pixels.is_empty() {
        let fits = "the buffer has the stated size";
        let source = TypedImageRef::<U8>::from_buffer(from.width as u32, from.height as u32, pixels);
        let mut target = TypedImage::<U8>::from_buffer(width, height, &mut resized).expect(fits);
        let [left, top, across, down] =
            [part.left, part.top, part.size.width, part.size.height].map(|at| at as f64);
        let options = ResizeOptions::new()
            .crop(left, top, across, down)
            .resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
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
    let cubes = power_sum::<3>(crop) / crop.len() as f64;
    let squares = power_sum::<2>(crop) / crop.len() as f64;
    let skew = (cubes - 3.0 * mean * squares + 2.0 * mean.powi(3)) / deviation.powi(3);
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

/// Like [`standardise`] for a scene: each pixel against the mean and the contrast of its surroundings.
pub fn standardise_locally(scene: &GrayImage) -> Vec<i8> {
    /// The sides of the cells over which the mean and the contrast are taken.
    const MEAN_CELL: usize = 16;
    const CONTRAST_CELL: usize = 32;
    /// In grey levels. Keeps the noise of a plain wall from being stretched into shapes.
    const LEAST_CONTRAST: f32 = 5.0;
    let size = Size::of(scene);
    let smoothed = |picture: &GrayImage, cell: usize| {
        let cells = Size { height: size.height.div_ceil(cell), width: size.width.div_ceil(cell) };
        resize(&resize(picture, cells), size)
    };
    let means = smoothed(scene, MEAN_CELL);
    let mut distances = scene.clone();
    distances.iter_mut().zip(&*means).for_each(|(pixel, &mean)| *pixel = pixel.abs_diff(mean));
    let contrasts = smoothed(&distances, CONTRAST_CELL);
    let gains: [i32; 256] = std::array::from_fn(|contrast| {
        (256.0 * INPUT_SCALE as f32 / (contrast as f32 + LEAST_CONTRAST)) as i32
    });
    let level = |((&pixel, &mean), &contrast): ((&u8, &u8), &u8)| {
        ((i32::from(pixel) - i32::from(mean)) * gains[usize::from(contrast)] / 256).clamp(-127, 127) as i8
    };
    scene.iter().zip(&*means).zip(&*contrasts).map(level).collect()
}

fn moments(pixels: &[u8]) -> (f64, f64) {
    let [mean, squares] =
        [power_sum::<1>(pixels), power_sum::<2>(pixels)].map(|sum| sum / pixels.len() as f64);
    (mean, (squares - mean * mean).max(LEAST_DEVIATION.powi(2)).sqrt())
}

/// Summed in runs that fit 32 bits, which vectorises.
fn power_sum<const POWER: u32>(pixels: &[u8]) -> f64 {
    let run = |run: &[u8]| run.iter().map(|&pixel| u32::from(pixel).pow(POWER)).sum::<u32>();
    pixels.chunks(256).map(|pixels| f64::from(run(pixels))).sum()
}
