//! From a line detector's map to ribbons: pixels that agree on a line's middle are gathered, and followed along it.

use std::collections::VecDeque;
use std::ops::Add;

use glam::Vec2;

use super::output::{AXIS, CORE, HEIGHT, OFFSET, OFFSET_UNIT, USUAL_HEIGHT, WAY};
use crate::geometry::{Quad, Rib, Ribbon, Size};

/// A pixel is of a core if its logit is above this.
const CORE_LOGIT: f32 = -0.6;
/// In heights: neighbours whose middles lie farther apart across the line are of two lines.
const SAME_MIDDLE: f32 = 0.25;
/// Neighbours whose heights differ by a larger factor are of two lines.
const SAME_HEIGHT: f32 = 1.5;
/// In heights: the length of line that a station stands for, and the lengths over which stations are smoothed.
const STATION: f32 = 0.7;
const SMOOTH_MIDDLE: f32 = 1.3;
const SMOOTH_HEIGHT: f32 = 3.0;
/// A line is straight if its middle strays by less than this many heights, and its height by less than this factor.
const STRAIGHT: f32 = 0.11;
const EVEN: f32 = 1.35;
/// In heights: at this length, a line's pixels and the network's own axis have the same say in its angle.
const TELLING_LENGTH: f32 = 2.0;
/// In pixels of the map: how far a line reaches beyond its last pixel's centre.
const END: f32 = 0.4;

/// What a pixel of a core says of its line, in pixels of the level.
#[derive(Clone, Copy)]
pub struct Pixel {
    /// Its column and row in the map.
    at: [u32; 2],
    certainty: f32,
    middle: Vec2,
    height: f32,
    /// A unit vector along the line, either way.
    axis: Vec2,
    way: Vec2,
    /// How far along the line it is, once that has been traced.
    distance: f32,
}

impl Pixel {
    /// `None` outside the cores.
    pub fn new(outputs: &[f32], at: [usize; 2], stride: f32) -> Option<Self> {
        (outputs[CORE] > CORE_LOGIT).then(|| {
            let [offset, axis, way] = [OFFSET, AXIS, WAY].map(|range| Vec2::from_slice(&outputs[range]));
            let height = USUAL_HEIGHT * outputs[HEIGHT].clamp(-2.0, 3.0).exp2();
            let centre = stride * Vec2::from(at.map(|at| at as f32 + 0.5));
            Self {
                at: at.map(|at| at as u32),
                certainty: 1.0 / (1.0 + (-outputs[CORE]).exp()),
                middle: centre + (OFFSET_UNIT * offset).clamp_length_max(0.5) * height,
                height,
                axis: Vec2::from_angle(axis.to_angle() / 2.0),
                way,
                distance: 0.0,
            }
        })
    }

    /// A neighbour as the next step along this one's line, if it is of that line.
    fn step_to(&self, mut next: Self) -> Option<Self> {
        next.axis *= 1f32.copysign(next.axis.dot(self.axis));
        let (axis, step) = ((self.axis + next.axis).normalize_or(self.axis), next.middle - self.middle);
        next.distance = self.distance + step.dot(axis);
        let (low, high) = (self.height.min(next.height), self.height.max(next.height));
        (step.perp_dot(axis).abs() < SAME_MIDDLE * high && high < SAME_HEIGHT * low).then_some(next)
    }
}

/// A line as one level sees it.
#[derive(Clone)]
pub struct Trace {
    pub ribbon: Ribbon,
    /// The mean probability along the middle of its core.
    pub certainty: f32,
    /// The logit that its text runs the way that the ribbon does.
    pub forward: f32,
}

/// The mean of a short stretch of a line.
#[derive(Clone, Copy)]
struct Station {
    distance: f32,
    middle: Vec2,
    height: f32,
    weight: f32,
}

fn mean<T>(values: impl Iterator<Item = (T, f32)>) -> T
where
    T: Default + Add<Output = T> + std::ops::Mul<f32, Output = T>,
{
    let add = |(sum, total): (T, f32), (value, weight): (T, f32)| (sum + value * weight, total + weight);
    let (sum, total) = values.fold((T::default(), 0.0), add);
    sum * total.max(f32::MIN_POSITIVE).recip()
}

impl Station {
    fn of(pixels: &[Pixel]) -> Self {
        let weighted = || pixels.iter().map(|pixel| (pixel, pixel.certainty.powi(2)));
        Self {
            distance: mean(weighted().map(|(pixel, weight)| (pixel.distance, weight))),
            middle: mean(weighted().map(|(pixel, weight)| (pixel.middle, weight))),
            height: mean(weighted().map(|(pixel, weight)| (pixel.height, weight))),
            weight: weighted().map(|(_, weight)| weight).sum(),
        }
    }
}

/// The lines of a map of this `size`, whose cores have these `pixels`.
pub fn trace(mut pixels: Vec<Pixel>, size: Size, stride: f32) -> Vec<Trace> {
    // A trace starts where the network is surest, so that doubtful pixels go to the best line that will have them.
    pixels.sort_by(|a, b| b.certainty.total_cmp(&a.certainty));
    let place = |[x, y]: [u32; 2]| y as usize * size.width + x as usize;
    // For each pixel of the map that no trace has taken, one more than its place in `pixels`.
    let mut free: Vec<u32> = bytemuck::zeroed_vec(size.area());
    (1..).zip(&pixels).for_each(|(number, pixel)| free[place(pixel.at)] = number);
    let mut traces = Vec::new();
    for &seed in &pixels {
        if std::mem::take(&mut free[place(seed.at)]) == 0 {
            continue;
        }
        let (mut line, mut open) = (Vec::new(), VecDeque::from([seed]));
        while let Some(pixel) = open.pop_front() {
            let near = |at: u32, count: usize| at.saturating_sub(1)..(count as u32).min(at + 2);
            for y in near(pixel.at[1], size.height) {
                for x in near(pixel.at[0], size.width) {
                    let number = &mut free[place([x, y])];
                    if let Some(next) =
                        number.checked_sub(1).and_then(|at| pixel.step_to(pixels[at as usize]))
                    {
                        *number = 0;
                        open.push_back(next);
                    }
                }
            }
            line.push(pixel);
        }
        traces.push(fit(line, stride));
    }
    traces
}

fn fit(mut pixels: Vec<Pixel>, stride: f32) -> Trace {
    pixels.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let (whole, start, end) = (Station::of(&pixels), pixels[0].distance, pixels[pixels.len() - 1].distance);
    let stretches = |length: f32| {
        let number = move |pixel: &Pixel| ((pixel.distance - start) / length + 0.25) as usize;
        pixels.chunk_by(move |a, b| number(a) == number(b))
    };
    let surest = |pixels: &[Pixel]| (pixels.iter().map(|pixel| pixel.certainty).fold(0.0, f32::max), 1.0);
    let certainty = mean(stretches(stride).map(surest));
    let forward = mean(pixels.iter().map(|pixel| (pixel.way.dot(pixel.axis), pixel.certainty)));

    let stations = Vec::from_iter(stretches((STATION * whole.height).max(2.0 * stride)).map(Station::of));
    let straight = rectangle(&pixels, whole, END * stride);
    let parts = stations.len().max(2);
    let (start, end) = (start - END * stride, end + END * stride);
    let rib =
        |part: usize| smoothed(&stations, start + (end - start) * part as f32 / parts as f32, whole.height);
    let ribs = Vec::from_iter((0..=parts).map(rib));
    let heights = || ribs.iter().map(|rib| rib.height());
    let is_even = heights().fold(0.0, f32::max) < EVEN * heights().fold(f32::MAX, f32::min);
    // The ends are the least sure.
    let is_level =
        ribs[1..parts].iter().all(|rib| straight.offset_of(rib.middle()).y.abs() < STRAIGHT * whole.height);
    let is_straight = stations.len() < 4 || (is_even && is_level);
    Trace { ribbon: if is_straight { straight.into() } else { Ribbon::new(ribs) }, certainty, forward }
}

/// The straight band that fits a line best, and reaches this far beyond its `ends`.
fn rectangle(pixels: &[Pixel], whole: Station, ends: f32) -> Quad {
    let weighted = || pixels.iter().map(|pixel| (pixel, pixel.certainty.powi(2)));
    let told = mean(weighted().map(|(pixel, weight)| (pixel.axis, weight)));
    let slope = |pixel: &Pixel| (pixel.middle - whole.middle) * (pixel.distance - whole.distance);
    let seen = mean(weighted().map(|(pixel, weight)| (slope(pixel), weight)));
    // Points that are spread evenly over a length have a twelfth of its square as their variance.
    let way = (seen + told * (TELLING_LENGTH * whole.height).powi(2) / 12.0).normalize_or(Vec2::X);
    let along = || pixels.iter().map(|pixel| (pixel.middle - whole.middle).dot(way));
    let (start, end) = (along().fold(f32::MAX, f32::min) - ends, along().fold(f32::MIN, f32::max) + ends);
    Quad::around(whole.middle + way * (start + end) / 2.0, end - start, whole.height, way.to_angle())
}

/// The rib at a `distance` along a line, by locally weighted regression on its stations.
fn smoothed(stations: &[Station], distance: f32, height: f32) -> Rib {
    let near = |reach: f32| {
        let first = stations.partition_point(|station| station.distance < distance - 2.0 * reach * height);
        let kernel =
            move |station: &Station| (-((station.distance - distance) / (reach * height)).powi(2)).exp();
        let within = move |station: &&Station| station.distance < distance + 2.0 * reach * height;
        stations[first..]
            .iter()
            .take_while(within)
            .map(move |station| (station, station.weight * kernel(station)))
    };
    let weighted = || near(SMOOTH_MIDDLE);
    let centre: f32 = mean(weighted().map(|(station, weight)| (station.distance, weight)));
    let middle: Vec2 = mean(weighted().map(|(station, weight)| (station.middle, weight)));
    let slope = |station: &Station| (station.middle - middle) * (station.distance - centre);
    let way = mean(weighted().map(|(station, weight)| (slope(station), weight))).normalize_or(Vec2::X);
    let middle = middle + way * (distance - centre);
    let half = way.perp() * mean(near(SMOOTH_HEIGHT).map(|(station, weight)| (station.height, weight))) / 2.0;
    Rib { top: middle - half, bottom: middle + half }
}
