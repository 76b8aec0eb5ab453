//! The paper's equations, one element at a time: unfused, slow, and the measure of the other back ends.

mod head;

use rayon::prelude::*;

use crate::engine::bits;
use crate::engine::model::{
    Affine, Conv, Filters, LINEAR_SHIFT, Layer, Link, Model, Node, Norm, Prediction, Resample, Yield,
};
use crate::engine::plan::Output;
use crate::error::Result;
use crate::geometry::{Shape, Size};

/// One image's tensor. Bits are 0 and 1.
#[derive(Clone)]
struct Tensor {
    shape: Shape,
    elements: Vec<i32>,
}

impl Tensor {
    fn from_fn(shape: Shape, element: impl Fn(usize, usize, usize) -> i32 + Sync) -> Self {
        let Shape { size: Size { width, .. }, channels } = shape;
        let at = |index: usize| element(index / channels / width, index / channels % width, index % channels);
        Self { shape, elements: (0..shape.elements()).into_par_iter().map(at).collect() }
    }

    fn at(&self, y: usize, x: usize, channel: usize) -> i32 {
        self.elements[(y * self.shape.size.width + x) * self.shape.channels + channel]
    }

    fn map(&self, change: impl Fn(i32, usize) -> i32 + Sync) -> Self {
        Self::from_fn(self.shape, |y, x, channel| change(self.at(y, x, channel), channel))
    }

    /// The elements under one pooled pixel, in row-major order.
    fn cell(&self, cell: Size, y: usize, x: usize, channel: usize) -> impl Iterator<Item = i32> {
        let place = move |at: usize| (y * cell.height + at / cell.width, x * cell.width + at % cell.width);
        (0..cell.area()).map(place).map(move |(y, x)| self.at(y, x, channel))
    }
}

/// Runs standardised pictures of this `size` through a model. It always gives the logits.
///
/// # Errors
/// If the model cannot take this size.
pub fn run(model: &Model, pictures: &[i8], size: Size) -> Result<Output> {
    let graph = model.graph().at_size(size)?;
    let mut output = Output::default();
    for picture in pictures.chunks_exact(graph.input().area()) {
        let elements = picture.iter().map(|&pixel| pixel.into()).collect();
        let picture = Tensor { shape: Shape { size: graph.input(), channels: 1 }, elements };
        let (mut outputs, mut indices) = (Vec::new(), Vec::new());
        for (node, (_, layer)) in graph.nodes().iter().zip(model.blocks()) {
            let (result, winners) = block(node, layer, &picture, &outputs, &indices);
            outputs.push(result);
            indices.push(winners);
        }
        let last = &outputs[outputs.len() - 1];
        if let Some(head) = model.lstm_weights() {
            output.logits.extend(head::logits(head, last));
            continue;
        }
        for scores in last.elements.chunks(last.shape.channels) {
            output.predictions.push(Prediction::from_scores(scores, model.score_bits()));
            let logits = scores.iter().map(|&score| f64::from(score) / f64::from(1 << model.score_bits()));
            output.logits.extend(logits.map(|logit| logit as f32));
        }
    }
    Ok(output)
}

/// A block's output, and its pool indices.
fn block(
    node: &Node,
    layer: &Layer,
    picture: &Tensor,
    earlier: &[Tensor],
    indices: &[Tensor],
) -> (Tensor, Tensor) {
    let mut input = match (node.block.conv, earlier.last()) {
        (Conv::Binary, Some(previous)) => previous.map(|value, _| (value > 0).into()),
        (Conv::Linear, Some(previous)) => previous.clone(),
        _ => picture.clone(),
    };
    if let Some(winners) = node.unpool.map(|source| &indices[source]) {
        input = Tensor::from_fn(node.input, |y, x, channel| {
            let won = winners.at(y / 2, x / 2, channel) as usize == y % 2 * 2 + x % 2;
            if won { input.at(y / 2, x / 2, channel) } else { 0 }
        });
    }
    let normalised = convolve(node, &layer.filters, &input).map(|sum, channel| match &layer.norm {
        Norm::Affine(affine) => apply(affine, sum, channel),
        Norm::Thresholds(thresholds) if [i32::MIN, i32::MAX].contains(&thresholds[channel]) => 0,
        Norm::Thresholds(_) => sum,
    });
    let cell = |y, x, channel| normalised.cell(node.cell(), y, x, channel);
    let pooled = Tensor::from_fn(node.output, |y, x, channel| cell(y, x, channel).fold(i32::MIN, i32::max));
    let winners = Tensor::from_fn(node.output, |y, x, channel| {
        cell(y, x, channel).take_while(|&element| element < pooled.at(y, x, channel)).count() as i32
    });
    let mut result = pooled.map(|element, channel| match &layer.norm {
        Norm::Thresholds(thresholds) => (element > thresholds[channel]).into(),
        Norm::Affine(_) if node.yields == Yield::Scores => element,
        Norm::Affine(affine) => saturate(element >> affine.shift),
    });
    if let Some(merge) = &layer.merge {
        result = Tensor::from_fn(node.output, |y, x, channel| {
            let value = result.at(y, x, channel);
            let leaked = if value < 0 { value >> 2 } else { value };
            let add =
                |total, link: &Link| saturate(total + shortcut(&earlier[link.from], link, y, x, channel));
            saturate(apply(merge, node.links.iter().fold(leaked, add), channel) >> merge.shift)
        });
    }
    (result, winners)
}

/// Outside the picture every input is 0, which for bits stands for −1.
fn convolve(node: &Node, filters: &Filters, input: &Tensor) -> Tensor {
    let (side, stride, Shape { size, channels }) = (node.block.kernel, node.block.stride, input.shape);
    let weights: Vec<i32> = match filters {
        Filters::Binary(words) => (0..node.weights()).map(|at| bits::get(words, at).into()).collect(),
        Filters::Int8(weights) => weights.iter().map(|&weight| weight.into()).collect(),
    };
    let padding = vec![0; channels];
    Tensor::from_fn(Shape { size: node.convolved(), channels: node.block.channels }, |y, x, filter| {
        let taps = weights[filter * node.fan_in()..][..node.fan_in()].chunks(channels);
        let tap = |(tap, weights): (usize, &[i32])| -> i32 {
            let [y, x] =
                [y * stride + tap / side, x * stride + tap % side].map(|at| at.wrapping_sub(side / 2));
            let inside = y < size.height && x < size.width;
            let pixel =
                if inside { &input.elements[(y * size.width + x) * channels..] } else { &padding[..] };
            let pairs = pixel.iter().zip(weights);
            match filters {
                Filters::Binary(_) => pairs.map(|(bit, weight)| i32::from(bit == weight)).sum(),
                Filters::Int8(_) => pairs.map(|(value, weight)| value * weight).sum(),
            }
        };
        let sum: i32 = taps.enumerate().map(tap).sum();
        if node.block.conv == Conv::Linear { sum >> LINEAR_SHIFT } else { sum }
    })
}

fn shortcut(source: &Tensor, link: &Link, y: usize, x: usize, channel: usize) -> i32 {
    let channel = channel % source.shape.channels;
    let value = match link.resample {
        Resample::Same => source.at(y, x, channel),
        Resample::Up => source.at(y / 2, x / 2, channel),
        Resample::Down(pool) => {
            source.cell(pool.cell(), y, x, channel).sum::<i32>().div_euclid(pool.cell().area() as i32)
        }
    };
    value >> link.shift
}

fn apply(affine: &Affine, x: i32, channel: usize) -> i32 {
    affine.multipliers[channel] * x + affine.biases[channel]
}

fn saturate(x: i32) -> i32 {
    x.clamp(i16::MIN.into(), i16::MAX.into())
}
