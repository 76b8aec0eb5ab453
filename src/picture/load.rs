//! Decoding a picture as a viewer shows it.

use std::io::{Cursor, Read};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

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
    if let Some(advice) = unsupported(bytes) {
        return Err(Error::Picture(advice.into()));
    }
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let is_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::Picture(format!(
            "{width}×{height} is over {} megapixels",
            MAX_PIXELS / 1_000_000
        )));
    }
    // `image` fills the rest of a truncated JPEG with grey. One that lacks its end marker must prove itself.
    if is_jpeg && !bytes.ends_with(&[0xff, 0xd9]) {
        let strict = DecoderOptions::default()
            .set_strict_mode(true)
            .set_max_width(usize::MAX)
            .set_max_height(usize::MAX);
        let decoded = JpegDecoder::new_with_options(Cursor::new(bytes), strict).decode();
        decoded.map_err(|cause| {
            Error::Picture(format!("the JPEG is truncated or damaged ({})", cause.to_string().trim()))
        })?;
    }
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// What to do about a common format that cannot be decoded.
fn unsupported(bytes: &[u8]) -> Option<&'static str> {
    match bytes.get(4..12) {
        Some(b"ftypheic" | b"ftypheix" | b"ftypmif1") => {
            Some("it is HEIC; convert it with `heif-convert IN.heic OUT.jpg`")
        }
        _ if bytes.starts_with(b"%PDF") => {
            Some("it is a PDF; convert it with `pdftoppm -r 200 -png IN.pdf OUT`")
        }
        _ => None,
    }
}
