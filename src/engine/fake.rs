//! Networks whose outputs a test chooses, so that a task is tested apart from any weights.

use super::model::{Graph, Model, Prediction};
use super::plan::{Backend, Extras, Output};
use super::{Device, Engine, Network, Options};
use crate::error::Result;
use crate::geometry::Size;

/// Fractional bits of the scores that predictions are made from.
const SCORE_BITS: u32 = 8;

struct Fake<F> {
    outputs: usize,
    logits: F,
}

impl<F: Fn(&[i8], Size, Size) -> Vec<f32> + Send + Sync> Backend for Fake<F> {
    fn run(&self, graph: &Graph, pictures: &[i8], _: Extras) -> Result<Output> {
        let (input, map) = (graph.input(), graph.output().size);
        let logits = Vec::from_iter(
            pictures.chunks(input.area()).flat_map(|picture| (self.logits)(picture, input, map)),
        );
        let predict = |logits: &[f32]| {
            let scores = Vec::from_iter(logits.iter().map(|logit| (logit * (1 << SCORE_BITS) as f32) as i32));
            Prediction::from_scores(&scores, SCORE_BITS)
        };
        Ok(Output { predictions: logits.chunks(self.outputs).map(predict).collect(), logits, profile: None })
    }

    fn activation_bytes(&self, _: &Graph) -> usize {
        0
    }

    fn describe(&self) -> String {
        "fake".into()
    }
}

/// A network of this recipe's shape. `logits` is given a preprocessed picture, its size and that of the output.
pub(crate) fn network(
    recipe: &str,
    logits: impl Fn(&[i8], Size, Size) -> Vec<f32> + Send + Sync + 'static,
) -> Network {
    let model = Model::random(toml::from_str(recipe).unwrap(), 0).unwrap();
    let engine = Engine::new(Options { device: Device::Cpu, threads: 1, ..Options::default() }).unwrap();
    Network { engine, backend: Box::new(Fake { outputs: model.outputs(), logits }), model: model.into() }
}

/// Logits that leave no doubt of this class.
pub(crate) fn one_hot(class: usize, classes: usize) -> impl Iterator<Item = f32> {
    (0..classes).map(move |other| if other == class { 20.0 } else { 0.0 })
}
