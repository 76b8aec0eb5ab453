//! The trainer. It is compiled into `bcednet-train` alone, so nothing else ever links libtorch.

mod batch;
mod checkpoint;
mod export;
mod fold;
mod forward;
mod head;
mod loss;
mod network;
mod optimiser;
mod recipe;
mod score;
#[cfg(test)]
mod tests;
mod trainer;
mod tuning;

pub use recipe::Recipe;
pub use trainer::{Settings, train};
pub use tuning::Tuning;
