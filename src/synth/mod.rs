//! The renderer: seeded words, lines and scenes, and real pictures augmented for training.

mod arcs;
mod augment;
mod blobs;
pub mod braille;
mod camera;
mod canvas;
mod crops;
mod frame;
mod handwriting;
mod labels;
mod layout;
mod lines;
mod mail;
mod materials;
mod medium;
mod page;
mod paint;
mod photos;
mod phrase;
mod plane;
mod print;
mod raster;
mod rng;
mod sample;
mod scene;
mod style;
mod targets;
mod text;
mod trace;

pub use crops::RealCrops;
pub use labels::Scene;
pub use lines::{render_line, render_printed, render_word};
pub use mail::render_mail;
#[doc(hidden)]
pub use materials::{EM, Font};
pub use materials::{Fonts, Materials};
use medium::Medium;
pub use page::{PageKind, render_page};
pub use photos::RealScenes;
use rng::Rng;
pub use sample::Sample;
pub use scene::{render_scene, render_tile};
use text::words;
