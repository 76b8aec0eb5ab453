//! The pictures that a command line names.

use std::io::{BufRead, BufReader, Read};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::Error;
use bcednet::picture::{self, Page};
use bcednet::stream::{self, Item, PageRanges, Selection};
use bstr::ByteSlice;

use crate::Usage;
use crate::mark::is_drawn;

/// The bytes on a line of a list: room for the longest path on Windows.
const MAX_LINE: usize = 100_000;

#[derive(clap::Args)]
pub struct Inputs {
    /// Pictures, PDFs, folders to search, or - for one file on standard input
    #[arg(value_name = "INPUT", required_unless_present = "files_from")]
    pub paths: Vec<PathBuf>,
    /// Also read the paths in this file, one a line; - is standard input
    #[arg(long, value_name = "FILE")]
    pub files_from: Option<PathBuf>,
    /// Read only these pages of each PDF or TIFF, such as 1-3,7,10-
    #[arg(long, value_name = "LIST")]
    pages: Option<PageRanges>,
    /// Render PDFs at this resolution [default: a scan's own, or else 300]
    #[arg(long, value_name = "N")]
    dpi: Option<NonZeroU32>,
    /// Also write pictures to look at into this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

impl Inputs {
    /// Whether there may be more than one picture.
    pub fn are_several(&self) -> bool {
        self.files_from.is_some() || self.paths.len() > 1 || self.paths.iter().any(|path| path.is_dir())
    }

    /// Every page, found as it is needed.
    pub fn pages(&self) -> Result<impl Iterator<Item = Item<Page>> + Send + use<>> {
        let mut selection = Selection::default();
        (selection.pages, selection.dpi) = (self.pages.clone(), self.dpi);
        Ok(self.files()?.flat_map(move |file| stream::pages(file, &selection)))
    }

    fn files(&self) -> Result<impl Iterator<Item = bcednet::Result<PathBuf>> + Send + use<>> {
        let readers = self.paths.iter().chain(&self.files_from).filter(|path| is_standard_input(path));
        ensure!(readers.count() < 2, Usage("standard input (-) can be named only once".into()));
        let listed = self.files_from.clone().map(listed).transpose()?.into_iter().flatten();
        let out = self.out.as_ref().and_then(|out| out.canonicalize().ok());
        let named = self.paths.clone().into_iter().map(Ok);
        Ok(named.chain(listed).flat_map(move |path| -> Box<dyn Iterator<Item = _> + Send> {
            match path {
                Ok(folder) if folder.is_dir() => Box::new(search(&folder, out.clone())),
                other => Box::new(std::iter::once(other)),
            }
        }))
    }
}

/// The pictures in a folder, but for those that were drawn into `out`.
fn search(folder: &Path, out: Option<PathBuf>) -> impl Iterator<Item = bcednet::Result<PathBuf>> + use<> {
    let is_output = move |path: &Path| {
        out.is_some() && path.parent().and_then(|parent| parent.canonicalize().ok()) == out && is_drawn(path)
    };
    picture::files_in(folder, move |path| {
        let is_named_as_picture = picture::has_picture_extension(path);
        if !is_named_as_picture && picture::has_picture_signature(path) {
            let name = escaped(&path.to_string_lossy());
            log::warn!("{name}: not read, since it is not named as a picture that can be decoded");
        }
        is_named_as_picture && !is_output(path)
    })
}

fn listed(list: PathBuf) -> Result<impl Iterator<Item = bcednet::Result<PathBuf>> + Send> {
    let source: Box<dyn Read + Send> = match is_standard_input(&list) {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(&list).with_context(|| list.display().to_string())?),
    };
    ensure!(!list.is_dir(), "{}: it is a folder, not a list of paths", list.display());
    let mut source = Some(BufReader::new(source));
    let paths = std::iter::from_fn(move || match next_line(source.as_mut()?) {
        Ok(line) => Some(Ok(path_of(&line?))),
        Err(cause) => {
            // A list that cannot be read is reported once.
            source = None;
            Some(Err(Error::File { path: list.clone(), cause: Box::new(cause) }))
        }
    });
    Ok(paths.filter(|path| !path.as_ref().is_ok_and(|path| path.as_os_str().is_empty())))
}

/// The bytes up to a line feed or a carriage return; `None` at the end of the list.
fn next_line(list: impl BufRead) -> bcednet::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    for byte in list.bytes() {
        match byte? {
            b'\n' | b'\r' => return Ok(Some(line)),
            0 => return Err(Error::Input(format!("{}, with a path on each line", bcednet::text::HAS_NULS))),
            _ if line.len() == MAX_LINE => {
                return Err(Error::Input(format!("a line has over {MAX_LINE} bytes: put one path on each")));
            }
            byte => line.push(byte),
        }
    }
    Ok((!line.is_empty()).then_some(line))
}

/// The path on a line of a list. A file's name need not be UTF-8.
fn path_of(line: &[u8]) -> PathBuf {
    let exact = line.to_path_lossy();
    if exact.exists() && !is_standard_input(&exact) {
        return exact.into();
    }
    // Windows quotes a path that it copies, and editors leave spaces.
    let tidy = line
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(line)
        .trim()
        .trim_with(|character| character == '"');
    if tidy == b"-" { "./-".into() } else { tidy.to_path_lossy().into() }
}

/// Keeps a tab, newline or terminal escape in a file's name from passing for output.
pub fn escaped(name: &str) -> String {
    name.chars()
        .map(
            |character| {
                if character.is_control() { character.escape_default().to_string() } else { character.into() }
            },
        )
        .collect()
}
