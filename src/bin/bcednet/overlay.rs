//! Pictures of results, for people to look at.

use bcednet::geometry::{Quad, Size};
use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Rgb, RgbImage};
use tiny_skia::{FillRule, Mask, PathBuilder, Stroke, Transform};

use crate::lettering::{HEIGHT, paint, width_of, write};

const PAPER: Rgb<u8> = Rgb([255; 3]);
const INK: Rgb<u8> = Rgb([20; 3]);
const LABEL: Rgb<u8> = Rgb([0, 50, 220]);
const SURE: Rgb<u8> = Rgb([0, 150, 70]);
const DOUBTFUL: Rgb<u8> = Rgb([220, 40, 40]);
const SURE_CONFIDENCE: f32 = 0.9;
/// In pixels: the gap around things, and the thickness of a box's sides.
const GAP: u32 = 8;
const PEN: f32 = 2.0;
/// A class map's pixel becomes a square of this side.
const ZOOM: u32 = 4;
/// The text that goes with a picture is cut off past these.
const MOST_LINES: usize = 200;
const MOST_WIDTH: u32 = 4096;

fn fill(canvas: &mut RgbImage, left: u32, top: u32, side: u32, colour: Rgb<u8>) {
    for y in top..canvas.height().min(top + side) {
        (left..canvas.width().min(left + side)).for_each(|x| canvas[(x, y)] = colour);
    }
}

/// Draws the sides of boxes, just outside them so that no letter is hidden.
fn outline(canvas: &mut RgbImage, quads: &[Quad], colour: Rgb<u8>) {
    let mut sides = PathBuilder::new();
    for Quad([[x, y], others @ ..]) in quads.iter().map(|quad| quad.grown(PEN / 2.0, PEN)) {
        sides.move_to(x, y);
        others.iter().for_each(|&[x, y]| sides.line_to(x, y));
        sides.close();
    }
    let stroked =
        sides.finish().and_then(|sides| sides.stroke(&Stroke { width: PEN, ..Stroke::default() }, 1.0));
    if let Some(stroked) = stroked
        && let Some(mut mask) = Mask::new(canvas.width(), canvas.height())
    {
        mask.fill_path(&stroked, FillRule::Winding, true, Transform::identity());
        paint(canvas, 0, 0, &mask, colour);
    }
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
    let (entry, whole) = (2 * HEIGHT + GAP, 2 * width + 3 * GAP);
    let across = (whole / entry).max(1);
    let rows = (legend.len() as u32).div_ceil(across).max(1);
    let mut canvas = RgbImage::from_pixel(whole, height + 2 * GAP + rows * (HEIGHT + GAP), PAPER);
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
        let (left, top) = (GAP + at % across * entry, height + 2 * GAP + at / across * (HEIGHT + GAP));
        fill(&mut canvas, left, top, HEIGHT, colour_of(character));
        write(&mut canvas, left + HEIGHT + GAP / 2, top, &character.to_string(), INK);
    }
    canvas
}

/// A thumbnail of a picture of this `size`, with boxes on it, and its `text` below or, if it is tall, beside it.
/// Each box has a confidence, and is red where that is under 0.9, and a label.
pub fn boxes(
    thumbnail: &RgbImage,
    size: Size,
    words: impl Iterator<Item = (Quad, f32, String)>,
    text: &str,
) -> RgbImage {
    let (lines, (width, height)) = (|| text.lines().take(MOST_LINES), thumbnail.dimensions());
    let (left, top) = if height > width { (width + 3 * GAP, GAP) } else { (GAP, height + 2 * GAP) };
    let right = left + lines().map(width_of).max().unwrap_or(0).min(MOST_WIDTH);
    let bottom = top + lines().count() as u32 * HEIGHT;
    let mut canvas =
        RgbImage::from_pixel(right.max(GAP + width) + GAP, bottom.max(GAP + height) + GAP, PAPER);
    imageops::replace(&mut canvas, thumbnail, GAP.into(), GAP.into());
    let scale = [width as f32 / size.width as f32, height as f32 / size.height as f32];
    let (mut sure, mut doubtful) = (Vec::new(), Vec::new());
    for (quad, confidence, label) in words {
        let quad = quad.map(|corner| [0, 1].map(|axis| corner[axis] * scale[axis] + GAP as f32));
        let (quads, ink) =
            if confidence < SURE_CONFIDENCE { (&mut doubtful, DOUBTFUL) } else { (&mut sure, LABEL) };
        let [x, y] = quad.centre().to_array().map(|at| at as u32);
        write(&mut canvas, x.saturating_sub(width_of(&label) / 2), y.saturating_sub(HEIGHT / 2), &label, ink);
        quads.push(quad);
    }
    outline(&mut canvas, &sure, SURE);
    outline(&mut canvas, &doubtful, DOUBTFUL);
    (0..).zip(lines()).for_each(|(row, line)| write(&mut canvas, left, top + row * HEIGHT, line, INK));
    canvas
}

/// A sheet of thumbnails, each over its right text in green and what was read in red.
pub fn errors(entries: &[(RgbImage, &str, &str)]) -> RgbImage {
    let widths = entries
        .iter()
        .map(|(crop, truth, read)| crop.width().max(width_of(truth)).max(width_of(read)) + 2 * GAP);
    let whole = widths.clone().fold(1400, u32::max);
    let tallest = entries.iter().map(|(crop, ..)| crop.height()).max().unwrap_or(0);
    let (pitch, mut pen) = (tallest + 2 * HEIGHT + 3 * GAP, (0, 0));
    let place = |width| {
        pen = if pen.0 + width > whole { (width, pen.1 + pitch) } else { (pen.0 + width, pen.1) };
        (pen.0 - width + GAP, pen.1 + GAP)
    };
    let places: Vec<_> = widths.map(place).collect();
    let mut canvas = RgbImage::from_pixel(whole, pen.1 + pitch, PAPER);
    for ((crop, truth, read), (left, top)) in entries.iter().zip(places) {
        imageops::replace(&mut canvas, crop, left.into(), top.into());
        write(&mut canvas, left, top + tallest + 2, truth, SURE);
        write(&mut canvas, left, top + tallest + HEIGHT + 2, read, DOUBTFUL);
    }
    canvas
}
