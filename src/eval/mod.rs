//! Labelled folders, and the scores of a task on them.

mod labels;
mod segment;

pub use labels::{Labelled, mask_path, read_labels};
pub use segment::{SegmentScore, Truth};
