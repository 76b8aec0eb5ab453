//! A mail piece's layout: its outline, its lines, and which of them are the destination.

use std::ops::Range;

use super::conventions::{CONVENTIONS, Terms};
use super::line::AddressLine;
use crate::geometry::{Point, Quad};
use crate::picture::{Pyramid, otsu_level};

/// In heights of the smaller line: the most from one line's middle to the next in a block.
const LEADING: f32 = 3.3;
/// The most lines of an address, down to its postcode.
const MOST_LINES: usize = 7;
/// Where a destination usually lies, as shares of the piece's width and height.
const USUAL: Point = [0.5, 0.56];
/// A block that starts and is centred above these shares of the piece's height is a sender's, or a stamp.
const TOP: [f32; 2] = [0.17, 0.27];

/// A line, as it lies on the levelled piece.
pub(super) struct Placed {
    /// In the picture.
    pub quad: Quad,
    /// As left, top, right and bottom, in pixels from the piece's corner.
    pub bounds: [f32; 4],
    pub line: AddressLine,
    pub code: Option<Code>,
}

/// What a line that seems to hold a postcode has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Code {
    /// Digits that could be a house's number too.
    Plain,
    /// A pattern, or a region beside it, that nothing else has.
    Distinct,
}

impl Placed {
    pub fn new(quad: Quad, piece: Quad, line: AddressLine, code: Option<Code>) -> Self {
        let [x, y] = piece.offset_of(quad.centre());
        let [x, y, across, down] =
            [x + piece.length() / 2.0, y + piece.height() / 2.0, quad.length() / 2.0, quad.height() / 2.0];
        Self { quad, bounds: [x - across, y - down, x + across, y + down], line, code }
    }

    fn middle(&self) -> f32 {
        (self.bounds[1] + self.bounds[3]) / 2.0
    }

    fn is_country(&self) -> bool {
        CONVENTIONS.countries.iter().any(|country| country.names.has(&self.line.text))
    }

    /// Whether it may follow an address: a country, a telephone number, or a barcode that was read as a jumble.
    fn is_trailer(&self) -> bool {
        let (length, digits) =
            (self.line.text.chars().count(), self.line.text.matches(char::is_numeric).count());
        let is_bars = self.line.confidence < 0.8 && length > 12 && 5 * digits < length;
        self.is_country() || is_bars || CONVENTIONS.numbered.start(&self.line.words)
    }

    /// Whether `next` goes on from this line, further down.
    fn leads_to(&self, next: &Self) -> bool {
        let ([left, _, right, _], [next_left, _, next_right, _]) = (self.bounds, next.bounds);
        let (small, large) =
            (self.quad.height().min(next.quad.height()), self.quad.height().max(next.quad.height()));
        let shared = right.min(next_right) - left.max(next_left);
        let is_under = shared > -1.5 * large
            && (0.5 * small..LEADING * small.max(0.7 * large)).contains(&(next.middle() - self.middle()));
        is_under && large < 2.4 * small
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
    let own = Vec::from_iter(
        all()
            .filter(|&[x, y]| !stands_out || is_light(x, y) == paper)
            .map(|pixel| pixel.map(|at| (at as f32 + 0.5) * step)),
    );
    Quad::enclosing(own.into_iter().chain(lines.iter().flat_map(|line| line.0)), angle)
}

/// Lines that follow each other down the piece.
pub(super) struct Block<'a> {
    pub lines: Vec<&'a Placed>,
    /// Whether it is headed as a sender's, or as the destination.
    heading: [bool; 2],
}

fn headed(terms: &Terms, placed: &Placed) -> bool {
    // "To" and "An" also start names and slogans, which have no colon.
    let (words, is_set_off) = (&placed.line.words, placed.line.text.contains([':', ',', '.']));
    terms.start(words) && (is_set_off || words.len() < 3 || words[0].len() > 2)
}

/// The blocks of a piece. Each ends with a distinct postcode, or with a country's name below that.
pub(super) fn blocks(lines: &[Placed]) -> Vec<Block<'_>> {
    let mut lines = Vec::from_iter(lines.iter().filter(|own| !own.line.words.is_empty()));
    lines.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
    let mut blocks: Vec<Block> = Vec::new();
    for own in lines {
        let heading = [&CONVENTIONS.sender, &CONVENTIONS.destination].map(|terms| headed(terms, own));
        let takes = |block: &&mut Block| {
            let last = block.lines[block.lines.len() - 1];
            // A heading may stand to the left of its block.
            let is_beside = block.is_bare()
                && (own.middle() - last.middle()).abs() < 2.0 * last.quad.height()
                && (0.0..6.0 * last.quad.height()).contains(&(own.bounds[0] - last.bounds[0]));
            (is_beside || last.leads_to(own))
                && heading == [false; 2]
                && (own.is_country() || block.lines.iter().all(|own| own.code != Some(Code::Distinct)))
        };
        let distance =
            |block: &&mut Block| (block.lines[block.lines.len() - 1].bounds[0] - own.bounds[0]).abs() as u32;
        match blocks.iter_mut().filter(takes).min_by_key(distance) {
            Some(block) => block.lines.push(own),
            None => blocks.push(Block { lines: vec![own], heading }),
        }
    }
    for block in blocks.iter_mut().filter(|block| block.has_code()) {
        block.lines.drain(..block.last().saturating_sub(MOST_LINES - 1));
    }
    blocks
}

impl Block<'_> {
    /// Which of its lines ends the address.
    pub fn last(&self) -> usize {
        self.lines.iter().rposition(|own| own.code.is_some() || !own.is_trailer()).unwrap_or(0)
    }

    fn has_code(&self) -> bool {
        self.lines[self.last()].code.is_some()
    }

    pub fn words(&self, lines: Range<usize>) -> Vec<String> {
        self.lines[lines].iter().flat_map(|own| own.line.words.clone()).collect()
    }

    /// Whether it is only a heading so far.
    fn is_bare(&self) -> bool {
        self.heading != [false; 2] && self.lines.len() == 1 && self.lines[0].line.words.len() < 3
    }

    fn mean(&self, of: impl Fn(&Placed) -> f32) -> f32 {
        self.lines.iter().map(|own| of(own)).sum::<f32>() / self.lines.len() as f32
    }

    /// Whether it is an address, even one whose postcode is missing.
    fn is_address(&self) -> bool {
        let words = self.words(0..self.lines.len());
        let has_number = words.iter().any(|word| word.starts_with(|own: char| own.is_ascii_digit()));
        let is_long = self.lines.len() >= if self.has_code() || self.heading[1] { 2 } else { 3 };
        is_long && has_number && !CONVENTIONS.stamp.occur_in(&words)
    }

    fn is_senders(&self, piece: Quad) -> bool {
        let is_at_top = self.lines[0].bounds[1] < TOP[0] * piece.height()
            && self.mean(Placed::middle) < TOP[1] * piece.height();
        self.heading[0] || (is_at_top && !self.heading[1])
    }

    /// In nats, how much it looks like the destination: headed so, with a postcode, central and large.
    fn promise(&self, piece: Quad) -> f32 {
        let across = self.mean(|own| (own.bounds[0] + own.bounds[2]) / 2.0) / piece.length() - USUAL[0];
        let distance = (0.7 * across).hypot(self.mean(Placed::middle) / piece.height() - USUAL[1]);
        let size = self.lines.iter().map(|own| own.quad.height().ln()).sum::<f32>() / self.lines.len() as f32;
        4.0 * f32::from(self.heading[1]) + 2.0 * f32::from(self.has_code()) - 9.0 * distance + 1.5 * size
    }
}

/// The destination, or why there is none.
pub(super) fn destination<'a>(mut blocks: Vec<Block<'a>>, piece: Quad) -> Result<Block<'a>, &'static str> {
    /// By which the destination must lead any other address.
    const LEAD: f32 = 0.6;
    if !blocks.iter().any(Block::is_address) {
        return Err("no address was found");
    }
    // Where a sender's block stops short of its postcode, the block that it leads to is the rest of it.
    let unfinished = blocks.iter().filter(|block| block.heading[0] && !block.has_code());
    let unfinished = Vec::from_iter(unfinished.flat_map(|block| block.lines.clone()));
    let goes_on = |block: &Block| {
        !block.heading[1] && unfinished.iter().any(|own| block.lines.iter().any(|next| own.leads_to(next)))
    };
    blocks.retain(|block| block.is_address() && !block.is_senders(piece) && !goes_on(block));
    blocks.sort_by(|a, b| a.promise(piece).total_cmp(&b.promise(piece)));
    let best = blocks.pop().ok_or("only a sender's address was found")?;
    match blocks.iter().any(|other| other.has_code() && best.promise(piece) - other.promise(piece) < LEAD) {
        true => Err("two addresses could be the destination"),
        false => Ok(best),
    }
}
