//! The `--out` folder: names that no two inputs share, and that never replace an input.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::inputs::Inputs;

pub struct Out {
    folder: PathBuf,
    /// The named files that lie in the folder. `None` where any file in it may be an input.
    inputs: Option<HashSet<PathBuf>>,
    /// In lower case, since some file systems ignore it.
    taken: HashSet<String>,
    /// The last number given to each stem.
    numbers: HashMap<OsString, usize>,
}

impl Out {
    pub fn new(inputs: &Inputs) -> Result<Option<Self>> {
        let Some(folder) = &inputs.out else { return Ok(None) };
        let made = std::fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let folder = made.with_context(|| folder.display().to_string())?;
        let named: HashSet<_> = inputs.paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let inputs = (inputs.files_from.is_none() && !named.contains(&folder)).then_some(named);
        Ok(Some(Self { folder, inputs, taken: HashSet::new(), numbers: HashMap::new() }))
    }

    /// A path for each of the `endings`: after the input's stem, or if need be after `STEM-2`, `STEM-3`…
    pub fn paths<const N: usize>(&mut self, input: &Path, endings: [&str; N]) -> [PathBuf; N] {
        let stem = input.file_stem().filter(|stem| *stem != "-").unwrap_or("stdin".as_ref());
        let number = self.numbers.entry(stem.into()).or_default();
        let key = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        loop {
            *number += 1;
            let paths = endings.map(|ending| {
                let mut name = stem.to_owned();
                name.push(if *number > 1 { format!("-{number}{ending}") } else { ending.into() });
                self.folder.join(name)
            });
            let is_input = |path: &PathBuf| {
                path.canonicalize().is_ok_and(|found| {
                    input.canonicalize().is_ok_and(|own| own == found)
                        || self.inputs.as_ref().is_none_or(|inputs| inputs.contains(&found))
                })
            };
            if !paths.iter().any(|path| self.taken.contains(&key(path)) || is_input(path)) {
                self.taken.extend(paths.iter().map(key));
                return paths;
            }
        }
    }
}

/// Names the file in the error of writing it.
pub fn written<'a, E: Into<anyhow::Error>>(
    path: &'a Path,
    write: impl FnOnce(&'a Path) -> Result<(), E>,
) -> Result<()> {
    write(path).map_err(Into::into).with_context(|| path.display().to_string())
}
