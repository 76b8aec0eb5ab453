//! Any picture as 8-bit grey, in a way that keeps its text visible.

use std::borrow::Cow;

use image::{DynamicImage, GrayImage, ImageBuffer, RgbImage, RgbaImage};

use crate::error::{Error, Result};
use crate::geometry::Size;

const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];
/// Brightness gives way to colour where it has less than this share of the colours' variance.
const LEAST_LUMA_SHARE: f32 = 0.3;
/// A picture's colours are judged on about this many of its pixels.
const SAMPLES: usize = 1000;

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

    /// The pixels, row by row.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }
}

/// A picture that a task can read.
pub trait AsGrey: Sync {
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
        let colour = self.color();
        let pixels = match self {
            Self::ImageLuma8(grey) => return grey.as_grey(),
            Self::ImageRgb8(colours) => project(colours),
            _ if colour.has_alpha() => project(&flatten(&self.to_rgba8())),
            Self::ImageLuma16(deep) => stretch(deep),
            _ => {
                let colours = RgbImage::from_raw(self.width(), self.height(), stretch(&self.to_rgb16()));
                project(&colours.expect("a sample for each sample"))
            }
        };
        Grey { size: Size::of(self), pixels: pixels.into() }
    }
}

/// Cameras and scanners often store 10 or 12 bits in 16, so the brightest sample sets the depth.
fn stretch<P: image::Pixel<Subpixel = u16>>(deep: &ImageBuffer<P, Vec<u16>>) -> Vec<u8> {
    let bits = u16::BITS - deep.iter().max().unwrap_or(&0).leading_zeros();
    deep.iter().map(|sample| (sample >> bits.saturating_sub(8)) as u8).collect()
}

/// Puts a ground behind what is transparent: the opposite of the ink where only ink is opaque, and otherwise
/// the opaque part's own mean.
fn flatten(picture: &RgbaImage) -> RgbImage {
    let (mut light, mut cover) = (0, 0);
    for &image::Rgba([red, green, blue, alpha]) in picture.pixels() {
        light += u64::from(alpha) * (u64::from(red) + u64::from(green) + u64::from(blue));
        cover += u64::from(alpha);
    }
    let mean = (light / (3 * cover).max(1)) as u32;
    let ground = match mean {
        _ if cover > 160 * Size::of(picture).area() as u64 => mean,
        0..128 => 255,
        _ => 0,
    };
    imageproc::map::map_pixels(picture, |image::Rgba([red, green, blue, alpha])| {
        let alpha = u32::from(alpha);
        image::Rgb(
            [red, green, blue]
                .map(|own| ((u32::from(own) * alpha + ground * (255 - alpha) + 127) / 255) as u8),
        )
    })
}

/// Brightness, or where the colours differ mainly in hue, the axis along which they differ most.
fn project(picture: &RgbImage) -> Vec<u8> {
    let (pixels, _) = picture.as_raw()[..3 * Size::of(picture).area()].as_chunks::<3>();
    let axis = main_axis(pixels).unwrap_or(LUMA);
    let weights = axis.map(|weight| (weight * 65536.0).round() as i32);
    let offset = 32768 - 255 * weights.iter().map(|&weight| weight.min(0)).sum::<i32>();
    let level = |pixel: &[u8; 3]| (0..3).fold(offset, |sum, k| sum + weights[k] * i32::from(pixel[k])) >> 16;
    pixels.iter().map(|pixel| level(pixel) as u8).collect()
}

/// The colours' first principal component, with magnitudes that sum to 1, if brightness is a poor stand-in.
fn main_axis(pixels: &[[u8; 3]]) -> Option<[f32; 3]> {
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let samples = pixels.iter().step_by((pixels.len() / SAMPLES) | 1).map(|pixel| pixel.map(f32::from));
    let count = samples.len() as f32;
    let mean = samples.clone().fold([0.0; 3], |sum, pixel| [0, 1, 2].map(|k| sum[k] + pixel[k] / count));
    let mut covariance = [[0.0f32; 3]; 3];
    for pixel in samples.map(|pixel| [0, 1, 2].map(|k| pixel[k] - mean[k])) {
        covariance = [0, 1, 2].map(|row| [0, 1, 2].map(|k| covariance[row][k] + pixel[row] * pixel[k]));
    }
    let times = |axis: [f32; 3]| covariance.map(|row| dot(row, axis));
    let widest = (0..3).max_by(|&a, &b| covariance[a][a].total_cmp(&covariance[b][b]))?;
    let mut axis = covariance[widest];
    for _ in 0..4 {
        let next = times(axis);
        axis = next.map(|weight| weight / next.iter().map(|weight| weight.abs()).sum::<f32>());
    }
    // False for a flat picture, whose axis is not a number.
    (dot(LUMA, times(LUMA)) < LEAST_LUMA_SHARE * dot(axis, times(axis))).then_some(axis)
}
