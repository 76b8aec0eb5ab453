//! Running a network over a picture of any size, tile by tile.

use std::ops::Range;

use image::GrayImage;
use rayon::prelude::*;

use super::cells::{CELL, Cells};
use crate::engine::{Extras, Network, Output};
use crate::error::Result;
use crate::geometry::{Rectangle, Size};

/// The most pixels along a tile's own part, and what it sees of its neighbours' on each side.
const TILE: usize = 768;
const MARGIN: usize = 64;

/// A network that gives a map of a scene.
#[derive(Debug)]
pub(crate) struct Tiled {
    pub network: Network,
    /// The side of a map's pixel in the input.
    pub stride: usize,
    /// The sides of an input are multiples of this.
    multiple: usize,
}

/// One row of a tile's own part.
pub(crate) struct MapRow {
    /// Where it starts in the whole map.
    pub x: usize,
    pub y: usize,
    /// Its pixels in the tile's output.
    pub pixels: Range<usize>,
}

/// A tile along one axis: its own part, and all that it sees.
#[derive(Clone)]
struct Span {
    kept: Range<usize>,
    seen: Range<usize>,
}

impl Tiled {
    pub fn new(network: Network) -> Self {
        let graph = network.model().graph();
        let shrink = |size: Size| (graph.input().height / size.height).max(graph.input().width / size.width);
        let multiple = graph.nodes().iter().map(|node| shrink(node.output.size)).fold(1, usize::max);
        Self { stride: shrink(graph.output().size), multiple, network }
    }

    /// What `take` makes of each tile of a picture of this size, whose parts `cut` gives.
    pub fn run<T: Send>(
        &self,
        whole: Size,
        cut: impl Fn(Rectangle) -> GrayImage + Sync,
        extras: Extras,
        take: impl Fn(&Output, &mut dyn Iterator<Item = MapRow>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let tiles = self
            .spans(whole.height)
            .flat_map(|rows| self.spans(whole.width).map(move |columns| [rows.clone(), columns]));
        self.run_tiles(tiles.collect(), cut, extras, take)
    }

    /// The same for tiles that cover only the wanted `cells`, and see a cell beyond them.
    pub fn run_in<T: Send>(
        &self,
        whole: Size,
        cells: &Cells,
        cut: impl Fn(Rectangle) -> GrayImage + Sync,
        extras: Extras,
        take: impl Fn(&Output, &mut dyn Iterator<Item = MapRow>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let pieces = |length: usize| {
            let count = length.div_ceil(CELL);
            let step = count.div_ceil(length.div_ceil(TILE).max(1)).max(1);
            (0..count).step_by(step).map(move |start| start..count.min(start + step))
        };
        let span = |cells: Range<usize>, length: usize| Span {
            kept: CELL * cells.start..length.min(CELL * cells.end),
            seen: CELL * cells.start.saturating_sub(1)..length.min(CELL * (cells.end + 1)),
        };
        let parts = pieces(whole.height).flat_map(|rows| {
            pieces(whole.width).flat_map(move |columns| cells.cover([rows.clone(), columns]))
        });
        let tiles = parts.map(|[rows, columns]| [span(rows, whole.height), span(columns, whole.width)]);
        self.run_tiles(tiles.collect(), cut, extras, take)
    }

    fn run_tiles<T: Send>(
        &self,
        tiles: Vec<[Span; 2]>,
        cut: impl Fn(Rectangle) -> GrayImage + Sync,
        extras: Extras,
        take: impl Fn(&Output, &mut dyn Iterator<Item = MapRow>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let run = |[down, across]: [Span; 2]| {
            let (Span { kept: rows, seen: seen_rows }, Span { kept: columns, seen: seen_columns }) =
                (down, across);
            let (left, top, stride) = (seen_columns.start, seen_rows.start, self.stride);
            let size = Size { height: seen_rows.len(), width: seen_columns.len() };
            let levels = self.network.model().preprocessing().apply(&cut(Rectangle { left, top, size }));
            let [height, width] = [size.height, size.width].map(|seen| seen.next_multiple_of(self.multiple));
            let mut input = vec![0; height * width];
            for (row, levels) in input.chunks_mut(width).zip(levels.chunks(size.width)) {
                row[..levels.len()].copy_from_slice(levels);
            }
            let row = |y: usize| {
                let first = ((y - top) / stride * width + columns.start - left) / stride;
                MapRow {
                    x: columns.start / stride,
                    y: y / stride,
                    pixels: first..first + columns.len().div_ceil(stride),
                }
            };
            Ok(take(
                &self.network.run(&input, Size { height, width }, extras)?,
                &mut rows.step_by(stride).map(row),
            ))
        };
        self.network.engine().threads().install(|| tiles.into_par_iter().with_max_len(1).map(run).collect())
    }

    /// Along a side of this length, each tile's span.
    fn spans(&self, length: usize) -> impl Iterator<Item = Span> {
        let count = length.saturating_sub(MARGIN).div_ceil(TILE).max(1);
        let [step, margin] =
            [length.div_ceil(count).max(1), MARGIN].map(|side| side.next_multiple_of(self.multiple));
        (0..length).step_by(step).map(move |start| Span {
            kept: start..length.min(start + step),
            seen: start.saturating_sub(margin)..length.min(start + step + margin),
        })
    }
}
