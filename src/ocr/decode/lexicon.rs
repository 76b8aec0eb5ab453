//! The likeliest entry of a list, by exact CTC score: branch and bound over the sorted entries as a trie.

use std::ops::Range;

use super::Columns;
use crate::engine::model::Alphabet;
use crate::error::{Error, Result};

/// Bounds the search's depth.
const MAX_LENGTH: usize = 256;
/// A rival less likely than this share of the best no longer moves the confidence.
const LEAST_SHARE: f64 = 0.01;
/// The odds, beforehand, that the text is not in the list.
const UNLISTED: f64 = 1e-3;

/// The only texts that a reader may give. Case plays no part in matching, and an entry comes out as written.
#[derive(Clone, Debug)]
pub struct Lexicon {
    /// Sorted by key.
    entries: Vec<Entry>,
    /// For each class, the class that stands for it in a key. Punctuation that no entry has stands for blank.
    folded: Vec<u16>,
}

#[derive(Clone, Debug)]
struct Entry {
    key: Vec<u16>,
    text: String,
}

/// An entry, and how well it fits.
pub(super) struct Match<'a> {
    pub text: &'a str,
    /// The logarithm of its probability.
    pub score: f64,
    pub confidence: f32,
}

impl Lexicon {
    /// Entries are [tidied](crate::text::tidy), and may have several words, up to 256 characters. Characters that the alphabet
    /// lacks are passed over in matching.
    pub fn new<'a>(entries: impl IntoIterator<Item = &'a str>, alphabet: &Alphabet) -> Result<Self> {
        let characters = || (0..alphabet.classes() as u16).map(|class| alphabet.character(class));
        let lower = |character: char| {
            character.to_lowercase().map(|lower| alphabet.class(lower)).find(|&class| class > 0)
        };
        let mut folded: Vec<_> = (0..)
            .zip(characters())
            .map(|(class, character)| character.and_then(lower).unwrap_or(class))
            .collect();
        let mut used: Vec<_> =
            characters().map(|character| character.is_some_and(char::is_alphanumeric)).collect();
        let mut all = Vec::new();
        for text in entries.into_iter().map(crate::text::tidy) {
            let key = text.chars().map(|character| folded[usize::from(alphabet.class(character))]);
            let key: Vec<_> =
                key.filter(|&class| class > 0).inspect(|&class| used[usize::from(class)] = true).collect();
            if key.len() > MAX_LENGTH {
                return Err(Error::Input(format!(
                    "an entry has over {MAX_LENGTH} characters: put one on each line"
                )));
            }
            all.extend((!key.is_empty()).then_some(Entry { key, text }));
        }
        if all.is_empty() {
            return Err(Error::Input("the lexicon has no entry that the model can spell".into()));
        }
        all.sort_by(|a, b| a.key.cmp(&b.key));
        folded.iter_mut().for_each(|class| *class *= u16::from(used[usize::from(*class)]));
        Ok(Self { entries: all, folded })
    }

    /// The likeliest entry for these `steps`, which were read as `seen`; `None` if none fits in them.
    pub(super) fn best(&self, columns: &Columns, steps: Range<usize>, seen: &str) -> Option<Match<'_>> {
        let count = steps.len();
        let mut table = vec![0.0; self.folded.len() * count];
        for (at, step) in columns.steps().skip(steps.start).take(count).enumerate() {
            for (&class, logarithm) in self.folded.iter().zip(step) {
                table[usize::from(class) * count + at] += f64::from(logarithm.max(-40.0).exp());
            }
        }
        let mut search = Search { table: &table, best: (0.0, &[]), total: 0.0 };
        let mut empty = vec![[1.0, 0.0]; count + 1];
        (0..count).for_each(|at| empty[at + 1][0] = empty[at][0] * table[at]);
        search.visit(&self.entries, 0, &empty);
        let Search { best: (probability, same), total, .. } = search;
        // Entries that differ only in case tie, and the one nearest to what was seen wins.
        let entry = same.iter().min_by_key(|entry| strsim::levenshtein(&entry.text, seen))?;
        Some(Match {
            text: &entry.text,
            score: probability.ln(),
            confidence: (probability / (total + UNLISTED)) as f32,
        })
    }
}

struct Search<'a, 'b> {
    /// By class, then step.
    table: &'b [f64],
    best: (f64, &'a [Entry]),
    /// Of the entries that were reached.
    total: f64,
}

impl<'a> Search<'a, '_> {
    /// `entries` share their first `depth` classes. `paths` has, for each number of steps, the probability of
    /// giving those classes and ending in a blank, and of ending in the last of them.
    fn visit(&mut self, entries: &'a [Entry], depth: usize, paths: &[[f64; 2]]) {
        let count = paths.len() - 1;
        let (ended, mut rest) = entries.split_at(entries.partition_point(|entry| entry.key.len() == depth));
        if !ended.is_empty() {
            let probability = paths[count][0] + paths[count][1];
            self.total += probability;
            if probability > self.best.0 {
                self.best = (probability, ended);
            }
        }
        let last = depth.checked_sub(1).map(|at| entries[0].key[at]);
        let table = self.table;
        // The probability that the next class starts at each step.
        let starts = |class: u16| {
            let emitted = &table[usize::from(class) * count..][..count];
            let before = paths
                .iter()
                .map(move |&[closed, open]| if last == Some(class) { closed } else { closed + open });
            before.zip(emitted).map(|(before, &emitted)| (before * emitted, emitted))
        };
        let mut children = Vec::new();
        while let Some(class) = rest.first().map(|entry| entry.key[depth]) {
            let child;
            (child, rest) = rest.split_at(rest.partition_point(|entry| entry.key[depth] == class));
            children.push((starts(class).map(|(start, _)| start).sum::<f64>(), class, child));
        }
        children.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut longer = vec![[0.0; 2]; count + 1];
        for (bound, class, child) in children {
            if bound <= LEAST_SHARE * self.best.0 {
                break;
            }
            for (at, (start, emitted)) in starts(class).enumerate() {
                let [closed, open] = longer[at];
                longer[at + 1] = [(closed + open) * table[at], start + open * emitted];
            }
            self.visit(child, depth + 1, &longer);
        }
    }
}
