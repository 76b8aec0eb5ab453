//! What a detector is taught to give for a scene.

use std::ops::Range;

use glam::Vec2;

use super::{Sample, Scene};
use crate::geometry::{Point, Quad, Size};
use crate::ocr::output::{AXIS, CORE, COUNT, FINER, HEIGHT, OFFSET, OFFSET_UNIT, SMALL, USUAL_HEIGHT, WAY};
use crate::ocr::score::IGNORED;
use crate::ocr::{REGION_LABELS, RIM};

/// The heights, in pixels, of the text that a detector is taught to find.
pub(super) const FOUND: Range<f32> = 6.0..48.0;
/// It is taught to pass over text beyond these, which it finds in another copy of the picture.
const TOLERATED: Range<f32> = 4.5..72.0;
/// The heights of text that may or may not call for a finer level. Between them, it must.
const INVISIBLE: f32 = 1.8;
const AMPLE: f32 = 14.0;
/// In pixels: how far round small text the call is made.
const SMALL_REACH: f32 = 3.0;
/// In heights from a line's middle: where its core ends, how gradually, and how far its shape is taught.
const CORE_REACH: f32 = 0.27;
const CORE_RAMP: f32 = 0.16;
const SHAPE_REACH: f32 = 0.42;
/// In pixels of the map: a core is at least this thick and long, so that it cannot fall between them.
const LEAST_CORE: f32 = 1.25;
/// A line shorter than this many heights weighs more, so that a lone character counts.
const SHORT: f32 = 3.0;

impl Scene {
    /// For each pixel of a map of this `size`, what a [line detector](crate::ocr::output) should give, and then
    /// its weight. A target that is not a number is not known.
    pub fn targets(&self, size: Size) -> Vec<[f32; COUNT + 1]> {
        let side = self.picture.width() as f32 / size.width as f32;
        let mut blank = [f32::NAN; COUNT + 1];
        (blank[CORE], blank[FINER], blank[COUNT]) = (0.0, 0.0, 1.0);
        let mut targets = vec![blank; size.area()];
        let mut fill = |quad: Quad, margin: f32, output: usize, value: f32| {
            pixels_in(quad.grown(margin, margin), size, side).for_each(|(at, _)| targets[at][output] = value);
        };
        let quads = Vec::from_iter(self.lines.iter().flat_map(|line| line.quads()));
        for &quad in &self.unsure {
            fill(quad, 1.0, CORE, f32::NAN);
            fill(quad, SMALL_REACH, FINER, f32::NAN);
        }
        for &quad in &quads {
            if TOLERATED.contains(&quad.height()) && !FOUND.contains(&quad.height()) {
                fill(quad, 1.0, CORE, f32::NAN);
            }
            if quad.height() < AMPLE && !(INVISIBLE..SMALL).contains(&quad.height()) {
                fill(quad, SMALL_REACH, FINER, f32::NAN);
            }
        }
        let small = quads.iter().filter(|quad| (INVISIBLE..SMALL).contains(&quad.height()));
        small.for_each(|&quad| fill(quad, SMALL_REACH, FINER, 1.0));

        // Where lines overlap, a pixel belongs to the one whose middle is nearest.
        let mut nearest = vec![f32::MAX; size.area()];
        for line in &self.lines {
            let (length, least) = (line.length(), (LEAST_CORE * side).max(0.5 * line.height()));
            let weight = (SHORT * line.height() / length.max(least)).clamp(1.0, SHORT);
            for quad in line.quads().filter(|quad| TOLERATED.contains(&quad.height())) {
                let (height, centre, way) = (quad.height(), quad.centre(), Vec2::from_angle(quad.angle()));
                let slack = ((least - length) / 2.0).max(0.08 * height).max(1.0);
                let reach = (CORE_REACH * height).max(LEAST_CORE * side / 2.0);
                for (at, point) in pixels_in(quad.grown(slack, 0.5), size, side) {
                    let (across, target) = (way.perp().dot(centre - Vec2::from(point)), &mut targets[at]);
                    if across.abs() / height >= nearest[at] {
                        continue;
                    }
                    nearest[at] = across.abs() / height;
                    if FOUND.contains(&height) {
                        target[CORE] = (0.5 + (reach - across.abs()) / (CORE_RAMP * height)).clamp(0.0, 1.0);
                    }
                    target[COUNT] = weight;
                    if across.abs() < reach.max(SHAPE_REACH * height) {
                        target[HEIGHT] = (height / USUAL_HEIGHT).log2();
                        (way.perp() * across / (OFFSET_UNIT * height)).write_to_slice(&mut target[OFFSET]);
                        way.rotate(way).write_to_slice(&mut target[AXIS]);
                        way.write_to_slice(&mut target[WAY]);
                    }
                }
            }
        }
        targets
    }

    /// As a word detector's sample, with labels for a map of this `size`.
    pub fn into_sample(self, size: Size) -> Sample {
        let [rim, core] = REGION_LABELS;
        let (mut labels, scale) = (vec!['\0'; size.area()], self.picture.width() as f32 / size.width as f32);
        let mut fill = |quad: Quad, label: char| {
            for (at, _) in pixels_in(quad, size, scale) {
                labels[at] = label;
            }
        };
        let (found, rest): (Vec<_>, Vec<_>) =
            self.words.iter().partition(|(quad, text)| text != IGNORED && FOUND.contains(&quad.height()));
        for (quad, _) in
            rest.into_iter().filter(|(quad, text)| quad.height() < TOLERATED.end || text == IGNORED)
        {
            fill(quad.grown(1.0, 1.0), Sample::UNLABELLED);
        }
        // A lone I or 1 gets the box of a wider letter.
        let boxes = found
            .iter()
            .map(|(quad, _)| quad.grown((0.22 * quad.height() - quad.length() / 2.0).max(0.0), 0.0));
        boxes.clone().for_each(|quad| fill(quad, rim));
        for quad in boxes {
            let thickness = RIM * quad.height().min(quad.length());
            fill(quad.grown(-thickness, -thickness), core);
        }
        Sample { crop: self.picture, labels, text: String::new() }
    }
}

/// The pixels of a map whose centres lie in a box of the picture, with those centres. A pixel has this side.
pub(super) fn pixels_in(quad: Quad, map: Size, side: f32) -> impl Iterator<Item = (usize, Point)> {
    let [low, high] =
        [quad.bounds().min, quad.bounds().max].map(|corner| corner.to_array().map(|at| (at / side) as usize));
    let pixel = move |x: usize, y: usize| (y * map.width + x, [x, y].map(|at| (at as f32 + 0.5) * side));
    (low[1]..map.height.min(high[1] + 1))
        .flat_map(move |y| (low[0]..map.width.min(high[0] + 1)).map(move |x| pixel(x, y)))
        .filter(move |&(_, centre)| quad.contains(centre))
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, Luma};

    use super::*;
    use crate::engine::fake::network;
    use crate::geometry::{Rib, Ribbon};
    use crate::ocr::{Detection, Detector};
    use crate::picture::{AsGrey, Pyramid};
    use crate::synth::Rng;
    use crate::synth::labels::Labels;

    const SIDE: usize = 288;

    /// What is decoded from a network that gives exactly its targets for these lines, at every level.
    fn detect(lines: Vec<Ribbon>) -> Vec<Detection> {
        let (recipe, labels) =
            (include_str!("../../assets/recipes/detector.toml"), Labels { lines, ..Labels::default() });
        let perfect = network(recipe, move |_, input, map| {
            let scale = (SIDE as f32 / input.width as f32).log2().round().exp2();
            let blank = GrayImage::new(input.width as u32, input.height as u32);
            let targets = labels.map(|point| point / scale).on(blank).targets(map);
            let outputs = |target: [f32; COUNT + 1]| {
                let known = target.map(|value| if value.is_nan() { 0.0 } else { value });
                let output = move |at: usize| match at {
                    CORE | FINER => 8.0 * (known[at] - 0.5),
                    _ if WAY.contains(&at) => 5.0 * known[at],
                    _ => known[at],
                };
                (0..COUNT).map(output)
            };
            targets.into_iter().flat_map(outputs).collect()
        });
        let inked = GrayImage::from_fn(SIDE as u32, SIDE as u32, |x, y| {
            Luma([(7 * x * y % 251) as u8 / 2 + (x / 16 % 2 * 100) as u8])
        });
        Detector::with_network(perfect).detect(&Pyramid::new(inked.as_grey())).unwrap()
    }

    #[test]
    fn the_decoder_gives_back_each_of_tightly_set_lines_of_any_size_and_angle_once() {
        for index in 0..60 {
            let rng = &mut Rng::new(0, index);
            let (height, angle) = (rng.log_uniform(8.0, 60.0), rng.range(-3.1..3.1));
            let line = |row: f32| {
                let centre =
                    Vec2::splat(SIDE as f32 / 2.0) + Vec2::from_angle(angle).perp() * 1.1 * height * row;
                Quad::around(centre, 190.0, height, angle)
            };
            let lines = [-1.0, 0.0, 1.0].map(line);
            let found = detect(lines.map(Ribbon::from).into());
            assert_eq!(found.len(), lines.len(), "{height} high at {angle}");
            for line in lines {
                let same = found.iter().find(|found| found.quad.iou(line) > 0.85).expect("a box for each");
                assert!(
                    same.curve.is_none() && same.forward.unwrap() * (same.quad.angle() - angle).cos() > 4.0
                );
            }
        }
    }

    #[test]
    fn the_decoder_follows_three_quarters_of_a_ring_and_finds_a_lone_character_in_it() {
        let middle = Vec2::splat(SIDE as f32 / 2.0);
        let rib = |step: usize| {
            let ray = Vec2::from_angle(2.3 + 0.157 * step as f32);
            Rib { top: middle + 110.0 * ray, bottom: middle + 90.0 * ray }
        };
        let (ring, lone) = (Ribbon::new((0..=30).map(rib)), Quad::around(middle, 6.0, 9.0, 0.0));
        let mut found = detect(vec![ring.clone(), lone.into()]);
        found.sort_by(|a, b| a.aspect().total_cmp(&b.aspect()));
        let [short, long] = &found[..] else { panic!("{found:?}") };
        assert!(short.quad.iou(lone) > 0.5 && (long.ribbon().length() / ring.length() - 1.0).abs() < 0.05);
        assert!(long.ribbon().quads().all(|quad| (quad.centre().distance(middle) - 100.0).abs() < 3.0));
    }
}
