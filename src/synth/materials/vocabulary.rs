//! Word lists, sorted by what an alphabet makes of them.

use std::collections::{BTreeMap, HashMap};

use super::charset::{Charset, Script};
use crate::synth::Rng;

/// Lists of words, each with its shortest first. Each gets an equal share of the draws, so a short list of
/// common words makes them common.
#[derive(Default)]
pub struct WordLists(pub Vec<Vec<String>>);

impl WordLists {
    /// A word of about this length, unless there are no lists.
    pub fn pick(&self, length: usize, rng: &mut Rng) -> Option<&str> {
        (!self.0.is_empty()).then(|| self.pick_from(rng.below(self.0.len()), length, rng))
    }

    pub fn pick_from(&self, list: usize, length: usize, rng: &mut Rng) -> &str {
        let list = &self.0[list];
        let shorter = |length: usize| list.partition_point(|word| word.chars().count() < length);
        let start = shorter(length).min(list.len().saturating_sub(8));
        let end = shorter(length + 1).max(start + 8).min(list.len());
        rng.pick(&list[start..end]).as_str()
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
                lists.0.push(words);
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
        all.flat_map(|lists| &lists.0).map(Vec::len).sum()
    }
}
