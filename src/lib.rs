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
//! and [`decode`] turns scores into text.
#![warn(missing_docs)]

pub mod bits;
mod cpu;
pub mod decode;
mod engine;
mod error;
pub mod eval;
pub mod formats;
pub mod geometry;
mod gpu;
pub mod model;
pub mod picture;
mod plan;
pub mod reference;
pub mod stream;
#[cfg(feature = "synth")]
pub mod synth;
mod tasks;
pub mod text;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Manual;

pub use cpu::Simd;
pub use engine::{Device, Engine, Network, Options, is_hardware};
pub use error::{Error, Result};
pub use gpu::{Tile, adapters, wgpu};
pub use image;
pub use plan::{Extras, Kernel, Output, Profile};
pub use tasks::{
    Braille, BrailleReader, Cell, Crop, Detector, Line, Mail, MailReader, Photo, PhotoReader, Reader,
    Reading, Segmentation, Segmenter, Word,
};
