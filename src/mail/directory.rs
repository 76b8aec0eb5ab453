//! A list of postcodes and their towns.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::conventions::{key, keys};
use crate::error::{Error, Result, in_file};

/// How alike a town and some words of an address must be.
const ALIKE: f64 = 0.72;
/// The most words in a town's name.
const TOWN_WORDS: usize = 4;

/// The postcodes that exist, each with the towns that it serves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Directory {
    towns: HashMap<String, Vec<String>>,
    all_towns: HashSet<String>,
}

/// Whether a field could be a postcode or the first part of one.
fn is_code(field: &str) -> bool {
    let code = key(field);
    let is_letters = |run: &[u8; 3]| run.iter().all(u8::is_ascii_alphabetic);
    (2..=9).contains(&code.len())
        && code.contains(|character: char| character.is_ascii_digit())
        && !code.as_bytes().array_windows().any(is_letters)
}

/// Each run of a few words, joined.
fn phrases(words: &[String]) -> impl Iterator<Item = String> {
    (1..=TOWN_WORDS).flat_map(|count| words.windows(count).map(<[_]>::concat))
}

impl Directory {
    /// Reads a UTF-8 file: see [`parse`](Self::parse).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        in_file(path.as_ref(), || Self::parse(&crate::text::read(path.as_ref())?))
    }

    /// From rows of a postcode and a town, with commas, semicolons or tabs between. Titles, a header and empty
    /// rows are passed over. With more columns, a header names the two, or else they are the first of each kind.
    pub fn parse(table: &str) -> Result<Self> {
        let delimiter = b",;\t".iter().copied().rev().max_by_key(|&delimiter| {
            table.lines().take(50).filter(|line| line.contains(char::from(delimiter))).count()
        });
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter.expect("three"))
            .has_headers(false)
            .flexible(true)
            .from_reader(table.as_bytes());
        let rows = reader
            .records()
            .collect::<Result<Vec<_>, _>>()
            .map_err(|cause| Error::Input(cause.to_string()))?;
        let start = rows.iter().position(|row| {
            row.iter().any(is_code) && row.iter().filter(|field| !key(field).is_empty()).count() > 1
        });
        let (head, rows) =
            rows.split_at(start.ok_or_else(|| Error::Input("no row has a postcode and a town".into()))?);
        let named = |names: &[&str]| {
            head.iter().rev().find_map(|row| {
                row.iter()
                    .position(|field| names.iter().any(|name| key(field).contains(name)))
                    .filter(|_| row.len() > 1 && row.iter().filter(|field| !field.is_empty()).count() > 1)
            })
        };
        let code = named(&["ZIP", "POSTCODE", "POSTALCODE", "PLZ", "POSTLEITZAHL", "PINCODE"])
            .or(rows[0].iter().position(is_code))
            .expect("the first row has one");
        let town = named(&["TOWN", "CITY", "PLACE", "ORT", "STADT"])
            .or(rows[0].iter().position(|field| !is_code(field) && field.contains(char::is_alphabetic)));
        let town = town.ok_or_else(|| Error::Input("no column has towns".into()))?;
        let mut entries = Vec::new();
        for row in rows.iter().filter(|row| row.iter().any(|field| !key(field).is_empty())) {
            let [code, town] = [code, town].map(|column| row.get(column).unwrap_or_default());
            if !is_code(code) {
                let line = row.position().map_or(0, csv::Position::line);
                return Err(Error::Input(format!("line {line}: {code:?} is not a postcode")));
            }
            entries.push((code, town));
        }
        Ok(entries.into_iter().collect())
    }

    /// The towns of a postcode, or else of its first part: a ZIP's five digits, or a British outward code.
    fn towns_of(&self, code: &str) -> Option<&Vec<String>> {
        self.towns.get(&key(code)).or_else(|| self.towns.get(keys(code).first()?))
    }

    /// `None` if the code is not listed, and otherwise whether one of its towns is among these words.
    pub(crate) fn agrees(&self, code: &str, words: &[String]) -> Option<bool> {
        let is_there = |town: &String| {
            phrases(words).any(|phrase| strsim::normalized_levenshtein(&phrase, town) >= ALIKE)
        };
        self.towns_of(code).map(|towns| towns.iter().any(is_there))
    }

    /// Whether any listed town is among these words.
    pub(crate) fn has_town(&self, words: &[String]) -> bool {
        phrases(words).any(|phrase| phrase.len() > 3 && self.all_towns.contains(&phrase))
    }
}

/// From postcodes and towns. A number gets back the leading zeros that a spreadsheet has dropped.
impl<'a> FromIterator<(&'a str, &'a str)> for Directory {
    fn from_iter<T: IntoIterator<Item = (&'a str, &'a str)>>(entries: T) -> Self {
        let mut directory = Self::default();
        for (code, town) in entries {
            let code = key(code.trim().strip_suffix(".0").unwrap_or(code));
            let width = if code.parse::<u32>().is_err() {
                0
            } else if code.len() > 6 {
                9
            } else {
                5
            };
            // A ZIP+4 in the list vouches for its ZIP.
            let code =
                format!("{code:0>width$}")[..if width == 9 { 5 } else { code.len().max(width) }].to_owned();
            directory.towns.entry(code).or_default().push(key(town));
            directory.all_towns.insert(key(town));
        }
        directory
    }
}
