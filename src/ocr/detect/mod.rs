//! Finding lines: the detector runs on the levels of a picture's pyramid, and on the finest only where it is needed.

mod detection;
mod merge;
pub mod output;
mod trace;
mod words;

use std::sync::{Mutex, PoisonError};

pub use detection::Detection;
pub(super) use detection::{ELONGATED, main_axis, turn_tall};
use image::GrayImage;
use rayon::prelude::*;
use trace::{Pixel, Trace};
use words::Cores;
pub use words::REGION_LABELS;
#[cfg(feature = "synth")]
pub(crate) use words::RIM;
pub(crate) use words::line_boxes;

use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras, Network};
use crate::error::Result;
use crate::geometry::{Boxes, Quad, Size};
use crate::picture::{self, Pyramid};
use crate::task::{self, Cells, ClassMap, MapRow, Tiled};

/// In grey levels: a cell with less contrast is blank.
const LEAST_CONTRAST: f32 = 10.0;
/// A pixel calls for a finer level if its logit for small text is above this.
const FINER_LOGIT: f32 = -0.5;
/// In pixels of the finer level: how far round the caller that is searched.
const FINER_REACH: f32 = 12.0;
/// A line that is traced with this certainty, and is this many pixels high, needs no finer level.
const TRACED_CERTAINTY: f32 = 0.85;
const TRACED_HEIGHT: f32 = 9.5;
/// A picture of up to this many pixels is searched whole, since little could be saved.
const SMALL_PICTURE: usize = 100_000;

/// Finds lines of text, from 7 pixels high to the whole picture, at any angle, straight or curved.
#[derive(Debug)]
pub struct Detector {
    tiled: Tiled,
}

/// What the network makes of one level.
struct Level {
    traces: Vec<Trace>,
    /// The pixels of the next finer level near which it sees small text.
    calls: Vec<[usize; 2]>,
}

impl Level {
    /// The calls that do not come from a line which this level has traced well enough.
    fn unanswered_calls(&self) -> impl Iterator<Item = [usize; 2]> {
        let mut traced = Boxes::default();
        for Trace { ribbon, certainty, .. } in &self.traces {
            if *certainty > TRACED_CERTAINTY && ribbon.height() > TRACED_HEIGHT {
                let finer = ribbon.map(|point| 2.0 * point);
                finer
                    .quads()
                    .for_each(|quad| traced.insert(quad.grown(0.7 * quad.height(), 0.5 * quad.height())));
            }
        }
        self.calls.iter().copied().filter(move |pixel| {
            let point = pixel.map(|at| at as f32);
            !traced.any(Quad([point; 4]), |_, line| line.contains(point))
        })
    }
}

impl Detector {
    /// With the embedded model, `detector`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("detector")?)
    }

    /// With any trained detector. The boxes of one that finds words are linked into lines.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        let head = if model.head() == Head::WordRegions { Head::WordRegions } else { Head::TextLines };
        task::load(engine, model, head).map(Self::with_network)
    }

    pub(crate) fn with_network(network: Network) -> Self {
        Self { tiled: Tiled::new(network) }
    }

    /// The lines in a picture, surest first. A wide gap, a rule or a gutter ends one.
    pub fn detect(&self, picture: &Pyramid) -> Result<Vec<Detection>> {
        self.detect_from(picture, 0)
    }

    /// The same without the levels before `first`, and so without small text.
    pub(crate) fn detect_from(&self, picture: &Pyramid, first: usize) -> Result<Vec<Detection>> {
        let levels = &picture.levels()[first..];
        let scales = (first..).map(|level| (1 << level) as f32);
        if self.tiled.network.model().head() == Head::WordRegions {
            let mut cores = Cores::default();
            for (scale, map) in scales.zip(self.each(levels, |level| self.word_map(level))?) {
                cores.add(map, scale * self.tiled.stride as f32);
            }
            return Ok(cores.lines());
        }
        let (finest, size) = (&levels[0], Size::of(&levels[0]));
        let is_whole = levels.len() == 1 || size.area() <= SMALL_PICTURE;
        let search = |level: &GrayImage| self.search(level, &Cells::inked(level, LEAST_CONTRAST as u8));
        let mut found = self.each(&levels[usize::from(!is_whole)..], search)?;
        if !is_whole {
            let mut cells = Cells::none(size);
            found[0].unanswered_calls().for_each(|pixel| cells.add(pixel, FINER_REACH as usize));
            found.insert(0, self.search(finest, &cells)?);
        }
        Ok(merge::merge(scales.zip(found.into_iter().map(|level| level.traces)).collect()))
    }

    fn each<T: Send>(
        &self,
        levels: &[GrayImage],
        work: impl Fn(&GrayImage) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.tiled
            .network
            .engine()
            .threads()
            .install(|| levels.par_iter().with_max_len(1).map(&work).collect())
    }

    fn map_size(&self, level: &GrayImage) -> Size {
        let (Size { height, width }, stride) = (Size::of(level), self.tiled.stride);
        Size { height: height.div_ceil(stride), width: width.div_ceil(stride) }
    }

    /// Lines are traced over the whole level, so that one across a seam is whole.
    fn search(&self, level: &GrayImage, cells: &Cells) -> Result<Level> {
        let (stride, extras) = (self.tiled.stride, Extras { logits: true, ..Extras::default() });
        let cut = |part| picture::crop(level, part);
        let tiles = self.tiled.run_in(Size::of(level), cells, cut, extras, |output, rows| {
            let (mut cores, mut calls) = (Vec::new(), Vec::new());
            for MapRow { x, y, pixels } in rows {
                for (x, outputs) in (x..).zip(&output.logits.as_chunks::<{ output::COUNT }>().0[pixels]) {
                    cores.extend(Pixel::new(outputs, [x, y], stride as f32));
                    if outputs[output::FINER] > FINER_LOGIT {
                        calls.push([x, y].map(|at| (2 * at + 1) * stride));
                    }
                }
            }
            (cores, calls)
        })?;
        let (cores, calls): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();
        Ok(Level {
            traces: trace::trace(cores.concat(), self.map_size(level), stride as f32),
            calls: calls.concat(),
        })
    }

    /// A word detector's classes for a whole level.
    fn word_map(&self, level: &GrayImage) -> Result<ClassMap> {
        let size = self.map_size(level);
        let map = Mutex::new(bytemuck::zeroed_vec(size.area()));
        self.tiled.run(
            Size::of(level),
            |part| picture::crop(level, part),
            Extras::default(),
            |output, rows| {
                let mut map = map.lock().unwrap_or_else(PoisonError::into_inner);
                for MapRow { x, y, pixels } in rows {
                    map[y * size.width + x..][..pixels.len()].copy_from_slice(&output.predictions[pixels]);
                }
            },
        )?;
        Ok(ClassMap { size, pixels: map.into_inner().unwrap_or_else(PoisonError::into_inner) })
    }
}
