//! `bcednet synth`: renders labelled samples.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::eval::mask_path;
use bcednet::geometry::Size;
use bcednet::synth::{Materials, render_word};
use indicatif::ProgressBar;
use rayon::prelude::*;

const CROP: Size = Size { height: 32, width: 128 };

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Download open fonts, word lists and photographs from Debian's packages (about 800 MB)
    Fetch {
        /// Where to put them
        #[arg(long, value_name = "DIR", default_value = "materials")]
        out: PathBuf,
    },
    /// Render word crops with a label for each pixel
    Segment {
        /// Where to write the crops, masks/ and labels.tsv
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// A folder with fonts/ and, if you have them, words/ and photos/
        #[arg(long, value_name = "DIR", default_value = "materials")]
        materials: PathBuf,
        /// How many crops
        #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
        count: u64,
        /// The same seed and materials give the same crops
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
}

pub fn run(args: Args) -> Result<()> {
    match args.task {
        Task::Fetch { out } => crate::fetch::run(&out),
        Task::Segment { out, materials, count, seed } => words(&Materials::open(&materials)?, &out, count, seed),
    }
}

fn words(materials: &Materials, out: &Path, count: u64, seed: u64) -> Result<()> {
    let labels = out.join("labels.tsv");
    ensure!(!labels.exists(), "{} exists already: choose another folder", labels.display());
    std::fs::create_dir_all(out.join("masks")).with_context(|| out.display().to_string())?;
    let progress = ProgressBar::new(count);
    let write = |index: u64| {
        let sample = render_word(materials, CROP, seed, index);
        let name = format!("{index:06}.png");
        let path = out.join(&name);
        for (picture, path) in [(&sample.mask, mask_path(&path)), (&sample.crop, path)] {
            picture.save(&path).with_context(|| path.display().to_string())?;
        }
        progress.inc(1);
        Ok(format!("{name}\t{}\n", sample.text))
    };
    let table = (0..count).into_par_iter().map(write).collect::<Result<String>>()?;
    progress.finish_and_clear();
    std::fs::write(&labels, table).with_context(|| labels.display().to_string())
}
