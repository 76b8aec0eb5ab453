//! `bcednet mail`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bcednet::geometry::Size;
use bcednet::image::DynamicImage;
use bcednet::mail::{Country, Directory, Symbology};
use bcednet::model::Model;
use bcednet::{Detector, Mail, MailReader, Reader};
use serde::Serialize;

use crate::inputs::Inputs;
use crate::out::{Out, Sidecar};
use crate::read::share;
use crate::report::{Printed, Report};
use crate::{Common, overlay};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    choice: Choice,
    /// With --out, also write each postcode's routing barcode as STEM.svg
    #[arg(long, value_enum, requires = "out")]
    barcode: Option<Barcode>,
    /// IMb's tracking code: barcode identifier, service type, mailer and serial number
    #[arg(long, value_name = "20 DIGITS", value_parser = tracking, requires = "barcode", default_value = "00000000000000000000")]
    tracking: String,
    /// RM4SCC's delivery-point suffix. 9Z stands for one that is not known
    #[arg(long, value_name = "SUFFIX", value_parser = suffix, requires = "barcode", default_value = "9Z")]
    delivery_point: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Barcode {
    Imb,
    Postnet,
    Rm4scc,
}

fn tracking(text: &str) -> Result<String> {
    let digits = text.replace([' ', '-'], "");
    ensure!(
        digits.len() == 20 && Symbology::Imb.bars(&digits).is_ok(),
        "it must be 20 digits, the second of them 0 to 4"
    );
    Ok(digits)
}

fn suffix(text: &str) -> Result<String> {
    ensure!(
        matches!(text.as_bytes(), [b'1'..=b'9', letter] if letter.is_ascii_alphabetic()),
        "it must be a digit and a letter, as in 1A"
    );
    Ok(text.into())
}

#[derive(clap::Args)]
pub struct Choice {
    /// US, CA, GB, DE or IN [default: as each address shows]
    #[arg(long, value_parser = Country::named)]
    country: Option<&'static Country>,
    /// A CSV file of postcodes and towns. Other codes are refused, and the town settles doubtful digits
    #[arg(long, value_name = "FILE")]
    directory: Option<PathBuf>,
    /// Withhold a postcode that has less confidence
    #[arg(long, value_name = "0..1", value_parser = share, default_value_t = MailReader::MIN_CONFIDENCE)]
    min_confidence: f32,
    /// The recogniser for print: an embedded model or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "reader")]
    model: PathBuf,
    /// The recogniser for handwriting
    #[arg(long, value_name = "NAME|FILE", default_value = "handwriting")]
    handwriting_model: PathBuf,
    /// What finds the words
    #[arg(long, value_name = "NAME|FILE", default_value = "detector")]
    detector: PathBuf,
}

impl Choice {
    pub fn reader(&self, common: &Common) -> Result<MailReader> {
        let (directory, engine) =
            (self.directory.as_ref().map(Directory::open).transpose()?, common.engine()?);
        let [print, handwriting] = [&self.model, &self.handwriting_model]
            .map(|model| Reader::with_model(&engine, Model::named_or_open(model)?));
        let detector = Detector::with_model(&engine, Model::named_or_open(&self.detector)?)?;
        let mut reader = MailReader::with_parts(detector, print?, handwriting?);
        (reader.country, reader.directory, reader.min_confidence) =
            (self.country, directory, self.min_confidence);
        Ok(reader)
    }
}

#[derive(Serialize)]
struct Routed {
    #[serde(flatten)]
    mail: Mail,
    /// The bars, as letters.
    #[serde(skip_serializing_if = "Option::is_none")]
    barcode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_barcode: Option<String>,
}

impl Printed for Routed {
    fn text(&self) -> String {
        self.mail.postcode.clone().unwrap_or_default()
    }

    fn note(&self) -> Option<String> {
        self.mail.reason.as_ref().map(|reason| format!("ask a person: {reason}")).or(self.no_barcode.clone())
    }
}

impl Args {
    /// The barcode's kind and data, if one is wanted and the piece has a postcode; or why it can have none.
    fn routing(&self, mail: &Mail) -> Option<Result<(Symbology, String), String>> {
        let (code, country) = mail.postcode.as_ref().zip(mail.country)?;
        let (symbology, serves, data) = match self.barcode? {
            Barcode::Imb => (Symbology::Imb, "US", format!("{}{code}", self.tracking)),
            Barcode::Postnet => (Symbology::Postnet, "US", code.clone()),
            Barcode::Rm4scc => (Symbology::Rm4scc, "GB", format!("{code}{}", self.delivery_point)),
        };
        Some(if country == serves {
            Ok((symbology, data))
        } else {
            Err(format!("this barcode is for {serves} postcodes, not {country}"))
        })
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let (reader, mut out) = (args.choice.reader(common)?, Out::new(&args.inputs)?);
    let (report, draws) = (Report::new(args.inputs.are_several(), common), out.is_some());
    let read =
        |picture: DynamicImage| Ok((reader.read(&picture)?, draws.then(|| overlay::preview(&picture))));
    report.each(reader.engine(), &args.inputs, read, |path: &Path, (mail, preview): (Mail, _)| {
        let (routing, mut barcode) = (args.routing(&mail), None);
        if let Some((out, preview)) = out.as_mut().zip(preview) {
            let size = Size { height: mail.height, width: mail.width };
            let outcome = mail.postcode.clone().or(mail.reason.as_ref().map(ToString::to_string));
            let text = Vec::from_iter(
                mail.lines.iter().cloned().chain(outcome.map(|outcome| format!("> {outcome}"))),
            )
            .join("\n");
            let boxes =
                mail.quads.iter().map(|&quad| (quad, f32::from(mail.postcode.is_some()), String::new()));
            let mut svg = None;
            if let Some(Ok((symbology, data))) = &routing {
                svg = Some(symbology.svg(data)?.into_bytes());
                barcode = Some(symbology.bars(data)?);
            }
            out.write(path, overlay::boxes(&preview, size, boxes, &text), &[(Sidecar::Barcode, svg)])?;
        }
        Ok(Routed { mail, barcode, no_barcode: routing.and_then(Result::err) })
    })
}
