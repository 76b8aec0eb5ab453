//! The renderer, on a folder of one font and a few words.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bcednet::geometry::Size;
use bcednet::image::{GrayImage, Luma};
use bcednet::model::Alphabet;
use bcednet::synth::{Fonts, Materials, RealCrops, render_line, render_printed, render_word};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::command::run;

pub fn materials(words: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in
        [("fonts/a.ttf", epaint_default_fonts::HACK_REGULAR), ("words/a", words.as_bytes())]
    {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

/// Renders `count` samples of a task into a new folder.
pub fn render(task: &str, count: usize, materials: &Path) -> TempDir {
    let out = tempfile::tempdir().unwrap();
    let done = run(
        &format!("synth {task} --seed 7 --count {count} --out"),
        &[&out.path(), &"--materials", &materials],
    );
    assert_eq!(done.status, 0, "{}", done.errors);
    out
}

#[test]
fn a_sample_depends_on_its_seed_and_number_alone_and_its_pixels_spell_its_text() {
    let materials = Materials::open(materials("harbour lamp Exit café").path(), Fonts::Training).unwrap();
    let mut whole = 0;
    for index in 0..200 {
        let size = Size { height: 32, width: 48 + 16 * (index as usize % 20) };

        let sample = render_word(&materials, size, 1, index);
        assert!(
            sample == render_word(&materials, size, 1, index)
                && sample != render_word(&materials, size, 2, index)
        );
        let labelled: BTreeSet<_> = sample.labels.iter().copied().filter(|&label| label != '\0').collect();
        let written: BTreeSet<_> = sample.text.chars().filter(|&character| character != ' ').collect();
        assert!(labelled.is_subset(&written) && sample.labels.len() == size.area());
        whole += usize::from(labelled == written);
    }
    assert!(whole > 180, "blur may hide a dot, but {whole} of 200 is too few");
}

#[test]
fn rendered_folders_can_be_scored_and_are_never_overwritten() {
    let materials = materials("harbour lamp exit station market");
    for task in ["segment", "read"] {
        let folder = render(task, 60, materials.path());
        let score = &run(&format!("eval {task} --json"), &[&folder.path()]).objects()[0];
        assert!(score["crops"] == 60 && score["word_accuracy"].as_f64() > Some(0.5), "{task}: {score}");
        assert!(run(&format!("synth {task} --out"), &[&folder.path()]).errors.contains("has files already"));
    }
}

const LINE: Size = Size { height: 32, width: 160 };
const CYRILLIC: &str = "абвгдежзийклмнопрстуфхцчшщъыьэюяАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ";
const WORDS: &str = "harbour lamp station market żółty москва ресторан улица";

/// Printable ASCII, and these.
fn ascii_and(more: &str) -> Alphabet {
    String::from_iter((' '..='~').chain(more.chars())).try_into().unwrap()
}

fn open(words: &str, alphabet: &Alphabet) -> Materials {
    Materials::for_alphabet(materials(words).path(), Fonts::Training, alphabet).unwrap()
}

fn labels(materials: &Materials, count: u64) -> Vec<String> {
    (0..count).map(|index| render_line(materials, LINE, 3, index).text).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn lines_fill_their_size_and_are_spelt_in_any_alphabet(
        characters in prop::collection::btree_set(prop::sample::select(Vec::from_iter(ascii_and("éŁłµ½Ωжя中\u{fffd}").to_string().chars())), 3..90),
        steps in 3..30usize,
        handwriting in prop::sample::select(vec![0.0, 0.0, 1.0]),
        seed: u64,
    ) {
        let mut materials = open(WORDS, &String::from_iter(&characters).try_into().unwrap());
        materials.handwriting = handwriting;
        let size = Size { height: 32, width: 16 * steps };
        for index in 0..25 {
            let line = render_line(&materials, size, seed, index);
            prop_assert!(line == render_line(&materials, size, seed, index) && Size::of(&line.crop) == size);
            for text in [line.text, render_printed(&materials, seed, index).text] {
                prop_assert!(text.chars().all(|character| characters.contains(&character)), "{text}");
                prop_assert!(text.trim() == text && !text.contains("  "), "{text:?}");
            }
        }
    }
}

#[test]
fn every_character_of_the_alphabet_is_taught() {
    let alphabet = ascii_and("ĄąŁłŐőŞşİı•±×÷²½¥©µ\u{fffd}");
    let all = labels(&open(WORDS, &alphabet), 4000).concat();
    let seldom = String::from_iter(
        alphabet.to_string().chars().filter(|&character| all.matches(character).count() < 3),
    );
    assert_eq!(seldom, "");
}

#[test]
fn a_cyrillic_alphabet_is_taught_cyrillic_with_or_without_words() {
    let alphabet = ascii_and(&format!("{CYRILLIC}\u{fffd}"));
    let [listed, unlisted] = [WORDS, "harbour lamp"].map(|words| labels(&open(words, &alphabet), 600));
    for labels in [&listed, &unlisted] {
        let cyrillic =
            labels.iter().filter(|label| label.contains(|letter| CYRILLIC.contains(letter))).count();
        assert!((200..500).contains(&cyrillic), "{cyrillic} of 600");
    }
    assert!(listed.iter().any(|label| label.contains("Москва")));
}

#[test]
fn a_few_samples_in_a_hundred_are_unknown_if_the_alphabet_can_say_so() {
    let labels = labels(&open(WORDS, &ascii_and("\u{fffd}")), 2000);
    let unknown = labels.iter().filter(|label| label.contains(Alphabet::UNKNOWN)).count();
    assert!((60..140).contains(&unknown), "{unknown} of 2000");
}

#[test]
fn a_real_crop_looks_new_each_time_and_its_label_is_spelt_in_the_alphabet() {
    for (written, spelt) in [
        ("“Cafe\u{301}” – it’s", "\"Café\" - it's"),
        ("₹40 →", "\u{fffd}40 \u{fffd}"),
        ("Mосква, 7", "\u{fffd}\u{fffd}\u{fffd}\u{fffd}\u{fffd}\u{fffd}, 7"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let stripes = GrayImage::from_fn(136, 32, |x, _| Luma([(x % 16 * 16) as u8]));
        stripes.save(folder.path().join("a.png")).unwrap();
        fs::write(folder.path().join("labels.tsv"), format!("a.png\t{written}\n")).unwrap();
        let mut crops = RealCrops::for_alphabet(&ascii_and("é\u{fffd}"));
        crops.add(folder.path()).unwrap();
        let samples = Vec::from_iter((0..50).map(|index| crops.sample(LINE, 1, index).unwrap()));
        assert!(samples.iter().all(|sample| sample.text == spelt), "{}", samples[0].text);
        assert_eq!(BTreeSet::from_iter(samples.iter().map(|sample| sample.crop.as_raw())).len(), 50);
    }
}
