//! The postcodes that a line may hold: a beam search over its columns, confined to a country's patterns.

use std::ops::Range;

use super::conventions::{CONVENTIONS, Country, Place};
use super::terms::{endings, has_digit, key, openings};
use crate::engine::model::Alphabet;
use crate::ocr::decode::{Beam, Columns};

/// A character less likely than this at a step is not tried there.
const LEAST_PROBABILITY: f32 = 3e-4;
/// A reading may have this many characters more or fewer than the code that is sought in it.
const SLACK: usize = 2;
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The part of a line where a country's postcode would be.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CodeField {
    /// Each code with the probability that the columns there spell it.
    pub codes: Vec<(String, f32)>,
    /// The same for the region or town beside it.
    pub places: Vec<(Place<'static>, f32)>,
    /// Whether the country's name or mark is beside it, and whether another's name is.
    pub is_named: bool,
    pub is_abroad: bool,
    /// Whether the line has nothing else, but for a label or that name.
    pub is_alone: bool,
}

impl CodeField {
    /// That it holds any code.
    pub fn probability(&self) -> f32 {
        self.codes.iter().map(|(_, probability)| probability).sum()
    }
}

/// A line of an address, as a reader saw it.
pub(crate) struct AddressLine {
    /// The likeliest path.
    pub text: String,
    /// The mean probability of its characters, in which an unknown one counts as 0.
    pub confidence: f32,
    /// Its words as keys. One that starts with several letters is split where digits or capitals follow them.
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
        '€' => 'E' as u16,
        ']' => 'J' as u16,
        _ => character.to_ascii_uppercase() as u16,
    }
}

impl AddressLine {
    pub fn new(columns: &Columns, alphabet: &Alphabet) -> Self {
        let is_separator = |character: char| " -.,:;'_()‐–—’·".contains(character);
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
            if character != char::REPLACEMENT_CHARACTER {
                total += emitting.map(|step| step[usize::from(emission.class)].exp()).fold(0.0, f32::max);
            }
            let goes_on = |word: &str| {
                let is_break = character.is_ascii_digit()
                    || (character.is_uppercase() && word.chars().skip(1).all(char::is_lowercase));
                !(is_break && word.len() > 2 && word.chars().all(char::is_alphabetic))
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

    /// The likeliest place of this country's code: at the line's end, or at its start before a town.
    pub fn field(&self, country: &'static Country) -> Option<CodeField> {
        let unnamed = country.names.trim_end(&self.words);
        let (words, last_place) = country.split_last_region(unnamed);
        let count = words.len();
        let first = country.marks.start(&words[..count.min(1)]).unwrap_or(0);
        let is_town =
            |end: &usize| words[*end..].concat().chars().filter(char::is_ascii_alphabetic).count() > 1;
        let spans: Vec<_> = match country.leads {
            true => (first + 1..count).filter(is_town).map(|end| first..end).collect(),
            false => (0..count).map(|start| start..count).collect(),
        };
        let fields = spans.into_iter().filter_map(|span| Some((self.codes_in(span.clone(), country)?, span)));
        let (mut field, span) = fields.max_by(|a, b| a.0.probability().total_cmp(&b.0.probability()))?;
        let labelled = CONVENTIONS.labels.trim_end(&words[..span.start]);
        let (before, after) = (country.names.trim_end(labelled), &words[span.end..]);
        if country.leads {
            field.places.extend(country.place_among(openings(after)).map(|place| (place, 1.0)));
        } else if field.places.is_empty() {
            field.places = self.places_before(before.len(), country);
        }
        if field.places.is_empty() {
            field.places.extend(last_place.map(|place| (place, 1.0)));
        }
        field.is_named = first > 0 || unnamed.len() < self.words.len() || before.len() < labelled.len();
        field.is_alone = before.is_empty() && after.is_empty() && field.places.is_empty();
        field.is_abroad = CONVENTIONS.abroad.end(after).is_some()
            || (field.places.is_empty() && !field.is_named && CONVENTIONS.abroad.has(&before.concat()));
        Some(field)
    }

    /// The steps of these words, with the gaps on either side.
    fn steps_of(&self, span: Range<usize>) -> Range<usize> {
        span.start.checked_sub(1).map_or(0, |last| self.extents[last].end)
            ..self.extents.get(span.end).map_or(self.steps.len(), |next| next.start)
    }

    /// Whether these words are part of a longer number, or the number of something else.
    fn is_other_number(&self, span: Range<usize>, country: &Country) -> bool {
        let is_number = |word: &String| {
            has_digit(word)
                && word.chars().all(|character| character.is_ascii_digit() || "OI".contains(character))
        };
        let before = &self.words[..span.start];
        let is_cut = before.last().is_some_and(is_number) || self.words.get(span.end).is_some_and(is_number);
        let numbered = CONVENTIONS.numbered.end(before).filter(|_| CONVENTIONS.labels.end(before).is_none());
        // ID is Idaho after a town, and not after "Member".
        let is_numbered = numbered.is_some_and(|count| {
            let rest = &before[..before.len() - count];
            country.place_among(endings(before)).is_none()
                || rest.is_empty()
                || CONVENTIONS.numbered.end(rest).is_some()
        });
        is_numbered || (is_cut && is_number(&self.words[span].concat()))
    }

    /// The codes that these words may be, with the region if it is part of them.
    fn codes_in(&self, span: Range<usize>, country: &'static Country) -> Option<CodeField> {
        let seen = self.words[span.clone()].concat();
        // PO BOX 4 looks like a Canadian code.
        if self.words[span.clone()].iter().any(|word| word.len() > 2 && CONVENTIONS.numbered.has(word)) {
            return None;
        }
        // A state's two letters often touch the digits after them.
        let touches =
            |name: &&String| name.len() == 2 && name.chars().map(folded).eq(seen.chars().take(2).map(folded));
        let region = (country.region_is_last && self.words[span.start].len() > 4)
            .then(|| country.regions.0.keys().find(touches))
            .flatten();
        let letters = region.map_or(Vec::new(), |both| vec![&both[..1], &both[1..]]);
        let mut codes = Vec::new();
        // O and I pass for digits only beside a plain one, or in a code that has no other form.
        let is_likely = |pattern: &&String| has_digit(&seen) || !pattern.contains('9');
        for pattern in country.patterns.iter().filter(is_likely) {
            let set = |(at, symbol): (usize, char)| {
                country.sets.get(&symbol).map_or(&pattern[at..=at], String::as_str)
            };
            let symbols = pattern.char_indices().filter(|(_, symbol)| symbol.is_alphanumeric());
            let sets = Vec::from_iter(letters.iter().copied().chain(symbols.map(set)));
            if sets.len().abs_diff(seen.len()) <= SLACK {
                for (spelling, probability) in self.search(self.steps_of(span.clone()), &sets) {
                    let mut characters = spelling.chars().skip(letters.len());
                    let written = |symbol: char| {
                        if symbol.is_alphanumeric() { characters.next() } else { Some(symbol) }
                    };
                    codes.push((pattern.chars().filter_map(written).collect(), probability));
                }
            }
        }
        let places = Vec::from_iter(region.and_then(|name| country.place(name)).map(|place| (place, 1.0)));
        (!codes.is_empty() && !self.is_other_number(span, country)).then(|| CodeField {
            codes,
            places,
            ..CodeField::default()
        })
    }

    /// The places that the first `count` words may end with. Two letters are decoded as a code is.
    fn places_before(&self, count: usize, country: &'static Country) -> Vec<(Place<'static>, f32)> {
        let words = &self.words[..count];
        let written = country.place_among(endings(words));
        let short = endings(words).find(|(phrase, _)| phrase.len() <= 3);
        match (written, short) {
            (written, Some((_, length))) if written.is_none_or(|place| place.name.len() == 2) => {
                let spans = (1..=length).map(|length| self.steps_of(count - length..count));
                // An upright stroke is an I, or the l of Fl.
                let place = |letters: &str| {
                    country
                        .place(letters)
                        .or_else(|| country.place(&format!("{}L", letters.strip_suffix('I')?)))
                };
                let spellings = spans.flat_map(|steps| self.search(steps, &[LETTERS; 2]));
                spellings.filter_map(|(letters, probability)| Some((place(&letters)?, probability))).collect()
            }
            (written, _) => Vec::from_iter(written.map(|place| (place, 1.0))),
        }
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
pub(super) mod tests {
    use super::*;

    /// A line in which `?` is a little more like a 1 than a 7, and `$` more like an S than a 5.
    pub fn seen(text: &str) -> AddressLine {
        let alphabet = &Alphabet::try_from(String::from_iter(' '..='~')).unwrap();
        let step = |likely: &[(u16, f32)]| {
            let mut logits = vec![-20.0; alphabet.classes()];
            likely.iter().for_each(|&(class, share)| logits[usize::from(class)] = share.ln());
            logits
        };
        let steps = text.chars().flat_map(|character| {
            let emitted = match character {
                '?' => step(&[(alphabet.class('1'), 0.6), (alphabet.class('7'), 0.4)]),
                '$' => step(&[(alphabet.class('S'), 0.7), (alphabet.class('5'), 0.3)]),
                _ => step(&[(alphabet.class(character), 1.0)]),
            };
            [emitted, step(&[(0, 1.0)])].concat()
        });
        AddressLine::new(&Columns::from_logits(steps.collect(), alphabet.classes()), alphabet)
    }

    /// The likeliest code in a line.
    fn read(country: &str, text: &str) -> Option<String> {
        let codes = seen(text).field(Country::named(country).unwrap())?.codes;
        let likely = codes.into_iter().filter(|&(_, probability)| probability > 0.1);
        likely.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(code, _)| code)
    }

    #[test]
    fn a_code_is_decoded_under_its_pattern() {
        for (country, line, code) in [
            ("US", "Chicago, IL 6O6l4-221$", "60614-2215"),
            ("US", "Boise ID 83702 U.S.A.", "83702"),
            ("US", "BOSTON MA02134", "02134"),
            ("US", "Chicago 1L60614", "60614"),
            ("CA", "Ottawa ON  k1a0b1", "K1A 0B1"),
            ("UK", "Oxford 0X1 2JD", "OX1 2JD"),
            ("UK", "SW1A 1AA", "SW1A 1AA"),
            ("UK", "GIR OAA", "GIR 0AA"),
            ("CA", "Montreal (Quebec) H2X 1Y4", "H2X 1Y4"),
            ("IN", "Satara 415001, Maharashtra, India", "415001"),
            ("DE", "D-01067 Dresden", "01067"),
            ("IN", "New Delhi - 110 001", "110001"),
        ] {
            assert_eq!(read(country, line).as_deref(), Some(code), "{line}");
        }
    }

    #[test]
    fn other_numbers_are_not_postcodes() {
        for line in [
            "12345 Main Street",
            "P.O. Box 12345",
            "Suite #12345",
            "Tel 555 12345",
            "Order 1234567890123",
            "Member ID 83702",
        ] {
            assert_eq!(read("US", line), None, "{line}");
        }
        assert_eq!(read("DE", "Postfach 12345"), None);
        assert_eq!(read("CA", "PO BOX4"), None);
    }
}
