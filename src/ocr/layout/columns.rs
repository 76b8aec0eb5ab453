//! Columns: where prose stands beside prose, each side is read in turn. Anything else is read across.

use std::ops::Range;

use super::span::{Span, median};

/// In heights: the farthest that a line lies below the one before it in a stack.
const MAX_PITCH: f32 = 2.4;
/// Lines of a stack differ in height by less than this factor.
const LIKE_HEIGHT: f32 = 1.7;
/// Prose has this many lines, which mostly have this many characters, and this share of letters.
const PROSE_LINES: usize = 3;
const PROSE_CHARACTERS: f32 = 12.0;
const PROSE_LETTERS: f32 = 0.7;
/// A line is full if it has this share of its neighbours' width.
const FULL: f32 = 0.8;
/// In heights: across a wider gap, what lies above or below the columns is no heading or last line of theirs.
const HEADING_GAP: f32 = 2.0;
const FOOTING_GAP: f32 = 1.3;

/// Lines that lie under each other, top first, by their places among the spans.
struct Stack {
    lines: Vec<usize>,
    is_prose: bool,
}

/// The regions of a page in reading order, each to be read row by row. `spans` come top first, and so do theirs.
pub fn regions<'a>(mut spans: Vec<Span<'a>>) -> Vec<Vec<Span<'a>>> {
    let mut found = Vec::new();
    while let Some(parts) = split(&spans) {
        let [above, left, right, across, below] =
            parts.map(|part| Vec::from_iter(part.iter().map(|&at| spans[at].clone())));
        found.extend([above, left, right, across].into_iter().flat_map(regions));
        spans = below;
    }
    found.extend((!spans.is_empty()).then_some(spans));
    found
}

fn stacks(spans: &[Span]) -> Vec<Stack> {
    let (mut below, mut above) = (vec![Vec::new(); spans.len()], vec![0; spans.len()]);
    for (at, span) in spans.iter().enumerate() {
        let near = (at + 1..spans.len())
            .take_while(|&next| spans[next].middle < span.middle + MAX_PITCH * span.height);
        let mut under = near
            .filter(|&next| spans[next].overlap(span) > 0.0 && spans[next].middle > span.bottom())
            .peekable();
        let row = under.peek().map_or(0.0, |&first| spans[first].bottom());
        below[at].extend(under.take_while(|&next| spans[next].middle < row));
        below[at].iter().for_each(|&next| above[next] += 1);
    }
    let next = |&at: &usize| match below[at][..] {
        [next]
            if above[next] == 1 && (spans[next].height / spans[at].height).ln().abs() < LIKE_HEIGHT.ln() =>
        {
            Some(next)
        }
        _ => None,
    };
    let mut follows = vec![false; spans.len()];
    (0..spans.len()).filter_map(|at| next(&at)).for_each(|next| follows[next] = true);
    let stack = |first: usize| {
        let lines = Vec::from_iter(std::iter::successors(Some(first), next));
        Stack { is_prose: is_prose(&Vec::from_iter(lines.iter().map(|&at| &spans[at]))), lines }
    };
    (0..spans.len()).filter(|&at| !follows[at]).map(stack).collect()
}

/// The cells of a table are short or numbers, or else ragged and each a fresh start.
fn is_prose(lines: &[&Span]) -> bool {
    fn characters(line: &Span) -> impl Iterator<Item = char> {
        line.words.iter().flat_map(|(word, _)| word.text.chars())
    }
    let length = |line: &&Span| (characters(line).count() + line.words.len() - 1) as f32;
    if lines.len() < PROSE_LINES || median(lines.iter().map(length)) < Some(PROSE_CHARACTERS) {
        return false;
    }
    let all = || lines.iter().flat_map(|line| characters(line));
    let is_letter = |character: &char| character.is_alphabetic() || *character == char::REPLACEMENT_CHARACTER;
    let words = median(lines.iter().map(|line| line.words.len() as f32)).unwrap_or(0.0);
    let run_on = lines.iter().filter(|line| characters(line).next().is_some_and(char::is_lowercase)).count();
    let full = lines
        .array_windows()
        .filter(|[line, next]| line.width() > FULL * line.width().max(next.width()))
        .count();
    all().filter(is_letter).count() as f32 > PROSE_LETTERS * all().count() as f32
        && ((words >= 2.0 && 2 * run_on >= lines.len() - 1)
            || (words >= 4.0 && 4 * full >= 3 * (lines.len() - 1)))
}

/// The topmost prose that has prose to its right: where the gutter ends, and the heights that both stand at.
fn gutter(spans: &[Span], stacks: &[Stack]) -> Option<(f32, Range<f32>)> {
    let prose = Vec::from_iter(stacks.iter().filter(|stack| stack.is_prose));
    let heights =
        |stack: &Stack| spans[stack.lines[0]].top()..spans[stack.lines[stack.lines.len() - 1]].bottom();
    let between = |left: &Stack, right: &Stack| {
        let shared = heights(left).start.max(heights(right).start)..heights(left).end.min(heights(right).end);
        let beside = |stack: &Stack| {
            Vec::from_iter(
                stack.lines.iter().map(|&at| &spans[at]).filter(|line| shared.contains(&line.middle)),
            )
        };
        let (left, right) = (beside(left), beside(right));
        let end = left.iter().map(|line| line.right).fold(f32::MIN, f32::max);
        let start = right.iter().map(|line| line.left).fold(f32::MAX, f32::min);
        (left.len().min(right.len()) >= 2 && end < start)
            .then(|| (start - (start - end).min(right[0].height) / 2.0, shared))
    };
    prose.iter().find_map(|left| {
        prose.iter().filter_map(|right| between(left, right)).min_by(|a, b| a.0.total_cmp(&b.0))
    })
}

/// The spans above the first gutter, left of it, right of it, across it and below it.
fn split(spans: &[Span]) -> Option<[Vec<usize>; 5]> {
    let stacks = stacks(spans);
    let (x, shared) = gutter(spans, &stacks)?;
    let (mut in_prose, mut crosses) = (vec![false; spans.len()], vec![false; spans.len()]);
    let lies_across = |at: usize| spans[at].left < x && x < spans[at].right;
    for Stack { lines, is_prose } in &stacks {
        lines.iter().for_each(|&at| (in_prose[at], crosses[at]) = (*is_prose, lies_across(at)));
    }
    // What lies across the gutter ends the columns, unless they flow round it.
    let is_inset = |span: &Span| {
        let beside = || {
            spans.iter().filter(|other| (other.middle - span.middle).abs() < span.height.max(other.height))
        };
        beside().any(|other| other.right < span.left) && beside().any(|other| other.left > span.right)
    };
    let is_within =
        |at: &usize| !crosses[*at] || shared.contains(&spans[*at].middle) || is_inset(&spans[*at]);
    let reach = |onward: &mut dyn Iterator<Item = usize>, from: usize, gap: f32| {
        let run = Vec::from_iter(onward.take_while(is_within));
        // It takes in all the prose that it can, and then what follows closely.
        let sure = run.iter().rposition(|&at| in_prose[at] && !crosses[at]).map_or(0, |last| last + 1);
        let start = run[..sure].last().copied().unwrap_or(from);
        let follow = |last: usize, &at: &usize| {
            let apart =
                (spans[at].middle - spans[last].middle).abs() - (spans[at].height + spans[last].height) / 2.0;
            if apart < gap * spans[at].height.max(spans[last].height) { Ok(at) } else { Err(last) }
        };
        run[sure..].iter().try_fold(start, follow).unwrap_or_else(|last| last)
    };
    let inside = spans.partition_point(|span| span.middle < shared.start);
    let first = reach(&mut (0..inside).rev(), inside, HEADING_GAP);
    let last = reach(&mut (inside + 1..spans.len()), inside, FOOTING_GAP);
    let mut parts: [Vec<usize>; 5] = Default::default();
    for (at, span) in spans.iter().enumerate() {
        let part = match at {
            _ if at < first => 0,
            _ if at > last => 4,
            _ if crosses[at] => 3,
            _ => 1 + usize::from(span.left >= x),
        };
        parts[part].push(at);
    }
    (!parts[1].is_empty() && !parts[2].is_empty()).then_some(parts)
}
