//! Made-up addresses, in each country's form.

use crate::mail::Country;
use crate::synth::{Materials, Rng, words};

pub(super) struct Address {
    pub lines: Vec<String>,
    pub postcode: String,
}

/// A postcode that fits one of the country's patterns.
fn postcode(country: &Country, is_short: bool, rng: &mut Rng) -> String {
    let pattern =
        if is_short && country.code == "US" { &country.patterns[0] } else { rng.pick(&country.patterns) };
    pattern
        .chars()
        .map(|symbol| country.sets.get(&symbol).map_or(symbol, |set| char::from(*rng.pick(set.as_bytes()))))
        .collect()
}

impl Address {
    /// One that is written by hand has no ZIP+4.
    pub fn new(country: &Country, by_hand: bool, materials: &Materials, rng: &mut Rng) -> Self {
        let [first, last, street, town, firm] = [(); 5].map(|()| words::name(materials, rng));
        let (postcode, digits) =
            (postcode(country, by_hand || rng.chance(0.3), rng), 1 + rng.below(5) as u32);
        let (house, number, small) =
            (1 + rng.below(10usize.pow(digits)), 10_000 + rng.below(90_000), 1 + rng.below(199));
        let short = Vec::from_iter(country.regions.0.iter().filter(|region| region.len() == 2));
        let region = if short.is_empty() { "" } else { rng.pick(&short) };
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
