//! Pictures: finding and decoding files, preparing crops for a network, and drawing results.

mod files;
mod grey;
mod limits;
mod load;
mod mask;
pub mod overlay;
mod prepare;
mod pyramid;
mod tiff;
mod trim;
mod truncation;

pub use files::{files_in, has_picture_extension};
pub use grey::{AsGrey, Grey};
pub use limits::MAX_PIXELS;
pub use load::{Page, decode, open, pages, pages_of};
pub(crate) use mask::otsu_level;
pub use prepare::{
    INPUT_SCALE, LINE_STEP, is_light_on_dark, line_aspect, line_width, resize, standardise,
    standardise_locally,
};
pub(crate) use prepare::{crop, resize_part};
pub use pyramid::Pyramid;
pub use trim::trim;
