//! Seeded random weights, for timing a graph and for comparing back ends.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{
    Affine, Architecture, Conv, Filters, FloatDense, Layer, LstmWeights, Model, Node, Norm, VALUE_BITS, Yield,
};
use crate::engine::bits::WORD;
use crate::error::Result;

type Rng = Xoshiro256PlusPlus;

impl Model {
    /// An untrained model. Its batch norms are centred on their sums, so that its bits are a lively mix.
    #[doc(hidden)]
    pub fn random(architecture: Architecture, seed: u64) -> Result<Self> {
        let rng = &mut Rng::seed_from_u64(seed);
        let layers = architecture.graph.nodes().iter().map(|node| layer(node, rng)).collect();
        let head = LstmWeights::shapes(&architecture).map(|shapes| {
            LstmWeights::quantise(&shapes.map(|[inputs, outputs]| {
                let spread = (inputs as f32).powf(-0.5);
                let mut draw = |count| (0..count).map(|_| rng.random_range(-spread..spread)).collect();
                FloatDense { weights: draw(inputs * outputs), biases: draw(outputs) }
            }))
        });
        Self::new(architecture, layers, head.transpose()?)
    }
}

fn layer(node: &Node, rng: &mut Rng) -> Layer {
    let (fan_in, channels) = (node.fan_in(), node.block.channels);
    let root = fan_in.isqrt() as i32;
    // Each filter's usual sum, and how far sums stray from it.
    let (filters, centres, deviation) = if node.block.conv == Conv::Binary {
        let words: Vec<u32> = (0..node.weights() / WORD).map(|_| rng.random()).collect();
        let eighths = if node.unpool.is_some() { 1 } else { 4 };
        let centre = |filter: &[u32]| {
            let ones = filter.iter().map(|word| word.count_ones() as i32).sum::<i32>();
            (ones * eighths + (fan_in as i32 - ones) * (8 - eighths)) / 8
        };
        let centres = words.chunks(fan_in / WORD).map(centre).collect();
        (Filters::Binary(words), centres, root / 2)
    } else {
        let most = (60_000 / fan_in).min(127) as i8;
        let weights = (0..node.weights()).map(|_| rng.random_range(-most..=most)).collect();
        let input = if node.block.conv == Conv::Linear { 4 } else { 32 };
        (Filters::Int8(weights), vec![0; channels], root * input * i32::from(most) / 2)
    };
    let mut centres: Vec<i32> = centres;
    centres.iter_mut().for_each(|centre| *centre += rng.random_range(-deviation / 2..=deviation / 2));
    let norm = match node.yields {
        Yield::Bits => Norm::Thresholds(centres),
        Yield::Values => Norm::Affine(affine(&centres, deviation, 4, rng)),
        Yield::Scores => {
            Norm::Affine(Affine { shift: VALUE_BITS + 4, ..affine(&centres, deviation, 4, rng) })
        }
    };
    let merge = (!node.links.is_empty())
        .then(|| affine(&vec![1 << (VALUE_BITS - 2); channels], 1 << VALUE_BITS, 8, rng));
    Layer { filters, norm, merge }
}

/// Brings sums with these `centres` and this `deviation` to values of about ±1.
fn affine(centres: &[i32], deviation: i32, shift: u32, rng: &mut Rng) -> Affine {
    let gain = ((1 << (VALUE_BITS + shift)) / deviation).max(2);
    let multipliers: Vec<_> = centres.iter().map(|_| rng.random_range(gain / 2..=gain)).collect();
    let biases = multipliers.iter().zip(centres).map(|(multiplier, centre)| -multiplier * centre).collect();
    Affine { multipliers, biases, shift }
}
