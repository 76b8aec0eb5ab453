//! Text on the pictures of results, in the monospaced face Hack, which tells 0 from O and l from 1.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use bcednet::synth::{EM, Font};
use image::{Pixel, Rgb, RgbImage};
use tiny_skia::{FillRule, Mask, Transform};

/// In pixels: the cell of a character, and its em and baseline there.
pub const ADVANCE: u32 = 12;
pub const HEIGHT: u32 = 24;
const SIZE: u8 = 20;
const BASELINE: f32 = 19.0;

static FONT: LazyLock<Font> =
    LazyLock::new(|| Font::parse(epaint_default_fonts::HACK_REGULAR.into()).expect("a TrueType font"));
static CELLS: LazyLock<Mutex<HashMap<char, Mask>>> = LazyLock::new(Mutex::default);

pub fn width_of(text: &str) -> u32 {
    text.chars().count() as u32 * ADVANCE
}

/// Writes a line, and cuts it off at the canvas's edges.
pub fn write(canvas: &mut RgbImage, left: u32, top: u32, text: &str, colour: Rgb<u8>) {
    let mut cells = CELLS.lock().expect("drawing does not panic");
    for (x, character) in (left..canvas.width()).step_by(ADVANCE as usize).zip(text.chars()) {
        paint(canvas, x, top, cells.entry(character).or_insert_with(|| cell(character)), colour);
    }
}

/// A character's coverage. One that the face lacks is shown by its nearest in ASCII.
fn cell(character: char) -> Mask {
    let (mut mask, scale) = (Mask::new(ADVANCE, HEIGHT).expect("a cell has an area"), f32::from(SIZE) / EM);
    let nearest = || deunicode::deunicode_char(character)?.chars().next();
    let shown = if FONT.has(character) { character } else { nearest().unwrap_or('?') };
    if let Some(glyph) = FONT.glyph(shown, Some(SIZE)) {
        let place = Transform::from_row(scale, 0.0, 0.0, scale, 0.0, BASELINE);
        mask.fill_path(&glyph.outline, FillRule::Winding, true, place);
    }
    mask
}

/// Lays a colour on the canvas through a mask.
pub fn paint(canvas: &mut RgbImage, left: u32, top: u32, mask: &Mask, colour: Rgb<u8>) {
    for (at, &cover) in (0..).zip(mask.data()).filter(|&(_, &cover)| cover > 0) {
        if let Some(pixel) = canvas.get_pixel_mut_checked(left + at % mask.width(), top + at / mask.width()) {
            let share = |level: u8, weight: u8| u16::from(level) * u16::from(weight);
            pixel.apply2(&colour, |under, over| ((share(under, !cover) + share(over, cover)) / 255) as u8);
        }
    }
}
