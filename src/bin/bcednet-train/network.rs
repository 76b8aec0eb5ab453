//! The float network: its tensors by name, and the arithmetic that it trains in.

use bcednet::model::{Architecture, Conv, Graph, Node};
use bcednet::picture::INPUT_SCALE;
use tch::{Device, Kind, Tensor};

use crate::forward::{Arithmetic, Part, convolve};
use crate::head::{self, Tensors};

pub const EPSILON: f64 = 1e-5;
/// Latent binary weights start within this of zero, and are kept within 1.
const LATENT_SPREAD: f64 = 0.05;
/// A soft weight stays within this many times the mean size of its block's weights.
const SOFT_LIMIT: f64 = 1.5;

pub struct Network {
    pub graph: Graph,
    /// What the optimiser moves. Weights are ordered by filter, row, column and input channel.
    pub parameters: Tensors,
    /// Batch norm's running means and variances.
    pub statistics: Tensors,
}

/// The name of a tensor of this block.
pub fn key(node: &Node, part: &str) -> String {
    format!("{}.{part}", node.block.name)
}

impl Network {
    /// A seeded, untrained network, with a side classifier on each block named in `sides`.
    pub fn new(architecture: &Architecture, sides: &[String], seed: u64, device: Device) -> Self {
        tch::manual_seed(seed as i64);
        let (mut parameters, mut statistics) = (head::initial(architecture), Tensors::new());
        let options = (Kind::Float, Device::Cpu);
        let uniform = |shape: &[i64], spread: f64| Tensor::empty(shape, options).uniform_(-spread, spread);
        let (graph, classes) = (&architecture.graph, architecture.outputs() as i64);
        for node in graph.nodes() {
            let [filters, side, inputs] =
                [node.block.channels, node.block.kernel, node.input.channels].map(|n| n as i64);
            let spread = match node.block.conv {
                Conv::Binary => LATENT_SPREAD,
                Conv::Adapter | Conv::Linear => (node.fan_in() as f64).powf(-0.5),
            };
            parameters.insert(key(node, "weights"), uniform(&[filters, side, side, inputs], spread));
            for part in Part::of(node) {
                parameters.insert(part.key(node, "offset"), Tensor::zeros([filters], options));
                // A linear block's scores get an offset and no batch norm.
                if node.block.conv != Conv::Linear {
                    parameters.insert(part.key(node, "scale"), Tensor::ones([filters], options));
                    statistics.insert(part.key(node, "mean"), Tensor::zeros([filters], options));
                    statistics.insert(part.key(node, "variance"), Tensor::ones([filters], options));
                }
            }
            if sides.contains(&node.block.name) {
                let spread = (filters as f64).powf(-0.5);
                parameters.insert(key(node, "side.weights"), uniform(&[classes, filters], spread));
                parameters.insert(key(node, "side.offset"), Tensor::zeros([classes], options));
            }
        }
        parameters.values_mut().for_each(|tensor| *tensor = tensor.to_device(device).set_requires_grad(true));
        statistics.values_mut().for_each(|tensor| *tensor = tensor.to_device(device));
        Self { graph: graph.clone(), parameters, statistics }
    }

    /// Another handle on the same tensors, for another thread.
    pub fn share(&self) -> Self {
        let share =
            |tensors: &Tensors| tensors.iter().map(|(name, t)| (name.clone(), t.shallow_clone())).collect();
        Self {
            graph: self.graph.clone(),
            parameters: share(&self.parameters),
            statistics: share(&self.statistics),
        }
    }

    pub fn device(&self) -> Device {
        self.parameters.values().next().expect("a graph has blocks").device()
    }

    /// A batch norm as `slope·x + intercept` for each channel, in f64 on the CPU.
    pub fn line(&self, node: &Node, part: Part) -> (Tensor, Tensor) {
        let get = |tensors: &Tensors, name| {
            tensors
                .get(&part.key(node, name))
                .map(|t| t.detach().to_device(Device::Cpu).to_kind(Kind::Double))
        };
        let offset = get(&self.parameters, "offset").expect("every norm has an offset");
        match (
            get(&self.parameters, "scale"),
            get(&self.statistics, "mean"),
            get(&self.statistics, "variance"),
        ) {
            (Some(scale), Some(mean), Some(variance)) => {
                let slope = scale / (variance + EPSILON).sqrt();
                let intercept = offset - &slope * mean;
                (slope, intercept)
            }
            _ => (offset.ones_like(), offset),
        }
    }
}

/// Where batch norm takes its mean and variance from.
#[derive(Clone, Copy)]
pub enum Statistics {
    /// From the batch.
    Batch,
    /// From the batch, and the running ones move this share of the way towards them.
    Tracked(f64),
    /// The running ones.
    Running,
}

/// Floats, with straight-through gradients for weights and bits.
pub struct Float<'a> {
    pub network: &'a Network,
    pub statistics: Statistics,
    /// f32 or bf16. The parameters themselves stay f32.
    pub kind: Kind,
    /// From 0, where weights and activations are only clamped, to 1, where they are bits.
    pub hardness: f64,
}

impl Arithmetic for Float<'_> {
    fn input(&self, pictures: &Tensor) -> Tensor {
        pictures.to_device(self.network.device()).to_kind(self.kind) / INPUT_SCALE
    }

    /// Bits are 0 and 2: zero padding is then the engine's padding, and a step of 2 suits the slope of 1.
    fn binarise(&self, values: &Tensor) -> Tensor {
        // The gradient depends on hardtanh's input alone, so its output can be overwritten.
        let bits = values.hardtanh();
        let mut forward = bits.detach();
        if self.hardness < 1.0 {
            let _ = forward.lerp_(&forward.sign(), self.hardness).g_add_scalar_(1.0);
        } else {
            let _ = forward.gt_(0.0).g_mul_scalar_(2.0);
        }
        bits
    }

    fn sums(&self, node: &Node, input: &Tensor) -> Tensor {
        let mut weights = self.network.parameters[&key(node, "weights")].shallow_clone();
        if node.block.conv == Conv::Binary {
            let signs = weights.detach().copy().gt_(0.0).g_mul_scalar_(2.0).g_sub_scalar_(1.0);
            // A copy that passes gradients straight through, whatever it is overwritten with.
            weights = weights.g_mul_scalar(1.0);
            let mut forward = weights.detach();
            if self.hardness < 1.0 {
                let size = forward.abs().mean(Kind::Float);
                let _ = forward.g_div_(&size).clamp_(-SOFT_LIMIT, SOFT_LIMIT).lerp_(&signs, self.hardness);
            } else {
                forward.copy_(&signs);
            }
        }
        convolve(node, input, &weights.to_kind(self.kind))
    }

    fn normalise(&self, node: &Node, part: Part, x: Tensor) -> Tensor {
        let Network { parameters, statistics, .. } = self.network;
        let offset = &parameters[&part.key(node, "offset")];
        let Some(scale) = parameters.get(&part.key(node, "scale")) else { return x + offset };
        let running = ["mean", "variance"].map(|name| statistics.get(&part.key(node, name)));
        let ([mean, variance], from_batch, momentum) = match self.statistics {
            Statistics::Batch => ([None, None], true, 0.0),
            Statistics::Tracked(momentum) => (running, true, momentum),
            Statistics::Running => (running, false, 0.0),
        };
        let rows = x.flatten(0, 2);
        rows.batch_norm(Some(scale), Some(offset), mean, variance, from_batch, momentum, EPSILON, false)
            .view_as(&x)
    }
}
