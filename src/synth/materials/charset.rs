//! A model's alphabet as the renderer uses it: what may be drawn, and how it is labelled.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::engine::model::Alphabet;
use crate::synth::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Script {
    Latin,
    Greek,
    Cyrillic,
    Other,
}

impl Script {
    /// `None` for what is no letter, such as a digit or the micro sign.
    pub fn of(character: char) -> Option<Self> {
        Some(match character {
            _ if !character.is_alphabetic() => return None,
            'µ' | 'ª' | 'º' => return None,
            ..='\u{2af}' | '\u{1e00}'..='\u{1eff}' => Self::Latin,
            '\u{370}'..='\u{3ff}' | '\u{1f00}'..='\u{1fff}' => Self::Greek,
            '\u{400}'..='\u{52f}' => Self::Cyrillic,
            _ => Self::Other,
        })
    }
}

pub struct Charset {
    known: BTreeSet<char>,
    /// Every character that leaves ink.
    pub inked: Vec<char>,
    /// Those beyond ASCII, which ordinary text would seldom show.
    pub rare: Vec<char>,
    /// The letters of each script that it has.
    pub letters: BTreeMap<Script, Vec<char>>,
}

impl Charset {
    pub fn new(alphabet: &Alphabet) -> Self {
        let known: BTreeSet<_> = alphabet.to_string().chars().collect();
        let inked =
            Vec::from_iter(known.iter().copied().filter(|&c| !c.is_whitespace() && c != Alphabet::UNKNOWN));
        let rare = inked.iter().copied().filter(|character| !character.is_ascii()).collect();
        let mut letters = BTreeMap::<_, Vec<_>>::new();
        for &character in &inked {
            Script::of(character)
                .into_iter()
                .for_each(|script| letters.entry(script).or_default().push(character));
        }
        Self { known, inked, rare, letters }
    }

    pub fn has(&self, character: char) -> bool {
        self.known.contains(&character)
    }

    /// The character, or else its other case, if the alphabet has that.
    pub fn in_any_case(&self, character: char) -> Option<char> {
        let others = || character.to_lowercase().chain(character.to_uppercase()).find(|&form| self.has(form));
        self.has(character).then_some(character).or_else(others)
    }

    /// The text with each character that the alphabet lacks replaced by one that it has.
    pub fn restrict(&self, text: &str, rng: &mut Rng) -> String {
        let known = |character: char| match self.in_any_case(character) {
            _ if character.is_whitespace() => self.has(' ').then_some(character),
            None if character.is_alphanumeric() => Some(*rng.pick(&self.inked)),
            form => form,
        };
        text.chars()
            .filter(|&character| self.has(character) || !is_combining_mark(character))
            .filter_map(known)
            .collect()
    }

    /// What a reader should make of a text. In a word with letters of an unknown script, every letter is unknown.
    pub fn label(&self, text: &str) -> String {
        let unknown = self.has(Alphabet::UNKNOWN).then_some(Alphabet::UNKNOWN);
        let is_foreign = |character| {
            Script::of(character).is_some_and(|script| script != Script::Latin)
                && self.in_any_case(character).is_none()
        };
        let word = |word: &str| {
            let plain = String::from_iter(word.nfc().flat_map(|character| self.plain_form(character)));
            let is_foreign = plain.chars().any(is_foreign);
            let label = |character: char| match is_foreign && character.is_alphabetic() {
                true => unknown,
                false => self.in_any_case(character).or(unknown),
            };
            String::from_iter(plain.chars().filter_map(label))
        };
        let words = Vec::from_iter(text.split_whitespace().map(word).filter(|word| !word.is_empty()));
        words.join(if self.has(' ') { " " } else { "" })
    }

    /// How a typographer's form of a character is typed, unless the alphabet has it.
    fn plain_form(&self, character: char) -> Vec<char> {
        match character {
            _ if self.has(character) => vec![character],
            '‘' | '’' | '‚' | '′' | '´' | 'ʼ' => vec!['\''],
            '“' | '”' | '„' | '″' => vec!['"'],
            '‐'..='―' | '−' => vec!['-'],
            'Ţ' => vec!['Ț'],
            'ţ' => vec!['ț'],
            'º' | '˚' => vec!['°'],
            '\u{ad}' | '\u{200b}'..='\u{200f}' => Vec::new(),
            '…' | 'ﬀ'..='ﬆ' | '！'..='～' => character.nfkc().collect(),
            _ => vec![character],
        }
    }
}
