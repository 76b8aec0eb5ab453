//! A reading as invisible text, with each word stretched over its place.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use hayro::kurbo::Affine;

use super::font::{ADVANCE, BASELINE, Font};
use crate::geometry::Quad;
use crate::ocr::{Reading, Word};
use crate::picture::pdf::Text;

/// A line that is at most so many times as high as its tallest word is straight.
const STRAIGHT: f32 = 1.6;
/// Words within this angle of a page's edge lie along it, since Poppler cuts a slanting word in pieces.
const LEVEL: f32 = 4f32.to_radians();
/// The narrowest space, in heights. Viewers join words that are closer.
const LEAST_SPACE: f32 = 0.2;

/// The words that a page lacks as text. A page of text lacks none, but a scan with a stamp lacks the rest.
pub(super) fn missing<'a>(reading: &'a Reading, text: &Text) -> Vec<&'a Word> {
    let size = Vec2::new(reading.width as f32, reading.height as f32);
    let is_missing =
        |word: &&Word| !text.glyphs.iter().any(|&glyph| word.quad.contains(size * Vec2::from(glyph)));
    let words = Vec::from_iter(reading.words.iter().filter(is_missing));
    if text.has_layer || 2 * words.len() < reading.words.len() { Vec::new() } else { words }
}

/// Contents that draw these words of the `reading`. `to_page` takes the picture, as a unit square from its top
/// left, to the page. The font's `name` is its key in the page's resources.
pub(super) fn contents(
    reading: &Reading,
    words: &[&Word],
    to_page: Affine,
    font: &mut Font,
    name: &str,
) -> String {
    let from_pixels = to_page.pre_scale_non_uniform(1.0 / reading.width as f64, 1.0 / reading.height as f64);
    let mut contents = format!("q {} BT 3 Tr\n", transform(from_pixels));
    for words in words.chunk_by(|a, b| a.line == b.line) {
        let line = reading.lines[words[0].line].quad;
        // Viewers find a line by its words' common baseline and size.
        if words.iter().any(|word| line.height() <= STRAIGHT * word.quad.height()) {
            contents += &run(line, words, font, name);
        } else {
            contents.extend(words.iter().map(|word| run(word.quad, &[word], font, name)));
        }
    }
    contents + "ET Q\n"
}

/// The operation that applies a matrix.
pub(super) fn transform(matrix: Affine) -> String {
    matrix.as_coeffs().map(|value| (value as f32).to_string()).join(" ") + " cm"
}

/// Words along one box, each with a space after it.
fn run(frame: Quad, words: &[&Word], font: &mut Font, name: &str) -> String {
    let square = (frame.angle() / FRAC_PI_2).round() * FRAC_PI_2;
    let angle = if (frame.angle() - square).abs() <= LEVEL { square } else { frame.angle() };
    // The way of the line, where x is that of its words and y is up.
    let slope = Vec2::from_angle(angle - frame.angle());
    let (way, size) = (Vec2::from_angle(angle), frame.height().round().max(1.0));
    let [x, y] = (frame.centre() + way.perp() * size * (0.5 - BASELINE)).to_array();
    let [cos, sin] = way.to_array();
    let mut contents = format!("/{name} {size} Tf {cos:.5} {sin:.5} {sin:.5} {:.5} {x:.1} {y:.1} Tm", -cos);
    let mut spans = Vec::from_iter(words.iter().map(|word| {
        let (middle, half) = (frame.offset_of(word.quad.centre()).x, word.quad.length() / 2.0);
        [middle - half, middle + half]
    }));
    for index in 1..spans.len() {
        let lack = (spans[index - 1][1] + LEAST_SPACE * size - spans[index][0]).clamp(0.0, size);
        spans[index - 1][1] -= lack / 2.0;
        spans[index][0] += lack / 2.0;
    }
    let mut stretched = |text: &str, length: f32| {
        let percent = 100.0 * length.max(1.0) / (text.chars().count() as f32 * ADVANCE * size);
        format!(" {:.0} Tz{}Tj", percent.max(1.0), font.encode(text))
    };
    let mut pen = Vec2::ZERO;
    for (index, (word, &[start, end])) in words.iter().zip(&spans).enumerate() {
        let space = spans.get(index + 1).map_or(0.0, |next| next[0] - end).clamp(LEAST_SPACE * size, size);
        let place = (slope * start.midpoint(end) - Vec2::X * (end - start) / 2.0).round();
        contents += &format!("\n{} {} Td", place.x - pen.x, place.y - pen.y);
        contents.extend([stretched(&word.text, end - start), stretched(" ", space)]);
        pen = place;
    }
    contents + "\n"
}
