//! A mail piece's layout: its outline, its lines, and which of them are the destination.

use std::ops::Range;

use glam::Vec2;

use super::conventions::{CONVENTIONS, Terms};
use super::line::AddressLine;
use super::refusal::Refusal;
use crate::geometry::{Bounds, Quad};
use crate::picture::{Pyramid, otsu_level};

/// In heights of the smaller line: the most from one line's middle to the next in a block.
const LEADING: f32 = 3.3;
/// The most lines of an address, down to its postcode.
const MOST_LINES: usize = 7;
/// Where a destination usually lies, as shares of the piece's width and height.
const USUAL_PLACE: Vec2 = Vec2::new(0.5, 0.56);
/// A block that starts and is centred above these shares of the piece's height is a sender's, or a stamp.
const SENDER_TOP: f32 = 0.17;
const SENDER_MIDDLE: f32 = 0.27;
/// A line with less confidence, over this many characters and few digits is a barcode.
const BARS_CONFIDENCE: f32 = 0.8;
const BARS_LENGTH: usize = 12;
/// In heights of the larger line: how far two lines of a block may miss each other sideways, and the least that the
/// smaller one counts for in `LEADING`.
const MAX_SIDESTEP: f32 = 1.5;
const MIN_COUNTED_HEIGHT: f32 = 0.7;
/// The larger of those lines is under this many times as high as the smaller.
const MAX_HEIGHT_RATIO: f32 = 2.4;
/// In a heading's heights: how far to its right, and above or below it, its block may start.
const BESIDE_HEADING: Vec2 = Vec2::new(6.0, 2.0);

/// What makes a block the destination, in nats.
mod weight {
    pub const HEADING: f32 = 4.0;
    pub const POSTCODE: f32 = 2.0;
    /// For its distance from the usual place, in which a step sideways counts for less.
    pub const DISTANCE: f32 = 9.0;
    pub const SIDEWAYS: f32 = 0.7;
    /// For the logarithm of its lines' height.
    pub const SIZE: f32 = 1.5;
}

/// A line, as it lies on the levelled piece.
pub(super) struct PlacedLine {
    /// In the picture.
    pub quad: Quad,
    /// In pixels from the piece's corner.
    pub bounds: Bounds,
    pub line: AddressLine,
    pub code: Option<CodeKind>,
}

/// What a line that seems to hold a postcode has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CodeKind {
    /// Digits that could be a house's number too.
    Plain,
    /// A pattern, or a region beside it, that nothing else has.
    Distinct,
}

impl PlacedLine {
    pub fn new(quad: Quad, piece: Quad, line: AddressLine, code: Option<CodeKind>) -> Self {
        let half = |quad: Quad| Vec2::new(quad.length(), quad.height()) / 2.0;
        let centre = piece.offset_of(quad.centre()) + half(piece);
        Self { quad, bounds: Bounds { min: centre - half(quad), max: centre + half(quad) }, line, code }
    }

    fn middle(&self) -> f32 {
        self.bounds.centre().y
    }

    fn is_country(&self) -> bool {
        CONVENTIONS.countries.iter().any(|country| country.names.has(&self.line.text))
    }

    /// Whether it may follow an address: a country, a telephone number, or a barcode that was read as a jumble.
    fn is_trailer(&self) -> bool {
        let (length, digits) =
            (self.line.text.chars().count(), self.line.text.matches(char::is_numeric).count());
        let is_bars = self.line.confidence < BARS_CONFIDENCE && length > BARS_LENGTH && 5 * digits < length;
        self.is_country() || is_bars || CONVENTIONS.numbered.start(&self.line.words)
    }

    /// Whether `next` goes on from this line, further down.
    fn leads_to(&self, next: &Self) -> bool {
        let (small, large) =
            (self.quad.height().min(next.quad.height()), self.quad.height().max(next.quad.height()));
        let shared = self.bounds.max.x.min(next.bounds.max.x) - self.bounds.min.x.max(next.bounds.min.x);
        let is_under = shared > -MAX_SIDESTEP * large
            && (0.5 * small..LEADING * small.max(MIN_COUNTED_HEIGHT * large))
                .contains(&(next.middle() - self.middle()));
        is_under && large < MAX_HEIGHT_RATIO * small
    }
}

/// The outline of the piece, at the angle of its lines: the picture's, unless it lies on a contrasting ground.
pub(super) fn outline(pyramid: &Pyramid, lines: &[Quad], angle: f32) -> Quad {
    let (level, small) = pyramid.levels().iter().enumerate().next_back().expect("the picture itself");
    let (threshold, step) = (otsu_level(small), (1 << level) as f32);
    let is_light = |x: u32, y: u32| small.get_pixel_checked(x, y).is_some_and(|pixel| pixel[0] > threshold);
    let is_mostly_light =
        |places: Vec<[u32; 2]>| 2 * places.iter().filter(|&&[x, y]| is_light(x, y)).count() > places.len();
    let paper = is_mostly_light(
        lines.iter().flat_map(|line| line.0).map(|corner| corner.map(|at| (at / step) as u32)).collect(),
    );
    let all = || small.enumerate_pixels().map(|(x, y, _)| [x, y]);
    let border = all().filter(|&[x, y]| x.min(y) == 0 || x + 1 == small.width() || y + 1 == small.height());
    let stands_out = is_mostly_light(border.collect()) != paper;
    let points = Vec::from_iter(
        all()
            .filter(|&[x, y]| !stands_out || is_light(x, y) == paper)
            .map(|pixel| pixel.map(|at| (at as f32 + 0.5) * step)),
    );
    Quad::enclosing(points.into_iter().chain(lines.iter().flat_map(|line| line.0)), angle)
}

/// Lines that follow each other down the piece.
pub(super) struct TextBlock<'a> {
    pub lines: Vec<&'a PlacedLine>,
    heading: Heading,
}

/// Whose a block's first line says that it is.
#[derive(Clone, Copy)]
struct Heading {
    sender: bool,
    destination: bool,
}

impl Heading {
    fn is_present(self) -> bool {
        self.sender || self.destination
    }
}

fn headed(terms: &Terms, placed: &PlacedLine) -> bool {
    // "To" and "An" also start names and slogans, which have no colon.
    let (words, is_set_off) = (&placed.line.words, placed.line.text.contains([':', ',', '.']));
    terms.start(words) && (is_set_off || words.len() < 3 || words[0].len() > 2)
}

/// The blocks of a piece. Each ends with a distinct postcode, or with a country's name below that.
pub(super) fn blocks(lines: &[PlacedLine]) -> Vec<TextBlock<'_>> {
    let mut lines = Vec::from_iter(lines.iter().filter(|placed| !placed.line.words.is_empty()));
    lines.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
    let mut blocks: Vec<TextBlock> = Vec::new();
    for placed in lines {
        let heading = Heading {
            sender: headed(&CONVENTIONS.sender, placed),
            destination: headed(&CONVENTIONS.destination, placed),
        };
        let takes = |block: &&mut TextBlock| {
            let last = block.lines[block.lines.len() - 1];
            // A heading may stand to the left of its block.
            let is_beside = block.is_bare()
                && (placed.middle() - last.middle()).abs() < BESIDE_HEADING.y * last.quad.height()
                && (0.0..BESIDE_HEADING.x * last.quad.height())
                    .contains(&(placed.bounds.min.x - last.bounds.min.x));
            (is_beside || last.leads_to(placed))
                && !heading.is_present()
                && (placed.is_country()
                    || block.lines.iter().all(|placed| placed.code != Some(CodeKind::Distinct)))
        };
        let distance = |block: &&mut TextBlock| {
            (block.lines[block.lines.len() - 1].bounds.min.x - placed.bounds.min.x).abs() as u32
        };
        match blocks.iter_mut().filter(takes).min_by_key(distance) {
            Some(block) => block.lines.push(placed),
            None => blocks.push(TextBlock { lines: vec![placed], heading }),
        }
    }
    for block in blocks.iter_mut().filter(|block| block.has_code()) {
        block.lines.drain(..block.last().saturating_sub(MOST_LINES - 1));
    }
    blocks
}

impl TextBlock<'_> {
    /// Which of its lines ends the address.
    pub fn last(&self) -> usize {
        self.lines.iter().rposition(|placed| placed.code.is_some() || !placed.is_trailer()).unwrap_or(0)
    }

    fn has_code(&self) -> bool {
        self.lines[self.last()].code.is_some()
    }

    pub fn words(&self, lines: Range<usize>) -> Vec<String> {
        self.lines[lines].iter().flat_map(|placed| placed.line.words.clone()).collect()
    }

    /// Whether it is only a heading so far.
    fn is_bare(&self) -> bool {
        self.heading.is_present() && self.lines.len() == 1 && self.lines[0].line.words.len() < 3
    }

    fn mean(&self, of: impl Fn(&PlacedLine) -> f32) -> f32 {
        self.lines.iter().map(|placed| of(placed)).sum::<f32>() / self.lines.len() as f32
    }

    /// Whether it is an address, even one whose postcode is missing.
    fn is_address(&self) -> bool {
        let words = self.words(0..self.lines.len());
        let has_number = words.iter().any(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let is_long = self.lines.len() >= if self.has_code() || self.heading.destination { 2 } else { 3 };
        is_long && has_number && !CONVENTIONS.stamp.occur_in(&words)
    }

    fn is_senders(&self, piece: Quad) -> bool {
        let is_at_top = self.lines[0].bounds.min.y < SENDER_TOP * piece.height()
            && self.mean(PlacedLine::middle) < SENDER_MIDDLE * piece.height();
        self.heading.sender || (is_at_top && !self.heading.destination)
    }

    /// In nats, how much it looks like the destination: headed so, with a postcode, central and large.
    fn destination_score(&self, piece: Quad) -> f32 {
        let across = self.mean(|placed| placed.bounds.centre().x) / piece.length() - USUAL_PLACE.x;
        let distance =
            (weight::SIDEWAYS * across).hypot(self.mean(PlacedLine::middle) / piece.height() - USUAL_PLACE.y);
        let size = self.mean(|placed| placed.quad.height().ln());
        weight::HEADING * f32::from(self.heading.destination) + weight::POSTCODE * f32::from(self.has_code())
            - weight::DISTANCE * distance
            + weight::SIZE * size
    }
}

/// The destination, or why there is none.
pub(super) fn destination<'a>(mut blocks: Vec<TextBlock<'a>>, piece: Quad) -> Result<TextBlock<'a>, Refusal> {
    /// By which the destination must lead any other address.
    const LEAD: f32 = 0.6;
    if !blocks.iter().any(TextBlock::is_address) {
        return Err(Refusal::NoAddress);
    }
    // Where a sender's block stops short of its postcode, the block that it leads to is the rest of it.
    let unfinished = blocks.iter().filter(|block| block.heading.sender && !block.has_code());
    let unfinished = Vec::from_iter(unfinished.flat_map(|block| block.lines.clone()));
    let goes_on = |block: &TextBlock| {
        !block.heading.destination
            && unfinished.iter().any(|placed| block.lines.iter().any(|next| placed.leads_to(next)))
    };
    blocks.retain(|block| block.is_address() && !block.is_senders(piece) && !goes_on(block));
    blocks.sort_by(|a, b| a.destination_score(piece).total_cmp(&b.destination_score(piece)));
    let best = blocks.pop().ok_or(Refusal::OnlySender)?;
    match blocks.iter().any(|other| {
        other.has_code() && best.destination_score(piece) - other.destination_score(piece) < LEAD
    }) {
        true => Err(Refusal::AmbiguousDestination),
        false => Ok(best),
    }
}
