//! The model file keeps everything, and a damaged one is refused or harmless.

use std::assert_matches;

use bcednet::model::container::Container;
use bcednet::model::{Architecture, Head, LstmWeights, Model, Preprocessing};
use bcednet::{Device, Engine, Error, Extras, Options, reference};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::graphs::{self, Rng, seeded};

fn random(rng: &mut Rng) -> Model {
    Model::random(graphs::architecture(3, rng), 0).unwrap()
}

/// As format 1, in which only the checks on each part catch damage.
fn without_checksum(bytes: &[u8]) -> Vec<u8> {
    let file = Container::read("bcednet", bytes).unwrap().unwrap();
    let mut header: serde_json::Map<_, _> = file.header().unwrap();
    header.insert("format".into(), 1.into());
    header.remove("checksum");
    let metadata = [("bcednet".to_owned(), serde_json::to_string(&header).unwrap())];
    safetensors::serialize(file.tensors.tensors(), Some(metadata.into())).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_file_gives_back_its_model(seed: u64) {
        let model = random(&mut Rng::seed_from_u64(seed));
        prop_assert!(Model::from_bytes(&model.to_bytes()).unwrap() == model);
    }

    #[test]
    fn a_truncated_file_is_refused(seed: u64, cut: prop::sample::Index) {
        let bytes = random(&mut Rng::seed_from_u64(seed)).to_bytes();
        let error = Model::from_bytes(&bytes[..cut.index(bytes.len())]).unwrap_err();
        prop_assert!(error.to_string().contains("truncated"));
    }

    #[test]
    fn a_flipped_bit_is_refused(seed: u64, place: prop::sample::Index, bit in 0..8, in_header: bool) {
        let mut bytes = random(&mut Rng::seed_from_u64(seed)).to_bytes();
        let at = place.index(if in_header { 1000 } else { bytes.len() });
        bytes[at] ^= 1u8 << bit;
        prop_assert!(Model::from_bytes(&bytes).is_err());
    }

    /// Tests are built with overflow checks, so the reference panics if a sum leaves 32 bits.
    #[test]
    fn a_damaged_file_that_loads_still_runs_exactly(seed: u64) {
        let rng = &mut Rng::seed_from_u64(seed);
        let mut bytes = without_checksum(&random(rng).to_bytes());
        for _ in 0..3 {
            let reach = graphs::pick(&[bytes.len().min(2000), bytes.len().min(5000), bytes.len()], rng);
            let at = rng.random_range(0..reach);
            bytes[at] = if bytes[at].is_ascii_digit() { rng.random_range(b'0'..=b'9') } else { rng.random() };
        }
        if let Ok(model) = Model::from_bytes(&bytes) {
            let input = model.graph().input();
            let pictures = graphs::pictures(input.area(), rng);
            let expected = reference::run(&model, &pictures, input).unwrap();
            let engine = Engine::new(Options { device: Device::Cpu, threads: 1, ..Options::default() }).unwrap();
            let found = engine.load(model).unwrap().run(&pictures, input, Extras::default()).unwrap();
            prop_assert!(found.predictions == expected.predictions && (found.logits.is_empty() || found.logits == expected.logits));
        }
    }
}

#[test]
fn a_run_of_zeros_in_the_weights_is_refused() {
    let mut bytes = Model::named("reader").unwrap().to_bytes();
    let middle = bytes.len() / 2;
    bytes[middle..][..64 << 10].fill(0);
    assert_matches!(Model::from_bytes(&bytes), Err(Error::Model(cause)) if cause.contains("checksum"));
}

/// The first release wrote these files, with seeded random weights.
#[test]
fn format_1_models_open_whole() {
    for (name, head, preprocessing, alphabet) in [
        ("segment", Head::PixelClasses, Preprocessing::Global, "ab"),
        ("reader", Head::Ctc, Preprocessing::Global, "ab"),
        ("detector", Head::WordRegions, Preprocessing::Local, ""),
        ("braille", Head::BrailleCells, Preprocessing::Local, ""),
    ] {
        let old = std::fs::read(format!("tests/format-1/{name}.safetensors")).unwrap();
        let model = Model::from_bytes(&old).unwrap();
        assert_eq!((model.name(), model.head(), model.preprocessing()), (name, head, preprocessing));
        assert_eq!(model.alphabet().to_string(), alphabet);
        assert_eq!(
            (model.provenance.images, &*model.provenance.notes["checksum"]),
            (7, "a note of that name")
        );
        let new = model.to_bytes();
        let [old, new] = [&old, &new].map(|bytes| Container::read("bcednet", bytes).unwrap().unwrap());
        assert_eq!((old.format, new.format), (1, 2));
        let mut kept = old.tensors.iter().filter(|(name, _)| !name.starts_with("lstm."));
        assert!(kept.all(|(name, tensor)| new.tensors.tensor(name).unwrap() == tensor));
    }
}

#[test]
fn a_format_1_head_is_rounded_to_the_nearest_8_bit_weights() {
    let bytes = std::fs::read("tests/format-1/reader.safetensors").unwrap();
    let (model, file) =
        (Model::from_bytes(&bytes).unwrap(), safetensors::SafeTensors::deserialize(&bytes).unwrap());
    for (name, layer) in LstmWeights::NAMES.into_iter().zip(model.lstm_weights().unwrap().layers()) {
        let floats = file.tensor(&format!("lstm.{name}.weights")).unwrap();
        let floats = bytemuck::pod_collect_to_vec::<_, half::f16>(floats.data());
        assert_eq!(floats.len(), layer.weights.len());
        for ((float, &weight), shift) in floats.iter().zip(&layer.weights).zip(layer.shifts.iter().cycle()) {
            // The projection's inputs have two more fractional bits than its outputs.
            let scale = f32::from(if name == "project" { 1u8 } else { 4 }) * (1 << shift) as f32 / 4.0;
            assert!((float.to_f32() * scale - f32::from(weight)).abs() <= 0.5, "{name}");
        }
    }
}

#[test]
fn the_header_and_not_the_alphabet_decides_the_head() {
    let model = Model::open("tests/format-1/segment.safetensors").unwrap();
    let (graph, alphabet) = (model.graph().clone(), "□■".to_owned().try_into().unwrap());
    let stated = Architecture {
        name: "boxes".into(),
        head: Head::PixelClasses,
        preprocessing: Preprocessing::Local,
        alphabet,
        graph,
    };
    let opened = Model::from_bytes(&Model::random(stated.clone(), 0).unwrap().to_bytes()).unwrap();
    assert_eq!((opened.head(), opened.preprocessing()), (Head::PixelClasses, Preprocessing::Local));
    for head in [Head::Ctc, Head::WordRegions, Head::BrailleCells] {
        assert_matches!(Model::random(Architecture { head, ..stated.clone() }, 0), Err(Error::Model(_)));
    }
}

#[test]
fn the_shipped_models_are_in_the_current_format() {
    for name in Model::NAMES.into_iter().filter(|&name| name != "paper") {
        let file = std::fs::read(format!("assets/models/{name}.safetensors")).unwrap();
        assert!(file == Model::named(name).unwrap().to_bytes(), "{name}");
    }
}

#[test]
fn a_later_format_is_named() {
    let mut bytes = random(&mut Rng::seed_from_u64(0)).to_bytes();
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
