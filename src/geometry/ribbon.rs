//! The band that a line of text lies in, straight or curved.

use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::Quad;
use super::boxes::resolve_links;

/// A line this many times as high as another does not continue it.
const MAX_HEIGHT_RATIO: f32 = 1.7;
/// In heights: how far a line's start may lie above or below the end of the one before, and how far back.
const MAX_STEP: f32 = 0.45;
const MAX_OVERLAP: f32 = 0.7;
/// The least cosine between the end of a line and the start of the next.
const MIN_ALIGNMENT: f32 = 0.8;
/// A ribbon is straight if the rectangle round it is under this many times as high.
const STRAIGHT: f32 = 1.15;

/// A cut across a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rib {
    pub top: Vec2,
    pub bottom: Vec2,
}

impl Rib {
    pub fn middle(self) -> Vec2 {
        (self.top + self.bottom) / 2.0
    }

    pub fn height(self) -> f32 {
        self.top.distance(self.bottom)
    }

    /// The way that the text runs here, as a unit vector.
    pub fn way(self) -> Vec2 {
        (self.top - self.bottom).perp().normalize_or(Vec2::X)
    }

    /// The box from here to the `next` one.
    pub fn to(self, next: Self) -> Quad {
        Quad([self.top, next.top, next.bottom, self.bottom].map(Vec2::into))
    }
}

/// The band that a line of text lies in: boxes that follow each other, each starting where the last one ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Ribbon(Vec<Rib>);

impl From<Quad> for Ribbon {
    fn from(quad: Quad) -> Self {
        let [a, b, c, d] = quad.corners();
        Self(vec![Rib { top: a, bottom: d }, Rib { top: b, bottom: c }])
    }
}

impl Ribbon {
    /// From two ribs or more, in the order in which the text passes them.
    pub(crate) fn new(ribs: impl IntoIterator<Item = Rib>) -> Self {
        let ribs = Vec::from_iter(ribs);
        assert!(ribs.len() >= 2, "a ribbon has two ends");
        Self(ribs)
    }

    /// Its boxes, in the order in which they are read.
    pub fn quads(&self) -> impl Iterator<Item = Quad> {
        self.0.array_windows().map(|[from, to]| from.to(*to))
    }

    /// Along its middle.
    pub fn length(&self) -> f32 {
        self.quads().map(Quad::length).sum()
    }

    /// The mean, across the text.
    pub fn height(&self) -> f32 {
        self.quads().map(Quad::area).sum::<f32>() / self.length().max(f32::EPSILON)
    }

    pub(crate) fn start(&self) -> Rib {
        self.0[0]
    }

    pub(crate) fn end(&self) -> Rib {
        self.0[self.0.len() - 1]
    }

    /// With each point moved.
    pub(crate) fn map(&self, change: impl Fn(Vec2) -> Vec2) -> Self {
        Self::new(self.0.iter().map(|rib| Rib { top: change(rib.top), bottom: change(rib.bottom) }))
    }

    /// With margins above and below, as shares of the height.
    pub(crate) fn widened(&self, above: f32, below: f32) -> Self {
        let widen = |&Rib { top, bottom }: &Rib| Rib {
            top: top + above * (top - bottom),
            bottom: bottom + below * (bottom - top),
        };
        Self::new(self.0.iter().map(widen))
    }

    /// The same band, for text that runs the other way.
    pub(crate) fn reversed(&self) -> Self {
        Self::new(self.0.iter().rev().map(|rib| Rib { top: rib.bottom, bottom: rib.top }))
    }

    /// The rectangle round it, along the way from its start to its end.
    pub(crate) fn enclosing(&self) -> Quad {
        let (start, end) = (self.start(), self.end());
        let way = (end.middle() - start.middle()).normalize_or(start.way());
        Quad::enclosing(self.0.iter().flat_map(|rib| [rib.top.into(), rib.bottom.into()]), way.to_angle())
    }

    pub(crate) fn is_rectangle(&self) -> bool {
        let (start, end) = (self.start(), self.end());
        self.0.len() == 2
            && (start.top - start.bottom).distance(end.top - end.bottom) <= 0.01 * start.height()
    }

    /// The rectangle round it, if it nearly fills that.
    pub(crate) fn straightened(self) -> Self {
        let quad = self.enclosing();
        if quad.height() < STRAIGHT * self.height() { quad.into() } else { self }
    }

    /// The rib at a distance along its middle. Beyond its ends, it goes straight on.
    pub(crate) fn rib_at(&self, mut distance: f32) -> Rib {
        let moved = |rib: Rib, way: Vec2, distance: f32| Rib {
            top: rib.top + way * distance,
            bottom: rib.bottom + way * distance,
        };
        if distance <= 0.0 {
            return moved(self.start(), self.start().way(), distance);
        }
        for &[from, to] in self.0.array_windows() {
            let length = from.middle().distance(to.middle());
            if distance <= length {
                let share = distance / length;
                return Rib { top: from.top.lerp(to.top, share), bottom: from.bottom.lerp(to.bottom, share) };
            }
            distance -= length;
        }
        moved(self.end(), self.end().way(), distance)
    }

    /// From one distance along its middle to a greater one.
    pub(crate) fn part(&self, start: f32, end: f32) -> Self {
        let distances = self.quads().scan(0.0, |distance, quad| {
            *distance += quad.length();
            Some(*distance)
        });
        let bends = self.0[1..self.0.len() - 1].iter().zip(distances);
        let between = bends.filter(|&(_, distance)| start < distance && distance < end).map(|(rib, _)| *rib);
        Self::new([self.rib_at(start)].into_iter().chain(between).chain([self.rib_at(end)]))
    }

    /// If `next` may continue it, the gap between them in heights.
    fn gap_to(&self, next: &Self) -> Option<f32> {
        let (end, start) = (self.end(), next.start());
        let (low, high) = (end.height().min(start.height()), end.height().max(start.height()));
        let (way, step) = ((end.way() + start.way()).normalize_or_zero(), start.middle() - end.middle());
        let gap = step.dot(way) / high;
        let is_alike = high < MAX_HEIGHT_RATIO * low && end.way().dot(start.way()) > MIN_ALIGNMENT;
        let is_beyond = (next.end().middle() - end.middle()).dot(way) > 0.0 || next.0.len() > 2;
        (is_alike && is_beyond && gap > -MAX_OVERLAP && step.perp_dot(way).abs() < MAX_STEP * high)
            .then_some(gap)
    }

    /// One ribbon for these, which follow each other.
    pub(crate) fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut ribs: Vec<Rib> = Vec::new();
        for part in parts {
            // Where two overlap, the second starts at the end of the first.
            let is_passed = |end: &Rib| (part.start().middle() - end.middle()).dot(end.way()) <= 0.0;
            let passed = usize::from(ribs.last().is_some_and(is_passed));
            ribs.extend(&part.0[passed..]);
        }
        Self::new(ribs)
    }

    /// Which of `ribbons` continue each other, with gaps of under `gap` heights. Each is in one chain.
    pub(crate) fn chains(ribbons: &[Self], gap: f32) -> Vec<Vec<usize>> {
        let start = |(at, ribbon): (usize, &Self)| GeomWithData::new(ribbon.start().middle().to_array(), at);
        let starts = RTree::bulk_load(ribbons.iter().enumerate().map(start).collect());
        let mut links = Vec::new();
        for (from, ribbon) in ribbons.iter().enumerate() {
            let reach = MAX_HEIGHT_RATIO * (gap + MAX_STEP).max(MAX_OVERLAP) * ribbon.end().height();
            let near = starts.locate_within_distance(ribbon.end().middle().to_array(), reach * reach);
            let link =
                |to: usize| Some((ribbon.gap_to(&ribbons[to]).filter(|&found| found < gap)?, from, to));
            links.extend(near.map(|other| other.data).filter(|&to| to != from).filter_map(link));
        }
        resolve_links(links, ribbons.len())
    }
}
