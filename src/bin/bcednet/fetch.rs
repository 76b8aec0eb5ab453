//! `bcednet synth fetch`: unpacks the renderer's materials from Debian's packages, installing nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bcednet::picture;
use bcednet::synth::{Fonts, Materials};
use indicatif::ProgressIterator;

const PACKAGES: &str = include_str!("../../../assets/packages.txt");
/// SCOWL's lists, by how common their words are.
const WORD_LISTS: [&str; 4] =
    ["english-words.10", "english-words.20", "english-words.35", "english-upper.50"];
/// Of these, a sample of the words with accents is kept.
const FOREIGN_LISTS: [&str; 6] = ["danish", "french", "italian", "ngerman", "portuguese", "spanish"];
const FOREIGN_WORDS: usize = 5000;

pub fn run(out: &Path) -> Result<()> {
    // Kept after a failure, so that a second try does not download everything again.
    let downloads = out.join(".downloads");
    for folder in [&downloads, &out.join("fonts"), &out.join("words"), &out.join("photos")] {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    let packages = PACKAGES.lines().filter(|line| !line.starts_with('#'));
    execute(Command::new("apt-get").arg("download").args(packages).current_dir(&downloads)).context(
        "fetching needs Debian 12's package lists (`apt-get update`); elsewhere, fill fonts/ yourself",
    )?;
    let is_archive = |path: &Path| path.extension().is_some_and(|extension| extension == "deb");
    let archives = picture::files_in(&downloads, is_archive).collect::<Result<Vec<_>, _>>()?;
    for archive in archives.iter().progress() {
        unpack(archive, out).with_context(|| archive.display().to_string())?;
    }
    fs::remove_dir_all(downloads)?;
    eprintln!("{}: {}", out.display(), Materials::open(out, Fonts::Training)?);
    Ok(())
}

fn unpack(archive: &Path, out: &Path) -> Result<()> {
    let tree = archive.with_extension("tree");
    execute(Command::new("dpkg-deb").arg("--extract").arg(archive).arg(&tree))?;
    // Links lead to copies, or out of the package.
    let files: Vec<PathBuf> = picture::files_in(&tree, |path| !path.is_symlink()).flatten().collect();
    for file in files {
        let Some(name) = file.file_name() else { continue };
        let is_wallpaper = file.iter().any(|part| part == "backgrounds");
        if Materials::is_font(&file) {
            fs::copy(&file, out.join("fonts").join(name))?;
        } else if WORD_LISTS.iter().any(|list| name == *list) {
            fs::copy(&file, out.join("words").join(name))?;
        } else if FOREIGN_LISTS.iter().any(|list| file.ends_with(Path::new("dict").join(list))) {
            let text = fs::read_to_string(&file)?;
            let words: Vec<_> = text.lines().filter(|word| !word.is_ascii()).collect();
            let sample: Vec<_> = words.iter().copied().step_by(words.len() / FOREIGN_WORDS + 1).collect();
            fs::write(out.join("words").join(name), sample.join("\n"))?;
        } else if is_wallpaper && file.extension().is_some_and(|extension| extension == "jpg") {
            let photo = picture::resize(&picture::open(&file)?, Materials::PHOTO);
            photo.save(out.join("photos").join(name).with_extension("png"))?;
        }
    }
    Ok(fs::remove_dir_all(tree)?)
}

fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status =
        command.stdout(std::io::stderr()).status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
