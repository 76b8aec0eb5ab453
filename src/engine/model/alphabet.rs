//! The characters that a model's classes stand for.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};

/// Class 0 is background, and class `n` is the `n`th character.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Alphabet(Vec<char>);

impl Alphabet {
    /// In a reader's alphabet, this stands for any letter of a script that it does not know.
    pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

    /// The number of classes, background included.
    pub fn classes(&self) -> usize {
        self.0.len() + 1
    }

    /// A class's character; `None` for background.
    pub fn character(&self, class: u16) -> Option<char> {
        self.0.get(usize::from(class).checked_sub(1)?).copied()
    }

    /// The class of a character or else of its lower case; 0 where there is neither.
    #[doc(hidden)]
    pub fn class(&self, character: char) -> u16 {
        let find = |wanted| self.0.iter().position(|&known| known == wanted);
        find(character).or_else(|| character.to_lowercase().find_map(find)).map_or(0, |at| at as u16 + 1)
    }
}

impl TryFrom<String> for Alphabet {
    type Error = Error;

    fn try_from(characters: String) -> Result<Self> {
        let mut seen = HashSet::new();
        for character in characters.chars() {
            require!(!character.is_control(), "the alphabet holds the control character {character:?}");
            require!(seen.insert(character), "the alphabet holds {character:?} twice");
        }
        Ok(Self(characters.chars().collect()))
    }
}

impl From<Alphabet> for String {
    fn from(alphabet: Alphabet) -> Self {
        alphabet.to_string()
    }
}

impl std::fmt::Display for Alphabet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|character| write!(f, "{character}"))
    }
}
