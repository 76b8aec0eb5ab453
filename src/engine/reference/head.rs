//! A reader's float layers, in f64.

use super::Tensor;
use crate::engine::model::{Dense, LstmWeights, VALUE_BITS};

/// Each column's logits.
pub(super) fn logits(head: &LstmWeights, values: &Tensor) -> Vec<f32> {
    let (size, channels) = (values.shape.size, values.shape.channels);
    let project = |x: usize| -> Vec<f64> {
        let column = (0..size.height * channels).map(|at| values.at(at / channels, x, at % channels));
        let column: Vec<_> = column.map(|value| f64::from(value) / f64::from(1 << VALUE_BITS)).collect();
        dense(&head.project, &column).into_iter().map(|feature| feature.max(0.0)).collect()
    };
    let features: Vec<_> = (0..size.width).map(project).collect();
    let rightward = lstm(&head.directions[0], features.iter());
    let leftward = lstm(&head.directions[1], features.iter().rev());
    let classify = |x: usize| {
        dense(&head.classify, &[&features[x][..], &rightward[x], &leftward[size.width - 1 - x]].concat())
    };
    (0..size.width).flat_map(classify).map(|logit| logit as f32).collect()
}

fn lstm<'a>(layer: &Dense, features: impl Iterator<Item = &'a Vec<f64>>) -> Vec<Vec<f64>> {
    let hidden = layer.outputs() / 4;
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let (mut state, mut cells) = (vec![0.0; hidden], vec![0.0; hidden]);
    let step = |features: &Vec<f64>| {
        let gates = dense(layer, &[&features[..], &state].concat());
        for unit in 0..hidden {
            let [input, forget, cell, output] = [0, 1, 2, 3].map(|gate| gates[gate * hidden + unit]);
            cells[unit] = sigmoid(forget) * cells[unit] + sigmoid(input) * cell.tanh();
            state[unit] = sigmoid(output) * cells[unit].tanh();
        }
        state.clone()
    };
    features.map(step).collect()
}

fn dense(layer: &Dense, inputs: &[f64]) -> Vec<f64> {
    let mut outputs: Vec<_> = layer.biases.iter().map(|bias| bias.to_f64()).collect();
    for (input, weights) in inputs.iter().zip(layer.weights.chunks(layer.outputs())) {
        outputs.iter_mut().zip(weights).for_each(|(output, weight)| *output += input * weight.to_f64());
    }
    outputs
}
