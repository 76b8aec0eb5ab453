//! The walk through a graph, shared by training and by the mode that rounds as the engine does.
//! Tensors are images × rows × columns × channels, which is the layout that convolves fastest.

use bcednet::model::{Conv, Graph, Link, Node, Pool, Resample};
use tch::Tensor;

/// The leaky ReLU's slope below zero.
pub const LEAK: f64 = 0.25;

/// One of a block's batch norms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// After the convolution.
    Norm,
    /// After the shortcuts.
    Merge,
}

impl Part {
    pub fn of(node: &Node) -> impl Iterator<Item = Self> {
        [Some(Self::Norm), (!node.links.is_empty()).then_some(Self::Merge)].into_iter().flatten()
    }

    pub fn key(self, node: &Node, tensor: &str) -> String {
        format!("{}.{}.{tensor}", node.block.name, if self == Self::Norm { "norm" } else { "merge" })
    }
}

pub trait Arithmetic {
    /// From standardised 8-bit pictures.
    fn input(&self, pictures: &Tensor) -> Tensor;

    /// Zero where a value is not above zero.
    fn binarise(&self, values: &Tensor) -> Tensor;

    fn sums(&self, node: &Node, input: &Tensor) -> Tensor;

    fn normalise(&self, node: &Node, part: Part, x: Tensor) -> Tensor;

    /// From a batch norm's result, pooled if need be, to values.
    fn rescale(&self, _node: &Node, _part: Part, x: Tensor) -> Tensor {
        x
    }

    /// Follows each addition and division of values.
    fn round(&self, x: Tensor) -> Tensor {
        x
    }
}

/// Each block's output before binarising. The last is the scores.
pub fn forward(graph: &Graph, arithmetic: &impl Arithmetic, pictures: &Tensor) -> Vec<Tensor> {
    forward_from(graph, arithmetic, pictures, Vec::new())
}

/// As [`forward`], given the first blocks' outputs. No later block may unpool by their indices.
pub fn forward_from(
    graph: &Graph,
    arithmetic: &impl Arithmetic,
    pictures: &Tensor,
    mut outputs: Vec<Tensor>,
) -> Vec<Tensor> {
    let mut indices: Vec<Option<Tensor>> = outputs.iter().map(|_| None).collect();
    for node in &graph.nodes()[outputs.len()..] {
        let mut x = match (node.block.conv, outputs.last()) {
            (Conv::Binary, Some(previous)) => arithmetic.binarise(previous),
            (Conv::Linear, Some(previous)) => previous.shallow_clone(),
            _ => arithmetic.input(pictures),
        };
        if let Some(source) = node.unpool {
            x = unpool(&x, indices[source].as_ref().expect("the graph was checked"));
        }
        x = arithmetic.normalise(node, Part::Norm, arithmetic.sums(node, &x));
        indices.push(node.block.pool.map(|pool| {
            let (pooled, winners) =
                planar(&x).max_pool2d_with_indices(cell(pool), cell(pool), [0, 0], [1, 1], false);
            x = interleaved(&pooled);
            interleaved(&winners)
        }));
        x = arithmetic.rescale(node, Part::Norm, x);
        if !node.links.is_empty() {
            // The only form of the leaky ReLU to which tch can pass a slope.
            x = arithmetic.round(x.detach().leaky_relu_backward(&x, LEAK, false));
            for link in &node.links {
                x = arithmetic.round(x + shortcut(arithmetic, &outputs[link.from], link, node));
            }
            x = arithmetic.rescale(node, Part::Merge, arithmetic.normalise(node, Part::Merge, x));
        }
        outputs.push(x);
    }
    outputs
}

/// A convolution with zero padding of half the filter's side.
pub fn convolve(node: &Node, input: &Tensor, weights: &Tensor) -> Tensor {
    let stride = node.block.stride as i64;
    match node.block.kernel as i64 {
        1 => input.linear(&weights.flatten(1, 3), None::<Tensor>),
        side => interleaved(&planar(input).conv2d(&planar(weights), None::<Tensor>, stride, side / 2, 1, 1)),
    }
}

fn cell(pool: Pool) -> [i64; 2] {
    [pool.cell().height as i64, pool.cell().width as i64]
}

fn planar(x: &Tensor) -> Tensor {
    x.permute([0, 3, 1, 2])
}

fn interleaved(x: &Tensor) -> Tensor {
    x.permute([0, 2, 3, 1])
}

fn unpool(bits: &Tensor, winners: &Tensor) -> Tensor {
    let (images, rows, columns, channels) = bits.size4().expect("four dimensions");
    Tensor::zeros([images, 4 * rows * columns, channels], (bits.kind(), bits.device()))
        .scatter_(1, &winners.flatten(1, 2), &bits.flatten(1, 2))
        .view([images, 2 * rows, 2 * columns, channels])
}

fn shortcut(arithmetic: &impl Arithmetic, source: &Tensor, link: &Link, node: &Node) -> Tensor {
    let (have, want) = (source.size()[3], node.output.channels as i64);
    let mut x = source.shallow_clone();
    if let Resample::Down(pool) = link.resample {
        x = arithmetic.round(interleaved(&planar(&x).avg_pool2d(
            cell(pool),
            cell(pool),
            [0, 0],
            false,
            true,
            None,
        )));
    }
    if have < want {
        x = Tensor::cat(&vec![&x; (want as usize).div_ceil(have as usize)], 3);
    }
    if x.size()[3] > want {
        x = x.narrow(3, 0, want);
    }
    if link.shift > 0 {
        x = arithmetic.round(x / f64::from(1 << link.shift));
    }
    if link.resample == Resample::Up {
        let size = [2 * x.size()[1], 2 * x.size()[2]];
        x = interleaved(&planar(&x).upsample_nearest2d(size, None, None));
    }
    x
}
