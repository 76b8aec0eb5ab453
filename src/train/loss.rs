//! Cross-entropy over pixels, and the side losses that carry it to the deep blocks.

use tch::{Kind, Reduction, Tensor};

use super::network::{Network, key};

/// In a side loss a cell is mostly background, which would drown out the letters.
const SIDE_BACKGROUND: f64 = 0.1;

/// The paper's loss, and the sum of the side losses. `labels` is images × rows × columns.
pub fn losses(network: &Network, outputs: &[Tensor], labels: &Tensor) -> (Tensor, Tensor) {
    let scores = outputs[outputs.len() - 1].to_kind(Kind::Float);
    let at_scores = cells(labels, &scores);
    let main = match at_scores.size()[1] {
        1 => scores.flatten(0, 2).cross_entropy_loss::<Tensor>(&at_scores.view(-1), None, Reduction::Mean, -1, 0.0),
        _ => -scores.flatten(0, 2).log_softmax(1, None).gather(1, &at_scores, false).mean(None),
    };
    let mut sides = main.zeros_like();
    for (node, output) in network.graph.nodes().iter().zip(outputs) {
        let Some(weights) = network.parameters.get(&key(node, "side.weights")) else { continue };
        let offset = &network.parameters[&key(node, "side.offset")];
        let scores = output.to_kind(Kind::Float).flatten(0, 2).linear(weights, Some(offset));
        let labels = cells(labels, output);
        let importance = labels.gt(0).to_kind(Kind::Float).clamp_min(SIDE_BACKGROUND);
        let targets = scores.zeros_like().scatter_add_(1, &labels, &importance);
        sides = sides - (scores.log_softmax(1, None) * targets).sum(None) / importance.sum(None);
    }
    (main, sides)
}

/// A row for each pixel of `output`, holding the labels of the input pixels under it.
fn cells(labels: &Tensor, output: &Tensor) -> Tensor {
    let (images, rows, columns, _) = output.size4().expect("four dimensions");
    let side = labels.size()[1] / rows;
    labels.view([images, rows, side, columns, side]).transpose(2, 3).reshape([-1, side * side])
}
