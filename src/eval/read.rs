//! Word accuracy and character error rate of a reader.

use super::{Tally, plain};

/// Running totals over a labelled folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadScore {
    words: Tally,
    strict: Tally,
    edits: u64,
    characters: u64,
}

impl ReadScore {
    /// Counts one crop, and returns whether it counts as right for [`word_accuracy`](Self::word_accuracy).
    pub fn add(&mut self, truth: &str, text: &str) -> bool {
        let right = plain(truth) == plain(text);
        self.words.count(right);
        self.strict.count(truth == text);
        self.edits += strsim::levenshtein(truth, text) as u64;
        self.characters += truth.chars().count() as u64;
        right
    }

    /// The number of crops counted.
    pub fn crops(&self) -> u64 {
        self.words.all
    }

    /// The share of crops that match after lower-casing and dropping all but `0-9a-z`.
    pub fn word_accuracy(&self) -> Option<f64> {
        self.words.share()
    }

    /// The share of crops that match exactly.
    pub fn strict_accuracy(&self) -> Option<f64> {
        self.strict.share()
    }

    /// Edits over true characters, with case, spaces and punctuation counted.
    pub fn character_error_rate(&self) -> Option<f64> {
        (self.characters > 0).then(|| self.edits as f64 / self.characters as f64)
    }
}

impl std::fmt::Display for ReadScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shares = [
            ("words", self.word_accuracy()),
            ("strict", self.strict_accuracy()),
            ("character errors", self.character_error_rate()),
        ];
        super::summarise(f, self.crops(), shares)
    }
}
