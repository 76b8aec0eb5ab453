//! The renderer: seeded words, lines and scenes, and real pictures augmented for training.

mod augment;
mod blobs;
pub mod braille;
mod camera;
mod canvas;
mod crops;
mod frame;
mod handwriting;
mod layout;
mod lines;
mod mail;
mod materials;
mod medium;
mod paint;
mod photos;
mod plane;
mod print;
mod raster;
mod rng;
mod sample;
mod scene;
mod style;
mod text;
mod trace;

pub use crops::RealCrops;
pub use lines::{render_line, render_printed, render_word};
pub use mail::render_mail;
pub use materials::{Fonts, Materials};
use medium::Medium;
pub use photos::RealScenes;
use rng::Rng;
pub use sample::Sample;
pub use scene::{Scene, render_scene};
use text::words;
