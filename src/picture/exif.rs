//! Which way up an EXIF block says that a picture is.

use image::DynamicImage;
use image::metadata::Orientation;

/// Applies the orientation in an EXIF block.
pub(super) fn oriented(mut picture: DynamicImage, exif: Option<&[u8]>) -> DynamicImage {
    picture.apply_orientation(orientation(exif));
    picture
}

pub(super) fn orientation(exif: Option<&[u8]>) -> Orientation {
    // Some writers of WebP and PNG copy the prefix that the block has in a JPEG.
    let exif = exif.map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif));
    exif.and_then(Orientation::from_exif_chunk).unwrap_or(Orientation::NoTransforms)
}
