//! The shader variants, parameters and dispatches of a reader's float layers.

use half::f16;

use super::layout::Layout;
use super::source::{Job, Shader, Variant};
use super::{Dispatch, LANES};
use crate::model::{Dense, Head, Lstm, VALUE_BITS};

/// Mesa 22 ends a shader's loops after 65,535 iterations in all, so one dispatch stays under this many.
const MOST_ITERATIONS: usize = 1 << 15;
/// A dense invocation's rows, and its outputs.
const TILE: usize = 8;

/// The projection, the gates' part from the features, the recurrence, and the classifier.
pub fn programs(head: &Head, Lstm { features, hidden }: Lstm) -> [(Variant, Vec<f32>); 4] {
    let pitch = features + 2 * hidden;
    // Layers side by side, on their first `inputs` inputs.
    let dense = |layers: &[&Dense], inputs: usize, output_pitch: usize, is_first: bool| {
        let outputs: usize = layers.iter().map(|layer| layer.outputs()).sum();
        let mut parameters = Vec::new();
        for input in 0..=inputs {
            for layer in layers {
                let row =
                    if input < inputs { &layer.weights[input * layer.outputs()..] } else { &layer.biases };
                parameters.extend(row[..layer.outputs()].iter().copied().map(f16::to_f32));
            }
            parameters.resize(parameters.len().next_multiple_of(TILE), 0.0);
        }
        let numbers = vec![
            ("INPUTS", inputs),
            ("OUTPUTS", outputs),
            ("OCTETS", outputs.div_ceil(TILE)),
            ("INPUT_PITCH", pitch),
            ("OUTPUT_PITCH", output_pitch),
            ("VALUE_BITS", VALUE_BITS as usize),
        ];
        let flags = vec![("READS_VALUES", is_first), ("RELU", is_first)];
        (Variant { shader: Shader::Dense, lanes: LANES, numbers, flags }, parameters)
    };
    let rows =
        head.directions.iter().flat_map(|direction| direction.weights.chunks(4 * hidden).skip(features));
    let recurrent =
        rows.flat_map(|row| (0..4 * hidden).map(move |at| row[at % 4 * hidden + at / 4].to_f32()));
    let numbers = vec![("FEATURES", features), ("STEPS", MOST_ITERATIONS / hidden)];
    [
        dense(&[&head.project], head.project.inputs(), pitch, true),
        dense(&head.directions.each_ref(), features, 8 * hidden, false),
        (Variant { shader: Shader::Lstm, lanes: hidden, numbers, flags: Vec::new() }, recurrent.collect()),
        dense(&[&head.classify], pitch, head.classify.outputs(), false),
    ]
}

/// The words that one image of this many `steps` needs: its cells, features with states, and gates.
pub fn scratch_words(Lstm { features, hidden }: Lstm, steps: usize) -> [usize; 3] {
    [2 * hidden, steps * (features + 2 * hidden), steps * 8 * hidden]
}

/// `values` is the last block's slot.
pub fn dispatches(lstm: Lstm, classes: usize, steps: usize, values: usize, layout: &Layout) -> Vec<Dispatch> {
    let job = Job { width: steps as u32, ..layout.job() };
    let [cells, features, _] = scratch_words(lstm, steps).map(|words| (words * layout.images) as u32);
    let (features, gates) = (job.floats + cells, job.floats + cells + features);
    let dense = |program, input, results, outputs: usize| {
        let tiles = (layout.images * steps).div_ceil(TILE) * outputs.div_ceil(TILE);
        Dispatch { program, job: Job { input, results, ..job }, workgroups: [tiles.div_ceil(LANES), 1] }
    };
    let recur = |first_step| {
        let job = Job { input: gates, results: features, first_step, ..job };
        Dispatch { program: 2, job, workgroups: [layout.images, 2] }
    };
    let mut all = vec![
        dense(0, layout.slot(Some(values)), features, lstm.features),
        dense(1, features, gates, 8 * lstm.hidden),
    ];
    all.extend((0..steps as u32).step_by(MOST_ITERATIONS / lstm.hidden).map(recur));
    all.push(dense(3, features, job.results, classes));
    all
}
