//! A model on a device.

use std::sync::Arc;

use super::Engine;
use super::model::Model;
use super::plan::{Backend, Extras, Output};
use crate::error::{Error, Result};
use crate::geometry::Size;

/// A model on a device. Any number of threads may run it at once.
pub struct Network {
    pub(super) engine: Engine,
    pub(super) model: Arc<Model>,
    pub(super) backend: Box<dyn Backend>,
}

impl Network {
    /// The engine that it runs on.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Its model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Runs any number of [preprocessed](crate::model::Preprocessing::apply) pictures, one after another in
    /// `pictures`. They have any `size` that the model's pools divide, and a reader's have its own height.
    pub fn run(&self, pictures: &[i8], size: Size, extras: Extras) -> Result<Output> {
        let refusal = |cause| Error::Input(format!("the model cannot take pictures of {size} ({cause})"));
        let graph = self.model.graph().at_size(size).map_err(refusal)?;
        if !pictures.len().is_multiple_of(graph.input().area()) {
            return Err(Error::Input(format!(
                "{} pixels are not whole pictures of {}",
                pictures.len(),
                graph.input()
            )));
        }
        if pictures.is_empty() { Ok(Output::default()) } else { self.backend.run(&graph, pictures, extras) }
    }

    /// The bytes of activations for each image in flight, at the model's own size. A GPU has a batch in
    /// flight, and a CPU an image for each thread.
    #[doc(hidden)]
    pub fn activation_bytes(&self) -> usize {
        self.backend.activation_bytes(self.model.graph())
    }

    /// The CPU kernel or the GPU tiles in use.
    #[doc(hidden)]
    pub fn variant(&self) -> String {
        self.backend.describe()
    }
}

impl std::fmt::Debug for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Network")
            .field("engine", &self.engine)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
