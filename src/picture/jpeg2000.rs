//! JPEG 2000, as a JP2 file or a bare codestream.

use std::io::Read;

use hayro_jpeg2000::{DecodeSettings, Image};
use image::DynamicImage;

use super::limits::{MAX_BYTES, check_size};
use crate::error::{Error, Result};

/// How a JP2 file starts.
pub(crate) const JP2: &[u8] = b"\0\0\0\x0cjP  ";

pub(super) fn is_jpeg2000(start: &[u8]) -> bool {
    start.starts_with(JP2) || start.starts_with(b"\xff\x4f\xff\x51")
}

pub(super) fn decode(file: impl Read) -> Result<DynamicImage> {
    let damaged = |cause: String| Error::Picture(format!("the JPEG 2000 is truncated or damaged ({cause})"));
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    let decoder = Image::new(&bytes, &DecodeSettings { strict: true, ..Default::default() })
        .map_err(|cause| damaged(cause.to_string()))?;
    check_size(decoder.width(), decoder.height())?;
    DynamicImage::from_decoder(decoder).map_err(|cause| damaged(cause.to_string()))
}
