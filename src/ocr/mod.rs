//! Printed and handwritten text: detect, orient, recognise, lay out.

mod augment;
mod candidates;
#[doc(hidden)]
pub mod decode;
mod detect;
#[cfg(test)]
pub(crate) mod fake;
mod group;
mod layout;
mod orient;
#[doc(hidden)]
pub mod output;
mod photo;
mod reading;
mod recognise;
mod regions;
#[doc(hidden)]
pub mod score;
#[cfg(test)]
mod tests;
pub(crate) mod upside_down;

pub use detect::Detector;
pub(crate) use group::line_boxes;
pub(crate) use orient::orient;
pub use photo::{PhotoReader, PreparedPhoto};
pub use reading::{Reading, Word};
pub(crate) use recognise::Padding;
pub use recognise::{PreparedLine, Reader};
pub use regions::Detection;
#[doc(hidden)]
pub use regions::REGION_LABELS;
#[cfg(feature = "synth")]
pub(crate) use regions::RIM;
