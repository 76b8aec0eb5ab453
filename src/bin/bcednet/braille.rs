//! `bcednet braille`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bcednet::braille::{Table, brf};
use bcednet::geometry::{Rotation, Size};
use bcednet::image::DynamicImage;
use bcednet::model::Model;
use bcednet::{Braille, BrailleReader};
use serde::Serialize;

use crate::inputs::Inputs;
use crate::out::Out;
use crate::report::{Printed, Report};
use crate::{Common, Usage, overlay};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    choice: Choice,
    /// The liblouis table that gives print text, such as ru-litbrl [default: en-ueb-g2, if it is installed]
    #[arg(long, value_name = "NAME|FILE")]
    table: Option<String>,
    /// Print only this [default: the Braille, and then its print text]
    #[arg(long, value_enum)]
    format: Option<Notation>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Notation {
    /// Unicode Braille
    Unicode,
    /// A BRF file, with a page for each picture
    Brf,
    /// Print text
    Text,
}

#[derive(clap::Args)]
pub struct Choice {
    /// An embedded model or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "braille")]
    model: PathBuf,
    /// Turn each picture this far clockwise [default: as its cells suggest]
    #[arg(long, value_name = "0|90|180|270")]
    rotate: Option<Rotation>,
    /// The pictures show the back of the text: read the dents, from the right
    #[arg(long)]
    reverse_side: bool,
}

impl Choice {
    pub fn reader(&self, common: &Common) -> Result<BrailleReader> {
        let model = Model::named_or_open(&self.model)?;
        let mut reader = BrailleReader::with_model(&common.engine()?, model)?;
        (reader.rotation, reader.reverse_side) = (self.rotate, self.reverse_side);
        Ok(reader)
    }
}

#[derive(Serialize)]
struct Translated {
    #[serde(flatten)]
    page: Braille,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip)]
    format: Option<Notation>,
}

impl Printed for Translated {
    fn text(&self) -> String {
        match (self.format, &self.text) {
            (Some(Notation::Text), Some(text)) => text.clone(),
            (None, Some(text)) if !text.is_empty() => format!("{}\n\n{text}", self.page.braille),
            _ => self.page.braille.clone(),
        }
    }

    fn document(&self, _: usize, _: &str, _: Option<[u32; 2]>) -> Option<String> {
        (self.format == Some(Notation::Brf)).then(|| brf(&self.page.braille))
    }

    fn note(&self) -> Option<String> {
        let degrees = self.page.rotation.degrees();
        let notes = [
            self.page
                .other_side_only
                .then(|| "it shows only the other side's dots: see --reverse-side".into()),
            self.page.doubtful.then(|| "most of its cells are doubtful: check them with --out".into()),
            (degrees > 0).then(|| format!("read after a clockwise turn of {degrees}°")),
        ];
        notes.into_iter().flatten().reduce(|all: String, note| format!("{all}; {note}"))
    }
}

impl Args {
    fn table(&self) -> Result<Option<Table>> {
        Ok(match (&self.table, self.format) {
            (Some(name), _) => Some(Table::open(name)?),
            (None, Some(Notation::Text)) => Some(Table::open(Table::ENGLISH)?),
            (None, Some(_)) => None,
            (None, None) => {
                Table::open(Table::ENGLISH).inspect_err(|error| log::warn!("no print text: {error}")).ok()
            }
        })
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    ensure!(!common.json || args.format.is_none(), Usage("choose one of --json and --format".into()));
    let (reader, table) = rayon::join(|| args.choice.reader(common), || args.table());
    let (reader, table, mut out) = (reader?, table?, Out::new(&args.inputs)?);
    let (report, draws) = (Report::new(args.inputs.are_several(), common), out.is_some());
    let read = |picture: DynamicImage| {
        let page = reader.read(&picture)?;
        let text = table.as_ref().map(|table| table.translate(&page.braille)).transpose()?;
        Ok((Translated { page, text, format: args.format }, draws.then(|| overlay::preview(&picture))))
    };
    // Without a table, a cell is shown as its BRF letter.
    let letter = |cell: &bcednet::Cell| {
        table.as_ref().and_then(|table| table.label(cell.cell)).unwrap_or_else(|| cell.cell.to_ascii().into())
    };
    report.each(reader.engine(), &args.inputs, read, |path: &Path, (found, preview): (Translated, _)| {
        if let Some((out, preview)) = out.as_mut().zip(preview) {
            let Braille { width, height, cells, .. } = &found.page;
            let marks = cells.iter().map(|cell| (cell.quad(), cell.confidence, letter(cell)));
            let (size, text) =
                (Size { height: *height, width: *width }, found.text.as_deref().unwrap_or_default());
            out.write(path, overlay::boxes(&preview, size, marks, text), &[])?;
        }
        Ok(found)
    })
}
