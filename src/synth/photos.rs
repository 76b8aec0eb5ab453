//! Parts of real, labelled photographs as training scenes, at any scale and angle.

use std::path::Path;

use glam::Vec2;
use image::GrayImage;
use rayon::prelude::*;

use super::camera::{self, Lens};
use super::plane::Plane;
use super::scene::FOUND;
use super::{Rng, Scene};
use crate::error::Result;
use crate::geometry::{Quad, Size};
use crate::ocr::score::{LabelledScene, read_scenes};
use crate::picture::{self, AsGrey, Pyramid};

/// The photographs of labelled folders.
#[derive(Default)]
pub struct RealScenes(Vec<(Pyramid, Vec<(Quad, String)>)>);

impl RealScenes {
    /// Adds the photographs of a folder, and returns their number.
    pub fn add(&mut self, folder: &Path) -> Result<usize> {
        let load = |LabelledScene { path, words }| Ok((Pyramid::new(picture::open(path)?.as_grey()), words));
        let photos = read_scenes(folder)?.into_par_iter().map(load).collect::<Result<Vec<_>>>()?;
        let count = photos.len();
        self.0.extend(photos);
        Ok(count)
    }

    /// Sample number `index` of the series `seed`. `None` without photographs.
    pub fn sample(&self, size: Size, seed: u64, index: u64) -> Option<Scene> {
        let rng = &mut Rng::new(seed, index);
        let (photo, words) = (!self.0.is_empty()).then(|| rng.pick(&self.0))?;
        let ([width, height], whole) = ([size.width, size.height].map(|side| side as f32), photo.size());
        // `step` is the photograph's pixels to one of the sample's.
        let (step, centre) = if !words.is_empty() && rng.chance(0.6) {
            let (word, _) = rng.pick(words);
            let step = (word.height() / rng.log_uniform(1.5 * FOUND.0, FOUND.1)).max(0.5);
            (step, word.centre().to_array().map(|at| at + rng.range(-0.4..0.4) * step * width))
        } else {
            let centre = [whole.width, whole.height].map(|side| rng.range(0.08..0.92) * side as f32);
            (rng.log_uniform(0.7, 5.0), centre)
        };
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
        let moved = |[x, y]: [f32; 2]| {
            let [x, y] = back.rotate(Vec2::new(x, y) - Vec2::from(centre)).to_array();
            [x / steps[0] + width / 2.0, y / steps[1] + height / 2.0]
        };
        let words = words.iter().map(|(quad, text)| (quad.map(moved), text.clone())).collect();
        Some(Scene { picture: plane.to_grey(), words })
    }
}
