//! The jobs that users ask for: a picture in, text out.

mod detect;
mod read;
mod segment;

pub use detect::Detector;
pub use read::{Line, Photo, PhotoReader, Reader, Reading, Word};
pub use segment::{Crop, Segmentation, Segmenter};

use crate::engine::{Engine, Network};
use crate::error::{Error, Result};
use crate::model::{Model, Task};

/// Loads a model if it is trained, and for this task.
fn load(engine: &Engine, model: Model, task: Task) -> Result<Network> {
    let (name, own) = (model.name(), model.task());
    let job = |task| match task {
        Task::Segment => "labels pixels",
        Task::Read => "reads lines",
        Task::Detect => "finds words",
    };
    Err(Error::Input(match model.provenance.images {
        0 => format!("{name} has not been trained: its weights are random, and only serve for timing"),
        _ if own != task => format!("{name} {}, and this needs a model that {}", job(own), job(task)),
        _ => return engine.load(model),
    }))
}
