//! Reads text in photographs with binary neural networks, on any GPU through wgpu or in SIMD on the CPU.
//!
//! An [`Engine`] opens a device, and a task ([`PhotoReader`], [`Reader`], [`BrailleReader`], [`MailReader`],
//! [`Segmenter`]) puts its models on it:
//!
//! ```
//! use bcednet::{Engine, Options, PhotoReader, picture};
//!
//! let engine = Engine::new(Options::default())?;
//! let reading = PhotoReader::new(&engine)?.read(&picture::open("assets/samples/line.png")?)?;
//! assert_eq!(reading.text, "(510) Aged Fiddlers.");
//! # Ok::<(), bcednet::Error>(())
//! ```
//!
//! The stages beneath a task are public too: [`picture`] prepares an input, [`Network::run`] runs a model,
//! and [`ocr`] turns scores into text.
#![warn(missing_docs)]

pub mod braille;
#[doc(hidden)]
pub mod dataset;
mod engine;
mod error;
pub mod formats;
pub mod geometry;
pub mod mail;
pub mod ocr;
pub mod picture;
pub mod segment;
pub mod stream;
#[cfg(feature = "synth")]
pub mod synth;
mod task;
#[doc(hidden)]
pub mod text;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Manual;

pub use braille::{Braille, BrailleReader, Cell};
pub use engine::{
    Device, Engine, Extras, Kernel, Network, Options, Output, Profile, Tile, adapters, model, wgpu,
};
#[doc(hidden)]
pub use engine::{Simd, bits, is_hardware, reference};
pub use error::{Error, Result};
pub use image;
pub use mail::{Mail, MailReader};
pub use ocr::{Detector, Line, Photo, PhotoReader, Reader, Reading, Word};
pub use segment::{Crop, Segmentation, Segmenter};

/// The first release's path to [`braille::Table`].
#[cfg(feature = "liblouis")]
#[doc(hidden)]
pub mod decode {
    pub mod braille {
        pub use crate::braille::Table;
    }
}
