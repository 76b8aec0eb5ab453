//! The shader variants, parameters and dispatches of a reader's float layers.

use half::f16;

use super::layout::{Layout, scratch_words};
use super::source::{Job, Shader, Variant};
use super::tile::{LoadPath, SHARERS};
use super::{Dispatch, LANES};
use crate::engine::model::{Dense, Lstm, LstmWeights, VALUE_BITS};

/// Mesa 22 ends a shader's loops after 65,535 iterations in all, so one dispatch stays under this many.
const MOST_ITERATIONS: usize = 1 << 15;
/// A dense invocation's outputs.
const OCTET: usize = 8;

/// The invocations that share the loads of inputs, and a dense workgroup's rows.
fn sharing(load_path: LoadPath) -> [usize; 2] {
    if load_path == LoadPath::Shuffled { [SHARERS, 32] } else { [1, 8] }
}

/// The projection, the gates' part from the features, the recurrence, and the classifier.
pub fn programs(
    head: &LstmWeights,
    Lstm { features, hidden }: Lstm,
    load_path: LoadPath,
) -> [(Variant, Vec<f16>); 4] {
    let (pitch, [sharers, rows]) = (features + 2 * hidden, sharing(load_path));
    // Layers side by side, on their first `inputs` inputs.
    let dense = |layers: &[&Dense], inputs: usize, output_pitch: usize, is_first: bool| {
        let outputs: usize = layers.iter().map(|layer| layer.outputs()).sum();
        let mut parameters = Vec::new();
        for input in 0..=inputs {
            for layer in layers {
                let row =
                    if input < inputs { &layer.weights[input * layer.outputs()..] } else { &layer.biases };
                parameters.extend(&row[..layer.outputs()]);
            }
            parameters.resize(parameters.len().next_multiple_of(OCTET), f16::ZERO);
        }
        let numbers = vec![
            ("INPUTS", inputs),
            ("OUTPUTS", outputs),
            ("OCTETS", outputs.div_ceil(OCTET)),
            ("INPUT_PITCH", pitch),
            ("OUTPUT_PITCH", output_pitch),
            ("VALUE_BITS", VALUE_BITS as usize),
            ("ROWS", rows),
            ("SHARERS", sharers),
            ("TURNS", rows / sharers),
        ];
        let flags = vec![("READS_VALUES", is_first), ("RELU", is_first)];
        (Variant { shader: Shader::Dense(load_path), lanes: LANES, numbers, flags }, parameters)
    };
    let pairs = head
        .directions
        .iter()
        .flat_map(|direction| direction.weights[4 * hidden * features..].chunks(8 * hidden));
    let recurrent = pairs.flat_map(|pair| (0..8 * hidden).map(move |at| pair[at % 8 * hidden + at / 8]));
    let numbers = vec![
        ("FEATURES", features),
        ("STEPS", MOST_ITERATIONS / hidden),
        ("PAIRS", hidden / 2),
        ("SHARERS", sharers),
        ("TURNS", hidden / 2 / sharers),
    ];
    let flags = vec![("STREAMS", load_path != LoadPath::Shuffled)];
    [
        dense(&[&head.project], head.project.inputs(), pitch, true),
        dense(&head.directions.each_ref(), features, 8 * hidden, false),
        (Variant { shader: Shader::Lstm(load_path), lanes: hidden, numbers, flags }, recurrent.collect()),
        dense(&[&head.classify], pitch, head.classify.outputs(), false),
    ]
}

/// `values` is the last block's slot.
pub fn dispatches(
    lstm: Lstm,
    classes: usize,
    steps: usize,
    values: usize,
    layout: &Layout,
    load_path: LoadPath,
) -> Vec<Dispatch> {
    let job = Job { width: steps as u32, ..layout.job() };
    let [cells, features, _] = scratch_words(lstm, steps).map(|words| (words * layout.images) as u32);
    let (features, gates) = (job.floats + cells, job.floats + cells + features);
    let dense = |program, input, results, outputs: usize| {
        let [_, rows] = sharing(load_path);
        let workgroups = [(layout.images * steps).div_ceil(rows), outputs.div_ceil(OCTET * LANES)];
        Dispatch { program, job: Job { input, results, ..job }, workgroups }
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
