//! Putting a cell back on its line's grid. Dots alone cannot show which row or column they are in.

use glam::Vec2;

use super::cells::FoundCell;
use super::dots::Dots;

/// How many cells on either side show where one should be, of those whose own dots fix their frames.
const NEIGHBOURS: usize = 3;
/// The distance between dots, as shares of a cell's width and height.
pub(super) const SPACING: Vec2 = Vec2::new(0.54, 0.35);
/// In steps from cell to cell: a cell that is further away is no neighbour.
const MAX_DISTANCE: f32 = 6.5;
/// In distances between dots: a cell that strays further is off the grid.
const MAX_STRAY: f32 = 0.6;
/// The dots of the left column, and of the top row.
const LEFT: u8 = 0b000_111;
const TOP: u8 = 0b001_001;

pub(crate) fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

/// The same dots in a box that lies one place further along this axis, or back, if they fit in it.
fn reframed(Dots(bits): Dots, axis: usize, is_further: bool) -> Option<Dots> {
    let (step, first, last) = if axis == 0 { (3, LEFT, LEFT << 3) } else { (1, TOP, TOP << 2) };
    if is_further {
        (bits & first == 0).then(|| Dots(bits >> step))
    } else {
        (bits & last == 0).then(|| Dots(bits << step))
    }
}

/// Moves the cells that are a row or a column away from where their neighbours agree that they should be.
/// `pitch` is the step from cell to cell, in widths.
pub(super) fn align(line: &mut [FoundCell], pitch: f32) {
    for (at, axis) in (0..line.len()).flat_map(|at| [(at, 0), (at, 1)]) {
        let FoundCell { quad, dots, .. } = line[at];
        if dots.spans()[axis] {
            continue;
        }
        let shows = |other: &&FoundCell| {
            other.dots.spans()[axis]
                && other.quad.offset_of(quad.centre()).x.abs() < MAX_DISTANCE * pitch * other.quad.length()
        };
        let before = line[..at].iter().rev().filter(shows).take(NEIGHBOURS);
        let near = Vec::from_iter(
            before.chain(line[at + 1..].iter().filter(shows).take(NEIGHBOURS)).map(|other| other.quad),
        );
        let (Some(width), Some(height)) = (
            median(near.iter().map(|other| other.length())),
            median(near.iter().map(|other| other.height())),
        ) else {
            continue;
        };
        let (step, spacing) = (pitch * width, SPACING * Vec2::new(width, height));
        // In places, how far the cell is beyond where each neighbour would have it.
        let strays = near
            .iter()
            .map(|other| other.offset_of(quad.centre()))
            .map(|Vec2 { x, y }| (Vec2::new(x - step * (x / step).round(), y) / spacing)[axis]);
        let agreeing = |sign: f32| strays.clone().filter(|stray| sign * stray > MAX_STRAY).count();
        let sign =
            [1.0, -1.0].into_iter().find(|&sign| agreeing(sign) >= 2 && 3 * agreeing(sign) > 2 * near.len());
        if let Some(sign) = sign
            && let Some(dots) = reframed(dots, axis, sign < 0.0)
        {
            line[at] =
                FoundCell { dots, quad: quad.translated(-sign * spacing * Vec2::AXES[axis]), ..line[at] };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Quad;

    #[test]
    fn a_lone_dot_takes_the_row_and_column_of_its_line() {
        for (offset, seen, meant) in [
            ([11.0, 0.0], '⠁', '⠈'),
            ([0.0, -11.0], '⠂', '⠁'),
            ([0.0, 11.0], '⠁', '⠂'),
            ([3.0, 2.0], '⠁', '⠁'),
        ] {
            let cell = |at: usize| {
                let ([x, y], dots) = if at == 2 { (offset, seen) } else { ([0.0; 2], '⠿') };
                FoundCell {
                    quad: Quad::around([28.0 * at as f32 + x, y], 20.0, 31.0, 0.0),
                    dots: Dots::from_char(dots).unwrap(),
                    confidence: 1.0,
                }
            };
            let mut line = [0, 1, 2, 3, 4].map(cell);
            align(&mut line, 1.4);
            assert_eq!(String::from_iter(line.map(|cell| cell.dots.to_char())), format!("⠿⠿{meant}⠿⠿"));
        }
    }
}
