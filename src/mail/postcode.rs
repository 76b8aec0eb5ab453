//! Weighing the postcodes that several readings of a line suggest, by country and by directory.

use super::conventions::{CONVENTIONS, Country};
use super::directory::Directory;
use super::line::{AddressLine, CodeCandidate};
use super::refusal::Refusal;

/// The odds, beforehand, that the line holds something other than a postcode.
const OTHER: f32 = 0.01;
/// The weight of a country that the address gives no sign of, where it gives a sign of another.
const UNMARKED: f32 = 0.01;
/// The weights of a listed code whose town is not in the address, and of a code that is not listed.
const OTHER_TOWN: f32 = 0.03;
const UNLISTED: f32 = 0.002;

/// The likeliest postcode of an address.
pub(super) struct Postcode {
    pub code: String,
    pub country: &'static Country,
    pub confidence: f32,
    /// Why it must not be given, however sure it is.
    pub objection: Option<Refusal>,
}

/// A code, pooled over the readings.
struct Pooled {
    code: String,
    country: &'static Country,
    probability: f32,
    /// Whether the address is shown to be that country's.
    is_shown: bool,
}

/// One reading of the postcode's line.
pub(super) struct WeightedLine {
    pub weight: f32,
    pub line: AddressLine,
}

/// What is known besides the postcode's own line.
pub(super) struct Evidence<'a> {
    pub country: Option<&'static Country>,
    pub directory: Option<&'a Directory>,
    /// The words of the lines above, of the one just above, and of those below.
    pub above: Vec<String>,
    pub just_above: Vec<String>,
    pub below: Vec<String>,
}

pub(super) fn countries(chosen: Option<&'static Country>) -> impl Iterator<Item = &'static Country> {
    CONVENTIONS.countries.iter().filter(move |&country| chosen.is_none_or(|chosen| chosen == country))
}

fn is_numbered(word: Option<&String>) -> bool {
    word.is_some_and(|word| word.starts_with(|first: char| first.is_ascii_digit()))
}

impl Evidence<'_> {
    /// Whether the other lines show the address to be this country's.
    fn shows(&self, country: &Country) -> bool {
        let is_street = |word: &String| country.streets.0.iter().any(|ending| word.ends_with(ending));
        self.country.is_some()
            || (country.leads && is_numbered(self.just_above.last()) && !is_numbered(self.just_above.first()))
            || country.names.end(&self.below).is_some()
            || country.regions.end(&self.just_above).is_some()
            || self.above.iter().any(is_street)
    }

    /// Whether the lines above have got past the street, as a number or a region shows.
    fn has_street(&self, country: &Country) -> bool {
        self.above.iter().any(|word| is_numbered(Some(word)))
            || country.regions.end(&self.just_above).is_some()
    }

    /// Each code that any of the `readings` suggests.
    fn pool(&self, readings: &[WeightedLine]) -> Vec<Pooled> {
        let total: f32 = readings.iter().map(|reading| reading.weight).sum();
        let mut codes: Vec<Pooled> = Vec::new();
        for country in countries(self.country) {
            let is_shown = self.shows(country);
            for WeightedLine { weight, line } in readings {
                for CodeCandidate { code, probability, is_marked } in line.candidates(country) {
                    let (probability, is_shown) = (probability * weight / total, is_shown || is_marked);
                    match codes.iter_mut().find(|known| known.code == code && known.country == country) {
                        Some(known) => {
                            known.probability += probability;
                            known.is_shown |= is_shown;
                        }
                        None => codes.push(Pooled { code, country, probability, is_shown }),
                    }
                }
            }
        }
        codes
    }

    /// The likeliest code in several `readings` of one line.
    pub fn weigh(&self, readings: &[WeightedLine]) -> Option<Postcode> {
        let mut codes = self.pool(readings);
        let line = &readings.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?.line.words;
        // The town is on the postcode's line, unless that has little else.
        let is_alone =
            !line.iter().any(|word| word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let town = [if is_alone { &self.just_above[..] } else { &[] }, line].concat();
        let near = [&self.above[..], line].concat();
        let listing =
            |code: &str| self.directory.map_or(Some(true), |directory| directory.agrees(code, &near));
        let likely = codes.iter().filter(|pooled| pooled.is_shown && pooled.probability > OTHER);
        let shown = Vec::from_iter(likely.map(|pooled| pooled.country));
        let weight = |Pooled { code, country, probability, .. }: &Pooled| {
            let by_country = if shown.is_empty() || shown.contains(country) { 1.0 } else { UNMARKED };
            probability
                * by_country
                * listing(code).map_or(UNLISTED, |agrees| if agrees { 1.0 } else { OTHER_TOWN })
        };
        let weights = Vec::from_iter(codes.iter().map(weight));
        let other = OTHER * if self.directory.is_some() { OTHER_TOWN } else { 1.0 };
        let (total, best) = (
            weights.iter().sum::<f32>() + other,
            (0..codes.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b]))?,
        );
        let Pooled { code, country, is_shown, .. } = codes.swap_remove(best);
        // Five digits before a town, or on their own, are a postcode in many countries.
        let is_common = country.leads || (is_alone && code.len() == 5);
        let objection = match listing(&code) {
            None => Some(Refusal::NotInDirectory(code.clone())),
            Some(false) if self.directory.is_some_and(|directory| directory.has_town(&town)) => {
                Some(Refusal::TownMismatch(code.clone()))
            }
            Some(true) if self.directory.is_some() => None,
            _ if line[..] == [code.as_str()] && code.len() == 5 && !self.has_street(country) => {
                Some(Refusal::MaybeHouseNumber(code.clone()))
            }
            _ => (is_common && !is_shown).then(|| Refusal::UnclearCountry(code.clone())),
        };
        Some(Postcode { code, country, confidence: weights[best] / total, objection })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::model::Alphabet;
    use crate::ocr::decode::Columns;

    /// A line in which `?` is a little more like a 1 than a 7.
    fn seen(text: &str) -> AddressLine {
        let alphabet = &Alphabet::try_from(String::from_iter(' '..='~')).unwrap();
        let step = |likely: &[(u16, f32)]| {
            let mut logits = vec![-20.0; alphabet.classes()];
            likely.iter().for_each(|&(class, share)| logits[usize::from(class)] = share.ln());
            logits
        };
        let steps = text.chars().flat_map(|character| {
            let emitted = match character {
                '?' => step(&[(alphabet.class('1'), 0.6), (alphabet.class('7'), 0.4)]),
                _ => step(&[(alphabet.class(character), 1.0)]),
            };
            [emitted, step(&[(0, 1.0)])].concat()
        });
        AddressLine::new(&Columns::from_logits(steps.collect(), alphabet.classes()), alphabet)
    }

    #[test]
    fn the_town_settles_a_doubtful_digit() {
        let directory = Directory::from_iter([("60614", "Chicago"), ("60674", "Elmhurst")]);
        let weigh = |directory, text| {
            let [above, just_above, below] = Default::default();
            let context = Evidence { country: None, directory, above, just_above, below };
            let postcode = context.weigh(&[WeightedLine { weight: 1.0, line: seen(text) }]).unwrap();
            (postcode.code, postcode.confidence > 0.9)
        };
        assert_eq!(weigh(None, "Elmhurst IL 606?4"), ("60614".into(), false));
        assert_eq!(weigh(Some(&directory), "Elmhurst IL 606?4"), ("60674".into(), true));
        assert_eq!(weigh(Some(&directory), "Chicago IL 606?4"), ("60614".into(), true));
    }
}
