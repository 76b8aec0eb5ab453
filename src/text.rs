//! Text files, as editors and spreadsheets save them.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::error::Result;

/// Reads a UTF-8 file, without its byte-order mark and with each line ended by a line feed alone.
pub fn read(path: &Path) -> Result<String> {
    Ok(std::fs::read_to_string(path)?
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

/// A label or an entry as a reader would give it: accents joined to their letters, and single plain spaces.
pub fn tidy(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").nfc().collect()
}
