//! The pictures that a command line names.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::{Error, picture};
use bstr::ByteSlice;

use crate::Usage;
use crate::write::is_drawn;

#[derive(clap::Args)]
pub struct Inputs {
    /// Picture files, folders to search, or - for one picture on standard input
    #[arg(value_name = "INPUT", required_unless_present = "files_from")]
    pub paths: Vec<PathBuf>,
    /// Also read the paths in this file, one a line; - is standard input
    #[arg(long, value_name = "FILE")]
    pub files_from: Option<PathBuf>,
    /// Also write pictures to look at into this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

impl Inputs {
    /// Whether there may be more than one picture.
    pub fn are_several(&self) -> bool {
        self.files_from.is_some() || self.paths.len() > 1 || self.paths.iter().any(|path| path.is_dir())
    }

    /// Every picture's path, found as it is needed.
    pub fn stream(&self) -> Result<impl Iterator<Item = bcednet::Result<PathBuf>> + Send + use<>> {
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
    picture::files_in(folder, move |path| picture::has_picture_extension(path) && !is_output(path))
}

fn listed(list: PathBuf) -> Result<impl Iterator<Item = bcednet::Result<PathBuf>> + Send> {
    let source: Box<dyn std::io::Read + Send> = match is_standard_input(&list) {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(&list).with_context(|| list.display().to_string())?),
    };
    ensure!(!list.is_dir(), "{}: it is a folder, not a list of paths", list.display());
    let path = move |line: std::io::Result<Vec<u8>>| {
        let line = line.and_then(|bytes| {
            if bytes.contains(&0) {
                Err(std::io::Error::other("it is not UTF-8 text with a path on each line"))
            } else {
                Ok(bytes)
            }
        });
        line.map(|line| Vec::from_iter(line.split(|&byte| byte == b'\r').map(path_of)))
            .map_err(|cause| Error::File { path: list.clone(), cause: Box::new(cause.into()) })
    };
    // A list that cannot be read is reported once.
    let paths = BufReader::new(source)
        .split(b'\n')
        .map(path)
        .scan(false, |failed, path| (!std::mem::replace(failed, path.is_err())).then_some(path));
    let paths = paths.flat_map(|line| {
        line.map_or_else(|error| vec![Err(error)], |paths| paths.into_iter().map(Ok).collect())
    });
    Ok(paths.filter(|path| !path.as_ref().is_ok_and(|path| path.as_os_str().is_empty())))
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
