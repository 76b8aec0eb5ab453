//! The frame in which a picture of Braille is read.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;

use super::cells::{Proposal, merge};
use super::output::CELL_WIDTH;
use super::page::CellLines;
use crate::geometry::{Point, Quad, Rectangle, Rotation, Size};
use crate::picture::Pyramid;

/// Cells within this factor of the best width, and this many radians of level, are read as they are.
pub const NEAR_WIDTH: f32 = 1.17;
const NEAR_LEVEL: f32 = 0.1;

/// The picture, turned and scaled so that its cells are level and of the best width.
#[derive(Clone, Copy)]
pub struct Viewport {
    /// The whole viewport, in the picture.
    pub frame: Quad,
    pub size: Size,
}

impl Viewport {
    pub fn new(picture: Size, width: f32, angle: f32) -> Self {
        // Whole steps and right angles keep the picture sharp.
        let snapped = |value: f32, unit: f32, near: f32| {
            Some((value / unit).round() * unit).filter(|round| (round - value).abs() < near).unwrap_or(value)
        };
        let step = snapped((width / CELL_WIDTH).log2(), 1.0, NEAR_WIDTH.log2()).exp2().max(0.5);
        let corners = Quad::from(Rectangle::from(picture)).0;
        let frame = Quad::enclosing(corners.into_iter(), snapped(angle, FRAC_PI_2, NEAR_LEVEL));
        let [width, height] =
            [frame.length(), frame.height()].map(|side| ((side / step).round() as usize).max(1));
        Self { frame, size: Size { height, width } }
    }

    /// The picture's pixels in one of its own.
    pub fn step(&self) -> f32 {
        self.frame.length() / self.size.width as f32
    }

    pub fn to_picture(self, point: Point) -> Point {
        let ([origin, right, _, below], share) =
            (self.frame.corners(), Vec2::from(point) / self.size.to_vec2());
        (origin + share.x * (right - origin) + share.y * (below - origin)).into()
    }

    /// The cells that these proposals make, within a picture of this size.
    pub fn page(&self, proposals: &[Proposal], picture: Size) -> CellLines {
        let (mut cells, whole) = (merge(proposals.into()), Quad::from(Rectangle::from(picture)));
        cells.retain(|cell| whole.contains(self.to_picture(cell.quad.centre().into())));
        CellLines::new(&cells)
    }

    /// The picture's grey level at any point of the viewport, which is 0 beyond the picture.
    pub fn sampler(self, pyramid: &Pyramid) -> impl Fn(Vec2) -> f32 {
        let number = (self.step().log2() as usize).min(pyramid.levels().len() - 1);
        let (level, scale) = (&pyramid.levels()[number], (1 << number) as f32);
        let [origin, right, below] =
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|point| Vec2::from(self.to_picture(point)) / scale);
        move |point| {
            let at = origin + point.x * (right - origin) + point.y * (below - origin) - 0.5;
            image::imageops::interpolate_bilinear(level, at.x, at.y).map_or(0.0, |pixel| pixel[0].into())
        }
    }

    pub fn turned(self) -> Self {
        Self { frame: self.frame.turned(2), ..self }
    }

    /// The turn that makes the picture upright, where the viewport is or is not `upside_down`.
    pub fn rotation(self, upside_down: bool) -> Rotation {
        Rotation::levelling(if upside_down { self.turned() } else { self }.frame.angle())
    }
}
