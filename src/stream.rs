//! Many files through a task, in order and in flat memory. One batch is decoded while the last one runs.

use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use image::DynamicImage;
use rayon::prelude::*;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::picture::{self, Page};

/// A batch for crops, which are small.
pub const CROPS: usize = 512;

/// Where a picture came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// Its file.
    pub path: PathBuf,
    /// In a file with several pages, which one it is, from 1.
    pub page: Option<usize>,
    /// The file is an animation, and only its first frame was read.
    pub first_frame_only: bool,
    /// Dots an inch across and down, if the file states them.
    pub resolution: Option<[u32; 2]>,
}

/// A picture's origin, and what was made of it. An error does not repeat the path.
pub type Item<T> = (Origin, Result<T>);

/// Decodes each page of each input (`-` is standard input) and `prepare`s it, `run`s the prepared ones in batches,
/// and hands each batch to `emit`, in order. A batch takes what has arrived, up to `batch` pictures, and never
/// waits to be filled.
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
    std::thread::spawn(move || inputs.flat_map(pages).try_for_each(|page| sender.send(page)).is_ok());
    let load = |(origin, page): Item<Page>| match page
        .and_then(|page| Ok((page.first_frame()?, page.resolution())))
    {
        Ok((frame, resolution)) => (
            Origin { first_frame_only: frame.has_later_frames, resolution, ..origin },
            prepare(frame.picture),
        ),
        Err(error) => (origin, Err(error)),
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
        let pair = |(origin, prepared): Item<P>| {
            (origin, prepared.map(|prepared| (prepared, results.next().expect("one for each input"))))
        };
        emit(std::mem::replace(&mut ready, next).into_iter().map(pair).collect())?;
    }
}

fn pages(input: Result<PathBuf>) -> impl Iterator<Item = Item<Page>> {
    let (pages, path) = match input {
        Ok(path) if path == Path::new("-") => (picture::pages_of(std::io::stdin()), path),
        Ok(path) => (picture::pages(&path), path),
        Err(Error::File { path, cause }) => (vec![Err(*cause)], path),
        Err(error) => (vec![Err(error)], PathBuf::new()),
    };
    let are_several = pages.len() > 1;
    (1..).zip(pages).map(move |(number, page)| {
        (Origin { path: path.clone(), page: are_several.then_some(number), ..Origin::default() }, page)
    })
}
