//! Times each job through the command and through the library: on one picture, a usual batch and ten times that.
//!
//!     benches/run matrix --crops DIR --photos DIR --braille DIR --mail DIR [--device cpu]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bcednet::image::DynamicImage;
use bcednet::picture::{self, AsGrey, Pyramid};
use bcednet::{BrailleReader, Detector, Engine, MailReader, Options, PhotoReader, Reader, Segmenter};
use clap::Parser;

/// Short jobs are repeated for this long, and the median is taken.
const LEAST_TIME: Duration = Duration::from_secs(1);

#[derive(Parser)]
struct Args {
    #[arg(long)]
    crops: Option<PathBuf>,
    #[arg(long)]
    photos: Option<PathBuf>,
    #[arg(long)]
    braille: Option<PathBuf>,
    #[arg(long)]
    mail: Option<PathBuf>,
    #[arg(long, default_values = ["cpu", "gpu"])]
    device: Vec<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// In milliseconds for each of `count` pictures.
fn time(count: usize, mut work: impl FnMut() -> Result<()>) -> Result<String> {
    let mut times = Vec::new();
    while times.iter().sum::<Duration>() < LEAST_TIME {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed());
    }
    times.sort();
    let each = 1e3 * times[times.len() / 2].as_secs_f64() / count as f64;
    Ok(format!("{each:.*}", if each < 10.0 { 2 } else { 0 }))
}

/// A usual batch of pictures, on one device.
struct Batch<'a> {
    device: &'a str,
    paths: Vec<PathBuf>,
}

impl<'a> Batch<'a> {
    fn new(device: &'a str, folder: &Path, usual: usize) -> Result<Self> {
        let files = picture::files_in(folder, picture::has_picture_extension);
        let paths = files.take(usual).collect::<bcednet::Result<Vec<_>>>()?;
        ensure!(paths.len() == usual, "{} needs {usual} pictures", folder.display());
        Ok(Self { device, paths })
    }

    fn run_command(&self, command: &str, count: usize) -> Result<()> {
        let mut list = tempfile::NamedTempFile::new()?;
        self.paths.iter().cycle().take(count).try_for_each(|path| writeln!(list, "{}", path.display()))?;
        let mut program = Command::new(env!("CARGO_BIN_EXE_bcednet"));
        program.args(command.split(' ')).args(["--json", "--device", self.device, "--files-from"]);
        ensure!(program.arg(list.path()).stdout(Stdio::null()).status()?.success(), "{command} failed");
        Ok(())
    }

    /// Prints the times of a `command`, if the job has one, of the task's constructor, and of its `call`.
    fn row<T, R>(
        &self,
        [command, name]: [&str; 2],
        new: impl Fn(&Engine) -> bcednet::Result<T>,
        call: impl Fn(&T, &[DynamicImage]) -> bcednet::Result<R>,
    ) -> Result<()> {
        let counts = [1, self.paths.len(), 10 * self.paths.len()];
        let pictures = self.paths.iter().cycle().take(counts[2]).map(picture::open);
        let pictures = pictures.collect::<bcednet::Result<Vec<_>>>()?;
        let load = || new(&Engine::new(Options { device: self.device.into(), ..Options::default() })?);
        let task = load()?;
        let mut cells = vec![format!("`{name}`"), self.device.into(), counts[1].to_string()];
        cells.push(time(1, || Ok(load().map(drop)?))?);
        for count in counts {
            cells.push(time(count, || Ok(call(&task, &pictures[..count]).map(drop)?))?);
        }
        for count in counts {
            let run = || time(count, || self.run_command(command, count));
            cells.push((!command.is_empty()).then(run).transpose()?.unwrap_or_default());
        }
        println!("| {} |", cells.join(" | "));
        Ok(())
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!("| Call | Device | Batch | Load | Call: one | batch | ×10 | Command: one | batch | ×10 |");
    println!("{}|", "| --- ".repeat(10));
    for device in &args.device {
        let batch = |folder: &Option<PathBuf>, usual| {
            folder.as_ref().map(|folder| Batch::new(device, folder, usual)).transpose()
        };
        if let Some(crops) = batch(&args.crops, 100)? {
            crops.row(["read --crop", "read_crops"], Reader::new, Reader::read_crops)?;
            crops.row(["segment", "segment_all"], Segmenter::new, Segmenter::segment_all)?;
        }
        if let Some(photos) = batch(&args.photos, 5)? {
            let detect = |task: &Detector, all: &[DynamicImage]| {
                all.iter().try_for_each(|photo| task.detect(&Pyramid::new(photo.as_grey())).map(drop))
            };
            photos.row(["", "detect"], Detector::new, detect)?;
            photos.row(["read", "PhotoReader::read_all"], PhotoReader::new, PhotoReader::read_all)?;
        }
        if let Some(pages) = batch(&args.braille, 2)? {
            pages.row(["braille", "BrailleReader::read_all"], BrailleReader::new, BrailleReader::read_all)?;
        }
        if let Some(pieces) = batch(&args.mail, 5)? {
            pieces.row(["mail", "MailReader::read_all"], MailReader::new, MailReader::read_all)?;
        }
    }
    Ok(())
}
