//! Parts of real, labelled pages: turned, mirrored, stretched and photographed anew.

use std::f32::consts::{FRAC_PI_2, PI};
use std::path::Path;

use image::GrayImage;
use rayon::prelude::*;
use tiny_skia::Transform;

use super::{Page, as_seen, from_usual_light, pose, render};
use crate::braille::score::{LabelledPage, read_pages};
use crate::braille::{CELL_WIDTH, Dots};
use crate::error::Result;
use crate::geometry::{Point, Quad, Rectangle, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::synth::Rng;
use crate::synth::canvas::moved;
use crate::synth::plane::Plane;

/// Bumps that seem lit from this far off the usual side are surely not to be read.
const CONTRARY_LIGHT: f32 = 2.3;

struct RealPage {
    picture: Pyramid,
    cells: Vec<(Quad, Dots)>,
    /// Towards the light, in the grey levels by which a dot's two sides differ.
    light: Point,
}

/// The pages of labelled folders.
#[derive(Default)]
pub struct RealPages(Vec<RealPage>);

/// The labels' boxes are upright. This turns each to the lines around it.
fn tilted(cells: &[(Quad, Dots)]) -> Vec<(Quad, Dots)> {
    let centres = Vec::from_iter(cells.iter().map(|(quad, _)| quad.centre().to_array()));
    // For each cell, the sum of the steps to the cells that follow it closely.
    let steps = Vec::from_iter(cells.iter().zip(&centres).map(|((quad, _), centre)| {
        let (width, all) =
            (quad.length(), centres.iter().map(|other| [other[0] - centre[0], other[1] - centre[1]]));
        all.filter(|[x, y]| *x > 0.0 && *x < 3.0 * width && y.abs() < 0.75 * width)
            .fold([0.0; 2], |sum, [x, y]| [sum[0] + x, sum[1] + y])
    }));
    let turn = |(&(quad, dots), centre): (&(Quad, Dots), &Point)| {
        let reach = 6.0 * quad.length();
        let near = centres
            .iter()
            .zip(&steps)
            .filter(|(other, _)| (0..2).all(|k| (other[k] - centre[k]).abs() < reach));
        let [x, y] = near.fold([0.0f32; 2], |sum, (_, [x, y])| [sum[0] + x, sum[1] + y]);
        (Quad::around(*centre, quad.length(), quad.height(), y.atan2(x)), dots)
    };
    cells.iter().zip(&centres).map(turn).collect()
}

fn light(picture: &GrayImage, cells: &[(Quad, Dots)]) -> Point {
    let level = |x: f32, y: f32| {
        picture.get_pixel_checked(x as u32, y as u32).map_or(0.0, |pixel| f32::from(pixel[0]))
    };
    let (mut total, mut count) = ([0.0; 2], 0.0f32);
    for (quad, dots) in cells {
        let (step, centre) = (quad.length() / 10.0, quad.centre().to_array());
        for (dot, _) in dots.raised().into_iter().enumerate().filter(|&(_, raised)| raised) {
            let x = centre[0] + ((dot / 3) as f32 - 0.5) * 0.54 * quad.length();
            let y = centre[1] + ((dot % 3) as f32 - 1.0) * 0.35 * quad.height();
            total = [
                total[0] + level(x + step, y) - level(x - step, y),
                total[1] + level(x, y + step) - level(x, y - step),
            ];
            count += 1.0;
        }
    }
    total.map(|sum| sum / count.max(1.0))
}

impl RealPages {
    /// Adds the pages of a folder, and returns their number.
    pub fn add(&mut self, folder: &Path) -> Result<usize> {
        let load = |LabelledPage { path, cells }| {
            let picture = Pyramid::new(picture::open(path)?.as_grey());
            let light = if cells.is_empty() { [0.0, -30.0] } else { light(&picture.levels()[0], &cells) };
            Ok(RealPage { picture, cells: tilted(&cells), light })
        };
        let pages = read_pages(folder)?.into_par_iter().map(load).collect::<Result<Vec<_>>>()?;
        let count = pages.len();
        self.0.extend(pages);
        Ok(count)
    }

    /// Sample number `index` of the series `seed`. `None` without pages.
    pub fn sample(&self, size: Size, seed: u64, index: u64) -> Option<Page> {
        let rng = &mut Rng::new(seed, index);
        let RealPage { picture, cells, light } = (!self.0.is_empty()).then(|| rng.pick(&self.0))?;
        let (cell, whole) = ((!cells.is_empty()).then(|| rng.pick(cells).0), picture.size());
        let centre = match cell.filter(|_| rng.chance(0.75)) {
            Some(cell) => cell.centre().to_array().map(|at| at + rng.bell(1.5 * cell.length())),
            None => [whole.width, whole.height].map(|side| rng.range(0.03..0.97) * side as f32),
        };
        let ((width, angle), frame) = (pose(rng), Quad::from(Rectangle::from(size)));
        let step = cell.map_or(CELL_WIDTH, Quad::length) / width;
        let to_page = Transform::from_translate(centre[0], centre[1])
            .pre_rotate((cell.map_or(0.0, Quad::angle) + if rng.chance(0.1) { PI } else { 0.0 }).to_degrees())
            .pre_concat(Transform::from_row(
                step * rng.pick(&[-1.0, 1.0, 1.0]),
                0.0,
                step * rng.sometimes(0.5, 0.08),
                step * rng.bell(0.08).exp(),
                0.0,
                0.0,
            ))
            .pre_rotate(-angle.to_degrees())
            .pre_translate(-frame.centre()[0], -frame.centre()[1]);
        let to_sample = to_page.invert()?;
        let mut plane = Plane::from_grey(&picture.cut(frame.map(|corner| moved(corner, to_page)), size));
        let (mean, gain, bow) = (plane.at(0.5, 0.5), (rng.bell(0.35) - 0.15).exp(), rng.sometimes(0.5, 1.0));
        let level = (mean + rng.bell(0.1)).clamp(0.25, 0.85);
        let tone = |change: f32| level + gain * change * (1.0 + (bow * change).max(-0.5));
        plane.values.iter_mut().for_each(|value| *value = tone(*value - mean).clamp(0.0, 1.0));

        let reach = (size.width + size.height) as f32 * step;
        let near = cells.iter().filter(|(quad, _)| (0..2).all(|k| (quad.0[0][k] - centre[k]).abs() < reach));
        let cells = near.map(|&(quad, dots)| as_seen(quad.map(|corner| moved(corner, to_sample)), dots));
        let [x, y] = moved(*light, Transform { tx: 0.0, ty: 0.0, ..to_sample });
        let (off, picture) = (from_usual_light(x.atan2(-y)), render::photograph(plane, rng));
        // The back's cells have no labels, so little is known where they may be the ones to read.
        Some(match off {
            ..FRAC_PI_2 => {
                Page { picture, cells: cells.collect(), others: Vec::new(), complete: [true, false] }
            }
            _ => {
                let others = cells.map(|(quad, _)| quad).filter(|_| off > CONTRARY_LIGHT).collect();
                Page { picture, cells: Vec::new(), others, complete: [false; 2] }
            }
        })
    }
}
