//! Pictures: finding and decoding files, and preparing crops for a network.

mod codecs;
mod exif;
mod fax;
mod files;
mod format;
mod grey;
pub(crate) mod jpeg;
pub(crate) mod jpeg2000;
mod limits;
mod load;
mod mask;
mod panics;
pub(crate) mod pdf;
mod prepare;
mod pyramid;
mod resolution;
mod tiff;
mod tiles;
mod trim;

pub use grey::{AsGrey, Grey};
pub use limits::MAX_PIXELS;
pub use load::{Page, decode, open, pages};
pub(crate) use mask::otsu_level;
pub(crate) use prepare::{
    crop, is_light_on_dark, line_aspect, resize_part, standardise, standardise_locally,
};
pub use pyramid::Pyramid;
pub(crate) use trim::trim;
#[doc(hidden)]
pub use {
    files::files_in,
    format::{has_picture_extension, has_picture_signature},
    load::pages_of,
    panics::silence_decoder_panics,
    prepare::{INPUT_SCALE, line_width, resize},
};
