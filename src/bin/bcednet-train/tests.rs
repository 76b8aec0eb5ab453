//! Folding keeps what a network computes. Training itself is tested through the command, in `tests/suite`.

#[path = "../../../tests/suite/graphs.rs"]
pub mod graphs;

use std::path::Path;

use bcednet::model::container::Container;
use bcednet::model::{Block, Graph, Head, Model, Preprocessing, Shortcut};
use bcednet::picture::{self, AsGrey};
use bcednet::{Extras, reference};
use graphs::Rng;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use tch::{Device, Kind, Tensor};

use crate::batch::stack;
use crate::checkpoint::{self, Checkpoint, Header};
use crate::forward::forward;
use crate::network::{Float, Network, Statistics};
use crate::recipe::Recipe;
use crate::{export, grow, score};

/// Gives a fifth of the batch norms' scales a zero, and half of the rest a minus sign.
pub fn scramble_norms(network: &Network, rng: &mut Rng) {
    for (name, tensor) in &network.parameters {
        let mut draw = || match rng.random_range(-1.5..1.5f32) {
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
        let rng = &mut Rng::seed_from_u64(seed);
        let architecture = graphs::architecture(rng.random_range(2..7), rng);
        let (network, size) = (Network::new(&architecture, &[], seed, Device::Cpu), architecture.graph.input());
        scramble_norms(&network, rng);
        let pictures = graphs::pictures(4 * size.area(), rng);
        let settle = Float { network: &network, statistics: Statistics::Tracked(1.0), kind: Kind::Float, hardness: 1.0 };
        forward(&network.graph, &settle, &stack(&pictures, size));

        let exported = export::load(&network, architecture).unwrap();
        score::check_export(&network, &exported, &pictures, size).unwrap();
        let found = exported.run(&pictures, size, Extras { logits: true, profile: false }).unwrap();
        let expected = reference::run(exported.model(), &pictures, size).unwrap();
        prop_assert!(found == expected);
    }
}

#[test]
fn the_check_of_an_export_notices_another_networks() {
    let architecture = Recipe::open("segment".as_ref()).unwrap().architecture();
    let [network, other] = [1, 2].map(|seed| Network::new(&architecture, &[], seed, Device::Cpu));
    let size = architecture.graph.input();
    let pictures = graphs::pictures(size.area(), &mut Rng::seed_from_u64(0));
    assert!(
        score::check_export(&network, &export::load(&other, architecture).unwrap(), &pictures, size).is_err()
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
    let published = "images = 10_000_000\nbatch = 20\noptimiser = 'adamax'\nlearning_rate = 0.002\n\
                     decay.steps = { factor = 0.9, every = 200_000 }";
    let schedule: crate::recipe::Schedule = toml::from_str(published).unwrap();
    let rates = [0.5, 1.5, 2.5].map(|passes| (schedule.rate(passes / 50.0) * 1e6).round());
    assert_eq!(rates, [2000.0, 1800.0, 1620.0]);
}

#[test]
fn a_recipe_that_states_no_head_means_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("recipe.toml");
    for (name, alphabet) in [("reader", ""), ("paper", ""), ("braille", "alphabet = '←↑→↓⠁⠂⠄⠈⠐⠠⠿—╲↔'")]
    {
        let text = std::fs::read_to_string(format!("assets/recipes/{name}.toml")).unwrap();
        let older =
            text.lines().filter(|line| !line.starts_with("head =") && !line.starts_with("preprocessing ="));
        std::fs::write(&path, Vec::from_iter([alphabet].into_iter().chain(older)).join("\n")).unwrap();
        assert_eq!(Recipe::open(&path).unwrap(), Recipe::open(name.as_ref()).unwrap());
    }
}

#[test]
fn a_format_1_checkpoint_opens_whole_and_is_saved_with_a_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let (original, saved) =
        (Path::new("assets/checkpoints/segment.safetensors"), folder.path().join("saved"));
    let bytes = std::fs::read(original).unwrap();
    let stored = Container::read("bcednet-checkpoint", &bytes).unwrap().unwrap();
    assert_eq!(stored.format, 1, "keep a checkpoint of the first release for this test");

    let checkpoint = Checkpoint::open(original).unwrap();
    let Header { recipe, progress } = &checkpoint.header;
    assert_eq!(
        (recipe.head, recipe.preprocessing, progress.images),
        (Head::PixelClasses, Preprocessing::Global, 249_728)
    );
    let network = Network::new(&recipe.architecture(), &recipe.loss.sides, 0, Device::Cpu);
    let weights = || network.parameters.iter().chain(&network.statistics);
    grow::start_from(&checkpoint, &network).unwrap();
    checkpoint::save(&saved, recipe, *progress, weights(), Kind::BFloat16).unwrap();
    assert_eq!(Checkpoint::open(&saved).unwrap().header.recipe, *recipe);

    let mut bytes = std::fs::read(&saved).unwrap();
    let again = Container::read("bcednet-checkpoint", &bytes).unwrap().unwrap().tensors;
    assert!(stored.tensors.iter().all(|(name, tensor)| again.tensor(name).unwrap() == tensor));
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&saved, bytes).unwrap();
    assert!(Checkpoint::open(&saved).is_err_and(|error| error.to_string().contains("checksum")));
}

#[test]
fn a_network_grown_from_a_checkpoint_starts_with_nearly_its_scores() {
    let checkpoint = Checkpoint::open("assets/checkpoints/segment.safetensors".as_ref()).unwrap();
    let recipe = &checkpoint.header.recipe;
    let sample = picture::open("assets/samples/word.png").unwrap();
    let size = recipe.graph.input();
    let pictures = stack(&recipe.preprocessing.apply(&picture::resize(&sample.as_grey(), size)), size);
    let classes = |blocks: Vec<Block>| {
        let graph = Graph::new(size, blocks, None).unwrap();
        let network = Network::new(&Recipe { graph, ..recipe.clone() }.architecture(), &[], 0, Device::Cpu);
        grow::start_from(&checkpoint, &network)?;
        let float =
            Float { network: &network, statistics: Statistics::Batch, kind: Kind::Float, hardness: 1.0 };
        anyhow::Ok(forward(&network.graph, &float, &pictures).pop().unwrap().argmax(3, false))
    };
    let (mut blocks, deep) = (recipe.graph.blocks(), recipe.graph.position("deep5").unwrap());
    let before = classes(blocks.clone()).unwrap();
    // The six blocks at the bottleneck are doubled, and a new one follows them.
    blocks[deep - 5..=deep].iter_mut().for_each(|block| block.channels *= 2);
    let shortcuts = vec![Shortcut { from: "deep5".into(), halve: false }];
    blocks.insert(deep + 1, Block { name: "new".into(), shortcuts, ..blocks[deep].clone() });
    blocks[deep + 2].shortcuts[0].from = "new".into();
    let agreement = classes(blocks.clone()).unwrap().eq_tensor(&before).mean(Kind::Float).double_value(&[]);
    assert!(agreement > 0.95 && before.count_nonzero(None).int64_value(&[]) > 400, "{agreement}");
    blocks[deep - 1].channels = 192;
    assert!(classes(blocks).unwrap_err().to_string().contains("deep4"));
}
