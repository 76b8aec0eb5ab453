//! Telling Braille from other dots. The network finds a few cells among any: droplets give doubtful ones that are
//! on no grid, and studs give one pattern over and over.

use super::cells::FoundCell;
use super::dots::Dots;
use super::page::CellLines;

type Line = Vec<(usize, FoundCell)>;

/// How far a cell may be from where the one before it would have it: as shares of the pitch, and of its height.
const MAX_SLIP: f32 = 0.13;
const MAX_RISE: f32 = 0.1;
/// What Braille scores, as the sum of its mean confidence and the share of its cells that are on a grid: a page; a
/// line of such a page; and a line of this many cells that stands among other dots.
const PAGE_SCORE: f32 = 1.1;
const LINE_SCORE: f32 = 0.6;
const LONE_LINE_SCORE: f32 = 1.75;
const LONE_LINE_CELLS: usize = 4;
/// Of studs, this share of the cells are whole rows and columns of dots, and have one of two patterns.
const REPEATED: f32 = 0.85;

fn score(lines: &[Line], pitch: f32) -> f32 {
    let is_on_grid = |[(_, a), (blanks, b)]: &[(usize, FoundCell); 2]| {
        let (offset, steps) = (a.quad.offset_of(b.quad.centre()), (blanks + 1) as f32);
        let step = pitch * (a.quad.length() + b.quad.length()) / 2.0;
        *blanks < 2
            && (offset.x / step - steps).abs() < MAX_SLIP * steps
            && offset.y.abs() < MAX_RISE * steps * a.quad.height()
    };
    let on_grid = lines.iter().flat_map(|line| line.array_windows()).filter(|pair| is_on_grid(pair)).count();
    let confidences = || lines.iter().flatten().map(|(_, cell)| cell.confidence);
    let count = confidences().count() as f32;
    confidences().sum::<f32>() / count.max(1.0) + on_grid as f32 / (count - 1.0).max(1.0)
}

fn is_studs(page: &CellLines) -> bool {
    let mut counts = [0usize; 64];
    // Where both columns have dots, they have the same rows.
    let is_block = |Dots(bits): Dots| bits & 7 == 0 || bits >> 3 == 0 || bits & 7 == bits >> 3;
    page.cells().filter(|cell| is_block(cell.dots)).for_each(|cell| counts[usize::from(cell.dots.0)] += 1);
    counts.sort_unstable();
    // Two patterns also spell short words.
    let (cells, [.., second, first]) = (page.cells().count(), counts);
    (first + if cells > 5 { second } else { 0 }) as f32 > REPEATED * cells as f32
}

/// The lines of a page that are Braille.
pub(super) fn braille_only(mut page: CellLines) -> CellLines {
    let pitch = page.pitch;
    let page_score = score(&page.lines, pitch);
    log::debug!("{} cells score {page_score:.2} as Braille", page.cells().count());
    page.lines.retain(|line| {
        let line_score = score(std::slice::from_ref(line), pitch);
        match page_score > PAGE_SCORE {
            true => line_score > LINE_SCORE,
            false => line_score > LONE_LINE_SCORE && line.len() >= LONE_LINE_CELLS,
        }
    });
    if is_studs(&page) { CellLines::default() } else { page }
}
