//! Printing a stream of results, as text or as JSON lines.

use std::io::{IsTerminal, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use bcednet::stream::Item;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::inputs::Inputs;
use crate::{Common, Reported};

/// A result that can be printed.
pub trait Printed: Serialize {
    fn text(&self) -> &str;
}

#[derive(Serialize)]
struct Line<'a, T> {
    file: &'a str,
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
    pub fn new(inputs: &Inputs, common: &Common) -> Result<Self> {
        let several = inputs.are_several();
        // Results on the terminal are progress enough.
        let progress = if several && !std::io::stdout().is_terminal() {
            ProgressBar::no_length()
        } else {
            ProgressBar::hidden()
        };
        progress.set_style(ProgressStyle::with_template("{human_pos} read, {per_sec}")?);
        Ok(Self { json: common.json, several, failed: false, progress })
    }

    /// Prints a batch, after `finish` has written each result's pictures.
    pub fn print<T, P: Printed>(
        &mut self,
        batch: Vec<Item<T>>,
        mut finish: impl FnMut(&Path, T) -> Result<P>,
    ) -> Result<()> {
        let mut lines = Vec::new();
        self.progress.inc(batch.len() as u64);
        for (path, result) in batch {
            let (result, file) =
                (result.map_err(Into::into).and_then(|own| finish(&path, own)), path.to_string_lossy());
            let error = result.as_ref().err().map(|error| format!("{error:#}"));
            if let Some(error) = &error {
                self.failed = true;
                self.progress.suspend(|| eprintln!("bcednet: {}: {error}", escaped(&file)));
            }
            match result.ok() {
                result if self.json => {
                    writeln!(lines, "{}", serde_json::to_string(&Line { file: &file, result, error })?)?
                }
                Some(result) if self.several => writeln!(lines, "{}\t{}", escaped(&file), result.text())?,
                Some(result) if !result.text().is_empty() => writeln!(lines, "{}", result.text())?,
                _ => {}
            }
        }
        Ok(std::io::stdout().write_all(&lines)?)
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

/// Keeps a tab, newline or terminal escape in a file's name from passing for output.
fn escaped(name: &str) -> String {
    name.chars()
        .map(|own| if own.is_control() { own.escape_default().to_string() } else { own.into() })
        .collect()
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
