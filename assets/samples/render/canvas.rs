//! Drawing in colour, and photographing what was drawn.

use std::path::Path;

use anyhow::{Context, Result};
use bcednet::synth::{EM, Font};
use glam::Vec2;
use image::{Rgb, RgbImage, imageops};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

/// The share of a text's width that lies before its anchor.
pub const LEFT: f32 = 0.0;
pub const CENTRE: f32 = 0.5;
pub const RIGHT: f32 = 1.0;

pub fn font(materials: &Path, name: &str) -> Result<Font> {
    let path = materials.join("fonts").join(name);
    let bytes =
        std::fs::read(&path).with_context(|| format!("{}: run `bcednet synth fetch`", path.display()))?;
    Font::parse(bytes).with_context(|| format!("{} is not a font", path.display()))
}

/// A font, its pixels to the em, and its colour.
pub struct Pen<'a>(pub &'a Font, pub f32, pub u32);

/// Colours are `0xRRGGBB`, under a top byte of transparency. Areas are left, top, width and height.
pub struct Canvas {
    pixmap: Pixmap,
    scale: f32,
    baseline: f32,
    /// All that has been written, in that order, with a line for each baseline.
    pub text: String,
}

impl Canvas {
    /// It has `scale` pixels for each unit.
    pub fn new([width, height]: [u32; 2], scale: u32, colour: u32) -> Self {
        let pixmap = Pixmap::new(scale * width, scale * height).expect("a canvas has an area");
        let mut canvas = Self { pixmap, scale: scale as f32, baseline: 0.0, text: String::new() };
        canvas.block([0.0, 0.0, width as f32, height as f32], colour);
        canvas
    }

    fn fill(&mut self, path: &tiny_skia::Path, place: Transform, colour: u32) {
        let ([clear, red, green, blue], mut paint) = (colour.to_be_bytes(), Paint::default());
        paint.set_color_rgba8(red, green, blue, !clear);
        self.pixmap.fill_path(
            path,
            &paint,
            FillRule::Winding,
            place.post_scale(self.scale, self.scale),
            None,
        );
    }

    pub fn polygon(&mut self, corners: &[[f32; 2]], radius: f32, colour: u32) {
        let mut path = PathBuilder::new();
        path.move_to(corners[0][0], corners[0][1]);
        corners[1..].iter().for_each(|&[x, y]| path.line_to(x, y));
        path.close();
        let path = path.finish().expect("a polygon has corners");
        let rim = Stroke { width: 2.0 * radius, line_join: tiny_skia::LineJoin::Round, ..Stroke::default() };
        let rim = (radius > 0.0).then(|| path.stroke(&rim, self.scale)).flatten();
        rim.into_iter().chain([path]).for_each(|part| self.fill(&part, Transform::identity(), colour));
    }

    pub fn rounded(&mut self, [x, y, width, height]: [f32; 4], radius: f32, colour: u32) {
        let [left, top, right, bottom] = [x + radius, y + radius, x + width - radius, y + height - radius];
        self.polygon(&[[left, top], [right, top], [right, bottom], [left, bottom]], radius, colour);
    }

    pub fn block(&mut self, area: [f32; 4], colour: u32) {
        self.rounded(area, 0.0, colour);
    }

    pub fn oval(&mut self, [x, y, width, height]: [f32; 4], colour: u32) {
        let oval = Rect::from_xywh(x, y, width, height).and_then(PathBuilder::from_oval);
        self.fill(&oval.expect("an oval has an area"), Transform::identity(), colour);
    }

    pub fn write(&mut self, &Pen(font, size, colour): &Pen, [x, y]: [f32; 2], lean: f32, text: &str) {
        let (glyph, scale) = (|character| font.glyph(character, None), size / EM);
        let space = glyph('n').map_or(0.0, |n| n.advance * if font.is_monospaced { 1.0 } else { 0.5 });
        let advance = |character| scale * glyph(character).map_or(space, |glyph| glyph.advance);
        let mut x = x - lean * text.chars().map(advance).sum::<f32>();
        for character in text.chars() {
            if let Some(glyph) = glyph(character) {
                self.fill(&glyph.outline, Transform::from_row(scale, 0.0, 0.0, scale, x, y), colour);
            }
            x += advance(character);
        }
        self.text.extend((!self.text.is_empty()).then_some(if y == self.baseline { ' ' } else { '\n' }));
        self.text += text;
        self.baseline = y;
    }

    pub fn screenshot(&self) -> RgbImage {
        let colours =
            self.pixmap.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        RgbImage::from_raw(self.pixmap.width(), self.pixmap.height(), colours.collect())
            .expect("three bytes a pixel")
    }

    /// Its middle in a photograph of this size, turned by `angle`. It is `depth` farther away for each pixel across and
    /// down. The light falls off from the upper left.
    pub fn photograph(&self, [width, height]: [u32; 2], angle: f32, depth: Vec2) -> RgbImage {
        let (sharp, rng) = (self.screenshot(), &mut Xoshiro256PlusPlus::seed_from_u64(0));
        let [whole, frame] =
            [sharp.dimensions(), (width, height)].map(|(x, y)| Vec2::new(x as f32, y as f32));
        let soft = imageops::blur(&sharp, 0.45 * self.scale);
        RgbImage::from_fn(width, height, |x, y| {
            let seen = Vec2::new(x as f32, y as f32) - frame / 2.0;
            let flat = Vec2::from_angle(-angle).rotate(seen) / (1.0 - depth.dot(seen));
            let at = (self.scale * flat + whole / 2.0).clamp(Vec2::ZERO, whole - 1.0);
            let Rgb(colour) = imageops::interpolate_bilinear(&soft, at.x, at.y).expect("it lies within");
            let (light, grain) =
                (1.04 - 0.22 * (seen / frame + 0.15).length_squared(), rng.random_range(-4.0..4.0));
            Rgb(colour.map(|level| (light * f32::from(level) + grain) as u8))
        })
    }
}
