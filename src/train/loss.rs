//! The losses: cross-entropy over pixels or CTC over columns, and the side losses that teach the deep blocks.

use tch::{Kind, Reduction, Tensor};

use super::batch::Batch;
use super::head;
use super::network::{Network, key};

/// In a side loss a cell is mostly background, which would drown out the letters.
const SIDE_BACKGROUND: f64 = 0.1;

/// The loss on the network's own output, which is its last block's or its head's.
pub fn main(network: &Network, last: &Tensor, batch: &Batch) -> Tensor {
    if network.graph.lstm().is_none() {
        let log_probabilities = last.to_kind(Kind::Float).flatten(0, 2).log_softmax(1, None);
        let labels = cells(&batch.labels, last);
        return -(log_probabilities.gather(1, &labels.clamp_min(0), false) * labels.ge(0)).mean(None);
    }
    let log_probabilities = head::logits(&network.parameters, last).log_softmax(2, None).transpose(0, 1);
    let steps = vec![last.size()[2]; batch.texts.len()];
    let lengths: Vec<_> = batch.texts.iter().map(|text| text.len() as i64).collect();
    let targets = Tensor::from_slice(&batch.texts.concat()).to_device(last.device());
    let total = Tensor::ctc_loss(&log_probabilities, &targets, steps, &lengths, 0, Reduction::Sum, true);
    total / lengths.iter().sum::<i64>().max(1) as f64
}

/// The sum of the side classifiers' losses against the labels under each of their pixels.
pub fn sides(network: &Network, outputs: &[Tensor], batch: &Batch) -> Tensor {
    let mut total = Tensor::zeros([], (Kind::Float, network.device()));
    for (node, output) in network.graph.nodes().iter().zip(outputs) {
        let Some(weights) = network.parameters.get(&key(node, "side.weights")) else { continue };
        let offset = &network.parameters[&key(node, "side.offset")];
        let scores = output.to_kind(Kind::Float).flatten(0, 2).linear(weights, Some(offset));
        let labels = cells(&batch.labels, output);
        let importance = labels.gt(0).to_kind(Kind::Float).clamp_min(SIDE_BACKGROUND) * labels.ge(0);
        let targets = scores.zeros_like().scatter_add_(1, &labels.clamp_min(0), &importance);
        total -= (scores.log_softmax(1, None) * targets).sum(None) / importance.sum(None).clamp_min(1.0);
    }
    total
}

/// A row for each pixel of `output`, holding the labels of the input pixels under it.
fn cells(labels: &Tensor, output: &Tensor) -> Tensor {
    let (images, rows, columns, _) = output.size4().expect("four dimensions");
    let (height, width) = (labels.size()[1] / rows, labels.size()[2] / columns);
    labels.view([images, rows, height, columns, width]).transpose(2, 3).reshape([-1, height * width])
}
