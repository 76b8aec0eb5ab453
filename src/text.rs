//! Text files, as editors and spreadsheets save them.

use std::path::Path;

use crate::error::Result;

/// Reads a UTF-8 file, without its byte-order mark and with each line ended by a line feed alone.
pub fn read(path: &Path) -> Result<String> {
    Ok(std::fs::read_to_string(path)?
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}
