//! The kernels against libtorch's autograd.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use tch::{Device, Kind, Tensor};

use super::{Trunk, has_instructions};
use crate::batch::stack;
use crate::forward::forward;
use crate::network::{Float, Network, Statistics};
use crate::tests::graphs::{self, Rng};

/// Of a gradient's length. Rounding to 16 bits accounts for about a hundredth a block. A value within rounding of
/// zero can flip a bit, which moves every later block's by a tenth. A wrong index moves it by all of its length.
const TOLERANCE: f64 = 0.2;

/// A loss with a different gradient for each of the first and last blocks' outputs.
fn loss(network: &Network, outputs: &[Tensor]) -> Tensor {
    let ripple = |x: &Tensor| {
        (x * Tensor::arange(x.numel() as i64, (Kind::Float, Device::Cpu)).sin().view_as(x)).sum(None)
    };
    // Autograd refuses a parameter that the loss does not use.
    let unused = network.parameters.values().map(|parameter| parameter.sum(None) * 0.0);
    unused.fold(ripple(&outputs[0]) + ripple(&outputs[outputs.len() - 1]), |a, b| a + b)
}

proptest! {
    #![proptest_config(graphs::seeded(80))]

    #[test]
    fn the_kernels_give_autograds_gradients_on_a_cpu_that_can_run_them(seed: u64, is_frozen: bool) {
        let rng = &mut Rng::seed_from_u64(seed);
        let architecture = graphs::architecture(rng.random_range(2..8), rng);
        let (nodes, size) = (architecture.graph.nodes(), architecture.graph.input());
        let network = Network::new(&architecture, &[nodes[0].block.name.clone()], seed, Device::Cpu);
        crate::tests::scramble_norms(&network, rng);
        // A constant channel's gradients are hundreds of times the others', and saturate.
        for (_, scales) in network.parameters.iter().filter(|(name, _)| name.ends_with(".scale")) {
            let _ = scales.detach().masked_fill_(&scales.eq(0.0), 0.5);
        }
        // The adapter's 16-bit sums are then exact, so that no bit differs.
        for (_, weights) in network.parameters.iter().filter(|(_, tensor)| tensor.size().get(3) == Some(&1)) {
            let _ = weights.detach().g_mul_scalar_(32.0).round_().g_div_scalar_(32.0);
        }
        let Some(trunk) = Trunk::new(&network) else {
            let last = &nodes[nodes.len() - 1];
            prop_assert!(!has_instructions() || last.unpool.is_some());
            return Ok(());
        };
        // Enough pixels for steady statistics.
        let images = rng.random_range(5..12) + 1000 / size.area();
        let pictures = stack(&graphs::pictures(images * size.area(), rng), size);
        let run = |statistics| {
            let float = Float { network: &network, statistics, kind: Kind::Float, hardness: 1.0 };
            forward(&network.graph, &float, &pictures)
        };
        run(Statistics::Tracked(1.0));
        let statistics = if is_frozen { Statistics::Running } else { Statistics::Batch };
        let parameters = Vec::from_iter(network.parameters.values());
        let expected = Tensor::run_backward(&[loss(&network, &run(statistics))], &parameters, false, false);
        let found = trunk.gradients(&network, statistics, Kind::Float, &pictures, |outputs| loss(&network, outputs));
        // A batch norm cancels most of the gradient of the one before it, so a block's norms are measured together.
        let mut squares = BTreeMap::<_, [f64; 2]>::new();
        for ((name, found), expected) in network.parameters.keys().zip(found).zip(expected) {
            let [error, length] = squares.entry((name.split('.').next(), expected.dim())).or_default();
            *error += (found - &expected).square().sum(None).double_value(&[]);
            *length += expected.square().sum(None).double_value(&[]);
        }
        for (part, squares) in squares {
            let [error, length] = squares.map(f64::sqrt);
            prop_assert!(error <= TOLERANCE * length + 0.01, "{part:?}: {error} off, of {length}");
        }
    }
}
