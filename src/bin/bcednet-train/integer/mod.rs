//! Trains the blocks of a fully binary network in 16-bit integers, with AVX2 or AVX-512. libtorch keeps
//! the head, the block that gives scores and the losses. The tests hold it to libtorch's gradients.

mod adapter;
mod binary;
mod block;
mod lanes;
mod lookup;
mod norm;
mod strip;
#[cfg(test)]
mod tests;

use bcednet::geometry::Size;
use bcednet::model::{Conv, Yield};
use bytemuck::{cast_slice, cast_slice_mut};
use tch::{Device, Kind, Tensor};

use crate::forward::forward_from;
use crate::head::Tensors;
use crate::network::{Float, Network, Statistics, key};
use adapter::Pictures;
use block::Activations;
use strip::Strip;

/// A bit that is set stands for this: see [`Float`].
const BIT_VALUE: f32 = 2.0;

enum Filters {
    Adapter(adapter::Filters),
    Binary(binary::Filters),
}

/// The filters of every block but one that gives scores, packed for one step.
pub struct Trunk {
    filters: Vec<Filters>,
}

impl Trunk {
    /// `None` unless the network is on a CPU with the instructions, and its scores need no pool indices.
    pub fn new(network: &Network) -> Option<Self> {
        let nodes = network.graph.nodes();
        let is_possible = has_instructions()
            && network.device() == Device::Cpu
            && nodes.iter().all(|node| node.yields != Yield::Scores || node.unpool.is_none());
        let filters = nodes.iter().filter(|node| node.yields != Yield::Scores).map(|node| {
            let weights = floats(&network.parameters[&key(node, "weights")]);
            match node.block.conv {
                // SAFETY: this runs only if the instructions were found.
                Conv::Binary => Filters::Binary(unsafe { binary::Filters::new(node, cast_slice(weights)) }),
                _ => Filters::Adapter(adapter::Filters::new(node, weights)),
            }
        });
        is_possible.then(|| Self { filters: filters.collect() })
    }

    /// The gradient of `loss` for each parameter, in their order. `loss` is given the outputs of the last
    /// block and of those with a side classifier; the others are undefined. libtorch's part runs in `kind`.
    pub fn gradients(
        &self,
        network: &Network,
        statistics: Statistics,
        kind: Kind,
        pictures: &Tensor,
        loss: impl FnOnce(&[Tensor]) -> Tensor,
    ) -> Vec<Tensor> {
        let float = Float { network, statistics, kind, hardness: 1.0 };
        // SAFETY: `new` found the instructions.
        let mut gradients = unsafe { self.differentiate(&float, pictures, loss) };
        network.parameters.keys().map(|name| gradients.remove(name).expect("every parameter")).collect()
    }

    #[target_feature(enable = "avx2,fma")]
    fn differentiate(
        &self,
        float: &Float,
        pictures: &Tensor,
        loss: impl FnOnce(&[Tensor]) -> Tensor,
    ) -> Tensors {
        let network = float.network;
        let size = Size { height: pictures.size()[1] as usize, width: pictures.size()[2] as usize };
        let graph = network.graph.at_size(size).expect("a size that the graph takes");
        let inputs = Pictures::new(&Vec::try_from(pictures.reshape(-1)).expect("bytes"), size);
        let nodes = &graph.nodes()[..self.filters.len()];

        let (mut blocks, mut input_bits) = (Vec::<Activations>::new(), Vec::new());
        for (node, filters) in nodes.iter().zip(&self.filters) {
            let strip = Strip::new(inputs.count, node.convolved(), binary::group());
            let (sums, unit) = match filters {
                Filters::Adapter(filters) => (filters.sums(strip, &inputs), filters.unit),
                Filters::Binary(filters) => {
                    let bits =
                        blocks[blocks.len() - 1].bits(strip, node.unpool.map(|source| &blocks[source]));
                    (filters.sums(strip, input_bits.push_mut(bits)), BIT_VALUE)
                }
            };
            blocks.push(Activations::new(network, node, float.statistics, &blocks, strip, sums, unit));
        }

        // libtorch takes over from the blocks that a loss or the last block reads.
        let is_read = |index: usize| {
            index + 1 == nodes.len() || network.parameters.contains_key(&key(&nodes[index], "side.weights"))
        };
        let leaf = |index: usize| {
            let output = nodes[index].output;
            let shape =
                [inputs.count, output.size.height, output.size.width, output.channels].map(|n| n as i64);
            Tensor::from_slice::<f32>(cast_slice(&blocks[index].values())).view(shape).set_requires_grad(true)
        };
        let leaves: Vec<_> = (0..nodes.len()).map(|index| is_read(index).then(|| leaf(index))).collect();
        let outputs =
            leaves.iter().map(|leaf| leaf.as_ref().map_or_else(Tensor::new, |leaf| leaf.to_kind(float.kind)));
        let loss = loss(&forward_from(&graph, float, pictures, outputs.collect()));
        let is_ours = |name: &str| {
            name.split_once('.').is_some_and(|(block, tensor)| {
                !tensor.starts_with("side.") && nodes.iter().any(|node| node.block.name == block)
            })
        };
        let (names, mut wanted): (Vec<_>, Vec<_>) =
            network.parameters.iter().filter(|(name, _)| !is_ours(name)).unzip();
        wanted.extend(leaves.iter().flatten());
        let mut found = Tensor::run_backward(&[loss], &wanted, false, false).into_iter();
        let mut of_parameters: Tensors = names.into_iter().cloned().zip(found.by_ref()).collect();
        let mut of_values: Vec<_> = blocks.iter().map(|_| Vec::new()).collect();
        for (gradients, (index, _)) in found.zip(leaves.iter().enumerate().filter(|(_, leaf)| leaf.is_some()))
        {
            of_values[index] = bytemuck::pod_collect_to_vec(floats(&gradients.contiguous()));
        }

        for (node, filters) in nodes.iter().zip(&self.filters).rev() {
            let (block, gradients) = blocks.pop().zip(of_values.pop()).expect("one for each node");
            // Gradients are allocated only when they are first needed, while the cache may still hold them.
            let previous = blocks.len().checked_sub(1);
            for source in node.links.iter().map(|link| link.from).chain(previous) {
                if of_values[source].is_empty() {
                    of_values[source] = blocks[source].zero_gradients();
                }
            }
            let (of_sums, unit) = block.backward(gradients, &blocks, &mut of_values, &mut of_parameters);
            let mut of_weights = network.parameters[&key(node, "weights")].zeros_like();
            match filters {
                Filters::Adapter(filters) => {
                    filters.backward(block.strip, &inputs, &of_sums, unit, floats_mut(&mut of_weights));
                }
                Filters::Binary(filters) => {
                    let (bits, previous) =
                        input_bits.pop().zip(previous).expect("a binary block has an input");
                    let weights = cast_slice_mut(floats_mut(&mut of_weights));
                    let of_bits = filters.backward(block.strip, &bits, &of_sums, unit * BIT_VALUE, weights);
                    let (unpool, of_bits) = (node.unpool.map(|source| &blocks[source]), cast_slice(&of_bits));
                    blocks[previous].add_bit_gradients(
                        block.strip,
                        unpool,
                        of_bits,
                        unit,
                        &mut of_values[previous],
                    );
                }
            }
            of_parameters.insert(key(node, "weights"), of_weights);
        }
        of_parameters
    }
}

fn has_instructions() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

fn data(tensor: &Tensor) -> *mut f32 {
    assert!(tensor.kind() == Kind::Float && tensor.device() == Device::Cpu && tensor.is_contiguous());
    tensor.data_ptr().cast()
}

fn floats(tensor: &Tensor) -> &[f32] {
    // SAFETY: `data` checks the layout. Parameters change only between steps, and running statistics only in
    // steps that do not read them.
    unsafe { std::slice::from_raw_parts(data(tensor), tensor.numel()) }
}

fn floats_mut(tensor: &mut Tensor) -> &mut [f32] {
    // SAFETY: `data` checks the layout, and this is only called on new tensors, which have no other handle.
    unsafe { std::slice::from_raw_parts_mut(data(tensor), tensor.numel()) }
}
