//! A mail piece's layout: its outline, its lines, and which of them are the destination.

use glam::Vec2;

use super::conventions::CONVENTIONS;
use super::heading::Heading;
use super::line::AddressLine;
use super::refusal::Refusal;
use super::terms::has_digit;
use crate::geometry::{Bounds, Quad};
use crate::picture::{Pyramid, otsu_level};

/// In heights of the smaller line: the most from one line's middle to the next in a block.
const LEADING: f32 = 3.3;
/// The most lines of an address, down to its postcode.
const MOST_LINES: usize = 7;
/// Where a destination usually lies, as shares of the piece's width and height.
const USUAL_PLACE: Vec2 = Vec2::new(0.5, 0.56);
/// As shares of the piece: a sender's block is centred above this, or else within this corner.
const SENDER_MIDDLE: f32 = 0.27;
const SENDER_CORNER: Vec2 = Vec2::new(0.33, 0.4);
/// A destination in that place has lines this many times as high as those of the sender above it.
const LARGER: f32 = 1.15;
/// A line with this many digits and no postcode is a telephone's or a parcel's number.
const PHONE_DIGITS: usize = 8;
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
/// In the heights of a block's lines: how far from it a heading may stand apart.
const HEADING_REACH: f32 = 5.0;

/// What makes a block the destination, in nats.
mod weight {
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

    /// Whether it only names a country, or a region in full.
    fn is_country(&self) -> bool {
        let name = self.line.words.concat();
        CONVENTIONS.is_country(&name) || (name.len() > 2 && CONVENTIONS.is_region(&name))
    }

    /// Whether it may follow an address: a country, a telephone number, or a barcode that was read as a jumble.
    fn is_trailer(&self) -> bool {
        let (length, digits) =
            (self.line.text.chars().count(), self.line.text.matches(char::is_numeric).count());
        let is_bars = self.line.confidence < BARS_CONFIDENCE && length > BARS_LENGTH && 5 * digits < length;
        self.is_country()
            || is_bars
            || digits >= PHONE_DIGITS
            || CONVENTIONS.numbered.start(&self.line.words).is_some()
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
    heading: Option<Heading>,
}

/// The blocks of a piece. Each ends with a distinct postcode, or with a country's name below that.
pub(super) fn blocks(lines: &[PlacedLine]) -> Vec<TextBlock<'_>> {
    let mut lines = Vec::from_iter(lines.iter().filter(|placed| {
        !placed.line.words.is_empty() && CONVENTIONS.notices.start(&placed.line.words).is_none()
    }));
    lines.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
    let mut blocks: Vec<TextBlock> = Vec::new();
    for placed in lines {
        let heading = Heading::of(&placed.line, placed.code.is_some());
        let takes = |block: &&mut TextBlock| {
            let last = block.lines[block.lines.len() - 1];
            // A heading may stand to the left of its block.
            let is_beside = block.is_bare()
                && (placed.middle() - last.middle()).abs() < BESIDE_HEADING.y * last.quad.height()
                && (0.0..BESIDE_HEADING.x * last.quad.height())
                    .contains(&(placed.bounds.min.x - last.bounds.min.x));
            (is_beside || last.leads_to(placed))
                && heading.is_none()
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
    attach_headings(&mut blocks);
    for block in blocks.iter_mut().filter(|block| block.has_code()) {
        block.lines.drain(..block.last().saturating_sub(MOST_LINES - 1));
    }
    blocks
}

/// Gives each heading that stands apart, as on carriers' labels, to the nearest address beside or below it.
fn attach_headings(blocks: &mut [TextBlock]) {
    let bare = blocks.iter().filter(|block| block.is_bare());
    for (heading, word) in Vec::from_iter(bare.map(|block| (block.heading, block.lines[0].bounds))) {
        let gap = |block: &TextBlock| {
            let to_line = |placed: &&PlacedLine| {
                (placed.bounds.min - word.max).max(word.min - placed.bounds.max).max(Vec2::ZERO).length()
            };
            block.lines.iter().map(to_line).fold(f32::MAX, f32::min) / block.line_height()
        };
        let follows = |block: &&mut TextBlock| {
            let last = block.lines[block.last()].bounds;
            block.is_address()
                && last.max.y > word.centre().y
                && last.max.x > word.min.x
                && gap(block) < HEADING_REACH
        };
        if let Some(block) = blocks.iter_mut().filter(follows).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            block.heading = block.heading.or(heading);
        }
    }
}

impl TextBlock<'_> {
    /// Which of its lines ends the address.
    pub fn last(&self) -> usize {
        self.lines.iter().rposition(|placed| placed.code.is_some() || !placed.is_trailer()).unwrap_or(0)
    }

    fn has_code(&self) -> bool {
        self.lines[self.last()].code.is_some()
    }

    /// Whether it is only a heading so far.
    fn is_bare(&self) -> bool {
        self.heading.is_some() && self.lines.len() == 1 && self.lines[0].line.words.len() < 3
    }

    fn mean(&self, of: impl Fn(&PlacedLine) -> f32) -> f32 {
        self.lines.iter().map(|placed| of(placed)).sum::<f32>() / self.lines.len() as f32
    }

    fn line_height(&self) -> f32 {
        self.mean(|placed| placed.quad.height())
    }

    /// Its centre, as shares of the piece.
    fn place_on(&self, piece: Quad) -> Vec2 {
        let across = self.mean(|placed| placed.bounds.centre().x);
        Vec2::new(across / piece.length(), self.mean(PlacedLine::middle) / piece.height())
    }

    /// Whether it is an address, even one whose postcode is missing.
    fn is_address(&self) -> bool {
        let words = Vec::from_iter(self.lines.iter().flat_map(|placed| placed.line.words.clone()));
        let has_number = self.has_code() || words.iter().any(|word| has_digit(word));
        let is_headed = self.heading == Some(Heading::Destination);
        let is_long = self.lines.len() >= if self.has_code() || is_headed { 2 } else { 3 };
        // Lines under a bare "To" are the destination, however little of an address they give.
        let is_addressed = is_headed && self.lines.len() > 2 && self.lines[0].line.words.len() < 3;
        is_long && (has_number || is_addressed) && !CONVENTIONS.stamp.occur_in(&words)
    }

    /// Whether it is headed as a sender's, or lies where those do and has no sender above it among the `others`.
    fn is_senders(&self, others: &[Self], piece: Quad) -> bool {
        let place = self.place_on(piece);
        let is_under = |other: &Self| {
            other.has_code()
                && other.lines[other.last()].middle() < self.lines[0].middle()
                && (other.heading == Some(Heading::Sender)
                    || self.line_height() > LARGER * other.line_height())
        };
        match self.heading {
            Some(heading) => heading == Heading::Sender,
            None => {
                (place.y < SENDER_MIDDLE || place.cmplt(SENDER_CORNER).all()) && !others.iter().any(is_under)
            }
        }
    }

    /// In nats, how much it looks like the destination: with a postcode, central and large.
    fn destination_score(&self, piece: Quad) -> f32 {
        let distance = ((self.place_on(piece) - USUAL_PLACE) * Vec2::new(weight::SIDEWAYS, 1.0)).length();
        let size = self.mean(|placed| placed.quad.height().ln());
        weight::POSTCODE * f32::from(self.has_code()) - weight::DISTANCE * distance + weight::SIZE * size
    }
}

/// The destination, or why there is none.
pub(super) fn destination<'a, 'b>(
    blocks: &'b [TextBlock<'a>],
    piece: Quad,
) -> Result<&'b TextBlock<'a>, Refusal> {
    /// By which the destination must lead any other address.
    const LEAD: f32 = 0.6;
    let mut addresses = Vec::from_iter(blocks.iter().filter(|block| block.is_address()));
    if addresses.is_empty() {
        return Err(Refusal::NoAddress);
    }
    // Where a sender's block stops short of its postcode, the block that it leads to is the rest of it.
    let unfinished =
        blocks.iter().filter(|block| block.heading == Some(Heading::Sender) && !block.has_code());
    let unfinished = Vec::from_iter(unfinished.flat_map(|block| &block.lines));
    let goes_on = |block: &TextBlock| {
        unfinished.iter().any(|placed| block.lines.iter().any(|next| placed.leads_to(next)))
    };
    let is_headed = |block: &&TextBlock| block.heading == Some(Heading::Destination);
    if addresses.iter().any(is_headed) {
        addresses.retain(is_headed);
    } else {
        addresses.retain(|block| !block.is_senders(blocks, piece) && !goes_on(block));
    }
    let score = |block: &TextBlock| block.destination_score(piece);
    addresses.sort_by(|a, b| score(a).total_cmp(&score(b)));
    let best = addresses.pop().ok_or(Refusal::OnlySender)?;
    match addresses.iter().any(|other| other.has_code() && score(best) - score(other) < LEAD) {
        true => Err(Refusal::AmbiguousDestination),
        false => Ok(best),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mail::line::tests::seen;

    const SENDER: &str = "Acme Corp/77 Pine St/Denver CO 80202";
    const TO: &str = "Jo Lee/5000 Oak Ave/Tampa FL 33602";
    const OTHER: &str = "Plant 7/9 Dock Rd/Reno NV 89501";

    /// The last line of the destination on a label with these blocks: each one's left, top, size and lines.
    fn chosen(texts: &[(f32, f32, f32, &str)]) -> Result<String, Refusal> {
        let piece = Quad::upright([0.0, 0.0, 800.0, 1200.0]);
        let mut lines = Vec::new();
        for &(left, top, size, text) in texts {
            for (row, line) in text.split('/').enumerate() {
                let (top, right) = (top + 1.3 * size * row as f32, left + 0.55 * size * line.len() as f32);
                let code =
                    [SENDER, TO, OTHER].iter().any(|all| all.ends_with(line)).then_some(CodeKind::Distinct);
                lines.push(PlacedLine::new(
                    Quad::upright([left, top, right, top + size]),
                    piece,
                    seen(line),
                    code,
                ));
            }
        }
        destination(&blocks(&lines), piece).map(|block| block.lines[block.last()].line.text.clone())
    }

    #[test]
    fn the_block_headed_to_wins_wherever_it_is() {
        let (to, other) = (format!("TO:/{TO}"), format!("FOR:/{OTHER}"));
        for label in [
            &[(30.0, 20.0, 20.0, SENDER), (30.0, 140.0, 22.0, "TO"), (90.0, 140.0, 36.0, TO)][..],
            &[(30.0, 20.0, 20.0, SENDER), (60.0, 150.0, 34.0, TO)],
            &[(30.0, 20.0, 20.0, SENDER), (420.0, 20.0, 20.0, &to)],
            &[(30.0, 20.0, 20.0, SENDER), (30.0, 150.0, 24.0, &to), (200.0, 560.0, 34.0, &other)],
        ] {
            assert_eq!(chosen(label).as_deref(), Ok("Tampa FL 33602"), "{label:?}");
        }
    }

    #[test]
    fn no_other_address_stands_in_for_a_missing_destination() {
        for label in [
            &[(30.0, 20.0, 20.0, SENDER), (30.0, 300.0, 30.0, "SHIP TO:")][..],
            &[(100.0, 500.0, 30.0, "FROM:"), (260.0, 500.0, 30.0, SENDER)],
            &[(30.0, 20.0, 20.0, SENDER), (200.0, 560.0, 34.0, &format!("FOR:/{OTHER}"))],
        ] {
            assert_eq!(chosen(label), Err(Refusal::OnlySender), "{label:?}");
        }
        let label = [(30.0, 200.0, 28.0, "TO:/Jo Lee/Front Desk"), (200.0, 560.0, 34.0, OTHER)];
        assert_eq!(chosen(&label).as_deref(), Ok("Front Desk"));
    }
}
