//! Giving laid-out text its ground, colour, texture and relief.

use super::layout::Layout;
use super::plane::Plane;
use super::{Dice, Look, Materials};
use crate::geometry::Size;

/// The sign before any camera sees it.
pub(super) fn scene(layout: &Layout, look: Look, materials: &Materials, dice: &mut Dice) -> Plane {
    let size = layout.ink.size;
    let contrast = if dice.chance(0.2) { dice.range(0.12..0.35) } else { dice.range(0.35..0.9) };
    let dark = dice.range(0.0..1.0 - contrast);
    let (ground, ink) = if dice.chance(0.5) { (dark, dark + contrast) } else { (dark + contrast, dark) };
    // Any other level, from beyond the ground to beyond the ink.
    let shade = |share: f32| Plane::filled(size, (ground + share * (ink - ground)).clamp(0.0, 1.0));

    let mut scene = Plane::filled(size, ground);
    if look == Look::Print {
        scene.cover(&layout.ink, &shade(1.0));
        return scene;
    }
    let clutter = if look == Look::Street { 1.6 } else { 1.0 };
    if dice.chance(0.45 * f64::from(clutter)) {
        texture(&mut scene, contrast * clutter * dice.range(0.02..0.2), materials, dice);
    }
    while dice.chance(0.2 * f64::from(clutter)) {
        scene.cover(&edge(size, dice), &shade(dice.range(-0.7..1.1)));
    }
    // A pixel's size as a share of the crop's height, across and down.
    let pixel = [layout.aspect / size.width as f32, 1.0 / size.height as f32];
    let moved = |x: f32, y: f32| {
        Plane::from_fn(size, |across, down| layout.ink.at(across - x / layout.aspect, down - y))
    };
    let offset = |reach: f32, dice: &mut Dice| moved(dice.range(-reach..reach), dice.range(-reach..reach));
    if dice.chance(0.1) {
        // Letters that stand out from a wall show their sides.
        let (x, y) = (dice.range(-0.1..0.1), dice.range(-0.06..0.1));
        let side = shade(if dice.chance(0.6) { dice.range(-1.5..-0.2) } else { dice.range(0.3..1.8) });
        [1.0, 0.5].into_iter().for_each(|share| scene.cover(&moved(share * x, share * y), &side));
    }
    if dice.chance(0.12) {
        let softness = dice.range(0.0..0.04);
        let shadow = offset(0.08, dice).blurred(pixel.map(|side| softness / side));
        scene.cover(&shadow, &shade(dice.range(-1.0..0.4)));
    }
    if let Some(outline) = &layout.outline {
        scene.cover(
            outline,
            &shade(if dice.chance(0.8) { dice.range(-1.2..0.3) } else { dice.range(1.2..2.0) }),
        );
    }
    let mut paint = Plane::filled(size, ink);
    if dice.chance(0.2) {
        texture(&mut paint, contrast * dice.range(0.03..0.2), materials, dice);
    }
    if dice.chance(0.12) {
        let fade = dice.bell(0.4 * contrast);
        paint.combine(&Plane::from_fn(size, |_, down| fade * (down - 0.5)), |paint, fade| paint + fade);
    }
    if dice.chance(0.05) {
        // Part of the word has another colour.
        let (seam, side) = (dice.range(0.1..0.9), dice.chance(0.5));
        paint
            .cover(&Plane::from_fn(size, |x, _| f32::from((x < seam) == side)), &shade(dice.range(0.3..0.7)));
    }
    if dice.chance(0.08) {
        // Embossed: the side away from the light is shaded.
        let relief = dice.range(0.2..0.6) * (ink - ground);
        paint.combine(&offset(0.04, dice), |paint, inside| paint - relief * (1.0 - inside));
    }
    if let Some(outline) = layout.outline.as_ref().filter(|_| dice.chance(0.2)) {
        // Hollow letters.
        scene.cover(outline, &paint);
        paint = shade(dice.range(-0.3..0.3));
    }
    scene.cover(&layout.ink, &paint);
    scene
}

/// Adds a patch of a photograph, scaled to this deviation.
pub(super) fn texture(plane: &mut Plane, deviation: f32, materials: &Materials, dice: &mut Dice) {
    if materials.photos.is_empty() {
        return;
    }
    let photo = dice.pick(&materials.photos);
    let (width, height) = (dice.range(0.05..0.4), dice.range(0.03..0.2));
    let (left, top) = (dice.range(0.0..1.0 - width), dice.range(0.0..1.0 - height));
    let patch = Plane::from_fn(plane.size, |x, y| photo.at(left + x * width, top + y * height));
    let count = patch.values.len() as f32;
    let mean = patch.values.iter().sum::<f32>() / count;
    let variance = patch.values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
    let gain = deviation / variance.sqrt().max(0.02);
    plane.combine(&patch, |own, patch| own + gain * (patch - mean));
}

/// The rim of a sign, or a rule, along one side of the crop.
fn edge(size: Size, dice: &mut Dice) -> Plane {
    let side = dice.below(6);
    let (reach, slope) = (dice.range(0.0..0.12), dice.sometimes(0.5, 0.12));
    let thickness = if dice.chance(0.5) { dice.range(0.02..0.1) } else { 1.0 };
    Plane::from_fn(size, |x, y| {
        let (inward, along) =
            [(y, x), (y, x), (1.0 - y, x), (1.0 - y, x), (4.0 * x, y), (4.0 - 4.0 * x, y)][side];
        let depth = reach + slope * (along - 0.5) - inward;
        (0.5 + depth.min(thickness - depth) * size.height as f32).clamp(0.0, 1.0)
    })
}
