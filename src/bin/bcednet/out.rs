//! The `--out` folder: names that no two inputs share, and that replace only what this command drew before.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::inputs::Inputs;
use crate::write::{is_drawn, written};

pub struct Out {
    folder: PathBuf,
    /// The files that are named as inputs. `None` where any file may be.
    inputs: Option<HashSet<PathBuf>>,
    /// In lower case, since some file systems ignore it.
    taken: HashSet<String>,
    /// The last number given to each stem.
    numbers: HashMap<OsString, usize>,
}

impl Out {
    pub fn new(inputs: &Inputs) -> Result<Option<Self>> {
        let Some(folder) = inputs.out.clone() else { return Ok(None) };
        written(&folder, std::fs::create_dir_all)?;
        let named = inputs
            .files_from
            .is_none()
            .then(|| inputs.paths.iter().filter_map(|path| path.canonicalize().ok()).collect());
        Ok(Some(Self { folder, inputs: named, taken: HashSet::new(), numbers: HashMap::new() }))
    }

    /// A path for each of the `endings`: after the input's stem, or if need be after `STEM-2`, `STEM-3`… The
    /// first is a picture's, and the files beside an earlier one that is not a picture go with it.
    pub fn paths<const N: usize>(&mut self, input: &Path, endings: [&str; N]) -> [PathBuf; N] {
        /// Leaves room for a number and an ending in a name of 255 bytes.
        const LONGEST_STEM: usize = 230;
        let mut stem = input.file_stem().filter(|stem| *stem != "-").unwrap_or("stdin".as_ref()).to_owned();
        if stem.len() > LONGEST_STEM {
            stem = String::from_iter(stem.to_string_lossy().chars().take(LONGEST_STEM / 4)).into();
        }
        let number = self.numbers.entry(stem.clone()).or_default();
        let key = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        loop {
            *number += 1;
            let paths = endings.map(|ending| {
                let mut name = stem.clone();
                name.push(if *number > 1 { format!("-{number}{ending}") } else { ending.into() });
                self.folder.join(name)
            });
            let is_free = |path: &PathBuf| {
                let is_input =
                    |found: PathBuf| self.inputs.as_ref().is_none_or(|inputs| inputs.contains(&found));
                let picture = if path.extension() == paths[0].extension() { path } else { &paths[0] };
                path.symlink_metadata().is_err()
                    || (is_drawn(picture) && !path.canonicalize().map_or(true, is_input))
            };
            if paths.iter().all(|path| !self.taken.contains(&key(path)) && is_free(path)) {
                self.taken.extend(paths.iter().map(key));
                return paths;
            }
        }
    }
}
