//! From a line's columns to its words, under the language prior or the user's rules.

use std::ops::Range;

use super::beam::Beam;
use super::{Columns, Emission, Lexicon, Rules};
use crate::engine::model::{Alphabet, Model, Prior};

/// A class less likely than this at a step is not tried there.
const MIN_LOG_PROBABILITY: f32 = -7.0;
/// How far a word reaches beyond its first and last emissions: in pitches, or for a lone character in steps.
const REACH: f32 = 0.7;
const LONE_REACH: f32 = 3.0;

/// The prior's weights, in nats. They were chosen on the dev sets.
mod weight {
    /// For each character: CTC drops a doubtful letter more often than it adds one.
    pub const LENGTH: f32 = 0.3;
    /// For each nat by which a word's letters are less surprising than `USUAL_SURPRISE` a letter.
    pub const SURPRISE: f32 = 0.25;
    pub const USUAL_SURPRISE: f32 = 2.6;
    /// For a listed word, and for each nat by which it is common.
    pub const LISTED: f32 = 3.0;
    pub const COMMON: f32 = 0.4;
    /// The rarity under which a word is common, and the most by which it can be.
    pub const RARE: f32 = 12.0;
    pub const MAX_COMMONNESS: f32 = 4.0;
    /// The least for unlikely letters, and for letters among digits.
    pub const CODE: f32 = -1.5;
    pub const NUMBER: f32 = 0.5;
    /// For accents or punctuation inside a word.
    pub const MARKED: f32 = -0.5;
    pub const MIXED_CASE: f32 = -1.0;
}

/// A word of a line.
#[derive(Clone, Debug, PartialEq)]
pub struct DecodedWord {
    /// Its characters.
    pub text: String,
    /// 0 to 1.
    pub confidence: f32,
    /// Where it starts and ends, as shares of the line's length.
    pub extent: Range<f32>,
}

/// The words of a line, left to right. One in an unknown script has the text [`Alphabet::UNKNOWN`].
pub fn words(mut columns: Columns, model: &Model, rules: &Rules) -> Vec<DecodedWord> {
    if let Some(allowed) = &rules.allowed {
        columns.restrict(allowed);
    }
    let (alphabet, count) = (model.alphabet(), columns.steps().len());
    let (path, space) = (columns.best_path(), alphabet.class(' '));
    let unknown = alphabet.class(Alphabet::UNKNOWN);
    // How sure it is that a word is in an unknown script, some of whose letters may look Latin.
    let foreign = |run: &[Emission]| {
        let marks = || run.iter().filter(|emission| emission.class == unknown);
        let probability = |emission: &Emission| {
            columns.steps().nth(emission.steps.start).map_or(0.0, |step| step[usize::from(unknown)].exp())
        };
        (3 * marks().count() >= run.len())
            .then(|| (2.0 * marks().map(probability).sum::<f32>() / run.len() as f32).min(1.0))
    };
    let is_wanted =
        |run: &&[Emission]| !run.is_empty() && (rules.lexicon.is_none() || foreign(run).is_none());
    let runs: Vec<_> = path.split(|emission| emission.class == space).filter(is_wanted).collect();
    // A word's steps reach to the spaces on either side of it.
    let span = |run: &[Emission]| {
        let (start, end) = (run[0].steps.start, run[run.len() - 1].steps.end);
        let before = path[..path.partition_point(|other| other.steps.start < start)].last();
        let after = path.get(path.partition_point(|other| other.steps.start < end));
        before.map_or(0, |other| other.steps.end)..after.map_or(count, |other| other.steps.start)
    };
    let read = |run: &&[Emission]| {
        let (span, emitting) = (span(run), run[0].steps.start..run[run.len() - 1].steps.end);
        let (text, confidence) = match foreign(run) {
            Some(confidence) => (Alphabet::UNKNOWN.into(), confidence),
            None => spell(&columns, model, span.clone(), emitting.clone()),
        };
        // A character is emitted near its middle.
        let reach =
            if run.len() > 1 { REACH * emitting.len() as f32 / (run.len() - 1) as f32 } else { LONE_REACH };
        let (start, end) = (
            (emitting.start as f32 - reach).max(span.start as f32),
            (emitting.end as f32 + reach).min(span.end as f32),
        );
        DecodedWord { text, confidence, extent: start / count as f32..end / count as f32 }
    };
    let mut words: Vec<_> = runs.iter().map(read).collect();
    if let Some(lexicon) = &rules.lexicon {
        return listed(lexicon, &columns, words, runs.iter().map(|run| span(run)));
    }
    words.retain(|word| !word.text.is_empty());
    words
}

/// The likelier of one entry for the whole line and an entry for each word.
fn listed(
    lexicon: &Lexicon,
    columns: &Columns,
    words: Vec<DecodedWord>,
    rooms: impl Iterator<Item = Range<usize>>,
) -> Vec<DecodedWord> {
    let Some((first, last)) = words.first().zip(words.last()) else { return words };
    let fit = |seen: &str, steps, extent| {
        let found = lexicon.best(columns, steps, seen)?;
        Some((
            vec![DecodedWord { text: found.text.into(), confidence: found.confidence, extent }],
            found.score,
        ))
    };
    let seen = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let whole = fit(&seen, 0..columns.steps().len(), first.extent.start..last.extent.end);
    let each = words
        .iter()
        .zip(rooms)
        .filter(|_| words.len() > 1)
        .map(|(word, span)| fit(&word.text, span, word.extent.clone()));
    let each = each.reduce(|a, b| a.zip(b).map(|(a, b)| ([a.0, b.0].concat(), a.1 + b.1))).flatten();
    whole.into_iter().chain(each).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Vec::new(), |(words, _)| words)
}

/// The best spelling of the word in `span`, whose characters are emitted within `emitting`, and its confidence.
fn spell(columns: &Columns, model: &Model, span: Range<usize>, emitting: Range<usize>) -> (String, f32) {
    let alphabet = model.alphabet();
    let [space, unknown] = [' ', Alphabet::UNKNOWN].map(|character| alphabet.class(character));
    let (mut beam, mut likely) = (Beam::new(), Vec::new());
    for (at, step) in columns.steps().enumerate().take(span.end).skip(span.start) {
        let gap = if space > 0 && !emitting.contains(&at) { step[usize::from(space)].exp() } else { 0.0 };
        let classes = (0..).zip(step).filter(|&(class, &logarithm)| {
            logarithm > MIN_LOG_PROBABILITY && ![0, space, unknown].contains(&class)
        });
        likely.clear();
        likely.extend(classes.map(|(class, logarithm)| (class, logarithm.exp())));
        beam.step(step[0].exp() + gap, &likely, |_, _| true);
    }
    let (mut covered, mut weighed) = (0.0, Vec::new());
    for (classes, probability) in beam.spellings() {
        let text: String = classes.into_iter().filter_map(|class| alphabet.character(class)).collect();
        let bonus = model.prior.as_ref().map_or(0.0, |prior| plausibility(prior, &text));
        covered += beam.scale() * f64::from(probability);
        weighed.push((probability * bonus.exp(), text));
    }
    let Some((_, best)) = weighed.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Default::default();
    };
    let agreeing: f32 = weighed
        .iter()
        .filter(|(_, text)| alphanumerics(text).eq(alphanumerics(best)))
        .map(|(weight, _)| weight)
        .sum();
    let all: f32 = weighed.iter().map(|(weight, _)| weight).sum();
    (best.clone(), (covered as f32 * agreeing / all).min(1.0))
}

/// A text's letters, in lower case, and its digits: what a confidence is about.
pub(crate) fn alphanumerics(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// In nats, how much to favour a spelling. The range is narrow, so that a clearly printed code is never
/// turned into a word.
fn plausibility(prior: &Prior, text: &str) -> f32 {
    let core = text.trim_matches(|character: char| !character.is_alphanumeric());
    let core = core.strip_suffix("'s").or(core.strip_suffix("'S")).unwrap_or(core);
    let has = |kind: fn(char) -> bool| core.chars().any(kind);
    let spelling = match prior.surprise(core) {
        Some(surprise) => {
            let letters = weight::SURPRISE * (weight::USUAL_SURPRISE * (core.len() + 1) as f32 - surprise);
            let listed = |rarity: f32| {
                weight::LISTED + weight::COMMON * (weight::RARE - rarity).clamp(0.0, weight::MAX_COMMONNESS)
            };
            letters.clamp(weight::CODE, 1.0)
                + prior.rarity(core).filter(|_| core.len() > 2).map_or(0.0, listed)
        }
        None if !has(char::is_alphabetic) => weight::NUMBER,
        None if has(char::is_numeric) => weight::CODE,
        None => weight::MARKED,
    };
    let is_mixed = has(char::is_lowercase) && core.chars().skip(1).any(char::is_uppercase);
    spelling
        + weight::LENGTH * core.chars().take(100).count() as f32
        + if is_mixed { weight::MIXED_CASE } else { 0.0 }
}
