//! The jobs that users ask for: a picture in, text out.

mod read;
mod segment;

pub use read::{Line, Reader, Reading, Word};
pub use segment::{Crop, Segmentation, Segmenter};

use crate::engine::{Engine, Network};
use crate::error::{Error, Result};
use crate::model::Model;

/// Loads a model if it is trained, and has an LSTM where the task `reads` columns.
fn load(engine: &Engine, model: Model, reads: bool) -> Result<Network> {
    let name = model.name();
    let refusal = match (model.provenance.images, model.head().is_some(), reads) {
        (0, ..) => format!("{name} has not been trained: its weights are random, and only serve for timing"),
        (_, true, false) => format!("{name} reads lines, and cannot label pixels"),
        (_, false, true) => format!("{name} labels pixels, and cannot read lines"),
        _ => return engine.load(model),
    };
    Err(Error::Input(refusal))
}
