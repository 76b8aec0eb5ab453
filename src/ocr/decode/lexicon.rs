//! The likeliest entry of a list, by exact CTC score: a beam search with bounds, over the sorted entries as a trie.

use std::ops::Range;

use super::Columns;
use crate::engine::model::Alphabet;
use crate::error::{Error, Result};
use crate::text::push_tidy;

/// Bounds the search's depth.
const MAX_LENGTH: usize = 256;
/// A rival less likely than this share of the best no longer moves the confidence.
const LEAST_SHARE: f64 = 0.01;
/// The odds, beforehand, that the text is not in the list.
const UNLISTED: f64 = 1e-3;
/// The width of a first search, whose result bounds the second.
const NARROW: usize = 4;
/// The second search's width times the steps of the text, and its least width. They cap the time for a text that is
/// near no entry, where bounds rule little out.
const WORK: usize = 4096;
const MIN_WIDTH: usize = 24;

/// The only texts that a reader may give. Case plays no part in matching, and an entry comes out as written.
#[derive(Clone, Debug)]
pub struct Lexicon {
    /// Sorted by key.
    entries: Vec<Entry>,
    /// The classes of each entry, and a blank after each.
    keys: Vec<u16>,
    /// The entries as written, and a line feed after each.
    texts: String,
    /// The bits that a class takes in an entry's `head`.
    class_bits: usize,
    /// For each class, the class that stands for it in a key, and `None` for a letter or digit that no entry has.
    /// Punctuation that no entry has stands for blank.
    folded: Vec<Option<u16>>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The key's first classes, from the top bit down, which spare most look-ups in `keys`.
    head: u64,
    key_start: u32,
    text_start: u32,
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
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>, alphabet: &Alphabet) -> Result<Self> {
        let fold = |character: char| {
            let lower = character.to_lowercase().map(|lower| alphabet.class(lower)).find(|&class| class > 0);
            lower.unwrap_or_else(|| alphabet.class(character))
        };
        let (mut entries, mut keys, mut texts) = (Vec::new(), Vec::new(), String::new());
        // By code point, each character's class once it has been met.
        let mut known: Vec<Option<u16>> = Vec::new();
        let class_bits = alphabet.classes().bit_width() as usize;
        let offset =
            |length| u32::try_from(length).map_err(|_| Error::Input("the lexicon is over 4 GB".into()));
        for line in lines {
            let (key_start, text_start) = (keys.len(), texts.len());
            push_tidy(&mut texts, line);
            for character in texts[text_start..].chars() {
                if known.len() <= character as usize {
                    known.resize(character as usize + 1, None);
                }
                let class = *known[character as usize].get_or_insert_with(|| fold(character));
                keys.extend((class > 0).then_some(class));
            }
            let key = &keys[key_start..];
            if key.len() > MAX_LENGTH {
                return Err(Error::Input(format!(
                    "an entry has over {MAX_LENGTH} characters: put one on each line"
                )));
            }
            if !key.is_empty() {
                let places = (1..=64 / class_bits).zip(key);
                let head = places.map(|(place, &class)| u64::from(class) << (64 - place * class_bits)).sum();
                entries.push(Entry { head, key_start: offset(key_start)?, text_start: offset(text_start)? });
                keys.push(0);
                texts.push('\n');
            }
        }
        if entries.is_empty() {
            return Err(Error::Input("the lexicon has no entry that the model can spell".into()));
        }
        let key = |entry: &Entry| keys[entry.key_start as usize..].iter().take_while(|&&class| class > 0);
        entries.sort_unstable_by_key(|entry| entry.head);
        for same_head in entries.chunk_by_mut(|a, b| a.head == b.head) {
            same_head.sort_unstable_by(|a, b| key(a).cmp(key(b)).then(a.text_start.cmp(&b.text_start)));
        }
        let used = Vec::from_iter(known.into_iter().flatten());
        let stand_in = |class: u16| match alphabet.character(class) {
            Some(character) if used.contains(&fold(character)) => Some(fold(character)),
            Some(character) if character.is_alphanumeric() => None,
            _ => Some(0),
        };
        let folded = (0..alphabet.classes() as u16).map(stand_in).collect();
        Ok(Self { entries, keys, texts, class_bits, folded })
    }

    /// The likeliest entry for these `steps`, which were read as `seen`; `None` if none fits in them.
    pub(super) fn best(&self, columns: &Columns, steps: Range<usize>, seen: &str) -> Option<Match<'_>> {
        let width = (WORK / steps.len().max(1)).max(MIN_WIDTH);
        let mut search = Search::new(self, columns, steps);
        if !search.run(NARROW) {
            search.run(width);
        }
        let Search { best: (probability, same), total, .. } = search;
        // Entries that differ only in case tie, and the one nearest to what was seen wins.
        let texts = same.iter().filter_map(|entry| self.texts[entry.text_start as usize..].lines().next());
        Some(Match {
            text: texts.min_by_key(|text| strsim::levenshtein(text, seen))?,
            score: probability.ln(),
            confidence: (probability / (total.max(probability) + UNLISTED)) as f32,
        })
    }

    /// The class at this place in an entry's key, which is blank just past its end.
    fn class(&self, entry: &Entry, place: usize) -> u16 {
        match 64usize.checked_sub((place + 1) * self.class_bits) {
            Some(shift) => (entry.head >> shift & ((1 << self.class_bits) - 1)) as u16,
            None => self.keys[entry.key_start as usize + place],
        }
    }
}

struct Search<'a> {
    lexicon: &'a Lexicon,
    steps: usize,
    /// Probabilities by class, then step.
    table: Vec<f64>,
    /// For each step, the probability that the later ones give only classes that the entries have.
    rest: Vec<f64>,
    best: (f64, &'a [Entry]),
    /// Of the entries that were reached.
    total: f64,
}

/// A node of the trie.
struct Prefix<'a> {
    /// Those that start with it.
    entries: &'a [Entry],
    last_class: u16,
    /// Its parent's place in the beam.
    parent: usize,
    /// None of the entries is likelier than this.
    bound: f64,
}

impl<'a> Search<'a> {
    fn new(lexicon: &'a Lexicon, columns: &Columns, span: Range<usize>) -> Self {
        let steps = span.len();
        let (mut table, mut rest) = (vec![0.0; lexicon.folded.len() * steps], vec![0.0; steps]);
        for (at, step) in columns.steps().skip(span.start).take(steps).enumerate() {
            for (class, logarithm) in lexicon.folded.iter().zip(step) {
                let Some(class) = *class else { continue };
                let probability = f64::from(logarithm.max(-40.0).exp());
                table[usize::from(class) * steps + at] += probability;
                rest[at] += probability;
            }
        }
        rest.iter_mut().rfold(1.0, |later, step| later * std::mem::replace(step, later));
        Self { lexicon, steps, table, rest, best: (0.0, &[]), total: 0.0 }
    }

    /// Goes down the trie with this many prefixes of each length. Returns whether the result is certain: whether only
    /// those were dropped that are no rivals to the best.
    fn run(&mut self, width: usize) -> bool {
        let Self { lexicon, steps, .. } = *self;
        let row = |class: u16| &self.table[usize::from(class) * steps..][..steps];
        let (blank, stride) = (row(0), steps + 1);
        // For each prefix and number of steps, the probability of giving it and ending in a blank, and of giving it at all.
        let mut closed = vec![1.0; stride];
        (0..steps).for_each(|at| closed[at + 1] = closed[at] * blank[at]);
        let (mut any, mut next_closed, mut next_any) = (closed.clone(), Vec::new(), Vec::new());
        let mut beam = vec![Prefix { entries: &lexicon.entries, last_class: 0, parent: 0, bound: 1.0 }];
        let mut best_dropped = 0.0f64;
        self.total = 0.0;
        for depth in 0.. {
            // Only a blank lets a class follow itself.
            let before = |parent: usize, class: u16| {
                &(if beam[parent].last_class == class { &closed } else { &any })[parent * stride..][..steps]
            };
            let mut children = Vec::new();
            for (parent, Prefix { entries, .. }) in beam.iter().enumerate() {
                let mut entries: &'a [Entry] = entries;
                while let Some(class) = entries.first().map(|entry| lexicon.class(entry, depth)) {
                    let same;
                    (same, entries) = entries
                        .split_at(entries.partition_point(|entry| lexicon.class(entry, depth) == class));
                    if class == 0 {
                        let probability = any[parent * stride + steps];
                        self.total += probability;
                        if probability > self.best.0 {
                            self.best = (probability, same);
                        }
                        continue;
                    }
                    let starts = before(parent, class).iter().zip(row(class)).zip(&self.rest);
                    let bound = starts.fold(0.0f64, |sum, ((before, emitted), rest)| {
                        sum.algebraic_add(before * emitted * rest)
                    });
                    children.push(Prefix { entries: same, last_class: class, parent, bound });
                }
            }
            children.retain(|child| child.bound > LEAST_SHARE * self.best.0);
            if children.is_empty() {
                break;
            }
            if children.len() > width {
                let (_, dropped, _) =
                    children.select_nth_unstable_by(width, |a, b| b.bound.total_cmp(&a.bound));
                best_dropped = best_dropped.max(dropped.bound);
                children.truncate(width);
            }
            next_closed.resize(children.len() * stride, 0.0);
            next_any.resize(children.len() * stride, 0.0);
            let paths = next_closed.chunks_mut(stride).zip(next_any.chunks_mut(stride));
            for (child, (closed, any)) in children.iter().zip(paths) {
                let (before, emitted) = (before(child.parent, child.last_class), row(child.last_class));
                let (mut open, mut so_far) = (0.0, 0.0);
                (closed[0], any[0]) = (0.0, 0.0);
                for at in 0..steps {
                    open = (before[at] + open) * emitted[at];
                    closed[at + 1] = so_far * blank[at];
                    so_far = closed[at + 1] + open;
                    any[at + 1] = so_far;
                }
            }
            beam = children;
            (closed, next_closed, any, next_any) = (next_closed, closed, next_any, any);
        }
        best_dropped <= LEAST_SHARE * self.best.0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn alphabet(characters: &str) -> Alphabet {
        characters.to_owned().try_into().unwrap()
    }

    /// The probability of each text in a, b and c, by going through every path.
    fn spellings(columns: &Columns) -> HashMap<String, f64> {
        let mut sums = HashMap::new();
        for path in 0..1usize << (2 * columns.steps().len()) {
            let mut classes = Vec::from_iter((0..columns.steps().len()).map(|at| path >> (2 * at) & 3));
            let logarithm: f32 = columns.steps().zip(&classes).map(|(step, &class)| step[class]).sum();
            classes.dedup();
            let text = classes.iter().filter_map(|&class| "abc".chars().nth(class.checked_sub(1)?)).collect();
            *sums.entry(text).or_default() += f64::from(logarithm).exp();
        }
        sums
    }

    #[test]
    fn the_best_entry_is_the_one_whose_paths_sum_highest() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..60 {
            let columns = Columns::from_logits((0..6 * 4).map(|_| rng.random_range(0.0..6.0)).collect(), 4);
            let (count, sums) = (rng.random_range(1..60), spellings(&columns));
            let mut entry = || (0..rng.random_range(1..8)).map(|_| rng.random_range('a'..='c')).collect();
            let entries: Vec<String> = (0..count).map(|_| entry()).collect();
            let lexicon = Lexicon::new(entries.iter().map(String::as_str), &alphabet("abc")).unwrap();
            let scored = entries.iter().filter_map(|entry| Some((&**entry, sums.get(entry)?.ln())));
            let (expected, found) =
                (scored.max_by(|a, b| a.1.total_cmp(&b.1)), lexicon.best(&columns, 0..6, ""));
            assert_eq!(found.as_ref().map(|found| found.text), expected.map(|(text, _)| text));
            assert!(found.zip(expected).is_none_or(|(found, (_, score))| (found.score - score).abs() < 1e-4));
        }
    }

    #[test]
    fn a_long_entry_is_found_among_many_despite_a_wrong_first_letter() {
        let (rng, letters) =
            (&mut Xoshiro256PlusPlus::seed_from_u64(1), alphabet(&String::from_iter('a'..='z')));
        let mut entries: Vec<String> = (0..50_000)
            .map(|_| (0..rng.random_range(3..12)).map(|_| rng.random_range('a'..='z')).collect())
            .collect();
        entries.extend(["internationalised", "Internationalisation", "international"].map(String::from));
        let lexicon = Lexicon::new(entries.iter().map(String::as_str), &letters).unwrap();
        let path = "lnternationalisation".chars().flat_map(|letter| [letters.class(letter), 0]);
        let logits = path.flat_map(|shown| (0..27).map(move |class| if class == shown { 12.0 } else { 0.0 }));
        let columns = Columns::from_logits(logits.collect(), 27);
        assert_eq!(lexicon.best(&columns, 0..40, "").unwrap().text, "Internationalisation");
    }
}
