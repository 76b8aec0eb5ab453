//! Finding words: the detector runs on each level of a picture's pyramid, tile by tile.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use image::{GrayImage, imageops};
use rayon::prelude::*;

use crate::decode::{ClassMap, Cores, Detection};
use crate::engine::{Engine, Network};
use crate::error::Result;
use crate::geometry::Size;
use crate::model::{Model, Task};
use crate::picture::{self, Pyramid};
use crate::plan::Extras;

/// The most pixels along a tile's own part, and what it sees of its neighbours' on each side.
const TILE: usize = 768;
const MARGIN: usize = 64;

/// Finds the boxes of words, from 10 pixels high to the whole picture, at any angle.
pub struct Detector {
    network: Network,
    /// The side of a map's pixel in the input.
    stride: usize,
    /// The sides of an input are multiples of this.
    multiple: usize,
}

impl Detector {
    /// With the embedded model, `detector`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("detector")?)
    }

    /// With any trained detector.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        let graph = model.graph();
        let shrink = |size: Size| (graph.input().height / size.height).max(graph.input().width / size.width);
        let multiple = graph.nodes().iter().map(|node| shrink(node.output.size)).fold(1, usize::max);
        Ok(Self {
            stride: shrink(graph.output().size),
            multiple,
            network: super::load(engine, model, Task::Detect)?,
        })
    }

    /// The boxes in a picture, best first. Where levels disagree about a word, its boxes overlap.
    pub fn detect(&self, picture: &Pyramid) -> Result<Vec<Detection>> {
        let maps = || {
            picture
                .levels()
                .par_iter()
                .with_max_len(1)
                .map(|level| self.map(level))
                .collect::<Result<Vec<_>>>()
        };
        let mut cores = Cores::default();
        for (level, map) in self.network.engine().threads().install(maps)?.into_iter().enumerate() {
            cores.add(map, (self.stride << level) as f32);
        }
        Ok(cores.detections())
    }

    /// One map for the whole level, so that a word across a seam is one region.
    fn map(&self, level: &GrayImage) -> Result<ClassMap> {
        let (whole, stride) = (Size::of(level), self.stride);
        let size = Size { height: whole.height.div_ceil(stride), width: whole.width.div_ceil(stride) };
        let pixels = Mutex::new(bytemuck::zeroed_vec(size.area()));
        let tiles = self
            .spans(whole.height)
            .flat_map(|rows| self.spans(whole.width).map(move |columns| (rows.clone(), columns)));
        Vec::from_iter(tiles).into_par_iter().with_max_len(1).try_for_each(
            |((rows, seen_rows), (columns, seen_columns))| {
                let [left, top, width, height] =
                    [seen_columns.start, seen_rows.start, seen_columns.len(), seen_rows.len()]
                        .map(|at| at as u32);
                let levels = picture::standardise_locally(
                    &imageops::crop_imm(level, left, top, width, height).to_image(),
                );
                let [height, width] =
                    [&seen_rows, &seen_columns].map(|seen| seen.len().next_multiple_of(self.multiple));
                let mut input = vec![0; height * width];
                for (row, levels) in input.chunks_mut(width).zip(levels.chunks(seen_columns.len())) {
                    row[..levels.len()].copy_from_slice(levels);
                }
                let verdicts = self.network.run(&input, Size { height, width }, Extras::default())?.verdicts;
                let mut pixels = pixels.lock().unwrap_or_else(PoisonError::into_inner);
                let count = columns.len().div_ceil(stride);
                for y in rows.step_by(stride) {
                    let from = ((y - seen_rows.start) / stride * width + columns.start - seen_columns.start)
                        / stride;
                    pixels[y / stride * size.width + columns.start / stride..][..count]
                        .copy_from_slice(&verdicts[from..][..count]);
                }
                Ok::<_, crate::Error>(())
            },
        )?;
        Ok(ClassMap { size, pixels: pixels.into_inner().unwrap_or_else(PoisonError::into_inner) })
    }

    /// Along a side of this length, each tile's own part, and all that it sees.
    fn spans(&self, length: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let count = length.saturating_sub(MARGIN).div_ceil(TILE).max(1);
        let [step, margin] =
            [length.div_ceil(count).max(1), MARGIN].map(|side| side.next_multiple_of(self.multiple));
        (0..length).step_by(step).map(move |start| {
            (start..length.min(start + step), start.saturating_sub(margin)..length.min(start + step + margin))
        })
    }
}
