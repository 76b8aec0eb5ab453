//! A list of postcodes and their towns.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::StringRecord;

use super::columns::{self, Columns, is_code};
use super::terms::{key, keys};
use crate::error::{Error, Result, in_file};

/// How alike a town and some words of an address must be.
const ALIKE: f64 = 0.72;
/// The most words in a town's name.
const TOWN_WORDS: usize = 4;
/// The delimiter is chosen by this many bytes, and the columns by this many rows.
const SAMPLE_BYTES: u64 = 16_384;
const SAMPLE_ROWS: usize = 1000;
const MAX_ROWS: usize = 20_000_000;

/// A postcode's key, padded with zeros.
type Code = [u8; 8];

fn packed(key: &str) -> Option<Code> {
    let mut code = Code::default();
    code.get_mut(..key.len())?.copy_from_slice(key.as_bytes());
    Some(code)
}

/// Where a town's key is in a longer string: its start, and in the lowest byte its length.
#[derive(Clone, Copy, Debug)]
struct Name(u64);

impl Name {
    fn push(names: &mut String, key: &str) -> Self {
        let (start, length) = (names.len(), key.len().min(u8::MAX.into()));
        names.push_str(&key[..length]);
        Self((start as u64) << 8 | length as u64)
    }

    fn range(self) -> std::ops::Range<usize> {
        let start = (self.0 >> 8) as usize;
        start..start + usize::from(self.0 as u8)
    }
}

/// The postcodes that exist, each with the towns that it serves.
#[derive(Clone, Debug, Default)]
pub struct Directory {
    /// The towns' keys, end to end, since millions of strings would take several times the memory.
    names: String,
    /// Each code with a town's part of `names`, in the order of both.
    entries: Vec<(Code, Name)>,
    /// Each town once, in order.
    towns: Vec<Name>,
}

/// Each run of a few words, joined.
fn phrases(words: &[String]) -> impl Iterator<Item = String> {
    (1..=TOWN_WORDS).flat_map(|count| words.windows(count).map(<[_]>::concat))
}

fn on_line(position: Option<&csv::Position>, problem: &str) -> Error {
    Error::Input(format!("line {}: {problem}", position.map_or(0, csv::Position::line)))
}

/// The rows of a table that are not empty.
fn rows(mut table: impl Read) -> Result<impl Iterator<Item = Result<StringRecord>>> {
    let mut sample = Vec::new();
    table.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
    let lines_with = |delimiter: &u8| {
        sample.split(|byte| b"\r\n".contains(byte)).filter(|line| line.contains(delimiter)).count()
    };
    // Of equals the last is taken: commas are also in names and numbers.
    let delimiter = b",|;\t".iter().copied().max_by_key(lines_with).expect("there are four");
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(std::io::Cursor::new(sample).chain(table));
    let is_entry = move |line: &str| {
        line.contains(char::from(delimiter)) && line.split(char::from(delimiter)).any(is_code)
    };
    let checked = move |row: csv::Result<StringRecord>| match row {
        Ok(row) if row.iter().any(|field| field.split(['\r', '\n']).skip(1).any(is_entry)) => {
            Err(on_line(row.position(), "a quote is not closed, so the rows after it run together"))
        }
        Ok(row) => Ok(row),
        Err(cause) if cause.is_io_error() => Err(Error::Input(cause.to_string())),
        Err(cause) => Err(on_line(cause.position(), "it is not UTF-8: save the file as \"CSV UTF-8\"")),
    };
    Ok(reader.into_records().map(checked).filter(|row| !row.as_ref().is_ok_and(columns::is_empty)))
}

impl Directory {
    /// Reads a UTF-8 file: see [`parse`](Self::parse).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        in_file(path.as_ref(), || Self::read(File::open(path.as_ref())?))
    }

    /// From up to 20 million rows of a postcode and a town, with commas, semicolons, bars or tabs between. Titles, a
    /// header and empty rows are passed over. With more columns, the header or their contents must single out the two.
    pub fn parse(table: &str) -> Result<Self> {
        Self::read(table.as_bytes())
    }

    fn read(table: impl Read) -> Result<Self> {
        let (mut rows, mut directory) = (rows(table)?, Self::default());
        let first = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<Vec<_>>>()?;
        let Columns { start, header, code, town } = Columns::find(&first)?;
        for row in first.into_iter().skip(start).map(Ok).chain(rows) {
            let row = row?;
            let [code, town] = [code, town].map(|column| row.get(column).unwrap_or_default());
            if directory.entries.len() == MAX_ROWS {
                return Err(Error::Input(format!("a directory has at most {MAX_ROWS} rows")));
            } else if is_code(code) {
                directory.add(code, town);
            } else if header.as_ref() != Some(&row) {
                return Err(on_line(row.position(), &format!("{code:?} is not a postcode")));
            }
        }
        Ok(directory.indexed())
    }

    fn add(&mut self, code: &str, town: &str) {
        let mut code = key(code.trim().trim_end_matches(".0"));
        if code.parse::<u32>().is_ok() {
            // A ZIP+4 in the list vouches for its ZIP.
            code = if code.len() > 6 { format!("{code:0>9}")[..5].into() } else { format!("{code:0>5}") };
        }
        let name = Name::push(&mut self.names, &key(town));
        self.entries.extend(packed(&code).map(|code| (code, name)));
    }

    fn indexed(self) -> Self {
        let Self { names, mut entries, .. } = self;
        let name = |town: &Name| &names.as_bytes()[town.range()];
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| name(&a.1).cmp(name(&b.1))));
        entries.dedup_by(|a, b| a.0 == b.0 && name(&a.1) == name(&b.1));
        let runs = entries.chunk_by(|a, b| name(&a.1) == name(&b.1));
        let mut towns = Vec::from_iter(runs.map(|run| run[0].1));
        towns.sort_unstable_by(|a, b| name(a).cmp(name(b)));
        towns.dedup_by(|a, b| name(a) == name(b));
        towns.shrink_to_fit();
        Self { names, entries, towns }
    }

    fn name(&self, town: &Name) -> &str {
        &self.names[town.range()]
    }

    fn entries_of(&self, key: &str) -> Option<&[(Code, Name)]> {
        let code = packed(key)?;
        let from = &self.entries[self.entries.partition_point(|entry| entry.0 < code)..];
        Some(&from[..from.partition_point(|entry| entry.0 == code)]).filter(|entries| !entries.is_empty())
    }

    /// `None` if the code is not listed, and otherwise whether one of its towns is among these words. Its first part
    /// may stand for it: a ZIP's five digits, or a British outward code.
    pub(crate) fn agrees(&self, code: &str, words: &[String]) -> Option<bool> {
        let entries = self.entries_of(&key(code)).or_else(|| self.entries_of(keys(code).first()?))?;
        let is_there =
            |town: &str| phrases(words).any(|phrase| strsim::normalized_levenshtein(&phrase, town) >= ALIKE);
        Some(entries.iter().any(|(_, town)| is_there(self.name(town))))
    }

    /// Whether any listed town is among these words.
    pub(crate) fn has_town(&self, words: &[String]) -> bool {
        phrases(words).any(|phrase| {
            phrase.len() > 3 && self.towns.binary_search_by(|town| self.name(town).cmp(&phrase)).is_ok()
        })
    }

    fn pairs(&self) -> impl Iterator<Item = (&Code, &str)> {
        self.entries.iter().map(|(code, town)| (code, self.name(town)))
    }
}

impl PartialEq for Directory {
    fn eq(&self, other: &Self) -> bool {
        self.pairs().eq(other.pairs())
    }
}

impl Eq for Directory {}

/// From postcodes and towns. A number gets back the leading zeros that a spreadsheet has dropped.
impl<'a> FromIterator<(&'a str, &'a str)> for Directory {
    fn from_iter<T: IntoIterator<Item = (&'a str, &'a str)>>(entries: T) -> Self {
        let mut directory = Self::default();
        entries.into_iter().for_each(|(code, town)| directory.add(code, town));
        directory.indexed()
    }
}
