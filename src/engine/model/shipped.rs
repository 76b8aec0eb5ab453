//! The models that are part of the library.

use std::path::Path;

use super::Model;
use crate::error::{Error, Result};

impl Model {
    /// The names that [`named`](Self::named) knows.
    pub const NAMES: [&str; 6] = ["detector", "reader", "handwriting", "braille", "segment", "paper"];

    /// An embedded model. `paper` has not been trained, and has seeded random weights.
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "segment" => Self::from_bytes(include_bytes!("../../../assets/models/segment.safetensors")),
            "reader" => Self::from_bytes(include_bytes!("../../../assets/models/reader.safetensors")),
            "detector" => Self::from_bytes(include_bytes!("../../../assets/models/detector.safetensors")),
            "handwriting" => {
                Self::from_bytes(include_bytes!("../../../assets/models/handwriting.safetensors"))
            }
            "braille" => Self::from_bytes(include_bytes!("../../../assets/models/braille.safetensors")),
            "paper" => {
                let recipe = include_str!("../../../assets/recipes/paper.toml");
                Self::random(toml::from_str(recipe).expect("the recipe opens with an architecture"), 0)
            }
            _ => {
                Err(Error::Input(format!("no model is named {name:?}: there are {}", Self::NAMES.join(", "))))
            }
        }
    }

    /// The embedded model of this name, or else the model in this file.
    #[doc(hidden)]
    pub fn named_or_open(source: impl AsRef<Path>) -> Result<Self> {
        let source = source.as_ref();
        match source.to_str() {
            Some(name)
                if Self::NAMES.contains(&name) || (super::graph::is_name(name) && !source.exists()) =>
            {
                Self::named(name)
            }
            _ => Self::open(source),
        }
    }
}
