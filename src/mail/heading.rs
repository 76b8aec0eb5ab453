//! The words that say whose an address is.

use super::conventions::CONVENTIONS;
use super::line::AddressLine;
use super::terms::{Terms, keys};

/// Whose a block's first line says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Heading {
    /// Or a third party's, such as the payer's.
    Sender,
    Destination,
}

impl Heading {
    /// "Return to" and "Bill to" end like a destination's heading, so a sender's is looked for first.
    pub fn of(line: &AddressLine, has_code: bool) -> Option<Self> {
        let text = line.text.replace('0', "O");
        let words = keys(&text);
        let is_headed = |terms: &Terms| {
            let opening = terms.start(&words).map(|count| words[..count].concat());
            // "To ledo OH 43604" is a town with a stray space.
            let is_plain = |term: String| !(CONVENTIONS.ambiguous.has(&term) || (has_code && term.len() < 3));
            // Headings that stand side by side may have been joined into one line.
            let mut before_colons = text.rsplit(':').skip(1);
            opening.is_some_and(is_plain)
                || text.split([':', ',', '.']).next().is_some_and(|first| terms.has(first))
                || before_colons.any(|part| terms.end(&keys(part)).is_some())
        };
        [(Self::Sender, &CONVENTIONS.sender), (Self::Destination, &CONVENTIONS.destination)]
            .into_iter()
            .find_map(|(heading, terms)| is_headed(terms).then_some(heading))
    }
}
