//! `bcednet segment`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bcednet::geometry::Shape;
use bcednet::image::{DynamicImage, RgbImage};
use bcednet::model::Model;
use bcednet::segment::PreparedCrop;
use bcednet::{Segmentation, Segmenter, stream};
use npyz::WriterBuilder;
use serde::Serialize;

use crate::inputs::Inputs;
use crate::mark::marked_png;
use crate::out::{Out, Sidecar};
use crate::report::{Printed, Report};
use crate::{Common, overlay};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    choice: Choice,
    /// With --out, also write each pixel's probabilities as STEM.npy
    #[arg(long, requires = "out")]
    probabilities: bool,
}

#[derive(clap::Args)]
pub struct Choice {
    /// An embedded model or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "segment")]
    model: PathBuf,
}

impl Choice {
    pub fn segmenter(&self, common: &Common) -> Result<Segmenter> {
        let model = Model::named_or_open(&self.model)?;
        Ok(Segmenter::with_model(&common.engine()?, model)?)
    }
}

#[derive(Serialize)]
struct Spelled {
    text: String,
    confidence: f32,
}

impl Printed for Spelled {
    fn text(&self) -> String {
        self.text.clone()
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let mut segmenter = args.choice.segmenter(common)?;
    segmenter.probabilities = args.probabilities;
    let (mut out, mut report) = (Out::new(&args.inputs)?, Report::new(args.inputs.are_several(), common));
    let (draws, model) = (out.is_some(), segmenter.network().model());
    let prepare = |_: &_, crop: DynamicImage| {
        Ok((segmenter.prepare(&crop), draws.then(|| overlay::thumbnail(&crop, 128, 512))))
    };
    let run =
        |batch: &[&(PreparedCrop, _)]| segmenter.run(&Vec::from_iter(batch.iter().map(|(crop, _)| crop)));
    let mut finish = |path: &Path, ((_, thumbnail), found): ((_, Option<RgbImage>), Segmentation)| {
        if let Some((out, thumbnail)) = out.as_mut().zip(thumbnail) {
            let (characters, size) = (found.map.characters(model.alphabet()), found.map.size);
            let classes = marked_png(overlay::codes(&characters, size), &[])?;
            let array = args.probabilities.then(|| npy(model.graph().output(), &found.probabilities));
            let sidecars = [(Sidecar::Classes, Some(classes)), (Sidecar::Probabilities, array.transpose()?)];
            out.write(path, overlay::salience(&thumbnail, &characters, size), &sidecars)?;
        }
        Ok(Spelled { text: found.text, confidence: found.confidence })
    };
    stream::run_pages(
        segmenter.network().engine(),
        stream::CROPS,
        args.inputs.pages()?,
        prepare,
        run,
        |batch| report.print(batch, &mut finish),
    )?;
    report.finish()
}

fn npy(Shape { size, channels }: Shape, elements: &[f32]) -> std::io::Result<Vec<u8>> {
    let (shape, mut bytes) = ([size.height, size.width, channels].map(|side| side as u64), Vec::new());
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
    writer.extend(elements.iter().copied())?;
    writer.finish()?;
    Ok(bytes)
}
