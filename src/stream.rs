//! Many files through a task, in order and in flat memory. One batch is decoded while the last one runs.

use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use image::DynamicImage;
use rayon::prelude::*;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::picture;

/// A batch for crops, which are small.
pub const CROPS: usize = 512;

/// An input's path, and what was made of it. An error does not repeat the path.
pub type Item<T> = (PathBuf, Result<T>);

/// Decodes each input (`-` is standard input) and `prepare`s it, `run`s the prepared ones in batches, and
/// hands each batch to `emit`, in order. A batch takes what has arrived, up to `batch` inputs, and never waits
/// to be filled.
///
/// A bad input fails alone. An error from `run` or `emit` ends the stream.
pub fn run<P: Send + Sync, T: Send, E: From<Error>>(
    engine: &Engine,
    batch: usize,
    inputs: impl Iterator<Item = Result<PathBuf>> + Send + 'static,
    prepare: impl Fn(DynamicImage) -> Result<P> + Sync,
    run: impl Fn(&[&P]) -> Result<Vec<T>> + Sync,
    mut emit: impl FnMut(Vec<Item<(P, T)>>) -> Result<(), E>,
) -> Result<(), E> {
    let (sender, arrivals) = sync_channel(batch);
    // Not joined, since it may be waiting on a pipe when the stream ends early.
    std::thread::spawn(move || inputs.into_iter().try_for_each(|input| sender.send(input)).is_ok());
    let load = |input: Result<PathBuf>| match input {
        Ok(path) => {
            let prepared = decode(&path).and_then(&prepare);
            (path, prepared)
        }
        Err(Error::File { path, cause }) => (path, Err(*cause)),
        Err(error) => (PathBuf::new(), Err(error)),
    };
    let mut ready: Vec<Item<P>> = Vec::new();
    loop {
        let first = if ready.is_empty() { arrivals.recv().ok() } else { arrivals.try_recv().ok() };
        if ready.is_empty() && first.is_none() {
            return Ok(());
        }
        let paths: Vec<_> = first.into_iter().chain(arrivals.try_iter()).take(batch.max(1)).collect();
        let prepared: Vec<_> = ready.iter().filter_map(|(_, prepared)| prepared.as_ref().ok()).collect();
        let (results, next) =
            engine.threads().join(|| run(&prepared), || paths.into_par_iter().map(load).collect());
        let mut results = results?.into_iter();
        let pair = |(path, prepared): Item<P>| {
            (path, prepared.map(|own| (own, results.next().expect("one for each input"))))
        };
        emit(std::mem::replace(&mut ready, next).into_iter().map(pair).collect())?;
    }
}

fn decode(path: &Path) -> Result<DynamicImage> {
    if path == Path::new("-") {
        picture::read(std::io::stdin())
    } else {
        picture::read(std::fs::File::open(path)?)
    }
}
