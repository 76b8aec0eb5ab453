//! `bcednet synth fetch`: unpacks the renderer's materials from Debian's and npm's packages, installing nothing.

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
/// Of these and of Hunspell's dictionaries, a sample of the words beyond ASCII is kept.
const FOREIGN_LISTS: [&str; 6] = ["danish", "french", "italian", "ngerman", "portuguese", "spanish"];
const FOREIGN_WORDS: usize = 10_000;
/// The parts of a web font that are kept, as its files are named.
const SUBSETS: [&str; 5] = ["latin", "latin-ext", "cyrillic", "greek", "vietnamese"];
const STYLES: [&str; 5] = ["300-normal", "400-normal", "700-normal", "900-normal", "400-italic"];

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
    let mut npm = Command::new("npm");
    npm.args(["pack", "--silent", "--ignore-scripts"]).args(Materials::font_packages());
    execute(npm.current_dir(&downloads)).context("fetching needs npm, for Google Fonts")?;
    let is_archive = |path: &Path| has_extension(path, "deb") || has_extension(path, "tgz");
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
    let is_debian = has_extension(archive, "deb");
    if is_debian {
        execute(Command::new("dpkg-deb").arg("--extract").arg(archive).arg(&tree))?;
    } else {
        fs::create_dir_all(&tree)?;
        execute(Command::new("tar").arg("-xzf").arg(archive).arg("-C").arg(&tree))?;
    }
    // Links lead to copies, or out of the package.
    let files: Vec<PathBuf> = picture::files_in(&tree, |path| !path.is_symlink()).flatten().collect();
    for file in files {
        let Some(name) = file.file_name() else { continue };
        let is_wallpaper = file.iter().any(|part| part == "backgrounds");
        // Debian's web fonts are copies of its other ones.
        let is_wanted_font = if is_debian {
            Materials::is_font(&file) && !has_extension(&file, "woff")
        } else {
            is_wanted_subset(&file)
        };
        if is_wanted_font {
            fs::copy(&file, out.join("fonts").join(name))?;
        } else if WORD_LISTS.iter().any(|list| name == *list) {
            fs::copy(&file, out.join("words").join(name))?;
        } else if FOREIGN_LISTS.iter().any(|list| file.ends_with(Path::new("dict").join(list))) {
            fs::write(out.join("words").join(name), sample(&fs::read_to_string(&file)?))?;
        } else if has_extension(&file, "dic") && file.with_extension("aff").exists() {
            fs::write(out.join("words").join(name).with_extension(""), sample(&read_hunspell(&file)?))?;
        } else if is_wallpaper && has_extension(&file, "jpg") {
            let photo = picture::resize(&picture::open(&file)?, Materials::PHOTO);
            photo.save(out.join("photos").join(name).with_extension("png"))?;
        }
    }
    Ok(fs::remove_dir_all(tree)?)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

fn is_wanted_subset(file: &Path) -> bool {
    let name = file.to_string_lossy();
    SUBSETS.iter().any(|subset| STYLES.iter().any(|style| name.ends_with(&format!("-{subset}-{style}.woff"))))
}

/// Some of a list's words that are not ASCII, evenly spread. Hunspell's flags follow a slash.
fn sample(list: &str) -> String {
    let entries = list.lines().filter_map(|line| line.split(['/', ' ', '\t']).next());
    let words =
        Vec::from_iter(entries.filter(|word| !word.is_ascii() && word.chars().all(char::is_alphabetic)));
    Vec::from_iter(words.iter().copied().step_by(words.len() / FOREIGN_WORDS + 1)).join("\n")
}

/// A dictionary, in the encoding that its affix file names.
fn read_hunspell(dictionary: &Path) -> Result<String> {
    let affixes = fs::read(dictionary.with_extension("aff"))?;
    let affixes = String::from_utf8_lossy(&affixes);
    let encoding = affixes.lines().find_map(|line| line.trim_start_matches('\u{feff}').strip_prefix("SET "));
    let encoding = encoding.context("its affix file names no encoding")?.trim();
    let converted = dictionary.with_extension("utf8");
    execute(
        Command::new("iconv")
            .args(["-c", "-f", encoding, "-t", "UTF-8", "-o"])
            .arg(&converted)
            .arg(dictionary),
    )?;
    Ok(fs::read_to_string(converted)?)
}

fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status =
        command.stdout(std::io::stderr()).status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
