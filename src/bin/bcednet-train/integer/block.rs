//! What follows a block's convolution (batch norm, pool, shortcuts and binarising), forwards and backwards.
//! Only the sums and the merged values are stored: the rest is cheaper to compute again than to fetch.

use bcednet::bits::WORD;
use bcednet::geometry::Size;
use bcednet::model::{Link, Node, Pool, Resample};
use bytemuck::{Zeroable, cast_slice, cast_slice_mut, zeroed_vec};

use super::binary::GRADIENT_LIMIT;
use super::lanes::{Floats, LANES, Mask, Shorts};
use super::norm::{Affine, Moments, Norm};
use super::strip::{Strip, cell_offsets};
use crate::forward::{LEAK, Part};
use crate::head::Tensors;
use crate::network::{Network, Statistics};

/// The root mean square of the sums' gradients once they are 16-bit. More would saturate the largest of the
/// input's gradients, and less adds rounding noise.
const GRADIENT_RMS: f32 = 24.0;
/// Steps the dither, which keeps rounding from biasing the many gradients that are under one.
const GOLDEN_FRACTION: u32 = 0x9e37_79b9;

/// A block's results for one shard.
pub struct Activations<'a> {
    node: &'a Node,
    /// The layout of the sums, and of a binary block's input.
    pub strip: Strip,
    /// Registers in a pixel.
    chunks: usize,
    sums: Vec<Shorts>,
    cell: Size,
    cell_offsets: Vec<usize>,
    norm: Norm,
    merge: Option<Norm>,
    /// Images × rows × columns × chunks, before the merge's batch norm.
    merged: Vec<Floats>,
    /// From `merged` to the block's values.
    to_values: Vec<Affine>,
}

/// A pixel of a block's output.
#[derive(Clone, Copy)]
struct Place {
    image: usize,
    y: usize,
    x: usize,
    /// In images × rows × columns.
    index: usize,
}

/// The largest normalised sum of a cell.
struct Winner {
    value: Floats,
    sum: Floats,
    /// For each pixel of the cell, the channels in which it is the largest so far.
    leads: [Mask; 4],
}

impl Winner {
    #[inline(always)]
    fn is(&self, pixel: usize) -> Mask {
        let [_, second, third, fourth] = self.leads;
        self.leads[pixel] & !([second | third | fourth, third | fourth, fourth, Mask::NONE][pixel])
    }
}

/// A shortcut, as the pixels of its source that each pixel averages.
struct Gather {
    resample: Resample,
    source: Size,
    cell: Size,
    offsets: Vec<usize>,
    weight: f32,
}

impl Gather {
    fn new(link: &Link, source: Size) -> Self {
        let cell =
            if let Resample::Down(pool) = link.resample { pool.cell() } else { Size { height: 1, width: 1 } };
        let weight = 1.0 / (cell.area() << link.shift) as f32;
        Self { resample: link.resample, source, cell, offsets: cell_offsets(cell, source.width), weight }
    }

    #[inline(always)]
    fn pixels(&self, Place { image, y, x, .. }: Place) -> impl Iterator<Item = usize> {
        let (y, x) = match self.resample {
            Resample::Up => (y / 2, x / 2),
            Resample::Same | Resample::Down(_) => (y * self.cell.height, x * self.cell.width),
        };
        self.offsets
            .iter()
            .map(move |offset| (image * self.source.height + y) * self.source.width + x + offset)
    }
}

#[inline(always)]
fn for_places(images: usize, size: Size, mut visit: impl FnMut(Place)) {
    for image in 0..images {
        for y in 0..size.height {
            for x in 0..size.width {
                visit(Place { image, y, x, index: (image * size.height + y) * size.width + x });
            }
        }
    }
}

#[inline(always)]
fn leaky(value: Floats, sign: Floats) -> Floats {
    value.where_set(sign.above(Floats::zeroed()), value * Floats::splat(LEAK as f32))
}

impl<'a> Activations<'a> {
    /// From sums that each stand for `unit` times themselves.
    #[target_feature(enable = "avx2,fma")]
    pub fn new(
        network: &Network,
        node: &'a Node,
        statistics: Statistics,
        earlier: &[Self],
        strip: Strip,
        sums: Vec<Shorts>,
        unit: f32,
    ) -> Self {
        let chunks = node.output.channels / LANES;
        let mut moments: Vec<Moments> = zeroed_vec(chunks);
        for_places(strip.images, strip.size, |Place { image, y, x, .. }| {
            for (moments, &sum) in moments.iter_mut().zip(&sums[strip.pixel(image, y, x) * chunks..]) {
                moments.add(Floats::widen(sum), Floats::widen(sum));
            }
        });
        let count = strip.images * strip.size.area();
        let mut block = Self {
            node,
            strip,
            chunks,
            sums,
            cell: node.cell(),
            cell_offsets: cell_offsets(node.cell(), strip.span),
            norm: Norm::new(network, node, Part::Norm, statistics, &moments, count, unit),
            merge: None,
            merged: Vec::new(),
            to_values: Affine::of_channels(node.output.channels, |_| (1.0, 0.0)),
        };
        let (merged, moments) = block.pool_and_merge(earlier);
        if !node.links.is_empty() {
            let merge =
                Norm::new(network, node, Part::Merge, statistics, &moments, merged.len() / chunks, 1.0);
            block.to_values.clone_from(&merge.result);
            block.merge = Some(merge);
        }
        Self { merged, ..block }
    }

    #[target_feature(enable = "avx2,fma")]
    fn pool_and_merge(&self, earlier: &[Self]) -> (Vec<Floats>, Vec<Moments>) {
        let (gathers, mut moments) = (self.gathers(earlier), zeroed_vec::<Moments>(self.chunks));
        let mut merged = Vec::with_capacity(self.strip.images * self.node.output.size.area() * self.chunks);
        self.for_places(|place| {
            let corner = self.corner(place);
            for chunk in 0..self.chunks {
                let value = self.winner(corner, chunk).value;
                merged.push(if gathers.is_empty() { value } else { leaky(value, value) });
            }
            let totals = &mut merged[place.index * self.chunks..];
            for (link, gather) in self.node.links.iter().zip(&gathers) {
                let (source, weight) = (&earlier[link.from], Floats::splat(gather.weight));
                for pixel in gather.pixels(place) {
                    for totals in totals.chunks_mut(source.chunks) {
                        for (total, value) in totals.iter_mut().zip(source.values_at(pixel)) {
                            *total = value.mul_add(weight, *total);
                        }
                    }
                }
            }
            moments.iter_mut().zip(&*totals).for_each(|(moments, &total)| moments.add(total, total));
        });
        (merged, moments)
    }

    fn gathers(&self, earlier: &[Self]) -> Vec<Gather> {
        self.node.links.iter().map(|link| Gather::new(link, earlier[link.from].node.output.size)).collect()
    }

    #[inline(always)]
    fn for_places(&self, visit: impl FnMut(Place)) {
        for_places(self.strip.images, self.node.output.size, visit);
    }

    /// The first pixel of the cell of sums that pools to this place.
    #[inline(always)]
    fn corner(&self, Place { image, y, x, .. }: Place) -> usize {
        self.strip.pixel(image, y * self.cell.height, x * self.cell.width)
    }

    #[inline(always)]
    fn winner(&self, corner: usize, chunk: usize) -> Winner {
        let (norm, sum) = (self.norm.result[chunk], Floats::widen(self.sums[corner * self.chunks + chunk]));
        let mut winner =
            Winner { value: norm.apply(sum), sum, leads: [Mask::ALL, Mask::NONE, Mask::NONE, Mask::NONE] };
        for pixel in 1..4 {
            let Some(offset) = self.cell_offsets.get(pixel) else { break };
            let sum = Floats::widen(self.sums[(corner + offset) * self.chunks + chunk]);
            let value = norm.apply(sum);
            let leads = value.above(winner.value);
            winner.value = value.where_set(leads, winner.value);
            winner.sum = sum.where_set(leads, winner.sum);
            winner.leads[pixel] = leads;
        }
        winner
    }

    #[inline(always)]
    fn values_at(&self, pixel: usize) -> impl Iterator<Item = Floats> {
        self.to_values
            .iter()
            .zip(&self.merged[pixel * self.chunks..])
            .map(|(norm, &merged)| norm.apply(merged))
    }

    /// Images × rows × columns × channels.
    #[target_feature(enable = "avx2,fma")]
    pub fn values(&self) -> Vec<Floats> {
        let mut values = Vec::with_capacity(self.merged.len());
        self.for_places(|place| self.values_at(place.index).for_each(|value| values.push(value)));
        values
    }

    pub fn zero_gradients(&self) -> Vec<Floats> {
        zeroed_vec(self.merged.len())
    }

    /// Calls `visit` with the index and value of each register of the output, a register of the next block's
    /// input that it goes to, and the channels that go there.
    #[inline(always)]
    fn for_inputs(
        &self,
        next: Strip,
        unpool: Option<&Self>,
        mut visit: impl FnMut(usize, Floats, usize, Mask),
    ) {
        let offsets = cell_offsets(Pool::Square.cell(), next.span);
        self.for_places(|place @ Place { image, y, x, index }| {
            for (chunk, value) in self.values_at(index).enumerate() {
                let mut send = |pixel, mask| {
                    visit(index * self.chunks + chunk, value, pixel * self.chunks + chunk, mask)
                };
                match unpool {
                    None => send(next.pixel(image, y, x), Mask::ALL),
                    Some(source) => {
                        let winner = source.winner(source.corner(place), chunk);
                        for (pixel, offset) in offsets[..4].iter().enumerate() {
                            send(next.pixel(image, 2 * y, 2 * x) + offset, winner.is(pixel));
                        }
                    }
                }
            }
        });
    }

    /// The next block's input, unpooled by the indices of `unpool` if there is one.
    #[target_feature(enable = "avx2,fma")]
    pub fn bits(&self, next: Strip, unpool: Option<&Self>) -> Vec<u32> {
        let mut bits = next.zeros(self.node.output.channels / WORD);
        let bytes: &mut [u8] = cast_slice_mut(&mut bits);
        self.for_inputs(next, unpool, |_, value, input, mask| {
            bytes[input] = (value.above(Floats::zeroed()) & mask).bits()
        });
        bits
    }

    /// The straight-through estimator: adds the gradients of [`bits`](Self::bits), times `scale`, to those of
    /// the values that are within 1 of zero.
    #[target_feature(enable = "avx2,fma")]
    pub fn add_bit_gradients(
        &self,
        next: Strip,
        unpool: Option<&Self>,
        of_bits: &[Shorts],
        scale: f32,
        gradients: &mut [Floats],
    ) {
        self.for_inputs(next, unpool, |output, value, input, mask| {
            let total = Floats::widen(of_bits[input]).mul_add(Floats::splat(scale), gradients[output]);
            gradients[output] =
                total.where_set(Floats::splat(1.0).above(value.abs()) & mask, gradients[output]);
        });
    }

    /// From the values' gradients, adds to those of the shortcuts' sources and records the batch norms'.
    /// Returns the sums' gradients and their unit.
    #[target_feature(enable = "avx2,fma")]
    pub fn backward(
        &self,
        mut gradients: Vec<Floats>,
        earlier: &[Self],
        of_earlier: &mut [Vec<Floats>],
        of_parameters: &mut Tensors,
    ) -> (Vec<Shorts>, f32) {
        let chunks = self.chunks;
        let merge = self.merge.as_ref().map(|merge| {
            let mut moments = zeroed_vec::<Moments>(chunks);
            for (gradients, merged) in gradients.chunks(chunks).zip(self.merged.chunks(chunks)) {
                for chunk in 0..chunks {
                    moments[chunk].add(gradients[chunk], merge.standard[chunk].apply(merged[chunk]));
                }
            }
            merge.backward(self.node, &moments, 1.0, of_parameters)
        });

        let gathers = self.gathers(earlier);
        let (mut moments, mut squares) = (zeroed_vec::<Moments>(chunks), zeroed_vec::<Floats>(chunks));
        self.for_places(|place| {
            let (gradients, corner) = (&mut gradients[place.index * chunks..][..chunks], self.corner(place));
            if let Some(merge) = &merge {
                let inputs = merge.iter().zip(&self.merged[place.index * chunks..]);
                for (gradient, (merge, &merged)) in gradients.iter_mut().zip(inputs) {
                    *gradient = merge.apply(*gradient, merged);
                }
            }
            for (link, gather) in self.node.links.iter().zip(&gathers) {
                let (depth, weight) = (earlier[link.from].chunks, Floats::splat(gather.weight));
                for pixel in gather.pixels(place) {
                    let totals = &mut of_earlier[link.from][pixel * depth..][..depth];
                    for gradients in gradients.chunks(depth) {
                        for (total, gradient) in totals.iter_mut().zip(gradients) {
                            *total = gradient.mul_add(weight, *total);
                        }
                    }
                }
            }
            for (chunk, gradient) in gradients.iter_mut().enumerate() {
                let winner = self.winner(corner, chunk);
                if merge.is_some() {
                    *gradient = leaky(*gradient, winner.value);
                }
                moments[chunk].add(*gradient, self.norm.standard[chunk].apply(winner.sum));
                squares[chunk] = gradient.mul_add(*gradient, squares[chunk]);
            }
        });

        let energies = self.norm.gains.iter().zip(cast_slice::<_, f32>(&squares));
        let energy: f32 = energies.map(|(gain, squares)| gain * gain * squares).sum();
        let count = self.strip.images * self.strip.size.area() * self.node.output.channels;
        let unit = ((energy / count as f32).sqrt() / GRADIENT_RMS).max(f32::MIN_POSITIVE.sqrt());
        let norm = self.norm.backward(self.node, &moments, unit.recip(), of_parameters);
        let (mut of_sums, mut phase) = (self.strip.zeros(chunks), 0u32);
        self.for_places(|place| {
            let corner = self.corner(place);
            phase = phase.wrapping_add(GOLDEN_FRACTION);
            let dither = Floats::splat(phase.cast_signed() as f32 / 2f32.powi(32));
            for (chunk, (norm, gradient)) in norm.iter().zip(&gradients[place.index * chunks..]).enumerate() {
                let winner = self.winner(corner, chunk);
                for pixel in 0..4 {
                    let Some(offset) = self.cell_offsets.get(pixel) else { break };
                    let at = (corner + offset) * chunks + chunk;
                    let gradient = gradient.where_set(winner.is(pixel), Floats::zeroed());
                    of_sums[at] =
                        (norm.apply(gradient, Floats::widen(self.sums[at])) + dither).narrow(GRADIENT_LIMIT);
                }
            }
        });
        (of_sums, unit)
    }
}
