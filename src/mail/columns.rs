//! Which columns of a directory hold the postcodes and the towns.

use std::collections::HashSet;

use csv::StringRecord;

use super::conventions::CONVENTIONS;
use super::terms::{has_digit, key, keys};
use crate::error::{Error, Result};

/// Headings, as keys. One of these may also be a word of a longer heading.
const CODE_HEADINGS: [&str; 10] =
    ["ZIP", "ZIPCODE", "ZIP5", "POSTCODE", "POSTALCODE", "POSTAL", "PLZ", "POSTLEITZAHL", "PINCODE", "PIN"];
const TOWN_HEADINGS: [&str; 15] = [
    "CITY",
    "CITYNAME",
    "PRIMARYCITY",
    "TOWN",
    "TOWNNAME",
    "POSTTOWN",
    "PLACE",
    "PLACENAME",
    "LOCALITY",
    "MUNICIPALITY",
    "ORT",
    "ORTSNAME",
    "WOHNORT",
    "STADT",
    "VILLE",
];
/// A heading with one of these words is not the towns'.
const OTHER_HEADINGS: [&str; 17] = [
    "STATE",
    "STATENAME",
    "PROVINCE",
    "COUNTY",
    "COUNTRY",
    "REGION",
    "BUNDESLAND",
    "LAND",
    "LANDKREIS",
    "KREIS",
    "TYPE",
    "ID",
    "CODE",
    "STREET",
    "TIMEZONE",
    "NOTE",
    "NOTES",
];
/// GeoNames' postal files have no header: the country, the code and the place come first, of this many columns.
const GEONAMES_COLUMNS: usize = 12;

/// Whether a field could be a postcode or the first part of one.
pub(super) fn is_code(field: &str) -> bool {
    let field = field.trim().trim_end_matches(".0");
    let (code, is_letters) = (key(field), |run: &[u8; 3]| run.iter().all(u8::is_ascii_alphabetic));
    (2..=9).contains(&code.len())
        && has_digit(&code)
        && !field.contains(['.', '/', ':'])
        && (code.starts_with("GIR0") || !code.as_bytes().array_windows().any(is_letters))
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|field| field.contains(char::is_alphanumeric)).count()
}

pub(super) fn is_empty(row: &StringRecord) -> bool {
    filled(row) == 0
}

fn mentions(heading: &str, names: &[&str]) -> bool {
    keys(heading).into_iter().chain([key(heading)]).any(|word| names.contains(&word.as_str()))
}

/// A column's heading, and its first values that are not empty.
struct Column<'a> {
    index: usize,
    heading: &'a str,
    values: Vec<&'a str>,
}

impl Column<'_> {
    fn is_mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        !self.values.is_empty()
            && 2 * self.values.iter().filter(|value| test(value)).count() >= self.values.len()
    }

    fn distinct(&self) -> usize {
        HashSet::<&&str>::from_iter(&self.values).len()
    }
}

/// Keeps the columns that pass a test, if any do.
fn prefer(columns: &mut Vec<&Column>, test: impl Fn(&Column) -> bool) {
    if columns.iter().any(|column| test(column)) {
        columns.retain(|column| test(column));
    }
}

fn only(columns: &[&Column], contents: &str, heading: &str) -> Result<usize> {
    let describe = |column: &&Column| format!("{} ({:?})", column.index + 1, column.values[0]);
    match columns {
        [column] => Ok(column.index),
        [] => Err(Error::Input(format!("no column has {contents}"))),
        _ => Err(Error::Input(format!(
            "the {contents} could be in column {}: head only the right one {heading:?}",
            Vec::from_iter(columns.iter().map(describe)).join(" or ")
        ))),
    }
}

fn code_column(columns: &[Column]) -> Result<usize> {
    let mut codes = Vec::from_iter(columns.iter().filter(|column| column.is_mostly(is_code)));
    prefer(&mut codes, |column| mentions(column.heading, &CODE_HEADINGS));
    prefer(&mut codes, |column| CODE_HEADINGS.contains(&key(column.heading).as_str()));
    // Short numbers count the rows.
    prefer(&mut codes, |column| {
        column.is_mostly(|value| value.len() > 3 || value.contains(char::is_alphabetic))
    });
    only(&codes, "postcodes", "postcode")
}

fn town_column(columns: &[Column], code: usize) -> Result<usize> {
    let is_name = |value: &str| !is_code(value) && value.matches(char::is_alphabetic).count() > 2;
    let is_exact = |column: &Column| TOWN_HEADINGS.contains(&key(column.heading).as_str());
    let mut towns = Vec::from_iter(columns.iter().filter(|column| column.is_mostly(is_name)));
    towns.retain(|column| column.index != code && !mentions(column.heading, &OTHER_HEADINGS));
    prefer(&mut towns, |column| mentions(column.heading, &TOWN_HEADINGS));
    prefer(&mut towns, is_exact);
    prefer(&mut towns, |column| {
        !column.values.iter().all(|value| CONVENTIONS.is_region(value) || CONVENTIONS.is_country(value))
    });
    // Counties and states, which follow their towns, are fewer.
    if towns.len() > 1 && towns[1..].iter().all(|other| other.distinct() < towns[0].distinct()) {
        towns.truncate(1);
    }
    only(&towns, "towns", "town")
}

/// Where a directory's entries are.
pub(super) struct Columns {
    /// The number of rows above them, and the header among those.
    pub start: usize,
    pub header: Option<StringRecord>,
    pub code: usize,
    pub town: usize,
}

impl Columns {
    /// From the first rows that are not empty.
    pub fn find(rows: &[StringRecord]) -> Result<Self> {
        let is_entry = |row: &StringRecord| filled(row) > 1 && row.iter().any(is_code);
        let is_header = |row: &StringRecord| {
            filled(row) > 1 && !is_entry(row) && row.iter().any(|field| mentions(field, &CODE_HEADINGS))
        };
        // A title with a year in it looks like an entry.
        let named = rows.iter().take(4).position(is_header).unwrap_or(0);
        let start = (named..rows.len()).find(|&at| is_entry(&rows[at]));
        let start = start.ok_or_else(|| Error::Input("no row has a postcode and a town".into()))?;
        let header = rows[..start].iter().rfind(|row| is_header(row)).or(rows[..start].last());
        let (header, entries) = (header.filter(|row| filled(row) > 1), &rows[start..]);
        let column = |index: usize| Column {
            index,
            heading: header.and_then(|row| row.get(index)).unwrap_or_default(),
            values: entries
                .iter()
                .filter_map(|row| Some(row.get(index)?.trim()))
                .filter(|value| !value.is_empty())
                .collect(),
        };
        let columns =
            Vec::from_iter((0..entries.iter().map(StringRecord::len).max().unwrap_or(0)).map(column));
        let is_geonames = header.is_none()
            && columns.len() == GEONAMES_COLUMNS
            && columns[0].is_mostly(|value| value.len() == 2 && !has_digit(value))
            && columns[1].is_mostly(is_code);
        let code = if is_geonames { 1 } else { code_column(&columns)? };
        let town = if is_geonames { 2 } else { town_column(&columns, code)? };
        Ok(Self { start, header: header.cloned(), code, town })
    }
}
