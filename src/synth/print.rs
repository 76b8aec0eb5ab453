//! How documents come to pixels: screens, scanners, cameras, and thermal and dot-matrix printers.

use super::camera::{self, Lens};
use super::frame::Pose;
use super::layout::{Layout, Setting, Strokes};
use super::materials::{EM, HINTED_SIZES};
use super::plane::Plane;
use super::{Materials, Rng, paint};
use crate::geometry::Size;

/// A dot of a dot-matrix printer is drawn this many pixels wide and high.
const DOT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Process {
    /// A screenshot, with hinted glyphs.
    Screen,
    /// Paper, scanned or photographed in grey.
    Paper,
    /// A scan or fax in black and white.
    Thresholded,
    /// A till receipt: coarse, streaked and fading.
    Thermal,
    DotMatrix,
    /// Light letters with a dark outline, over a picture.
    Subtitle,
}

impl Process {
    pub fn pose(self, rng: &mut Rng) -> Pose {
        match self {
            Self::Screen => Pose::Aligned(HINTED_SIZES[rng.below(HINTED_SIZES.len()).min(rng.below(14))]),
            Self::Thermal => Pose::Aligned(*rng.pick(&HINTED_SIZES[4..])),
            Self::DotMatrix => Pose::Aligned(*rng.pick(&HINTED_SIZES[..4])),
            Self::Paper | Self::Thresholded | Self::Subtitle => Pose::Usual,
        }
    }

    /// The line at the resolution of this process.
    pub fn apply(self, setting: &Setting, pose: Pose, materials: &Materials, rng: &mut Rng) -> Plane {
        let em = match (pose, self) {
            (Pose::Aligned(size), _) => size.into(),
            _ if setting.is_flowing() => rng.range(24.0..36.0),
            (_, Self::Thresholded) => rng.range(19.0..36.0),
            (_, Self::Subtitle) => rng.range(16.0..30.0),
            _ => rng.log_uniform(13.0, 32.0),
        };
        let outline = (self == Self::Subtitle).then(|| rng.range(0.07..0.2) * EM);
        let Layout { mut ink, outline, .. } =
            setting.draw(setting.frame.size(em), Strokes { bold: None, outline }, materials, rng);
        // Hairlines are printed darker than their coverage.
        let gain = ink.range().1.clamp(0.3, 1.0).recip();
        ink.map(|coverage| gain * coverage);
        match self {
            Self::Screen => screen(ink, rng),
            Self::Paper => {
                spread(&mut ink, rng.range(-0.4..0.9));
                photographed(ink, if setting.is_flowing() { 0.6 * em } else { em }, materials, rng)
            }
            Self::Thresholded => thresholded(&ink, em, rng),
            Self::Thermal => photographed(thermal(ink, rng), em, materials, rng),
            Self::DotMatrix => photographed(dot_matrix(&ink, rng), 2.0 * em, materials, rng),
            Self::Subtitle => subtitle(&ink, outline.as_ref().unwrap_or(&ink), materials, rng),
        }
    }
}

/// Darkens partly covered pixels, or lightens them where the `amount` is negative.
pub(super) fn spread(ink: &mut Plane, amount: f32) {
    ink.map(|coverage| coverage + amount * coverage * (1.0 - coverage));
}

/// Turns coverage into grey levels, light on dark with this probability.
fn tone(ink: &mut Plane, inverted: f64, rng: &mut Rng) -> f32 {
    let contrast = if rng.chance(0.2) { rng.range(0.25..0.55) } else { rng.range(0.55..0.95) };
    let dark = rng.range(0.0..0.96 - contrast);
    let (ground, gain) = if rng.chance(inverted) { (dark, contrast) } else { (dark + contrast, -contrast) };
    ink.map(|coverage| ground + gain * coverage);
    contrast
}

pub(super) fn screen(mut ink: Plane, rng: &mut Rng) -> Plane {
    spread(&mut ink, rng.range(-0.4..0.8));
    if rng.chance(0.3) {
        // Subpixel rendering, seen in grey.
        ink = ink.blurred([rng.range(0.35..0.55), 0.0]);
    }
    if rng.chance(0.12) {
        // Part of the line is highlighted in another colour.
        let (from, to, strength) = (rng.range(-0.3..0.8), rng.range(0.2..1.3), rng.range(0.4..0.8));
        let colours = Plane::from_fn(ink.size, |x, _| if (from..to).contains(&x) { strength } else { 1.0 });
        ink.combine(&colours, |coverage, colour| coverage * colour);
    }
    let contrast = tone(&mut ink, 0.35, rng);
    if rng.chance(0.25) {
        // Compressed, or cut out between pixels.
        let size = ink.size;
        let shift = [size.width, size.height].map(|side| rng.range(-0.5..0.5) / side as f32);
        ink = ink.patch(shift, [1.0; 2], size);
        ink.combine(&Plane::noise(size, size, rng.range(0.0..0.03) * contrast, rng), |value, noise| {
            value + noise
        });
    }
    ink
}

/// Ink on paper, under a scanner or a camera that gives it `em` pixels to the em.
pub(super) fn photographed(mut ink: Plane, em: f32, materials: &Materials, rng: &mut Rng) -> Plane {
    let contrast = tone(&mut ink, 0.08, rng);
    if rng.chance(0.2) {
        paint::texture(&mut ink, contrast * rng.range(0.01..0.07), materials, rng);
    }
    camera::photograph(
        &mut ink,
        &Lens::with_blur(rng.range(0.2..0.3 + 0.027 * em), rng.range(1.0..1.6)),
        rng,
    );
    ink
}

pub(super) fn thresholded(ink: &Plane, em: f32, rng: &mut Rng) -> Plane {
    let (mut scan, size) = (ink.blurred([rng.range(0.3..0.026 * em); 2]), ink.size);
    let level = rng.range(0.22..0.46) * scan.range().1.max(0.3);
    let grain = Plane::noise(size, size, rng.range(0.05..0.33) * level, rng);
    scan.combine(&grain, |coverage, grain| f32::from(coverage + grain < level));
    if rng.chance(0.3) {
        // Specks, smaller than a full stop.
        for _ in 0..rng.below(2 + size.area() / 400) {
            let at = rng.below(size.area());
            scan.values[at] = 1.0 - scan.values[at];
        }
    }
    scan
}

pub(super) fn thermal(mut ink: Plane, rng: &mut Rng) -> Plane {
    // A head's elements are on or off, and some are weak.
    let (size, hardness) = (ink.size, rng.range(1.5..5.0));
    ink.map(|coverage| (0.5 + hardness * (coverage - 0.35)).clamp(0.0, 1.0));
    let columns = Plane::noise(Size { height: 1, ..size }, size, rng.range(0.0..0.25), rng);
    let patches = Size { height: 1 + size.height / 3, width: 1 + size.width / (2 + rng.below(12)) };
    let mut fading = Plane::noise(patches, size, rng.range(0.0..0.25), rng);
    fading.combine(&columns, |patch, column| (0.9 + patch + column).clamp(0.3, 1.0));
    ink.combine(&fading, |coverage, strength| coverage * strength);
    ink
}

/// Each pixel as a round dot.
fn dot_matrix(ink: &Plane, rng: &mut Rng) -> Plane {
    let [across, down] = [(); 2].map(|()| rng.range(0.1..0.7)).map(|edge| [edge, 1.0, edge]);
    let strike = |coverage: &f32| ((3.0 * coverage - 0.55).clamp(0.0, 1.0)) * (1.0 - rng.bell(0.15).abs());
    let dots = Vec::from_iter(ink.values.iter().map(strike));
    let size = Size { height: DOT * ink.size.height, width: DOT * ink.size.width };
    let mut values = Vec::with_capacity(size.area());
    for row in dots.chunks(ink.size.width) {
        for down in down {
            values.extend(row.iter().flat_map(|dot| across.map(|across| dot * across * down)));
        }
    }
    Plane { size, values }
}

fn subtitle(ink: &Plane, outline: &Plane, materials: &Materials, rng: &mut Rng) -> Plane {
    let mut scene = Plane::filled(ink.size, rng.range(0.1..0.9));
    paint::texture(&mut scene, rng.range(0.05..0.25), materials, rng);
    let (dark, light) = (rng.range(0.0..0.15), rng.range(0.8..1.0));
    scene.combine(outline, |value, coverage| value + coverage * (dark - value));
    scene.combine(ink, |value, coverage| value + coverage * (light - value));
    scene.blurred([rng.range(0.2..0.7); 2])
}
