//! Handwritten digits, traced from scans.

use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;
use image::GrayImage;
use tiny_skia::{PathBuilder, Transform};

use super::font::{EM, Glyph};
use crate::error::{Error, Result, in_file};
use crate::geometry::Size;
use crate::picture;
use crate::synth::Rng;

/// A scan is enlarged to this side before its outline is traced.
const TRACED: usize = 56;

/// Scans of each digit, light on black.
pub struct Digits([Vec<GrayImage>; 10]);

impl Digits {
    pub fn open(folder: &Path) -> Result<Self> {
        let [images, labels] = ["images-idx3-ubyte.gz", "labels-idx1-ubyte.gz"].map(|name| {
            let (path, mut bytes) = (folder.join(name), Vec::new());
            in_file(&path, || Ok(GzDecoder::new(std::fs::File::open(&path)?).read_to_end(&mut bytes)?))
                .map(|_| bytes)
        });
        let (images, labels, mut scans) = (images?, labels?, <[Vec<_>; 10]>::default());
        let mut sort = || {
            let (header, pixels) = images.split_first_chunk::<16>()?;
            let [height, width] = [2, 3].map(|at| u32::from_be_bytes(header.as_chunks().0[at]));
            let area = height.checked_mul(width).filter(|&area| area > 0)?;
            for (pixels, &label) in pixels.chunks_exact(area as usize).zip(labels.get(8..)?) {
                scans.get_mut(usize::from(label))?.push(GrayImage::from_raw(width, height, pixels.into())?);
            }
            scans.iter().all(|scans| !scans.is_empty()).then_some(())
        };
        in_file(folder, || {
            sort().ok_or_else(|| Error::Input("its idx files do not hold all ten digits".into()))
        })?;
        Ok(Self(scans))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// One of the scans as a glyph. The lower the `level` that is traced, as a share of its darkest ink,
    /// the thicker its strokes.
    pub fn trace(&self, digit: u32, level: f32, rng: &mut Rng) -> Option<Glyph> {
        let (large, mut framed) = (
            picture::resize(rng.pick(&self.0[digit as usize]), Size::square(TRACED)),
            GrayImage::new(TRACED as u32 + 2, TRACED as u32 + 2),
        );
        image::imageops::replace(&mut framed, &large, 1, 1);
        let mut path = PathBuilder::new();
        for contour in crate::synth::trace::contours(&framed, (level * f32::from(*large.iter().max()?)) as u8)
        {
            let mut points = contour.iter().step_by(2).map(|&(x, y)| (x as f32, y as f32));
            points.next().into_iter().for_each(|(x, y)| path.move_to(x, y));
            points.for_each(|(x, y)| path.line_to(x, y));
            path.close();
        }
        let path = path.finish()?;
        let (bounds, bearing) = (path.bounds(), 0.08 * EM);
        let scale = 0.74 * EM / bounds.height().max(TRACED as f32 / 2.0);
        let place = Transform::from_row(scale, 0.0, 0.0, scale, bearing, 0.0)
            .pre_translate(-bounds.left(), -bounds.bottom());
        Some(Glyph { outline: path.transform(place)?, advance: scale * bounds.width() + 2.0 * bearing })
    }
}
