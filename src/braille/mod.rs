//! Braille on pages and signs: survey its scale and angle, detect the cells, lay them out, and translate them.

mod cells;
mod dots;
mod grid;
#[cfg(feature = "liblouis")]
mod liblouis;
#[doc(hidden)]
pub mod output;
mod page;
mod plausible;
mod reader;
#[doc(hidden)]
pub mod score;
mod survey;
#[cfg(feature = "liblouis")]
mod table;
mod template;
mod viewport;

#[cfg(feature = "synth")]
pub(crate) use dots::LANGUAGES;
pub use dots::{Dots, brf};
#[cfg(feature = "synth")]
pub(crate) use output::{CELL_WIDTH, SIDE_UNIT};
pub use reader::{Braille, BrailleReader, Cell};
#[cfg(feature = "liblouis")]
pub use table::Table;
