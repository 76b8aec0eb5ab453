//! Layout: words into lines, and lines into columns.

use std::ops::Range;

use glam::Vec2;

use super::reading::{Reading, Word};
use crate::geometry::{Quad, Size, are_parallel, chains, mean_angle};

/// In heights: the widest gap between two words of a phrase.
const WORD_GAP: f32 = 1.2;
/// In heights: how far the middles of a row's phrases may differ.
const ROW_TOLERANCE: f32 = 0.6;
/// A column has this many phrases, and half of them this many words. A receipt's prices have fewer.
const COLUMN_PHRASES: usize = 3;
const COLUMN_WORDS: usize = 3;
/// How many phrases may pass before a gutter shows.
const PATIENCE: usize = 40;

/// Words that follow each other closely, as the page lies once it is level.
struct Phrase {
    words: Vec<usize>,
    left: f32,
    right: f32,
    middle: f32,
    height: f32,
    angle: f32,
}

impl Phrase {
    fn new(words: Vec<usize>, all: &[Quad]) -> Self {
        let each = |of: fn(Quad) -> f32| words.iter().map(move |&at| of(all[at]));
        Self {
            left: each(|word| word.bounds().min.x).fold(f32::MAX, f32::min),
            right: each(|word| word.bounds().max.x).fold(f32::MIN, f32::max),
            middle: each(|word| word.centre().y).sum::<f32>() / words.len() as f32,
            height: each(Quad::height).fold(0.0, f32::max),
            angle: all[words[0]].angle(),
            words,
        }
    }
}

/// Puts words in reading order. Their boxes are multiplied by `scale`, and come out in whole pixels of a picture of
/// this `size`. A line without a letter or a digit is dropped.
pub(super) fn lay_out(words: &[Word], scale: Vec2, size: Size) -> Reading {
    let mut lines = lines(&Vec::from_iter(words.iter().map(|word| word.quad)));
    lines.retain(|line| line.iter().any(|&at| words[at].alphanumeric_count() > 0));
    let place = |corner| (Vec2::from(corner) * scale).clamp(Vec2::ZERO, size.to_vec2()).round().into();
    let numbered = lines
        .iter()
        .enumerate()
        .flat_map(|(line, members)| members.iter().map(move |&at| (line, &words[at])));
    Reading::new(
        size,
        numbered.map(|(line, word)| Word { line, quad: word.quad.map(place), ..word.clone() }).collect(),
    )
}

/// The lines of a picture, each as the numbers of its words.
fn lines(words: &[Quad]) -> Vec<Vec<usize>> {
    let tilt = mean_angle(words.iter().map(|word| (word.angle(), word.length())), 1.0);
    let level: Vec<_> = words.iter().map(|word| word.rotated(-tilt)).collect();
    let mut phrases =
        Vec::from_iter(chains(&level, WORD_GAP).into_iter().map(|chain| Phrase::new(chain, &level)));
    phrases.sort_by(|a, b| a.middle.total_cmp(&b.middle));
    let mut lines = Vec::new();
    arrange(&Vec::from_iter(&phrases), &mut lines);
    lines
}

/// Adds the lines of `phrases`, which come top first: row by row, but for columns of prose.
fn arrange(phrases: &[&Phrase], lines: &mut Vec<Vec<usize>>) {
    let (mut done, mut at) = (0, 0);
    while at < phrases.len() {
        let (count, gutters) = gutters(&phrases[at..]);
        let is_prose = |side: &Vec<&Phrase>| {
            side.len() >= COLUMN_PHRASES
                && 2 * side.iter().filter(|phrase| phrase.words.len() >= COLUMN_WORDS).count() > side.len()
        };
        let split = |gutter: f32| {
            <[Vec<_>; 2]>::from(phrases[at..][..count].iter().partition(|phrase| phrase.right <= gutter))
        };
        match gutters.into_iter().map(split).find(|sides| sides.iter().all(is_prose)) {
            Some(sides) => {
                rows(&phrases[done..at], lines);
                sides.iter().for_each(|side| arrange(side, lines));
                (done, at) = (at + count, at + count);
            }
            None => at += count.saturating_sub(PATIENCE).max(1),
        }
    }
    rows(&phrases[done..], lines);
}

/// How many of the first phrases leave an upright gap between them, and where each such gap starts.
fn gutters(phrases: &[&Phrase]) -> (usize, Vec<f32>) {
    let (mut spans, mut found) = (Vec::<Range<f32>>::new(), (0, Vec::new()));
    for (at, phrase) in phrases.iter().enumerate() {
        let mut merged = phrase.left..phrase.right;
        for span in spans.extract_if(.., |span| span.start < phrase.right && phrase.left < span.end) {
            merged = merged.start.min(span.start)..merged.end.max(span.end);
        }
        spans.insert(spans.partition_point(|span| span.start < merged.start), merged);
        if spans.len() > 1 {
            found = (at + 1, spans[..spans.len() - 1].iter().map(|span| span.end).collect());
        } else if found.0 > 0 || at > PATIENCE {
            break;
        }
    }
    found
}

fn rows(mut phrases: &[&Phrase], lines: &mut Vec<Vec<usize>>) {
    while let Some(first) = phrases.first() {
        let is_beside = |phrase: &&&Phrase| {
            phrase.middle - first.middle <= first.height.min(phrase.height) * ROW_TOLERANCE
                && are_parallel(phrase.angle, first.angle)
        };
        let count = phrases.iter().take_while(is_beside).count().max(1);
        let mut row = phrases.split_off(..count).expect("no more than there are").to_vec();
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
        lines.push(row.iter().flat_map(|phrase| &phrase.words).copied().collect());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines of a page that is typed on a grid, and then turned.
    fn read(page: &[&str], angle: f32) -> Vec<String> {
        let (mut quads, mut texts) = (Vec::new(), Vec::new());
        for (row, line) in page.iter().enumerate().rev() {
            let mut column = 0;
            for word in line.split(' ') {
                let (x, y) = (6.0 * column as f32 + 3.0 * word.len() as f32, 14.0 * row as f32);
                if !word.is_empty() {
                    quads.push(Quad::around(
                        Vec2::from_angle(angle).rotate(Vec2::new(x, y)),
                        6.0 * word.len() as f32,
                        10.0,
                        angle,
                    ));
                    texts.push(word);
                }
                column += word.len() + 1;
            }
        }
        lines(&quads).iter().map(|line| Vec::from_iter(line.iter().map(|&at| texts[at])).join(" ")).collect()
    }

    #[test]
    fn columns_of_prose_are_read_in_turn_at_any_angle() {
        let page = [
            "a title over both columns",
            "a b c d e    m n o p",
            "f g h        q r s t u",
            "i j k l      v w x",
            "and a footnote below",
        ];
        for angle in [0.0, 0.6, 1.57, 3.2] {
            let expected =
                [page[0], "a b c d e", "f g h", "i j k l", "m n o p", "q r s t u", "v w x", page[4]];
            assert_eq!(read(&page, angle), expected);
        }
    }

    #[test]
    fn an_item_and_its_price_stay_on_one_line() {
        let receipt =
            ["2 rye bread rolls      1.80", "oat milk 1 l           2.10", "6 free range eggs     13.25"];
        assert_eq!(
            read(&receipt, -0.1),
            ["2 rye bread rolls 1.80", "oat milk 1 l 2.10", "6 free range eggs 13.25"]
        );
    }
}
