//! The renderer, on a folder of one font and a few words.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bcednet::geometry::Size;
use bcednet::synth::{Fonts, Materials, render_word};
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
        let render = render_word;
        let sample = render(&materials, size, 1, index);
        assert!(sample == render(&materials, size, 1, index) && sample != render(&materials, size, 2, index));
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
