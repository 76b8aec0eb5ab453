//! Reading sparse cells again, from the picture. A lone dot gives the network no frame, so it is often lost or put
//! in the wrong row. On a clean page the fuller cells show both the grid and what a dot looks like.

use glam::Vec2;

use super::cells::FoundCell;
use super::dots::Dots;
use super::grid::{SPACING, median};
use super::output::sigmoid;
use super::page::CellLines;
use crate::geometry::{Quad, suppress};

/// A cell shows the grid if it fills its frame with this many dots and this confidence. A page needs this many.
const ANCHOR_DOTS: u32 = 3;
const ANCHOR_CONFIDENCE: f32 = 0.8;
const MIN_ANCHORS: usize = 4;
/// The template is the mean of about this many anchors' dots.
const TRAINING_ANCHORS: usize = 60;
/// A patch's samples across, and the distance between them as a share of that between dots. The template is a
/// sample smaller on each side, and slides within it.
const PATCH: usize = 7;
const WINDOW: usize = PATCH - 2;
const SAMPLE_STEP: f32 = 0.16;
/// As shares of a usual dot's response: paper gives less than the first and varies by less than the second, which a
/// dent does not; and a dot lies within the third.
const PAPER: f32 = 0.35;
const PLAIN_PAPER: f32 = 0.3;
const DOT: std::ops::Range<f32> = 0.6..1.7;
/// A dot correlates with the template by more than this.
const MIN_CORRELATION: f32 = 0.75;
/// A page is clean if the template reads this share of the anchors as the network does.
const CLEAN: f32 = 0.95;
/// In cells: how far an anchor may be off the grid of the one before it.
const MAX_SLIP: f32 = 0.17;
/// A line is followed beyond its anchors until it has this many places without a cell.
const MAX_BLANKS: usize = 3;
/// How many anchors on either side place a cell.
const NEIGHBOURS: usize = 2;

type Window = [f32; WINDOW * WINDOW];

fn dot_product(a: &Window, b: &Window) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn is_anchor(cell: &FoundCell) -> bool {
    cell.confidence > ANCHOR_CONFIDENCE
        && cell.dots.0.count_ones() >= ANCHOR_DOTS
        && cell.dots.spans() == [true; 2]
}

/// Where dots 1 to 6 of a cell are.
fn dot_centres(cell: Quad) -> [Vec2; 6] {
    let (spacing, along) =
        (SPACING * Vec2::new(cell.length(), cell.height()), Vec2::from_angle(cell.angle()));
    let offset = |dot: usize| Vec2::new((dot / 3) as f32 - 0.5, (dot % 3) as f32 - 1.0);
    std::array::from_fn(|dot| cell.centre() + along.rotate(spacing * offset(dot)))
}

fn raised_centres(cell: &FoundCell) -> impl Iterator<Item = Vec2> {
    dot_centres(cell.quad)
        .into_iter()
        .zip(cell.dots.raised())
        .filter_map(|(at, is_raised)| is_raised.then_some(at))
}

/// The picture around each of a cell's dots.
fn patches(cell: Quad, grey: &impl Fn(Vec2) -> f32) -> [[f32; PATCH * PATCH]; 6] {
    let step = SAMPLE_STEP * SPACING.x * cell.length();
    let offset =
        |at: usize| step * (Vec2::new((at % PATCH) as f32, (at / PATCH) as f32) - (PATCH / 2) as f32);
    dot_centres(cell).map(|centre| std::array::from_fn(|at| grey(centre + offset(at))))
}

/// One of a patch's nine windows, less its mean. The fifth is central.
fn window(patch: &[f32; PATCH * PATCH], shift: usize) -> Window {
    let values: Window =
        std::array::from_fn(|at| patch[(at / WINDOW + shift / 3) * PATCH + at % WINDOW + shift % 3]);
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.map(|value| value - mean)
}

/// A matched filter for this page's dots.
struct Template {
    /// Of length 1.
    shape: Window,
    /// What a usual dot gives.
    response: f32,
}

impl Template {
    /// `None` unless the page is clean.
    fn learn(anchors: &[FoundCell], grey: &impl Fn(Vec2) -> f32) -> Option<Self> {
        let some = anchors.iter().step_by(anchors.len().div_ceil(TRAINING_ANCHORS));
        let seen = Vec::from_iter(some.map(|cell| (patches(cell.quad, grey), cell.dots)));
        let raised = || {
            seen.iter()
                .flat_map(|(patches, dots)| patches.iter().zip(dots.raised()))
                .filter_map(|(patch, is)| is.then_some(patch))
        };
        let mut sum = Window::default();
        for patch in raised() {
            sum.iter_mut().zip(window(patch, 4)).for_each(|(sum, value)| *sum += value);
        }
        let length = dot_product(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
        let mut template = Self { shape: sum.map(|value| value / length), response: 1.0 };
        template.response =
            median(raised().map(|patch| template.apply(patch).0)).filter(|&usual| usual > 0.0)?;
        let agreeing =
            seen.iter().filter(|(patches, dots)| template.read(patches).is_some_and(|read| read.0 == *dots));
        let share = agreeing.count() as f32 / seen.len() as f32;
        log::debug!("a template of the dots reads {share:.2} of the surest cells");
        (share >= CLEAN).then_some(template)
    }

    /// The best response in a patch, as a share of the usual one, and the correlation there.
    fn apply(&self, patch: &[f32; PATCH * PATCH]) -> (f32, f32) {
        let windows =
            (0..9).map(|shift| window(patch, shift)).map(|seen| (dot_product(&seen, &self.shape), seen));
        let (response, seen) = windows.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are nine");
        (response / self.response, response / dot_product(&seen, &seen).sqrt())
    }

    /// A cell's dots and their confidence, if each of the six is plainly there or not.
    fn read(&self, patches: &[[f32; PATCH * PATCH]; 6]) -> Option<(Dots, f32)> {
        /// In nats for each usual response.
        const SLOPE: f32 = 12.0;
        patches.iter().try_rfold((Dots::BLANK, 1.0), |(Dots(bits), confidence), patch| {
            let (response, correlation) = self.apply(patch);
            let is_raised = DOT.contains(&response) && correlation > MIN_CORRELATION;
            let centre = window(patch, 4);
            let is_paper =
                response < PAPER && dot_product(&centre, &centre).sqrt() < PLAIN_PAPER * self.response;
            (is_raised || is_paper).then(|| {
                (Dots(bits << 1 | u8::from(is_raised)), confidence * sigmoid(SLOPE * (response - 0.5).abs()))
            })
        })
    }
}

/// Anchors of one line that lie on one grid, each with its column.
struct Row(Vec<(i32, Quad)>);

impl Row {
    /// `pitch` is in widths.
    fn all_of(line: &[(usize, FoundCell)], pitch: f32) -> Vec<Self> {
        let anchors =
            Vec::from_iter(line.iter().filter(|(_, cell)| is_anchor(cell)).map(|(_, cell)| cell.quad));
        let step = pitch * median(anchors.iter().map(|quad| quad.length())).unwrap_or(1.0);
        let mut rows: Vec<Self> = Vec::new();
        for quad in anchors {
            // One anchor that is off the grid of those on both sides is a misreading, and is left out.
            let is_stray = rows.last().is_some_and(|row| row.0.len() == 1);
            let mut latest = (0..rows.len()).rev().take(1 + usize::from(is_stray));
            match latest.find_map(|at| Some((at, rows[at].column_of(quad, step)?))) {
                Some((at, column)) => {
                    rows.truncate(at + 1);
                    rows[at].0.push((column, quad));
                }
                None => rows.push(Self(vec![(0, quad)])),
            }
        }
        rows
    }

    /// The column of a cell that follows the row on its grid. A short row is taken to have the `usual_step`.
    fn column_of(&self, cell: Quad, usual_step: f32) -> Option<i32> {
        let (column, last) = self.0[self.0.len() - 1];
        let steps = last.centre().distance(cell.centre()) / self.step().map_or(usual_step, Vec2::length);
        ((steps - steps.round()).abs() < MAX_SLIP * steps.powf(0.25)).then(|| column + steps.round() as i32)
    }

    fn last_column(&self) -> i32 {
        self.0[self.0.len() - 1].0
    }

    /// From cell to cell, if the row is long enough to show it.
    fn step(&self) -> Option<Vec2> {
        const LONG: i32 = 4;
        let (columns, last) = self.0[self.0.len() - 1];
        (columns >= LONG).then(|| (last.centre() - self.0[0].1.centre()) / columns as f32)
    }

    /// The box of the cell in any column.
    fn slot(&self, column: i32, step: Vec2) -> Quad {
        let next = self.0.partition_point(|anchor| anchor.0 < column);
        let near = &self.0[next.saturating_sub(NEIGHBOURS)..self.0.len().min(next + NEIGHBOURS)];
        let (mut centre, mut size, mut total) = (Vec2::ZERO, Vec2::ZERO, 0.0);
        for &(other, quad) in near {
            let distance = (column - other) as f32;
            let weight = 1.0 / (1.0 + distance.abs());
            centre += weight * (quad.centre() + distance * step);
            size += weight * Vec2::new(quad.length(), quad.height());
            total += weight;
        }
        Quad::around(centre / total, size.x / total, size.y / total, step.to_angle())
    }
}

/// The page with the places between and beside its anchors read again, if it is clean. `grey` gives the picture's
/// level at a point of the cells' frame.
pub(super) fn reread(page: &CellLines, grey: impl Fn(Vec2) -> f32) -> Option<CellLines> {
    let (mut rows, mut cells, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for line in &page.lines {
        let found = Row::all_of(line, page.pitch);
        for &(_, cell) in line {
            let is_kept = found.iter().flat_map(|row| &row.0).any(|&(_, quad)| quad == cell.quad);
            if is_kept { &mut cells } else { &mut others }.push(cell);
        }
        rows.extend(found);
    }
    let template = (cells.len() >= MIN_ANCHORS).then(|| Template::learn(&cells, &grey))??;
    let usual_step = |axis: usize| median(rows.iter().filter_map(|row| Some(row.step()?[axis])));
    let usual_step = Vec2::new(usual_step(0)?, usual_step(1)?);
    for row in &rows {
        // Whether there is a cell.
        let mut read = |column: i32| {
            let quad = row.slot(column, row.step().unwrap_or(usual_step));
            let found = template.read(&patches(quad, &grey)).filter(|&(dots, _)| dots != Dots::BLANK);
            cells.extend(found.map(|(dots, confidence)| FoundCell { quad, dots, confidence }));
            found.is_some()
        };
        row.0
            .array_windows()
            .flat_map(|[left, right]| left.0 + 1..right.0)
            .for_each(|column| _ = read(column));
        for (mut column, direction) in [(0, -1), (row.last_column(), 1)] {
            let mut blanks = 0;
            while blanks < MAX_BLANKS {
                column += direction;
                blanks = if read(column) { 0 } else { blanks + 1 };
            }
        }
    }
    // The network's other cells stay, unless their dots have been read into other frames.
    let taken = Vec::from_iter(cells.iter().flat_map(raised_centres));
    cells.extend(others.into_iter().filter(|cell| {
        let near = 0.6 * SPACING.x * cell.quad.length();
        !raised_centres(cell).any(|dot| taken.iter().any(|other| other.distance_squared(dot) < near * near))
    }));
    Some(CellLines::new(&suppress(cells, |cell| cell.quad, super::cells::is_covered)))
}
