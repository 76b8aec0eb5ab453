//! The model file: safetensors, with the rest as JSON in its metadata. See `docs/model-format.md`.

use std::io::Read;
use std::path::Path;

use bytemuck::Pod;
use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::container::{self, Container, damaged};
use super::{
    Affine, Alphabet, Architecture, Conv, Dense, Filters, FloatDense, Graph, Layer, LstmWeights, Model, Node,
    Norm, Prior, Provenance, Yield,
};
use crate::engine::bits::WORD;
use crate::error::{Result, in_file, require};

const KEY: &str = "bcednet";
const MAX_BYTES: u64 = 256 << 20;

const _: () = assert!(cfg!(target_endian = "little"), "tensors are cast to and from little-endian bytes");

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    architecture: Architecture,
    provenance: Provenance,
}

#[derive(Deserialize)]
struct Format1Header {
    name: String,
    alphabet: Alphabet,
    graph: Graph,
    provenance: Provenance,
}

impl Model {
    /// Reads and checks a model file of at most 256 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        in_file(path.as_ref(), || {
            let mut bytes = Vec::new();
            std::fs::File::open(&path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
            require!(bytes.len() as u64 <= MAX_BYTES, "the file is over {} MiB", MAX_BYTES >> 20);
            Self::from_bytes(&bytes)
        })
    }

    /// Checks the contents of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = Container::read(KEY, bytes)?;
        let file = file.ok_or_else(|| damaged("this safetensors file is not a bcednet model"))?;
        let (architecture, provenance) = if file.format == 1 {
            let Format1Header { name, alphabet, graph, provenance } = file.header()?;
            (Architecture::from_format_1(name, alphabet, graph), provenance)
        } else {
            let Header { architecture, provenance } = file.header()?;
            (architecture, provenance)
        };
        let tensors = file.tensors;
        let reader = TensorReader(&tensors);
        let layers =
            architecture.graph.nodes().iter().map(|node| reader.layer(node)).collect::<Result<_>>()?;
        let lstm = LstmWeights::shapes(&architecture).map(|shapes| reader.lstm(shapes)).transpose()?;
        let prior = tensors
            .tensor("prior.words")
            .ok()
            .map(|words| reader.prior(words.data().len() / 2))
            .transpose()?;
        Ok(Self { provenance, prior, ..Self::new(architecture, layers, lstm)? })
    }

    /// The contents of this model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header { architecture: self.architecture.clone(), provenance: self.provenance.clone() };
        container::write(KEY, &header, self.tensors())
    }

    fn tensors(&self) -> Vec<(String, TensorView<'_>)> {
        let mut tensors = Vec::new();
        for (node, layer) in self.blocks() {
            let channels = [node.block.channels];
            let mut add = |part: &str, view| tensors.push((format!("{}.{part}", node.block.name), view));
            match &layer.filters {
                Filters::Binary(words) => add("weights", view(&filter_shape(node), words)),
                Filters::Int8(weights) => add("weights", view(&filter_shape(node), weights)),
            }
            let norm = match &layer.norm {
                Norm::Affine(affine) => Some(affine),
                Norm::Thresholds(thresholds) => {
                    add("thresholds", view(&channels, thresholds));
                    None
                }
            };
            for (part, affine) in [("norm", norm), ("merge", layer.merge.as_ref())] {
                let Some(affine) = affine else { continue };
                add(&format!("{part}.multipliers"), view(&channels, &affine.multipliers));
                add(&format!("{part}.biases"), view(&channels, &affine.biases));
                add(&format!("{part}.shift"), view(&[1], std::slice::from_ref(&affine.shift)));
            }
        }
        for (name, dense) in
            LstmWeights::NAMES.iter().zip(self.lstm_weights.iter().flat_map(LstmWeights::layers))
        {
            let (inputs, outputs) = (dense.inputs(), dense.outputs());
            tensors.push((format!("lstm.{name}.weights"), view(&[inputs, outputs], &dense.weights)));
            tensors.push((format!("lstm.{name}.biases"), view(&[outputs], &dense.biases)));
            tensors.push((format!("lstm.{name}.shifts"), view(&[outputs], &dense.shifts)));
        }
        if let Some(Prior { words, trigrams }) = &self.prior {
            tensors.push(("prior.words".into(), view(&[words.len()], words)));
            tensors.push(("prior.trigrams".into(), view(&[trigrams.len()], trigrams)));
        }
        tensors
    }
}

trait Element: Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($element:ty => $dtype:ident),*) => {$(
        impl Element for $element {
            const DTYPE: Dtype = Dtype::$dtype;
        }
    )*};
}
elements!(f16 => F16, i8 => I8, u8 => U8, u16 => U16, i32 => I32, u32 => U32);

fn view<'a, T: Element>(shape: &[usize], data: &'a [T]) -> TensorView<'a> {
    TensorView::new(T::DTYPE, shape.to_vec(), bytemuck::cast_slice(data)).expect("the layer was checked")
}

fn filter_shape(node: &Node) -> [usize; 4] {
    let packed = if node.block.conv == Conv::Binary { WORD } else { 1 };
    [node.block.channels, node.block.kernel, node.block.kernel, node.input.channels / packed]
}

struct TensorReader<'a>(&'a SafeTensors<'a>);

impl TensorReader<'_> {
    fn layer(&self, node: &Node) -> Result<Layer> {
        let (name, channels) = (&node.block.name, [node.block.channels]);
        let (weights, shape) = (format!("{name}.weights"), filter_shape(node));
        let filters = match node.block.conv {
            Conv::Binary => Filters::Binary(self.tensor(&weights, &shape)?),
            Conv::Adapter | Conv::Linear => Filters::Int8(self.tensor(&weights, &shape)?),
        };
        let affine = |part: &str| -> Result<Affine> {
            Ok(Affine {
                multipliers: self.tensor(&format!("{name}.{part}.multipliers"), &channels)?,
                biases: self.tensor(&format!("{name}.{part}.biases"), &channels)?,
                shift: self.tensor(&format!("{name}.{part}.shift"), &[1])?[0],
            })
        };
        let norm = match node.yields {
            Yield::Bits => Norm::Thresholds(self.tensor(&format!("{name}.thresholds"), &channels)?),
            Yield::Values | Yield::Scores => Norm::Affine(affine("norm")?),
        };
        let merge = (!node.links.is_empty()).then(|| affine("merge")).transpose()?;
        Ok(Layer { filters, norm, merge })
    }

    fn lstm(&self, shapes: [[usize; 2]; 4]) -> Result<LstmWeights> {
        let name = |at: usize, part| format!("lstm.{}.{part}", LstmWeights::NAMES[at]);
        // Format 1 holds floats.
        if self.0.tensor(&name(0, "weights")).is_ok_and(|weights| weights.dtype() == Dtype::F16) {
            let floats = |name: String, shape| -> Result<Vec<f32>> {
                Ok(self.tensor(&name, shape)?.into_iter().map(f16::to_f32).collect())
            };
            let dense = |at: usize| -> Result<FloatDense> {
                Ok(FloatDense {
                    weights: floats(name(at, "weights"), &shapes[at])?,
                    biases: floats(name(at, "biases"), &shapes[at][1..])?,
                })
            };
            return LstmWeights::quantise(&[dense(0)?, dense(1)?, dense(2)?, dense(3)?]);
        }
        let dense = |at: usize| -> Result<Dense> {
            Ok(Dense {
                weights: self.tensor(&name(at, "weights"), &shapes[at])?,
                biases: self.tensor(&name(at, "biases"), &shapes[at][1..])?,
                shifts: self.tensor(&name(at, "shifts"), &shapes[at][1..])?,
            })
        };
        Ok(LstmWeights { project: dense(0)?, directions: [dense(1)?, dense(2)?], classify: dense(3)? })
    }

    fn prior(&self, slots: usize) -> Result<Prior> {
        require!(slots > 0, "prior.words is empty");
        Ok(Prior {
            words: self.tensor("prior.words", &[slots])?,
            trigrams: self.tensor("prior.trigrams", &[Prior::TRIGRAMS])?,
        })
    }

    fn tensor<T: Element>(&self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let view = self.0.tensor(name).map_err(damaged)?;
        let (found, wanted) = ((view.dtype(), view.shape()), (T::DTYPE, shape));
        require!(found == wanted, "{name} is {found:?}, not {wanted:?}");
        Ok(bytemuck::pod_collect_to_vec(view.data()))
    }
}
