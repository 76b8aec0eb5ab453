//! `--out` replaces only what it wrote itself, and leaves no file partial or out of date.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use bcednet::image::{GrayImage, Luma, imageops};

use crate::command::run;
use crate::pictures::{LINE, WORD, grey, save, truth};

const LETTER: &str = "assets/samples/mail/letter.jpg";

/// Each file's name and contents, hidden ones too.
fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())).collect()
}

fn names(folder: &Path) -> Vec<String> {
    contents(folder).into_keys().collect()
}

#[test]
fn a_sidecar_is_replaced_only_while_it_is_as_it_was_written() {
    for (command, ending) in [
        (format!("segment {WORD} --probabilities --out"), "word.npy"),
        (format!("mail {LETTER} --barcode imb --out"), "letter.svg"),
    ] {
        let out = tempfile::tempdir().unwrap();
        let write = || {
            assert_eq!(run(&command, &[&out.path()]).status, 0);
            contents(out.path())
        };
        let mut first = write();
        assert!(write() == first);
        let own = first[ending].clone();
        first.get_mut(ending).unwrap()[200] ^= 1;
        fs::write(out.path().join(ending), &first[ending]).unwrap();
        let after_edit = write();
        assert!(first.iter().all(|(name, bytes)| after_edit[name] == *bytes));
        assert!(after_edit[&ending.replace('.', "-2.")] == own);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let [out, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let write = || run(&format!("segment {WORD} --probabilities --out"), &[&out.path()]).status;
    assert_eq!(write(), 0);
    let [link, target] = [&out, &elsewhere].map(|folder| folder.path().join("word.npy"));
    fs::write(&target, "the user's").unwrap();
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    std::os::unix::fs::symlink(elsewhere.path().join("absent"), out.path().join("word-2.npy")).unwrap();
    assert_eq!(write(), 0);
    assert!(link.is_symlink() && out.path().join("word-3.npy").is_file());
    assert_eq!(contents(elsewhere.path()), [("word.npy".into(), b"the user's".into())].into());
}

#[test]
fn an_earlier_pieces_barcode_goes_with_its_picture() {
    let [out, inputs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let blank = save(GrayImage::from_pixel(300, 200, Luma([200])), inputs.path(), "letter.png");
    for next in ["mail --barcode imb --out", "read --out"] {
        run(&format!("mail {LETTER} --barcode imb --out"), &[&out.path()]);
        assert_eq!(names(out.path()), ["letter.png", "letter.svg"]);
        assert_eq!(run(next, &[&out.path(), &blank]).status, 0);
        assert_eq!(names(out.path()), ["letter.png"], "{next}");
    }
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_folder_as_it_was() {
    let out = tempfile::tempdir().unwrap();
    run(&format!("segment {WORD} --out"), &[&out.path()]);
    let before = contents(out.path());
    // The pictures fit within the limit on a file's size, and the array does not.
    let done = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 400; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_bcednet")])
        .args(["segment", WORD, "--device", "cpu", "--probabilities", "--out"])
        .arg(out.path())
        .output()
        .unwrap();
    assert!(done.status.code() == Some(1) && String::from_utf8_lossy(&done.stderr).contains("word.npy"));
    assert!(contents(out.path()) == before, "{:?}", names(out.path()));
}

#[test]
fn eval_keeps_a_users_file_of_errors() {
    let [out, set] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::copy(WORD, set.path().join("w.png")).unwrap();
    fs::write(set.path().join("labels.tsv"), "w.png\tother\n").unwrap();
    fs::write(out.path().join("errors.json"), "mine").unwrap();
    assert_eq!(run("eval read --out", &[&out.path(), &set.path()]).status, 0);
    assert_eq!(names(out.path()), ["errors-2.json", "errors-2.png", "errors.json"]);
    assert_eq!(contents(out.path())["errors.json"], b"mine");
}

#[test]
fn the_text_under_a_picture_is_legible() {
    let out = tempfile::tempdir().unwrap();
    run(&format!("read --crop {LINE} --out"), &[&out.path()]);
    let drawn = grey(out.path().join("line.png").to_str().unwrap());
    let caption = imageops::crop_imm(&drawn, 0, drawn.height() - 36, 300, 36).to_image();
    assert_eq!(run("read --crop", &[&save(caption, out.path(), "caption.png")]).output, truth(LINE) + "\n");
}
