//! The trainer. It is compiled into `bcednet-train` alone, so nothing else ever links libtorch.

mod batch;
mod checkpoint;
mod fold;
mod forward;
mod head;
mod loss;
mod network;
mod optimiser;
mod recipe;
mod score;
mod trainer;

pub use recipe::Recipe;
pub use trainer::{Settings, train};
