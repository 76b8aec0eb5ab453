//! Giving laid-out text its ground, colour, texture and relief.

use super::layout::Layout;
use super::plane::Plane;
use super::{Materials, Medium, Rng};
use crate::geometry::Size;

/// The sign before any camera sees it.
pub(super) fn scene(layout: &Layout, medium: Medium, materials: &Materials, rng: &mut Rng) -> Plane {
    let size = layout.ink.size;
    let contrast = if rng.chance(0.2) { rng.range(0.12..0.35) } else { rng.range(0.35..0.9) };
    let dark = rng.range(0.04..0.96 - contrast);
    let (ground, ink) = if rng.chance(0.5) { (dark, dark + contrast) } else { (dark + contrast, dark) };
    // Any other level, from beyond the ground to beyond the ink.
    let shade = |share: f32| Plane::filled(size, (ground + share * (ink - ground)).clamp(0.0, 1.0));

    let mut scene = Plane::filled(size, ground);
    let clutter = if medium == Medium::Street { 1.6 } else { 1.0 };
    if rng.chance(0.45 * f64::from(clutter)) {
        texture(&mut scene, contrast * clutter * rng.range(0.02..0.2), materials, rng);
    }
    while rng.chance(0.2 * f64::from(clutter)) {
        scene.cover(&edge(size, rng), &shade(rng.range(-0.7..1.1)));
    }
    // A pixel's size as a share of the crop's height, across and down.
    let pixel = [layout.aspect / size.width as f32, 1.0 / size.height as f32];
    let moved = |x: f32, y: f32| layout.ink.patch([-x / layout.aspect, -y], [1.0; 2], size);
    let offset = |reach: f32, rng: &mut Rng| moved(rng.range(-reach..reach), rng.range(-reach..reach));
    if rng.chance(0.1) {
        // Letters that stand out from a wall show their sides.
        let (x, y) = (rng.range(-0.1..0.1), rng.range(-0.06..0.1));
        let side = shade(if rng.chance(0.6) { rng.range(-1.5..-0.2) } else { rng.range(0.3..1.8) });
        [1.0, 0.5].into_iter().for_each(|share| scene.cover(&moved(share * x, share * y), &side));
    }
    if rng.chance(0.12) {
        let softness = rng.range(0.0..0.04);
        let shadow = offset(0.08, rng).blurred(pixel.map(|side| softness / side));
        scene.cover(&shadow, &shade(rng.range(-1.0..0.4)));
    }
    if let Some(outline) = &layout.outline {
        scene
            .cover(outline, &shade(if rng.chance(0.8) { rng.range(-1.2..0.3) } else { rng.range(1.2..2.0) }));
    }
    let mut paint = Plane::filled(size, ink);
    if rng.chance(0.2) {
        texture(&mut paint, contrast * rng.range(0.03..0.2), materials, rng);
    }
    if rng.chance(0.12) {
        let fade = rng.bell(0.4 * contrast);
        paint.combine(&Plane::from_fn(size, |_, down| fade * (down - 0.5)), |paint, fade| paint + fade);
    }
    if rng.chance(0.05) {
        // Part of the word has another colour.
        let (seam, side) = (rng.range(0.1..0.9), rng.chance(0.5));
        paint.cover(&Plane::from_fn(size, |x, _| f32::from((x < seam) == side)), &shade(rng.range(0.3..0.7)));
    }
    if rng.chance(0.08) {
        // Embossed: the side away from the light is shaded.
        let relief = rng.range(0.2..0.6) * (ink - ground);
        paint.combine(&offset(0.04, rng), |paint, inside| paint - relief * (1.0 - inside));
    }
    if let Some(outline) = layout.outline.as_ref().filter(|_| rng.chance(0.2)) {
        // Hollow letters.
        scene.cover(outline, &paint);
        paint = shade(rng.range(-0.3..0.3));
    }
    if rng.chance(0.025) {
        // Letters made of lamps or rivets.
        let pitch = rng.range(0.07..0.11);
        let wave = |at: f32| 1.0 - (2.0 * (at / pitch).fract() - 1.0).powi(2);
        let mut lamps = Plane::from_fn(size, |x, y| 0.2 + 0.8 * wave(x * layout.aspect) * wave(y));
        lamps.combine(&layout.ink, |lamp, ink| lamp * ink);
        scene.cover(&lamps, &paint);
        return scene;
    }
    scene.cover(&layout.ink, &paint);
    scene
}

/// Adds a patch of a photograph, scaled to this deviation.
pub(super) fn texture(plane: &mut Plane, deviation: f32, materials: &Materials, rng: &mut Rng) {
    if materials.photos.is_empty() {
        return;
    }
    let photo = rng.pick(&materials.photos);
    let (width, height) = (rng.range(0.05..0.4), rng.range(0.03..0.2));
    let (left, top) = (rng.range(0.0..1.0 - width), rng.range(0.0..1.0 - height));
    let patch = Plane::from_patch(photo, [left, top], [width, height], plane.size);
    let count = patch.values.len() as f32;
    let mean = patch.values.iter().copied().fold(0.0, f32::algebraic_add) / count;
    let variance =
        patch.values.iter().map(|value| (value - mean).powi(2)).fold(0.0, f32::algebraic_add) / count;
    let gain = deviation / variance.sqrt().max(0.02);
    plane.combine(&patch, |value, patch| value + gain * (patch - mean));
}

/// The rim of a sign, or a rule, along one side of the crop.
fn edge(size: Size, rng: &mut Rng) -> Plane {
    let side = rng.below(6);
    let (reach, slope) = (rng.range(0.0..0.12), rng.sometimes(0.5, 0.12));
    let thickness = if rng.chance(0.5) { rng.range(0.02..0.1) } else { 1.0 };
    Plane::from_fn(size, |x, y| {
        let (inward, along) =
            [(y, x), (y, x), (1.0 - y, x), (1.0 - y, x), (4.0 * x, y), (4.0 - 4.0 * x, y)][side];
        let depth = reach + slope * (along - 0.5) - inward;
        (0.5 + depth.min(thickness - depth) * size.height as f32).clamp(0.0, 1.0)
    })
}
