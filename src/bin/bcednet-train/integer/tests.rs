//! The kernels against libtorch's autograd.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use tch::{Device, Kind, Tensor};

use super::{Trunk, has_instructions};
use crate::batch::stack;
use crate::forward::forward;
use crate::network::{Float, Network, Statistics};
use crate::tests::graphs::{self, Rng};

/// Of a gradient's length. Rounding to 16 bits accounts for about a hundredth a block.
const TOLERANCE: f64 = 0.08;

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
        // The adapter's 16-bit sums are then exact, so that no bit differs.
        for (_, weights) in network.parameters.iter().filter(|(_, tensor)| tensor.size().get(3) == Some(&1)) {
            let _ = weights.detach().g_mul_scalar_(32.0).round_().g_div_scalar_(32.0);
        }
        let Some(trunk) = Trunk::new(&network) else {
            let last = &nodes[nodes.len() - 1];
            prop_assert!(!has_instructions() || last.unpool.is_some());
            return Ok(());
        };
        let pictures = stack(&graphs::pictures(rng.random_range(5..12) * size.area(), rng), size);
        let run = |statistics| {
            let float = Float { network: &network, statistics, kind: Kind::Float, hardness: 1.0 };
            forward(&network.graph, &float, &pictures)
        };
        run(Statistics::Tracked(1.0));
        let statistics = if is_frozen { Statistics::Running } else { Statistics::Batch };
        let parameters = Vec::from_iter(network.parameters.values());
        let expected = Tensor::run_backward(&[loss(&network, &run(statistics))], &parameters, false, false);
        let found = trunk.gradients(&network, statistics, Kind::Float, &pictures, |outputs| loss(&network, outputs));
        for ((name, found), expected) in network.parameters.keys().zip(found).zip(expected) {
            let [error, length] = [&(found - &expected), &expected].map(|x| x.norm().double_value(&[]));
            prop_assert!(error <= TOLERANCE * length + 0.01, "{name}: {error} off, of {length}");
        }
    }
}
