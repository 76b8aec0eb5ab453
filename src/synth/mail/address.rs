//! Made-up addresses, in each country's form.

use crate::mail::{CONVENTIONS, Country};
use crate::synth::{Materials, Rng, words};

/// A small list of words may have no fit name for a town.
const TOWN_TRIES: usize = 8;

pub(super) struct Address {
    pub lines: Vec<String>,
    pub postcode: String,
}

/// A postcode that starts as those in use do.
fn postcode(country: &Country, is_short: bool, rng: &mut Rng) -> String {
    // A pattern without sets is one address's own.
    let patterns = country.patterns.iter().filter(|pattern| pattern.contains('9'));
    let patterns =
        Vec::from_iter(patterns.take(if is_short && country.code == "US" { 1 } else { usize::MAX }));
    let pattern = *rng.pick(&patterns);
    let mut symbol = |symbol: char| country.sets.get(&symbol).map_or(symbol, |set| rng.character(set));
    loop {
        let code = String::from_iter(pattern.chars().map(&mut symbol));
        if country.uses(&code) {
            return code;
        }
    }
}

impl Address {
    /// One that is written by hand has no ZIP+4.
    pub fn new(country: &Country, by_hand: bool, materials: &Materials, rng: &mut Rng) -> Self {
        let [first, last, street, firm] = [(); 4].map(|()| words::name(materials, rng));
        let town =
            (0..TOWN_TRIES).map(|_| words::name(materials, rng)).find(|town| !CONVENTIONS.is_reserved(town));
        let town = town.unwrap_or_else(|| "Newtown".into());
        let (postcode, digits) =
            (postcode(country, by_hand || rng.chance(0.3), rng), 1 + rng.below(5) as u32);
        let (house, number, small) =
            (1 + rng.below(10usize.pow(digits)), 10_000 + rng.below(90_000), 1 + rng.below(199));
        let regions =
            country.regions.0.iter().filter(|(name, prefixes)| name.len() == 2 && prefixes.cover(&postcode));
        let regions = Vec::from_iter(regions.map(|(name, _)| name.as_str()));
        let region = if regions.is_empty() { "" } else { rng.pick(&regions) };
        let kind = rng.pick(&["Street", "St", "Ave", "Avenue", "Road", "Rd", "Lane", "Drive", "Blvd", "Way"]);
        let comma = rng.pick(&["", ",", ","]);
        let mut lines = vec![format!("{first} {last}")];
        lines.extend(
            rng.chance(0.2).then(|| format!("{firm} {}", rng.pick(&["Ltd", "Inc.", "& Sons", "Group"]))),
        );
        match country.code.as_str() {
            "DE" => {
                let street =
                    format!("{street}{} {small}", rng.pick(&["straße", "str.", "weg", "platz", "allee"]));
                lines.extend([
                    if rng.chance(0.15) { format!("Postfach {number}") } else { street },
                    format!("{postcode} {town}"),
                ]);
            }
            "GB" if rng.chance(0.7) => {
                lines.extend([format!("{small} {street} {kind}"), town.to_uppercase(), postcode.clone()])
            }
            "GB" => lines.extend([format!("{small} {street} {kind}"), format!("{town} {postcode}")]),
            "IN" => {
                let street = format!("{small}, {street} {}", rng.pick(&["Nagar", "Marg", "Colony", "Vihar"]));
                lines.extend([street, format!("{town}{} {postcode}", rng.pick(&["", " -"]))]);
            }
            _ => {
                lines.push(if rng.chance(0.15) {
                    format!("PO Box {number}")
                } else {
                    format!("{house} {street} {kind}")
                });
                lines.extend(
                    rng.chance(0.15).then(|| format!("{} {small}", rng.pick(&["Apt", "Suite", "Unit"]))),
                );
                lines.push(format!("{town}{comma} {region} {postcode}"));
            }
        }
        lines.extend(
            rng.chance(0.12)
                .then(|| country.names.0.iter().find(|name| name.len() > 2 && name.len() < 8).cloned())
                .flatten(),
        );
        if rng.chance(0.35) {
            lines.iter_mut().for_each(|line| *line = line.to_uppercase());
        }
        Self { lines, postcode }
    }
}
