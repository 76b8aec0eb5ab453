//! Checkpoints: safetensors files of float weights, with or without the state that resumes a run.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use bcednet::model::container::{self, Container};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use tch::{Device, Kind, Tensor};

use crate::recipe::Recipe;

const KEY: &str = "bcednet-checkpoint";

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The share of the schedule that is done.
    pub share: f64,
    pub steps: u64,
    /// Images seen, including those of the checkpoint that the run started from.
    pub images: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub recipe: Recipe,
    pub progress: Progress,
}

/// Writes `tensors` as `kind`, which is f32 or bf16.
pub fn save<'a>(
    path: &Path,
    recipe: &Recipe,
    progress: Progress,
    tensors: impl Iterator<Item = (&'a String, &'a Tensor)>,
    kind: Kind,
) -> Result<()> {
    let dtype = if kind == Kind::BFloat16 { Dtype::BF16 } else { Dtype::F32 };
    let copy = |(name, tensor): (&'a String, &Tensor)| {
        let mut bytes = vec![0; tensor.numel() * kind.elt_size_in_bytes()];
        tensor.detach().to_device(Device::Cpu).to_kind(kind).copy_data_u8(&mut bytes, tensor.numel());
        (name, tensor.size().iter().map(|&side| side as usize).collect::<Vec<_>>(), bytes)
    };
    let copies: Vec<_> = tensors.map(copy).collect();
    let views = copies
        .iter()
        .map(|(name, shape, bytes)| Ok((name.to_string(), TensorView::new(dtype, shape.clone(), bytes)?)));
    let header = Header { recipe: recipe.clone(), progress };
    replace(path, &container::write(KEY, &header, views.collect::<Result<_>>()?))
}

/// Writes a file so that a kill leaves the old one or the new one, whole.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_extension("partial");
    let write = || {
        let mut file = std::fs::File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(&partial, path)
    };
    write().with_context(|| path.display().to_string())
}

/// A checkpoint file in memory.
pub struct Checkpoint {
    pub header: Header,
    bytes: Vec<u8>,
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)?;
        let file = Container::read(KEY, &bytes)?;
        let file = file.context("not a bcednet checkpoint (an exported model cannot be trained further)")?;
        Ok(Self { header: file.header()?, bytes })
    }

    /// The tensor of this name, in f32.
    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        let stored = SafeTensors::deserialize(&self.bytes)?;
        let view = stored.tensor(name)?;
        let shape: Vec<_> = view.shape().iter().map(|&side| side as i64).collect();
        let kind = match view.dtype() {
            Dtype::F32 => Kind::Float,
            Dtype::BF16 => Kind::BFloat16,
            other => bail!("{name} is {other}, not F32 or BF16"),
        };
        Ok(Tensor::f_from_data_size(view.data(), &shape, kind)?.to_kind(Kind::Float))
    }
}
