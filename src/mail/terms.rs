//! Words as they are compared: without case, accents, spaces or punctuation.

use serde::Deserialize;

/// The most words that a term may be read as.
const TERM_WORDS: usize = 4;

/// A text's letters and digits, in ASCII capitals.
pub(crate) fn key(text: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu_cow(text, "");
    ascii
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|character| character.to_ascii_uppercase())
        .collect()
}

/// The keys of a text's words.
pub(crate) fn keys(text: &str) -> Vec<String> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(key)
        .collect()
}

pub(crate) fn has_digit(word: &str) -> bool {
    word.contains(|character: char| character.is_ascii_digit())
}

/// The phrases that start these words, joined, each with its number of words. The longest is first.
pub(crate) fn openings(words: &[String]) -> impl Iterator<Item = (String, usize)> {
    (1..=words.len().min(TERM_WORDS)).rev().map(|count| (words[..count].concat(), count))
}

/// The same for the phrases that end them.
pub(crate) fn endings(words: &[String]) -> impl Iterator<Item = (String, usize)> {
    (1..=words.len().min(TERM_WORDS)).rev().map(|count| (words[words.len() - count..].concat(), count))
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
    pub fn has(&self, text: &str) -> bool {
        self.0.contains(&key(text))
    }

    /// How many of the first of these words are a term, at most.
    pub fn start(&self, words: &[String]) -> Option<usize> {
        openings(words).find(|(phrase, _)| self.0.contains(phrase)).map(|(_, count)| count)
    }

    /// How many of the last of these words are a term, at most.
    pub fn end(&self, words: &[String]) -> Option<usize> {
        endings(words).find(|(phrase, _)| self.0.contains(phrase)).map(|(_, count)| count)
    }

    /// These words, less a term that ends them.
    pub fn trim_end<'a>(&self, words: &'a [String]) -> &'a [String] {
        &words[..words.len() - self.end(words).unwrap_or(0)]
    }

    pub fn occur_in(&self, words: &[String]) -> bool {
        (0..words.len()).any(|first| self.start(&words[first..]).is_some())
    }

    /// Whether a word ends in a term. A long one may have a letter wrong, as when ß is read as B.
    pub fn end_word(&self, word: &str) -> bool {
        const LONG: usize = 7;
        let is_near = |term: &String| {
            let tail = |length: usize| &word[word.len().saturating_sub(length)..];
            strsim::levenshtein(tail(term.len()), term) <= 1
                || word.strip_suffix("BE").is_some_and(|stem| format!("{stem}SSE").ends_with(term))
        };
        self.0.iter().any(|term| word.ends_with(term) || (term.len() >= LONG && is_near(term)))
    }
}
