//! What the float network, the rounded one and the exported model make of pictures, and their dev scores.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bcednet::dataset::read_labels;
use bcednet::geometry::Size;
use bcednet::model::{Architecture, Head, Prediction, VALUE_BITS};
use bcednet::ocr::decode::Columns;
use bcednet::ocr::score::ReadScore;
use bcednet::segment::score::{SegmentScore, Truth};
use bcednet::segment::{ClassMap, spell};
use bcednet::{Extras, Output, picture};
use tch::{Device, Kind, Tensor};

use crate::batch::stack;
use crate::fold::Rounded;
use crate::forward::forward;
use crate::head;
use crate::network::{Float, Network, Statistics};

/// Fractional bits kept of a float score.
const SCORE_BITS: u32 = 16;
/// How far the 8-bit weights of an exported LSTM may move a class's probability.
const HEAD_TOLERANCE: f32 = 0.15;

/// From the last block's result, which has this many fractional bits.
fn output(network: &Network, last: &Tensor, bits: u32) -> Result<Output> {
    let flat = |tensor: Tensor| tensor.to_device(Device::Cpu).reshape(-1);
    let mut output = Output::default();
    if network.graph.lstm().is_some() {
        let values = (last / f64::from(1 << bits)).to_device(network.device());
        output.logits = flat(head::logits(&network.parameters, &values)).try_into()?;
    } else {
        let scores = Vec::<i32>::try_from(flat(last.to_kind(Kind::Int)))?;
        let pixels = scores.chunks(network.graph.output().channels);
        output.predictions = pixels.map(|scores| Prediction::from_scores(scores, bits)).collect();
    }
    Ok(output)
}

/// Runs the network in f32, before any rounding.
pub fn run_float(network: &Network, hardness: f64, pictures: &[i8], size: Size) -> Result<Output> {
    let _guard = tch::no_grad_guard();
    let float = Float { network, statistics: Statistics::Running, kind: Kind::Float, hardness };
    let last = forward(&network.graph, &float, &stack(pictures, size)).pop().expect("a last block");
    output(network, &(last * f64::from(1 << SCORE_BITS)), SCORE_BITS)
}

/// Fails unless the exported model, on the engine, gives what the trainer's network gives when it rounds.
pub fn check_export(
    network: &Network,
    exported: &bcednet::Network,
    pictures: &[i8],
    size: Size,
) -> Result<()> {
    let (_guard, model) = (tch::no_grad_guard(), exported.model());
    let last = forward(&network.graph, &Rounded::new(network)?, &stack(pictures, size)).pop();
    let bits = if model.lstm_weights().is_some() { VALUE_BITS } else { model.score_bits() };
    let expected = output(network, &last.expect("a last block"), bits)?;
    let found = exported.run(pictures, size, Extras::default())?;
    let [expected_columns, found_columns] =
        [expected.logits, found.logits].map(|logits| Columns::from_logits(logits, model.outputs()));
    let mut pairs = expected_columns.steps().flatten().zip(found_columns.steps().flatten());
    ensure!(
        expected.predictions == found.predictions
            && pairs.all(|(a, b)| (a.exp() - b.exp()).abs() < HEAD_TOLERANCE),
        "the exported model does not give the trained network's results"
    );
    Ok(())
}

/// Crops that are scored and never trained on.
pub struct DevSet {
    pub name: String,
    truths: Vec<Truth>,
}

impl DevSet {
    pub fn open(folder: &Path, map: Size) -> Result<Self> {
        let labels = read_labels(folder).context("the dev set")?;
        let truths = labels.iter().map(|labelled| Truth::load(labelled, map)).collect::<Result<_, _>>()?;
        Ok(Self { name: folder.file_name().unwrap_or_default().display().to_string(), truths })
    }

    /// The score of one way to `run` a network. A reader takes its best path, with no prior.
    pub fn score(
        &self,
        Architecture { head, preprocessing, graph, alphabet, .. }: &Architecture,
        run: impl Fn(&[i8], Size) -> Result<Output>,
    ) -> Result<String> {
        let run = |truth: &Truth, size| run(&preprocessing.apply(&picture::resize(&truth.crop, size)), size);
        let input = graph.input();
        if *head == Head::Ctc {
            let mut score = ReadScore::default();
            for truth in &self.truths {
                let aspect = truth.crop.width() as f32 / truth.crop.height() as f32;
                let size = Size { width: picture::line_width(aspect, input.height), ..input };
                let path = Columns::from_logits(run(truth, size)?.logits, alphabet.classes()).best_path();
                let text: String =
                    path.iter().filter_map(|emission| alphabet.character(emission.class)).collect();
                score.add(&truth.text, text.trim());
            }
            return Ok(score.to_string());
        }
        let mut score = SegmentScore::default();
        for truth in &self.truths {
            let map = ClassMap::new(graph.output().size, run(truth, input)?.predictions);
            score.add(truth, &map, &spell(&map, alphabet).text, alphabet);
        }
        Ok(score.to_string())
    }
}
