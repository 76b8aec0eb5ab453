//! From a line's columns to its words, under the language prior or the user's rules.

use std::ops::Range;

use super::beam::Beam;
use super::{Columns, Emission, Lexicon, Rules, language};
use crate::engine::model::{Alphabet, Model, Prior};

/// A class less likely than this at a step is not tried there.
const MIN_LOG_PROBABILITY: f32 = -7.0;
/// How far a word reaches beyond its first and last emissions: in pitches, or for a lone character in steps.
const REACH: f32 = 0.7;
const LONE_REACH: f32 = 3.0;
/// A word with a character that the alphabet lacks is at most this sure.
const PARTLY_UNKNOWN: f32 = 0.3;
/// A confidence is multiplied by the picture's own odds for the spelling, against its likeliest, to this power:
/// what the prior has rescued may be a code.
const RESCUE_DOUBT: f32 = 0.1;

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
    let probability = |emission: &Emission| {
        let steps = columns.steps().skip(emission.steps.start).take(emission.steps.len());
        1.0 - steps.map(|step| 1.0 - step[usize::from(emission.class)].exp()).product::<f32>()
    };
    // How sure it is that a word is in an unknown script, some of whose letters may look Latin.
    let foreign = |run: &[Emission]| {
        let marks = || run.iter().filter(|emission| emission.class == unknown);
        // In `₹45` only the sign is unknown.
        let is_digit = |emission: &Emission| alphabet.character(emission.class).is_some_and(char::is_numeric);
        (3 * marks().count() >= run.len()
            && marks().count() > run.iter().filter(|emission| is_digit(emission)).count())
        .then(|| (2.0 * marks().map(probability).sum::<f32>() / run.len() as f32).min(1.0))
    };
    let is_wanted =
        |run: &&[Emission]| !run.is_empty() && (rules.lexicon.is_none() || foreign(run).is_none());
    let runs: Vec<_> = path.split(|emission| emission.class == space).filter(is_wanted).collect();
    // The spaces on either side of a word. Its steps reach to them.
    let spaces = |run: &[Emission]| {
        let (start, end) = (run[0].steps.start, run[run.len() - 1].steps.end);
        let before = path[..path.partition_point(|other| other.steps.start < start)].last();
        let after = path.get(path.partition_point(|other| other.steps.start < end));
        [before, after]
    };
    let span = |run: &[Emission]| {
        let [before, after] = spaces(run);
        before.map_or(0, |other| other.steps.end)..after.map_or(count, |other| other.steps.start)
    };
    let read = |run: &&[Emission]| {
        let (span, emitting) = (span(run), run[0].steps.start..run[run.len() - 1].steps.end);
        let (text, confidence) = match foreign(run) {
            Some(confidence) => (Alphabet::UNKNOWN.into(), confidence),
            None => spell(&columns, model, span.clone(), emitting.clone()),
        };
        // Without a doubtful space, it would be part of a longer word.
        let is_inside = |space: &&Emission| Some(*space) != path.first() && Some(*space) != path.last();
        let confidence = confidence
            * spaces(run).into_iter().flatten().filter(is_inside).map(probability).product::<f32>();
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
    let space = alphabet.class(' ');
    let (mut beam, mut likely) = (Beam::new(), Vec::new());
    for (at, step) in columns.steps().enumerate().take(span.end).skip(span.start) {
        let gap = if space > 0 && !emitting.contains(&at) { step[usize::from(space)].exp() } else { 0.0 };
        let classes = (0..)
            .zip(step)
            .filter(|&(class, &logarithm)| logarithm > MIN_LOG_PROBABILITY && ![0, space].contains(&class));
        likely.clear();
        likely.extend(classes.map(|(class, logarithm)| (class, logarithm.exp())));
        beam.step(step[0].exp() + gap, &likely, |_, _| true);
    }
    let spell =
        |classes: Vec<u16>| classes.into_iter().filter_map(|class| alphabet.character(class)).collect();
    let spellings: Vec<(String, f32)> = beam
        .spellings()
        .map(|(classes, share)| (spell(classes), (beam.scale() * f64::from(share)) as f32))
        .collect();
    choose(spellings, model.prior.as_ref())
}

/// Of spellings with their probabilities by the picture alone, the best under the prior, and its confidence.
fn choose(spellings: Vec<(String, f32)>, prior: Option<&Prior>) -> (String, f32) {
    let probabilities = || spellings.iter().map(|&(_, probability)| probability);
    let (covered, likeliest) =
        (probabilities().sum::<f32>(), probabilities().fold(f32::MIN_POSITIVE, f32::max));
    let say = language::say(likeliest);
    let weigh = |(text, probability): &(String, f32)| {
        probability / likeliest * prior.map_or(0.0, |prior| say * language::plausibility(prior, text)).exp()
    };
    let weights: Vec<_> = spellings.iter().map(weigh).collect();
    let all = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    let best = spellings.into_iter().zip(weights).max_by(|a, b| a.1.total_cmp(&b.1));
    let Some(((text, probability), weight)) = best else { return Default::default() };
    let most = if text.contains(Alphabet::UNKNOWN) { PARTLY_UNKNOWN } else { 1.0 };
    (text, (covered * weight / all * (probability / likeliest).powf(RESCUE_DOUBT)).min(most))
}

/// A text's letters, in lower case, and its digits.
pub(crate) fn alphanumerics(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(spellings: [(&str, f32); 2]) -> (String, f32) {
        let prior = Prior::learn(&[["boss", "cafe", "москва"].map(String::from).into()]);
        choose(spellings.map(|(text, probability)| (text.into(), probability)).into(), Some(&prior))
    }

    #[test]
    fn the_prior_settles_a_doubtful_picture_and_never_a_clear_one() {
        assert_eq!(chosen([("B0SS", 0.6), ("BOSS", 0.4)]).0, "BOSS");
        assert_eq!(chosen([("B0SS", 0.9), ("BOSS", 0.1)]).0, "B0SS");
        assert!(chosen([("B0SS", 0.98), ("BOSS", 0.02)]).1 > 0.95);
    }

    #[test]
    fn the_prior_keeps_accents_and_knows_other_scripts() {
        assert_eq!(chosen([("café", 0.7), ("cafe", 0.3)]).0, "café");
        assert_eq!(chosen([("Мосвка", 0.6), ("Москва", 0.4)]).0, "Москва");
    }

    #[test]
    fn a_doubtful_sign_point_or_case_makes_the_word_doubtful() {
        for rivals in [["-94.0", "94.0"], ["$4.50", "$450"], ["SOS", "sos"]] {
            assert!(chosen([(rivals[0], 0.6), (rivals[1], 0.4)]).1 < 0.7, "{rivals:?}");
        }
        assert!(chosen([("\u{fffd}450", 0.99), ("450", 0.01)]).1 < 0.5);
    }
}
