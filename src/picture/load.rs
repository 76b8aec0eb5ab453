//! Decoding a picture as a viewer shows it.

use std::io::{Cursor, Read};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageReader};

use crate::error::{Error, Result, in_file};

/// The most pixels that a picture may have.
pub const MAX_PIXELS: u64 = 250_000_000;
/// Room for the largest picture as uncompressed 16-bit RGBA.
const MAX_BYTES: u64 = MAX_PIXELS * 8;

/// Decodes a picture file, whatever its extension, and applies its EXIF orientation.
pub fn open(path: impl AsRef<Path>) -> Result<DynamicImage> {
    in_file(path.as_ref(), || read(std::fs::File::open(&path)?))
}

/// Like [`open`], for a stream.
pub fn read(stream: impl Read) -> Result<DynamicImage> {
    let mut bytes = Vec::new();
    stream.take(MAX_BYTES).read_to_end(&mut bytes)?;
    decode(&bytes)
}

/// Like [`open`], for a file's contents.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    if bytes.is_empty() {
        return Err(Error::Picture("the file is empty".into()));
    }
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::Picture(format!("{width}×{height} is over {} megapixels", MAX_PIXELS / 1_000_000)));
    }
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
