//! One set of lines from the traces of all levels. The best trace of a line stays, with what others add to it.

use glam::Vec2;

use super::detection::{Detection, main_axis};
use super::trace::Trace;
use crate::geometry::{Boxes, Quad, Ribbon};

/// A trace that is less certain is not worth reading, nor one that is shorter than this many heights.
const LEAST_CERTAINTY: f32 = 0.55;
const LEAST_LENGTH: f32 = 0.2;
/// The heights, in pixels of a level, at which its traces are the most exact, and the power by which others rank lower.
const BEST_LOW: f32 = 13.0;
const BEST_HIGH: f32 = 30.0;
const UNSUITED_POWER: f32 = 0.5;
/// A whole line outranks its pieces, by this power of its length.
const LENGTH_POWER: f32 = 0.05;
/// In heights: the steps in which a trace is compared with better ones, and the least that it may add to them.
const STEP: f32 = 0.35;
const LEAST_ADDITION: f32 = 0.9;
/// A trace that adds to a better one needs this certainty.
const ADDITION_CERTAINTY: f32 = 0.7;
/// In heights: pieces that are nearer are of one line.
const JOIN_GAP: f32 = 0.25;
/// A straight line takes the picture's axis if it is within this many radians of it, over its aspect.
const ANGLE_DOUBT: f32 = 0.3;
/// Pieces must run the same way to be joined. One runs with the axis, unless it is steep and its own logit, up
/// to this, says more than the cosine between them times this.
const MOST_SAY: f32 = 2.0;
const AXIS_SAY: f32 = 3.0;
/// In heights: a line this short may be one character, which shows no angle at all.
const LONE: f32 = 1.1;

/// `levels` has each level's traces, and the side of its pixels in the picture.
pub fn merge(levels: Vec<(f32, Vec<Trace>)>) -> Vec<Detection> {
    let mut ranked = Vec::new();
    for (scale, traces) in levels {
        for trace in traces {
            let (height, length) = (trace.ribbon.height(), trace.ribbon.length());
            if trace.certainty >= LEAST_CERTAINTY && length >= LEAST_LENGTH * height {
                let suited = (height / BEST_LOW).min(BEST_HIGH / height).min(1.0);
                let rank =
                    trace.certainty * suited.powf(UNSUITED_POWER) * (length / height).powf(LENGTH_POWER);
                ranked.push((rank, Trace { ribbon: trace.ribbon.map(|point| point * scale), ..trace }));
            }
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut taken, mut kept) = (Boxes::default(), Vec::new());
    for (_, trace) in ranked {
        for ribbon in uncovered(&trace, &taken) {
            ribbon.quads().for_each(|quad| taken.insert(quad));
            kept.push(Trace { ribbon, ..trace });
        }
    }
    let axis = main_axis(kept.iter().map(|trace| trace.ribbon.enclosing()));
    let has_axis = kept.iter().any(|trace| trace.ribbon.length() > 3.0 * trace.ribbon.height());
    kept.iter_mut().for_each(|trace| align(trace, if has_axis { axis } else { Vec2::X }));
    let ribbons = Vec::from_iter(kept.iter().map(|trace| trace.ribbon.clone()));
    let join = |chain: Vec<usize>| {
        let length: f32 = chain.iter().map(|&at| ribbons[at].length()).sum();
        let mean = |of: fn(&Trace) -> f32| {
            chain.iter().map(|&at| of(&kept[at]) * ribbons[at].length() / length).sum()
        };
        let ribbon = Ribbon::joined(chain.iter().map(|&at| &ribbons[at]));
        Detection::new(ribbon.straightened(), mean(|trace| trace.certainty), mean(|trace| trace.forward))
    };
    let mut lines = Vec::from_iter(Ribbon::chains(&ribbons, JOIN_GAP).into_iter().map(join));
    lines.sort_by(|a, b| b.score.total_cmp(&a.score));
    lines
}

/// The stretches of a trace that no better one has taken.
fn uncovered(Trace { ribbon, certainty, .. }: &Trace, taken: &Boxes) -> Vec<Ribbon> {
    let (length, height) = (ribbon.length(), ribbon.height());
    let steps = (length / (STEP * height)).ceil() as usize;
    let place = |step: usize| length * step as f32 / steps as f32;
    let core = ribbon.widened(-0.25, -0.25);
    let is_free = |step: usize| {
        let probe = core.rib_at(place(step)).to(core.rib_at(place(step + 1)));
        !taken.any(probe, |probe, other| probe.overlap(other) > 0.3 * probe.area().min(other.area()))
    };
    let free = Vec::from_iter((0..steps).filter(|&step| is_free(step)));
    if free.len() == steps {
        return vec![ribbon.clone()];
    }
    let runs = free.chunk_by(|a, b| a + 1 == *b).map(|run| (place(run[0]), place(run[run.len() - 1] + 1)));
    runs.filter(|(start, end)| end - start >= LEAST_ADDITION * height && *certainty >= ADDITION_CERTAINTY)
        .map(|(start, end)| ribbon.part(start, end))
        .collect()
}

/// Gives a short trace the picture's `axis`, and turns any trace to run with it.
fn align(trace: &mut Trace, axis: Vec2) {
    let quad = trace.ribbon.enclosing();
    let (way, aspect) = (Vec2::from_angle(quad.angle()), quad.length() / quad.height());
    if AXIS_SAY * way.dot(axis) + trace.forward.clamp(-MOST_SAY, MOST_SAY) < 0.0 {
        (trace.ribbon, trace.forward) = (trace.ribbon.reversed(), -trace.forward);
    }
    if trace.ribbon.is_rectangle()
        && (aspect < LONE || way.perp_dot(axis).abs() < ANGLE_DOUBT / aspect.powf(1.5))
    {
        let is_across = way.dot(axis).abs() < 0.5;
        let length = if is_across { quad.height() } else { quad.length() };
        trace.ribbon = Quad::around(quad.centre(), length, quad.height(), axis.to_angle()).into();
    }
}
