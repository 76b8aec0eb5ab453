//! A reader's head. A tensor lies by group of 32 features, then step, then image, so that one step of the LSTM
//! is a run of rows.

use bytemuck::{cast, cast_mut, cast_slice};

use super::finish::Values;
use super::simd::{Job, Lanes, Simd};
use super::tile::{Product, Window};
use crate::engine::bits::{Group, WORD};
use crate::engine::model::{self, Dense, logit, lstm_step};
use crate::geometry::Shape;

/// Images that step together, sharing each load of the recurrent weights.
pub const IMAGES: usize = 8;

const PAIRS: usize = WORD / 2;

/// A group of 16-bit activations, as the words that are multiplied.
type Pairs = [u32; PAIRS];

/// A dense layer, by group of outputs.
struct Matrix {
    /// Within a group, by pair of inputs.
    weights: Vec<Group>,
    biases: Vec<Group>,
    shifts: Vec<Group>,
}

impl Matrix {
    fn new(dense: &Dense) -> Self {
        let (pairs, outputs) = (dense.inputs() / 2, dense.outputs());
        let zeros = vec![Group::ZERO; outputs.div_ceil(WORD)];
        let mut weights = vec![Group::ZERO; zeros.len() * pairs];
        for (pair, rows) in dense.weights.chunks(2 * outputs).enumerate() {
            let (even, odd) = rows.split_at(outputs);
            for (group, (even, odd)) in even.chunks(WORD).zip(odd.chunks(WORD)).enumerate() {
                for ((lane, &even), &odd) in weights[group * pairs + pair].0.iter_mut().zip(even).zip(odd) {
                    *lane = cast([i16::from(even), i16::from(odd)]);
                }
            }
        }
        let padded = |words: &[u32]| {
            let mut groups = zeros.clone();
            bytemuck::cast_slice_mut(&mut groups)[..outputs].copy_from_slice(words);
            groups
        };
        Self { weights, biases: padded(cast_slice(&dense.biases)), shifts: padded(&dense.shifts) }
    }

    /// The outputs that a group's sums give.
    #[inline(always)]
    fn outputs<L: Lanes>(&self, group: usize, sums: &Group) -> Values {
        L::load(sums).shift_right(L::load(&self.shifts[group])).store_values()
    }
}

/// Multiplies `rows` rows of `input` by the weights of `groups` groups of inputs. The sums start from the biases
/// if those are the first groups, and otherwise from what `sums` holds.
struct Multiply<'a> {
    matrix: &'a Matrix,
    groups: std::ops::Range<usize>,
    input: &'a [Pairs],
    sums: &'a mut [Group],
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
        let pairs = self.matrix.weights.len() / self.matrix.biases.len();
        let weights =
            &self.matrix.weights[group * pairs..][self.groups.start * PAIRS..self.groups.end * PAIRS];
        let stored = &mut self.sums[group * self.pitch + row..][..ROWS];
        let mut sums = [L::load(&self.matrix.biases[group]); ROWS];
        if self.groups.start > 0 {
            for at in 0..ROWS {
                sums[at] = L::load(&stored[at]);
            }
        }
        for (at, weights) in weights.as_chunks::<PAIRS>().0.iter().enumerate() {
            let input = self.input[at * self.pitch + row..][..ROWS].as_flattened();
            let window = Window { input, pitch: 1, step: PAIRS, gap: 0, columns: 1 };
            window.add(Product::Pairs, &mut sums, weights);
        }
        for at in 0..ROWS {
            stored[at] = sums[at].store();
        }
        ROWS
    }
}

/// From the projection's sums to features.
struct Relu<'a> {
    matrix: &'a Matrix,
    sums: &'a [Group],
    features: &'a mut [Pairs],
    pitch: usize,
}

impl Job for Relu<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        for group in 0..self.matrix.biases.len() {
            for at in group * self.pitch..(group + 1) * self.pitch {
                let positive = L::load(&self.sums[at]).max(L::splat(0)).store();
                self.features[at] = cast(self.matrix.outputs::<L>(group, &positive));
            }
        }
    }
}

/// One step of the LSTM, from the sums of its gates, for the images of `cells`.
struct Gates<'a> {
    matrix: &'a Matrix,
    sums: &'a [Group],
    /// By image, then group.
    cells: &'a mut [[i32; WORD]],
    states: &'a mut [Pairs],
    pitch: usize,
}

impl Job for Gates<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let groups = self.matrix.biases.len() / 4;
        for (at, cells) in self.cells.iter_mut().enumerate() {
            let (image, group) = (at / groups, at % groups);
            let mut gates = [[0; WORD]; 4];
            for (gate, values) in gates.iter_mut().enumerate() {
                let group = gate * groups + group;
                *values = self.matrix.outputs::<L>(group, &self.sums[group * self.pitch + image]);
            }
            let [input, forget, candidate, output] = &gates;
            let states: &mut Values = cast_mut(&mut self.states[group * self.pitch + image]);
            for unit in 0..WORD {
                states[unit] =
                    lstm_step(&mut cells[unit], input[unit], forget[unit], candidate[unit], output[unit]);
            }
        }
    }
}

/// From the classifier's sums to logits, by image, step and class.
struct Logits<'a> {
    matrix: &'a Matrix,
    sums: &'a [Group],
    logits: &'a mut [f32],
    classes: usize,
    steps: usize,
}

impl Job for Logits<'_> {
    #[inline(always)]
    fn run<L: Lanes, const PIXELS: usize, const COUNTED: usize>(self) {
        let pitch = self.logits.len() / self.classes;
        for (at, logits) in self.logits.chunks_mut(self.classes).enumerate() {
            let row = at % self.steps * (pitch / self.steps) + at / self.steps;
            for (group, logits) in logits.chunks_mut(WORD).enumerate() {
                let outputs = self.matrix.outputs::<L>(group, &self.sums[group * pitch + row]);
                for (place, &output) in logits.iter_mut().zip(&outputs) {
                    *place = logit(output);
                }
            }
        }
    }
}

/// The head's tensors, kept between batches.
#[derive(Default)]
pub struct Workspace {
    columns: Vec<Pairs>,
    /// The features, then each direction's states.
    features: Vec<Pairs>,
    sums: Vec<Group>,
}

impl Workspace {
    /// Takes the last block's values for image number `image` of `images`.
    pub fn gather(&mut self, values: &[Pairs], shape: Shape, image: usize, images: usize) {
        self.columns.resize(shape.elements() / WORD * images, [0; PAIRS]);
        self.columns[image..].iter_mut().step_by(images).zip(values).for_each(|(row, values)| *row = *values);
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

    /// The groups of outputs of the widest layer.
    fn widest(&self) -> usize {
        self.project.biases.len().max(self.directions[0].biases.len()).max(self.classify.biases.len())
    }

    /// The bytes of tensors for each step of each image.
    pub fn step_bytes(&self) -> usize {
        let pairs = |matrix: &Matrix| matrix.weights.len() / matrix.biases.len();
        4 * (pairs(&self.project) + pairs(&self.classify)) + size_of::<Group>() * self.widest()
    }

    /// Writes the logits of the images that have been gathered.
    pub fn run(&self, simd: Simd, workspace: &mut Workspace, steps: usize, logits: &mut [f32]) {
        let Workspace { columns, features, sums } = workspace;
        let pitch = logits.len() / self.classes;
        let (images, inputs, hidden) =
            (pitch / steps, self.project.biases.len(), self.directions[0].biases.len() / 4);
        sums.resize(sums.len().max(self.widest() * pitch), Group::ZERO);
        features.resize((inputs + 2 * hidden) * pitch, [0; PAIRS]);
        let multiply = |matrix: &Matrix, input: &[Pairs], sums: &mut [Group]| {
            simd.run(Multiply { matrix, groups: 0..input.len() / pitch, input, sums, pitch, rows: pitch });
        };
        multiply(&self.project, columns, sums);
        simd.run(Relu { matrix: &self.project, sums, features, pitch });
        for (direction, matrix) in self.directions.iter().enumerate() {
            multiply(matrix, &features[..inputs * pitch], sums);
            let states = &mut features[(inputs + direction * hidden) * pitch..];
            let (mut cells, mut previous) = (vec![[0; WORD]; images * hidden], None);
            for step in 0..steps {
                let row = images * if direction == 0 { step } else { steps - 1 - step };
                let sums = &mut sums[row..];
                if let Some(previous) = previous.replace(row) {
                    let (groups, input) = (inputs..inputs + hidden, &states[previous..]);
                    simd.run(Multiply { matrix, groups, input, sums, pitch, rows: images });
                }
                simd.run(Gates { matrix, sums, cells: &mut cells, states: &mut states[row..], pitch });
            }
        }
        multiply(&self.classify, features, sums);
        simd.run(Logits { matrix: &self.classify, sums, logits, classes: self.classes, steps });
    }
}
