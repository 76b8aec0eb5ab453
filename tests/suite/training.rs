//! The `bcednet-train` command.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use bcednet::image::imageops;

use crate::command::run;
use crate::pictures::{WORD, grey, save, truth};
use crate::rendering::{materials, render};

const TINY: &str = r#"
    name = "tiny"
    alphabet = "ox"
    graph.input = { height = 32, width = 128 }
    graph.blocks = [
      { name = "a", conv = "adapter", kernel = 5, channels = 32, pool = "2x2" },
      { name = "b", conv = "binary", kernel = 3, channels = 32, pool = "2x2", shortcuts = [{ from = "a" }] },
      { name = "c", conv = "binary", kernel = 3, channels = 32, shortcuts = [{ from = "b" }] },
      { name = "d", conv = "binary", kernel = 1, channels = 32, unpool = "b", shortcuts = [{ from = "c" }, { from = "a" }] },
      { name = "e", conv = "binary", kernel = 1, channels = 32, unpool = "a", shortcuts = [{ from = "d" }] },
      { name = "f", conv = "linear", kernel = 1, channels = 3 },
    ]
    loss = { sides = ["c"], side_weight = 0.3 }
    schedule = { images = 1600, batch = 8, optimiser = "muon", learning_rate = 0.03, hardening = 0.5, decay = "linear" }"#;

fn trainer(recipe: &Path, out: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bcednet-train"));
    command.arg(recipe).arg("--out").arg(out).args(["--threads", "1", "--device", "cpu"]);
    command
}

/// What a successful run logs.
fn finish(command: &mut Command) -> String {
    let done = command.output().unwrap();
    let log = String::from_utf8(done.stderr).unwrap();
    assert!(done.status.success(), "{log}");
    log
}

/// Each export fails unless it gives the trainer's class maps.
#[test]
fn a_tiny_network_learns_and_a_killed_run_ends_with_the_same_model() {
    let (materials, folder) = (materials("xoxo oxxo xoo oxoxox xxoox"), tempfile::tempdir().unwrap());
    let [recipe, whole, killed] = ["tiny.toml", "whole", "killed"].map(|name| folder.path().join(name));
    fs::write(&recipe, TINY).unwrap();
    let train = |out| {
        let mut command = trainer(&recipe, out);
        command.arg("--materials").arg(materials.path());
        command
    };
    finish(&mut train(&whole));
    let (model, dev) = (whole.join("tiny.safetensors"), render("segment", 50, materials.path()));
    let score = &run("eval segment --json --model", &[&model, &dev.path()]).objects()[0];
    assert!(score["character_pixel_accuracy"].as_f64() > Some(0.5), "{score}");

    let mut child = train(&killed).args(["--every", "0"]).stderr(Stdio::null()).spawn().unwrap();
    while !killed.join("state.safetensors").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it saved");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(finish(&mut train(&killed)).contains("resuming"));
    assert!(fs::read(model).unwrap() == fs::read(killed.join("tiny.safetensors")).unwrap());
}

#[test]
fn fine_tuning_the_shipped_checkpoint_teaches_a_new_character() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("run");
    let mirrored = save(imageops::flip_horizontal(&grey(WORD)), folder.path(), "mirrored.png");
    let level = save(grey(WORD), folder.path(), "level.png");
    fs::write(folder.path().join("labels.tsv"), format!("level.png\t{}\nmirrored.png\tж7\n", truth(WORD)))
        .unwrap();
    // Small batches make the steps that this needs quick.
    let tuning =
        ["--from", "assets/checkpoints/reader.safetensors", "--images", "1200", "--batch", "12", "--crops"];
    assert!(
        finish(trainer("reader".as_ref(), &out).args(tuning).arg(folder.path()))
            .contains("new characters: ж")
    );
    let model = out.join("reader.safetensors");
    let read = |crop| run("read --crop --model", &[&model, crop]).output;
    assert_eq!([read(&level), read(&mirrored)], [truth(WORD) + "\n", "ж7\n".into()]);
}

#[test]
fn a_faulty_recipe_is_named_with_its_fault() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = folder.path().join("faulty.toml");
    for (good, bad, cause) in
        [("= 3 }", "= 4 }", "for 3 classes"), ("batch", "bach", "bach"), ("[\"c\"]", "[\"z\"]", "\"z\"")]
    {
        fs::write(&recipe, TINY.replace(good, bad)).unwrap();
        let done = trainer(&recipe, folder.path()).output().unwrap();
        let log = String::from_utf8(done.stderr).unwrap();
        assert!(done.status.code() == Some(1) && log.contains("faulty.toml") && log.contains(cause), "{log}");
    }
}
