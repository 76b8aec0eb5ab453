//! A reader's language prior: how common a word is, and how likely its runs of three letters are.

use std::collections::BTreeMap;

/// The letters a to z, after a word's edge.
const SYMBOLS: usize = 27;
/// A surprise is stored in this many steps a nat.
const STEPS: f32 = 16.0;
/// The low bits of a slot: how rare its word is, from 1. The rest is a fingerprint, and 0 is an empty slot.
const RARITY_BITS: u32 = 4;
/// A word lies within this many slots of where its hash points.
const PROBES: usize = 16;

/// Statistics of word lists. The words themselves are not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prior {
    /// A hash table with linear probing.
    pub(super) words: Vec<u16>,
    /// The surprise of each symbol after each two.
    pub(super) trigrams: Vec<u8>,
}

/// Where Unicode's Latin letters end, but for its Vietnamese ones.
const LAST_LATIN: char = '\u{24f}';

/// A word of letters as the prior keeps it: in lower case and, if it is Latin, without accents.
fn key(word: &str) -> Option<String> {
    let is_latin = word.chars().all(|letter| letter <= LAST_LATIN);
    (!word.is_empty() && word.chars().all(char::is_alphabetic))
        .then(|| if is_latin { deunicode::deunicode(word).to_ascii_lowercase() } else { word.to_lowercase() })
}

/// Each run of three symbols in a key, as an index, if it has only the letters a to z.
fn trigrams(key: &str) -> Option<impl Iterator<Item = usize>> {
    let symbols = key.bytes().map(|letter| usize::from(letter - b'a') + 1).chain([0]);
    let runs = symbols.scan(0, |run, symbol| {
        *run = *run % (SYMBOLS * SYMBOLS) * SYMBOLS + symbol;
        Some(*run)
    });
    key.bytes().all(|letter| letter.is_ascii_lowercase()).then_some(runs)
}

/// The slots to look in, and the fingerprint, from 64-bit FNV-1a of a key.
fn hash(key: &str, slots: usize) -> (impl Iterator<Item = usize> + use<>, u16) {
    let mix = |hash: u64, letter: u8| (hash ^ u64::from(letter)).wrapping_mul(0x100_0000_01b3);
    let hash = key.bytes().fold(0xcbf2_9ce4_8422_2325, mix);
    (
        (0..PROBES).map(move |probe| ((hash >> 12) as u32 as usize % slots + probe) % slots),
        (hash as u16) << RARITY_BITS,
    )
}

impl Prior {
    pub(super) const TRIGRAMS: usize = SYMBOLS.pow(3);

    /// Learns from lists that are drawn from equally often, so that a short list's words are common.
    pub fn learn(lists: &[Vec<String>]) -> Self {
        let mut shares = BTreeMap::<_, f32>::new();
        for list in lists {
            for key in list.iter().filter_map(|word| key(word)) {
                *shares.entry(key).or_default() += 1.0 / (list.len() * lists.len()) as f32;
            }
        }
        let (mut words, mut counts) = (vec![0; 2 * shares.len() + 1], vec![0.0; Self::TRIGRAMS]);
        for (word, share) in &shares {
            let (mut slots, fingerprint) = hash(word, words.len());
            if let Some(slot) = slots.find(|&slot| words[slot] == 0) {
                words[slot] = fingerprint | (-share.ln()).round().clamp(1.0, 15.0) as u16;
            }
            trigrams(word).into_iter().flatten().for_each(|run| counts[run] += share * shares.len() as f32);
        }
        let surprises = |counts: &[f32]| -> Vec<u8> {
            let total = counts.iter().sum::<f32>() + SYMBOLS as f32;
            counts.iter().map(|count| (STEPS * (total / (count + 1.0)).ln()).round() as u8).collect()
        };
        Self { words, trigrams: counts.chunks(SYMBOLS).flat_map(surprises).collect() }
    }

    /// For a listed word, in any case: minus the logarithm of its share of all words, to the nearest nat.
    pub fn rarity(&self, word: &str) -> Option<f32> {
        let (slots, fingerprint) = hash(&key(word)?, self.words.len());
        let mut entries = slots.map(|slot| self.words[slot]).take_while(|&entry| entry != 0);
        entries
            .find(|entry| entry >> RARITY_BITS << RARITY_BITS == fingerprint)
            .map(|entry| f32::from(entry - fingerprint))
    }

    /// For a word of Latin letters: minus the logarithm of the probability of its letters and its end.
    pub fn surprise(&self, word: &str) -> Option<f32> {
        Some(trigrams(&key(word)?)?.map(|run| f32::from(self.trigrams[run])).sum::<f32>() / STEPS)
    }
}
