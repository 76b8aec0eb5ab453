//! Printed and handwritten text: detect, orient, recognise, lay out.

mod augment;
#[doc(hidden)]
pub mod decode;
mod detect;
mod layout;
mod orient;
mod photo;
mod reading;
mod recognise;
mod regions;
#[doc(hidden)]
pub mod score;

pub use detect::Detector;
pub(crate) use layout::{joined, runs};
pub(crate) use orient::way_up_of;
pub use photo::{Photo, PhotoReader};
pub use reading::{Reading, Word};
pub use recognise::{Line, Reader};
pub use regions::Detection;
#[doc(hidden)]
pub use regions::REGION_LABELS;
#[cfg(feature = "synth")]
pub(crate) use regions::RIM;
