//! Documents and screens: whole pages with their text, and the parts of them that a detector trains on.

mod kinds;
mod sheet;
mod view;

use glam::Vec2;
pub use kinds::PageKind;
use sheet::{Fill, Sheet};
use view::View;

use super::canvas::moved;
use super::materials::{EM, HINTED_SIZES};
use super::print::Process;
use super::{Materials, Rng, Scene};
use crate::geometry::{Quad, Size};

/// How often a tile is of each kind.
const SHARES: [(PageKind, usize); 11] = [
    (PageKind::Book, 12),
    (PageKind::Columns, 13),
    (PageKind::Table, 16),
    (PageKind::Receipt, 15),
    (PageKind::Code, 10),
    (PageKind::Window, 8),
    (PageKind::Contents, 3),
    (PageKind::Subtitle, 4),
    (PageKind::Envelope, 8),
    (PageKind::Chart, 3),
    (PageKind::Sparse, 8),
];
/// In ems: the largest sheet under a tile, which bounds the work where type is tiny.
const LARGEST: Vec2 = Vec2::new(46.0, 28.0);

fn process(kind: PageKind, rng: &mut Rng) -> Process {
    let [screen, paper, thresholded, thermal] = match kind {
        PageKind::Subtitle => return Process::Subtitle,
        PageKind::Code | PageKind::Window => [85, 15, 0, 0],
        PageKind::Receipt => [5, 35, 15, 45],
        PageKind::Envelope => [5, 85, 10, 0],
        _ => [35, 43, 22, 0],
    };
    rng.weighted(&[
        (Process::Screen, screen),
        (Process::Paper, paper),
        (Process::Thresholded, thresholded),
        (Process::Thermal, thermal),
    ])
}

/// A part of a page of any kind, at any scale and angle.
pub(super) fn tile(size: Size, materials: &Materials, rng: &mut Rng) -> Scene {
    let kind = rng.weighted(&SHARES);
    let process = process(kind, rng);
    let hinted = (process == Process::Screen && rng.chance(0.3)).then(|| *rng.pick(&HINTED_SIZES[..6]));
    let em = match (hinted, rng.below(100)) {
        (Some(size), _) => size.into(),
        (_, 0..16) => rng.log_uniform(2.4, 8.0),
        (_, 16..83) => rng.log_uniform(8.0, 28.0),
        (_, 83..98) => rng.log_uniform(28.0, 60.0),
        _ => rng.log_uniform(60.0, 160.0),
    };
    let window = size.to_vec2() / em;
    let least = if kind == PageKind::Columns { 22.0 } else { 13.0 };
    let width = (window.x * rng.range(0.7..2.2)).clamp(least, LARGEST.x * rng.range(0.6..1.0));
    let height = (window.y * rng.range(0.8..1.6)).clamp(3.0, LARGEST.y * rng.range(0.5..1.0));
    let mut sheet = Sheet::new(materials, width * EM, height * EM);
    sheet.hinted = hinted;
    kind.lay_out(&mut sheet, rng);
    if process != Process::Screen && rng.chance(0.15) {
        // What the paper lies on.
        let fill = if rng.chance(0.5) { Fill::Photograph } else { Fill::Shade(rng.range(0.2..1.0)) };
        sheet.panel(-(62.0 + rng.range(0.0..2.0)) * EM, -40.0 * EM, 60.0 * EM, 120.0 * EM, fill);
    }
    // The ends of lines teach most.
    let focus = match (!sheet.phrases.is_empty()).then(|| rng.pick(&sheet.phrases)) {
        Some((phrase, at)) => {
            moved([rng.range(-0.3..1.3f32).clamp(0.0, 1.0) * phrase.width(), 0.0], *at).into()
        }
        None => Vec2::new(sheet.width / 2.0, EM),
    };
    let mut centre = focus + Vec2::new(rng.range(-0.3..0.3), rng.range(-0.3..0.3)) * window * EM;
    if rng.chance(0.75) {
        // Little of the tile lies beyond the sheet.
        let half = Vec2::new(sheet.width, sheet.height) / 2.0;
        let play = (half - rng.range(0.3..0.5) * window * EM).abs();
        centre = centre.clamp(half - play, half + play);
    }
    let centre = centre.map(|at| sheet.snapped(at));
    let mut view = View { size, centre, em: Vec2::splat(em), angle: 0.0, curl: 0.0, depth: Vec2::ZERO };
    if hinted.is_none() && (process != Process::Screen || rng.chance(0.3)) {
        let stretch = if kind == PageKind::Receipt { rng.range(0.6..1.15) } else { rng.bell(0.05).exp() };
        (view.em.x, view.angle) = (stretch * em, rng.orientation());
        view.curl = rng.sometimes(0.2, 0.06) / size.width as f32;
        view.depth = Vec2::new(rng.sometimes(0.2, 0.12), rng.sometimes(0.2, 0.12)) / size.width as f32;
    }
    view.show(&sheet, process, rng)
}

/// Sample number `index` of the series `seed`: a whole page of plain print, and its text in reading order. Every
/// second one is a screenshot, and the others are photographed askew.
pub fn render_page(materials: &Materials, kind: PageKind, seed: u64, index: u64) -> (Scene, String) {
    const MARGIN: f32 = 2.0 * EM;
    let rng = &mut Rng::new(seed, index);
    let process = match kind {
        PageKind::Subtitle => Process::Subtitle,
        _ if index.is_multiple_of(2) => Process::Screen,
        _ => Process::Paper,
    };
    let hinted = (process == Process::Screen).then(|| *rng.pick(&HINTED_SIZES[1..8]));
    let em = hinted.map_or(rng.range(20.0..32.0), f32::from);
    let angle = if process == Process::Paper { rng.range(-0.07..0.07) } else { 0.0 };
    let width = if kind == PageKind::Columns { rng.range(32.0..46.0) } else { rng.range(20.0..30.0) };
    let mut sheet = Sheet::new(materials, width * EM, rng.range(10.0..14.0) * EM);
    (sheet.hinted, sheet.is_plain) = (hinted, true);
    kind.lay_out(&mut sheet, rng);
    let ends =
        sheet.phrases.iter().flat_map(|(phrase, at)| [0.0, phrase.width()].map(|x| moved([x, 0.0], *at)));
    let inked = Quad::enclosing(ends.chain([[0.0; 2]]), 0.0).grown(MARGIN, MARGIN);
    let reach = Quad::around([0.0; 2], inked.length(), inked.height(), angle).bounds().max * em / EM;
    let size = Size { height: 2 * reach.y as usize, width: 2 * reach.x as usize };
    let centre = inked.centre().map(|at| sheet.snapped(at));
    let view = View { size, centre, em: Vec2::splat(em), angle, curl: 0.0, depth: Vec2::ZERO };
    (view.show(&sheet, process, rng), sheet.text.join("\n"))
}
