//! `bcednet read`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::formats::{Format, Sheet};
use bcednet::geometry::Size;
use bcednet::image::{DynamicImage, RgbImage};
use bcednet::model::Model;
use bcednet::stream::Item;
use bcednet::{Detector, Engine, PhotoReader, Reader, Reading, stream};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::inputs::Inputs;
use crate::out::Out;
use crate::report::{Formatted, Report};
use crate::searchable::Searchable;
use crate::{Common, Usage, frames, is_broken_pipe, overlay};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.required_unless_present("frames")))]
pub struct Args {
    /// Each picture is one word or line: skip detection
    #[arg(long, conflicts_with_all = ["detector", "min_confidence", "max_side"])]
    crop: bool,
    /// Read a video from standard input, as `ffmpeg -i VIDEO -f yuv4mpegpipe -` writes it
    #[arg(long, conflicts_with_all = ["paths", "files_from", "out", "crop", "pages", "dpi", "pdf"])]
    frames: bool,
    /// Print what Tesseract prints, in place of text
    #[arg(long, value_parser = PossibleValuesParser::new(["tsv", "hocr"]).map(format))]
    format: Option<Format>,
    /// Also write all the pages as one searchable PDF
    #[arg(long, value_name = "FILE")]
    pdf: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    choice: Choice,
}

fn format(name: String) -> Format {
    if name == "tsv" { Format::Tsv } else { Format::Hocr }
}

#[derive(clap::Args)]
pub struct Choice {
    /// The recogniser: an embedded model or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "reader")]
    model: PathBuf,
    /// Read only these characters and ranges, such as A-F0-9; include a space to keep spaces
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    allow: Option<String>,
    /// Read only the entries of this file, one a line
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// What finds the lines: an embedded model or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "detector")]
    detector: PathBuf,
    /// Drop the words of a photograph that have less confidence; by default, only lines that are no text go
    #[arg(long, value_name = "0..1", value_parser = share, default_value_t = PhotoReader::MIN_CONFIDENCE)]
    min_confidence: f32,
    /// Scale a photograph down to this many pixels first: faster, but small text is lost
    #[arg(long, value_name = "PIXELS")]
    max_side: Option<NonZeroUsize>,
}

pub fn share(text: &str) -> Result<f32> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).context("it must be a number from 0 to 1")
}

impl Choice {
    pub fn reader(&self, common: &Common) -> Result<Reader> {
        let model = Model::named_or_open(&self.model)?;
        let mut reader = Reader::with_model(&common.engine()?, model)?;
        if let Some(characters) = &self.allow {
            reader = reader.allow(characters).map_err(|error| Usage(format!("--allow: {error}")))?;
        }
        let Some(path) = &self.lexicon else { return Ok(reader) };
        let listed = || -> Result<_> { Ok(reader.lexicon(bcednet::text::read(path)?.lines())?) };
        listed().with_context(|| path.display().to_string())
    }

    pub fn photo_reader(&self, common: &Common) -> Result<PhotoReader> {
        let reader = self.reader(common)?;
        let detector =
            Detector::with_model(reader.network().engine(), Model::named_or_open(&self.detector)?)?;
        let mut photos = PhotoReader::with_parts(detector, reader);
        (photos.min_confidence, photos.max_side) = (self.min_confidence, self.max_side);
        Ok(photos)
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    ensure!(!common.json || args.format.is_none(), Usage("choose one of --json and --format".into()));
    let pdf = args.pdf.as_ref().map(|path| Searchable::new(path, &args.inputs)).transpose()?;
    let print = |part: fn(Format) -> &'static str| {
        args.printed(write!(std::io::stdout(), "{}", args.format.map_or("", part)).map_err(Into::into))
    };
    let result = if args.crop {
        let reader = args.choice.reader(common)?;
        print(Format::header)?;
        args.stream(
            common,
            pdf,
            reader.network().engine(),
            stream::CROPS,
            |crop| reader.prepare(crop),
            |lines| reader.run(lines),
        )
    } else {
        let reader = args.choice.photo_reader(common)?;
        print(Format::header)?;
        let engine = reader.engine();
        match args.frames {
            true => frames::run(&reader, args.format, Report::new(true, common)),
            false => args.stream(
                common,
                pdf,
                engine,
                engine.photographs(),
                |photo| reader.prepare(photo),
                |photos| reader.run(photos),
            ),
        }
    };
    print(Format::footer)?;
    result
}

/// What is kept of a picture while it is read.
struct Kept<P> {
    prepared: P,
    thumbnail: Option<RgbImage>,
    sheet: Option<Sheet>,
}

impl Args {
    /// A PDF is finished even when nothing reads the printed text any more.
    fn printed(&self, result: Result<()>) -> Result<()> {
        result.or_else(|error| if self.pdf.is_some() && is_broken_pipe(&error) { Ok(()) } else { Err(error) })
    }

    fn stream<P: Send + Sync>(
        &self,
        common: &Common,
        mut pdf: Option<Searchable>,
        engine: &Engine,
        batch: usize,
        prepare: impl Fn(&DynamicImage) -> bcednet::Result<P> + Sync,
        run: impl Fn(&[&P]) -> bcednet::Result<Vec<Reading>> + Sync,
    ) -> Result<()> {
        let (inputs, mut out) = (self.inputs.pages()?, Out::new(&self.inputs)?);
        let (mut report, draws) = (Report::new(self.inputs.are_several(), common), out.is_some());
        let prepare = |page: &_, picture: DynamicImage| {
            let small = || {
                if self.crop { overlay::thumbnail(&picture, 64, 2048) } else { overlay::preview(&picture) }
            };
            let sheet = self.pdf.as_ref().map(|_| Sheet::new(page, &picture)).transpose()?;
            Ok(Kept { prepared: prepare(&picture)?, thumbnail: draws.then(small), sheet })
        };
        let run = |batch: &[&Kept<P>]| run(&Vec::from_iter(batch.iter().map(|kept| &kept.prepared)));
        let mut finish = |path: &Path, (kept, reading): (Kept<P>, Reading)| {
            if let Some((out, thumbnail)) = out.as_mut().zip(kept.thumbnail) {
                let size = Size { height: reading.height, width: reading.width };
                let words = reading.words.iter().map(|word| (word.quad, word.confidence, String::new()));
                out.write(path, overlay::boxes(&thumbnail, size, words, &reading.text), &[])?;
            }
            Ok(Formatted { reading, format: self.format })
        };
        stream::run_pages(
            engine,
            batch,
            inputs,
            prepare,
            run,
            |mut batch: Vec<Item<(Kept<P>, Reading)>>| {
                if let Some(pdf) = &mut pdf {
                    for (origin, result) in &mut batch {
                        let read = result
                            .as_mut()
                            .ok()
                            .and_then(|(kept, reading)| Some((kept.sheet.take()?, &*reading)));
                        pdf.add(origin, read)?;
                    }
                }
                self.printed(report.print(batch, &mut finish))
            },
        )?;
        pdf.map(Searchable::finish).transpose()?;
        report.finish()
    }
}
