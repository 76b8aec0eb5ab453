//! Batch norm's arithmetic for each channel. The passes over the pixels are in [`super::block`].

use bcednet::model::Node;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, zeroed_vec};
use tch::Tensor;

use super::floats;
use super::lanes::{Floats, LANES};
use crate::forward::Part;
use crate::head::Tensors;
use crate::network::{EPSILON, Network, Statistics};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub slope: Floats,
    pub intercept: Floats,
}

impl Affine {
    #[inline(always)]
    pub fn apply(&self, x: Floats) -> Floats {
        self.slope.mul_add(x, self.intercept)
    }

    /// From each channel's slope and intercept.
    pub fn of_channels(channels: usize, line: impl Fn(usize) -> (f32, f32)) -> Vec<Self> {
        let mut affines = zeroed_vec(channels / LANES);
        for channel in 0..channels {
            let [slopes, intercepts]: &mut [[f32; LANES]; 2] =
                &mut cast_slice_mut(&mut affines)[channel / LANES];
            (slopes[channel % LANES], intercepts[channel % LANES]) = line(channel);
        }
        affines
    }
}

/// Σa and Σa·b over the pixels: a mean and a variance on the way forward, and the gradients of the offset
/// and the scale on the way back.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    sum: Floats,
    product: Floats,
}

impl Moments {
    #[inline(always)]
    pub fn add(&mut self, a: Floats, b: Floats) {
        self.sum += a;
        self.product = a.mul_add(b, self.product);
    }

    /// Each channel's Σa, and each one's Σa·b.
    fn per_channel(moments: &[Self]) -> (Vec<f32>, Vec<f32>) {
        let chunks: &[[[f32; LANES]; 2]] = cast_slice(moments);
        chunks.iter().flat_map(|&[sums, products]| sums.into_iter().zip(products)).unzip()
    }
}

/// One batch norm, as it applies to one shard.
pub struct Norm {
    /// From a stored number to the norm's result.
    pub result: Vec<Affine>,
    /// From a stored number to its deviation from the mean, in standard deviations.
    pub standard: Vec<Affine>,
    /// Each channel's scale over its standard deviation.
    pub gains: Vec<f32>,
    means: Vec<f32>,
    inverse_deviations: Vec<f32>,
    /// Each pixel's share in the statistics: 0 if they are the running ones.
    pixel_share: f32,
    part: Part,
}

impl Norm {
    /// From the `moments` of `count` numbers, each of which stands for `unit` times itself.
    pub fn new(
        network: &Network,
        node: &Node,
        part: Part,
        statistics: Statistics,
        moments: &[Moments],
        count: usize,
        unit: f32,
    ) -> Self {
        let running = ["mean", "variance"].map(|name| &network.statistics[&part.key(node, name)]);
        let (mut means, mut variances) = Moments::per_channel(moments);
        for (mean, variance) in means.iter_mut().zip(&mut variances) {
            *mean *= unit / count as f32;
            *variance = (*variance * unit * unit / count as f32 - *mean * *mean).max(0.0);
        }
        let mut pixel_share = 1.0 / count as f32;
        match statistics {
            Statistics::Batch => {}
            Statistics::Tracked(momentum) => {
                for (running, batch) in running.into_iter().zip([&means, &variances]) {
                    let _ = running.shallow_clone().lerp_(&Tensor::from_slice(batch), momentum);
                }
            }
            Statistics::Running => {
                [means, variances] = running.map(|running| floats(running).to_vec());
                pixel_share = 0.0;
            }
        }
        let [scales, offsets] =
            ["scale", "offset"].map(|name| floats(&network.parameters[&part.key(node, name)]));
        let inverses: Vec<_> =
            variances.iter().map(|variance| (variance + EPSILON as f32).sqrt().recip()).collect();
        let gains: Vec<_> = scales.iter().zip(&inverses).map(|(scale, inverse)| scale * inverse).collect();
        Self {
            result: Affine::of_channels(means.len(), |c| (gains[c] * unit, offsets[c] - gains[c] * means[c])),
            standard: Affine::of_channels(means.len(), |c| (inverses[c] * unit, -inverses[c] * means[c])),
            gains,
            means: means.iter().map(|mean| mean / unit).collect(),
            inverse_deviations: inverses.iter().map(|inverse| inverse * unit).collect(),
            pixel_share,
            part,
        }
    }

    /// From the moments of the result's gradient with the standard deviations, records the parameters'
    /// gradients. Returns what gives the input's, times `scale`.
    pub fn backward(
        &self,
        node: &Node,
        moments: &[Moments],
        scale: f32,
        gradients: &mut Tensors,
    ) -> Vec<Backward> {
        let (offsets, scales) = Moments::per_channel(moments);
        let direct = Affine::of_channels(offsets.len(), |c| (scale * self.gains[c], 0.0));
        let through_statistics = Affine::of_channels(offsets.len(), |c| {
            let factor = -scale * self.gains[c] * self.pixel_share;
            let slope = factor * scales[c] * self.inverse_deviations[c];
            (slope, factor * offsets[c] - slope * self.means[c])
        });
        gradients.insert(self.part.key(node, "offset"), Tensor::from_slice(&offsets));
        gradients.insert(self.part.key(node, "scale"), Tensor::from_slice(&scales));
        let chunks = direct.iter().zip(through_statistics);
        chunks
            .map(|(direct, through_statistics)| Backward { gain: direct.slope, through_statistics })
            .collect()
    }
}

/// The gradient of a batch norm's input.
pub struct Backward {
    gain: Floats,
    through_statistics: Affine,
}

impl Backward {
    #[inline(always)]
    pub fn apply(&self, gradient: Floats, stored: Floats) -> Floats {
        self.gain.mul_add(gradient, self.through_statistics.apply(stored))
    }
}
