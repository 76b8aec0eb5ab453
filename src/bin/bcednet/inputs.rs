//! The pictures that a command line names.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::{Error, picture};

use crate::Usage;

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
                Ok(folder) if folder.is_dir() => Box::new(search(&folder, out.as_deref())),
                other => Box::new(std::iter::once(other)),
            }
        }))
    }
}

/// The pictures in a folder, but for those in an `out` folder below it.
fn search(folder: &Path, out: Option<&Path>) -> impl Iterator<Item = bcednet::Result<PathBuf>> + use<> {
    let below = out
        .zip(folder.canonicalize().ok())
        .and_then(|(out, whole)| Some(folder.join(out.strip_prefix(whole).ok()?)));
    let below = below.filter(|below| below != folder);
    picture::files_in(folder, move |path| {
        picture::has_picture_extension(path) && !below.as_ref().is_some_and(|below| path.starts_with(below))
    })
}

fn listed(list: PathBuf) -> Result<impl Iterator<Item = bcednet::Result<PathBuf>> + Send> {
    let source: Box<dyn std::io::Read + Send> = match is_standard_input(&list) {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(&list).with_context(|| list.display().to_string())?),
    };
    ensure!(!list.is_dir(), "{}: it is a folder, not a list of paths", list.display());
    let path = move |line: std::io::Result<String>| match line {
        Ok(line) => {
            let line = line.trim_start_matches('\u{feff}');
            // Windows quotes a path that it copies, and editors leave spaces. A file may have either in its name.
            let tidy = if Path::new(line).exists() { line } else { line.trim().trim_matches('"') };
            (!tidy.is_empty()).then(|| Ok(if tidy == "-" { "./-" } else { tidy }.into()))
        }
        Err(cause) => Some(Err(Error::File { path: list.clone(), cause: Box::new(cause.into()) })),
    };
    Ok(BufReader::new(source).lines().filter_map(path))
}
