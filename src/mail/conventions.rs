//! Each country's postcode patterns, and the words by which an address is known.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::error::{Error, Result};

/// The contents of `assets/postcodes.toml`, which explains them.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Conventions {
    pub numbered: Terms,
    pub street: Terms,
    pub sender: Terms,
    pub destination: Terms,
    pub stamp: Terms,
    pub countries: Vec<Country>,
}

pub(crate) static CONVENTIONS: LazyLock<Conventions> =
    LazyLock::new(|| toml::from_str(include_str!("../../assets/postcodes.toml")).expect("a test reads it"));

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
    pub(crate) names: Terms,
    #[serde(default)]
    pub(crate) regions: Terms,
    #[serde(default)]
    pub(crate) streets: Terms,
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
}

/// A text's letters and digits, in ASCII capitals.
pub(crate) fn key(text: &str) -> String {
    deunicode::deunicode(text)
        .to_uppercase()
        .replace(|character: char| !character.is_ascii_alphanumeric(), "")
}

/// The keys of a text's words.
pub(crate) fn keys(text: &str) -> Vec<String> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(key)
        .collect()
}

/// Words and phrases, as keys.
#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Terms(pub Vec<String>);

impl From<String> for Terms {
    fn from(list: String) -> Self {
        Self(list.split(',').map(key).collect())
    }
}

impl Terms {
    /// The most words that a term may be read as.
    const WORDS: usize = 4;

    pub fn has(&self, text: &str) -> bool {
        self.0.contains(&key(text))
    }

    /// Whether these words start with a term.
    pub fn start(&self, words: &[String]) -> bool {
        (1..=words.len().min(Self::WORDS)).any(|count| self.0.contains(&words[..count].concat()))
    }

    /// How many of the last of these words are a term, at most.
    pub fn end(&self, words: &[String]) -> Option<usize> {
        (1..=words.len().min(Self::WORDS))
            .rfind(|count| self.0.contains(&words[words.len() - count..].concat()))
    }

    pub fn occur_in(&self, words: &[String]) -> bool {
        (0..words.len()).any(|first| self.start(&words[first..]))
    }
}
