//! The library and the command, tested from outside. GPU tests fail without an adapter: see `tests/run`.

mod architecture;
mod backends;
mod braille;
mod command;
mod files;
mod graphs;
mod mail;
mod models;
mod out;
mod pages;
mod pdf;
mod photos;
mod pictures;
mod reading;
mod rendering;
mod searchable;
#[cfg(feature = "train")]
mod training;
mod video;
