//! Folding keeps what a network computes. Training itself is tested through the command, in `tests/suite`.

#[path = "../../../tests/suite/graphs.rs"]
mod graphs;

use bcednet::model::Model;
use bcednet::{Extras, reference};
use graphs::Dice;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use tch::{Device, Kind, Tensor};

use crate::batch::stack;
use crate::forward::forward;
use crate::network::{Float, Network, Statistics};
use crate::recipe::Recipe;
use crate::{export, score};

/// Gives a fifth of the batch norms' scales a zero, and half of the rest a minus sign.
fn scramble_norms(network: &Network, dice: &mut Dice) {
    for (name, tensor) in &network.parameters {
        let mut draw = || match dice.random_range(-1.5..1.5f32) {
            scale if name.ends_with(".scale") && scale.abs() < 0.3 => 0.0,
            number => number,
        };
        if name.ends_with(".scale") || name.ends_with(".offset") {
            let numbers: Vec<_> = (0..tensor.numel()).map(|_| draw()).collect();
            tensor.detach().copy_(&Tensor::from_slice(&numbers));
        }
    }
}

proptest! {
    #![proptest_config(graphs::seeded(100))]

    #[test]
    fn the_export_and_the_reference_give_the_rounded_networks_results(seed: u64) {
        let dice = &mut Dice::seed_from_u64(seed);
        let architecture = graphs::architecture(dice.random_range(2..7), dice);
        let (network, size) = (Network::new(&architecture, &[], seed, Device::Cpu), architecture.graph.input());
        scramble_norms(&network, dice);
        let pictures = graphs::pictures(4 * size.area(), dice);
        let settle = Float { network: &network, statistics: Statistics::Tracked(1.0), kind: Kind::Float, hardness: 1.0 };
        forward(&network.graph, &settle, &stack(&pictures, size));

        let exported = export::load(&network, architecture).unwrap();
        score::check_export(&network, &exported, &pictures, size).unwrap();
        let found = exported.run(&pictures, size, Extras { logits: true, profile: false }).unwrap();
        let expected = reference::run(exported.model(), &pictures, size).unwrap();
        prop_assert!(found.predictions == expected.predictions);
        graphs::assert_close(&found.logits, &expected.logits, 2e-3);
    }
}

#[test]
fn the_check_of_an_export_notices_another_networks() {
    let architecture = Recipe::open("segment".as_ref()).unwrap().architecture();
    let [own, other] = [1, 2].map(|seed| Network::new(&architecture, &[], seed, Device::Cpu));
    let size = architecture.graph.input();
    let pictures = graphs::pictures(size.area(), &mut Dice::seed_from_u64(0));
    assert!(
        score::check_export(&own, &export::load(&other, architecture).unwrap(), &pictures, size).is_err()
    );
}

#[test]
fn the_wide_reader_fits_in_three_megabytes() {
    let mut model = Model::random(Recipe::open("reader-wide".as_ref()).unwrap().architecture(), 0).unwrap();
    model.prior = Model::named("reader").unwrap().prior;
    assert!(model.to_bytes().len() < 3_000_000);
}

#[test]
fn the_papers_rate_falls_by_a_tenth_after_each_pass() {
    let schedule = Recipe::open("paper".as_ref()).unwrap().schedule;
    let rates = [0.5, 1.5, 2.5].map(|passes| (schedule.rate(passes / 50.0) * 1e6).round());
    assert_eq!(rates, [2000.0, 1800.0, 1620.0]);
}
