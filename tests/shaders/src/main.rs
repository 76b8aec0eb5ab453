//! `check-shaders DIR BROWSER` checks what `bcednet shaders --out DIR` wrote. naga translates each shader to SPIR-V,
//! MSL and HLSL, which are left beside it, and Chromium holds it to the WGSL specification.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const PATIENCE: Duration = Duration::from_mins(10);

/// With the options that the engine gives wgpu.
fn translate(path: &Path, source: &str) -> Result<()> {
    let module =
        naga::front::wgsl::parse_str(source).map_err(|error| anyhow!(error.emit_to_string(source)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP).validate(&module)?;
    let (force_loop_bounding, zero_initialize_workgroup_memory) = (false, false);

    let options = spv::Options { lang_version: (1, 3), force_loop_bounding, ..Default::default() };
    let words = spv::write_vec(&module, &info, &options, None)?;
    fs::write(path.with_extension("spv"), Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)))?;

    let options = msl::Options {
        lang_version: (2, 1),
        force_loop_bounding,
        zero_initialize_workgroup_memory,
        ..Default::default()
    };
    let (text, translation) = msl::write_string(&module, &info, &options, &Default::default())?;
    translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    fs::write(path.with_extension("metal"), text)?;

    let options =
        hlsl::Options { force_loop_bounding, zero_initialize_workgroup_memory, ..Default::default() };
    let mut text = String::new();
    let translation =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None)?;
    translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(fs::write(path.with_extension("hlsl"), text)?)
}

/// What the browser finds wrong. `page.html` logs it, and the log goes to standard error.
fn faults_in(browser: &str, shaders: &[(PathBuf, String)]) -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    fs::write(
        folder.path().join("shaders.js"),
        format!("const shaders = {};", serde_json::to_string(shaders)?),
    )?;
    fs::write(folder.path().join("page.html"), include_str!("page.html"))?;
    // It shows one page of ours, and needs no network. Its sandbox cannot run as root or in most containers.
    let mut child = Command::new(browser)
        .args(["--headless", "--enable-unsafe-webgpu", "--enable-logging=stderr", "--no-sandbox"])
        .args(["--no-first-run", "--disable-background-networking", "--disable-component-update"])
        .args(["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(folder.path().join("page.html"))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {browser}"))?;
    let (log, (sender, receiver)) = (BufReader::new(child.stderr.take().expect("it is piped")), channel());
    thread::spawn(move || {
        let report =
            |line: String| Some(line.split_once("<faults>")?.1.split_once("</faults>")?.0.to_owned());
        log.lines().map_while(Result::ok).find_map(report).map(|report| sender.send(report))
    });
    let report = receiver.recv_timeout(PATIENCE);
    child.kill()?;
    child.wait()?;
    Ok(serde_json::from_str(&report.with_context(|| format!("{browser} gave no report"))?)?)
}

fn main() -> Result<()> {
    let [_, folder, browser] = &Vec::from_iter(env::args())[..] else {
        bail!("usage: check-shaders DIR BROWSER")
    };
    let mut shaders = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "wgsl") {
            shaders.push((path.clone(), fs::read_to_string(path)?));
        }
    }
    ensure!(!shaders.is_empty(), "{folder} has no shaders");
    let mut faults = faults_in(browser, &shaders)?;
    for (path, source) in &shaders {
        faults.extend(translate(path, source).err().map(|error| format!("{}: {error:#}", path.display())));
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    println!("{} shaders pass", shaders.len());
    Ok(())
}
