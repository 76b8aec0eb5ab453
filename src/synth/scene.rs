//! Whole scenes: signs, labels, screens and printed pages on cluttered grounds, with a box for each word.

use image::GrayImage;

use super::camera::{self, Lens};
use super::canvas::Canvas;
use super::{Materials, Medium, Rng, Sample};
use crate::geometry::{Point, Quad, Size};
use crate::ocr::score::IGNORED;
use crate::ocr::{REGION_LABELS, RIM};

/// The heights, in pixels, of the words that a detector is taught to find.
pub(super) const FOUND: (f32, f32) = (6.0, 48.0);
/// It is taught to pass over a word taller than this, which it finds in a smaller copy of the picture.
const TOO_TALL: f32 = 72.0;

/// A picture and its words.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The picture.
    pub picture: GrayImage,
    /// Each word's box and text, which may be [`IGNORED`].
    pub words: Vec<(Quad, String)>,
}

impl Scene {
    /// As a detector's sample, with labels for a map of this `size`.
    pub fn into_sample(self, size: Size) -> Sample {
        let [rim, core] = REGION_LABELS;
        let (mut labels, scale) = (vec!['\0'; size.area()], self.picture.width() as f32 / size.width as f32);
        let mut fill = |quad: Quad, label: char| {
            for (at, _) in pixels_in(quad, size, scale) {
                labels[at] = label;
            }
        };
        let (found, rest): (Vec<_>, Vec<_>) = self
            .words
            .iter()
            .partition(|(quad, text)| text != IGNORED && (FOUND.0..FOUND.1).contains(&quad.height()));
        for (quad, _) in rest.into_iter().filter(|(quad, text)| quad.height() < TOO_TALL || text == IGNORED) {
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

/// Sample number `index` of the series `seed`.
pub fn render_scene(materials: &Materials, size: Size, seed: u64, index: u64) -> Scene {
    let rng = &mut Rng::new(seed, index);
    let medium = if rng.chance(0.22) { Medium::Print } else { Medium::Sign };
    let mut canvas = Canvas::scene(size, medium, materials, rng);
    if medium == Medium::Sign || rng.chance(0.7) {
        camera::photograph(&mut canvas.plane, &Lens::for_scene(rng), rng);
    }
    Scene { picture: canvas.plane.to_grey(), words: canvas.words }
}
