//! A narrow gutter may pass for a space, so lines are cut where a column's edge runs through them.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::span::{Span, median};
use crate::geometry::{Bounds, Point};

/// In heights: the narrowest gutter, how ragged a column's edge may be, and how far up and down it is followed.
const LEAST_GUTTER: f32 = 0.45;
const RAGGED: f32 = 0.25;
const REACH: f32 = 12.0;
/// An edge needs this many lines if half of them were found to start there.
const FEW_LINES: usize = 3;
/// Otherwise it needs this many, with a gap that is this much wider than the line's other spaces.
const MANY_LINES: usize = 5;
const WIDER: f32 = 1.25;

/// Each word's box, and whether it starts a span.
type Words = RTree<GeomWithData<Rectangle<Point>, bool>>;

pub fn cut<'a>(spans: &[Span<'a>]) -> Vec<Span<'a>> {
    let entries = spans.iter().flat_map(|span| span.words.iter().enumerate()).map(|(at, (_, quad))| {
        let Bounds { min, max } = quad.bounds();
        GeomWithData::new(Rectangle::from_corners(min.into(), max.into()), at == 0)
    });
    let (words, mut parts) = (RTree::bulk_load(entries.collect()), Vec::new());
    for span in spans {
        let gap = |before: &(_, crate::geometry::Quad), after: &(_, crate::geometry::Quad)| {
            after.1.bounds().min.x - before.1.bounds().max.x
        };
        let usual =
            median(span.words.array_windows().map(|[before, after]| gap(before, after))).unwrap_or(0.0);
        let is_space = |before: &_, after: &_| {
            let gap = gap(before, after);
            gap < LEAST_GUTTER * span.height
                || !is_edge(&words, span, after.1.bounds().min.x, gap > WIDER * usual)
        };
        parts.extend(span.words.chunk_by(is_space).map(|words| Span::new(words.into())));
    }
    parts
}

/// Whether the words above and below a span leave a channel left of `x`, and start right after it.
fn is_edge(words: &Words, span: &Span, x: f32, is_wide: bool) -> bool {
    let (height, y) = (span.height, span.middle);
    let within = |left: f32, right: f32, top: f32, bottom: f32| {
        let area = AABB::from_corners([x + left * height, top], [x + right * height, bottom]);
        words.locate_in_envelope_intersecting(area)
    };
    let (mut top, mut bottom) = (y - REACH * height, y + REACH * height);
    for blocker in within(-LEAST_GUTTER + 0.05, -RAGGED, top, bottom) {
        let ([_, upper], [_, lower]) = (blocker.geom().lower(), blocker.geom().upper());
        (top, bottom) =
            if upper + lower < 2.0 * y { (top.max(lower), bottom) } else { (top, bottom.min(upper)) };
    }
    let margin = ((bottom - top) / 2.0).min(0.3 * height);
    let flush = within(-RAGGED, RAGGED, top + margin, bottom - margin);
    let starts = Vec::from_iter(
        flush.filter(|word| word.geom().lower()[0] > x - RAGGED * height).map(|word| word.data),
    );
    let found = starts.iter().filter(|&&starts_span| starts_span).count();
    (starts.len() >= FEW_LINES && 2 * found >= starts.len()) || (starts.len() >= MANY_LINES && is_wide)
}
