//! Weighing the postcodes that several readings of a line suggest, against the rest of the address.

use super::conventions::{CONVENTIONS, Country, Place};
use super::directory::Directory;
use super::line::{AddressLine, CodeField};
use super::refusal::Refusal;
use super::terms::{endings, has_digit};

/// The odds, beforehand, that the line holds something other than a postcode; and the weight of its readings as such.
const OTHER: f32 = 0.01;
const UNEXPLAINED: f32 = 0.04;
/// The weight of a country that the address gives no sign of, where it gives a sign of another.
const UNMARKED: f32 = 0.01;
/// The weight of a code that is not in use, or not in the address's region.
const CONTRADICTED: f32 = 0.02;
/// The probability from which a region or a country counts as named, and the share of it that a code must fit.
const NAMED: f32 = 0.1;
/// The probability from which letters may be those of a code's own state. Any two letters have a chance of 0.0015.
const HINTED: f32 = 0.003;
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

/// One reading of the postcode's line.
pub(super) struct WeightedLine {
    pub weight: f32,
    pub line: AddressLine,
}

/// What is known besides the postcode's own line.
pub(super) struct Evidence<'a> {
    pub country: Option<&'static Country>,
    pub directory: Option<&'a Directory>,
    /// The words of each line above, and of each below.
    pub above: Vec<&'a [String]>,
    pub below: Vec<&'a [String]>,
}

/// A code, and what the address makes of it.
struct Candidate {
    code: String,
    country: &'static Country,
    /// By the readings alone.
    probability: f32,
    /// By the facts and the directory.
    prior: f32,
    /// Whether the address is shown to be that country's.
    is_shown: bool,
    objection: Option<Refusal>,
}

pub(super) fn countries(chosen: Option<&'static Country>) -> impl Iterator<Item = &'static Country> {
    CONVENTIONS.countries.iter().filter(move |&country| chosen.is_none_or(|chosen| chosen == country))
}

fn add_to<T: PartialEq>(totals: &mut Vec<(T, f32)>, more: Vec<(T, f32)>, share: f32) {
    for (item, probability) in more {
        match totals.iter_mut().find(|(known, _)| *known == item) {
            Some((_, total)) => *total += share * probability,
            None => totals.push((item, share * probability)),
        }
    }
}

/// The mean of the readings' fields.
fn pool(readings: &[WeightedLine], country: &'static Country) -> CodeField {
    let total: f32 = readings.iter().map(|reading| reading.weight).sum();
    let (mut pooled, mut named, mut abroad, mut alone) = (CodeField::default(), 0.0, 0.0, 0.0);
    for WeightedLine { weight, line } in readings {
        let (Some(field), share) = (line.field(country), weight / total) else { continue };
        add_to(&mut pooled.codes, field.codes, share);
        add_to(&mut pooled.places, field.places, share);
        named += share * f32::from(field.is_named);
        abroad += share * f32::from(field.is_abroad);
        alone += share * f32::from(field.is_alone);
    }
    CodeField { is_named: named > NAMED, is_abroad: abroad > NAMED, is_alone: alone > 0.5, ..pooled }
}

/// The share of the `places` that have this code. `None` without any.
fn fit(places: &[(Place, f32)], code: &str) -> Option<f32> {
    let all: f32 = places.iter().map(|(_, probability)| probability).sum();
    let fitting = places.iter().filter(|(place, _)| place.prefixes.cover(code));
    (all > 0.0).then(|| fitting.map(|(_, probability)| probability).sum::<f32>() / all)
}

impl Evidence<'_> {
    fn just_above(&self) -> &[String] {
        self.above.last().copied().unwrap_or_default()
    }

    /// Whether the lines above say where in a town the piece goes.
    fn has_street(&self, country: &Country) -> bool {
        self.above.iter().any(|line| {
            let house = if country.leads { line.last() } else { line.first() };
            (line.len() > 1 && house.is_some_and(|word| has_digit(word)))
                || CONVENTIONS.street.occur_in(line)
                || CONVENTIONS.premises.occur_in(line)
                || country.owns(line)
        })
    }

    /// The region or town that ends the line above, or that has a line below.
    fn place_nearby(&self, country: &'static Country, is_alone: bool) -> Option<Place<'static>> {
        // The Ct or NE that ends a street is no state.
        let above =
            Some(self.just_above()).filter(|line| is_alone || !line.iter().any(|word| has_digit(word)));
        let above = above.and_then(|line| country.place_among(endings(country.names.trim_end(line))));
        let below =
            || self.below.iter().find_map(|line| country.place(&country.names.trim_end(line).concat()));
        above.filter(|_| !country.leads).or_else(below)
    }

    /// This country's codes, judged by the facts.
    fn candidates(&self, readings: &[WeightedLine], country: &'static Country) -> Vec<Candidate> {
        let CodeField { codes, mut places, is_named, is_abroad, is_alone } = pool(readings, country);
        if codes.is_empty() {
            return Vec::new();
        }
        // A state that is hard to read cannot rule a code out, but may still show its country.
        let is_faint = places.iter().map(|(_, probability)| probability).sum::<f32>() < NAMED;
        let hints = if is_faint { std::mem::take(&mut places) } else { Vec::new() };
        let nearby = self.place_nearby(country, is_alone).filter(|_| places.is_empty());
        let is_parted = nearby.is_some() && country.region_is_last && !is_alone;
        places.extend(nearby.map(|place| (place, 1.0)));
        let is_named_below = self.below.iter().any(|line| country.names.end(line).is_some());
        let is_named = is_named || is_named_below;
        let is_abroad =
            is_abroad || (!is_named && self.below.iter().any(|line| CONVENTIONS.is_country(&line.concat())));
        let is_signed =
            is_named || self.country.is_some() || self.above.iter().any(|line| country.owns(line));
        let is_placed = !is_parted && (is_named_below || !places.is_empty() || self.has_street(country));
        let likeliest = places.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |(place, _)| place.name);
        let judge = |(code, probability): (String, f32)| {
            let (fit, is_used) = (fit(&places, &code), country.uses(&code));
            // Digits alone are a postcode in many countries, and the number of many things.
            let is_lettered = code.contains(char::is_alphabetic);
            let is_hinted =
                hints.iter().any(|(place, probability)| *probability > HINTED && place.prefixes.cover(&code));
            let is_shown = is_lettered || is_signed || fit.is_some() || (is_hinted && probability > 0.5);
            let objection = match code.clone() {
                code if is_abroad => Some(Refusal::Abroad(code)),
                code if !is_lettered && !is_placed && is_alone => Some(Refusal::MaybeHouseNumber(code)),
                code if !is_placed && !is_alone && is_shown => Some(Refusal::OutOfPlace(code)),
                code if !is_shown => Some(Refusal::UnclearCountry(code)),
                code if !is_used => Some(Refusal::NotInUse(code)),
                code if fit.is_some_and(|fit| fit < NAMED) => {
                    Some(Refusal::PlaceMismatch { code, place: likeliest.into() })
                }
                _ => None,
            };
            let prior = (f32::from(is_used) * fit.unwrap_or(1.0)).max(CONTRADICTED);
            Candidate { code, country, probability, prior, is_shown, objection }
        };
        codes.into_iter().map(judge).collect()
    }

    /// A directory that has a code in the address's town outranks the facts, and shows the country.
    fn consult(&self, directory: &Directory, line: &[String], candidates: &mut [Candidate]) {
        // The town is on the postcode's line, unless that has little else.
        let is_alone = !line.iter().any(|word| word.len() > 3 && !has_digit(word));
        let has_town = directory.has_town(&[if is_alone { self.just_above() } else { &[] }, line].concat());
        let near = [&self.above.concat(), line].concat();
        for Candidate { code, prior, objection, .. } in candidates {
            match directory.agrees(code, &near) {
                Some(true) => {
                    *prior = 1.0;
                    objection
                        .take_if(|refusal| !matches!(refusal, Refusal::Abroad(_) | Refusal::OutOfPlace(_)));
                }
                Some(false) => {
                    *prior *= OTHER_TOWN;
                    *objection = has_town.then(|| Refusal::TownMismatch(code.clone())).or(objection.take());
                }
                None => {
                    (*prior, *objection) = (*prior * UNLISTED, Some(Refusal::NotInDirectory(code.clone())))
                }
            }
        }
    }

    /// The likeliest code in several `readings` of one line. A rival that nothing rules out counts `doubt` times.
    pub fn weigh(&self, readings: &[WeightedLine], doubt: f32) -> Option<Postcode> {
        let mut candidates =
            Vec::from_iter(countries(self.country).flat_map(|country| self.candidates(readings, country)));
        if let Some(directory) = self.directory {
            let line = &readings.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?.line.words;
            self.consult(directory, line, &mut candidates);
        }
        if candidates.iter().any(|candidate| candidate.is_shown && candidate.probability > OTHER) {
            candidates
                .iter_mut()
                .filter(|candidate| !candidate.is_shown)
                .for_each(|candidate| candidate.prior *= UNMARKED);
        }
        let weight = |candidate: &Candidate| candidate.probability * candidate.prior;
        candidates.sort_by(|a, b| weight(a).total_cmp(&weight(b)));
        let best = candidates.pop()?;
        let rival =
            |other: &Candidate| weight(other) * if 2.0 * other.prior > best.prior { doubt } else { 1.0 };
        let compatriots = candidates.iter().filter(|other| other.country.code == best.country.code);
        let explained = best.probability + compatriots.map(|other| other.probability).sum::<f32>();
        let other = (OTHER + UNEXPLAINED * (1.0 - explained).max(0.0))
            * if self.directory.is_some() { OTHER_TOWN } else { 1.0 };
        let confidence = weight(&best) / (weight(&best) + candidates.iter().map(rival).sum::<f32>() + other);
        Some(Postcode { code: best.code, country: best.country, confidence, objection: best.objection })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mail::line::tests::seen;

    /// The code that is given, or the refusal. `/` parts the lines above the code's, and `|` those below.
    fn outcome(country: Option<&str>, directory: Option<&Directory>, address: &str) -> String {
        let (upper, lower) = address.split_once('|').unwrap_or((address, ""));
        let (mut above, below) = (Vec::from_iter(upper.split('/').map(seen)), seen(lower));
        let line = above.pop().unwrap();
        let evidence = Evidence {
            country: country.map(|name| Country::named(name).unwrap()),
            directory,
            above: above.iter().map(|line| &line.words[..]).collect(),
            below: vec![&below.words],
        };
        match evidence.weigh(&[WeightedLine { weight: 1.0, line }], 1.0) {
            None => "NoPostcode".into(),
            Some(Postcode { objection: Some(refusal), .. }) => format!("{refusal:?}"),
            Some(Postcode { code, confidence, .. }) => {
                if confidence > 0.8 {
                    code
                } else {
                    "LowConfidence".into()
                }
            }
        }
    }

    #[test]
    fn a_code_in_its_place_is_given() {
        for (address, code) in [
            ("12 Elm St/Charleston, West Virginia 25305", "25305"),
            ("12 Elm St/Miami, Fl. 33101", "33101"),
            ("12 Elm St/Albany, N.Y. 12207", "12207"),
            ("12 Elm St/Santa Fe, New Mexico 87501", "87501"),
            ("12 Elm St/Chicago IL/60614", "60614"),
            ("12 Elm St/Chicago IL ZIP code 60614", "60614"),
            ("12 Elm St/Chicago 60614|USA", "60614"),
            ("12 Elm St/Mobile AL 36602", "36602"),
            ("1 Rue Haute/Ottawa, Ontario, Canada K1A 0B1", "K1A 0B1"),
            ("12 Elm St/Chicago, llinois 60614", "60614"),
            ("Rose Cottage/Ambleside LA22 9AA", "LA22 9AA"),
            ("Bootle/GIR 0AA", "GIR 0AA"),
            ("Am Hang 3/34630 Gilserberg", "34630"),
            ("Lindenweg 3/34630 Gilserberg", "34630"),
            ("Kurt Lang/10115 Berlin", "10115"),
            ("12 MG Road/Satara 415001|Maharashtra", "415001"),
            ("12 MG Road/Satara, Maharashtra/PIN 415001", "415001"),
        ] {
            assert_eq!(outcome(None, None, address), code, "{address}");
        }
        assert_eq!(outcome(Some("US"), None, "12 Elm Ct/Chicago 60614"), "60614");
    }

    #[test]
    fn a_number_that_the_address_does_not_bear_out_is_refused() {
        for (country, address, refusal) in [
            (None, "4 Lake Ave/Albany NY 92207", "PlaceMismatch"),
            (None, "4 Lake Ave/Toronto ON V5K 0A1", "PlaceMismatch"),
            (None, "4 MG Road/Kerala 110001", "PlaceMismatch"),
            (None, "4 Lake Ave/Albany NY 00000", "NotInUse"),
            (None, "London/LX1 4AP", "NotInUse"),
            (None, "Ringweg 8/05123 Neustadt", "NotInUse"),
            (None, "Via Roma 10/20121 Milano MI", "UnclearCountry"),
            (None, "12 Allee des Roses/75001 Paris", "UnclearCountry"),
            (None, "12 Nanjing Road/Shanghai 200001", "UnclearCountry"),
            (None, "Museumstrasse 1/39100 Bozen|Italien", "Abroad"),
            (Some("IN"), "10 Orchard Road/Singapore 238841", "Abroad"),
            (Some("US"), "12 Elm St/Chicago IL/Badge 60213", "OutOfPlace"),
            (None, "Ground staff/Gate B1 2AB", "OutOfPlace"),
            (None, "Stock Room/Made in India 400001", "OutOfPlace"),
            (None, "3 Mill Lane/London/M1 1AE", "PlaceMismatch"),
            (Some("US"), "Till 4/Voucher 58213", "OutOfPlace"),
            (Some("US"), "Jo Lee/58213", "MaybeHouseNumber"),
            (Some("IN"), "10 High Street/Leeds/O7700 400123", "NoPostcode"),
        ] {
            let outcome = outcome(country, None, address);
            assert!(outcome.starts_with(refusal), "{address}: {outcome}");
        }
    }

    #[test]
    fn the_state_or_the_town_settles_a_doubtful_digit() {
        assert_eq!(outcome(None, None, "Austin TX ?8701"), "78701");
        assert_eq!(outcome(None, None, "Elmhurst IL 606?4"), "LowConfidence");
        let directory = Directory::from_iter([("60614", "Chicago"), ("60674", "Elmhurst")]);
        assert_eq!(outcome(None, Some(&directory), "Elmhurst IL 606?4"), "60674");
        assert_eq!(outcome(None, Some(&directory), "Chicago IL 606?4"), "60614");
    }
}
