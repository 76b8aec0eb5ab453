//! Sizes of pictures and tensors, and boxes in pictures.

mod boxes;
mod quad;
mod ribbon;
mod rotation;
mod size;

pub(crate) use boxes::{Boxes, are_parallel, chains, mean_angle, resolve_links, suppress};
pub use quad::{Point, Quad};
pub(crate) use ribbon::Rib;
pub use ribbon::Ribbon;
pub use rotation::Rotation;
pub use size::Size;
#[doc(hidden)]
pub use {
    quad::Bounds,
    size::{Rectangle, Shape},
};
