//! Cells into lines with their spaces, on tilted and curved pages, and which way up those read best.

use glam::Vec2;

use super::cells::FoundCell;
use super::dots::{Dots, LANGUAGES};
use super::grid::{self, median};
use crate::geometry::{Quad, chains};

/// In heights: the widest gap within a run of cells. It spans one blank.
const RUN_GAP: f32 = 1.6;
/// The step from cell to cell, in widths, where a picture has no neighbours to measure it on.
const USUAL_PITCH: f32 = 1.35;
/// A run's end points the way of this many of its cells.
const TREND: usize = 8;
/// In widths: the reach from which cells' places show their slope better than their own tilt does.
const TILT_REACH: f32 = 3.0;
/// Cells within this share of their height are on one line, and within this share of their width are flush.
const ALIGNED: f32 = 0.6;
/// In nats: for each line that starts at the left margin.
const FLUSH: f32 = 0.7;
/// Added to each pattern's count in a language, for the languages and codes that are not listed.
const SMOOTHING: f32 = 3.0;
/// A page repeats its own patterns, so a language's counts weigh only as much as this many of its cells; and the even
/// counts of an unknown code, as this many.
const LANGUAGE_WEIGHT: f32 = 150.0;
const UNKNOWN_WEIGHT: f32 = 40.0;

/// Lines from the top, each with its cells from the left, and the blanks before each cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellLines {
    pub lines: Vec<Vec<(usize, FoundCell)>>,
    /// The step from cell to cell, in widths.
    pub pitch: f32,
}

fn x(cell: &FoundCell) -> f32 {
    cell.quad.centre().x
}

/// The slope of some cells of one line: from their places if they reach far enough, or else their own tilt.
fn slope(cells: &[FoundCell]) -> f32 {
    let [first, last] = [0, cells.len() - 1].map(|at| cells[at].quad);
    let Vec2 { x: run, y: rise } = last.centre() - first.centre();
    let (tilt, trust) = (
        cells.iter().map(|cell| cell.quad.angle().tan()).sum::<f32>() / cells.len() as f32,
        TILT_REACH * first.length(),
    );
    (rise * run + tilt * trust * trust) / (run * run + trust * trust)
}

/// The height at which a line passes this `place`, going by its cells nearest there.
fn height_at(line: &[FoundCell], place: f32) -> f32 {
    let nearest = line.partition_point(|cell| x(cell) < place).min(line.len() - 1);
    let near = &line[nearest.saturating_sub(TREND)..line.len().min(nearest + TREND)];
    line[nearest].quad.centre().y + slope(near) * (place - x(&line[nearest]))
}

impl CellLines {
    pub fn new(cells: &[FoundCell]) -> Self {
        let runs = chains(&Vec::from_iter(cells.iter().map(|cell| cell.quad)), RUN_GAP);
        let mut runs: Vec<Vec<_>> =
            runs.iter().map(|run| run.iter().map(|&at| cells[at]).collect()).collect();
        runs.sort_by(|a, b| x(&a[0]).total_cmp(&x(&b[0])));
        let mut lines: Vec<Vec<FoundCell>> = Vec::new();
        for run in runs {
            let (start, height) = (x(&run[0]), run[0].quad.height());
            // Both are carried on to the middle of the gap between them.
            let miss = |line: &[FoundCell]| {
                let end = Some(x(&line[line.len() - 1])).filter(|&end| end < start)?;
                Some((height_at(line, (start + end) / 2.0) - height_at(&run, (start + end) / 2.0)).abs())
            };
            let misses = lines
                .iter_mut()
                .filter_map(|line| Some((miss(line).filter(|&miss| miss < ALIGNED * height)?, line)));
            match misses.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, line)) => line.extend(run),
                None => lines.push(run),
            }
        }
        let middle = median(cells.iter().map(x)).unwrap_or(0.0);
        lines.sort_by_cached_key(|line| height_at(line, middle) as i32);
        let step = |[a, b]: [Quad; 2]| 2.0 * a.offset_of(b.centre()).x / (a.length() + b.length());
        let steps =
            |line: &[FoundCell]| Vec::from_iter(line.array_windows().map(|[a, b]| step([a.quad, b.quad])));
        let pitch =
            median(lines.iter().flat_map(|line| steps(line)).filter(|&step| step < 1.5 * USUAL_PITCH));
        let pitch = pitch.unwrap_or(USUAL_PITCH);
        lines.iter_mut().for_each(|line| grid::align(line, pitch));
        let blanks = |step: f32| (step / pitch - 0.5) as usize;
        let spaced =
            |line: Vec<_>| [0].into_iter().chain(steps(&line).into_iter().map(blanks)).zip(line).collect();
        Self { lines: lines.into_iter().map(spaced).collect(), pitch }
    }

    pub fn cells(&self) -> impl Iterator<Item = &FoundCell> + Clone {
        self.lines.iter().flatten().map(|(_, cell)| cell)
    }

    /// The number of cells that are likely to be right.
    pub fn expected_right(&self) -> f32 {
        self.cells().map(|cell| cell.confidence).sum()
    }

    /// The same cells in the order, and with the dots, that they have upside down, from behind, or both.
    pub fn flipped(mut self, turned: bool, mirrored: bool) -> Self {
        if turned {
            self.lines.reverse();
        }
        for line in &mut self.lines {
            line.iter_mut().for_each(|(_, cell)| cell.dots = flip(cell.dots, turned, mirrored));
            if turned != mirrored {
                line.reverse();
                line.iter_mut().fold(0, |before, (blanks, _)| std::mem::replace(blanks, before));
            }
        }
        self
    }

    /// In nats, how well the page reads once it is [`flipped`](Self::flipped): its patterns are those of
    /// some language, and more of its lines are flush at their starts than at their ends.
    pub fn log_likelihood(&self, turned: bool, mirrored: bool) -> f32 {
        let in_language =
            |counts| self.patterns_likelihood(counts, LANGUAGE_WEIGHT, |dots| flip(dots, turned, mirrored));
        LANGUAGES.iter().map(in_language).fold(f32::MIN, f32::max)
            + self.margin_likelihood(turned == mirrored)
    }

    /// The same in a code that favours no pattern, and so reads as well any way up.
    pub fn unknown_likelihood(&self, turned: bool, mirrored: bool) -> f32 {
        self.patterns_likelihood(&[0; 63], UNKNOWN_WEIGHT, |dots| dots)
            + self.margin_likelihood(turned == mirrored)
    }

    /// Under a Dirichlet-multinomial, in which a rare pattern counts against a page once and not each time.
    fn patterns_likelihood(&self, counts: &[u8; 63], weight: f32, flip: impl Fn(Dots) -> Dots) -> f32 {
        let counts = counts.map(|count| f32::from(count) + SMOOTHING);
        let scale = weight / counts.iter().sum::<f32>();
        let (mut counts, mut total, mut likelihood) = (counts.map(|count| scale * count), weight, 0.0);
        for cell in self.cells() {
            let count = &mut counts[usize::from(flip(cell.dots).0) - 1];
            likelihood += cell.confidence * (*count / total).ln();
            (*count, total) = (*count + cell.confidence, total + cell.confidence);
        }
        likelihood
    }

    fn margin_likelihood(&self, starts_left: bool) -> f32 {
        let ends = self.lines.iter().filter_map(|line| if starts_left { line.first() } else { line.last() });
        let ends = Vec::from_iter(ends.map(|(_, cell)| cell.quad));
        let flush = ends
            .array_windows()
            .filter(|[above, below]| above.offset_of(below.centre()).x.abs() < ALIGNED * above.length());
        FLUSH * flush.count() as f32
    }

    /// Unicode Braille, line by line.
    pub fn text(&self) -> String {
        let cell = |&(blanks, cell): &(usize, FoundCell)| {
            std::iter::repeat_n(Dots::BLANK, blanks).chain([cell.dots])
        };
        Vec::from_iter(
            self.lines.iter().map(|line| String::from_iter(line.iter().flat_map(cell).map(Dots::to_char))),
        )
        .join("\n")
    }
}

fn flip(dots: Dots, turned: bool, mirrored: bool) -> Dots {
    let dots = if turned { dots.turned() } else { dots };
    if mirrored { dots.mirrored() } else { dots }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [&str; 3] = ["⠠⠞⠓⠑⠀⠉⠁⠞⠀⠎⠁⠞⠀⠀⠀⠀⠀⠕⠝⠀⠁", "⠍⠁⠞⠀⠁⠝⠙⠀⠗⠑⠁⠙", "⠁⠇⠕⠝⠑⠀⠀⠀⠀⠀⠀⠀⠀⠀⠀⠀⠼⠁⠃"];

    /// The lines on a page that tilts and bends by more than their distance.
    fn bent() -> CellLines {
        let cell = |row: usize, (column, character): (usize, char)| {
            let (x, dots) =
                (27.0 * column as f32, Dots::from_char(character).filter(|&dots| dots != Dots::BLANK)?);
            let y = 45.0 * row as f32 + 0.05 * x + 0.0002 * x * x;
            Some(FoundCell {
                quad: Quad::around([x, y], 20.0, 31.0, (0.05 + 0.0004 * x).atan()),
                dots,
                confidence: 1.0,
            })
        };
        let cells = LINES
            .iter()
            .enumerate()
            .rev()
            .flat_map(|(row, line)| line.chars().enumerate().filter_map(move |placed| cell(row, placed)));
        CellLines::new(&Vec::from_iter(cells))
    }

    #[test]
    fn a_curved_page_keeps_its_lines_and_spaces() {
        assert_eq!(bent().text(), LINES.join("\n"));
    }

    #[test]
    fn a_turned_page_starts_from_the_other_corner() {
        assert!(bent().flipped(true, false).text().starts_with("⠰⠠⠏⠀⠀⠀⠀⠀⠀⠀⠀⠀⠀⠀⠢⠮⠪⠸⠠\n"));
    }

    #[test]
    fn english_reads_best_the_right_way_round() {
        let page = bent();
        for (turned, mirrored) in [(true, false), (false, true), (true, true)] {
            assert!(page.log_likelihood(false, false) > page.log_likelihood(turned, mirrored) + 5.0);
        }
    }
}
