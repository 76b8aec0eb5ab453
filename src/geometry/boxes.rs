//! Many boxes at once: a spatial index, non-maximum suppression, and chains along a line.

use std::f32::consts::TAU;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use glam::Vec2;

use super::{Bounds, Point, Quad};

/// A word this many times as high as another is not of its phrase.
const MAX_HEIGHT_RATIO: f32 = 2.5;
/// In radians: words that differ by more are not on one line.
const MAX_BEND: f32 = 0.35;

/// The weighted mean of angles that are alike when they differ by a turn over `symmetry`.
pub(crate) fn mean_angle(angles: impl Iterator<Item = (f32, f32)>, symmetry: f32) -> f32 {
    let add = |(sin, cos), (angle, weight): (f32, f32)| {
        (sin + weight * (symmetry * angle).sin(), cos + weight * (symmetry * angle).cos())
    };
    let (sin, cos): (f32, f32) = angles.fold((0.0, 0.0), add);
    sin.atan2(cos) / symmetry
}

/// A box's entry in a spatial index.
fn indexed<T>(quad: Quad, data: T) -> GeomWithData<Rectangle<Point>, T> {
    let Bounds { min, max } = quad.bounds();
    GeomWithData::new(Rectangle::from_corners(min.into(), max.into()), data)
}

/// Boxes among which those near another are quick to find.
#[derive(Default)]
pub(crate) struct Boxes(RTree<GeomWithData<Rectangle<Point>, Quad>>);

impl Boxes {
    pub fn insert(&mut self, quad: Quad) {
        self.0.insert(indexed(quad, quad));
    }

    /// Whether `quad` stands in this `relation` to any box that it touches.
    pub fn any(&self, quad: Quad, relation: impl Fn(Quad, Quad) -> bool) -> bool {
        self.0
            .locate_in_envelope_intersecting(indexed(quad, ()).envelope())
            .any(|other| relation(quad, other.data))
    }
}

/// Of `items`, best first, those whose box does not `yield_to` that of one kept before.
pub(crate) fn suppress<T>(
    mut items: Vec<T>,
    quad: impl Fn(&T) -> Quad,
    yield_to: impl Fn(Quad, Quad) -> bool,
) -> Vec<T> {
    let mut kept = Boxes::default();
    items.retain(|item| {
        let stays = !kept.any(quad(item), &yield_to);
        if stays {
            kept.insert(quad(item));
        }
        stays
    });
    items
}

pub(crate) fn are_parallel(a: f32, b: f32) -> bool {
    let difference = (a - b).rem_euclid(TAU);
    difference.min(TAU - difference) < MAX_BEND
}

/// If `next` may follow `word` on its line, how far on its centre is.
fn advance(word: Quad, next: Quad, gap: f32) -> Option<f32> {
    let (Vec2 { x: along, y: across }, height) =
        (word.offset_of(next.centre()), word.height().max(next.height()));
    let is_alike = height < MAX_HEIGHT_RATIO * word.height().min(next.height())
        && are_parallel(word.angle(), next.angle());
    let is_near = along - (word.length() + next.length()) / 2.0 < gap * height;
    (along > 0.0 && is_near && across.abs() < height / 2.0 && is_alike).then_some(along)
}

/// The words that follow each other, with gaps of under `gap` heights. Each word is in one chain.
pub(crate) fn chains(words: &[Quad], gap: f32) -> Vec<Vec<usize>> {
    let index = RTree::bulk_load(words.iter().enumerate().map(|(at, &word)| indexed(word, at)).collect());
    let mut links = Vec::new();
    for (at, &word) in words.iter().enumerate() {
        let reach = indexed(word.grown(2.0 * gap * word.height(), 0.0), ()).envelope();
        let near = index.locate_in_envelope_intersecting(reach).map(|other| other.data);
        links.extend(near.filter_map(|other| Some((advance(word, words[other], gap)?, at, other))));
    }
    resolve_links(links, words.len())
}

/// Chains of `count` items, from links of a distance, an item and its successor. The shortest links win.
pub(crate) fn resolve_links(mut links: Vec<(f32, usize, usize)>, count: usize) -> Vec<Vec<usize>> {
    links.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Each item's successor, and the item at the other end of a chain that it ends.
    let (mut next, mut follows) = (vec![None; count], vec![false; count]);
    let mut other_end = Vec::from_iter(0..count);
    for (_, from, to) in links {
        // Words round a seal would close into a ring.
        if next[from].is_none() && !follows[to] && other_end[from] != to {
            let (first, last) = (other_end[from], other_end[to]);
            (next[from], follows[to], other_end[first], other_end[last]) = (Some(to), true, last, first);
        }
    }
    let chain = |first: usize| std::iter::successors(Some(first), |&at| next[at]).collect();
    (0..count).filter(|&at| !follows[at]).map(chain).collect()
}
