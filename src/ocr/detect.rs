//! Finding words: the detector runs on each level of a picture's pyramid.

use std::sync::{Mutex, PoisonError};

use image::GrayImage;
use rayon::prelude::*;

use super::regions::{Cores, Detection};
use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras, Network};
use crate::error::Result;
use crate::geometry::Size;
use crate::picture::{self, Pyramid};
use crate::task::{self, ClassMap, MapRow, Tiled};

/// Finds the boxes of words, from 10 pixels high to the whole picture, at any angle.
#[derive(Debug)]
pub struct Detector {
    tiled: Tiled,
}

impl Detector {
    /// With the embedded model, `detector`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("detector")?)
    }

    /// With any trained detector.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        task::load(engine, model, Head::WordRegions).map(Self::with_network)
    }

    pub(crate) fn with_network(network: Network) -> Self {
        Self { tiled: Tiled::new(network) }
    }

    /// The boxes in a picture, best first. Where levels disagree about a word, its boxes overlap.
    pub fn detect(&self, picture: &Pyramid) -> Result<Vec<Detection>> {
        self.detect_from(picture, 0)
    }

    /// The same without the levels before `first`, and so without small words.
    pub(crate) fn detect_from(&self, picture: &Pyramid, first: usize) -> Result<Vec<Detection>> {
        let levels = picture.levels()[first..].par_iter().with_max_len(1);
        let maps = || levels.map(|level| self.map(level)).collect::<Result<Vec<_>>>();
        let mut cores = Cores::default();
        for (level, map) in (first..).zip(self.tiled.network.engine().threads().install(maps)?) {
            cores.add(map, (self.tiled.stride << level) as f32);
        }
        Ok(cores.detections())
    }

    /// One map for the whole level, so that a word across a seam is one region.
    fn map(&self, level: &GrayImage) -> Result<ClassMap> {
        let (whole, stride) = (Size::of(level), self.tiled.stride);
        let size = Size { height: whole.height.div_ceil(stride), width: whole.width.div_ceil(stride) };
        let map = Mutex::new(bytemuck::zeroed_vec(size.area()));
        self.tiled.run(
            whole,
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
