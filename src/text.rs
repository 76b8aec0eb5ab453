//! Text files, as editors and spreadsheets save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

const MAX_BYTES: u64 = 500_000_000;
/// Text of lower code points is always composed.
const FIRST_MARK: char = '\u{300}';

/// Why text with a NUL in it is refused.
pub const HAS_NULS: &str = "it has NUL bytes, so it is UTF-16 or not text: save it as UTF-8";

/// Reads a UTF-8 file, without its byte-order mark and with each line ended by a line feed alone.
pub fn read(path: &Path) -> Result<String> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length until it is read.
    if file.metadata()?.len() > MAX_BYTES
        || file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES
    {
        return Err(Error::Input(format!("it is over {} MB", MAX_BYTES / 1_000_000)));
    }
    if bytes.contains(&0) {
        return Err(Error::Input(HAS_NULS.into()));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::Input(format!("line {line} is not UTF-8: save the file as UTF-8"))
    })?;
    let text = text.trim_start_matches('\u{feff}');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() })
}

/// A label or an entry as a reader would give it: accents joined to their letters, and single plain spaces.
pub fn tidy(text: &str) -> String {
    let mut tidy = String::new();
    push_tidy(&mut tidy, text);
    tidy
}

/// Appends the [`tidy`] form of `text`.
pub(crate) fn push_tidy(target: &mut String, text: &str) {
    // Most entries of a list are one word, with no mark that could join a letter.
    if text.chars().all(|character| character < FIRST_MARK && !character.is_whitespace()) {
        return target.push_str(text);
    }
    for (index, word) in text.split_whitespace().enumerate() {
        target.extend((index > 0).then_some(' '));
        target.extend(word.nfc());
    }
}
