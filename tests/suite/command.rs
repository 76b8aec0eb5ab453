//! The `bcednet` command: its output, its files and its exit status.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use bcednet::picture;
use serde_json::Value;

use crate::pictures::{LINE, WORD, grey, save, truth};

pub struct Run {
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Run {
    pub fn objects(&self) -> Vec<Value> {
        self.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs the words of `line` and then `paths`, with `input` on standard input.
pub fn run_with(line: &str, paths: &[&dyn AsRef<OsStr>], input: &[u8]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bcednet"));
    command
        .args(line.split(' '))
        .args(paths)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let finished = child.wait_with_output().unwrap();
    let [output, errors] = [finished.stdout, finished.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: finished.status.code().unwrap(), output, errors }
}

pub fn run(line: &str, paths: &[&dyn AsRef<OsStr>]) -> Run {
    run_with(line, paths, &[])
}

fn names_in(folder: &Path) -> Vec<String> {
    let files = picture::files_in(folder, |_| true).map(Result::unwrap);
    files.map(|path| path.file_name().unwrap().to_str().unwrap().into()).collect()
}

#[test]
fn segment_prints_the_word_and_writes_the_same_map_on_both_back_ends() {
    let word = truth(WORD).to_lowercase();
    let maps = ["cpu", "gpu"].map(|device| {
        let out = tempfile::tempdir().unwrap();
        let done = run(&format!("segment {WORD} --probabilities --device {device} --out"), &[&out.path()]);
        assert_eq!((done.status, done.output.trim_end(), &*done.errors), (0, &*word, ""));
        assert_eq!(names_in(out.path()), ["word.classes.png", "word.npy", "word.png"]);
        let map = picture::open(out.path().join("word.classes.png")).unwrap().into_luma8();
        let array = npyz::NpyFile::new(fs::File::open(out.path().join("word.npy")).unwrap()).unwrap();
        assert_eq!((map.dimensions(), array.shape()), ((128, 32), &[32, 128, 27][..]));
        for (pixel, &code) in array.into_vec::<f32>().unwrap().chunks(27).zip(map.iter()) {
            assert!(pixel.iter().all(|&other| other <= pixel[usize::from(code.saturating_sub(b'a' - 1))]));
        }
        map
    });
    assert!(maps[0] == maps[1] && word.bytes().all(|letter| maps[0].contains(&letter)));
}

#[test]
fn one_input_prints_bare_text_and_several_are_named() {
    assert_eq!(run_with("read --crop -", &[], &fs::read(LINE).unwrap()).output, truth(LINE) + "\n");
    let both = format!("{LINE}\t{}\n{WORD}\t{}\n", truth(LINE), truth(WORD));
    assert_eq!(run("read --crop", &[&LINE, &WORD]).output, both);
    let list = format!("\u{feff}{LINE}\r\n\r\n\"{WORD}\" \r\n");
    assert_eq!(run_with("read --crop --files-from -", &[], list.as_bytes()).output, both);
}

#[test]
fn a_bad_input_is_named_and_the_rest_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let jpeg = fs::read(save(grey(LINE), folder.path(), "whole.jpg")).unwrap();
    let bad: [(&str, &[u8], &str); 5] = [
        ("empty.png", b"", "empty"),
        ("cut.jpg", &jpeg[..jpeg.len() / 2], "truncated"),
        ("cut.png", &fs::read(LINE).unwrap()[..200], "unreadable"),
        ("letter.png", b"%PDF-1.7", "no page was found"),
        ("phone.jpg", b"\0\0\0\x18ftypheic", "HEIC"),
    ];
    for (name, contents, cause) in bad {
        let path = folder.path().join(name);
        fs::write(&path, contents).unwrap();
        let done = run("read --crop --json", &[&path, &WORD]);
        let objects = done.objects();
        assert_eq!((done.status, &objects[1]["text"]), (1, &Value::from(truth(WORD))));
        assert!(objects[0]["error"].as_str().unwrap().contains(cause), "{}", done.output);
        assert!(done.errors.contains(name) && done.errors.contains(cause), "{}", done.errors);
    }
}

#[test]
fn a_list_that_is_not_lines_of_utf8_is_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (option, contents, cause) in [
        ("--lexicon", utf16("company\r\n"), "UTF-16"),
        ("--lexicon", utf16("\u{feff}company\r\n"), "UTF-16"),
        ("--lexicon", b"tea\ncaf\xe9\n".to_vec(), "line 2 is not UTF-8"),
        ("--files-from", utf16("\u{feff}a.png\r\n"), "UTF-16"),
        ("--files-from", vec![b'a'; 200_000], "over 100000 bytes"),
    ] {
        let list = folder.path().join("list.txt");
        fs::write(&list, contents).unwrap();
        let done = run(&format!("read --crop {WORD} {option}"), &[&list]);
        assert!(
            done.status == 1 && done.errors.contains("list.txt") && done.errors.contains(cause),
            "{}",
            done.errors
        );
    }
}

#[test]
fn allow_takes_ranges() {
    assert_eq!(run("read --crop --allow A-Z", &[&WORD]).output, truth(WORD) + "\n");
    assert_eq!(run("read --crop --allow 9-0", &[&WORD]).status, 2);
}

#[test]
fn a_damaged_model_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("half.safetensors");
    fs::write(&path, &fs::read("assets/models/segment.safetensors").unwrap()[..9000]).unwrap();
    let done = run(&format!("segment {WORD} --model"), &[&path]);
    assert!(
        done.status == 1 && done.errors.contains("half.safetensors: invalid model: truncated"),
        "{}",
        done.errors
    );
}

#[test]
fn wrong_usage_has_its_own_status() {
    for line in
        ["read", "segment - -", "bench --batch 0", "read --crop --allow ж -", "bench --sweep --device cpu"]
    {
        assert_eq!(run(line, &[]).status, 2, "{line}");
    }
}

#[test]
fn a_folder_is_searched_in_order_and_no_output_replaces_another_file() {
    let folder = tempfile::tempdir().unwrap();
    let inputs =
        ["a/x.png", "b/x.png", "x.PNG", ".hidden/x.png"].map(|name| save(grey(WORD), folder.path(), name));
    fs::write(folder.path().join("notes.txt"), "not a picture").unwrap();
    let out = folder.path().join("out");
    // The second run must pass over what the first wrote.
    for _ in 0..2 {
        let done = run("read --crop --json --out", &[&out, &folder.path()]);
        let files: Vec<_> =
            done.objects().iter().map(|object| object["file"].as_str().unwrap().to_owned()).collect();
        assert!(files.iter().map(Path::new).eq(&inputs[..3]), "{files:?}");
        assert_eq!(names_in(&out), ["x-2.png", "x-3.png", "x.png"]);
    }
    let (before, beside) = (fs::read(&inputs[0]).unwrap(), folder.path().join("a"));
    assert_eq!(run("segment --out", &[&beside, &inputs[1], &inputs[0]]).status, 0);
    assert!(fs::read(&inputs[0]).unwrap() == before);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = Command::new(env!("CARGO_BIN_EXE_bcednet"))
        .args(["read", "--crop", WORD])
        .stdout(writer)
        .output()
        .unwrap();
    assert!(done.status.success() && done.stderr.is_empty());
}

#[test]
fn bench_reports_each_block_and_its_clock() {
    for (device, clock) in [("cpu", "wall"), ("gpu", "timestamp")] {
        let done = run(&format!("bench --json --runs 1 --batch 2 --model segment --device {device}"), &[]);
        let [object] = &done.objects()[..] else { panic!("{}", done.errors) };
        assert_eq!(
            (&object["clock"], &object["batch"], &object["kernel"]),
            (&clock.into(), &2.into(), &"xnor".into())
        );
        assert_eq!(object["blocks"][0]["macs"], 32 * 128 * 9 * 32);
        assert!(object["blocks"].as_array().unwrap().iter().all(|block| block["ms"].as_f64() > Some(0.0)));
    }
    assert!(run("bench --runs 1 --batch 1 --device cpu", &[]).output.contains("seeded random weights"));
}

#[test]
fn bench_draws_a_bar_for_each_block_kernel_and_panel() {
    let out = tempfile::tempdir().unwrap();
    assert_eq!(run("bench --runs 1 --batch 1 --model segment --device cpu --out", &[&out.path()]).status, 0);
    let [svg, json] = ["svg", "json"]
        .map(|ending| fs::read_to_string(out.path().join(format!("figure3.{ending}"))).unwrap());
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&json["xnor"]["kernel"], &json["float"]["kernel"]), (&"xnor".into(), &"float".into()));
    assert_eq!(svg.matches("<rect").count(), 4 * json["xnor"]["blocks"].as_array().unwrap().len());
    assert!(!svg.contains("NaN") && !svg.contains("inf"));
}

#[test]
fn the_check_of_a_device_passes_each_model() {
    let done = run("devices --check --json --device cpu", &[]);
    assert_eq!(
        (done.status, done.objects().len()),
        (0, bcednet::model::Model::NAMES.len()),
        "{}",
        done.errors
    );
    assert!(done.objects().iter().all(|check| check["pass"] == true));
    assert_eq!(run("devices --check --device 99", &[]).status, 1);
}

#[test]
fn auto_never_picks_a_software_adapter() {
    let devices = run("devices --json", &[]).objects();
    let picked: Vec<_> = devices.iter().filter(|device| device["auto"] == true).collect();
    assert!(picked.len() == 1 && picked[0]["kind"] != "software");
    assert_eq!(run("bench --json --runs 1 --model segment", &[]).objects()[0]["device"], picked[0]["name"]);
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let script = run("completions bash", &[]).output;
    assert!(script.contains("braille") && script.contains("--reverse-side"));
}

#[test]
fn inspect_gives_the_size_of_the_models_file() {
    let object = &run("inspect reader --json", &[]).objects()[0];
    assert_eq!(object["bytes"], fs::metadata("assets/models/reader.safetensors").unwrap().len());
    assert!(object["alphabet"].as_str().unwrap().contains('€'));
}

#[test]
fn labels_are_the_same_however_they_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    for table in [
        "a.png\tcafé \"x\"",
        "\u{feff}file\ttext\r\na.png\tcafe\u{301}\u{a0}\"x\"\tchecked\r\n",
        "\"a.png\"\t\"café \"\"x\"\"\"\r\r",
    ] {
        fs::write(folder.path().join("labels.tsv"), table).unwrap();
        let labels = bcednet::dataset::read_labels(folder.path()).unwrap();
        assert_eq!(
            (labels.len(), &labels[0].path, &*labels[0].text),
            (1, &folder.path().join("a.png"), "café \"x\"")
        );
    }
}

#[test]
fn eval_counts_words_case_and_characters() {
    let folder = tempfile::tempdir().unwrap();
    save(grey(WORD), folder.path(), "w.png");
    let word = truth(WORD);
    fs::write(folder.path().join("labels.tsv"), format!("w.png\t{word}\nw.png\t{word}.\nw.png\t{word}xyz\n"))
        .unwrap();
    let out = folder.path().join("out");
    let score = &run("eval read --json --out", &[&out, &folder.path()]).objects()[0];
    assert_eq!(
        (&score["word_accuracy"], &score["strict_accuracy"]),
        (&(2.0 / 3.0).into(), &(1.0 / 3.0).into())
    );
    assert_eq!(score["character_error_rate"], 4.0 / (3 * word.len() + 4) as f64);
    assert_eq!(names_in(&out), ["errors.json", "errors.png"]);
}
