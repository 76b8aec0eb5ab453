//! The largest picture that is decoded.

use crate::error::{Error, Result};

/// The most pixels that a picture may have.
pub const MAX_PIXELS: u64 = 250_000_000;
/// Room for the largest picture as uncompressed 16-bit RGBA.
pub(super) const MAX_BYTES: u64 = MAX_PIXELS * 8;
/// A PDF is read into memory.
pub(super) const MAX_PDF_BYTES: u64 = 2_000_000_000;

pub(super) fn check_size(width: u32, height: u32) -> Result<()> {
    match u64::from(width) * u64::from(height) {
        ..=MAX_PIXELS => Ok(()),
        _ => Err(Error::Picture(format!("{width}×{height} is over {} megapixels", MAX_PIXELS / 1_000_000))),
    }
}
