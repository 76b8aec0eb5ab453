//! `bcednet synth`: renders labelled samples.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bcednet::braille::Dots;
use bcednet::braille::score::cells_path;
use bcednet::dataset::mask_path;
use bcednet::geometry::{Quad, Rectangle, Size};
use bcednet::image::codecs::png::PngEncoder;
use bcednet::mail::Country;
use bcednet::model::Alphabet;
use bcednet::ocr::score::{IGNORED, text_path, words_path};
use bcednet::picture::line_width;
use bcednet::synth::braille::{self, Page};
use bcednet::synth::{
    Fonts, Materials, PageKind, Sample, render_line, render_mail, render_page, render_printed, render_scene,
    render_word,
};
use image::GrayImage;
use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;

use crate::Common;
use crate::write::{create_folder, replace};

const CROP: Size = Size { height: 32, width: 128 };
const SCENE: Size = Size { height: 480, width: 640 };

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Download open fonts, word lists and photographs from Debian's and npm's packages (about 1 GB)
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
    /// Render 640×480 scenes of signs and print, with a gt_NAME.txt for each
    Scenes(Series),
    /// Render pages and screens of each kind in turn, in the fonts that are never trained on, with a NAME.txt for each
    Pages(Series),
    /// Render pages of English Braille, with a NAME.tsv for each
    Braille {
        #[command(flatten)]
        series: Series,
        /// Render parts of pages and signs as the detector trains on them, with the cells that it should read
        #[arg(long)]
        tiles: bool,
    },
    /// Render envelopes and parcel labels with made-up addresses, in the fonts that are never trained on
    Mail {
        #[command(flatten)]
        series: Series,
        /// US, CA, GB, DE or IN [default: all]
        #[arg(long, value_parser = Country::named)]
        country: Option<&'static Country>,
    },
}

#[derive(clap::Args)]
struct Series {
    /// An empty or new folder for the pictures and their labels
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A folder with fonts/ and, if you have them, words/ and photos/
    #[arg(long, value_name = "DIR", default_value = "materials")]
    materials: PathBuf,
    /// How many pictures
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The same seed and materials give the same pictures
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write in this alphabet, and label other characters as U+FFFD if it has that [default: the reader's]
    #[arg(long, value_name = "CHARACTERS", value_parser = |text: &str| Alphabet::try_from(text.to_owned()))]
    alphabet: Option<Alphabet>,
    /// The share of lines, blocks or addresses that are handwritten
    #[arg(long, value_name = "0..1", value_parser = crate::read::share, default_value_t = 0.0)]
    handwriting: f32,
    /// Take handwritten digits from this folder of MNIST-style idx files
    #[arg(long, value_name = "DIR")]
    digits: Option<PathBuf>,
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
        Task::Mail { series, country } => series.write(Fonts::HeldOut, false, |materials, seed, index| {
            render_mail(materials, country, seed, index)
        }),
        Task::Pages(series) => series.write_pages(),
        Task::Scenes(series) => series.write_scenes(),
        Task::Braille { series, tiles: true } => {
            series.write_braille(Size { height: 160, width: 160 }, braille::render_tile)
        }
        Task::Braille { series, tiles: false } => series.write_braille(SCENE, braille::render_page),
    }
}

fn save(picture: &GrayImage, path: &Path) -> Result<()> {
    let mut png = Vec::new();
    picture.write_with_encoder(PngEncoder::new(&mut png))?;
    replace(path, png)
}

impl Series {
    /// Calls `write` with the materials, each sample's number and its picture's name.
    fn each<T: Send>(
        &self,
        fonts: Fonts,
        write: impl Fn(&Materials, u64, &str) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let is_used = std::fs::read_dir(&self.out).is_ok_and(|mut entries| entries.next().is_some());
        ensure!(!is_used, "{} has files already: choose another folder", self.out.display());
        let mut materials = match &self.alphabet {
            Some(alphabet) => Materials::for_alphabet(&self.materials, fonts, alphabet)?,
            None => Materials::open(&self.materials, fonts)?,
        };
        materials.handwriting = self.handwriting.into();
        self.digits.iter().try_for_each(|folder| materials.add_digits(folder).map(drop))?;
        create_folder(&self.out)?;
        let progress = ProgressBar::new(self.count).with_finish(ProgressFinish::AndClear);
        let one = |index| write(&materials, index, &format!("{index:06}.png")).inspect(|_| progress.inc(1));
        (0..self.count).into_par_iter().map(one).collect()
    }

    fn write(
        &self,
        fonts: Fonts,
        masks: bool,
        render: impl Fn(&Materials, u64, u64) -> Sample + Sync,
    ) -> Result<()> {
        let lines = self.each(fonts, |materials, index, name| {
            let (sample, path) = (render(materials, self.seed, index), self.out.join(name));
            save(&sample.crop, &path)?;
            if let Some(mask) = sample.mask().filter(|_| masks) {
                create_folder(&self.out.join("masks"))?;
                save(&mask, &mask_path(&path))?;
            }
            Ok(format!("{name}\t{}\n", sample.text))
        })?;
        replace(&self.out.join("labels.tsv"), lines.concat())
    }

    fn write_braille(&self, size: Size, render: fn(&Materials, Size, u64, u64) -> Page) -> Result<()> {
        let write = |materials: &Materials, index, name: &str| {
            let (page, path) = (render(materials, size, self.seed, index), self.out.join(name));
            let line = |&(quad, dots): &(Quad, Dots)| {
                let [[left, top], [right, bottom]] =
                    [quad.bounds().min, quad.bounds().max].map(<[f32; 2]>::from);
                format!("{left:.1}\t{top:.1}\t{right:.1}\t{bottom:.1}\t{}\n", dots.to_char())
            };
            save(&page.picture, &path)?;
            replace(&cells_path(&path), String::from_iter(page.cells.iter().map(line)))
        };
        self.each(Fonts::Training, write).map(drop)
    }

    fn write_pages(&self) -> Result<()> {
        let write = |materials: &Materials, index: u64, name: &str| {
            let kind = PageKind::ALL[index as usize / 2 % PageKind::ALL.len()];
            let ((page, text), path) = (render_page(materials, kind, self.seed, index), self.out.join(name));
            save(&page.picture, &path)?;
            replace(&text_path(&path), text + "\n")
        };
        self.each(Fonts::HeldOut, write).map(drop)
    }

    fn write_scenes(&self) -> Result<()> {
        let write = |materials: &Materials, index, name: &str| {
            let (scene, path) = (render_scene(materials, SCENE, self.seed, index), self.out.join(name));
            let frame = Quad::from(Rectangle::from(SCENE));
            let line = |(quad, text): &(Quad, String)| {
                let corners: String = quad.0.iter().flatten().map(|at| format!("{},", at.round())).collect();
                let is_whole = quad.0.iter().all(|&corner| frame.contains(corner));
                format!("{corners}{}\n", if is_whole { text } else { IGNORED })
            };
            let lines: String =
                scene.words.iter().filter(|(quad, _)| quad.overlap(frame) > 0.0).map(line).collect();
            save(&scene.picture, &path)?;
            replace(&words_path(&path), lines)
        };
        self.each(Fonts::Training, write).map(drop)
    }
}
