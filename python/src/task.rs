//! A job of the library with its models loaded, which turns pages into JSON.

use std::num::NonZeroU32;
use std::sync::Arc;

use bcednet::PhotoReader;
use bcednet::image::DynamicImage;
use pyo3::prelude::*;
use rayon::prelude::*;
use serde::Serialize;

use crate::failure::Result;
use crate::fork::ProcessLocal;
use crate::job::{Job, Outcomes};
use crate::page::Page;

type Work = dyn Fn(&[Page]) -> Result<Outcomes> + Send + Sync;

#[pyclass(frozen, module = "bcednet._native")]
pub struct Task(ProcessLocal<(bcednet::Engine, Arc<Work>)>);

fn json(result: impl Serialize) -> String {
    serde_json::to_string(&result).expect("results have only plain keys")
}

impl Task {
    /// One that reads each page alone.
    pub fn of_pictures<T: Serialize>(
        engine: &bcednet::Engine,
        read: impl Fn(&DynamicImage) -> bcednet::Result<T> + Send + Sync + 'static,
    ) -> Self {
        let work =
            move |pages: &[Page]| Ok(pages.iter().map(|page| page.with_picture(&read).map(json)).collect());
        Self(ProcessLocal::new((engine.clone(), Arc::new(work))))
    }

    /// One that reads its pages as a batch of lines.
    pub fn of_crops(photos: Arc<PhotoReader>) -> Self {
        let engine = photos.engine().clone();
        let work = move |pages: &[Page]| {
            let reader = photos.reader();
            let lines: Vec<_> =
                pages.par_iter().map(|page| page.with_picture(|crop| reader.prepare(crop))).collect();
            let mut readings = reader.run(&Vec::from_iter(lines.iter().flatten()))?.into_iter().map(json);
            Ok(lines.into_iter().map(|line| line.map(|_| readings.next().expect("one a line"))).collect())
        };
        Self(ProcessLocal::new((engine, Arc::new(work))))
    }
}

#[pymethods]
impl Task {
    fn start(&self, pages: Vec<Page>, dpi: Option<NonZeroU32>) -> Result<Job> {
        let (engine, work) = self.0.get()?;
        let (work, pages) = (work.clone(), Vec::from_iter(pages.into_iter().map(|page| page.at_dpi(dpi))));
        Ok(Job::start(engine.threads(), pages.len(), move || work(&pages)))
    }
}
