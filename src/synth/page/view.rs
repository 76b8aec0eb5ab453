//! A sheet as a screen, a scanner or a camera shows it.

use glam::Vec2;
use tiny_skia::{PathBuilder, Point, Rect, Transform};

use super::sheet::{Fill, Sheet};
use crate::geometry::{Quad, Size};
use crate::synth::canvas::{Canvas, moved};
use crate::synth::labels::Labels;
use crate::synth::materials::EM;
use crate::synth::plane::Plane;
use crate::synth::print::{self, Process};
use crate::synth::{Materials, Rng, Scene, paint, raster};

/// On a panel darker than this, text is as light as the paper.
const DARK: f32 = 0.55;
/// In pixels to the em: smaller type would not survive a threshold or a till's head.
const COARSE: f32 = 15.0;

/// From a sheet to a picture.
pub struct View {
    pub size: Size,
    /// The point of the sheet that is in the middle.
    pub centre: Vec2,
    /// Pixels to the em, across and down.
    pub em: Vec2,
    pub angle: f32,
    /// How far a line drops, over the square of its distance from the middle.
    pub curl: f32,
    /// How much farther away the sheet is for each pixel across and down.
    pub depth: Vec2,
}

impl View {
    fn place(&self) -> impl Fn(Vec2) -> Vec2 + Copy {
        let (turn, middle) = (Vec2::from_angle(self.angle), self.size.to_vec2() / 2.0);
        move |point| {
            let Vec2 { x, y } = (point - self.centre) * self.em / EM;
            let flat = Vec2::new(x, y + self.curl * x * x);
            middle + turn.rotate(flat) / (1.0 + self.depth.dot(flat)).max(0.3)
        }
    }

    /// The coverage of a sheet's text and marks, and its labels.
    fn ink(&self, sheet: &Sheet) -> (Plane, Labels) {
        let (place, mut glyphs, mut labels) = (self.place(), PathBuilder::new(), Labels::default());
        for (phrase, at) in &sheet.phrases {
            let (place, margin) = (|point: Vec2| place(moved(point.into(), *at).into()), 2.5 * self.em.y);
            let seen = |point: Vec2| {
                point.min_element() > -margin && (point - self.size.to_vec2()).max_element() < margin
            };
            phrase.draw(&mut glyphs, place, seen);
            phrase.label(&mut labels, place);
        }
        let gap = |gap: &Rect| Quad::upright([gap.left(), gap.top(), gap.right(), gap.bottom()]);
        labels
            .unsure
            .extend(sheet.gaps.iter().map(|area| gap(area).map(|corner| place(corner.into()).into())));
        let mut ink = Plane::filled(self.size, 0.0);
        glyphs.finish().into_iter().for_each(|glyphs| raster::fill(&mut ink, &glyphs, |point| point));
        let placed = |Point { x, y }| {
            let Vec2 { x, y } = place(Vec2::new(x, y));
            Point { x, y }
        };
        sheet.marks.clone().finish().into_iter().for_each(|marks| raster::fill(&mut ink, &marks, placed));
        (ink, labels)
    }

    /// How far each pixel is from paper towards ink, before any text.
    fn ground(&self, sheet: &Sheet, rng: &mut Rng) -> Plane {
        let (place, mut ground) = (self.place(), Canvas::new(Plane::filled(self.size, 0.0)));
        for &(area, fill) in &sheet.panels {
            let corners = Quad::upright([area.left(), area.top(), area.right(), area.bottom()]).corners();
            let mut outline = PathBuilder::new();
            for step in 0..16 {
                let Vec2 { x, y } =
                    place(corners[step / 4].lerp(corners[(step / 4 + 1) % 4], (step % 4) as f32 / 4.0));
                if step == 0 { outline.move_to(x, y) } else { outline.line_to(x, y) }
            }
            let frame = Rect::from_xywh(0.0, 0.0, self.size.width as f32, self.size.height as f32);
            let is_seen = |area: Rect| frame.is_some_and(|frame| frame.intersect(&area).is_some());
            let Some(outline) = outline.finish().filter(|outline| is_seen(outline.bounds())) else {
                continue;
            };
            match fill {
                Fill::Shade(level) => ground.paint(&outline, None, Transform::identity(), level),
                Fill::Photograph => {
                    let mut coverage = Canvas::new(Plane::filled(self.size, 0.0));
                    coverage.paint(&outline, None, Transform::identity(), 1.0);
                    ground.plane.cover(&coverage.plane, &photograph(self.size, sheet.materials, rng));
                }
            }
        }
        ground.plane
    }

    pub fn show(&self, sheet: &Sheet, process: Process, rng: &mut Rng) -> Scene {
        let ((mut ink, labels), size, em, materials) =
            (self.ink(sheet), self.size, self.em.y, sheet.materials);
        if process == Process::Subtitle {
            return labels.on(subtitled(&ink, em, materials, rng).to_grey());
        }
        print::spread(&mut ink, rng.range(-0.3..0.9));
        if process == Process::Thermal && em > COARSE {
            ink = print::thermal(ink, rng);
        }
        if sheet.varies(0.3, rng) {
            // Colours on a screen, and fading on paper.
            let cell = (rng.log_uniform(1.5, 8.0) * em).max(8.0);
            let cells = Size {
                height: 2 + (size.height as f32 / cell) as usize,
                width: 2 + (size.width as f32 / cell) as usize,
            };
            ink.combine(&Plane::noise(cells, size, 0.35, rng), |ink, fade| {
                ink * (0.85 + fade).clamp(0.3, 1.0)
            });
        }
        let mut ground = self.ground(sheet, rng);
        if process != Process::Screen && !sheet.is_plain {
            soil(&mut ground, &ink, em, rng);
        }
        ink.combine(&ground, |ink, ground| ground + ink * (f32::from(ground < DARK) - ground));
        let mut picture = match process {
            _ if sheet.is_plain && process == Process::Screen => inverted(ink),
            Process::Screen if rng.chance(0.3) => inverted(ink),
            Process::Screen => print::screen(ink, rng),
            Process::Thresholded if em > COARSE => print::thresholded(&ink, em, rng),
            _ => print::photographed(ink, em.min(30.0), materials, rng),
        };
        if sheet.varies(if process == Process::Thermal { 0.3 } else { 0.06 }, rng) {
            let (contrast, (_, lightest)) = (rng.range(0.22..0.6), picture.range());
            picture.map(|level| lightest.min(1.0) + contrast * (level - lightest));
        }
        labels.on(picture.to_grey())
    }
}

fn inverted(mut ink: Plane) -> Plane {
    ink.map(|coverage| 1.0 - coverage);
    ink
}

fn photograph(size: Size, materials: &Materials, rng: &mut Rng) -> Plane {
    let mut plane = Plane::filled(size, rng.range(0.3..0.7));
    paint::texture(&mut plane, rng.range(0.08..0.3), materials, rng);
    plane.map(|level| level.clamp(0.0, 1.0));
    plane
}

/// Adds what paper has besides its print: the back showing through, and specks.
fn soil(ground: &mut Plane, ink: &Plane, em: f32, rng: &mut Rng) {
    let Size { height, width } = ground.size;
    if rng.chance(0.12) {
        let (back, strength) = (ink.patch([1.0, 0.02], [-1.0, 1.0], ink.size), rng.range(0.03..0.1));
        ground.combine(&back.blurred([(0.07 * em).clamp(0.6, 2.0); 2]), |ground, back| {
            ground + strength * back
        });
    }
    for _ in 0..if rng.chance(0.35) { rng.below(2 + ground.size.area() / 3000) } else { 0 } {
        let [across, down] = [(); 2].map(|()| 1 + rng.below(1 + (0.16 * em) as usize));
        let (left, top, level) = (rng.below(width), rng.below(height), rng.range(0.3..1.0));
        for row in ground.values.chunks_mut(width).skip(top).take(down) {
            row[left..width.min(left + across)].fill(level);
        }
    }
}

/// Light letters with a dark edge, over a picture.
fn subtitled(ink: &Plane, em: f32, materials: &Materials, rng: &mut Rng) -> Plane {
    let mut scene = photograph(ink.size, materials, rng);
    let (dark, light, gain) = (rng.range(0.0..0.15), rng.range(0.85..1.0), rng.range(2.0..8.0));
    let edge = ink.blurred([rng.range(0.03..0.07) * em; 2]);
    scene.combine(&edge, |level, edge| level + (gain * edge).min(1.0) * (dark - level));
    scene.combine(ink, |level, ink| level + ink * (light - level));
    scene
}
