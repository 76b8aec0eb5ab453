//! The parts of a picture that a network need look at, as cells of a coarse grid.

use std::ops::Range;

use image::GrayImage;

use crate::geometry::Size;

/// The side of a cell, in pixels.
pub const CELL: usize = 32;
/// In cells: what a part costs along each side beyond its own length, since it sees a margin too.
const OVERHEAD: usize = 2;

/// Rows and columns of cells.
pub type Part = [Range<usize>; 2];

/// Whether each cell is wanted.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    size: Size,
    wanted: Vec<bool>,
}

impl Cells {
    /// None of the cells of a picture of this size.
    pub fn none(picture: Size) -> Self {
        let size = Size { height: picture.height.div_ceil(CELL), width: picture.width.div_ceil(CELL) };
        Self { size, wanted: vec![false; size.area()] }
    }

    /// Those whose grey levels span at least `contrast`.
    pub fn inked(picture: &GrayImage, contrast: u8) -> Self {
        let (mut cells, width) = (Self::none(Size::of(picture)), picture.width() as usize);
        if picture.is_empty() {
            return cells;
        }
        for (wanted, band) in cells.wanted.chunks_mut(cells.size.width).zip(picture.chunks(CELL * width)) {
            let (mut lows, mut highs) = (vec![u8::MAX; width], vec![0; width]);
            for row in band.chunks(width) {
                lows.iter_mut().zip(row).for_each(|(low, &level)| *low = level.min(*low));
                highs.iter_mut().zip(row).for_each(|(high, &level)| *high = level.max(*high));
            }
            for ((wanted, lows), highs) in wanted.iter_mut().zip(lows.chunks(CELL)).zip(highs.chunks(CELL)) {
                *wanted = highs
                    .iter()
                    .max()
                    .zip(lows.iter().min())
                    .is_some_and(|(high, low)| high - low >= contrast);
            }
        }
        cells
    }

    /// Adds those within `reach` of a pixel.
    pub fn add(&mut self, [x, y]: [usize; 2], reach: usize) {
        let near =
            |at: usize, count: usize| at.saturating_sub(reach) / CELL..count.min((at + reach) / CELL + 1);
        for row in near(y, self.size.height) {
            near(x, self.size.width).for_each(|column| self.wanted[row * self.size.width + column] = true);
        }
    }

    /// The least part that has all the wanted cells of this one.
    fn trimmed(&self, [rows, columns]: Part) -> Option<Part> {
        let mut found: Option<Part> = None;
        for row in rows {
            let cells = &self.wanted[row * self.size.width..][columns.clone()];
            let ends = cells.iter().position(|&cell| cell).zip(cells.iter().rposition(|&cell| cell));
            let Some((first, last)) = ends.map(|(a, b)| (columns.start + a, columns.start + b)) else {
                continue;
            };
            let [down, across] = found.unwrap_or([row..row, first..last]);
            found = Some([down.start..row + 1, across.start.min(first)..across.end.max(last + 1)]);
        }
        found
    }

    /// Parts of a part that have all its wanted cells, and few others. It is cut in two while that saves work.
    pub(super) fn cover(&self, part: Part) -> Vec<Part> {
        let Some(part) = self.trimmed(part) else { return Vec::new() };
        let cost = |[rows, columns]: Part| (rows.len() + OVERHEAD) * (columns.len() + OVERHEAD);
        let halves = |axis: usize, at: usize| {
            let [mut first, mut second] = [part.clone(), part.clone()];
            (first[axis].end, second[axis].start) = (at, at);
            [first, second]
        };
        let cuts = (0..2).flat_map(|axis| part[axis].clone().skip(1).map(move |at| halves(axis, at)));
        let total =
            |halves: &[Part; 2]| halves.iter().filter_map(|half| self.trimmed(half.clone())).map(cost).sum();
        let best = cuts.map(|halves| (total(&halves), halves)).min_by_key(|&(total, _): &(usize, _)| total);
        match best.filter(|(total, _)| *total < cost(part.clone())) {
            Some((_, halves)) => halves.into_iter().flat_map(|half| self.cover(half)).collect(),
            None => vec![part],
        }
    }
}

#[cfg(test)]
mod tests {
    use image::Luma;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(0),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn each_inked_pixel_is_in_exactly_one_part(specks in prop::collection::vec((0..500u32, 0..300u32), 0..12)) {
            let mut picture = GrayImage::from_pixel(500, 300, Luma([200]));
            specks.iter().for_each(|&at| picture[at] = Luma([190]));
            let parts = Cells::inked(&picture, 10).cover([0..10, 0..16]);
            for (x, y) in specks {
                let holds = |[rows, columns]: &&Part| {
                    rows.contains(&(y as usize / CELL)) && columns.contains(&(x as usize / CELL))
                };
                prop_assert_eq!(parts.iter().filter(holds).count(), 1);
            }
            prop_assert!(Cells::inked(&picture, 11).cover([0..10, 0..16]).is_empty());
        }
    }

    #[test]
    fn far_corners_are_covered_apart() {
        let mut cells = Cells::none(Size::square(20 * CELL));
        [[5, 5], [630, 600]].into_iter().for_each(|pixel| cells.add(pixel, 0));
        assert_eq!(cells.cover([0..20, 0..20]), [[0..1, 0..1], [18..19, 19..20]]);
    }
}
