//! Mail: find the lines, choose the destination, and decode its postcode or say why not.

mod barcode;
mod columns;
mod conventions;
mod directory;
mod heading;
mod layout;
mod line;
mod postcode;
mod reader;
mod refusal;
#[doc(hidden)]
pub mod score;
mod terms;

pub use barcode::Symbology;
#[cfg(feature = "synth")]
pub(crate) use conventions::CONVENTIONS;
pub use conventions::Country;
pub use directory::Directory;
pub use reader::{Mail, MailReader};
pub use refusal::Refusal;
