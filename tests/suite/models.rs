//! The model file keeps everything, and a damaged one is refused or harmless.

use bcednet::model::Model;
use bcednet::{Device, Engine, Extras, Options, reference};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::graphs::{self, Dice, seeded};

fn random(dice: &mut Dice) -> Model {
    Model::random(graphs::architecture(3, dice), 0).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_file_gives_back_its_model(seed: u64) {
        let model = random(&mut Dice::seed_from_u64(seed));
        prop_assert!(Model::from_bytes(&model.to_bytes()).unwrap() == model);
    }

    #[test]
    fn a_truncated_file_is_refused(seed: u64, cut: prop::sample::Index) {
        let bytes = random(&mut Dice::seed_from_u64(seed)).to_bytes();
        let error = Model::from_bytes(&bytes[..cut.index(bytes.len())]).unwrap_err();
        prop_assert!(error.to_string().contains("truncated"));
    }

    /// Tests are built with overflow checks, so the reference panics if a sum leaves 32 bits.
    #[test]
    fn a_damaged_file_that_loads_still_runs_exactly(seed: u64) {
        let dice = &mut Dice::seed_from_u64(seed);
        let mut bytes = random(dice).to_bytes();
        for _ in 0..3 {
            let reach = graphs::pick(&[bytes.len().min(2000), bytes.len().min(5000), bytes.len()], dice);
            let at = dice.random_range(0..reach);
            bytes[at] = if bytes[at].is_ascii_digit() { dice.random_range(b'0'..=b'9') } else { dice.random() };
        }
        if let Ok(model) = Model::from_bytes(&bytes) {
            let input = model.graph().input();
            let pictures = graphs::pictures(input.area(), dice);
            let expected = reference::run(&model, &pictures, input).unwrap();
            let engine = Engine::new(Options { device: Device::Cpu, threads: 1, ..Options::default() }).unwrap();
            let found = engine.load(model).unwrap().run(&pictures, input, Extras::default()).unwrap();
            prop_assert!(found.predictions == expected.predictions);
        }
    }
}

#[test]
fn a_later_format_is_named() {
    let mut bytes = random(&mut Dice::seed_from_u64(0)).to_bytes();
    let key = br#"\"format\":"#;
    let at = bytes.windows(key.len()).position(|window| window == key).unwrap() + key.len();
    bytes[at] = b'7';
    assert!(Model::from_bytes(&bytes).unwrap_err().to_string().contains("format 7"));
}

#[test]
fn the_paper_model_has_the_papers_size() {
    let paper = Model::named("paper").unwrap();
    let nodes = paper.graph().nodes();
    assert_eq!(nodes.iter().map(|node| node.weights()).sum::<usize>() / 10_000, 1738);
    assert_eq!(nodes.iter().map(|node| node.macs()).sum::<u64>() / 10_000_000, 1955);
    assert!(paper.to_bytes().len() <= 2_300_000);
}

#[test]
fn the_shipped_models_are_small() {
    let size = |name| Model::named(name).unwrap().to_bytes().len();
    assert!(size("reader") <= 2_000_000 && size("braille") <= 1_500_000);
    assert!(Model::NAMES.into_iter().filter(|&name| name != "paper").map(size).sum::<usize>() <= 8_500_000);
}
