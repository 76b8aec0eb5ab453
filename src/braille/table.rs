//! Print text from Braille, through liblouis and its tables.

use std::ffi::CString;
use std::path::PathBuf;
use std::sync::MutexGuard;

use super::dots::Dots;
use super::liblouis::{Liblouis, VARIABLE};
use crate::error::{Error, Result, in_file};

/// Where package managers put the tables.
const FOLDERS: [&str; 4] = [
    "/usr/share/liblouis/tables",
    "/usr/local/share/liblouis/tables",
    "/opt/homebrew/share/liblouis/tables",
    "C:\\Program Files\\NVDA\\louis\\tables",
];
const EXTENSIONS: [&str; 4] = ["", ".ctb", ".utb", ".tbl"];
const ADVICE: &str = "On Debian or Ubuntu, `apt install liblouis20 liblouis-data`; on Fedora, `dnf install liblouis`; \
                      on macOS, `brew install liblouis`; on Windows, unpack a release from liblouis.io, put its \
                      bin folder on the PATH and set LOUIS_TABLEPATH to its tables folder";

/// A liblouis table, ready to translate Braille back to print. It needs liblouis to be installed.
#[derive(Debug)]
pub struct Table {
    path: CString,
}

fn liblouis() -> Result<MutexGuard<'static, Liblouis>> {
    Liblouis::lock().map_err(|cause| {
        Error::Input(format!(
            "liblouis is needed, and {cause}. {ADVICE}. {VARIABLE} can name the library's file"
        ))
    })
}

impl Table {
    /// Unified English Braille, contracted or not.
    pub const ENGLISH: &str = "en-ueb-g2.ctb";

    /// Opens a table by its path, or by its name with or without the extension. Names are looked up in the
    /// folders of `LOUIS_TABLEPATH` (with commas between) or, if that is not set, in the system's.
    pub fn open(name: &str) -> Result<Self> {
        let mut liblouis = liblouis()?;
        let listed = std::env::var("LOUIS_TABLEPATH").unwrap_or_else(|_| FOLDERS.join(","));
        let in_folders = listed.split(',').flat_map(|folder| {
            EXTENSIONS.map(|ending| PathBuf::from(folder).join(format!("{name}{ending}")))
        });
        let file = [name.into()].into_iter().chain(in_folders).find(|file: &PathBuf| file.is_file());
        let file =
            file.ok_or_else(|| Error::Input(format!("no Braille table is named {name:?}. {ADVICE}")))?;
        in_file(&file, || {
            let path = std::path::absolute(&file)?.into_os_string().into_encoded_bytes();
            // To liblouis, commas part a list of tables.
            let path = CString::new(path).ok().filter(|path| !path.as_bytes().contains(&b','));
            let path = path.ok_or_else(|| Error::Input("liblouis cannot open a path with a comma".into()))?;
            liblouis
                .compile(&path)
                .map_err(|cause| Error::Input(format!("liblouis cannot use this table ({cause})")))?;
            Ok(Self { path })
        })
    }

    /// What a cell stands for inside a word, if that is one or two characters.
    pub fn label(&self, dots: Dots) -> Option<String> {
        // Many cells that stand alone are whole words, so it is put between two others.
        let text = self.translate(&format!("⠍{}⠍", dots.to_char())).ok()?;
        let inner = Vec::from_iter(text.chars().skip(1));
        (2..4).contains(&inner.len()).then(|| String::from_iter(&inner[..inner.len() - 1]))
    }

    /// The print text of Unicode Braille, line for line, as `lou_translate --backward` gives it. A cell that means
    /// nothing in its place is written as its dots, like `\456/`.
    pub fn translate(&self, braille: &str) -> Result<String> {
        let dots = |character: char| match character {
            '\u{2800}'..='\u{28ff}' => Ok(character as u8),
            _ if character.is_whitespace() => Ok(0),
            _ => Err(Error::Input(format!("{character:?} is not Unicode Braille"))),
        };
        let mut liblouis = liblouis()?;
        let line = |line: &str| {
            let cells = line.chars().map(dots).collect::<Result<Vec<_>>>()?;
            liblouis.back_translate(&self.path, &cells).map_err(Error::Input)
        };
        Ok(braille.lines().map(line).collect::<Result<Vec<_>>>()?.join("\n"))
    }
}
