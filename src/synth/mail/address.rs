//! Made-up addresses, in each country's form.

use crate::mail::Country;
use crate::synth::{Dice, Materials, words};

pub(super) struct Address {
    pub lines: Vec<String>,
    pub postcode: String,
}

/// A postcode that fits one of the country's patterns.
fn postcode(country: &Country, is_short: bool, dice: &mut Dice) -> String {
    let pattern =
        if is_short && country.code == "US" { &country.patterns[0] } else { dice.pick(&country.patterns) };
    pattern
        .chars()
        .map(|own| country.sets.get(&own).map_or(own, |set| char::from(*dice.pick(set.as_bytes()))))
        .collect()
}

impl Address {
    /// One that is written by hand has no ZIP+4.
    pub fn new(country: &Country, by_hand: bool, materials: &Materials, dice: &mut Dice) -> Self {
        let [first, last, street, town, firm] = [(); 5].map(|()| words::name(materials, dice));
        let (postcode, digits) =
            (postcode(country, by_hand || dice.chance(0.3), dice), 1 + dice.below(5) as u32);
        let (house, number, small) =
            (1 + dice.below(10usize.pow(digits)), 10_000 + dice.below(90_000), 1 + dice.below(199));
        let short = Vec::from_iter(country.regions.0.iter().filter(|region| region.len() == 2));
        let region = if short.is_empty() { "" } else { dice.pick(&short) };
        let kind =
            dice.pick(&["Street", "St", "Ave", "Avenue", "Road", "Rd", "Lane", "Drive", "Blvd", "Way"]);
        let comma = dice.pick(&["", ",", ","]);
        let mut lines = vec![format!("{first} {last}")];
        lines.extend(
            dice.chance(0.2).then(|| format!("{firm} {}", dice.pick(&["Ltd", "Inc.", "& Sons", "Group"]))),
        );
        match country.code.as_str() {
            "DE" => {
                let street =
                    format!("{street}{} {small}", dice.pick(&["straße", "str.", "weg", "platz", "allee"]));
                lines.extend([
                    if dice.chance(0.15) { format!("Postfach {number}") } else { street },
                    format!("{postcode} {town}"),
                ]);
            }
            "GB" if dice.chance(0.7) => {
                lines.extend([format!("{small} {street} {kind}"), town.to_uppercase(), postcode.clone()])
            }
            "GB" => lines.extend([format!("{small} {street} {kind}"), format!("{town} {postcode}")]),
            "IN" => {
                let street =
                    format!("{small}, {street} {}", dice.pick(&["Nagar", "Marg", "Colony", "Vihar"]));
                lines.extend([street, format!("{town}{} {postcode}", dice.pick(&["", " -"]))]);
            }
            _ => {
                lines.push(if dice.chance(0.15) {
                    format!("PO Box {number}")
                } else {
                    format!("{house} {street} {kind}")
                });
                lines.extend(
                    dice.chance(0.15).then(|| format!("{} {small}", dice.pick(&["Apt", "Suite", "Unit"]))),
                );
                lines.push(format!("{town}{comma} {region} {postcode}"));
            }
        }
        lines.extend(
            dice.chance(0.12)
                .then(|| country.names.0.iter().find(|name| name.len() > 2 && name.len() < 8).cloned())
                .flatten(),
        );
        if dice.chance(0.35) {
            lines.iter_mut().for_each(|line| *line = line.to_uppercase());
        }
        Self { lines, postcode }
    }
}
