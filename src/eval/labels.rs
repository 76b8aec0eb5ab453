//! Folders of crops with a `labels.tsv`.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, in_file};

/// A crop and its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labelled {
    /// The picture's file.
    pub path: PathBuf,
    /// What it says.
    pub text: String,
}

/// Reads `labels.tsv` in `folder`: a file name, a tab and the text on each line.
pub fn read_labels(folder: &Path) -> Result<Vec<Labelled>> {
    let path = folder.join("labels.tsv");
    let labelled = |line: &str| {
        let (file, text) = line.split_once('\t')?;
        Some(Labelled { path: folder.join(file.trim()), text: text.trim().into() })
    };
    let labels = super::parse_lines(&path, "a file name, a tab and the text", labelled)?;
    in_file(
        &path,
        || if labels.is_empty() { Err(Error::Input("it lists no crops".into())) } else { Ok(labels) },
    )
}

/// Where the pixel labels of a crop are kept: `masks/STEM.png` beside it.
pub fn mask_path(crop: &Path) -> PathBuf {
    crop.with_file_name("masks").join(crop.file_name().unwrap_or_default()).with_extension("png")
}
