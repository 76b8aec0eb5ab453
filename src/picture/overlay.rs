//! Pictures of results, for people to look at.

use font8x8::{BASIC_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::Vec2;
use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Rgb, RgbImage};

use crate::geometry::{Quad, Size};

const PAPER: Rgb<u8> = Rgb([255; 3]);
const INK: Rgb<u8> = Rgb([20; 3]);
const LABEL: Rgb<u8> = Rgb([0, 50, 220]);
const SURE: Rgb<u8> = Rgb([0, 150, 70]);
const DOUBTFUL: Rgb<u8> = Rgb([220, 40, 40]);
const SURE_CONFIDENCE: f32 = 0.9;
/// The side of a letter, and the gap around things.
const LETTER: u32 = 16;
const GAP: u32 = 8;
/// A class map's pixel becomes a square of this side.
const ZOOM: u32 = 4;
/// The text below a picture is cut off past these.
const MOST_LINES: usize = 200;
const MOST_WIDTH: u32 = 4096;

fn write(canvas: &mut RgbImage, left: u32, top: u32, text: &str, colour: Rgb<u8>) {
    let dot = LETTER / 8;
    for (place, character) in (0..).zip(text.chars()) {
        let glyph = |character| {
            BASIC_FONTS.get(character).or(LATIN_FONTS.get(character)).or(GREEK_FONTS.get(character))
        };
        // The font has no Cyrillic, for one, so such letters are shown by their nearest in Latin.
        let glyph = glyph(character).or_else(|| glyph(deunicode::deunicode_char(character)?.chars().next()?));
        for (y, row) in (0..).zip(glyph.unwrap_or_default()) {
            for x in (0..8).filter(|x| row >> x & 1 == 1) {
                fill(canvas, left + place * LETTER + x * dot, top + y * dot, dot, colour);
            }
        }
    }
}

fn fill(canvas: &mut RgbImage, left: u32, top: u32, side: u32, colour: Rgb<u8>) {
    for y in top..canvas.height().min(top + side) {
        (left..canvas.width().min(left + side)).for_each(|x| canvas[(x, y)] = colour);
    }
}

fn draw_line(canvas: &mut RgbImage, from: Vec2, to: Vec2, colour: Rgb<u8>) {
    let steps = (to - from).abs().max_element().ceil().max(1.0);
    let points = (0..=steps as u32).map(|step| from.lerp(to, step as f32 / steps).round());
    points
        .filter(|point| point.min_element() >= 0.0)
        .for_each(|point| fill(canvas, point.x as u32, point.y as u32, 1, colour));
}

fn width_of(text: &str) -> u32 {
    text.chars().count() as u32 * LETTER
}

/// Neighbours in the alphabet are far apart in hue, and differ in brightness.
fn colour_of(character: char) -> Rgb<u8> {
    let code = u32::from(character);
    let (hue, light) = (code as f32 * 0.381_966, [150.0, 185.0, 120.0][code as usize % 3]);
    Rgb([0.0, 1.0, 2.0]
        .map(|third| (light + 115.0 * (std::f32::consts::TAU * (hue + third / 3.0)).cos()) as u8))
}

/// A picture in colour, scaled to this `height` unless that would make it wider than `widest`.
pub fn thumbnail(picture: &DynamicImage, height: u32, widest: u32) -> RgbImage {
    let scaled = picture.resize(widest, height, FilterType::Triangle).into_rgba8();
    let mut ground =
        image::RgbaImage::from_pixel(scaled.width(), scaled.height(), image::Rgba([160, 160, 160, 255]));
    imageops::overlay(&mut ground, &scaled, 0, 0);
    DynamicImage::from(ground).into_rgb8()
}

/// A photograph or a page, small enough to look at.
pub fn preview(picture: &DynamicImage) -> RgbImage {
    thumbnail(picture, picture.height().clamp(64, 1600), 2048)
}

/// Each pixel's character as its Latin-1 code, in lower case: 0 for background, and `?` beyond Latin-1.
pub fn codes(characters: &[Option<char>], size: Size) -> GrayImage {
    let code = |character: char| u8::try_from(character.to_ascii_lowercase()).unwrap_or(b'?');
    let at = |x, y| characters[y as usize * size.width + x as usize].map_or(0, code);
    GrayImage::from_fn(size.width as u32, size.height as u32, |x, y| [at(x, y)].into())
}

/// The crop beside its salience map, over a legend of the map's characters from left to right.
pub fn salience(crop: &RgbImage, characters: &[Option<char>], size: Size) -> RgbImage {
    let (width, height) = (size.width as u32 * ZOOM, size.height as u32 * ZOOM);
    let by_column =
        (0..size.area()).filter_map(|at| characters[at % size.height * size.width + at / size.height]);
    let mut legend = Vec::new();
    by_column.for_each(|character| legend.extend(Some(character).filter(|new| !legend.contains(new))));
    let (entry, whole) = (2 * LETTER + 2 * GAP, 2 * width + 3 * GAP);
    let across = (whole / entry).max(1);
    let rows = (legend.len() as u32).div_ceil(across).max(1);
    let mut canvas = RgbImage::from_pixel(whole, height + 2 * GAP + rows * (LETTER + GAP), PAPER);
    imageops::replace(
        &mut canvas,
        &imageops::resize(crop, width, height, FilterType::Triangle),
        GAP.into(),
        GAP.into(),
    );
    for (at, character) in (0..).zip(characters) {
        let (x, y) = (at % size.width as u32 * ZOOM, at / size.width as u32 * ZOOM);
        fill(&mut canvas, width + 2 * GAP + x, GAP + y, ZOOM, character.map_or(INK, colour_of));
    }
    for (at, character) in (0..).zip(legend) {
        let (left, top) = (GAP + at % across * entry, height + 2 * GAP + at / across * (LETTER + GAP));
        fill(&mut canvas, left, top, LETTER, colour_of(character));
        write(&mut canvas, left + LETTER + GAP / 2, top, &character.to_string(), INK);
    }
    canvas
}

/// A thumbnail of a picture of this `size`, with boxes on it and its `text` below. Each box has a confidence,
/// and is red where that is under 0.9, and a label.
pub fn boxes(
    thumbnail: &RgbImage,
    size: Size,
    words: impl Iterator<Item = (Quad, f32, String)>,
    text: &str,
) -> RgbImage {
    let lines = || text.lines().take(MOST_LINES);
    let width = lines().map(width_of).fold(thumbnail.width(), u32::max).min(MOST_WIDTH) + 2 * GAP;
    let height = thumbnail.height() + 2 * GAP + lines().count() as u32 * (LETTER + GAP);
    let mut canvas = RgbImage::from_pixel(width, height, PAPER);
    imageops::replace(&mut canvas, thumbnail, GAP.into(), GAP.into());
    let scale =
        [thumbnail.width() as f32 / size.width as f32, thumbnail.height() as f32 / size.height as f32];
    for (quad @ Quad(corners), confidence, label) in words {
        let colour = if confidence < SURE_CONFIDENCE { DOUBTFUL } else { SURE };
        let [x, y] = [0, 1].map(|k| (quad.centre()[k] * scale[k]) as u32 + GAP);
        let ink = if confidence < SURE_CONFIDENCE { DOUBTFUL } else { LABEL };
        write(&mut canvas, x.saturating_sub(width_of(&label) / 2), y.saturating_sub(LETTER / 2), &label, ink);
        for offset in [GAP as f32 - 1.0, GAP as f32] {
            let corners = corners.map(|[x, y]| Vec2::new(x, y) * Vec2::from(scale) + offset);
            (0..4).for_each(|at| draw_line(&mut canvas, corners[at], corners[(at + 1) % 4], colour));
        }
    }
    for (row, line) in (0..).zip(lines()) {
        write(&mut canvas, GAP, thumbnail.height() + 2 * GAP + row * (LETTER + GAP), line, INK);
    }
    canvas
}

/// A sheet of thumbnails, each over its right text in green and what was read in red.
pub fn errors(entries: &[(RgbImage, &str, &str)]) -> RgbImage {
    let widths = entries
        .iter()
        .map(|(crop, truth, read)| crop.width().max(width_of(truth)).max(width_of(read)) + 2 * GAP);
    let whole = widths.clone().fold(1400, u32::max);
    let tallest = entries.iter().map(|(crop, ..)| crop.height()).max().unwrap_or(0);
    let (pitch, mut pen) = (tallest + 2 * LETTER + 3 * GAP, (0, 0));
    let place = |width| {
        pen = if pen.0 + width > whole { (width, pen.1 + pitch) } else { (pen.0 + width, pen.1) };
        (pen.0 - width + GAP, pen.1 + GAP)
    };
    let places: Vec<_> = widths.map(place).collect();
    let mut canvas = RgbImage::from_pixel(whole, pen.1 + pitch, PAPER);
    for ((crop, truth, read), (left, top)) in entries.iter().zip(places) {
        imageops::replace(&mut canvas, crop, left.into(), top.into());
        write(&mut canvas, left, top + tallest + 2, truth, SURE);
        write(&mut canvas, left, top + tallest + LETTER + 4, read, DOUBTFUL);
    }
    canvas
}
