//! Lines of cells on a surface, and how a camera sees that surface.

use tiny_skia::{Rect, Transform};

use super::dots::Punch;
use super::text::Text;
use super::{BOX, as_seen};
use crate::braille::Dots;
use crate::geometry::{Point, Quad, Size};
use crate::synth::Rng;
use crate::synth::canvas::moved;
use crate::synth::plane::Plane;

/// From a surface, on which a cell's dots are 1 apart, to the picture.
pub(super) struct Projection {
    /// Without the perspective and the curve.
    pub place: Transform,
    /// How far from its centre the surface may show.
    pub reach: f32,
    depth: [f32; 2],
    curve: f32,
}

impl Projection {
    /// For cells of this width and angle. `obliquity` scales how far from square on the camera is.
    pub fn new(size: Size, (width, angle): (f32, f32), obliquity: f32, rng: &mut Rng) -> Self {
        let scale = width / BOX[0];
        let side = size.width.max(size.height) as f32 / scale;
        let [skew, stretch] = [rng.sometimes(0.5, 0.09), rng.bell(0.08)].map(|change| obliquity * change);
        let place = Transform::from_translate(size.width as f32 / 2.0, size.height as f32 / 2.0)
            .pre_rotate(angle.to_degrees())
            .pre_concat(Transform::from_row(scale, 0.0, scale * skew, scale * stretch.exp(), 0.0, 0.0));
        let [across, down, curve] =
            [0.05, 0.05, 0.03].map(|deviation| rng.sometimes(0.4, obliquity * deviation) / side);
        Self { place, reach: 0.75 * side, depth: [across, down], curve }
    }

    pub fn show(&self, [x, y]: Point) -> Point {
        let distance = 1.0 + self.depth[0] * x + self.depth[1] * y;
        moved([x / distance, (y + self.curve * x * x) / distance], self.place)
    }

    /// The pixels between a cell's dots.
    pub fn scale(&self) -> f32 {
        self.place.sx.hypot(self.place.ky)
    }

    pub fn angle(&self) -> f32 {
        self.place.ky.atan2(self.place.sx)
    }
}

pub(super) struct Grid {
    pub lines: Vec<Vec<Dots>>,
    /// The first cell's centre, and the steps to the next cell and line.
    pub origin: Point,
    pub pitch: [f32; 2],
}

impl Grid {
    /// A page that reaches this far from its centre, or ends before that.
    pub fn page(reach: f32, pitch: [f32; 2], rng: &mut Rng) -> Self {
        let origin = [0, 1].map(|k| {
            -reach * if rng.chance(0.25) { rng.range(-0.3..1.0) } else { 1.0 } - rng.range(0.0..pitch[k])
        });
        let [columns, rows] = [0, 1].map(|k| ((reach - origin[k]) / pitch[k]) as usize + 2);
        let (text, ragged) = (Text::new(rng), rng.range(0.0..0.7));
        let mut line =
            |_| text.line(if rng.chance(ragged.into()) { rng.below(columns) } else { columns }, rng);
        Self { lines: (0..rows).map(&mut line).collect(), origin, pitch }
    }

    /// The few words of a sign, near the centre.
    pub fn label(reach: f32, rng: &mut Rng) -> Self {
        let pitch = [rng.range(2.2..3.2), rng.range(3.7..6.0)];
        let (rows, columns) =
            (1 + rng.below(2) * rng.below(4), 2 + rng.below(3) * rng.below(7) + rng.below(4));
        let extent = [(columns - 1) as f32 * pitch[0], (rows - 1) as f32 * pitch[1]];
        let origin = [0, 1].map(|k| rng.bell(0.2 * reach) - extent[k] * rng.range(0.2..0.8));
        let text = Text::new(rng);
        let lines = (0..rows).map(|row| text.line(columns - row.min(1) * rng.below(columns - 1), rng));
        Self { lines: lines.collect(), origin, pitch }
    }

    /// What its cells cover, with a margin.
    pub fn area(&self, margins: [f32; 2]) -> Rect {
        let counts = [self.lines.iter().map(Vec::len).max().unwrap_or(0), self.lines.len()];
        let [left, top] = [0, 1].map(|k| self.origin[k] - BOX[k] / 2.0 - margins[k]);
        let [width, height] =
            [0, 1].map(|k| counts[k].saturating_sub(1) as f32 * self.pitch[k] + BOX[k] + 2.0 * margins[k]);
        Rect::from_xywh(left, top, width, height).expect("a cell has an area")
    }

    /// Presses the dots into a picture, and returns the cells that show.
    pub fn emboss(
        &self,
        plane: &mut Plane,
        view: &Projection,
        punch: &Punch,
        rng: &mut Rng,
    ) -> Vec<(Quad, Dots)> {
        let (limits, mut cells) = (plane.size.to_vec2(), Vec::new());
        for (row, line) in self.lines.iter().enumerate() {
            for (column, &dots) in line.iter().enumerate().filter(|(_, dots)| dots.0 > 0) {
                let centre = [0, 1].map(|k| self.origin[k] + [column, row][k] as f32 * self.pitch[k]);
                let quad = Quad::around(centre, BOX[0], BOX[1], 0.0).map(|corner| view.show(corner));
                let bounds = quad.bounds();
                if bounds.max.min_element() >= 0.0 && bounds.min.cmple(limits).all() {
                    punch.cell(plane, quad, dots, rng);
                    cells.push(as_seen(quad, dots));
                }
            }
        }
        cells
    }
}
