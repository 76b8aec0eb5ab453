//! Outlines to coverage, by exact areas.

use ab_glyph_rasterizer::{Rasterizer, point};
use tiny_skia::{Path, PathSegment, Point};

use super::plane::Plane;

/// Adds a path to the coverage in `plane`, with each of its points moved to a `place` in pixels.
pub(super) fn fill(plane: &mut Plane, path: &Path, place: impl Fn(Point) -> Point) {
    let mut rasterizer = Rasterizer::new(plane.size.width, plane.size.height);
    // The rasterizer clips rows, but not columns.
    let right = plane.size.width as f32 - 0.01;
    let pixel = |at: Point| {
        let Point { x, y } = place(at);
        point(x.clamp(0.01, right), y)
    };
    let (mut start, mut pen) = (point(0.0, 0.0), point(0.0, 0.0));
    for segment in path.segments() {
        let from = pen;
        match segment {
            PathSegment::MoveTo(to) => {
                rasterizer.draw_line(from, start);
                start = pixel(to);
                pen = start;
            }
            PathSegment::LineTo(to) => {
                pen = pixel(to);
                rasterizer.draw_line(from, pen);
            }
            PathSegment::QuadTo(control, to) => {
                pen = pixel(to);
                rasterizer.draw_quad(from, pixel(control), pen);
            }
            PathSegment::CubicTo(first, second, to) => {
                pen = pixel(to);
                rasterizer.draw_cubic(from, pixel(first), pixel(second), pen);
            }
            PathSegment::Close => {}
        }
    }
    rasterizer.draw_line(pen, start);
    rasterizer.for_each_pixel(|at, coverage| plane.values[at] = (plane.values[at] + coverage).min(1.0));
}
