//! A picture at every halving of its size, from which any box can be cut without aliasing.

use image::GrayImage;

use glam::Vec2;

use super::Grey;
use crate::geometry::{Quad, Ribbon, Size};

/// The last level's shorter side is under twice this.
const LEAST_SIDE: usize = 20;

/// A grey picture and its smaller copies.
#[derive(Clone, Debug)]
pub struct Pyramid {
    levels: Vec<GrayImage>,
}

fn halved(picture: &GrayImage) -> GrayImage {
    let (mut half, width) =
        (GrayImage::new(picture.width() / 2, picture.height() / 2), picture.width() as usize);
    for (row, rows) in half.chunks_exact_mut(width / 2).zip(picture.chunks_exact(2 * width)) {
        let [upper, lower] = [&rows[..width], &rows[width..]].map(|row| row.as_chunks::<2>().0);
        for ((pixel, &[a, b]), &[c, d]) in row.iter_mut().zip(upper).zip(lower) {
            *pixel = ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) / 4) as u8;
        }
    }
    half
}

impl Pyramid {
    /// Keeps the picture, and adds a third of its size.
    pub fn new(picture: Grey) -> Self {
        let next = |level: &GrayImage| {
            (level.width().min(level.height()) as usize >= 2 * LEAST_SIDE).then(|| halved(level))
        };
        Self { levels: std::iter::successors(Some(picture.into_image()), next).collect() }
    }

    /// The picture's own.
    pub(crate) fn size(&self) -> Size {
        Size::of(&self.levels[0])
    }

    /// The picture, and then each half of the last.
    pub(crate) fn levels(&self) -> &[GrayImage] {
        &self.levels
    }

    /// A band of the picture, straightened and stretched to `size`.
    pub(crate) fn straighten(&self, ribbon: &Ribbon, size: Size) -> GrayImage {
        /// Columns that are cut as one parallelogram.
        const SLICE: usize = 4;
        if ribbon.is_rectangle() {
            return self.cut(ribbon.start().to(ribbon.end()), size);
        }
        let (mut strip, step) =
            (GrayImage::new(size.width as u32, size.height as u32), ribbon.length() / size.width as f32);
        for left in (0..size.width).step_by(SLICE) {
            let [from, to] = [left, left + SLICE].map(|x| ribbon.rib_at(x as f32 * step));
            let up = (from.top - from.bottom + to.top - to.bottom) / 4.0;
            let slice = Quad(
                [from.middle() + up, to.middle() + up, to.middle() - up, from.middle() - up].map(Vec2::into),
            );
            image::imageops::replace(
                &mut strip,
                &self.cut(slice, Size { width: SLICE, ..size }),
                left as i64,
                0,
            );
        }
        strip
    }

    /// A parallelogram of the picture, stretched to `size`. Beyond the picture, its edges repeat.
    #[doc(hidden)]
    pub fn cut(&self, quad: Quad, size: Size) -> GrayImage {
        let step = (quad.length() / size.width as f32).max(quad.height() / size.height as f32);
        let level = ((1.2 * step).log2() as usize).min(self.levels.len() - 1);
        let (source, mut part) = (&self.levels[level], GrayImage::new(size.width as u32, size.height as u32));
        let Size { height, width } = Size::of(source);
        if width * height == 0 {
            return part;
        }
        let [origin, right, _, below] = quad.corners().map(|corner| corner / (1 << level) as f32);
        let towards = |end: Vec2, pixels: usize| (end - origin) / pixels as f32;
        let (across, down) = (towards(right, size.width), towards(below, size.height));
        // Places are in 65,536ths of a pixel. This gives the pixels on either side, and the second one's weight.
        let fixed = |place: f32| (65536.0 * f64::from(place)).round() as i64;
        let split = |place: i64, count: usize| {
            let place = (place >> 8).clamp(0, 256 * (count as i64 - 1)) as usize;
            (place >> 8, ((place >> 8) + 1).min(count - 1), place as u32 & 255)
        };
        let (pixels, step) = (source.as_raw(), across.to_array().map(fixed));
        for (y, row) in part.chunks_mut(size.width).enumerate() {
            let mut place =
                (origin + (y as f32 + 0.5) * down + 0.5 * across - 0.5).to_array().map(|at| fixed(at) + 128);
            let [(left, _, along), (top, _, lower)] = [split(place[0], width), split(place[1], height)];
            if step == [1 << 16, 0] && (along, lower) == (0, 0) && place[0] >= 0 && left + size.width <= width
            {
                row.copy_from_slice(&pixels[top * width + left..][..size.width]);
                continue;
            }
            for pixel in row {
                let [(left, right, along), (top, bottom, lower)] =
                    [split(place[0], width), split(place[1], height)];
                let at = |row: usize| {
                    u32::from(pixels[row * width + left]) * (256 - along)
                        + u32::from(pixels[row * width + right]) * along
                };
                *pixel = ((at(top) * (256 - lower) + at(bottom) * lower + (1 << 15)) >> 16) as u8;
                place = [place[0] + step[0], place[1] + step[1]];
            }
        }
        part
    }
}
