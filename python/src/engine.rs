//! A device and its threads, and the tasks that can be loaded on it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use bcednet::image::DynamicImage;
use bcednet::mail::{Country, Directory};
use bcednet::model::Model;
use bcednet::{BrailleReader, Detector, Error, MailReader, Options, PhotoReader, Reader, Segmenter};
use pyo3::prelude::*;
use serde::Serialize;

use crate::failure::Result;
use crate::fork::{ProcessLocal, usable_device};
use crate::task::Task;

#[pyclass(frozen, module = "bcednet._native")]
pub struct Engine(ProcessLocal<bcednet::Engine>);

/// The attributes of `bcednet.engine.Options` that concern reading.
#[derive(FromPyObject)]
struct ReadOptions {
    model: PathBuf,
    detector: PathBuf,
    allow: Option<String>,
    lexicon: Option<Vec<String>>,
    min_confidence: f32,
    max_side: Option<NonZeroUsize>,
}

#[derive(Serialize)]
struct Spelled {
    text: String,
    confidence: f32,
    letters: Vec<String>,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python<'_>, device: &str, threads: usize) -> Result<Self> {
        let options = Options { device: usable_device(device.into())?, threads, ..Options::default() };
        Ok(Self(ProcessLocal::new(py.detach(|| bcednet::Engine::new(options))?)))
    }

    #[getter]
    fn name(&self) -> Result<String> {
        Ok(self.0.get()?.name())
    }

    #[getter]
    fn photographs(&self) -> Result<usize> {
        Ok(self.0.get()?.photographs())
    }

    fn readers(&self, py: Python<'_>, options: ReadOptions) -> Result<(Task, Task)> {
        let engine = self.0.get()?;
        py.detach(|| {
            let mut reader = Reader::with_model(engine, Model::named_or_open(options.model)?)?;
            if let Some(characters) = &options.allow {
                reader = reader.allow(characters)?;
            }
            if let Some(entries) = &options.lexicon {
                reader = reader.lexicon(entries.iter().map(String::as_str))?;
            }
            let detector = Detector::with_model(engine, Model::named_or_open(options.detector)?)?;
            let mut photos = PhotoReader::with_parts(detector, reader);
            (photos.min_confidence, photos.max_side) = (options.min_confidence, options.max_side);
            let photos = Arc::new(photos);
            let crops = Task::of_crops(photos.clone());
            Ok((Task::of_pictures(engine, move |picture| photos.read(picture)), crops))
        })
    }

    fn braille(&self, py: Python<'_>, degrees: Option<i64>, reverse_side: bool) -> Result<Task> {
        let engine = self.0.get()?;
        let rotation = degrees.map(|degrees| degrees.to_string().parse()).transpose();
        let rotation = rotation.map_err(|cause| Error::Input(format!("rotate: {cause}")))?;
        let mut reader = py.detach(|| BrailleReader::new(engine))?;
        (reader.rotation, reader.reverse_side) = (rotation, reverse_side);
        Ok(Task::of_pictures(engine, move |picture| reader.read(picture)))
    }

    fn mail(
        &self,
        py: Python<'_>,
        country: Option<&str>,
        directory: Option<PathBuf>,
        min_confidence: Option<f32>,
    ) -> Result<Task> {
        let engine = self.0.get()?;
        // The first look-up fills the table of countries. Under the GIL, no fork can leave that half done.
        Country::named("US")?;
        let country = country.map(Country::named).transpose()?;
        py.detach(|| {
            let mut reader = MailReader::new(engine)?;
            (reader.country, reader.directory) = (country, directory.map(Directory::open).transpose()?);
            reader.min_confidence = min_confidence.unwrap_or(MailReader::MIN_CONFIDENCE);
            Ok(Task::of_pictures(engine, move |picture| reader.read(picture)))
        })
    }

    fn segmenter(&self, py: Python<'_>) -> Result<Task> {
        let engine = self.0.get()?;
        let segmenter = py.detach(|| Segmenter::new(engine))?;
        Ok(Task::of_pictures(engine, move |crop| segment(&segmenter, crop)))
    }
}

fn segment(segmenter: &Segmenter, crop: &DynamicImage) -> bcednet::Result<Spelled> {
    let found = segmenter.segment(crop)?;
    let characters = found.map.characters(segmenter.network().model().alphabet());
    let row = |row: &[Option<char>]| row.iter().map(|character| character.unwrap_or(' ')).collect();
    let letters = characters.chunks(found.map.size.width).map(row).collect();
    Ok(Spelled { text: found.text, confidence: found.confidence, letters })
}
