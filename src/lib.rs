pub mod bits;
pub mod decode;
mod error;
pub mod eval;
pub mod geometry;
pub mod model;
pub mod picture;
#[cfg(feature = "synth")]
pub mod synth;

pub use error::{Error, Result};
