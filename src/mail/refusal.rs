//! Why a piece gets no postcode.

use serde::{Serialize, Serializer};

/// Why a person should look at a piece. It is displayed and serialised as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// No lines look like an address.
    #[error("no address was found")]
    NoAddress,
    /// Every address is headed or placed as a sender's.
    #[error("only a sender's address was found")]
    OnlySender,
    /// No address leads the others clearly.
    #[error("two addresses could be the destination")]
    AmbiguousDestination,
    /// The address's last line fits no country's pattern.
    #[error("the address has no postcode that can be read")]
    NoPostcode,
    /// The likeliest postcode is under [`min_confidence`](super::MailReader::min_confidence).
    #[error("the postcode is not clear enough")]
    LowConfidence,
    /// The directory lacks this code.
    #[error("{0} is not in the directory")]
    NotInDirectory(String),
    /// The directory lists this code, and the address's town under other codes.
    #[error("the directory has another town for {0}")]
    TownMismatch(String),
    /// These digits stand alone, with no street above them.
    #[error("{0} may be the house's number")]
    MaybeHouseNumber(String),
    /// Nothing around this number makes it a postcode.
    #[error("{0} does not stand where an address has its postcode")]
    OutOfPlace(String),
    /// No postcode of the country starts as this one does.
    #[error("no postcode starts like {0}")]
    NotInUse(String),
    /// The code belongs to another place than the address names.
    #[error("{code} is not a postcode of {place}")]
    PlaceMismatch {
        /// The code, as it was read.
        code: String,
        /// The state, province or town, in capitals.
        place: String,
    },
    /// The address names another country than this code's.
    #[error("the address with {0} is in another country")]
    Abroad(String),
    /// This code fits several countries, and the address shows none of them.
    #[error("the country of {0} is not clear: name it with --country")]
    UnclearCountry(String),
}

impl Serialize for Refusal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
