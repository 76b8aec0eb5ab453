//! A picture of floats from 0 to 1, for the renderer to work on.

use image::GrayImage;

use super::Rng;
use crate::geometry::Size;

#[derive(Clone, Debug)]
pub(super) struct Plane {
    pub size: Size,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn filled(size: Size, value: f32) -> Self {
        Self { size, values: vec![value; size.area()] }
    }

    pub fn from_bytes(size: Size, bytes: &[u8]) -> Self {
        Self { size, values: bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect() }
    }

    pub fn from_grey(picture: &GrayImage) -> Self {
        Self::from_bytes(Size::of(picture), picture)
    }

    /// `value` gets each pixel's centre, as shares of the width and height.
    pub fn from_fn(size: Size, value: impl FnMut(f32, f32) -> f32) -> Self {
        Self { size, values: over_pixels(size, value) }
    }

    pub fn to_grey(&self) -> GrayImage {
        let bytes = self.values.iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
        GrayImage::from_raw(self.size.width as u32, self.size.height as u32, bytes).expect("a byte a pixel")
    }

    /// Interpolates at shares of the width and height, repeating the edges.
    pub fn at(&self, across: f32, down: f32) -> f32 {
        let (column, row) = (Tap::new(across, self.size.width), Tap::new(down, self.size.height));
        let in_row = |row: usize| column.of(&self.values[row * self.size.width..]);
        let (above, below) = (in_row(row.before), in_row(row.after));
        above + row.weight * (below - above)
    }

    /// The part from `corner` over `extent`, both as shares of the width and height, interpolated to `size`.
    pub fn patch(&self, corner: [f32; 2], extent: [f32; 2], size: Size) -> Self {
        interpolated(&self.values, self.size, corner, extent, size)
    }

    /// The same part of a picture.
    pub fn from_patch(picture: &GrayImage, corner: [f32; 2], extent: [f32; 2], size: Size) -> Self {
        let mut patch = interpolated(picture.as_raw(), Size::of(picture), corner, extent, size);
        patch.map(|level| level * (1.0 / 255.0));
        patch
    }

    /// Interpolated to another size, with no smoothing.
    pub fn stretched(self, size: Size) -> Self {
        if size == self.size { self } else { self.patch([0.0; 2], [1.0; 2], size) }
    }

    /// Random values at a grid of `cells`, interpolated to `size`.
    pub fn noise(cells: Size, size: Size, deviation: f32, rng: &mut Rng) -> Self {
        Self { size: cells, values: (0..cells.area()).map(|_| rng.bell(deviation)).collect() }.stretched(size)
    }

    /// The lowest and the highest value.
    pub fn range(&self) -> (f32, f32) {
        let mut lanes = [[f32::MAX; 8], [f32::MIN; 8]];
        for chunk in self.values.chunks(8) {
            for (lane, &value) in chunk.iter().enumerate() {
                lanes[0][lane] = if value < lanes[0][lane] { value } else { lanes[0][lane] };
                lanes[1][lane] = if value > lanes[1][lane] { value } else { lanes[1][lane] };
            }
        }
        (lanes[0].into_iter().fold(f32::MAX, f32::min), lanes[1].into_iter().fold(f32::MIN, f32::max))
    }

    pub fn map(&mut self, change: impl Fn(f32) -> f32) {
        self.values.iter_mut().for_each(|value| *value = change(*value));
    }

    /// Replaces each value by `mix` of it and the other plane's.
    pub fn combine(&mut self, other: &Self, mix: impl Fn(f32, f32) -> f32) {
        self.values.iter_mut().zip(&other.values).for_each(|(value, &other)| *value = mix(*value, other));
    }

    /// Lays `paint` over this plane where `coverage` says.
    pub fn cover(&mut self, coverage: &Self, paint: &Self) {
        for ((value, coverage), paint) in self.values.iter_mut().zip(&coverage.values).zip(&paint.values) {
            *value += coverage * (paint - *value);
        }
    }

    /// A Gaussian blur, with its deviations in pixels across and down.
    pub fn blurred(&self, [across, down]: [f32; 2]) -> Self {
        let Size { height, width } = self.size;
        let mut rows = Self::filled(self.size, 0.0);
        let taps = gaussian(across);
        let mut padded = vec![0.0; width + taps.len() - 1];
        for (target, row) in rows.values.chunks_mut(width).zip(self.values.chunks(width)) {
            let radius = taps.len() / 2;
            padded[..radius].fill(row[0]);
            padded[radius..][..width].copy_from_slice(row);
            padded[radius + width..].fill(row[width - 1]);
            taps.iter().enumerate().for_each(|(at, &tap)| add_scaled(target, &padded[at..], tap));
        }
        let mut blurred = Self::filled(self.size, 0.0);
        let taps = gaussian(down);
        for (y, target) in blurred.values.chunks_mut(width).enumerate() {
            for (at, &tap) in taps.iter().enumerate() {
                let row = (y + at).saturating_sub(taps.len() / 2).min(height - 1);
                add_scaled(target, &rows.values[row * width..], tap);
            }
        }
        blurred
    }
}

fn interpolated<T: Copy + Into<f32>>(
    source: &[T],
    shape: Size,
    corner: [f32; 2],
    extent: [f32; 2],
    size: Size,
) -> Plane {
    let taps = |axis: usize, count: usize, within: usize| {
        (0..count)
            .map(move |at| Tap::new(corner[axis] + extent[axis] * (at as f32 + 0.5) / count as f32, within))
    };
    let columns = Vec::from_iter(taps(0, size.width, shape.width));
    // The last even row and the last odd one, each stretched once.
    let (mut stretched, mut held) = ([(); 2].map(|()| vec![0.0; size.width]), [None; 2]);
    let mut values = Vec::with_capacity(size.area());
    for row in taps(1, size.height, shape.height) {
        for at in [row.before, row.after] {
            if held[at % 2].replace(at) != Some(at) {
                let source = &source[at * shape.width..];
                stretched[at % 2]
                    .iter_mut()
                    .zip(&columns)
                    .for_each(|(value, column)| *value = column.of(source));
            }
        }
        let pairs = stretched[row.before % 2].iter().zip(&stretched[row.after % 2]);
        values.extend(pairs.map(|(above, below)| above + row.weight * (below - above)));
    }
    Plane { size, values }
}

/// A place between two neighbours of a row or column.
struct Tap {
    before: usize,
    after: usize,
    /// The share of the one after.
    weight: f32,
}

impl Tap {
    fn new(share: f32, count: usize) -> Self {
        let last = count as i32 - 1;
        let place = (share * count as i32 as f32 - 0.5).max(0.0);
        let before = (place as i32).min(last);
        Self {
            before: before as usize,
            after: (before + 1).min(last) as usize,
            weight: place - before as f32,
        }
    }

    fn of<T: Copy + Into<f32>>(&self, values: &[T]) -> f32 {
        let (before, after) = (values[self.before].into(), values[self.after].into());
        before + self.weight * (after - before)
    }
}

/// Calls `value` with each pixel's centre, as shares of the width and height.
pub(super) fn over_pixels<T>(size: Size, mut value: impl FnMut(f32, f32) -> T) -> Vec<T> {
    let share = |at: usize, count: usize| (at as f32 + 0.5) / count as f32;
    let columns = Vec::from_iter((0..size.width).map(|x| share(x, size.width)));
    let mut values = Vec::with_capacity(size.area());
    for y in (0..size.height).map(|y| share(y, size.height)) {
        values.extend(columns.iter().map(|&x| value(x, y)));
    }
    values
}

fn gaussian(deviation: f32) -> Vec<f32> {
    let radius = (2.5 * deviation).round() as i32;
    let taps = (-radius..=radius).map(|at| (-0.5 * (at as f32 / deviation.max(0.01)).powi(2)).exp());
    let total: f32 = taps.clone().sum();
    taps.map(|tap| tap / total).collect()
}

fn add_scaled(target: &mut [f32], source: &[f32], scale: f32) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += scale * source);
}
