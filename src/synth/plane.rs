//! A picture of floats from 0 to 1, for the renderer to work on.

use image::GrayImage;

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
        let split = |share: f32, count: usize| {
            let place = (share * count as f32 - 0.5).clamp(0.0, (count - 1) as f32);
            (place as usize, (place as usize + 1).min(count - 1), place - (place as usize) as f32)
        };
        let (left, right, x) = split(across, self.size.width);
        let (top, bottom, y) = split(down, self.size.height);
        let row = |row: usize| {
            let row = &self.values[row * self.size.width..];
            row[left] + x * (row[right] - row[left])
        };
        row(top) + y * (row(bottom) - row(top))
    }

    /// Replaces each value by `mix` of it and the other plane's.
    pub fn combine(&mut self, other: &Self, mix: impl Fn(f32, f32) -> f32) {
        self.values.iter_mut().zip(&other.values).for_each(|(own, &other)| *own = mix(*own, other));
    }

    /// Lays `paint` over this plane where `coverage` says.
    pub fn cover(&mut self, coverage: &Self, paint: &Self) {
        for ((own, coverage), paint) in self.values.iter_mut().zip(&coverage.values).zip(&paint.values) {
            *own += coverage * (paint - *own);
        }
    }

    /// A Gaussian blur, with its deviations in pixels across and down.
    pub fn blurred(&self, [across, down]: [f32; 2]) -> Self {
        let Size { height, width } = self.size;
        let mut rows = Self::filled(self.size, 0.0);
        let taps = gaussian(across);
        let mut padded = vec![0.0; width + taps.len() - 1];
        for (target, row) in rows.values.chunks_mut(width).zip(self.values.chunks(width)) {
            for (at, value) in padded.iter_mut().enumerate() {
                *value = row[at.saturating_sub(taps.len() / 2).min(width - 1)];
            }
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

/// Calls `value` with each pixel's centre, as shares of the width and height.
pub(super) fn over_pixels<T>(size: Size, mut value: impl FnMut(f32, f32) -> T) -> Vec<T> {
    let share = |at: usize, count: usize| (at as f32 + 0.5) / count as f32;
    let mut values = Vec::with_capacity(size.area());
    for y in 0..size.height {
        values.extend((0..size.width).map(|x| value(share(x, size.width), share(y, size.height))));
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
