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
//! The stages of a photograph are public too, on [`PhotoReader`], and [`Network::run`] runs any model.
//! Items that are hidden from this reference serve the binaries and the tests, and may change in any release.
#![warn(missing_docs, missing_debug_implementations)]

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
#[allow(missing_debug_implementations, reason = "its types hold whole data sets")]
pub mod synth;
mod task;
#[doc(hidden)]
pub mod text;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/pdf.md")]
struct Manual;

pub use braille::{Braille, BrailleReader, Cell};
pub use engine::{Device, Engine, Extras, Network, Options, Output, Profile, adapters, model, wgpu};
#[doc(hidden)]
pub use engine::{Kernel, Simd, Tile, bits, is_hardware, is_trying_a_gpu, reference, shaders};
pub use error::{Error, Result};
pub use image;
pub use mail::{Mail, MailReader};
pub use ocr::{Detector, PhotoReader, Reader, Reading, Word};
pub use segment::{Segmentation, Segmenter};

/// The first release's path to [`braille::Table`].
#[cfg(feature = "liblouis")]
#[doc(hidden)]
pub mod decode {
    pub mod braille {
        pub use crate::braille::Table;
    }
}
