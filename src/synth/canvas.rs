//! A picture that shapes and blocks of text are painted on.

use tiny_skia::{FillRule, Mask, Path, PathBuilder, Rect, Stroke, Transform};

use super::materials::EM;
use super::plane::Plane;
use super::style::Style;
use super::{Materials, Medium, Rng, words};
use crate::geometry::{Point, Quad, Size};

pub(super) struct Canvas {
    pub plane: Plane,
    pub words: Vec<(Quad, String)>,
    /// Where there are blocks of text already.
    taken: Vec<Quad>,
}

pub(super) fn moved([x, y]: Point, place: Transform) -> Point {
    [place.sx * x + place.kx * y + place.tx, place.ky * x + place.sy * y + place.ty]
}

pub(super) fn placed(rectangle: Rect, place: Transform) -> Quad {
    Quad::upright([rectangle.left(), rectangle.top(), rectangle.right(), rectangle.bottom()])
        .map(|corner| moved(corner, place))
}

impl Canvas {
    pub fn new(plane: Plane) -> Self {
        Self { plane, words: Vec::new(), taken: Vec::new() }
    }

    /// Signs or print on a cluttered ground.
    pub fn scene(size: Size, medium: Medium, materials: &Materials, rng: &mut Rng) -> Self {
        let mut canvas = Self::new(Plane::filled(size, rng.range(0.0..1.0)));
        if medium == Medium::Sign && rng.chance(0.8) && !materials.photos.is_empty() {
            let (photo, reach) = (rng.pick(&materials.photos), rng.log_uniform(0.12, 1.0));
            let (left, top, upright) =
                (rng.range(0.0..=1.0 - reach), rng.range(0.0..=1.0 - reach), rng.chance(0.7));
            let shape = if upright { size } else { Size { height: size.width, width: size.height } };
            let patch = Plane::from_patch(photo, [left, top], [reach; 2], shape);
            canvas.plane = if upright { patch } else { Plane::from_fn(size, |x, y| patch.at(y, x)) };
        }
        let (angle, places) = (rng.orientation(), size.area().div_ceil(160 * 160));
        for _ in 0..rng.below(if medium == Medium::Sign { 4 * places } else { 2 * places }) {
            canvas.clutter(angle, rng);
        }
        for _ in 0..if rng.chance(0.1) { 0 } else { 2 + rng.below(4 * places) } {
            let angle = if medium == Medium::Sign && rng.chance(0.2) { rng.orientation() } else { angle };
            canvas.block(medium, angle, materials, rng);
        }
        canvas
    }

    /// Fills a path, or with a `stroke` draws its edge.
    pub fn paint(&mut self, path: &Path, stroke: Option<f32>, place: Transform, level: f32) {
        let size = self.plane.size;
        let mut mask = Mask::new(size.width as u32, size.height as u32).expect("a scene is not empty");
        let band = stroke.and_then(|width| path.stroke(&Stroke { width, ..Stroke::default() }, 1.0));
        mask.fill_path(band.as_ref().unwrap_or(path), FillRule::Winding, true, place);
        for (value, &coverage) in self.plane.values.iter_mut().zip(mask.data()) {
            *value += f32::from(coverage) / 255.0 * (level.clamp(0.0, 1.0) - *value);
        }
    }

    pub fn somewhere(&self, angle: f32, rng: &mut Rng) -> Transform {
        let Size { height, width } = self.plane.size;
        let (x, y) = (rng.range(0.0..width as f32), rng.range(0.0..height as f32));
        Transform::from_translate(x, y).pre_rotate(angle.to_degrees())
    }

    /// What is not text, and may look like it: rules, panels, discs, arrows, windows, bricks and railings.
    pub fn clutter(&mut self, angle: f32, rng: &mut Rng) {
        let (width, height) = (rng.log_uniform(2.0, 120.0), rng.log_uniform(2.0, 90.0));
        let [columns, rows] = [0.5, 0.3].map(|often| if rng.chance(often) { 3 + rng.below(12) } else { 1 });
        let [across, down] = [width, height].map(|side| side + rng.log_uniform(1.5, 20.0));
        let (kind, stagger) =
            (rng.below(if columns > 1 { 8 } else { 11 }), if rng.chance(0.3) { 0.5 } else { 0.0 });
        let mut path = PathBuilder::new();
        for (row, column) in (0..rows * columns).map(|at| ((at / columns) as f32, (at % columns) as f32)) {
            let (x, y) = (
                (column + row % 2.0 * stagger - columns as f32 / 2.0) * across,
                (row - rows as f32 / 2.0) * down,
            );
            match (kind, Rect::from_xywh(x, y, width, height)) {
                (0..7, Some(cell)) => path.push_rect(cell),
                (7..9, Some(cell)) => path.push_oval(cell),
                _ => {
                    path.move_to(x, y);
                    (0..2 + rng.below(4))
                        .for_each(|_| path.line_to(x + rng.range(0.0..width), y + rng.range(0.0..height)));
                    path.close();
                }
            }
        }
        let stroke = rng.chance(0.4).then(|| rng.log_uniform(0.8, 5.0));
        let place = self.somewhere(angle, rng).pre_concat(Transform::from_skew(0.0, rng.sometimes(0.4, 0.2)));
        path.finish().into_iter().for_each(|path| self.paint(&path, stroke, place, rng.range(0.0..1.0)));
    }

    /// Some lines of text, perhaps on a panel, unless they would lie on others.
    pub fn block(&mut self, medium: Medium, angle: f32, materials: &Materials, rng: &mut Rng) {
        let (em, lines, length) = match medium {
            Medium::Print => (rng.log_uniform(10.0, 36.0), 1 + rng.below(12), 4 + rng.below(36)),
            _ if rng.chance(0.08) => (rng.log_uniform(70.0, 260.0), 1, 1 + rng.below(6)),
            _ => (rng.log_uniform(11.0, 64.0), 1 + rng.below(2) * rng.below(5), 1 + rng.below(18)),
        };
        let Some((glyphs, words)) = set_lines(lines, length, medium, materials, rng) else { return };
        let (inked, stretch) =
            (glyphs.bounds(), if medium == Medium::Sign { (rng.bell(0.16) - 0.05).exp() } else { 1.0 });
        let Some(panel) = inked.outset(rng.range(0.15..1.0) * EM, rng.range(0.1..0.7) * EM) else { return };
        let place = self
            .somewhere(angle, rng)
            .pre_scale(stretch * em / EM, em / EM)
            .pre_translate(-(inked.left() + inked.right()) / 2.0, -(inked.top() + inked.bottom()) / 2.0);
        let room = placed(panel, place);
        if self.taken.iter().any(|other| other.overlap(room) > 0.0) {
            return;
        }
        self.taken.push(room);
        let (size, [x, y]) = (self.plane.size, room.centre().to_array());
        let mut ground = self.plane.at(x / size.width as f32, y / size.height as f32);
        let (frame, backdrop) = (PathBuilder::from_rect(panel), self.plane.clone());
        let has_panel = rng.chance(if medium == Medium::Sign { 0.55 } else { 0.2 });
        ground = if has_panel { rng.range(0.0..1.0) } else { ground };
        self.paint(&frame, None, place, ground);
        if !has_panel && medium == Medium::Sign {
            // What lies behind the text shows, more or less faintly.
            let showing = rng.range(0.3..1.0);
            self.plane.combine(&backdrop, |plain, behind| plain + showing * (behind - plain));
        }
        let contrast = rng.range(if has_panel { 0.12 } else { 0.25 }..0.9);
        let ink = if rng.range(0.3..0.7) < ground { ground - contrast } else { ground + contrast };
        if rng.chance(0.2) {
            self.paint(&frame, Some(rng.range(0.03..0.16) * EM), place, ink);
        }
        let shadow = place.pre_translate(rng.bell(0.05 * EM), rng.bell(0.05 * EM));
        match if medium == Medium::Sign { rng.below(10) } else { 9 } {
            0 => self.paint(&glyphs, None, shadow, rng.range(0.0..1.0)),
            1 => self.paint(&glyphs, Some(rng.range(0.05..0.14) * EM), place, rng.range(0.0..1.0)),
            2 | 3 => self.paint(&glyphs, Some(rng.range(0.01..0.07) * EM), place, ink),
            _ => {}
        }
        self.paint(&glyphs, None, place, ink);
        self.words.extend(words.into_iter().map(|(rectangle, text)| (placed(rectangle, place), text)));
    }
}

/// The glyphs of lines of about `length` characters, and each word's box.
fn set_lines(
    lines: usize,
    length: usize,
    medium: Medium,
    materials: &Materials,
    rng: &mut Rng,
) -> Option<(Path, Vec<(Rect, String)>)> {
    let (mut style, mut glyphs, mut boxes) =
        (Style::any(materials, medium, rng), PathBuilder::new(), Vec::new());
    let (leading, is_table) =
        (rng.range(if medium == Medium::Print { 1.05 } else { 0.92 }..1.6) * EM, rng.chance(0.15));
    for line in 0..lines {
        if rng.chance(0.15) {
            style = Style::any(materials, medium, rng);
        }
        let mut pen = rng.sometimes(0.3, EM);
        let write = if rng.chance(0.12) { words::postal } else { words::line };
        let mut text = write(length + rng.below(3), materials, rng);
        if rng.chance(0.08) {
            // A lone character is the easiest to miss.
            text = format!("{} {text}", words::line(1, materials, rng));
        }
        for word in style.drawable(&text).split_whitespace() {
            let (placed, width) = style.set(word, rng);
            let mut outline = PathBuilder::new();
            placed.iter().for_each(|glyph| outline.push_path(&glyph.outline));
            let outline =
                outline.finish()?.transform(Transform::from_translate(pen, line as f32 * leading))?;
            let tight = outline.compute_tight_bounds()?;
            // A lone dash or dot gets the box of a small letter.
            boxes.push((tight.outset(0.0, (0.22 * EM - tight.height() / 2.0).max(0.0))?, word.to_owned()));
            glyphs.push_path(&outline);
            pen += width + style.space * if is_table { rng.range(1.0..6.0) } else { rng.range(0.85..1.05) };
        }
    }
    Some((glyphs.finish()?, boxes))
}
