//! Dev scores during and after training.

use std::path::Path;

use anyhow::{Context, Result};
use bcednet::decode::{ClassMap, Columns, spell};
use bcednet::eval::{ReadScore, SegmentScore, Truth, read_labels};
use bcednet::geometry::Size;
use bcednet::model::{Alphabet, Verdict};
use bcednet::picture;
use tch::{Device, Kind, Tensor};

use super::batch::stack;
use super::forward::forward;
use super::head;
use super::network::{Float, Network, Statistics};

/// Fractional bits kept of a float logit.
const LOGIT_BITS: u32 = 16;

/// Crops that are scored and never trained on.
pub struct DevSet {
    pub name: String,
    truths: Vec<Truth>,
}

impl DevSet {
    pub fn open(folder: &Path, map: Size) -> Result<Self> {
        let labels = read_labels(folder).context("the recipe's data.dev, under --data")?;
        let truths = labels.iter().map(|labelled| Truth::load(labelled, map)).collect::<Result<_, _>>()?;
        Ok(Self { name: folder.file_name().unwrap_or_default().display().to_string(), truths })
    }

    /// The score of the network in f32, before any rounding. A reader takes its best path, with no vocabulary.
    pub fn float_score(&self, network: &Network, alphabet: &Alphabet, hardness: f64) -> Result<String> {
        let _guard = tch::no_grad_guard();
        let (input, output) = (network.graph.input(), network.graph.output());
        let float = Float { network, statistics: Statistics::Running, kind: Kind::Float, hardness };
        let last = |truth: &Truth, size: Size| -> Tensor {
            let pictures = stack(&picture::standardise(&picture::resize(&truth.crop, size)), size);
            forward(&network.graph, &float, &pictures).pop().expect("a last block")
        };
        if network.graph.lstm().is_some() {
            let mut score = ReadScore::default();
            for truth in &self.truths {
                let width =
                    picture::line_width(truth.crop.width() as f32 / truth.crop.height() as f32, input.height);
                let logits = head::logits(&network.parameters, &last(truth, Size { width, ..input }));
                let columns = Columns::from_logits(
                    logits.to_device(Device::Cpu).reshape(-1).try_into()?,
                    alphabet.classes(),
                );
                let text: String =
                    columns.best_path().iter().filter_map(|e| alphabet.character(e.class)).collect();
                score.add(&truth.text, text.trim());
            }
            return Ok(score.to_string());
        }
        let mut score = SegmentScore::default();
        for truth in &self.truths {
            let scores =
                (last(truth, input).to_device(Device::Cpu) * f64::from(1 << LOGIT_BITS)).to_kind(Kind::Int);
            let scores = Vec::<i32>::try_from(scores.reshape(-1))?;
            let pixels =
                scores.chunks(output.channels).map(|scores| Verdict::from_scores(scores, LOGIT_BITS));
            let map = ClassMap { size: output.size, pixels: pixels.collect() };
            score.add(truth, &map, &spell(&map, alphabet).text, alphabet);
        }
        Ok(score.to_string())
    }
}
