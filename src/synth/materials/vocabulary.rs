//! Word lists, sorted by what an alphabet makes of them.

use std::collections::{BTreeMap, HashMap};

use super::charset::{Charset, Script};
use crate::synth::Rng;

/// In characters. Longer entries of a word list are passed over.
pub const LONGEST_WORD: usize = 16;
/// A word is drawn from at least this many, where few have the length wanted.
const LEAST_CHOICE: usize = 8;

/// Lists of words, each with its shortest first. Each gets an equal share of the draws, so a short list of
/// common words makes them common.
#[derive(Default)]
pub struct WordLists {
    lists: Vec<Vec<String>>,
    /// For each list and length, how many words are shorter.
    shorter: Vec<[usize; LONGEST_WORD + 2]>,
}

impl WordLists {
    fn push(&mut self, list: Vec<String>) {
        self.shorter
            .push(std::array::from_fn(|length| list.partition_point(|word| word.chars().count() < length)));
        self.lists.push(list);
    }

    pub fn all(&self) -> &[Vec<String>] {
        &self.lists
    }

    /// A word of about this length, unless there are no lists.
    pub fn pick(&self, length: usize, rng: &mut Rng) -> Option<&str> {
        (!self.lists.is_empty()).then(|| self.pick_from(rng.below(self.lists.len()), length, rng))
    }

    pub fn pick_from(&self, list: usize, length: usize, rng: &mut Rng) -> &str {
        let (words, shorter, length) = (&self.lists[list], &self.shorter[list], length.min(LONGEST_WORD));
        let start = shorter[length].min(words.len().saturating_sub(LEAST_CHOICE));
        let end = shorter[length + 1].max(start + LEAST_CHOICE).min(words.len());
        rng.pick(&words[start..end]).as_str()
    }
}

#[derive(Default)]
pub struct Vocabulary {
    /// The words that the alphabet can spell, by script. The Latin ones are ASCII.
    pub known: BTreeMap<Script, WordLists>,
    /// The other Latin words that it can spell.
    pub accented: WordLists,
    /// Latin words with a letter that it lacks.
    pub partly_known: WordLists,
    /// Words of the scripts that it lacks.
    pub foreign: WordLists,
    /// For each small letter beyond ASCII, some known words that have it.
    pub with_letter: HashMap<char, Vec<String>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Known(Script),
    Accented,
    PartlyKnown,
    Foreign,
}

/// How many words are kept for each letter.
const EXAMPLES: usize = 1500;

impl Vocabulary {
    pub fn new(lists: Vec<Vec<String>>, charset: &Charset) -> Self {
        let mut vocabulary = Self::default();
        for mut list in lists {
            list.sort_by_cached_key(|word| word.chars().count());
            let (mut classes, total) = (BTreeMap::<_, Vec<_>>::new(), list.len());
            for word in list {
                let Some(script) = word.chars().filter_map(Script::of).max() else { continue };
                let is_known = word.chars().all(|letter| charset.in_any_case(letter).is_some());
                let class = match script {
                    Script::Latin if is_known && !word.is_ascii() => Class::Accented,
                    _ if is_known => Class::Known(script),
                    Script::Latin => Class::PartlyKnown,
                    _ if charset.letters.contains_key(&script) => continue,
                    _ => Class::Foreign,
                };
                classes.entry(class).or_default().push(word);
            }
            // A few stray words would get the share of a whole list.
            for (class, words) in classes.into_iter().filter(|(_, words)| 50 * words.len() >= total) {
                if matches!(class, Class::Known(_) | Class::Accented) {
                    vocabulary.index(&words);
                }
                let lists = match class {
                    Class::Known(script) => vocabulary.known.entry(script).or_default(),
                    Class::Accented => &mut vocabulary.accented,
                    Class::PartlyKnown => &mut vocabulary.partly_known,
                    Class::Foreign => &mut vocabulary.foreign,
                };
                lists.push(words);
            }
        }
        vocabulary
    }

    fn index(&mut self, words: &[String]) {
        for word in words {
            for letter in word.chars().filter(|letter| !letter.is_ascii()).flat_map(char::to_lowercase) {
                let examples = self.with_letter.entry(letter).or_default();
                examples.extend((examples.len() < EXAMPLES).then(|| word.clone()));
            }
        }
    }

    pub fn count(&self) -> usize {
        let all = self.known.values().chain([&self.accented, &self.partly_known, &self.foreign]);
        all.flat_map(WordLists::all).map(Vec::len).sum()
    }
}
