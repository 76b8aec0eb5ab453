//! A region's spans as rows, and its rows as paragraphs and blocks.

use super::span::{Span, median};
use crate::geometry::{are_parallel, resolve_links};

/// In heights: how far the middles of a row's neighbours may differ, and how far they may overlap.
const ROW_TOLERANCE: f32 = 0.55;
const MAX_OVERLAP: f32 = 0.6;
/// A step up or down costs as much as this many to the right.
const STEP_COST: f32 = 12.0;
/// A span this many times as high as another is not of its row.
const MAX_HEIGHT_RATIO: f32 = 3.0;
/// In usual pitches: a longer step down starts a paragraph, or a block.
const PARAGRAPH_PITCH: f32 = 1.35;
const BLOCK_PITCH: f32 = 2.4;
/// In heights: the longest pitch that counts as usual.
const MAX_PITCH: f32 = 2.6;
/// A row whose type is larger or smaller by this factor starts a block.
const OTHER_TYPE: f32 = 1.7;
/// In heights: how far a paragraph's first line is indented.
const INDENTS: std::ops::Range<f32> = 0.7..5.0;

/// What a row starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Line,
    Paragraph,
    Block,
}

/// The rows of `spans`, which come top first, each as one span.
pub fn rows<'a>(spans: &[Span<'a>]) -> Vec<Span<'a>> {
    let mut links = Vec::new();
    for (at, span) in spans.iter().enumerate() {
        let near =
            (at + 1..spans.len()).take_while(|&other| spans[other].middle < span.middle + 2.0 * span.height);
        for other in near {
            let (from, to) = if span.left <= spans[other].left { (at, other) } else { (other, at) };
            let (left, right) = (&spans[from], &spans[to]);
            let (low, high) = (left.height.min(right.height), left.height.max(right.height));
            let (step, gap) = ((right.middle - left.middle).abs(), right.left - left.right);
            let is_beside = step < ROW_TOLERANCE * (low + high) / 2.0 && gap > -MAX_OVERLAP * low;
            if is_beside && high < MAX_HEIGHT_RATIO * low && are_parallel(left.angle, right.angle) {
                links.push((gap + STEP_COST * step, from, to));
            }
        }
    }
    let row = |chain: Vec<usize>| {
        let cells = || chain.iter().map(|&at| &spans[at]);
        Span {
            words: cells().flat_map(|cell| cell.words.iter().copied()).collect(),
            right: cells().map(|cell| cell.right).fold(f32::MIN, f32::max),
            middle: cells().map(|cell| cell.middle).sum::<f32>() / chain.len() as f32,
            height: cells().map(|cell| cell.height).fold(0.0, f32::max),
            ..spans[chain[0]]
        }
    };
    let mut rows = Vec::from_iter(resolve_links(links, spans.len()).into_iter().map(row));
    rows.sort_by(|a, b| a.middle.total_cmp(&b.middle));
    rows
}

/// What each of a region's rows starts.
pub fn starts(rows: &[Span]) -> Vec<Start> {
    let height = median(rows.iter().map(|row| row.height)).unwrap_or(0.0);
    let pitches = rows.array_windows().map(|[above, row]| row.middle - above.middle);
    let usual = median(pitches).unwrap_or(0.0).min(MAX_PITCH * height);
    let start = |at: usize| {
        let Some(above) = at.checked_sub(1).map(|at| &rows[at]) else { return Start::Block };
        let (row, below) = (&rows[at], rows.get(at + 1));
        let pitch = (row.middle - above.middle) / usual.max((row.height + above.height) / 2.0);
        let is_indented_from = |other: &Span| INDENTS.contains(&((row.left - other.left) / row.height));
        // A centred line is indented too, but at both ends.
        let is_first =
            below.is_some_and(|below| is_indented_from(below) && below.right < row.right + 2.0 * row.height);
        if pitch > BLOCK_PITCH || (row.height / above.height).ln().abs() > OTHER_TYPE.ln() {
            Start::Block
        } else if pitch > PARAGRAPH_PITCH || (is_first && is_indented_from(above)) {
            Start::Paragraph
        } else {
            Start::Line
        }
    };
    (0..rows.len()).map(start).collect()
}
