//! A picture that shapes and blocks of text are painted on.

use glam::Vec2;
use tiny_skia::{FillRule, Mask, Path, PathBuilder, Rect, Stroke, Transform};

use super::labels::Labels;
use super::materials::{EM, Kind, Role};
use super::phrase::Phrase;
use super::plane::Plane;
use super::style::Style;
use super::{Materials, Medium, Rng, words};
use crate::geometry::{Point, Quad, Size};

pub(super) struct Canvas {
    pub plane: Plane,
    pub labels: Labels,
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
        Self { plane, labels: Labels::default(), taken: Vec::new() }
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
        let (angle, places) = (rng.orientation(), (size.area() / (160 * 160)).max(1));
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
            _ if rng.chance(0.18) => (rng.log_uniform(2.5, 9.0), 1 + rng.below(3), 1 + rng.below(18)),
            _ => (rng.log_uniform(9.0, 56.0), 1 + rng.below(2) * rng.below(5), 1 + rng.below(18)),
        };
        let phrases = set_lines(lines, length, medium, materials, rng);
        let width = phrases.iter().map(|(phrase, at)| at.sx * phrase.width()).fold(EM, f32::max);
        let bend = match medium {
            Medium::Print => Bend { curvature: 0.0, depth: 0.0, shear: 0.0 },
            _ => Bend::new(width, lines, rng),
        };
        let bent = |at: Transform, point: Vec2| bend.apply(moved(point.into(), at).into());
        let mut glyphs = PathBuilder::new();
        phrases.iter().for_each(|(phrase, at)| phrase.draw(&mut glyphs, |point| bent(*at, point), |_| true));
        let Some(glyphs) = glyphs.finish() else { return };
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
        if let Some((first, at)) = phrases.first().filter(|_| rng.chance(0.2)) {
            let reach = rng.range(0.15..0.5) * EM - (at.ty + at.sy * first.top);
            let stroke = rng.range(0.03..0.15) * EM;
            for rule in [-reach, reach].into_iter().filter_map(|y| bend.rule(y, width)) {
                self.paint(&rule, Some(stroke), place, ink);
            }
        }
        for (phrase, at) in &phrases {
            phrase.label(&mut self.labels, |point| moved(bent(*at, point).into(), place).into());
        }
    }
}

/// Lines of about `length` characters, centred on the origin, and where each is put.
fn set_lines(
    lines: usize,
    length: usize,
    medium: Medium,
    materials: &Materials,
    rng: &mut Rng,
) -> Vec<(Phrase, Transform)> {
    let choose = |rng: &mut Rng| match rng.chance(if medium == Medium::Sign { 0.2 } else { 0.0 }) {
        true => {
            let kind = rng.weighted(&[(Kind::Display, 6), (Kind::Script, 3), (Kind::DotMatrix, 1)]);
            Style::new(materials.typefaces.pick(Role::Of(kind), rng), medium, rng)
        }
        false => Style::any(materials, medium, rng),
    };
    let (mut style, mut phrases, mut bottom) = (choose(rng), Vec::new(), 0.0);
    let (spacing, is_centred) = (rng.log_uniform(0.06, 0.7) * EM, rng.chance(0.6));
    let size_spread = if medium == Medium::Sign && rng.chance(0.4) { 0.4 } else { 0.0 };
    for _ in 0..lines {
        if rng.chance(0.15) {
            style = choose(rng);
        }
        let size = rng.bell(size_spread).exp();
        let write = if rng.chance(0.12) { words::postal } else { words::line };
        let mut text = write((length as f32 / size).ceil() as usize + rng.below(2), materials, rng);
        if length > 2 && rng.chance(0.08) {
            // A lone character is the easiest to miss.
            text = format!("{} {text}", words::line(1, materials, rng));
        }
        let Some(phrase) = Phrase::set(&text, &style, rng) else { continue };
        let baseline = bottom - size * phrase.top;
        let left = -0.5 * if is_centred { size * phrase.width() } else { 0.55 * EM * length as f32 };
        bottom = baseline + size * phrase.bottom + spacing;
        phrases.push((phrase, Transform::from_row(size, 0.0, 0.0, size, left, baseline)));
    }
    phrases.into_iter().map(|(phrase, place)| (phrase, place.post_translate(0.0, -bottom / 2.0))).collect()
}

/// How a sign's lines are bent: round an arc, and into the distance.
struct Bend {
    /// One over the radius, and positive where the middle is raised.
    curvature: f32,
    /// How much farther away the sign is for each unit to the right.
    depth: f32,
    /// How far it drops for each unit to the right, with its stems upright.
    shear: f32,
}

impl Bend {
    fn new(width: f32, lines: usize, rng: &mut Rng) -> Self {
        let turn = match rng.chance(0.3) && width > 2.0 * EM {
            true => rng.log_uniform(0.35, 3.6) * if rng.chance(0.65) { 1.0 } else { -1.0 },
            false => 0.0,
        };
        let sharpest = 1.0 / (EM * (0.8 + 1.2 * lines as f32));
        Self {
            curvature: (turn / width).clamp(-sharpest, sharpest),
            depth: rng.sometimes(0.3, 0.3) / width,
            shear: rng.sometimes(0.25, 0.18),
        }
    }

    fn apply(&self, Vec2 { mut x, mut y }: Vec2) -> Vec2 {
        if self.curvature != 0.0 {
            let (radius, (sin, cos)) = (self.curvature.recip(), (x * self.curvature).sin_cos());
            (x, y) = ((radius - y) * sin, radius - (radius - y) * cos);
        }
        Vec2::new(x, y + self.shear * x) / (1.0 + self.depth * x).max(0.3)
    }

    /// A rule that runs beside the lines, as the rim of a seal does.
    fn rule(&self, y: f32, width: f32) -> Option<Path> {
        let mut path = PathBuilder::new();
        for step in 0..=24 {
            let Vec2 { x, y } = self.apply(Vec2::new((step as f32 / 24.0 - 0.5) * (width + 2.0 * EM), y));
            if step == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        path.finish()
    }
}
