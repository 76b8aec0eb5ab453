//! Printed and handwritten text: detect, orient, recognise, lay out.

mod augment;
#[doc(hidden)]
pub mod decode;
mod detect;
#[cfg(test)]
pub(crate) mod fake;
mod ink;
mod layout;
mod orient;
mod photo;
mod reading;
mod recognise;
#[doc(hidden)]
pub mod score;
mod strips;
#[cfg(test)]
mod tests;
pub(crate) mod upside_down;

#[cfg(feature = "synth")]
pub(crate) use detect::RIM;
pub(crate) use detect::line_boxes;
pub use detect::{Detection, Detector};
#[doc(hidden)]
pub use detect::{REGION_LABELS, output};
pub(crate) use orient::orient;
pub use photo::{PhotoReader, PreparedPhoto};
#[cfg(test)]
pub(crate) use reading::Row;
pub use reading::{Line, Reading, Word};
pub(crate) use recognise::Padding;
pub use recognise::{PreparedLine, Reader};
