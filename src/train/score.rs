//! Dev scores during and after training.

use std::path::Path;

use anyhow::{Context, Result};
use bcednet::decode::{ClassMap, Verdict, spell};
use bcednet::eval::{SegmentScore, Truth, read_labels};
use bcednet::picture;
use bcednet::synth::{Materials, Sample, render_word};
use tch::{Device, Kind};

use super::Recipe;
use super::batch::stack;
use super::forward::forward;
use super::network::{Float, Network, Statistics};

const RENDERED: u64 = 200;
/// Fractional bits kept of a float logit.
const LOGIT_BITS: u32 = 16;

/// Crops that are scored and never trained on.
pub struct DevSet {
    pub name: String,
    truths: Vec<Truth>,
}

impl DevSet {
    pub fn new(recipe: &Recipe, materials: &Materials, data: &Path) -> Result<Self> {
        let Some(folder) = &recipe.data.dev else {
            let truth = |index| {
                let Sample { crop, mask, text } = render_word(materials, recipe.graph.input(), !recipe.data.seed, index);
                let mask = (recipe.graph.output().size == recipe.graph.input()).then_some(mask);
                Truth { crop: crop.into(), text, mask }
            };
            return Ok(Self { name: "rendered words".into(), truths: (0..RENDERED).map(truth).collect() });
        };
        let labels = read_labels(&data.join(folder)).context("the recipe's data.dev, under --data")?;
        let truths = labels.iter().map(|labelled| Truth::load(labelled, recipe.graph.output().size));
        Ok(Self { name: folder.display().to_string(), truths: truths.collect::<Result<_, _>>()? })
    }

    /// The score of the network in f32, before any rounding.
    pub fn float_score(&self, network: &Network, recipe: &Recipe, hard: [f64; 2]) -> Result<SegmentScore> {
        let _guard = tch::no_grad_guard();
        let (size, output) = (network.graph.input(), network.graph.output());
        let float = Float { network, statistics: Statistics::Running, kind: Kind::Float, hard };
        let mut score = SegmentScore::default();
        for truths in self.truths.chunks(8) {
            let prepare = |truth: &Truth| picture::standardise(&picture::resize(&truth.crop, size));
            let inputs: Vec<_> = truths.iter().flat_map(prepare).collect();
            let logits = forward(&network.graph, &float, &stack(&inputs, size)).pop().expect("a last block");
            let scores = (logits.to_device(Device::Cpu) * f64::from(1 << LOGIT_BITS)).to_kind(Kind::Int);
            let scores = Vec::<i32>::try_from(scores.reshape(-1))?;
            for (truth, scores) in truths.iter().zip(scores.chunks(output.elements())) {
                let pixels = scores.chunks(output.channels).map(|scores| Verdict::from_scores(scores, LOGIT_BITS));
                let map = ClassMap { size: output.size, pixels: pixels.collect() };
                score.add(truth, &map, &spell(&map, &recipe.alphabet).text, &recipe.alphabet);
            }
        }
        Ok(score)
    }
}
