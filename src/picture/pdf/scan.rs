//! A page that shows one image and nothing else. Its pixels are the page's, so nothing is rendered.

use std::num::NonZeroU32;

use hayro::hayro_interpret::{Image, ImageData, Paint, RasterImage};
use hayro::hayro_syntax::Filter;
use hayro::hayro_syntax::object::dict::keys::*;
use hayro::hayro_syntax::object::{Array, Dict, Name};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Rect, Size};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, RgbImage};

use super::damage::SPARE_ROWS;
use super::marks::{self, Mark, SLACK, damaged_image};
use crate::error::Result;
use crate::picture::jpeg;

#[derive(Clone, Copy)]
pub(super) struct Scan {
    /// Its place among the page's images.
    index: usize,
    orientation: Orientation,
    pub dpi: f64,
}

impl Scan {
    /// The image as a scan, if it fills the `sheet` with square pixels, and no earlier mark shows through it.
    pub(super) fn new(
        image: &Image,
        index: usize,
        placement: Affine,
        sheet: Size,
        is_first: bool,
    ) -> Option<Self> {
        let hides_the_rest = match image {
            Image::Raster(raster) => {
                ![SMASK, MASK, SMASK_IN_DATA].iter().any(|key| raster.stream().dict().contains_key(key))
            }
            Image::Stencil(_) => is_first,
        };
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let (placed, [a, b, c, d, ..]) = (placement.transform_rect_bbox(pixels), placement.as_coeffs());
        let gaps = [placed.x0, placed.y0, placed.x1 - sheet.width, placed.y1 - sheet.height];
        let orientation =
            match [a, b, c, d].map(|step| if step.abs() < 1e-9 { 0 } else { step.signum() as i8 }) {
                [1, 0, 0, 1] => Orientation::NoTransforms,
                [-1, 0, 0, 1] => Orientation::FlipHorizontal,
                [1, 0, 0, -1] => Orientation::FlipVertical,
                [-1, 0, 0, -1] => Orientation::Rotate180,
                [0, 1, -1, 0] => Orientation::Rotate90,
                [0, -1, 1, 0] => Orientation::Rotate270,
                [0, 1, 1, 0] => Orientation::Rotate90FlipH,
                [0, -1, -1, 0] => Orientation::Rotate270FlipH,
                _ => return None,
            };
        let [across, down] = [a + b, c + d].map(|step| step.abs().recip());
        (hides_the_rest && gaps.iter().all(|gap| gap.abs() <= SLACK) && (across / down - 1.0).abs() < 0.02)
            .then_some(Self { index, orientation, dpi: across })
    }

    pub(super) fn suits(&self, dpi: Option<NonZeroU32>) -> bool {
        dpi.is_none_or(|dpi| f64::from(dpi.get()) == self.dpi.round())
    }

    pub(super) fn decode(&self, page: &Page) -> Result<DynamicImage> {
        let (mut index, mut picture) = (0, Err(damaged_image()));
        marks::visit(page, |mark| {
            if let Mark::Image { image, .. } = mark {
                if index == self.index {
                    picture = pixels(image);
                }
                index += 1;
            }
        })?;
        let mut picture = picture?;
        picture.apply_orientation(self.orientation);
        Ok(picture)
    }
}

fn pixels(image: &Image) -> Result<DynamicImage> {
    let mut picture: Option<DynamicImage> = None;
    match image {
        // `hayro` would fill a damaged JPEG with grey.
        Image::Raster(raster) if is_plain_jpeg(raster) => {
            return Ok(jpeg::stored(&*raster.stream().raw_data())?.0);
        }
        Image::Raster(raster) => raster.with_rgba(
            |data, _| {
                picture = match data {
                    ImageData::Rgb(rgb) => {
                        RgbImage::from_raw(rgb.width, rgb.height, rgb.data).map(Into::into)
                    }
                    ImageData::Luma(grey) => {
                        GrayImage::from_raw(grey.width, grey.height, grey.data).map(Into::into)
                    }
                }
            },
            None,
        ),
        Image::Stencil(stencil) => stencil.with_stencil(
            |mut cover, paint| {
                let ink = match paint {
                    Paint::Color(colour) => {
                        colour.to_rgba().to_rgba8().into_iter().take(3).min().unwrap_or(0)
                    }
                    Paint::Pattern(_) => 0,
                };
                cover.data.iter_mut().for_each(|level| *level = (!*level).max(ink));
                picture = GrayImage::from_raw(cover.width, cover.height, cover.data).map(Into::into);
            },
            None,
        ),
    }
    // Where the data end early, the decoders give the rows that they have.
    picture.filter(|picture| picture.height() + SPARE_ROWS >= image.height()).ok_or_else(damaged_image)
}

/// Whether the image's stream is a JPEG that looks the same as a file of its own.
fn is_plain_jpeg(image: &RasterImage) -> bool {
    let (stream, keys) = (image.stream(), image.stream().dict());
    let space = keys.get::<Name>(COLORSPACE).or_else(|| keys.get::<Array>(COLORSPACE)?.iter().next());
    let is_inverted = keys
        .get::<Array>(DECODE)
        .is_some_and(|ranges| ranges.iter::<(f32, f32)>().any(|range| range != (0.0, 1.0)));
    stream.filters()[..] == [Filter::DctDecode]
        && space.is_some_and(|space| [DEVICE_GRAY, DEVICE_RGB, ICC_BASED].contains(&&*space))
        && !is_inverted
        && !keys.get::<Dict>(DECODE_PARMS).is_some_and(|options| options.contains_key(COLOR_TRANSFORM))
        && jpeg::Header::of(&stream.raw_data())
            .is_some_and(|header| header.size == [image.width(), image.height()] && header.components < 4)
}
