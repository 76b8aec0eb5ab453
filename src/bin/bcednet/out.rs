//! The `--out` folder: names that no two inputs share, and that replace only what this command wrote before.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bcednet::image::DynamicImage;

use crate::inputs::Inputs;
use crate::mark::{fingerprints, is_drawn, marked_png};
use crate::write::{Staged, create_folder};

/// A file that goes with a picture.
#[derive(Clone, Copy)]
pub enum Sidecar {
    Barcode,
    Classes,
    Probabilities,
    Errors,
}

impl Sidecar {
    const ALL: [Self; 4] = [Self::Barcode, Self::Classes, Self::Probabilities, Self::Errors];

    fn ending(self) -> &'static str {
        match self {
            Self::Barcode => ".svg",
            Self::Classes => ".classes.png",
            Self::Probabilities => ".npy",
            Self::Errors => ".json",
        }
    }

    fn fingerprint(self, contents: &[u8]) -> String {
        format!("{} {} {:08x}", self.ending(), contents.len(), crc32fast::hash(contents))
    }
}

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
        let Some(folder) = &inputs.out else { return Ok(None) };
        let named = inputs
            .files_from
            .is_none()
            .then(|| inputs.paths.iter().filter_map(|path| path.canonicalize().ok()).collect());
        Ok(Some(Self { inputs: named, ..Self::at(folder)? }))
    }

    /// For a command that has no pictures as arguments.
    pub fn at(folder: &Path) -> Result<Self> {
        create_folder(folder)?;
        let inputs = Some(HashSet::new());
        Ok(Self { folder: folder.into(), inputs, taken: HashSet::new(), numbers: HashMap::new() })
    }

    /// Writes a picture and its sidecars: after the input's stem, or if need be after `STEM-2`, `STEM-3`… A sidecar
    /// without contents keeps its name empty, so that no other file passes for it.
    pub fn write(
        &mut self,
        input: &Path,
        picture: impl Into<DynamicImage>,
        sidecars: &[(Sidecar, Option<Vec<u8>>)],
    ) -> Result<()> {
        let (stem, outdated) = self.claim(input, &Vec::from_iter(sidecars.iter().map(|&(kind, _)| kind)));
        let present = || sidecars.iter().filter_map(|(kind, contents)| Some((kind, contents.as_ref()?)));
        let fingerprints = Vec::from_iter(present().map(|(kind, contents)| kind.fingerprint(contents)));
        let mut files = vec![Staged::new(&self.path(&stem, ".png"), &marked_png(picture, &fingerprints)?)?];
        for (kind, contents) in present() {
            files.push(Staged::new(&self.path(&stem, kind.ending()), contents)?);
        }
        // In this order, a picture never lies beside another's sidecar, even if the process is killed.
        for path in outdated {
            fs::remove_file(&path).with_context(|| path.display().to_string())?;
        }
        files.into_iter().try_for_each(Staged::commit)
    }

    /// A stem that is free for a picture with these sidecars, and the sidecars of the picture that it replaces.
    fn claim(&mut self, input: &Path, sidecars: &[Sidecar]) -> (OsString, Vec<PathBuf>) {
        /// Leaves room for a number and an ending in a name of 255 bytes.
        const LONGEST_STEM: usize = 230;
        let mut plain = input.file_stem().filter(|stem| *stem != "-").unwrap_or("stdin".as_ref()).to_owned();
        if plain.len() > LONGEST_STEM {
            plain = String::from_iter(plain.to_string_lossy().chars().take(LONGEST_STEM / 4)).into();
        }
        loop {
            let (number, mut stem) = (self.numbers.entry(plain.clone()).or_default(), plain.clone());
            *number += 1;
            if *number > 1 {
                stem.push(format!("-{number}"));
            }
            let endings = [".png"].into_iter().chain(sidecars.iter().map(|kind| kind.ending()));
            let (paths, outdated) =
                (Vec::from_iter(endings.map(|ending| self.path(&stem, ending))), self.sidecars(&stem));
            let is_free = |path: &PathBuf| {
                (path.symlink_metadata().is_err() && !self.taken.contains(&key(path)))
                    || outdated.contains(path)
                    || (self.is_replaceable(path) && is_drawn(path))
            };
            if paths.iter().all(is_free) {
                self.taken.extend(paths.iter().map(|path| key(path)));
                return (stem, outdated);
            }
        }
    }

    /// The files that an earlier run wrote beside this stem's picture, and that are still as it left them.
    fn sidecars(&self, stem: &OsStr) -> Vec<PathBuf> {
        let recorded = fingerprints(&self.path(stem, ".png")).unwrap_or_default();
        let unchanged = |kind: Sidecar| {
            let (path, record) = (
                self.path(stem, kind.ending()),
                recorded.iter().find(|record| record.starts_with(kind.ending()))?,
            );
            (self.is_replaceable(&path) && *record == kind.fingerprint(&fs::read(&path).ok()?))
                .then_some(path)
        };
        Sidecar::ALL.into_iter().filter_map(unchanged).collect()
    }

    /// Whether this is a plain file that is neither an input nor an output of this run.
    fn is_replaceable(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|found| found.is_file())
            && !self.taken.contains(&key(path))
            && self
                .inputs
                .as_ref()
                .zip(path.canonicalize().ok())
                .is_some_and(|(inputs, path)| !inputs.contains(&path))
    }

    fn path(&self, stem: &OsStr, ending: &str) -> PathBuf {
        self.folder.join(OsString::from_iter([stem, ending.as_ref()]))
    }
}

fn key(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
