//! The shader variants, parameters and dispatches of a reader's head.

use bytemuck::{cast, cast_slice};

use super::layout::{Layout, scratch_words};
use super::source::{Job, Shader, Variant};
use super::{Dispatch, LANES};
use crate::engine::model::{Dense, Lstm, LstmWeights, logit};

/// Mesa 22 ends a shader's loops after 65,535 iterations in all, so one dispatch stays under this many.
const MOST_ITERATIONS: usize = 1 << 15;
/// A dense workgroup's rows.
const ROWS: usize = 8;

/// One output of a layer, or none as padding.
type Column<'a> = Option<(&'a Dense, usize)>;

fn columns(layer: &Dense) -> impl Iterator<Item = Column<'_>> {
    (0..layer.outputs().next_multiple_of(4)).map(move |at| (at < layer.outputs()).then_some((layer, at)))
}

/// The weights of these `inputs`, four to a word: by word, then column.
fn weights(columns: &[Column], inputs: std::ops::Range<usize>) -> impl Iterator<Item = u32> {
    inputs.step_by(4).flat_map(move |first| {
        let word = move |(layer, at): (&Dense, usize)| {
            cast([0, 1, 2, 3].map(|input| layer.weights[(first + input) * layer.outputs() + at]))
        };
        columns.iter().map(move |column| column.map_or(0, word))
    })
}

/// Each column's bias, with what `shaders/products.wgsl` leaves out of its sum.
fn biases(columns: &[Column]) -> impl Iterator<Item = u32> {
    let bias = |(layer, at): (&Dense, usize)| {
        let total: i32 =
            layer.weights[at..].iter().step_by(layer.outputs()).map(|&weight| i32::from(weight)).sum();
        (layer.biases[at] + 128 * total).cast_unsigned()
    };
    columns.iter().map(move |column| column.map_or(0, bias))
}

fn shifts(columns: &[Column]) -> impl Iterator<Item = u32> {
    columns.iter().map(|column| column.map_or(0, |(layer, at)| layer.shifts[at]))
}

/// The projection, the gates' part from the features, the recurrence, and the classifier.
pub fn programs(head: &LstmWeights, Lstm { features, hidden }: Lstm) -> [(Variant, Vec<u32>); 4] {
    let pitch = features + 2 * hidden;
    let dense = |columns: &[Column], inputs: usize, [projects, classifies]: [bool; 2]| {
        let numbers = vec![
            ("INPUT_QUADS", inputs / 4),
            ("OUTPUT_QUADS", columns.len() / 4),
            ("PITCH", pitch / 4),
            ("ROWS", ROWS),
        ];
        let flags = vec![("PROJECTS", projects), ("CLASSIFIES", classifies)];
        let parameters = weights(columns, 0..inputs).chain(biases(columns)).chain(shifts(columns));
        (Variant { shader: Shader::Dense, lanes: LANES, numbers, flags }, parameters.collect())
    };
    // By direction, unit and gate.
    let gates = Vec::from_iter(
        head.directions
            .iter()
            .flat_map(|layer| (0..4 * hidden).map(move |at| Some((layer, at % 4 * hidden + at / 4)))),
    );
    let numbers = vec![("FEATURE_QUADS", features / 4), ("STEPS", MOST_ITERATIONS / hidden)];
    [
        dense(&Vec::from_iter(columns(&head.project)), head.project.inputs(), [true, false]),
        dense(&gates, features, [false, false]),
        (
            Variant { shader: Shader::Lstm, lanes: hidden, numbers, flags: Vec::new() },
            weights(&gates, features..features + hidden).chain(shifts(&gates)).collect(),
        ),
        dense(&Vec::from_iter(columns(&head.classify)), pitch, [false, true]),
    ]
}

/// `values` is the last block's slot. There are as many for each batch: enough for the `longest` one's steps.
pub fn dispatches(
    lstm: Lstm,
    classes: usize,
    [steps, longest]: [usize; 2],
    values: usize,
    layout: &Layout,
) -> Vec<Dispatch> {
    let job = Job { width: steps as u32, ..layout.job() };
    let [cells, features, _] = scratch_words(lstm, steps).map(|words| (words * layout.images) as u32);
    let (features, gates) = (job.scratch + cells, job.scratch + cells + features);
    let dense = |program, input, results, outputs: usize| {
        let workgroups = [(layout.images * steps).div_ceil(ROWS), outputs.div_ceil(4 * LANES)];
        Dispatch { program, job: Job { input, results, ..job }, workgroups }
    };
    let recur = |first_step| {
        let job = Job { input: gates, results: features, first_step, ..job };
        Dispatch { program: 2, job, workgroups: [if first_step < job.width { layout.images } else { 0 }, 2] }
    };
    let mut all = vec![
        dense(0, layout.slot(Some(values)), features, lstm.features),
        dense(1, features, gates, 8 * lstm.hidden),
    ];
    all.extend((0..longest as u32).step_by(MOST_ITERATIONS / lstm.hidden).map(recur));
    all.push(dense(3, features, job.results, classes));
    all
}

/// Appends the logits in what is read back: 16 bits each, with a column padded to a multiple of four.
pub fn append_logits(results: &[u32], classes: usize, logits: &mut Vec<f32>) {
    for column in cast_slice::<_, i16>(results).chunks(classes.next_multiple_of(4)) {
        logits.extend(column[..classes].iter().copied().map(logit));
    }
}
