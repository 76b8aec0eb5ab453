//! Print text from Braille, through liblouis's tables.

use std::path::{Path, PathBuf};

use louis::{Direction, Translator};

use super::dots::Dots;
use crate::error::{Error, Result};

/// Where package managers put the tables.
const FOLDERS: [&str; 4] = [
    "/usr/share/liblouis/tables",
    "/usr/local/share/liblouis/tables",
    "/opt/homebrew/share/liblouis/tables",
    "C:\\Program Files\\NVDA\\louis\\tables",
];
const EXTENSIONS: [&str; 4] = ["", ".ctb", ".utb", ".tbl"];
const ADVICE: &str = "On Debian or Ubuntu, `apt install liblouis-data`; on Fedora, `dnf install liblouis-tables`; on \
                      macOS, `brew install liblouis`; on Windows, unpack a release from liblouis.io and set \
                      LOUIS_TABLEPATH to its tables folder";

/// A liblouis table, ready to translate Braille back to print.
#[derive(Debug)]
pub struct Table(Translator);

impl Table {
    /// Unified English Braille, contracted or not.
    pub const ENGLISH: &str = "en-ueb-g2.ctb";

    /// Opens a table by its path, or by its name with or without the extension. Names are looked up in the
    /// folders of `LOUIS_TABLEPATH` (with commas between) or, if that is not set, in the system's.
    pub fn open(name: &str) -> Result<Self> {
        let listed = std::env::var("LOUIS_TABLEPATH").unwrap_or_else(|_| FOLDERS.join(","));
        let folders = Vec::from_iter(listed.split(',').map(PathBuf::from));
        let in_folders =
            folders.iter().flat_map(|folder| EXTENSIONS.map(|ending| folder.join(format!("{name}{ending}"))));
        let path = [name.into()].into_iter().chain(in_folders).find(|path: &PathBuf| path.is_file());
        let path =
            path.ok_or_else(|| Error::Input(format!("no Braille table is named {name:?}. {ADVICE}")))?;
        let path = std::path::absolute(path)?;
        let search = path.parent().map(Path::to_owned).into_iter().chain(folders).collect();
        let table = Translator::with_search_path(&[&path], Direction::Backward, search);
        table.map(Self).map_err(|cause| {
            Error::Input(format!("{}: louis-rs cannot use this table ({cause})", path.display()))
        })
    }

    /// What a cell stands for inside a word, if that is one or two characters.
    pub fn label(&self, dots: Dots) -> Option<String> {
        // Many cells that stand alone are whole words, so it is put between two others.
        let text = self.0.translate(&format!("⠍{}⠍", dots.to_char())).ok()?;
        let inner = Vec::from_iter(text.chars().skip(1));
        (2..4).contains(&inner.len()).then(|| String::from_iter(&inner[..inner.len() - 1]))
    }

    /// The print text of Unicode Braille, line for line.
    pub fn translate(&self, braille: &str) -> Result<String> {
        let line = |line| self.0.translate(line).map_err(|cause| Error::Input(cause.to_string()));
        Ok(braille.lines().map(line).collect::<Result<Vec<_>>>()?.join("\n"))
    }
}
