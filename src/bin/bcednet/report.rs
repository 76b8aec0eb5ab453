//! Printing a stream of results, as text, JSON lines or another format.

use std::io::{IsTerminal, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use bcednet::formats::Format;
use bcednet::image::DynamicImage;
use bcednet::stream::{self, Item, Origin};
use bcednet::{Engine, Reading};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::inputs::{Inputs, escaped};
use crate::{Common, Reported};

/// A result that can be printed.
pub trait Printed: Serialize {
    fn text(&self) -> String;

    /// What to print in place of the text, for the page with this number, file and resolution.
    fn document(&self, _page: usize, _file: &str, _resolution: Option<[u32; 2]>) -> Option<String> {
        None
    }

    /// What a person should know about the text. JSON says it in its keys.
    fn note(&self) -> Option<String> {
        None
    }
}

/// A reading, and the format to print it in.
#[derive(Serialize)]
pub struct Formatted {
    #[serde(flatten)]
    pub reading: Reading,
    #[serde(skip)]
    pub format: Option<Format>,
}

impl Printed for Formatted {
    fn text(&self) -> String {
        self.reading.text.clone()
    }

    fn document(&self, page: usize, file: &str, resolution: Option<[u32; 2]>) -> Option<String> {
        Some(self.format?.scanned_page(&self.reading, page, file, resolution))
    }
}

#[derive(Serialize)]
struct Record<'a, T> {
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    first_frame_only: bool,
    #[serde(flatten)]
    result: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub struct Report {
    json: bool,
    several: bool,
    failed: bool,
    progress: ProgressBar,
}

impl Report {
    /// With `several` inputs, each line of text names its own.
    pub fn new(several: bool, common: &Common) -> Self {
        // Results on the terminal are progress enough.
        let progress = if several && !std::io::stdout().is_terminal() {
            ProgressBar::no_length()
        } else {
            ProgressBar::hidden()
        };
        progress.set_style(
            ProgressStyle::with_template("{human_pos} read, {per_sec}").expect("a valid template"),
        );
        Self { json: common.json, several, failed: false, progress }
    }

    /// Prints a batch, after `finish` has written each result's pictures.
    pub fn print<T, P: Printed>(
        &mut self,
        batch: Vec<Item<T>>,
        mut finish: impl FnMut(&Path, T) -> Result<P>,
    ) -> Result<()> {
        let mut lines = Vec::new();
        for (origin, result) in batch {
            let result = result.map_err(Into::into).and_then(|found| finish(&origin.path, found));
            self.add(&mut lines, &origin, None, result)?;
        }
        Ok(std::io::stdout().write_all(&lines)?)
    }

    /// Reads and prints whole pictures, one to a thread.
    pub fn each<T: Send + Sync, P: Printed>(
        mut self,
        engine: &Engine,
        inputs: &Inputs,
        read: impl Fn(DynamicImage) -> bcednet::Result<T> + Sync,
        mut finish: impl FnMut(&Path, T) -> Result<P>,
    ) -> Result<()> {
        let print = |batch| self.print(batch, |path, (found, ())| finish(path, found));
        stream::run_pages(
            engine,
            engine.photographs(),
            inputs.pages()?,
            |_, picture| read(picture),
            |batch| Ok(vec![(); batch.len()]),
            print,
        )?;
        self.finish()
    }

    /// Prints a video's frame, which is named by its number.
    pub fn print_frame(&mut self, number: usize, reading: impl Printed) -> Result<()> {
        let mut origin = Origin::default();
        origin.path = "-".into();
        self.add(&mut std::io::stdout(), &origin, Some(number), Ok(reading))
    }

    fn add(
        &mut self,
        lines: &mut impl Write,
        &Origin { ref path, page, first_frame_only, resolution, .. }: &Origin,
        frame: Option<usize>,
        result: Result<impl Printed>,
    ) -> Result<()> {
        self.progress.inc(1);
        let file = &*path.to_string_lossy();
        let name = frame.map_or_else(|| escaped(file), |number| number.to_string());
        let place = page.map_or(name.clone(), |number| format!("{name}, page {number}"));
        let error = result.as_ref().err().map(|error| format!("{error:#}"));
        if let Some(error) = &error {
            self.failed = true;
            self.progress.suspend(|| eprintln!("bcednet: {place}: {error}"));
        }
        if first_frame_only {
            self.progress.suspend(|| {
                eprintln!(
                    "bcednet: {place}: only the first frame was read; for the rest, see `read --frames`"
                )
            });
        }
        if self.json {
            let line = Record { file, page, frame, first_frame_only, result: result.ok(), error };
            return Ok(writeln!(lines, "{}", serde_json::to_string(&line)?)?);
        }
        let Ok(result) = result else { return Ok(()) };
        result
            .note()
            .into_iter()
            .for_each(|note| self.progress.suspend(|| eprintln!("bcednet: {place}: {note}")));
        Ok(match result.document(self.progress.position() as usize, file, resolution) {
            Some(document) => write!(lines, "{document}"),
            None if self.several => {
                result.text().split('\n').try_for_each(|line| writeln!(lines, "{name}\t{line}"))
            }
            None => result.text().lines().try_for_each(|line| writeln!(lines, "{line}")),
        }?)
    }

    pub fn finish(self) -> Result<()> {
        self.progress.finish_and_clear();
        if self.progress.position() == 0 {
            eprintln!("bcednet: found no pictures");
        }
        ensure!(!self.failed, Reported);
        Ok(())
    }
}

/// Prints a line, and returns the error that `println!` would panic with.
pub fn say(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// Prints rows in columns, the first `words` of them flush left and the rest flush right.
pub fn table(rows: &[Vec<String>], words: usize) -> Result<()> {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    rows.iter().try_for_each(|row| {
        let cell = |(column, cell): (usize, &String)| {
            let width = width(column).unwrap_or(0);
            if column < words { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        };
        say(row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end())
    })
}
