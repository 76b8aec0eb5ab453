//! What the jobs share: loading a model for a job, tiling a picture, and maps of classes.

mod cells;
mod class_map;
mod softmax;
mod tiles;

pub(crate) use cells::Cells;
pub use class_map::ClassMap;
use rayon::prelude::*;
pub(crate) use softmax::{largest, log_softmax};
pub(crate) use tiles::{MapRow, Tiled};

use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Network};
use crate::error::{Error, Result};

/// Does `work` on each picture, on the engine's threads.
pub(crate) fn each<P: Sync, T: Send>(
    engine: &Engine,
    pictures: &[P],
    work: impl Fn(&P) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let batches = pictures.chunks(engine.photographs());
    let done = batches
        .map(|batch| engine.threads().install(|| batch.par_iter().map(&work).collect::<Result<Vec<_>>>()));
    Ok(done.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Loads a model if it is trained, and has the `wanted` head.
pub(crate) fn load(engine: &Engine, model: Model, wanted: Head) -> Result<Network> {
    let (name, head) = (model.name(), model.head());
    let job = |head| match head {
        Head::PixelClasses => "labels pixels",
        Head::Ctc => "reads lines",
        Head::WordRegions => "finds words",
        Head::TextLines => "finds lines",
        Head::BrailleCells => "finds Braille cells",
    };
    Err(Error::Input(match model.provenance.images {
        0 => format!("{name} has not been trained: its weights are random, and only serve for timing"),
        _ if head != wanted => format!("{name} {}, and this needs a model that {}", job(head), job(wanted)),
        _ => return engine.load(model),
    }))
}
