//! Any picture as 8-bit grey, in a way that keeps its text visible.

use std::borrow::Cow;

use image::{DynamicImage, GrayImage, ImageBuffer, RgbImage, RgbaImage};

use crate::error::{Error, Result};
use crate::geometry::Size;

const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];
/// Brightness gives way to colour where it has less than this share of the colours' variance.
const LEAST_LUMA_SHARE: f32 = 0.3;
/// In squared levels: hues that vary less than this are noise.
const LEAST_HUE_VARIANCE: f32 = 2.0;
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

    /// A video frame of grey bytes, whose rows start `stride` bytes apart.
    pub fn with_stride(bytes: &'a [u8], width: u32, height: u32, stride: usize) -> Result<Self> {
        let size = Size { height: height as usize, width: width as usize };
        let rows = rows(bytes, size, 1, stride)?;
        let pixels = if stride == size.width {
            bytes[..size.area()].into()
        } else {
            Vec::from_iter(rows).concat().into()
        };
        Ok(Self { size, pixels })
    }

    /// A video frame of red, green, blue and a fourth byte that is not used, with rows `stride` bytes apart.
    pub fn from_rgba(bytes: &[u8], width: u32, height: u32, stride: usize) -> Result<Self> {
        let size = Size { height: height as usize, width: width as usize };
        let rows = rows(bytes, size, 4, stride)?;
        let mut colours = Vec::with_capacity(size.area());
        rows.for_each(|row| {
            colours.extend(row.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]))
        });
        Ok(Self { size, pixels: project(&colours).into() })
    }

    /// Rows and columns.
    #[doc(hidden)]
    pub fn size(&self) -> Size {
        self.size
    }

    /// The pixels, row by row.
    #[doc(hidden)]
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    pub(super) fn into_image(self) -> GrayImage {
        GrayImage::from_raw(self.size.width as u32, self.size.height as u32, self.pixels.into_owned())
            .expect("its own size")
    }
}

/// The rows of a frame with this many bytes a pixel. The last row needs no padding.
fn rows(bytes: &[u8], size: Size, depth: usize, stride: usize) -> Result<impl Iterator<Item = &[u8]>> {
    let row = size.width.saturating_mul(depth);
    let needed = size.height.checked_sub(1).map_or(0, |rest| rest.saturating_mul(stride).saturating_add(row));
    if stride < row || bytes.len() < needed {
        return Err(Error::Input(format!(
            "{} bytes with a stride of {stride} do not hold {size} pixels",
            bytes.len()
        )));
    }
    Ok(bytes.chunks(stride.max(1)).take(size.height).map(move |padded| &padded[..row]))
}

/// A picture that a task can read.
pub trait AsGrey: Sync {
    /// The picture in grey.
    fn as_grey(&self) -> Grey<'_>;

    /// What its colours show apart from brightness, if they show anything.
    fn as_hue(&self) -> Option<Grey<'_>> {
        None
    }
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
            Self::ImageRgb8(colours) => project(triples(colours)),
            Self::ImageRgba8(colours) if colours.pixels().all(|pixel| pixel[3] == u8::MAX) => {
                project(quadruples(colours))
            }
            _ if colour.has_alpha() => project(triples(&flatten(&with_alpha(self)))),
            Self::ImageLuma16(deep) => stretch(deep),
            _ => project(stretch(&self.to_rgb16()).as_chunks::<3>().0),
        };
        Grey { size: Size::of(self), pixels: pixels.into() }
    }

    fn as_hue(&self) -> Option<Grey<'_>> {
        let colours = match self {
            Self::ImageRgb8(colours) => Cow::Borrowed(colours),
            _ => Cow::Owned(flatten(&*self.color().has_color().then(|| with_alpha(self))?)),
        };
        let without_grey = |pixel: Axis| pixel.map(|level| level - pixel.iter().sum::<f32>() / 3.0);
        let spread = Spread::of(triples(&colours), without_grey);
        let axis = spread.main_axis();
        (spread.variance(axis) > LEAST_HUE_VARIANCE)
            .then(|| Grey { size: Size::of(self), pixels: project_onto(triples(&colours), axis).into() })
    }
}

fn with_alpha(picture: &DynamicImage) -> Cow<'_, RgbaImage> {
    match picture {
        DynamicImage::ImageRgba8(colours) => Cow::Borrowed(colours),
        _ if picture.color().bytes_per_pixel() == picture.color().channel_count() => {
            Cow::Owned(picture.to_rgba8())
        }
        _ => {
            let (mut colours, levels) = (picture.to_rgba8(), stretch(&picture.to_rgb16()));
            colours
                .pixels_mut()
                .zip(levels.chunks(3))
                .for_each(|(pixel, levels)| pixel.0[..3].copy_from_slice(levels));
            Cow::Owned(colours)
        }
    }
}

/// Cameras and scanners often store 10 or 12 bits in 16, so the brightest sample sets the depth.
fn stretch<P: image::Pixel<Subpixel = u16>>(deep: &ImageBuffer<P, Vec<u16>>) -> Vec<u8> {
    let bits = u16::BITS - deep.iter().max().unwrap_or(&0).leading_zeros();
    deep.iter().map(|sample| (sample >> bits.saturating_sub(8)) as u8).collect()
}

/// The level to put behind what is transparent. Where only ink is opaque it is the ink's opposite, or a grey if some
/// ink would vanish on that. Otherwise it is the opaque part's own mean.
fn ground(picture: &RgbaImage) -> u32 {
    /// Ink within this many levels of the ground is lost.
    const NEAR: usize = 32;
    let mut histogram = [0u64; 256];
    for &[red, green, blue, alpha] in quadruples(picture) {
        histogram[(usize::from(red) + usize::from(green) + usize::from(blue)) / 3] += u64::from(alpha);
    }
    let cover: u64 = histogram.iter().sum();
    let mean = (0..).zip(histogram).map(|(level, weight)| level * weight).sum::<u64>() / cover.max(1);
    if cover > 160 * Size::of(picture).area() as u64 {
        return mean as u32;
    }
    // A few specks do not count.
    let lost = |&level: &usize| {
        histogram[level.saturating_sub(NEAR)..(level + NEAR).min(256)].iter().sum::<u64>().max(cover / 1000)
    };
    [if mean < 128 { 255 } else { 0 }, 128, 192, 64].into_iter().min_by_key(lost).expect("four levels") as u32
}

fn flatten(picture: &RgbaImage) -> RgbImage {
    let ground = ground(picture);
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0;
        let alpha = u32::from(alpha);
        image::Rgb(
            [red, green, blue]
                .map(|level| ((u32::from(level) * alpha + ground * (255 - alpha) + 127) / 255) as u8),
        )
    })
}

fn triples(picture: &RgbImage) -> &[[u8; 3]] {
    picture.as_raw()[..3 * Size::of(picture).area()].as_chunks().0
}

fn quadruples(picture: &RgbaImage) -> &[[u8; 4]] {
    picture.as_raw()[..4 * Size::of(picture).area()].as_chunks().0
}

/// Brightness, or where the colours differ mainly in hue, the axis along which they differ most.
fn project<const N: usize>(pixels: &[[u8; N]]) -> Vec<u8> {
    let spread = Spread::of(pixels, |pixel| pixel);
    let axis = spread.main_axis();
    // False for a flat picture, whose axis is not a number.
    let is_hue = spread.variance(LUMA) < LEAST_LUMA_SHARE * spread.variance(axis);
    project_onto(pixels, if is_hue { axis } else { LUMA })
}

/// The magnitudes of `axis` sum to 1.
fn project_onto<const N: usize>(pixels: &[[u8; N]], axis: Axis) -> Vec<u8> {
    let weights = axis.map(|weight| (weight * 65536.0).round() as i32);
    let offset = 32768 - 255 * weights.iter().map(|&weight| weight.min(0)).sum::<i32>();
    let level = |pixel: &[u8; N]| (0..3).fold(offset, |sum, k| sum + weights[k] * i32::from(pixel[k])) >> 16;
    pixels.iter().map(|pixel| level(pixel) as u8).collect()
}

/// Weights of red, green and blue.
type Axis = [f32; 3];

fn dot(a: Axis, b: Axis) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The covariance of some part of a picture's colours.
#[derive(Clone, Copy)]
struct Spread([Axis; 3]);

impl Spread {
    fn of<const N: usize>(pixels: &[[u8; N]], part: impl Fn(Axis) -> Axis + Copy) -> Self {
        let samples = pixels
            .iter()
            .step_by((pixels.len() / SAMPLES) | 1)
            .map(move |pixel| part([0, 1, 2].map(|k| f32::from(pixel[k]))));
        let share = 1.0 / samples.len() as f32;
        let mean = samples.clone().fold([0.0; 3], |sum, pixel| [0, 1, 2].map(|k| sum[k] + pixel[k] * share));
        let mut sums = [[0.0f32; 3]; 3];
        for pixel in samples.map(|pixel| [0, 1, 2].map(|k| pixel[k] - mean[k])) {
            sums = [0, 1, 2].map(|row| [0, 1, 2].map(|k| sums[row][k] + pixel[row] * pixel[k]));
        }
        Self(sums.map(|row| row.map(|sum| sum * share)))
    }

    fn times(self, axis: Axis) -> Axis {
        self.0.map(|row| dot(row, axis))
    }

    fn variance(self, axis: Axis) -> f32 {
        dot(axis, self.times(axis))
    }

    /// The first principal component, with magnitudes that sum to 1.
    fn main_axis(self) -> Axis {
        let widest = (0..3).max_by(|&a, &b| self.0[a][a].total_cmp(&self.0[b][b])).expect("three channels");
        let normalised =
            |axis: Axis| axis.map(|weight| weight / axis.iter().map(|weight| weight.abs()).sum::<f32>());
        (0..4).fold(self.0[widest], |axis, _| normalised(self.times(axis)))
    }
}
