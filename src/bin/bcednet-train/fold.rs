//! Rounding a float network to integers, running it so, and folding it into a model for the engine.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use bcednet::bits;
use bcednet::model::{Affine, Conv, Filters, LINEAR_SHIFT, Layer, Node, Norm, VALUE_BITS, Yield};
use bcednet::picture::INPUT_SCALE;
use tch::{Device, Kind, Tensor};

use crate::forward::{Arithmetic, Part, convolve};
use crate::network::{Network, key};

/// Keeps a linear filter's sum within 32 bits, whatever its width, with room for rounding each weight.
const MOST_FILTER_MASS: f64 = 60_000.0;

/// A batch norm as `(slope·x + intercept) / 2^shift`. Before a threshold it stays as trained; otherwise
/// slopes and intercepts are whole numbers.
struct Scaling {
    slopes: Tensor,
    intercepts: Tensor,
    shift: u32,
}

impl Scaling {
    /// Rounds with the largest shift at which no `x` within `bounds` overflows.
    fn rounded(slopes: Tensor, intercepts: Tensor, bounds: &Tensor) -> Self {
        let reach = (slopes.abs() * bounds + intercepts.abs() + 1.0).max().double_value(&[]);
        // Rounding a slope up adds at most half its bound.
        let room = f64::from(i32::MAX) - bounds.max().double_value(&[]);
        let shift = (room / reach).log2().floor().clamp(0.0, 30.0) as u32;
        let scale = f64::from(1 << shift);
        Self { slopes: (slopes * scale).round(), intercepts: (intercepts * scale).round(), shift }
    }

    /// As [`rounded`](Self::rounded), for a result that is shifted to the nearest value.
    fn to_nearest(slopes: Tensor, intercepts: Tensor, bounds: &Tensor) -> Self {
        Self::rounded(slopes, intercepts + 0.5, bounds)
    }

    fn affine(&self) -> Affine {
        Affine { multipliers: integers(&self.slopes), biases: integers(&self.intercepts), shift: self.shift }
    }
}

fn integers<T: tch::kind::Element + Copy>(tensor: &Tensor) -> Vec<T> {
    Vec::try_from(tensor.to_kind(T::KIND).reshape(-1)).expect("a vector of its own kind")
}

struct RoundedBlock {
    /// Whole numbers: ±1 or 8 bits.
    weights: Tensor,
    norm: Scaling,
    merge: Option<Scaling>,
}

/// A network rounded as the engine rounds. It runs in f64, which holds every integer involved exactly, on the
/// weights as trained: bits of 0 and 1 against weights of ±1, no filter flipped and no threshold computed.
pub struct Rounded<'a> {
    network: &'a Network,
    blocks: HashMap<String, RoundedBlock>,
}

impl<'a> Rounded<'a> {
    pub fn new(network: &'a Network) -> Result<Self> {
        let mut tensors = network.parameters.values().chain(network.statistics.values());
        ensure!(
            tensors.all(|t| t.isfinite().all().int64_value(&[]) == 1),
            "training diverged: a weight is not finite"
        );
        let blocks = network.graph.nodes().iter().map(|node| (node.block.name.clone(), round(network, node)));
        Ok(Self { network, blocks: blocks.collect() })
    }

    /// The engine's parameters.
    pub fn layers(&self) -> Vec<Layer> {
        self.network.graph.nodes().iter().map(|node| fold(node, &self.blocks[&node.block.name])).collect()
    }

    fn line(&self, node: &Node, part: Part) -> &Scaling {
        let block = &self.blocks[&node.block.name];
        block.merge.as_ref().filter(|_| part == Part::Merge).unwrap_or(&block.norm)
    }
}

fn round(network: &Network, node: &Node) -> RoundedBlock {
    let trained =
        network.parameters[&key(node, "weights")].detach().to_device(Device::Cpu).to_kind(Kind::Double);
    let mass = |weights: &Tensor| weights.abs().flatten(1, 3).sum_dim_intlist(1, false, None);
    let value_unit = f64::from(1 << VALUE_BITS);
    // `unit` is what one step of the integer sum is worth in the float network's sum.
    let (weights, unit, bounds) = if node.block.conv == Conv::Binary {
        let signs = trained.gt(0.0).to_kind(Kind::Double) * 2.0 - 1.0;
        // Counting matches moves the sum by up to the fan-in, and the bias with it.
        let bounds = mass(&signs) * 2.0;
        (signs, Tensor::from(2.0), bounds)
    } else {
        let largest = trained.abs().flatten(1, 3).amax(1, false);
        let step = (largest / 127.0).maximum(&(mass(&trained) / MOST_FILTER_MASS)).clamp_min(1e-12);
        let weights = (trained / step.view([-1, 1, 1, 1])).round();
        let bounds = Filters::Int8(integers(&weights)).bounds(node);
        let input_unit = match node.block.conv {
            Conv::Linear => f64::from(1 << LINEAR_SHIFT) / value_unit,
            _ => 1.0 / INPUT_SCALE,
        };
        (weights, step * input_unit, Tensor::from_slice(&bounds).to_kind(Kind::Double))
    };
    let (slopes, intercepts) = network.line(node, Part::Norm);
    let slopes = slopes * unit;
    let norm = match node.yields {
        Yield::Bits => Scaling { slopes, intercepts, shift: 0 },
        Yield::Values => Scaling::to_nearest(slopes * value_unit, intercepts * value_unit, &bounds),
        Yield::Scores => Scaling::rounded(slopes, intercepts, &bounds),
    };
    let merge = (!node.links.is_empty()).then(|| {
        let (slopes, intercepts) = network.line(node, Part::Merge);
        Scaling::to_nearest(slopes, intercepts * value_unit, &Tensor::from(-f64::from(i16::MIN)))
    });
    RoundedBlock { weights, norm, merge }
}

fn fold(node: &Node, block: &RoundedBlock) -> Layer {
    // A negative slope flips its filter, so that a larger sum is always a larger result.
    let flips = block.norm.slopes.ge(0.0).to_kind(Kind::Double) * 2.0 - 1.0;
    let weights = &block.weights * flips.view([-1, 1, 1, 1]);
    let slopes = block.norm.slopes.abs();
    let (filters, offsets) = if node.block.conv == Conv::Binary {
        // Every weight of −1 matches a 0 bit, so matches = Σ bit·weight + the number of such weights.
        let negatives = weights.lt(0.0).flatten(1, 3).sum_dim_intlist(1, false, Kind::Double);
        (Filters::Binary(bits::pack(integers::<bool>(&weights.gt(0.0)))), negatives)
    } else {
        (Filters::Int8(integers(&weights)), slopes.zeros_like())
    };
    let norm = if node.yields == Yield::Bits {
        let lines = integers::<f64>(&slopes).into_iter().zip(integers::<f64>(&block.norm.intercepts));
        let channels = lines.zip(integers::<f64>(&offsets)).zip(filters.bounds(node));
        let threshold = |(((slope, intercept), offset), bound): (((f64, f64), f64), i64)| match slope {
            0.0 if intercept > 0.0 => i32::MIN,
            0.0 => i32::MAX,
            _ => ((-intercept / slope).floor() + offset).clamp(-1.0 - bound as f64, bound as f64) as i32,
        };
        Norm::Thresholds(channels.map(threshold).collect())
    } else {
        let intercepts = &block.norm.intercepts - &slopes * offsets;
        Norm::Affine(Scaling { slopes, intercepts, shift: block.norm.shift }.affine())
    };
    Layer { filters, norm, merge: block.merge.as_ref().map(Scaling::affine) }
}

impl Arithmetic for Rounded<'_> {
    fn input(&self, pictures: &Tensor) -> Tensor {
        pictures.to_kind(Kind::Double)
    }

    fn binarise(&self, values: &Tensor) -> Tensor {
        values.gt(0.0).to_kind(Kind::Double)
    }

    fn sums(&self, node: &Node, input: &Tensor) -> Tensor {
        let sums = convolve(node, input, &self.blocks[&node.block.name].weights);
        if node.block.conv == Conv::Linear { (sums / f64::from(1 << LINEAR_SHIFT)).floor() } else { sums }
    }

    fn normalise(&self, node: &Node, part: Part, x: Tensor) -> Tensor {
        let line = self.line(node, part);
        x * &line.slopes + &line.intercepts
    }

    fn rescale(&self, node: &Node, part: Part, x: Tensor) -> Tensor {
        match node.yields {
            Yield::Values => self.round(x / f64::from(1 << self.line(node, part).shift)),
            Yield::Bits | Yield::Scores => x,
        }
    }

    fn round(&self, x: Tensor) -> Tensor {
        x.floor().clamp(f64::from(i16::MIN), f64::from(i16::MAX))
    }
}
