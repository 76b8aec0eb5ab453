//! The one way in which files are written: whole or not at all, and never through a link.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

/// A file's contents, written under a hidden name beside its place. Dropping it leaves nothing behind.
pub struct Staged {
    hidden: TempPath,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, contents: &[u8]) -> Result<Self> {
        Self::copy(path, contents)
    }

    pub fn copy(path: &Path, mut contents: impl Read) -> Result<Self> {
        let mut stage = || {
            // Unlike a plain temporary file, this one has the usual permissions.
            let mut file = tempfile::Builder::new()
                .prefix(".bcednet-")
                .make_in(path.parent().unwrap_or(path), |hidden| File::create_new(hidden))?;
            std::io::copy(&mut contents, file.as_file_mut()).map(|_| file.into_temp_path())
        };
        Ok(Self { hidden: stage().with_context(|| path.display().to_string())?, path: path.into() })
    }

    /// Puts it in its place, in one step.
    pub fn commit(self) -> Result<()> {
        self.hidden
            .persist(&self.path)
            .map_err(|failure| failure.error)
            .with_context(|| self.path.display().to_string())
    }
}

/// Writes a file, in place of any that has its name.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    Staged::new(path, contents.as_ref())?.commit()
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).with_context(|| path.display().to_string())
}
