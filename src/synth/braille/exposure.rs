//! From lit dots to a photograph of them.

use std::f32::consts::PI;

use glam::Vec2;
use image::GrayImage;
use image::codecs::jpeg::JpegEncoder;

use crate::picture;
use crate::synth::Rng;
use crate::synth::camera::{self, Lens};
use crate::synth::plane::Plane;

/// The edge of a shadow or of a fold, and then a camera that may shake, and its compression.
pub(super) fn photograph(mut plane: Plane, rng: &mut Rng) -> GrayImage {
    while rng.chance(0.2) {
        let ((sin, cos), offset) = (rng.range(-PI..PI).sin_cos(), rng.bell(0.25));
        let (depth, sharpness) = (rng.range(0.0..0.7f32).powi(2), rng.range(1.5..9.0f32).powi(2));
        let light = |x: f32, y: f32| {
            1.0 - depth * (sharpness * ((x - 0.5) * cos + (y - 0.5) * sin + offset)).clamp(0.0, 1.0)
        };
        plane.combine(&Plane::from_fn(plane.size, light), |value, light| value * light);
    }
    plane.map(|value| value.clamp(0.0, 1.1));
    if rng.chance(0.08) {
        let shake = rng.range(0.7..1.8) * Vec2::from_angle(rng.range(0.0..PI)) / plane.size.to_vec2();
        let [mut before, after] =
            [-shake, shake].map(|shift| plane.patch(shift.into(), [1.0; 2], plane.size));
        before.combine(&after, |before, after| before + after);
        plane.combine(&before, |still, moved| (still + moved) / 3.0);
    }
    camera::photograph(&mut plane, &Lens::for_dots(rng), rng);
    let (grey, mut file) = (plane.to_grey(), Vec::new());
    if !rng.chance(0.12) {
        return grey;
    }
    JpegEncoder::new_with_quality(&mut file, 55 + rng.below(35) as u8)
        .encode_image(&grey)
        .expect("it is in memory");
    picture::decode(&file).expect("it was just encoded").into_luma8()
}
