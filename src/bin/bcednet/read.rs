//! `bcednet read`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::geometry::Size;
use bcednet::image::{DynamicImage, RgbImage};
use bcednet::model::Model;
use bcednet::picture::overlay;
use bcednet::{Line, Reader, Reading, stream};

use crate::inputs::Inputs;
use crate::out::{Out, written};
use crate::report::{Printed, Report};
use crate::{Common, Usage};

#[derive(clap::Args)]
pub struct Args {
    /// Each picture is one word or line
    #[arg(long)]
    crop: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
pub struct Choice {
    /// The recogniser: an embedded model or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "reader")]
    model: PathBuf,
    /// Read only these characters; include a space to keep spaces
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    allow: Option<String>,
    /// Read only the entries of this file, one a line
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
}

impl Choice {
    pub fn reader(&self, common: &Common) -> Result<Reader> {
        let model = Model::named_or_open(&self.model)?;
        let mut reader = Reader::with_model(&common.engine()?, model)?;
        if let Some(characters) = &self.allow {
            reader = reader.allow(characters).map_err(|error| Usage(format!("--allow: {error}")))?;
        }
        let Some(path) = &self.lexicon else { return Ok(reader) };
        let listed = || -> Result<_> {
            Ok(reader
                .lexicon(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}').split(['\n', '\r']))?)
        };
        listed().with_context(|| path.display().to_string())
    }
}

impl Printed for Reading {
    fn text(&self) -> &str {
        &self.text
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    ensure!(
        args.crop,
        Usage("this release cannot find text in a whole picture: crop each line, and pass --crop".into())
    );
    let reader = args.choice.reader(common)?;
    let (mut out, mut report) = (Out::new(&args.inputs)?, Report::new(&args.inputs, common)?);
    let draws = out.is_some();
    let prepare =
        |crop: DynamicImage| Ok((reader.prepare(&crop)?, draws.then(|| overlay::thumbnail(&crop, 64, 2048))));
    let run = |batch: &[&(Line, _)]| reader.run(&Vec::from_iter(batch.iter().map(|(line, _)| line)));
    let mut finish = |path: &Path, ((_, thumbnail), reading): ((_, Option<RgbImage>), Reading)| {
        if let Some((out, thumbnail)) = out.as_mut().zip(thumbnail) {
            let ([path], size) =
                (out.paths(path, [".png"]), Size { height: reading.height, width: reading.width });
            let words = reading.words.iter().map(|word| (word.quad, word.confidence));
            written(&path, |path| overlay::boxes(&thumbnail, size, words, &reading.text).save(path))?;
        }
        Ok(reading)
    };
    stream::run(reader.network().engine(), args.inputs.stream()?, prepare, run, |batch| {
        report.print(batch, &mut finish)
    })?;
    report.finish()
}
