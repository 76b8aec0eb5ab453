//! Each country's postcodes and places, and the words by which an address is known.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use super::terms::{Terms, endings, has_digit, key};
use crate::error::{Error, Result};

/// The contents of `assets/postcodes.toml`, which explains them.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Conventions {
    pub labels: Terms,
    pub numbered: Terms,
    pub street: Terms,
    pub premises: Terms,
    pub sender: Terms,
    pub destination: Terms,
    pub ambiguous: Terms,
    pub notices: Terms,
    pub stamp: Terms,
    pub abroad: Terms,
    pub countries: Vec<Country>,
}

pub(crate) static CONVENTIONS: LazyLock<Conventions> =
    LazyLock::new(|| toml::from_str(include_str!("../../assets/postcodes.toml")).expect("a test reads it"));

impl Conventions {
    /// Whether a text is the name of any country.
    pub fn is_country(&self, text: &str) -> bool {
        self.abroad.has(text) || self.countries.iter().any(|country| country.names.has(text))
    }

    /// Whether a word means something in an address, so that it cannot be made up as a town's name.
    #[cfg(feature = "synth")]
    pub fn is_reserved(&self, word: &str) -> bool {
        [&self.numbered, &self.street, &self.sender, &self.destination, &self.stamp]
            .iter()
            .any(|terms| terms.has(word))
            || self.is_country(word)
            || self.countries.iter().any(|country| country.place(&key(word)).is_some())
    }

    /// Whether a text is the name of a state or a province.
    pub fn is_region(&self, text: &str) -> bool {
        let name = key(text);
        self.countries.iter().any(|country| country.regions.0.contains_key(&name))
    }
}

/// A country whose postcodes can be read.
#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Country {
    /// Its two letters in ISO 3166.
    pub code: String,
    pub(crate) patterns: Vec<String>,
    pub(crate) sets: HashMap<char, String>,
    #[serde(default)]
    pub(crate) leads: bool,
    #[serde(default)]
    pub(crate) region_is_last: bool,
    pub(crate) names: Terms,
    #[serde(default)]
    pub(crate) marks: Terms,
    in_use: Option<Prefixes>,
    #[serde(default)]
    pub(crate) regions: Places,
    #[serde(default)]
    towns: Places,
    #[serde(default)]
    streets: Terms,
    #[serde(default)]
    street_ends: Terms,
    #[serde(default)]
    street_starts: Terms,
}

impl Country {
    /// The country with this code or name, in any case: US, CA, GB (or UK), DE or IN.
    pub fn named(name: &str) -> Result<&'static Self> {
        let all = || CONVENTIONS.countries.iter();
        all().find(|country| country.code.eq_ignore_ascii_case(name) || country.names.has(name)).ok_or_else(
            || {
                Error::Input(format!(
                    "the countries are {}",
                    Vec::from_iter(all().map(|country| country.code.as_str())).join(", ")
                ))
            },
        )
    }

    /// Whether any of its postcodes start as this one does.
    pub(crate) fn uses(&self, code: &str) -> bool {
        match &self.in_use {
            Some(prefixes) => prefixes.cover(code),
            None => self.regions.0.values().any(|prefixes| prefixes.cover(code)),
        }
    }

    /// The region or town with this key.
    pub(crate) fn place(&self, name: &str) -> Option<Place<'_>> {
        let (name, prefixes) = self.regions.0.get_key_value(name).or(self.towns.0.get_key_value(name))?;
        Some(Place { name, prefixes })
    }

    /// The region whose long name this is, but for one letter. Towns are too often one letter from others.
    fn misread_region(&self, name: &str) -> Option<Place<'_>> {
        const LONG: usize = 8;
        let is_near = |known: &str| {
            known.len() >= LONG
                && known.len().abs_diff(name.len()) < 2
                && strsim::levenshtein(known, name) < 2
        };
        self.regions
            .0
            .iter()
            .find(|(known, _)| is_near(known))
            .map(|(name, prefixes)| Place { name, prefixes })
    }

    /// These words less a region that ends them, where one may follow the postcode; and that region.
    pub(crate) fn split_last_region<'a>(&self, words: &'a [String]) -> (&'a [String], Option<Place<'_>>) {
        // Two letters may be the end of a code.
        let phrases =
            endings(words).filter(|(phrase, _)| !self.leads && !self.region_is_last && phrase.len() > 2);
        let mut places = phrases.filter_map(|(phrase, count)| Some((self.place(&phrase)?, count)));
        places.next().map_or((words, None), |(place, count)| (&words[..words.len() - count], Some(place)))
    }

    /// The first of these phrases that names a region or a town.
    pub(crate) fn place_among(&self, phrases: impl Iterator<Item = (String, usize)>) -> Option<Place<'_>> {
        let phrases = Vec::from_iter(phrases.map(|(phrase, _)| phrase));
        let exact = phrases.iter().find_map(|phrase| self.place(phrase));
        exact.or_else(|| phrases.iter().find_map(|phrase| self.misread_region(phrase)))
    }

    /// Whether a line has a street, or another word, that only this country's addresses have.
    pub(crate) fn owns(&self, line: &[String]) -> bool {
        let is_numbered =
            |[street, house]: &[String; 2]| has_digit(house) && self.street_ends.end_word(street);
        // A line that starts with the number is in another country's order.
        let number_follows =
            line.first().is_some_and(|first| !first.starts_with(|first: char| first.is_ascii_digit()));
        line.iter().any(|word| self.streets.end_word(word))
            || (number_follows && line.array_windows().any(is_numbered))
            || (self.street_starts.start(line).is_some() && line.last().is_some_and(|last| has_digit(last)))
    }
}

/// A region or a town.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place<'a> {
    pub name: &'a str,
    pub prefixes: &'a Prefixes,
}

/// How the postcodes of each place start, by the keys of its names.
#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "BTreeMap<String, Prefixes>")]
pub(crate) struct Places(pub BTreeMap<String, Prefixes>);

impl From<BTreeMap<String, Prefixes>> for Places {
    fn from(listed: BTreeMap<String, Prefixes>) -> Self {
        let named = listed
            .iter()
            .flat_map(|(names, prefixes)| names.split(',').map(|name| (key(name), prefixes.clone())));
        Self(named.collect())
    }
}

/// Ranges of the ways in which postcodes start: the first and the last of each.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Prefixes(Vec<[String; 2]>);

impl From<String> for Prefixes {
    fn from(list: String) -> Self {
        let range = |range: &str| <[&str; 2]>::from(range.split_once('-').unwrap_or((range, range))).map(key);
        Self(list.split(',').map(range).collect())
    }
}

impl Prefixes {
    pub fn cover(&self, code: &str) -> bool {
        self.0.iter().any(|[first, last]| {
            code.split_at_checked(first.len()).is_some_and(|(start, rest)| {
                // The area L is not the start of LX.
                (first.as_str()..=last.as_str()).contains(&start)
                    && (has_digit(start) || !rest.starts_with(char::is_alphabetic))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn well_known_addresses_fit_the_facts() {
        for (country, place, code) in [
            ("US", "DC", "20500"),
            ("US", "NY", "10118-0110"),
            ("US", "WESTVIRGINIA", "25305"),
            ("US", "TX", "73301"),
            ("US", "GU", "96910"),
            ("CA", "ON", "K1A 0A9"),
            ("CA", "NUNAVUT", "X0A 0H0"),
            ("GB", "LONDON", "SW1A 1AA"),
            ("DE", "BERLIN", "11011"),
            ("DE", "MUNCHEN", "80331"),
            ("IN", "DELHI", "110004"),
            ("IN", "TAMILNADU", "600009"),
        ] {
            let country = Country::named(country).unwrap();
            assert!(country.uses(code) && country.place(place).unwrap().prefixes.cover(code), "{place}");
        }
    }

    #[test]
    fn every_range_runs_forward_between_prefixes_of_one_length() {
        for country in &CONVENTIONS.countries {
            let all = country.regions.0.values().chain(country.towns.0.values()).chain(&country.in_use);
            for [first, last] in all.flat_map(|prefixes| &prefixes.0) {
                assert!(!first.is_empty() && first.len() == last.len() && first <= last, "{first}-{last}");
            }
        }
    }
}
