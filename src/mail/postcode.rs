//! Weighing the postcodes that several looks at a line suggest, by country and by directory.

use super::conventions::{CONVENTIONS, Country};
use super::directory::Directory;
use super::line::AddressLine;

/// The odds, beforehand, that the line holds something other than a postcode.
const OTHER: f32 = 0.01;
/// The weight of a country that the address gives no sign of, where it gives a sign of another.
const UNMARKED: f32 = 0.01;
/// The weights of a listed code whose town is not in the address, and of a code that is not listed.
const OTHER_TOWN: f32 = 0.03;
const UNLISTED: f32 = 0.002;

/// The likeliest postcode of an address.
pub(super) struct Verdict {
    pub code: String,
    pub country: &'static Country,
    pub confidence: f32,
    /// Why it must not be given, however sure it is.
    pub objection: Option<String>,
}

/// What is known besides the postcode's own line.
pub(super) struct Context<'a> {
    pub country: Option<&'static Country>,
    pub directory: Option<&'a Directory>,
    /// The words of the lines above, of the one just above, and of those below.
    pub above: Vec<String>,
    pub just_above: Vec<String>,
    pub below: Vec<String>,
}

pub(super) fn countries(chosen: Option<&'static Country>) -> impl Iterator<Item = &'static Country> {
    CONVENTIONS.countries.iter().filter(move |&own| chosen.is_none_or(|chosen| chosen == own))
}

fn is_numbered(word: Option<&String>) -> bool {
    word.is_some_and(|word| word.starts_with(|own: char| own.is_ascii_digit()))
}

impl Context<'_> {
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

    /// `looks` are readings of one line, each with its weight.
    pub fn weigh(&self, looks: &[(f32, AddressLine)]) -> Option<Verdict> {
        let all: f32 = looks.iter().map(|(weight, _)| weight).sum();
        // Each code with its country, its probability, and whether the address is shown to be that country's.
        let mut codes: Vec<(String, &'static Country, f32, bool)> = Vec::new();
        for country in countries(self.country) {
            let shown = self.shows(country);
            for (weight, line) in looks {
                for own in line.candidates(country) {
                    let (share, is_shown) = (own.probability * weight / all, shown || own.is_marked);
                    match codes.iter_mut().find(|known| known.0 == own.code && known.1 == country) {
                        Some(known) => (known.2, known.3) = (known.2 + share, known.3 || is_shown),
                        None => codes.push((own.code, country, share, is_shown)),
                    }
                }
            }
        }
        let line = &looks.iter().max_by(|a, b| a.0.total_cmp(&b.0))?.1.words;
        // The town is on the postcode's line, unless that has little else.
        let is_alone =
            !line.iter().any(|word| word.len() > 3 && word.bytes().all(|own| own.is_ascii_alphabetic()));
        let town = [if is_alone { &self.just_above[..] } else { &[] }, line].concat();
        let near = [&self.above[..], line].concat();
        let listing =
            |code: &str| self.directory.map_or(Some(true), |directory| directory.agrees(code, &near));
        let shown = Vec::from_iter(codes.iter().filter(|own| own.3 && own.2 > OTHER).map(|own| own.1));
        let weight = |(code, country, probability, _): &(String, &Country, f32, bool)| {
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
        let (code, country, _, is_shown) = codes.swap_remove(best);
        // Five digits before a town, or on their own, are a postcode in many countries.
        let is_common = country.leads || (is_alone && code.len() == 5);
        let objection = match listing(&code) {
            None => Some(format!("{code} is not in the directory")),
            Some(false) if self.directory.is_some_and(|directory| directory.has_town(&town)) => {
                Some(format!("the directory has another town for {code}"))
            }
            Some(true) if self.directory.is_some() => None,
            _ if line[..] == [code.as_str()] && code.len() == 5 && !self.has_street(country) => {
                Some(format!("{code} may be the house's number"))
            }
            _ => (is_common && !is_shown)
                .then(|| format!("the country of {code} is not clear: name it with --country")),
        };
        Some(Verdict { code, country, confidence: weights[best] / total, objection })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::model::Model;
    use crate::ocr::decode::Columns;

    /// A line in which `?` is a little more like a 1 than a 7.
    fn seen(text: &str) -> AddressLine {
        let model = Model::named("reader").unwrap();
        let alphabet = model.alphabet();
        let step = |likely: &[(u16, f32)]| {
            let mut logits = vec![-20.0; alphabet.classes()];
            likely.iter().for_each(|&(class, share)| logits[usize::from(class)] = share.ln());
            logits
        };
        let steps = text.chars().flat_map(|character| {
            let own = match character {
                '?' => step(&[(alphabet.class('1'), 0.6), (alphabet.class('7'), 0.4)]),
                _ => step(&[(alphabet.class(character), 1.0)]),
            };
            [own, step(&[(0, 1.0)])].concat()
        });
        AddressLine::new(&Columns::from_logits(steps.collect(), alphabet.classes()), alphabet)
    }

    #[test]
    fn the_town_settles_a_doubtful_digit() {
        let directory = Directory::from_iter([("60614", "Chicago"), ("60674", "Elmhurst")]);
        let weigh = |directory, text| {
            let [above, just_above, below] = Default::default();
            let context = Context { country: None, directory, above, just_above, below };
            let verdict = context.weigh(&[(1.0, seen(text))]).unwrap();
            (verdict.code, verdict.confidence > 0.9)
        };
        assert_eq!(weigh(None, "Elmhurst IL 606?4"), ("60614".into(), false));
        assert_eq!(weigh(Some(&directory), "Elmhurst IL 606?4"), ("60674".into(), true));
        assert_eq!(weigh(Some(&directory), "Chicago IL 606?4"), ("60614".into(), true));
    }
}
