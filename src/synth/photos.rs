//! Parts of real, labelled photographs as training scenes, at any scale and angle.

use std::path::Path;

use glam::Vec2;
use image::GrayImage;
use rayon::prelude::*;

use super::camera::{self, Lens};
use super::labels::Labels;
use super::plane::Plane;
use super::targets::FOUND;
use super::{Rng, Scene, arcs};
use crate::error::Result;
use crate::geometry::{Quad, Size};
use crate::ocr::score::{LabelledScene, read_scenes};
use crate::picture::{self, AsGrey, Pyramid};

/// The photographs of labelled folders.
#[derive(Default)]
pub struct RealScenes(Vec<(Pyramid, Labels)>);

impl RealScenes {
    /// Adds the photographs of a folder, and returns their number.
    pub fn add(&mut self, folder: &Path) -> Result<usize> {
        let load = |LabelledScene { path, words }| {
            let photo = Pyramid::new(picture::open(path)?.as_grey());
            let labels = arcs::label(&photo, words);
            Ok((photo, labels))
        };
        let photos = read_scenes(folder)?.into_par_iter().map(load).collect::<Result<Vec<_>>>()?;
        let count = photos.len();
        self.0.extend(photos);
        Ok(count)
    }

    /// Sample number `index` of the series `seed`. `None` without photographs.
    pub fn sample(&self, size: Size, seed: u64, index: u64) -> Option<Scene> {
        let rng = &mut Rng::new(seed, index);
        let (photo, labels) = (!self.0.is_empty()).then(|| rng.pick(&self.0))?;
        let ([width, height], whole) = ([size.width, size.height].map(|side| side as f32), photo.size());
        // `step` is the photograph's pixels to one of the sample's.
        let (step, centre) = if !labels.lines.is_empty() && rng.chance(0.72) {
            let line = rng.pick(&labels.lines);
            let part = *rng.pick(&Vec::from_iter(line.quads()));
            let seen = match rng.chance(0.12) {
                true => rng.log_uniform(2.5, 1.5 * FOUND.start),
                false => rng.log_uniform(1.5 * FOUND.start, 0.9 * FOUND.end),
            };
            // A tile shows little more than the whole photograph.
            let step =
                (line.height() / seen).min(1.2 * whole.width.max(whole.height) as f32 / width).max(0.5);
            (step, part.centre().to_array().map(|at| at + rng.range(-0.35..0.35) * step * width))
        } else {
            let centre = [whole.width, whole.height].map(|side| rng.range(0.08..0.92) * side as f32);
            (rng.log_uniform(0.7, 5.0), centre)
        };
        // Little of the tile lies beyond the photograph.
        let half = whole.to_vec2() / 2.0;
        let play = (half - 0.42 * step * size.to_vec2()).abs();
        let centre = Vec2::from(centre).clamp(half - play, half + play);
        let (angle, steps) = (rng.orientation(), [step * rng.bell(0.12).exp(), step]);
        let part: GrayImage =
            photo.cut(Quad::around(centre, steps[0] * width, steps[1] * height, angle), size);
        let (mut plane, back) = (Plane::from_grey(&part), Vec2::from_angle(-angle));
        let (gamma, inverts) = (rng.bell(0.3).exp(), rng.chance(0.5));
        let tones: [f32; 256] = std::array::from_fn(|level| (level as f32 / 255.0).powf(gamma));
        plane.values.iter_mut().zip(&*part).for_each(|(value, &level)| {
            *value = tones[usize::from(if inverts { 255 - level } else { level })];
        });
        if rng.chance(0.4) {
            camera::photograph(&mut plane, &Lens::for_scene(rng), rng);
        }
        let moved = |point: Vec2| back.rotate(point - centre) / Vec2::from(steps) + size.to_vec2() / 2.0;
        Some(labels.map(moved).on(plane.to_grey()))
    }
}
