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

/// Reads `labels.tsv` in `folder`: a file name, a tab and the text on each line. A header and further
/// columns are passed over.
pub fn read_labels(folder: &Path) -> Result<Vec<Labelled>> {
    let path = folder.join("labels.tsv");
    let labelled = |line: &str| {
        let mut fields = line.split('\t').map(str::trim);
        let (file, text) = (fields.next()?, fields.next()?);
        // A spreadsheet may quote its fields, but a text may have quotation marks of its own.
        let is_quoted = file.starts_with('"') || text.contains("\"\"");
        let [file, text] =
            [file, text].map(|field| match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                Some(inner) if is_quoted => inner.replace("\"\"", "\""),
                _ => field.into(),
            });
        Some(Labelled { path: folder.join(file), text: crate::text::tidy(&text) })
    };
    let mut labels = super::parse_lines(&path, "a file name, a tab and the text", labelled)?;
    let is_header = |first: &Labelled| first.path.extension().is_none() && !first.path.exists();
    labels.drain(..usize::from(labels.len() > 1 && is_header(&labels[0])));
    in_file(
        &path,
        || if labels.is_empty() { Err(Error::Input("it lists no crops".into())) } else { Ok(labels) },
    )
}

/// Where the pixel labels of a crop are kept: `masks/STEM.png` beside it.
pub fn mask_path(crop: &Path) -> PathBuf {
    crop.with_file_name("masks").join(crop.file_name().unwrap_or_default()).with_extension("png")
}
