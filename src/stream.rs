//! Many files through a task, in order and in flat memory. One batch is decoded while the last one runs.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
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
    /// In a PDF, or a TIFF with several pages, which one it is, from 1.
    pub page: Option<usize>,
    /// The file is an animation, and only its first frame was read.
    pub first_frame_only: bool,
    /// Dots an inch across and down, if the file states them.
    pub resolution: Option<[u32; 2]>,
    /// The page itself, if the file could be opened.
    pub source: Option<Page>,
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
    emit: impl FnMut(Vec<Item<(P, T)>>) -> Result<(), E>,
) -> Result<(), E> {
    let pages = inputs.flat_map(|input| pages(input, &Selection::default()));
    run_pages(engine, batch, pages, |_, picture| prepare(picture), run, emit)
}

/// Like [`run`], on [`pages`] of your choice. `prepare` is given each page with its picture.
pub fn run_pages<P: Send + Sync, T: Send, E: From<Error>>(
    engine: &Engine,
    batch: usize,
    mut pages: impl Iterator<Item = Item<Page>> + Send + 'static,
    prepare: impl Fn(&Page, DynamicImage) -> Result<P> + Sync,
    run: impl Fn(&[&P]) -> Result<Vec<T>> + Sync,
    mut emit: impl FnMut(Vec<Item<(P, T)>>) -> Result<(), E>,
) -> Result<(), E> {
    let (sender, arrivals) = sync_channel(batch);
    // Not joined, since it may be waiting on a pipe when the stream ends early.
    std::thread::spawn(move || pages.all(|page| sender.send(page).is_ok()));
    let load = |(origin, page): Item<Page>| match page
        .and_then(|page| Ok((page.first_frame()?, page.resolution(), page)))
    {
        Ok((frame, resolution, page)) => (
            Origin { first_frame_only: frame.has_later_frames, resolution, ..origin },
            prepare(&page, frame.picture),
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

/// The pages of an input (`-` is standard input) that the `selection` takes.
pub fn pages(input: Result<PathBuf>, selection: &Selection) -> Vec<Item<Page>> {
    let (pages, path) = match input {
        Ok(path) if path == Path::new("-") => (picture::pages_of(std::io::stdin()), path),
        Ok(path) => (picture::pages(&path), path),
        Err(Error::File { path, cause }) => (vec![Err(*cause)], path),
        Err(error) => (vec![Err(error)], PathBuf::new()),
    };
    let count = pages.len();
    let are_numbered = are_numbered(&pages);
    let origin = Origin { path, ..Origin::default() };
    // An error among the pages is a fault of the file, which puts their numbers in doubt.
    let is_taken = |(number, page): &(usize, Result<Page>)| {
        !are_numbered || page.is_err() || selection.pages.as_ref().is_none_or(|pages| pages.contains(*number))
    };
    let item = |(number, page): (usize, Result<Page>)| {
        let page = page.map(|page| selection.dpi.into_iter().fold(page, Page::at_dpi));
        let (number, source) = (are_numbered.then_some(number), page.as_ref().ok().cloned());
        (Origin { page: number, source, ..origin.clone() }, page)
    };
    match Vec::from_iter((1..).zip(pages).filter(is_taken).map(item)) {
        none if none.is_empty() => {
            vec![(origin, Err(Error::Input(format!("it has none of the chosen pages: its last is {count}"))))]
        }
        taken => taken,
    }
}

/// Whether a file's pages have an [`Origin::page`].
#[doc(hidden)]
pub fn are_numbered(pages: &[Result<Page>]) -> bool {
    pages.len() > 1 || pages.iter().flatten().any(|page| page.as_pdf().is_some())
}

/// Which pages of a file to read, and how finely.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Those of each PDF, and of each TIFF that has several. `None` takes all.
    pub pages: Option<PageRanges>,
    /// The dots an inch at which to render a PDF. `None` takes a scan's own, or else 300.
    pub dpi: Option<NonZeroU32>,
}

/// Numbers of pages, from 1, parsed from a list such as `1-3,7,10-`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageRanges(Vec<RangeInclusive<usize>>);

impl PageRanges {
    /// Whether a range holds this number.
    pub fn contains(&self, number: usize) -> bool {
        self.0.iter().any(|range| range.contains(&number))
    }
}

impl FromStr for PageRanges {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            let last = if last.trim().is_empty() { usize::MAX } else { last.trim().parse().ok()? };
            first.trim().parse().ok().filter(|first| (1..=last).contains(first)).map(|first| first..=last)
        };
        let ranges = list.split(',').map(range).collect::<Option<_>>();
        ranges
            .map(Self)
            .ok_or_else(|| Error::Input("pages count from 1, and are listed like 1-3,7,10-".into()))
    }
}
