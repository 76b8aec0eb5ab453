//! Finding files in a folder.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};

/// The files under `folder` that `wanted` accepts, in sorted order, passing over hidden files and folders.
pub fn files_in<F: Fn(&Path) -> bool>(
    folder: &Path,
    wanted: F,
) -> impl Iterator<Item = Result<PathBuf>> + use<F> {
    let root = folder.to_owned();
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible);
    walk.filter_map(move |entry| match entry {
        Ok(entry) => (entry.file_type().is_file() && wanted(entry.path())).then(|| Ok(entry.into_path())),
        Err(error) => {
            let path = error.path().unwrap_or(&root).to_owned();
            let matters = path == root || path.is_dir() || wanted(&path);
            // A link back to a parent has no I/O error, and holds nothing new.
            let cause = error.into_io_error().filter(|_| matters)?;
            Some(Err(Error::File { path, cause: Box::new(cause.into()) }))
        }
    })
}
