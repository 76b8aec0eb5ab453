//! The largest picture that is decoded, and decoding within that limit.

use std::io::{BufRead, Seek};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::error::{Error, Result};

/// The most pixels that a picture may have.
pub const MAX_PIXELS: u64 = 250_000_000;
/// Room for the largest picture as uncompressed 16-bit RGBA.
pub(super) const MAX_BYTES: u64 = MAX_PIXELS * 8;

pub(super) fn check_size(width: u32, height: u32) -> Result<()> {
    match u64::from(width) * u64::from(height) {
        ..=MAX_PIXELS => Ok(()),
        _ => Err(Error::Picture(format!("{width}×{height} is over {} megapixels", MAX_PIXELS / 1_000_000))),
    }
}

pub(super) fn decode_as(source: impl BufRead + Seek, format: ImageFormat) -> Result<DynamicImage> {
    let (mut reader, mut limits) = (ImageReader::with_format(source, format), image::Limits::default());
    limits.max_alloc = Some(2 * MAX_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    check_size(decoder.dimensions().0, decoder.dimensions().1)?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
