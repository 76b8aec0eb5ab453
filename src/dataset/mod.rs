//! What the jobs' labelled folders and scores share.

mod labels;

pub use labels::{Labelled, mask_path, read_labels};

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::engine::Engine;
use crate::error::{Error, Result, in_file};
use crate::{picture, task};

/// Crops that are held at once.
pub(crate) const BATCH: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub right: u64,
    pub all: u64,
}

impl Tally {
    pub fn count(&mut self, right: bool) {
        self.right += u64::from(right);
        self.all += 1;
    }

    pub fn share(self) -> Option<f64> {
        (self.all > 0).then(|| self.right as f64 / self.all as f64)
    }
}

/// Parses each line of a text file that is not blank. `layout` says what a line should hold.
pub(crate) fn parse_lines<T>(path: &Path, layout: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    in_file(path, || {
        let text = crate::text::read(path)?;
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        lines
            .map(|(line, number)| {
                parse(line).ok_or_else(|| Error::Input(format!("line {number} is not {layout}")))
            })
            .collect()
    })
}

pub(crate) fn numbers(fields: &[&str]) -> Option<Vec<f32>> {
    fields.iter().map(|field| field.trim().parse().ok().filter(|number: &f32| number.is_finite())).collect()
}

/// The pictures in a folder, which must have some.
pub(crate) fn pictures(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = picture::files_in(folder, picture::has_picture_extension).collect::<Result<Vec<_>>>()?;
    in_file(
        folder,
        || if paths.is_empty() { Err(Error::Input("it has no pictures".into())) } else { Ok(paths) },
    )
}

/// Loads and `read`s each item's picture on the engine's threads, and `count`s the results in order. A picture
/// that cannot be loaded goes to `fail`.
pub(crate) fn read_each<I: Sync, T: Send>(
    engine: &Engine,
    items: &[I],
    path: fn(&I) -> &PathBuf,
    read: impl Fn(&image::DynamicImage) -> Result<T> + Sync,
    mut count: impl FnMut(&I, T),
    mut fail: impl FnMut(Error),
) -> Result<()> {
    let results = task::each(engine, items, |item| match picture::open(path(item)) {
        Ok(picture) => read(&picture).map(Ok),
        Err(error) => Ok(Err(error)),
    })?;
    items
        .iter()
        .zip(results)
        .for_each(|(item, result)| result.map_or_else(&mut fail, |found| count(item, found)));
    Ok(())
}

/// The harmonic mean of precision and recall, where this many of those `given` are among the `truths`.
pub(crate) fn h_mean(right: u64, truths: u64, given: u64) -> Option<f64> {
    Tally { right: 2 * right, all: truths + given }.share()
}

/// A word as it is compared: lower case, with all but the letters and digits of any script dropped.
pub(crate) fn scoring_key(text: &str) -> String {
    text.to_lowercase().nfc().filter(|character| character.is_alphanumeric()).collect()
}

pub(crate) fn summarise(
    f: &mut std::fmt::Formatter<'_>,
    count: std::fmt::Arguments,
    shares: &[(&str, Option<f64>)],
) -> std::fmt::Result {
    f.write_fmt(count)?;
    let mut known = shares.iter().filter_map(|&(name, share)| Some((name, share?)));
    known.try_for_each(|(name, share)| write!(f, ", {name} {:.2}%", 100.0 * share))
}
