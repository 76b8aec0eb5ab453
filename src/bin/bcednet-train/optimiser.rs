//! Optimisers over plain tensors, so that their state can be saved.

use bcednet::model::Conv;
use rayon::prelude::*;
use tch::{Kind, Tensor};

use crate::head::{self, Tensors};
use crate::network::{Network, key};
use crate::recipe::{Method, Schedule};

const BETAS: (f64, f64) = (0.9, 0.999);
/// Muon's rates, as shares of the schedule's: for latent binary weights, and for the LSTM's matrices.
const LATENT_RATE: f64 = 0.5;
const HEAD_RATE: f64 = 0.12;
/// Weight decay of the LSTM's matrices under Muon. Latent weights are clamped instead.
const HEAD_DECAY: f64 = 0.03;
const EPSILON: f64 = 1e-10;

pub struct Optimiser {
    /// For each parameter, the running mean of its gradient (`NAME.first`) and of its size (`NAME.second`).
    pub moments: Tensors,
    /// What Muon multiplies matrices in.
    kind: Kind,
}

impl Optimiser {
    pub fn new(network: &Network, kind: Kind) -> Self {
        let moments = network.parameters.iter().flat_map(|(name, parameter)| {
            ["first", "second"].map(|moment| (format!("{name}.{moment}"), parameter.detach().zeros_like()))
        });
        Self { moments: moments.collect(), kind }
    }

    /// Takes step number `step`, from 1. Each shard's gradients are in the order of the parameters.
    pub fn step(
        &mut self,
        network: &Network,
        shards: Vec<Vec<Tensor>>,
        schedule: &Schedule,
        rate: f64,
        step: u64,
        pool: &rayon::ThreadPool,
    ) {
        let binary = network.graph.nodes().iter().filter(|node| node.block.conv == Conv::Binary);
        let latent: Vec<_> = binary.map(|node| key(node, "weights")).collect();
        let recurrent = ["project", "rightward", "leftward"].map(|layer| head::key(layer, "weights"));
        let unbias = |beta: f64| 1.0 - beta.powf(step as f64);
        let (kind, mut shards) = (self.kind, Vec::from_iter(shards.into_iter().map(Vec::into_iter)));
        let updates = network.parameters.iter().map(|(name, parameter)| Update {
            name,
            parameter: parameter.detach(),
            first: self.moments[&format!("{name}.first")].shallow_clone(),
            second: self.moments[&format!("{name}.second")].shallow_clone(),
            gradients: shards.iter_mut().filter_map(Iterator::next).collect(),
        });
        let updates: Vec<_> = updates.collect();
        let apply = |Update { name, mut parameter, mut first, mut second, gradients }| {
            let gradient =
                gradients.into_iter().reduce(|mut total, other| total.g_add_(&other)).expect("a shard");
            let _ = first.lerp_(&gradient, 1.0 - BETAS.0);
            let is_latent = latent.contains(name);
            let muon = |rate| orthogonalised(&gradient.lerp(&first, BETAS.0), kind).g_mul_scalar_(rate);
            let change = match schedule.optimiser {
                Method::Muon if is_latent => muon(rate * LATENT_RATE),
                Method::Muon if recurrent.contains(name) => {
                    muon(rate * HEAD_RATE) + &parameter * (rate * HEAD_DECAY)
                }
                Method::Adam | Method::Muon => {
                    let _ = second.lerp_(&gradient.square(), 1.0 - BETAS.1);
                    let deviation = second.sqrt().g_add_scalar_(EPSILON);
                    (&first / deviation).g_mul_scalar_(rate * unbias(BETAS.1).sqrt() / unbias(BETAS.0))
                }
                Method::Adamax => {
                    let _ = second.g_mul_scalar_(BETAS.1).clamp_min_tensor_(&gradient.abs());
                    (&first / (&second + EPSILON)).g_mul_scalar_(rate / unbias(BETAS.0))
                }
            };
            parameter -= change;
            if is_latent {
                let _ = parameter.clamp_(-1.0, 1.0);
            }
        };
        pool.install(|| updates.into_par_iter().with_max_len(1).for_each(apply));
    }
}

/// One parameter's share of a step, which a thread can own.
struct Update<'a> {
    name: &'a String,
    parameter: Tensor,
    first: Tensor,
    second: Tensor,
    /// From each shard.
    gradients: Vec<Tensor>,
}

/// Muon's update (Jordan et al., 2024): the matrix of filters with its singular values brought near 1 by a
/// Newton-Schulz iteration, then scaled so that its elements have a mean square near 1.
fn orthogonalised(momentum: &Tensor, kind: Kind) -> Tensor {
    let matrix = momentum.flatten(1, -1);
    let (rows, columns) = matrix.size2().expect("a matrix");
    let wide = |x: Tensor| if rows > columns { x.tr() } else { x };
    let mut x = wide((&matrix / (matrix.norm() + EPSILON)).to_kind(kind));
    for _ in 0..5 {
        let gram = x.matmul(&x.tr());
        let polynomial = gram.matmul(&gram) * 2.0315 - gram * 4.775;
        let _ = polynomial.diagonal(0, 0, 1).g_add_scalar_(3.4445);
        x = polynomial.matmul(&x);
    }
    wide(x).to_kind(Kind::Float).reshape_as(momentum) * (rows.max(columns) as f64).sqrt()
}
