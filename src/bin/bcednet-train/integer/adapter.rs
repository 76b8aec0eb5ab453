//! The adapter's convolution of the pictures, and its weights' gradient.

use bcednet::geometry::Size;
use bcednet::model::Node;
use bcednet::picture::INPUT_SCALE;
use bytemuck::{Zeroable, cast_slice, cast_slice_mut, zeroed_vec};

use super::lanes::{Floats, LANES, Shorts};
use super::strip::Strip;

/// Half the side of the largest filter.
const MARGIN: usize = 2;

/// Standardised pictures as floats, each with a margin of zeros.
pub struct Pictures {
    pub count: usize,
    /// With the margins.
    padded: Size,
    pixels: Vec<f32>,
}

impl Pictures {
    pub fn new(standardised: &[i8], size: Size) -> Self {
        let padded = Size { height: size.height + 2 * MARGIN, width: size.width + 2 * MARGIN };
        let count = standardised.len() / size.area();
        let mut pixels = vec![0.0; count * padded.area()];
        for (source, target) in standardised.chunks(size.area()).zip(pixels.chunks_mut(padded.area())) {
            for (source, target) in
                source.chunks(size.width).zip(target.chunks_mut(padded.width).skip(MARGIN))
            {
                for (&source, target) in source.iter().zip(&mut target[MARGIN..]) {
                    *target = f32::from(source) / INPUT_SCALE as f32;
                }
            }
        }
        Self { count, padded, pixels }
    }

    /// Calls `visit` with each pixel of the strip and the rows of the patch under it.
    #[inline(always)]
    fn patches<const SIDE: usize>(
        &self,
        image: usize,
        stride: usize,
        strip: Strip,
        mut visit: impl FnMut(usize, [&[f32]; SIDE]),
    ) {
        let Size { height, width } = self.padded;
        let corner = MARGIN - SIDE / 2;
        for y in 0..strip.size.height {
            let top = &self.pixels[(image * height + y * stride + corner) * width + corner..];
            for x in 0..strip.size.width {
                visit(
                    strip.pixel(image, y, x),
                    std::array::from_fn(|ky| &top[ky * width + x * stride..][..SIDE]),
                );
            }
        }
    }
}

pub struct Filters {
    side: usize,
    stride: usize,
    /// Registers of filters × taps, divided by `unit`.
    weights: Vec<Floats>,
    /// What one step of a 16-bit sum stands for: the least power of two at which no picture overflows.
    pub unit: f32,
}

impl Filters {
    pub fn new(node: &Node, weights: &[f32]) -> Self {
        let (side, stride, taps) = (node.block.kernel, node.block.stride, node.fan_in());
        let masses = weights.chunks(taps).map(|filter| filter.iter().map(|weight| weight.abs()).sum());
        let largest_sum = masses.fold(f32::EPSILON, f32::max) * 128.0 / INPUT_SCALE as f32;
        let unit = (largest_sum / f32::from(i16::MAX)).log2().ceil().exp2();
        let mut transposed = zeroed_vec(weights.len() / LANES);
        for (index, weight) in weights.iter().enumerate() {
            cast_slice_mut(&mut transposed)[transposed_index(index, taps)] = weight / unit;
        }
        Self { side, stride, weights: transposed, unit }
    }

    #[target_feature(enable = "avx2,fma")]
    pub fn sums(&self, strip: Strip, pictures: &Pictures) -> Vec<Shorts> {
        if self.side == 3 { self.convolve::<3>(strip, pictures) } else { self.convolve::<5>(strip, pictures) }
    }

    /// From the sums' gradients, the weights', times `scale`.
    #[target_feature(enable = "avx2,fma")]
    pub fn backward(
        &self,
        strip: Strip,
        pictures: &Pictures,
        gradients: &[Shorts],
        scale: f32,
        weights: &mut [f32],
    ) {
        let transposed = match self.side {
            3 => self.correlate::<3>(strip, pictures, gradients),
            _ => self.correlate::<5>(strip, pictures, gradients),
        };
        for (index, weight) in weights.iter_mut().enumerate() {
            *weight =
                scale * cast_slice::<_, f32>(&transposed)[transposed_index(index, self.side * self.side)];
        }
    }

    #[target_feature(enable = "avx2,fma")]
    fn convolve<const SIDE: usize>(&self, strip: Strip, pictures: &Pictures) -> Vec<Shorts> {
        let filters: &[[[Floats; SIDE]; SIDE]] = cast_slice(&self.weights);
        let mut sums = strip.zeros(filters.len());
        for image in 0..strip.images {
            for (chunk, &filter) in filters.iter().enumerate() {
                pictures.patches::<SIDE>(image, self.stride, strip, |pixel, patch| {
                    let mut sum = Floats::zeroed();
                    for (weights, row) in filter.iter().zip(patch) {
                        let mut row_sum = Floats::zeroed();
                        for (weight, &value) in weights.iter().zip(row) {
                            row_sum = weight.mul_add(Floats::splat(value), row_sum);
                        }
                        sum += row_sum;
                    }
                    sums[pixel * filters.len() + chunk] = sum.narrow(i16::MAX);
                });
            }
        }
        sums
    }

    #[target_feature(enable = "avx2,fma")]
    fn correlate<const SIDE: usize>(
        &self,
        strip: Strip,
        pictures: &Pictures,
        gradients: &[Shorts],
    ) -> Vec<Floats> {
        let mut transposed = zeroed_vec(self.weights.len());
        let filters: &mut [[[Floats; SIDE]; SIDE]] = cast_slice_mut(&mut transposed);
        let chunks = filters.len();
        for image in 0..strip.images {
            for (chunk, stored) in filters.iter_mut().enumerate() {
                let mut filter = *stored;
                pictures.patches::<SIDE>(image, self.stride, strip, |pixel, patch| {
                    let gradient = Floats::widen(gradients[pixel * chunks + chunk]);
                    for (totals, row) in filter.iter_mut().zip(patch) {
                        for (total, &value) in totals.iter_mut().zip(row) {
                            *total = gradient.mul_add(Floats::splat(value), *total);
                        }
                    }
                });
                *stored = filter;
            }
        }
        transposed
    }
}

/// From filters × taps to registers × taps × lanes.
fn transposed_index(index: usize, taps: usize) -> usize {
    let (filter, tap) = (index / taps, index % taps);
    (filter / LANES * taps + tap) * LANES + filter % LANES
}
