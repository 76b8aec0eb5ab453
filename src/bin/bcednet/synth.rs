//! `bcednet synth`: renders labelled samples.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::eval::mask_path;
use bcednet::geometry::Size;
use bcednet::picture::line_width;
use bcednet::synth::{Fonts, Materials, Sample, render_line, render_printed, render_word};
use image::GrayImage;
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::Common;
use crate::out::written;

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
    /// Render 128×32 word crops with a label for each pixel
    Segment(Series),
    /// Render words and lines as the reader trains on them
    Read(Series),
    /// Render printed lines in the fonts that are never trained on
    Print(Series),
}

#[derive(clap::Args)]
struct Series {
    /// Where to write the crops and labels.tsv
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
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(common.options().threads).build_global()?;
    match args.task {
        Task::Fetch { out } => crate::fetch::run(&out),
        Task::Segment(series) => series
            .write(Fonts::Training, true, |materials, seed, index| render_word(materials, CROP, seed, index)),
        Task::Read(series) => series.write(Fonts::Training, false, |materials, seed, index| {
            let width = line_width(1.0 + (index % 8) as f32, CROP.height);
            render_line(materials, Size { width, ..CROP }, seed, index)
        }),
        Task::Print(series) => series.write(Fonts::HeldOut, false, render_printed),
    }
}

impl Series {
    fn write(&self, fonts: Fonts, masks: bool, render: fn(&Materials, u64, u64) -> Sample) -> Result<()> {
        let labels = self.out.join("labels.tsv");
        ensure!(!labels.exists(), "{} exists already: choose another folder", labels.display());
        let materials = Materials::open(&self.materials, fonts)?;
        let folder = if masks { self.out.join("masks") } else { self.out.clone() };
        std::fs::create_dir_all(folder).with_context(|| self.out.display().to_string())?;
        let save = |picture: &GrayImage, path: &Path| written(path, |path| picture.save(path));
        let progress = ProgressBar::new(self.count);
        let write = |index: u64| {
            let sample = render(&materials, self.seed, index);
            let name = format!("{index:06}.png");
            let path = self.out.join(&name);
            save(&sample.crop, &path)?;
            if let Some(mask) = sample.mask().filter(|_| masks) {
                save(&mask, &mask_path(&path))?;
            }
            progress.inc(1);
            Ok(format!("{name}\t{}\n", sample.text))
        };
        let table = (0..self.count).into_par_iter().map(write).collect::<Result<String>>()?;
        progress.finish_and_clear();
        written(&labels, |path| std::fs::write(path, table))
    }
}
