//! Parts of real, labelled pages: turned, mirrored, shuffled, worn and photographed anew.

use std::f32::consts::FRAC_PI_2;
use std::path::Path;

use glam::Vec2;
use image::GrayImage;
use rayon::prelude::*;
use tiny_skia::Transform;

use super::dots::Lamp;
use super::exposure::photograph;
use super::text::Text;
use super::{BOX, Page, READ, as_seen, embossed, from_usual_light, pose, surface};
use crate::braille::score::{LabelledPage, read_pages};
use crate::braille::{CELL_WIDTH, Dots};
use crate::error::Result;
use crate::geometry::{Point, Quad, Rectangle, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::synth::Rng;
use crate::synth::canvas::{Canvas, moved};
use crate::synth::plane::Plane;

/// Bumps that seem lit from this far off the usual side are surely not to be read.
const CONTRARY_LIGHT: f32 = 2.3;
/// Within this of the usual light, dents that are added are surely not.
const SURE_LIGHT: f32 = 1.2;
/// As shares of a cell's sides from its centre: where a graft starts to fade, and where it ends.
const GRAFT: [Vec2; 2] = [Vec2::new(0.6, 0.57), Vec2::new(0.8, 0.72)];
/// The most of its relief that a real dot loses.
const MAX_WEAR: f32 = 0.6;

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
        let page = (!self.0.is_empty()).then(|| rng.pick(&self.0))?;
        let cell = (!page.cells.is_empty()).then(|| rng.pick(&page.cells).0);
        let centre = match cell.filter(|_| rng.chance(0.8)) {
            Some(cell) => cell.centre().to_array().map(|at| at + rng.bell(1.5 * cell.length())),
            None => page.picture.size().to_vec2().to_array().map(|side| rng.range(0.03..0.97) * side),
        };
        let ((width, angle), frame) = (pose(rng), Quad::from(Rectangle::from(size)));
        let step = cell.map_or(CELL_WIDTH, Quad::length) / width;
        // Turned by half and with light and shade swapped, a bump is a bump again, in another place of its cell.
        let (is_turned, polarity) = rng.weighted(&[((false, 1.0), 80), ((true, 1.0), 8), ((true, -1.0), 12)]);
        let to_page = Transform::from_translate(centre[0], centre[1])
            .pre_rotate(cell.map_or(0.0, Quad::angle).to_degrees() + if is_turned { 180.0 } else { 0.0 })
            .pre_concat(Transform::from_row(
                step * rng.pick(&[-1.0, -1.0, 1.0, 1.0, 1.0]),
                0.0,
                step * rng.sometimes(0.5, 0.08),
                step * rng.bell(0.08).exp(),
                0.0,
                0.0,
            ))
            .pre_rotate(-angle.to_degrees())
            .pre_translate(-frame.centre()[0], -frame.centre()[1]);
        let mut part = Part::cut(page, to_page, size)?;
        let light =
            polarity * Vec2::from(moved(page.light, Transform { tx: 0.0, ty: 0.0, ..part.to_sample })) * step;
        let (bearing, scale) = (light.x.atan2(-light.y), width / BOX[0]);
        let off = from_usual_light(bearing);
        let is_read = off < FRAC_PI_2 && (READ[0].0..READ[0].1).contains(&width);
        if is_read && rng.chance(0.55) {
            part.shuffle(rng);
        }
        let cells = Vec::from_iter(part.cells.iter().map(|&(quad, dots)| as_seen(part.seen(quad), dots)));
        let mut canvas = Canvas::new(part.plane);
        if is_read && rng.chance(0.3) {
            wear(&mut canvas.plane, scale, rng);
        }
        let gain = retone(&mut canvas.plane, polarity, rng);
        if is_read && off < SURE_LIGHT && rng.chance(0.2) {
            add_dents(
                &mut canvas.plane,
                &cells,
                &Lamp::new(bearing, rng),
                gain * light.length() / 255.0,
                rng,
            );
        }
        surface::blemish(&mut canvas, scale, 0.12, rng);
        let picture = match rng.chance(0.15) {
            true => canvas.plane.to_grey(),
            false => photograph(canvas.plane, rng),
        };
        // The back's cells have no labels, so little is known where they may be the ones to read.
        Some(match off {
            ..FRAC_PI_2 => Page { picture, cells, others: Vec::new(), complete: [true, false] },
            _ => {
                let others =
                    cells.into_iter().map(|(quad, _)| quad).filter(|_| off > CONTRARY_LIGHT).collect();
                Page { picture, cells: Vec::new(), others, complete: [false; 2] }
            }
        })
    }
}

/// A part of a page, on its way to being a sample.
struct Part<'a> {
    page: &'a RealPage,
    to_page: Transform,
    to_sample: Transform,
    plane: Plane,
    /// Those that show, where they are on the page.
    cells: Vec<(Quad, Dots)>,
}

impl<'a> Part<'a> {
    fn cut(page: &'a RealPage, to_page: Transform, size: Size) -> Option<Self> {
        let (to_sample, frame) =
            (to_page.invert()?, Quad::from(Rectangle::from(size)).map(|corner| moved(corner, to_page)));
        let shows = |(quad, _): &&(Quad, Dots)| {
            let (at, margin) = (
                Vec2::from(moved(quad.centre().into(), to_sample)),
                quad.height() * size.width as f32 / frame.length(),
            );
            at.min_element() > -margin && (at - size.to_vec2()).max_element() < margin
        };
        let (plane, cells) = (
            Plane::from_grey(&page.picture.cut(frame, size)),
            page.cells.iter().filter(shows).copied().collect(),
        );
        Some(Self { page, to_page, to_sample, plane, cells })
    }

    fn seen(&self, quad: Quad) -> Quad {
        quad.map(|corner| moved(corner, self.to_sample))
    }

    /// Puts other cells of the page in place of some, so that no passage can be learnt by heart.
    fn shuffle(&mut self, rng: &mut Rng) {
        let (share, prefers_sparse) = (rng.range(0.2..0.7).into(), rng.chance(0.2));
        for at in 0..self.cells.len() {
            if !rng.chance(share) {
                continue;
            }
            let quad = self.cells[at].0;
            let fits = |(other, _): &&(Quad, Dots)| {
                (other.angle() - quad.angle()).abs() < 0.05
                    && (other.length() / quad.length() - 1.0).abs() < 0.1
            };
            let mut donors = (0..6).map(|_| rng.pick(&self.page.cells)).filter(fits);
            let donor = if prefers_sparse {
                donors.min_by_key(|(_, dots)| dots.0.count_ones())
            } else {
                donors.next()
            };
            if let Some(&(donor, dots)) = donor {
                let shift = donor.centre() - quad.centre();
                self.graft(quad, shift);
                self.cells[at] = (donor.translated(-shift), dots);
            }
        }
    }

    /// Covers a cell with what lies `shift` from it on the page, at the same brightness.
    fn graft(&mut self, cell: Quad, shift: Vec2) {
        let sides = Vec2::new(cell.length(), cell.height());
        let ([inner, outer], size) = (GRAFT.map(|share| share * sides), self.plane.size);
        let bounds =
            self.seen(Quad::around(cell.centre(), 2.0 * outer.x, 2.0 * outer.y, cell.angle())).bounds();
        let [low, high] = [bounds.min, bounds.max + 1.0]
            .map(|corner| corner.clamp(Vec2::ZERO, size.to_vec2()).to_array().map(|at| at as usize));
        let part = Rectangle {
            left: low[0],
            top: low[1],
            size: Size { height: high[1] - low[1], width: high[0] - low[0] },
        };
        if part.size.area() == 0 {
            return;
        }
        let source = Quad::from(part).map(|corner| moved(corner, self.to_page)).translated(shift);
        let donor = Plane::from_grey(&self.page.picture.cut(source, part.size));
        let pixels =
            || (low[1]..high[1]).flat_map(|y| (low[0]..high[0]).map(move |x| (x, y))).zip(&donor.values);
        let difference =
            pixels().map(|((x, y), new)| self.plane.values[y * size.width + x] - new).sum::<f32>();
        let to_cell = self
            .to_page
            .post_translate(-cell.centre().x, -cell.centre().y)
            .post_rotate(-cell.angle().to_degrees());
        let brighter = difference / part.size.area() as f32;
        for ((x, y), new) in pixels() {
            let offset = Vec2::from(moved([x as f32 + 0.5, y as f32 + 0.5], to_cell)).abs();
            let (old, share) = (
                &mut self.plane.values[y * size.width + x],
                ((outer - offset) / (outer - inner)).min_element(),
            );
            *old += share.clamp(0.0, 1.0) * (new + brighter - *old);
        }
    }
}

/// Weakens the relief in patches of a dot or a few. `scale` is the pixels between a cell's dots.
fn wear(plane: &mut Plane, scale: f32, rng: &mut Rng) {
    let mut flat = plane.blurred([0.3 * scale; 2]);
    let losses =
        surface::grains(plane.size, [rng.log_uniform(0.8, 3.0) * scale; 2], rng.range(0.25..0.6), rng);
    flat.combine(plane, |flat, value| flat - value);
    flat.combine(&losses, |change, loss| change * loss.clamp(-0.3, MAX_WEAR));
    plane.combine(&flat, |value, change| value + change);
}

/// Changes the brightness and the contrast, and returns the gain in contrast.
fn retone(plane: &mut Plane, polarity: f32, rng: &mut Rng) -> f32 {
    let (mean, gain, bow) = (plane.at(0.5, 0.5), (rng.bell(0.35) - 0.1).exp(), rng.sometimes(0.5, 1.0));
    let level = (mean + rng.bell(0.1)).clamp(0.25, 0.85);
    let tone = |change: f32| level + gain * change * (1.0 + (bow * change).max(-0.5));
    plane.map(|value| tone(polarity * (value - mean)).clamp(0.0, 1.0));
    gain
}

/// Gives a page a back, whose dents lie between its dots. A dot's two sides differ by `contrast`.
fn add_dents(plane: &mut Plane, cells: &[(Quad, Dots)], lamp: &Lamp, contrast: f32, rng: &mut Rng) {
    let (punch, text) = (
        embossed::punch(true, rng.range(0.2..0.33), contrast * rng.range(0.5..1.2), lamp, rng),
        Text::new(rng),
    );
    let offsets = BOX.map(|side| (0.5 * rng.pick(&[-1.0, 1.0]) + rng.bell(0.04)) / side);
    for (quad, _) in cells {
        let [corner, right, _, below] = quad.corners();
        let shift = offsets[0] * (right - corner) + offsets[1] * (below - corner);
        if rng.chance(0.8) {
            punch.cell(plane, quad.translated(shift), text.cell(rng), rng);
        }
    }
}
