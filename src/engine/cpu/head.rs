//! A reader's float layers. A tensor lies by group of 32 features, then step, then image, so that one step of
//! the LSTM is a run of rows.

use bytemuck::{cast, cast_mut, cast_ref, cast_slice};

use super::finish::Values;
use super::simd::{Job, Lanes, Simd};
use super::tile::{Product, Window};
use crate::engine::bits::{Group, WORD};
use crate::engine::model::{self, Dense, VALUE_BITS};
use crate::geometry::Shape;

/// Images that step together, sharing each load of the recurrent weights.
pub const IMAGES: usize = 8;

type Floats = [f32; WORD];

/// A dense layer in f32.
struct Matrix {
    /// By group of outputs, then input.
    weights: Vec<Group>,
    biases: Vec<Group>,
}

impl Matrix {
    fn new(dense: &Dense) -> Self {
        let group = |all: &[half::f16], group: usize| {
            let mut floats: Floats = [0.0; WORD];
            let halves = &all[group * WORD..all.len().min((group + 1) * WORD)];
            half::slice::HalfFloatSliceExt::convert_to_f32_slice(halves, &mut floats[..halves.len()]);
            cast(floats)
        };
        let groups = 0..dense.outputs().div_ceil(WORD);
        let rows = |at| dense.weights.chunks(dense.outputs()).map(move |row| group(row, at));
        Self {
            weights: groups.clone().flat_map(rows).collect(),
            biases: groups.map(|at| group(&dense.biases, at)).collect(),
        }
    }

    /// Sets each of `rows` rows to the biases.
    fn start(&self, output: &mut Vec<Group>, rows: usize) {
        output.clear();
        self.biases.iter().for_each(|&bias| output.extend(std::iter::repeat_n(bias, rows)));
    }
}

/// Adds to `rows` rows of `output` the product of `input` and the weights of `groups` groups of inputs.
struct Multiply<'a> {
    matrix: &'a Matrix,
    groups: std::ops::Range<usize>,
    input: &'a [Group],
    output: &'a mut [Group],
    /// From group to group, in both.
    pitch: usize,
    rows: usize,
}

impl Job for Multiply<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(mut self) {
        let (groups, mut first) = (self.matrix.biases.len(), 0);
        // Runs of rows that stay in the cache while every group of weights passes.
        while first < self.rows {
            let end = self.rows.min(first + 64);
            for group in 0..groups {
                let mut row = first;
                while row < end {
                    row += match end - row {
                        left if left >= PIXELS => self.tile::<L, PIXELS>(group, row),
                        4.. => self.tile::<L, 4>(group, row),
                        2.. => self.tile::<L, 2>(group, row),
                        _ => self.tile::<L, 1>(group, row),
                    };
                }
            }
            first = end;
        }
    }
}

impl Multiply<'_> {
    #[inline(always)]
    fn tile<L: Lanes, const ROWS: usize>(&mut self, group: usize, row: usize) -> usize {
        let inputs = self.matrix.weights.len() / self.matrix.biases.len();
        let weights =
            &self.matrix.weights[group * inputs..][self.groups.start * WORD..self.groups.end * WORD];
        let output = &mut self.output[group * self.pitch + row..][..ROWS];
        let mut sums = [L::splat(0); ROWS];
        for at in 0..ROWS {
            sums[at] = L::load(&output[at]);
        }
        for (at, weights) in weights.as_chunks::<WORD>().0.iter().enumerate() {
            let input = cast_slice(&self.input[at * self.pitch + row..][..ROWS]);
            Window { input, pitch: 1, step: WORD, gap: 0, columns: 1 }.add(
                Product::Float,
                &mut sums,
                weights,
            );
        }
        for at in 0..ROWS {
            output[at] = sums[at].store();
        }
        ROWS
    }
}

/// One step of the LSTM's gates, for the images of `cells`.
struct Gates<'a> {
    gates: &'a [Group],
    /// By image, then group.
    cells: &'a mut [Group],
    state: &'a mut [Group],
    pitch: usize,
    groups: usize,
}

impl Job for Gates<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        for (at, cells) in self.cells.iter_mut().enumerate() {
            let place = at % self.groups * self.pitch + at / self.groups;
            let gate =
                |gate: usize| cast_ref::<_, Floats>(&self.gates[gate * self.groups * self.pitch + place]);
            let (input, forget, candidate, output) = (gate(0), gate(1), gate(2), gate(3));
            let (cells, state): (&mut Floats, &mut Floats) =
                (cast_mut(cells), cast_mut(&mut self.state[place]));
            for unit in 0..WORD {
                cells[unit] =
                    sigmoid(forget[unit]) * cells[unit] + sigmoid(input[unit]) * tanh(candidate[unit]);
                state[unit] = sigmoid(output[unit]) * tanh(cells[unit]);
            }
        }
    }
}

/// Within 1e-6, in a form that vectorises, which a call to `exp` does not.
#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let power = (x * -std::f32::consts::LOG2_E).clamp(-60.0, 60.0);
    let whole = power + ROUNDER;
    let rest = (power - (whole - ROUNDER)) * std::f32::consts::LN_2;
    let series =
        1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    1.0 / (1.0 + f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23)))
}

#[inline(always)]
fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// Copies one image's values into its rows of the head's input.
struct Gather<'a> {
    values: &'a [Values],
    columns: &'a mut [Group],
    images: usize,
}

impl Job for Gather<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        for (values, row) in self.values.iter().zip(self.columns.iter_mut().step_by(self.images)) {
            for (float, &value) in cast_mut::<_, Floats>(row).iter_mut().zip(values) {
                *float = f32::from(value) * (1.0 / (1 << VALUE_BITS) as f32);
            }
        }
    }
}

/// The head's tensors, kept between batches.
#[derive(Default)]
pub struct Workspace {
    columns: Vec<Group>,
    /// The features, then each direction's states.
    features: Vec<Group>,
    sums: Vec<Group>,
}

impl Workspace {
    /// Takes the last block's values for image number `image` of `images`.
    pub fn gather(&mut self, simd: Simd, values: &[Values], shape: Shape, image: usize, images: usize) {
        let count = shape.elements() / WORD;
        self.columns.resize(count * images, Group::ZERO);
        simd.run(Gather { values: &values[..count], columns: &mut self.columns[image..], images });
    }
}

pub struct LstmHead {
    project: Matrix,
    directions: [Matrix; 2],
    classify: Matrix,
    classes: usize,
}

impl LstmHead {
    pub fn new(head: &model::LstmWeights) -> Self {
        let [project, rightward, leftward, classify] = head.layers().map(Matrix::new);
        Self { project, directions: [rightward, leftward], classify, classes: head.classify.outputs() }
    }

    /// The bytes of tensors for each step of each image.
    pub fn step_bytes(&self) -> usize {
        let (project, gates) = (&self.project, self.directions[0].biases.len());
        let groups = project.weights.len() / project.biases.len() / WORD + project.biases.len() + gates / 2;
        size_of::<Group>() * (groups + gates.max(self.classify.biases.len()))
    }

    /// Writes the logits of the images that have been gathered.
    pub fn run(&self, simd: Simd, workspace: &mut Workspace, steps: usize, logits: &mut [f32]) {
        let Workspace { columns, features, sums } = workspace;
        let pitch = logits.len() / self.classes;
        let (images, inputs, hidden) =
            (pitch / steps, self.project.biases.len(), self.directions[0].biases.len() / 4);
        let multiply = |matrix: &Matrix, input: &[Group], output: &mut Vec<Group>| {
            matrix.start(output, pitch);
            simd.run(Multiply { matrix, groups: 0..input.len() / pitch, input, output, pitch, rows: pitch });
        };
        multiply(&self.project, columns, features);
        bytemuck::cast_slice_mut::<_, f32>(features)
            .iter_mut()
            .for_each(|feature| *feature = feature.max(0.0));
        features.resize((inputs + 2 * hidden) * pitch, Group::ZERO);
        for (direction, matrix) in self.directions.iter().enumerate() {
            multiply(matrix, &features[..inputs * pitch], sums);
            let states = &mut features[(inputs + direction * hidden) * pitch..];
            let (mut cells, mut previous) = (vec![Group::ZERO; images * hidden], None);
            for step in 0..steps {
                let row = images * if direction == 0 { step } else { steps - 1 - step };
                let gates = &mut sums[row..];
                if let Some(previous) = previous.replace(row) {
                    let (groups, input) = (inputs..inputs + hidden, &states[previous..]);
                    simd.run(Multiply { matrix, groups, input, output: gates, pitch, rows: images });
                }
                simd.run(Gates {
                    gates,
                    cells: &mut cells,
                    state: &mut states[row..],
                    pitch,
                    groups: hidden,
                });
            }
        }
        multiply(&self.classify, features, sums);
        for (at, logits) in logits.chunks_mut(self.classes).enumerate() {
            for (group, logits) in logits.chunks_mut(WORD).enumerate() {
                let row: &Floats = cast_ref(&sums[group * pitch + at % steps * images + at / steps]);
                logits.copy_from_slice(&row[..logits.len()]);
            }
        }
    }
}
