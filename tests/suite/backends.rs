//! Every CPU kernel and every GPU tile gives the reference's results.

use std::assert_matches;

use bcednet::geometry::Size;
use bcednet::model::{Conv, Model, Resample};
use bcednet::{Device, Engine, Error, Extras, Kernel, Options, Output, Simd, Tile, reference, wgpu};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::graphs::{self, Rng, seeded};

/// A model, a batch, and what the reference makes of it.
struct Case {
    model: Model,
    pictures: Vec<i8>,
    size: Size,
    expected: Output,
}

impl Case {
    fn new(model: Model, images: usize, width: usize, rng: &mut Rng) -> Self {
        let size = Size { width, ..model.graph().input() };
        let pictures = graphs::pictures(images * size.area(), rng);
        let expected = reference::run(&model, &pictures, size).unwrap();
        Self { model, pictures, size, expected }
    }

    fn random(seed: u64) -> Self {
        let rng = &mut Rng::seed_from_u64(seed);
        let model = Model::random(graphs::architecture(rng.random_range(2..7), rng), seed).unwrap();
        let width = model.graph().input().width * rng.random_range(1..3);
        Self::new(model, graphs::pick(&[1, 2, 3, 7, 19], rng), width, rng)
    }

    fn named(name: &str, images: usize, width: usize) -> Self {
        Self::new(Model::named(name).unwrap(), images, width, &mut Rng::seed_from_u64(0))
    }

    fn check_on(&self, engine: &Engine) {
        println!("{} on {:?}", engine.name(), self.model.graph().blocks());
        let network = engine.load(self.model.clone()).unwrap();
        // The second run finds what the first left in the buffers.
        for logits in [true, false] {
            let found = network.run(&self.pictures, self.size, Extras { logits, profile: false }).unwrap();
            assert!(found.predictions == self.expected.predictions, "the predictions differ");
            let has_logits = logits || self.model.lstm_weights().is_some();
            assert!(
                found.logits == if has_logits { &self.expected.logits[..] } else { &[] },
                "the logits differ"
            );
        }
    }

    fn check(&self, options: Options) {
        self.check_on(&Engine::new(options).unwrap());
    }

    fn check_on_every_cpu_kernel(&self, kernel: Kernel) {
        for simd in Simd::available() {
            self.check(Options { device: simd.name().into(), kernel, ..Options::default() });
        }
    }
}

fn gpu() -> Options {
    Options { device: Device::Gpu, ..Options::default() }
}

fn tile(name: &str) -> Tile {
    Tile::ALL.into_iter().find(|tile| tile.to_string() == name).unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn cpu_kernels_match_the_reference(seed: u64, float in prop::bool::weighted(0.2)) {
        Case::random(seed).check_on_every_cpu_kernel(if float { Kernel::Float } else { Kernel::Xnor });
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_gpu_matches_the_reference(
        seed: u64,
        float in prop::bool::weighted(0.2),
        batch in 1..20usize,
        name in prop::option::of(prop::sample::select(&["2x2x8", "2x2x8-staged", "2x2x8-staged-tree"][..])),
    ) {
        let kernel = if float { Kernel::Float } else { Kernel::Xnor };
        Case::random(seed).check(Options { kernel, batch, tile: name.map(tile), ..gpu() });
    }
}

/// Each kind of shader once, on sizes that no tile divides, with a depth that is staged in several parts.
const EVERY_STEP: &str = r#"
    name = "every-step"
    head = "pixel-classes"
    preprocessing = "global"
    alphabet = "abc"
    graph.input = { height = 12, width = 20 }
    graph.blocks = [
      { name = "a", conv = "adapter", kernel = 5, stride = 2, channels = 544 },
      { name = "b", conv = "binary", kernel = 3, channels = 32, pool = "2x2" },
      { name = "c", conv = "binary", kernel = 3, channels = 64, unpool = "b", shortcuts = [{ from = "b" }] },
      { name = "c2", conv = "binary", kernel = 3, channels = 128 },
      { name = "d", conv = "binary", kernel = 1, channels = 32, pool = "2x1" },
      { name = "e", conv = "linear", kernel = 1, channels = 4 },
    ]"#;

#[test]
fn every_tile_matches_the_reference() {
    let model = Model::random(toml::from_str(EVERY_STEP).unwrap(), 0).unwrap();
    let case = Case::new(model, 5, 20, &mut Rng::seed_from_u64(0));
    let engine = Engine::new(gpu()).unwrap();
    let is_lavapipe = engine.name().contains("llvmpipe") && cfg!(target_arch = "x86_64");
    assert!(!is_lavapipe || engine.tiles() == Tile::ALL);
    for tile in engine.tiles() {
        case.check(Options { tile: Some(tile), ..gpu() });
    }
    for tile in [None, Some(tile("2x2x8-staged"))] {
        case.check(Options { kernel: Kernel::Float, tile, ..gpu() });
    }
}

#[test]
fn the_paper_at_full_size_matches_the_reference() {
    let case = Case::named("paper", 1, 128);
    let classes: std::collections::HashSet<_> =
        case.expected.predictions.iter().map(|pixel| pixel.class).collect();
    assert!(classes.len() > 20, "a map of few classes would prove little");
    case.check_on_every_cpu_kernel(Kernel::Xnor);
    case.check(gpu());
    case.check(Options { kernel: Kernel::Float, ..gpu() });
}

#[test]
fn the_shipped_models_match_the_reference_up_to_a_very_long_line() {
    for case in [Case::named("segment", 3, 128), Case::named("reader", 1, 8000)] {
        case.check_on_every_cpu_kernel(Kernel::Xnor);
        case.check(gpu());
    }
}

#[test]
fn the_shipped_models_match_the_reference_on_the_tiles_for_hardware() {
    for (model, name) in [("reader", "2x2x8"), ("paper", "2x2x8-staged-tree"), ("detector", "2x2x8-staged")] {
        Case::named(model, 2, 32).check(Options { tile: Some(tile(name)), ..gpu() });
    }
}

#[test]
fn batches_of_many_sizes_share_a_submission() {
    let every_step = Model::random(toml::from_str(EVERY_STEP).unwrap(), 0).unwrap();
    // The reader's longest line takes two dispatches of its LSTM, and the others one.
    let runs = [(every_step, [20, 4, 44, 8, 20]), (Model::named("reader").unwrap(), [16, 1504, 48, 16, 80])];
    for (model, widths) in runs {
        let rng = &mut Rng::seed_from_u64(0);
        let cases = widths.map(|width| Case::new(model.clone(), 1 + width % 3 % 2, width, rng));
        let engine = Engine::new(Options { threads: 1, tile: Some(tile("2x2x8-staged")), ..gpu() }).unwrap();
        let network = engine.load(model).unwrap();
        let check = |case: &Case| {
            let extras = Extras { logits: true, profile: false };
            assert!(
                network.run(&case.pictures, case.size, extras).unwrap() == case.expected,
                "at {}",
                case.size
            );
        };
        engine.threads().install(|| cases.par_iter().with_max_len(1).for_each(check));
    }
}

#[test]
fn an_engine_runs_on_the_callers_device_within_default_limits() {
    let adapter = bcednet::adapters().into_iter().next().expect("a GPU adapter");
    let (device, queue) =
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor::default())).unwrap();
    let engine = Engine::with_device(device.clone(), queue, Options::default()).unwrap();
    let case = Case::random(3);
    case.check_on(&engine);

    let network = engine.load(case.model).unwrap();
    let profile = network
        .run(&case.pictures, case.size, Extras { profile: true, ..Extras::default() })
        .unwrap()
        .profile;
    assert!(!profile.unwrap().timestamps, "this device has no timestamps");
    device.destroy();
    assert_matches!(network.run(&case.pictures, case.size, Extras::default()), Err(Error::Gpu(_)));
}

#[test]
fn a_device_with_little_memory_splits_a_batch_and_refuses_what_cannot_fit() {
    let required_limits = wgpu::Limits { max_buffer_size: 1 << 20, ..wgpu::Limits::default() };
    let (adapters, descriptor) =
        (bcednet::adapters(), wgpu::DeviceDescriptor { required_limits, ..Default::default() });
    let (device, queue) = pollster::block_on(adapters[0].request_device(&descriptor)).unwrap();
    let (engine, case) =
        (Engine::with_device(device, queue, Options::default()).unwrap(), Case::named("reader", 5, 128));
    let too_wide = Size { width: 5 * 128, ..case.size };
    let result = engine.load(case.model.clone()).unwrap().run(&case.pictures, too_wide, Extras::default());
    assert_matches!(result, Err(Error::Gpu(_)));
    case.check_on(&engine);
}

#[test]
fn eight_threads_on_one_network_get_the_results_of_one() {
    let case = Case::named("segment", 8, 128);
    for device in [Device::Cpu, Device::Gpu] {
        let network =
            Engine::new(Options { device, ..Options::default() }).unwrap().load(case.model.clone()).unwrap();
        std::thread::scope(|scope| {
            for (picture, expected) in case.pictures.chunks(4096).zip(case.expected.predictions.chunks(4096))
            {
                let run = || network.run(picture, case.size, Extras::default()).unwrap().predictions;
                scope.spawn(move || assert!((0..5).all(|_| run() == expected)));
            }
        });
    }
}

#[test]
fn the_random_graphs_have_every_kind_of_step() {
    let graphs: Vec<_> =
        (0..100).map(|seed| graphs::architecture(5, &mut Rng::seed_from_u64(seed)).graph).collect();
    let nodes = || graphs.iter().flat_map(|graph| graph.nodes());
    let links = || nodes().flat_map(|node| &node.links);
    assert!(
        [1, 3].iter().all(|&side| nodes().any(|node| node.unpool.is_some() && node.block.kernel == side))
    );
    assert!(nodes().any(|node| node.block.conv == Conv::Linear) && nodes().any(|node| node.links.len() == 2));
    assert!(links().any(|link| link.resample == Resample::Up));
    assert!(links().any(|link| matches!(link.resample, Resample::Down(_))));
    assert!(graphs.iter().any(|graph| graph.lstm().is_some()));
}
