//! `bcednet eval`: scores a labelled folder.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bcednet::braille::score::{BrailleScore, read_pages};
use bcednet::dataset::read_labels;
use bcednet::mail::score::MailScore;
use bcednet::ocr::score::{Misread, PageScore, ReadScore, SceneScore, has_pages, has_scenes, read_scenes};
use bcednet::picture;
use bcednet::segment::score::SegmentScore;
use serde_json::json;

use crate::out::{Out, Sidecar};
use crate::report::say;
use crate::{Common, Reported, Usage, braille, mail, overlay, read, segment};

/// The most errors on a sheet.
const SHEET: usize = 400;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Scored,
}

#[derive(clap::Subcommand)]
enum Scored {
    /// Pixel and word accuracy, on crops with labels.tsv and masks/
    Segment {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        choice: segment::Choice,
    },
    /// Word accuracy, strict accuracy and character error rate, on crops with labels.tsv; or detection and
    /// end-to-end H-mean, on photographs with a gt_NAME.txt each; or word F1 and character errors, on pages with a
    /// NAME.txt each
    Read {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        choice: read::Choice,
        /// Write the misread crops here, as errors.png and errors.json
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Detection H-mean and cell F1, on pictures with a NAME.tsv each
    Braille {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        choice: braille::Choice,
    },
    /// Right, wrong and refused postcodes, on pieces with labels.tsv
    Mail {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        choice: mail::Choice,
    },
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let mut failed = false;
    let mut fail = |error| {
        failed = true;
        eprintln!("bcednet: {error}");
    };
    let print = |score: &dyn Display, object| if common.json { say(object) } else { say(score) };
    match args.task {
        Scored::Segment { folder, choice } => {
            let score = SegmentScore::of(&choice.segmenter(common)?, &read_labels(&folder)?, &mut fail)?;
            let object = json!({
                "crops": score.crops(),
                "pixel_accuracy": score.pixel_accuracy(),
                "character_pixel_accuracy": score.character_pixel_accuracy(),
                "word_accuracy": score.word_accuracy(),
            });
            print(&score, object)?;
        }
        Scored::Braille { folder, choice } => {
            let score = BrailleScore::of(&choice.reader(common)?, &read_pages(&folder)?, &mut fail)?;
            let object = json!({
                "pages": score.pages,
                "true_cells": score.truths,
                "given_cells": score.given,
                "detection_h_mean": score.detection(),
                "cell_f1": score.cell_f1(),
            });
            print(&score, object)?;
        }
        Scored::Mail { folder, choice } => {
            let score = MailScore::of(&choice.reader(common)?, &read_labels(&folder)?, &mut fail)?;
            let [right, wrong, refused] = score.shares();
            print(
                &score,
                json!({"pieces": score.pieces, "right": right, "wrong": wrong, "refused": refused}),
            )?;
        }
        Scored::Read { folder, out: Some(_), .. } if has_pages(&folder) || has_scenes(&folder) => {
            bail!(Usage("--out is for crops: `bcednet read --out` draws photographs".into()));
        }
        Scored::Read { folder, choice, .. } if has_pages(&folder) => {
            let score = PageScore::of(&choice.photo_reader(common)?, &folder, &mut fail)?;
            let object = json!({
                "pages": score.pages,
                "exact_pages": score.exact,
                "word_f1": score.word_f1(),
                "character_error_rate": score.character_error_rate(),
            });
            print(&score, object)?;
        }
        Scored::Read { folder, choice, .. } if has_scenes(&folder) => {
            let score = SceneScore::of(&choice.photo_reader(common)?, &read_scenes(&folder)?, &mut fail)?;
            let object = json!({
                "photos": score.photos,
                "true_words": score.truths,
                "given_words": score.given,
                "detection_h_mean": score.h_mean(score.found),
                "end_to_end_h_mean": score.h_mean(score.read),
            });
            print(&score, object)?;
        }
        Scored::Read { folder, choice, out } => {
            let (score, errors) = ReadScore::of(&choice.reader(common)?, &read_labels(&folder)?, &mut fail)?;
            let object = json!({
                "crops": score.crops(),
                "word_accuracy": score.word_accuracy(),
                "strict_accuracy": score.strict_accuracy(),
                "character_error_rate": score.character_error_rate(),
                "confident_share": score.confident_share(),
                "confident_accuracy": score.confident_accuracy(),
            });
            print(&score, object)?;
            out.map(|out| write_errors(&out, &errors)).transpose()?;
        }
    }
    ensure!(!failed, Reported);
    Ok(())
}

fn write_errors(out: &Path, errors: &[Misread]) -> Result<()> {
    let (mut entries, mut lines) = (Vec::new(), String::new());
    for Misread { labelled, read } in errors {
        lines += &format!(
            "{}\n",
            json!({"file": labelled.path.to_string_lossy(), "truth": labelled.text, "read": read})
        );
        if entries.len() < SHEET {
            entries.push((
                overlay::thumbnail(&picture::open(&labelled.path)?, 40, 1200),
                &*labelled.text,
                &**read,
            ));
        }
    }
    Out::at(out)?.write(
        "errors".as_ref(),
        overlay::errors(&entries),
        &[(Sidecar::Errors, Some(lines.into()))],
    )
}
