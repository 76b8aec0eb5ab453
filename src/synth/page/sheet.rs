//! A page as it is laid out, before anything sees it: phrases, rules and panels, in units of [`EM`].

use glam::Vec2;
use tiny_skia::{PathBuilder, Rect, Transform};

use crate::synth::materials::{EM, Role};
use crate::synth::phrase::Phrase;
use crate::synth::style::Style;
use crate::synth::{Materials, Medium, Rng};

/// A narrower gap between two cells of a row may be taken for a space.
const CLEAR_GAP: f32 = 1.3 * EM;

/// What lies behind the text.
#[derive(Clone, Copy)]
pub enum Fill {
    /// This share of the way from paper to ink.
    Shade(f32),
    Photograph,
}

pub struct Sheet<'a> {
    pub materials: &'a Materials,
    pub width: f32,
    /// No line starts below this.
    pub height: f32,
    /// The size in pixels that type is hinted for.
    pub hinted: Option<u8>,
    /// Whether every line is plain print, so that all of it can be read.
    pub is_plain: bool,
    pub phrases: Vec<(Phrase, Transform)>,
    /// Ink that is not text.
    pub marks: PathBuilder,
    pub panels: Vec<(Rect, Fill)>,
    /// Gaps that a line may cross or not.
    pub gaps: Vec<Rect>,
    /// Row by row, in reading order.
    pub text: Vec<String>,
    /// The end of the last phrase's baseline, and whether a rule follows it.
    pen: Option<(Vec2, bool)>,
}

impl<'a> Sheet<'a> {
    pub fn new(materials: &'a Materials, width: f32, height: f32) -> Self {
        Self {
            materials,
            width,
            height,
            hinted: None,
            is_plain: false,
            phrases: Vec::new(),
            marks: PathBuilder::new(),
            panels: Vec::new(),
            gaps: Vec::new(),
            text: Vec::new(),
            pen: None,
        }
    }

    pub fn style(&self, role: Role, rng: &mut Rng) -> Style<'a> {
        let style = Style::new(self.materials.typefaces.pick(role, rng), Medium::Print, rng);
        match self.hinted {
            Some(size) => style.hinted(size, rng.chance(0.5)),
            None => style,
        }
    }

    /// True with this probability, unless the sheet is plain.
    pub fn varies(&self, probability: f64, rng: &mut Rng) -> bool {
        !self.is_plain && rng.chance(probability)
    }

    /// The nearest whole number of pixels, if the type is hinted.
    pub fn snapped(&self, length: f32) -> f32 {
        self.hinted.map(|size| EM / f32::from(size)).map_or(length, |pixel| (length / pixel).round() * pixel)
    }

    /// Puts a phrase at this `size`, from `x` on the baseline `y`, and returns where it ends.
    pub fn put(&mut self, phrase: Phrase, x: f32, y: f32, size: f32) -> f32 {
        let (x, y) = (self.snapped(x), self.snapped(y));
        match (self.pen.filter(|(end, _)| end.y == y && end.x < x), self.text.last_mut()) {
            (Some((end, is_ruled)), Some(row)) => {
                *row += &format!(" {}", phrase.text());
                let gap = Rect::from_ltrb(end.x, y + size * phrase.top, x, y + size * phrase.bottom);
                self.gaps.extend(gap.filter(|gap| !is_ruled && gap.width() < CLEAR_GAP * size));
            }
            _ => self.text.push(phrase.text()),
        }
        let end = x + size * phrase.width();
        self.pen = Some((Vec2::new(end, y), false));
        self.phrases.push((phrase, Transform::from_row(size, 0.0, 0.0, size, x, y)));
        end
    }

    /// Writes what fits of a text between two edges, with the share `lean` of the spare room before it. Returns
    /// where it starts and ends.
    pub fn write(
        &mut self,
        text: &str,
        style: &Style,
        Slot { left, right, y, lean, size }: Slot,
        rng: &mut Rng,
    ) -> Option<(f32, f32)> {
        let phrase = Phrase::set(text, style, rng)?.within((right - left) / size)?;
        let start = left + lean * (right - left - size * phrase.width());
        Some((start, self.put(phrase, start, y, size)))
    }

    /// Writes a text that runs up the page, and ends at the `top`.
    pub fn write_upward(&mut self, text: &str, style: &Style, x: f32, top: f32, rng: &mut Rng) {
        if let Some(phrase) = Phrase::set(text, style, rng) {
            self.text.push(phrase.text());
            let place = Transform::from_translate(x, top + phrase.width()).pre_rotate(-90.0);
            self.phrases.push((phrase, place));
        }
    }

    /// Says that a rule parts the last phrase from the next.
    pub fn end_cell(&mut self) {
        self.pen = self.pen.map(|(end, _)| (end, true));
    }

    /// Inks a rectangle, in pieces that are short enough to bend.
    pub fn bar(&mut self, x: f32, y: f32, width: f32, height: f32) {
        let (x, y, pieces) = (self.snapped(x), self.snapped(y), (width.max(height) / EM).ceil().max(1.0));
        let piece =
            if width > height { Vec2::new(width / pieces, 0.0) } else { Vec2::new(0.0, height / pieces) };
        let sides = Vec2::new(width, height) - (pieces - 1.0) * piece;
        for corner in (0..pieces as usize).map(|at| Vec2::new(x, y) + at as f32 * piece) {
            let piece = Rect::from_xywh(corner.x, corner.y, sides.x, sides.y);
            piece.into_iter().for_each(|piece| self.marks.push_rect(piece));
        }
    }

    pub fn frame(&mut self, x: f32, y: f32, width: f32, height: f32, thickness: f32) {
        [y, y + height].into_iter().for_each(|y| self.bar(x, y, width + thickness, thickness));
        [x, x + width].into_iter().for_each(|x| self.bar(x, y, thickness, height));
    }

    /// A stroke through these points.
    pub fn stroke(&mut self, points: impl Iterator<Item = Vec2>, thickness: f32) {
        for &[from, to] in Vec::from_iter(points).array_windows() {
            let side = (to - from).perp().normalize_or_zero() * thickness / 2.0;
            self.marks.move_to(from.x - side.x, from.y - side.y);
            [to - side, to + side, from + side].into_iter().for_each(|at| self.marks.line_to(at.x, at.y));
            self.marks.close();
        }
    }

    /// One character over and over, as a rule or a leader.
    pub fn repeat(&mut self, text: &str, style: &Style, left: f32, right: f32, y: f32, rng: &mut Rng) {
        let Some(glyph) = text.chars().next().and_then(|character| style.glyph(character)) else { return };
        let step = (glyph.advance * text.len() as f32).max(0.2 * EM) * rng.range(1.0..1.1);
        for at in 0..((right - left) / step) as usize {
            let place = Transform::from_translate(left + at as f32 * step, self.snapped(y));
            glyph.outline.clone().transform(place).into_iter().for_each(|path| self.marks.push_path(&path));
        }
    }

    pub fn panel(&mut self, x: f32, y: f32, width: f32, height: f32, fill: Fill) {
        self.panels.extend(
            Rect::from_xywh(self.snapped(x), self.snapped(y), width, height).map(|area| (area, fill)),
        );
    }

    /// A shop's bars, or those of the post.
    pub fn barcode(&mut self, left: f32, right: f32, top: f32, height: f32, is_postal: bool, rng: &mut Rng) {
        let (unit, mut x) = (rng.range(0.06..0.16) * EM, left);
        while x < right {
            let [thick, gap] =
                [(); 2].map(|()| unit * if is_postal { 1.3 } else { (1 + rng.below(3)) as f32 });
            let [above, below] = [(); 2].map(|()| f32::from(is_postal && rng.chance(0.5)) * height / 3.0);
            self.bar(x, top + above, thick, height - above - below);
            x += thick + gap;
        }
    }

    /// A picture as small as a letter, which must not pass for one.
    pub fn icon(&mut self, x: f32, top: f32, side: f32, rng: &mut Rng) {
        let (corner, thickness) = (Vec2::new(x, top), rng.range(0.06..0.14) * side);
        match rng.below(6) {
            0 => self.frame(x, top, side, side, thickness),
            1 => self.marks.push_circle(x + side / 2.0, top + side / 2.0, side / 2.0),
            2 => self.panel(x, top, side, side, Fill::Photograph),
            3 => (0..3).for_each(|row| self.bar(x, top + 0.4 * side * row as f32, side, thickness)),
            4 => {
                let corners = [[0.0, 0.2], [1.0, 0.2], [0.5, 0.9], [0.0, 0.2]];
                self.stroke(corners.into_iter().map(|at| corner + side * Vec2::from(at)), thickness);
            }
            _ => self.bar(x, top, side, side * rng.range(0.7..1.0)),
        }
    }
}

/// Where a text is written.
#[derive(Clone, Copy)]
pub struct Slot {
    pub left: f32,
    pub right: f32,
    /// The baseline.
    pub y: f32,
    /// 0 is flush left, and 1 flush right.
    pub lean: f32,
    pub size: f32,
}

impl Slot {
    pub fn new(left: f32, right: f32, y: f32) -> Self {
        Self { left, right, y, lean: 0.0, size: 1.0 }
    }

    pub fn leaning(self, lean: f32) -> Self {
        Self { lean, ..self }
    }
}
