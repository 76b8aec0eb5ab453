//! A reader's head, a column at a time.

use super::{Tensor, saturate};
use crate::engine::model::{Dense, LstmWeights, logit, lstm_step};

/// Each column's logits.
pub(super) fn logits(head: &LstmWeights, values: &Tensor) -> Vec<f32> {
    let (size, channels) = (values.shape.size, values.shape.channels);
    let project = |x: usize| -> Vec<i16> {
        let column = (0..size.height * channels).map(|at| values.at(at / channels, x, at % channels) as i16);
        dense(&head.project, &Vec::from_iter(column)).into_iter().map(|feature| feature.max(0)).collect()
    };
    let features: Vec<_> = (0..size.width).map(project).collect();
    let rightward = lstm(&head.directions[0], features.iter());
    let leftward = lstm(&head.directions[1], features.iter().rev());
    let classify = |x: usize| {
        dense(&head.classify, &[&features[x][..], &rightward[x], &leftward[size.width - 1 - x]].concat())
    };
    (0..size.width).flat_map(classify).map(logit).collect()
}

fn lstm<'a>(layer: &Dense, features: impl Iterator<Item = &'a Vec<i16>>) -> Vec<Vec<i16>> {
    let hidden = layer.outputs() / 4;
    let (mut state, mut cells) = (vec![0; hidden], vec![0; hidden]);
    let step = |features: &Vec<i16>| {
        let gates = dense(layer, &[&features[..], &state].concat());
        for unit in 0..hidden {
            let [input, forget, candidate, output] = [0, 1, 2, 3].map(|gate| gates[gate * hidden + unit]);
            state[unit] = lstm_step(&mut cells[unit], input, forget, candidate, output);
        }
        state.clone()
    };
    features.map(step).collect()
}

fn dense(layer: &Dense, inputs: &[i16]) -> Vec<i16> {
    let mut sums = layer.biases.clone();
    for (&input, weights) in inputs.iter().zip(layer.weights.chunks(layer.outputs())) {
        sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += i32::from(input) * i32::from(weight));
    }
    sums.into_iter().zip(&layer.shifts).map(|(sum, shift)| saturate(sum >> shift) as i16).collect()
}
