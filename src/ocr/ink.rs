//! Where the words of a line lie exactly. The reader knows roughly, and the gaps in the ink say the rest.

use std::ops::Range;

use image::GrayImage;

use crate::geometry::Size;
use crate::picture;

/// In heights of the line: how far a word's end may be from where the reader has it.
const SLACK: f32 = 0.45;
/// In heights: how far ink may reach beyond the line's band, and the least height of a word's box.
const OVERSHOOT: f32 = 0.08;
const LEAST_HEIGHT: f32 = 0.5;
/// A row with more than this share of ink is a rule, and one with less than this share of a word's fullest is blank.
const RULE: f32 = 0.9;
const STRAY: f32 = 0.06;

/// Which pixels of a line's picture are ink.
pub struct Ink {
    width: usize,
    /// The rows of the line's band.
    band: Range<f32>,
    /// The rows that a word may reach.
    rows: Range<usize>,
    pixels: Vec<bool>,
    /// For each column, whether it has none.
    blank: Vec<bool>,
}

impl Ink {
    pub fn new(line: &GrayImage, band: Range<f32>) -> Self {
        let (Size { height, width }, overshoot) = (Size::of(line), OVERSHOOT * (band.end - band.start));
        let rows =
            (band.start - overshoot).round() as usize..height.min((band.end + overshoot).round() as usize);
        let (level, is_light) = (picture::otsu_level(line), picture::is_light_on_dark(line));
        let pixels = Vec::from_iter(line.iter().map(|&pixel| (pixel > level) == is_light));
        let mut blank = vec![true; width];
        for row in pixels.chunks(width).take(band.end as usize).skip(band.start.ceil() as usize) {
            if (row.iter().filter(|&&ink| ink).count() as f32) < RULE * width as f32 {
                blank.iter_mut().zip(row).for_each(|(blank, &ink)| *blank &= !ink);
            }
        }
        Self { width, band, rows, pixels, blank }
    }

    /// The blank columns between a word that ends near `end` and one that starts near `start`.
    fn gap(&self, end: f32, start: f32) -> Option<Range<usize>> {
        let slack = SLACK * (self.band.end - self.band.start);
        let near = (end - slack) as usize..self.width.min((start + slack) as usize);
        let blank = Vec::from_iter(near.filter(|&x| self.blank[x]));
        let widest = blank.chunk_by(|a, b| a + 1 == *b).max_by_key(|run| run.len())?;
        Some(widest[0]..widest[widest.len() - 1] + 1)
    }

    /// The left, top, right and bottom of words that lie roughly in these `spans`, of a line that lies in `whole`.
    pub fn boxes(&self, mut spans: Vec<Range<f32>>, whole: Range<f32>) -> Vec<[f32; 4]> {
        let height = self.band.end - self.band.start;
        let is_near = |a: f32, b: f32| (a - b).abs() < 2.0 * SLACK * height;
        // The detector knows a line's ends better than the reader does.
        if let Some(first) = spans.first_mut().filter(|first| is_near(first.start, whole.start)) {
            first.start = whole.start.min(first.end - 1.0);
        }
        if let Some(last) = spans.last_mut().filter(|last| is_near(last.end, whole.end)) {
            last.end = whole.end.max(last.start + 1.0);
        }
        for at in 1..spans.len() {
            let (before, after) = (spans[at - 1].clone(), spans[at].clone());
            let Some(gap) = self.gap(before.end, after.start) else { continue };
            let (end, start) = (gap.start as f32, gap.end as f32);
            if end > before.start && is_near(end, before.end) {
                spans[at - 1].end = end;
            }
            if start < after.end && is_near(start, after.start) {
                spans[at].start = start;
            }
        }
        spans.into_iter().map(|span| self.tightened(span)).collect()
    }

    fn tightened(&self, span: Range<f32>) -> [f32; 4] {
        let mut inked =
            (span.start as usize..self.width.min(span.end.ceil() as usize)).filter(|&x| !self.blank[x]);
        let Some(left) = inked.next() else { return [span.start, self.band.start, span.end, self.band.end] };
        let right = inked.next_back().unwrap_or(left) + 1;
        let count =
            |y: usize| self.pixels[y * self.width..][left..right].iter().filter(|&&ink| ink).count() as f32;
        let least = STRAY * self.rows.clone().map(count).fold(0.0, f32::max);
        let mut rows = self.rows.clone().filter(|&y| count(y) > least);
        let top = rows.next().unwrap_or(self.rows.start);
        let (top, bottom) = (top as f32, rows.next_back().unwrap_or(top) as f32 + 1.0);
        // A dot or a dash grows towards the middle of the line.
        let (middle, half) =
            ((self.band.start + self.band.end) / 2.0, LEAST_HEIGHT * (self.band.end - self.band.start) / 2.0);
        let (top, bottom) = if bottom - top < 2.0 * half {
            (top.min(middle - half), bottom.max(middle + half))
        } else {
            (top, bottom)
        };
        [left as f32, top, right as f32, bottom]
    }
}

#[cfg(test)]
mod tests {
    use image::Luma;

    use super::*;

    #[test]
    fn rough_spans_become_the_boxes_of_the_ink_in_either_polarity() {
        let words = [[8, 4, 50, 23], [62, 10, 90, 28]];
        for (paper, ink) in [(230, 40), (20, 200)] {
            let is_ink = |x, y| {
                words.iter().any(|&[a, b, c, d]| (a..c).contains(&x) && (b..d).contains(&y) && x % 3 != 0)
            };
            let line = GrayImage::from_fn(112, 32, |x, y| Luma([if is_ink(x, y) { ink } else { paper }]));
            let boxes = Ink::new(&line, 4.0..28.0).boxes(vec![13.0..56.0, 57.0..84.0], 6.0..93.0);
            assert_eq!(boxes, words.map(|sides| sides.map(|at| at as f32)));
        }
    }
}
