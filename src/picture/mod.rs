//! Pictures: finding and decoding files, and preparing crops for a network.

mod files;
mod load;
mod prepare;

pub use files::{files_in, has_picture_extension};
pub use load::{MAX_PIXELS, decode, open, read};
pub use prepare::{AsGrey, Grey, INPUT_SCALE, LINE_STEP, is_light_on_dark, line_aspect, line_width, resize, standardise};
