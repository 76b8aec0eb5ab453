//! The losses: cross-entropy over pixels or CTC over columns, and the side losses that teach the deep blocks.

use std::ops::Range;

use bcednet::braille::output;
use bcednet::model::Head;
use bcednet::ocr::output as line;
use tch::{Kind, Reduction, Tensor};

use crate::batch::Batch;
use crate::head;
use crate::network::{Network, key};

/// In a side loss a cell is mostly background, which would drown out the letters.
const SIDE_BACKGROUND: f64 = 0.1;
/// An edge pixel counts this many times, so that a score of 0.8 is little more than an even chance.
const EDGE_WEIGHT: f64 = 3.0;
/// A pixel of small text counts this many times: to miss it loses the text, and to imagine it only time.
const SMALL_TEXT_WEIGHT: f64 = 3.0;

/// The loss on the network's own output, as its head defines it.
pub fn main(head: Head, network: &Network, last: &Tensor, batch: &Batch) -> Tensor {
    match head {
        Head::Ctc => ctc(network, last, batch),
        Head::BrailleCells => braille(&last.to_kind(Kind::Float), &batch.labels.to_kind(Kind::Float)),
        Head::TextLines => lines(&last.to_kind(Kind::Float), &batch.labels.to_kind(Kind::Float)),
        Head::PixelClasses | Head::WordRegions => cross_entropy(last, &batch.labels),
        other => unreachable!("{other:?} has no loss"),
    }
}

fn cross_entropy(scores: &Tensor, labels: &Tensor) -> Tensor {
    let log_probabilities = scores.to_kind(Kind::Float).flatten(0, 2).log_softmax(1, None);
    let labels = cells(labels, scores);
    -(log_probabilities.gather(1, &labels.clamp_min(0), false) * labels.ge(0)).mean(None)
}

fn ctc(network: &Network, last: &Tensor, batch: &Batch) -> Tensor {
    let log_probabilities = head::logits(&network.parameters, last).log_softmax(2, None).transpose(0, 1);
    let steps = vec![last.size()[2]; batch.texts.len()];
    let lengths: Vec<_> = batch.texts.iter().map(|text| text.len() as i64).collect();
    let targets = Tensor::from_slice(&batch.texts.concat()).to_device(last.device());
    let total = Tensor::ctc_loss(&log_probabilities, &targets, steps, &lengths, 0, Reduction::Sum, true);
    total / lengths.iter().sum::<i64>().max(1) as f64
}

/// Some channels of each pixel.
fn part(all: &Tensor, range: &Range<usize>) -> Tensor {
    all.narrow(3, range.start as i64, range.len() as i64)
}

fn mean(losses: Tensor, weights: Tensor) -> Tensor {
    (losses * &weights).sum(None) / weights.sum(None).clamp_min(1.0)
}

/// Cross-entropy and Dice on the lines' cores, cross-entropy on small text and on which way round a line runs,
/// and distances for its shape. A target that is not a number is not learnt from, and the last is a weight.
fn lines(outputs: &Tensor, targets: &Tensor) -> Tensor {
    let one = |at: usize| at..at + 1;
    let (all, weight) = (part(targets, &(0..line::COUNT)), part(targets, &one(line::COUNT)));
    let (known, targets) = (all.isfinite() * weight, all.nan_to_num(0.0, None, None));
    let split = |range: &Range<usize>| [outputs, &targets, &known].map(|all| part(all, range));
    let entropy = |given: &Tensor, right: &Tensor| {
        given.binary_cross_entropy_with_logits::<Tensor>(right, None, None, Reduction::None)
    };
    let distance = |range: Range<usize>| {
        let [given, right, weights] = split(&range);
        mean(given.smooth_l1_loss(&right, Reduction::None, 0.05), weights)
    };

    let [given, right, weights] = split(&one(line::CORE));
    let (scores, cores) = (given.sigmoid(), mean(entropy(&given, &right), weights.shallow_clone()));
    let total = |values: Tensor| (values * &weights).sum(None);
    let dice = total((&scores - &right).square()) / (total(scores.square() + right.square()) + 1.0);

    let [given, right, weights] = split(&one(line::FINER));
    let finer = mean(entropy(&given, &right), weights * (right * (SMALL_TEXT_WEIGHT - 1.0) + 1.0));

    let [given, right, weights] = split(&line::WAY);
    let way = mean(-(given * right).sum_dim_intlist(3, true, None).log_sigmoid(), part(&weights, &one(0)));

    let shape = distance(one(line::HEIGHT)) + distance(line::OFFSET) * 1.5 + distance(line::AXIS);
    cores * 5.0 + dice + finer * 1.5 + way * 0.3 + shape
}

/// The edge-region paper's loss, IoU on the boxes plus a little Dice on the edge map. Cross-entropy teaches the
/// dots, and makes the edge scores probabilities. A target that is not a number is not learnt from.
fn braille(outputs: &Tensor, targets: &Tensor) -> Tensor {
    let (known, targets) = (targets.isfinite().to_kind(Kind::Float), targets.nan_to_num(0.0, None, None));
    let entropies = outputs.binary_cross_entropy_with_logits::<Tensor>(&targets, None, None, Reduction::None);
    let entropy = |range| mean(part(&entropies, range), part(&known, range));

    let [given, right] = [outputs, &targets].map(|all| part(all, &output::SIDES).clamp(-4.0, 4.0).exp());
    let area = |sides: &Tensor| {
        (part(sides, &(0..2)) + part(sides, &(2..4))).chunk(2, 3).into_iter().reduce(|a, b| a * b)
    };
    let [shared, given, right] =
        [&given.minimum(&right), &given, &right].map(|sides| area(sides).expect("two sides"));
    let iou =
        mean((given + right - &shared).log() - shared.log(), part(&known, &output::SIDES).narrow(3, 0, 1));

    let (edge, survey) = (output::EDGE..output::EDGE + 1, output::AXIS.start..output::WIDTH + 1);
    let (is_edge, counts) = (part(&targets, &edge), part(&known, &edge));
    let scores = part(outputs, &edge).sigmoid() * &counts;
    let dice = 1.0 - (&scores * &is_edge).sum(None) * 2.0 / (scores.sum(None) + is_edge.sum(None) + 1.0);
    let edges = mean(part(&entropies, &edge), counts * (is_edge * (EDGE_WEIGHT - 1.0) + 1.0));

    let distances = part(outputs, &survey).smooth_l1_loss(&part(&targets, &survey), Reduction::None, 0.05);
    let presence = entropy(&(output::PRESENCE..output::PRESENCE + 1));
    iou + dice * 0.01
        + edges * 3.0
        + entropy(&output::DOTS) * 6.0
        + presence
        + mean(distances, part(&known, &survey)) * 2.0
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
    labels
        .to_kind(Kind::Int64)
        .view([images, rows, height, columns, width])
        .transpose(2, 3)
        .reshape([-1, height * width])
}
