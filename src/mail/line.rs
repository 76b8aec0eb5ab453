//! The postcodes that a line may hold: a beam search over its columns, confined to a country's patterns.

use std::ops::Range;

use super::conventions::{CONVENTIONS, Country, key};
use crate::engine::model::Alphabet;
use crate::ocr::decode::{Beam, Columns};

/// A character less likely than this at a step is not tried there.
const LEAST_PROBABILITY: f32 = 3e-4;
/// A reading may have this many characters more or fewer than the code that is sought in it.
const SLACK: usize = 2;

/// A postcode that a line may hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CodeCandidate {
    pub code: String,
    /// That the columns in its place spell it.
    pub probability: f32,
    /// Whether one of the country's regions comes just before it, or its name just after.
    pub is_marked: bool,
}

/// A line of an address, as a reader saw it.
pub(crate) struct AddressLine {
    /// The likeliest path.
    pub text: String,
    /// The mean probability of its characters.
    pub confidence: f32,
    /// Its words as keys. One that starts with several letters is split where digits follow them.
    pub words: Vec<String>,
    /// The steps at which each word is emitted.
    extents: Vec<Range<usize>>,
    /// For each step, the probability of a blank or a separator, and the likely characters, folded.
    steps: Vec<(f32, Vec<(u16, f32)>)>,
}

/// One character for all that look alike. A pattern says which of them is meant.
fn folded(character: char) -> u16 {
    match character {
        'O' | 'o' => '0' as u16,
        'I' | 'l' | '|' => '1' as u16,
        _ => character.to_ascii_uppercase() as u16,
    }
}

impl AddressLine {
    pub fn new(columns: &Columns, alphabet: &Alphabet) -> Self {
        let is_separator = |character: char| " -.,:'_".contains(character);
        let step = |step: &[f32]| {
            let (mut blank, mut likely) = (0.0, Vec::<(u16, f32)>::new());
            for (class, logarithm) in
                (0..).zip(step).filter(|(_, logarithm)| **logarithm > LEAST_PROBABILITY.ln())
            {
                let character =
                    alphabet.character(class).filter(|&character| !is_separator(character)).map(folded);
                match (character, likely.iter_mut().find(|(known, _)| Some(*known) == character)) {
                    (None, _) => blank += logarithm.exp(),
                    (_, Some((_, total))) => *total += logarithm.exp(),
                    (Some(character), None) => likely.push((character, logarithm.exp())),
                }
            }
            (blank, likely)
        };
        let (mut text, mut total, mut words) = (String::new(), 0.0, Vec::<(String, Range<usize>)>::new());
        for emission in columns.best_path() {
            let Some(character) = alphabet.character(emission.class) else { continue };
            let emitting = columns.steps().skip(emission.steps.start).take(emission.steps.len());
            total += emitting.map(|step| step[usize::from(emission.class)].exp()).fold(0.0, f32::max);
            let goes_on = |word: &str| {
                !(character.is_ascii_digit() && word.len() > 2 && word.chars().all(char::is_alphabetic))
            };
            match words.last_mut().filter(|(word, _)| text.ends_with(char::is_alphanumeric) && goes_on(word))
            {
                _ if !character.is_alphanumeric() && character != '#' => {}
                Some((word, extent)) if character != '#' => {
                    (*word, extent.end) = (format!("{word}{character}"), emission.steps.end)
                }
                _ => words
                    .push((if character == '#' { "no".into() } else { character.into() }, emission.steps)),
            }
            text.push(character);
        }
        let (words, extents) = words.into_iter().map(|(word, extent)| (key(&word), extent)).unzip();
        let confidence = total / text.chars().count().max(1) as f32;
        Self {
            text: text.trim().into(),
            confidence,
            words,
            extents,
            steps: columns.steps().map(step).collect(),
        }
    }

    /// The codes that may stand where this country's do: at the line's end, or at its start before a town.
    pub fn candidates(&self, country: &Country) -> Vec<CodeCandidate> {
        let (words, mut found) = (&self.words[..], Vec::<CodeCandidate>::new());
        let named = country.names.end(words).unwrap_or(0);
        let count = words.len() - named;
        let first = usize::from(country.regions.start(&words[..count.min(1)]));
        let is_town =
            |end: &usize| words[*end..count].concat().chars().filter(char::is_ascii_alphabetic).count() > 1;
        let spans: Vec<_> = match country.leads {
            true => (first + 1..count).filter(is_town).map(|end| first..end).collect(),
            false => (0..count).map(|start| start..count).collect(),
        };
        for span in spans {
            let (before, seen) = (&words[..span.start], words[span.clone()].concat());
            let is_marked = named > 0 || country.regions.end(before).is_some();
            let is_number = |word: &String| word.bytes().all(|character| character.is_ascii_digit());
            // It would be part of a longer number, or the number of something else.
            let is_cut = before.last().is_some_and(is_number) || words.get(span.end).is_some_and(is_number);
            let is_numbered =
                CONVENTIONS.numbered.end(before).is_some() && country.regions.end(before).is_none();
            if is_numbered
                || (is_cut && is_number(&seen))
                || !seen.contains(|character: char| character.is_ascii_digit())
            {
                continue;
            }
            let steps = span.start.checked_sub(1).map_or(0, |last| self.extents[last].end)
                ..self.extents.get(span.end).map_or(self.steps.len(), |next| next.start);
            // A state's two letters often touch the digits after them.
            let touches = |region: &&String| {
                region.len() == 2 && region.chars().map(folded).eq(seen.chars().take(2).map(folded))
            };
            let region = country
                .regions
                .0
                .iter()
                .find(touches)
                .filter(|_| words[span.start].len() > 4 && !country.leads);
            for pattern in &country.patterns {
                let sets = Vec::from_iter(
                    pattern.chars().filter_map(|character| country.sets.get(&character).map(String::as_str)),
                );
                let letters = region
                    .filter(|_| sets[0].starts_with('0'))
                    .map_or(Vec::new(), |both| vec![&both[..1], &both[1..]]);
                if (letters.len() + sets.len()).abs_diff(seen.len()) <= SLACK {
                    for (spelling, probability) in self.search(steps.clone(), &[&letters[..], &sets].concat())
                    {
                        let mut characters = spelling.chars().skip(letters.len());
                        let written = |symbol: char| {
                            if country.sets.contains_key(&symbol) { characters.next() } else { Some(symbol) }
                        };
                        let code = pattern.chars().filter_map(written).collect();
                        found.push(CodeCandidate {
                            code,
                            probability,
                            is_marked: is_marked || !letters.is_empty(),
                        });
                    }
                }
            }
        }
        found.sort_by(|a, b| a.code.cmp(&b.code).then(b.probability.total_cmp(&a.probability)));
        found.dedup_by(|later, earlier| later.code == earlier.code);
        found
    }

    /// The spellings of these steps that take one character from each of the `sets`, with their probabilities.
    fn search(&self, steps: Range<usize>, sets: &[&str]) -> Vec<(String, f32)> {
        let meant =
            |place: usize, class: u16| sets.get(place)?.chars().find(|&symbol| folded(symbol) == class);
        let mut beam = Beam::new();
        for (blank, likely) in &self.steps[steps] {
            beam.step(*blank, likely, |place, class| meant(place, class).is_some());
        }
        let whole = beam.spellings().filter(|(classes, _)| classes.len() == sets.len());
        let spell = |(classes, share): (Vec<u16>, f32)| {
            (
                classes.into_iter().enumerate().filter_map(|(place, class)| meant(place, class)).collect(),
                share * beam.scale() as f32,
            )
        };
        whole.map(spell).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The likeliest code in a line. In `text`, a `?` is an `S` or, less likely, a `5`.
    fn read(country: &str, text: &str) -> Option<String> {
        let alphabet = Alphabet::try_from(String::from_iter(' '..='~')).unwrap();
        let step = |likely: &[(char, f32)]| {
            let mut logits = vec![-30.0; alphabet.classes()];
            likely
                .iter()
                .for_each(|&(character, logit)| logits[usize::from(alphabet.class(character))] = logit);
            logits
        };
        let steps = |character: char| {
            [
                if character == '?' { step(&[('S', 0.0), ('5', -1.0)]) } else { step(&[(character, 0.0)]) },
                step(&[('\0', 0.0)]),
            ]
        };
        let columns =
            Columns::from_logits(text.chars().flat_map(steps).flatten().collect(), alphabet.classes());
        let found = AddressLine::new(&columns, &alphabet).candidates(Country::named(country).unwrap());
        found
            .into_iter()
            .filter(|candidate| candidate.probability > 0.1)
            .max_by(|a, b| a.probability.total_cmp(&b.probability))
            .map(|candidate| candidate.code)
    }

    #[test]
    fn a_code_is_decoded_under_its_pattern() {
        for (country, line, code) in [
            ("US", "Chicago, IL 6O6l4-221?", "60614-2215"),
            ("US", "Boise ID 83702 U.S.A.", "83702"),
            ("US", "BOSTON MA02134", "02134"),
            ("US", "Chicago 1L60614", "60614"),
            ("CA", "Ottawa ON  k1a0b1", "K1A 0B1"),
            ("UK", "Oxford 0X1 2JD", "OX1 2JD"),
            ("UK", "SW1A 1AA", "SW1A 1AA"),
            ("DE", "D-01067 Dresden", "01067"),
            ("IN", "New Delhi - 110 001", "110001"),
        ] {
            assert_eq!(read(country, line).as_deref(), Some(code), "{line}");
        }
    }

    #[test]
    fn other_numbers_are_not_postcodes() {
        for line in
            ["12345 Main Street", "P.O. Box 12345", "Suite #12345", "Tel 555 12345", "Order 1234567890123"]
        {
            assert_eq!(read("US", line), None, "{line}");
        }
        assert_eq!(read("DE", "Postfach 12345"), None);
    }
}
