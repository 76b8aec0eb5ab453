//! Augmentation of real crops: each time another pose, tone and camera, and the same text.

use super::Rng;
use super::camera::{self, Lens};
use super::plane::{Plane, over_pixels};
use crate::geometry::Size;

/// A change of pose. Lengths are in heights of the crop, from its centre.
pub(super) struct Distortion {
    aspect: f32,
    slant: f32,
    /// How far the line's ends rise and fall, by rotation or shear.
    slope: f32,
    is_sheared: bool,
    /// How much taller one end is than the middle.
    perspective: f32,
    /// How far the ends sag below the middle.
    sag: f32,
    /// Left, top, right and bottom.
    margins: [f32; 4],
}

impl Distortion {
    /// For a crop of this aspect. One that `is_marked` by points or accents loses none of its edges.
    pub fn new(aspect: f32, is_marked: bool, rng: &mut Rng) -> Self {
        let gentle = (2.5 / aspect).min(1.0);
        let (least, most) = (if is_marked { 0.0 } else { -0.03 }, *rng.pick(&[0.02, 0.06, 0.12, 0.22]));
        Self {
            aspect,
            slant: rng.sometimes(0.5, 0.15),
            slope: rng.sometimes(0.55, 0.085 * gentle),
            is_sheared: rng.chance(0.4),
            perspective: rng.sometimes(0.35, 0.1),
            sag: rng.sometimes(0.2, 0.12),
            margins: [(); 4].map(|()| rng.range(least..most)),
        }
    }

    /// Where a point of the distorted crop was.
    fn source(&self, x: f32, y: f32) -> [f32; 2] {
        let along = 2.0 * x / self.aspect;
        let lean = self.slant - if self.is_sheared { 0.0 } else { self.slope };
        let y = (y + self.slope * x - self.sag * (along * along - 0.5))
            / (1.0 + self.perspective * along.clamp(-1.5, 1.5));
        [x + lean * y + 0.25 * self.perspective * self.aspect * (1.0 - along * along), y]
    }

    /// For each pixel of a sample, its place in the crop as shares of the width and height.
    pub fn sources(&self, size: Size, rng: &mut Rng) -> Vec<[f32; 2]> {
        // The frame grows to hold what the distortion moves outward, less corners, which are mostly empty.
        let lean = self.slant - if self.is_sheared { 0.0 } else { self.slope };
        let half_width = self.aspect / 2.0 + 0.4 * lean.abs();
        let half_height =
            0.5 + 0.85 * (self.slope.abs() * self.aspect + self.perspective.abs() + self.sag.abs()) / 2.0;
        let [left, top, right, bottom] = self.margins;
        let (width, height) = (2.0 * half_width + left + right, 2.0 * half_height + top + bottom);
        let mut sources = over_pixels(size, |x, y| {
            let [x, y] = self.source(x * width - half_width - left, y * height - half_height - top);
            [0.5 + x / self.aspect, 0.5 + y]
        });
        if rng.chance(0.5) {
            // Letters are pushed about, as if by another hand.
            let (knots, push) =
                (Size { height: 2, width: 2 + (2.0 * self.aspect) as usize }, rng.range(0.01..0.04));
            for (axis, deviation) in [1.5 * push / self.aspect, push].into_iter().enumerate() {
                let field = Plane::noise(knots, size, deviation, rng);
                for (source, push) in sources.iter_mut().zip(field.values) {
                    // The edges stay, so that nothing is pushed out of the frame.
                    let inside = source[axis].min(1.0 - source[axis]) * [self.aspect, 1.0][axis];
                    source[axis] += push * (4.0 * inside).clamp(0.0, 1.0);
                }
            }
        }
        sources
    }
}

/// Changes the tones and sharpness of a crop. Only one that `is_sharp` has detail to spare.
pub(super) fn degrade(scene: &mut Plane, is_sharp: bool, is_marked: bool, rng: &mut Rng) {
    let (size, (low, high)) = (scene.size, scene.range());
    let span = (high - low).max(0.02);
    // Bending the tones thickens or thins the strokes.
    let (bow, inverts) = (if rng.chance(0.5) { rng.range(-0.9..0.9) } else { 0.0 }, rng.chance(0.5));
    let contrast = rng.log_uniform(0.15, 1.0);
    let dark = rng.range(0.0..=1.0 - contrast);
    let (base, gain) = if inverts { (dark + contrast, -contrast) } else { (dark, contrast) };
    scene.map(|value| {
        let share = (value - low) / span;
        base + gain * (share + bow * share * (1.0 - share))
    });
    if rng.chance(0.25) {
        let cells = Size { height: 2 + rng.below(4), width: 2 + rng.below(1 + size.width / 10) };
        scene.combine(&Plane::noise(cells, size, rng.range(0.03..0.13) * contrast, rng), |value, stain| {
            value + stain
        });
    }
    if !is_marked && rng.chance(0.2) {
        for _ in 0..=rng.below(2) {
            occlude(scene, dark + contrast * rng.range(0.0..1.0), rng);
        }
    }

    if is_sharp && rng.chance(0.25) {
        let scale = rng.range(if is_marked { 0.6 } else { 0.42 }..0.8);
        let [height, width] = [size.height, size.width].map(|side| (side as f32 * scale).ceil() as usize);
        *scene = scene.blurred([0.3 / scale; 2]).stretched(Size { height, width }).stretched(size);
    }
    let most = if is_sharp && !is_marked { 1.3 } else { 0.7 };
    let mut lens = Lens::with_blur(most * rng.range(0.0..1.0f32).powi(2), rng.range(1.0..2.2));
    if is_sharp && rng.chance(0.1) {
        // The camera moved.
        lens.blur[rng.below(2)] = most * rng.range(0.7..1.3);
    }
    camera::photograph(scene, &lens, rng);
}

/// A wire or a scratch across the crop, or a spot smaller than a letter.
fn occlude(scene: &mut Plane, level: f32, rng: &mut Rng) {
    let size = scene.size;
    let [width, height] = [size.width, size.height].map(|side| side as f32);
    let (centre_x, centre_y) = (rng.range(0.0..width), rng.range(0.0..height));
    let (sin, cos) = rng.range(0.0..std::f32::consts::PI).sin_cos();
    let (length, thickness) = if rng.chance(0.5) {
        (width, rng.range(0.01..0.03) * height)
    } else {
        (rng.range(0.05..0.14) * height, rng.range(0.04..0.09) * height)
    };
    let coverage = Plane::from_fn(size, |x, y| {
        let (x, y) = (x * width - centre_x, y * height - centre_y);
        let inside = (length - (x * cos + y * sin).abs()).min(thickness - (y * cos - x * sin).abs());
        (0.5 + inside).clamp(0.0, 1.0)
    });
    scene.combine(&coverage, |value, coverage| value + coverage * (level - value));
}
