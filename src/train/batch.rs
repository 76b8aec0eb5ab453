//! Training batches: rendered words, mixed with real crops.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bcednet::geometry::Size;
use bcednet::picture;
use bcednet::synth::{Materials, RealCrops, Sample, render_word};
use rayon::prelude::*;
use tch::Tensor;

use super::Recipe;

/// Pictures as images × rows × columns × 1, and their classes as images × rows × columns.
pub struct Batch {
    pub pictures: Tensor,
    pub labels: Tensor,
}

/// An endless, seeded series of samples.
pub struct Feed {
    pub materials: Materials,
    crops: RealCrops,
    /// How many crops each folder gave.
    pub crop_counts: Vec<String>,
    recipe: Recipe,
    /// The class of each ASCII code.
    classes: [i64; 256],
}

impl Feed {
    pub fn new(recipe: &Recipe, materials: &Path, data: &Path) -> Result<Self> {
        let mut crops = RealCrops::default();
        let mut crop_counts = Vec::new();
        for folder in &recipe.data.crops {
            let count = crops.add(&data.join(folder)).context("the recipe's data.crops, under --data")?;
            ensure!(count > 0, "{}: no crop has one clean blob for each letter", folder.display());
            crop_counts.push(format!("{count} of {}", folder.display()));
        }
        let classes = std::array::from_fn(|code| recipe.alphabet.class(char::from(code as u8)).into());
        Ok(Self { materials: Materials::open(materials)?, crops, crop_counts, recipe: recipe.clone(), classes })
    }

    fn sample(&self, index: u64) -> Sample {
        let (data, size) = (&self.recipe.data, self.recipe.graph.input());
        let index = data.distinct.map_or(index, |distinct| index % distinct);
        let crops_before = |index: u64| (index as f64 * data.crop_share) as u64;
        let is_crop = crops_before(index + 1) > crops_before(index);
        let crop = is_crop.then(|| self.crops.sample(size, data.seed, index)).flatten();
        crop.unwrap_or_else(|| render_word(&self.materials, size, data.seed, index))
    }

    /// `count` samples from number `first` on.
    pub fn batch(&self, first: u64, count: usize) -> Batch {
        let prepare = |offset: usize| {
            let Sample { crop, mask, .. } = self.sample(first + offset as u64);
            (picture::standardise(&crop), mask.iter().map(|&code| self.classes[usize::from(code)]).collect())
        };
        let (inputs, labels): (Vec<_>, Vec<Vec<_>>) = (0..count).into_par_iter().map(prepare).unzip();
        let pictures = stack(&inputs.concat(), self.recipe.graph.input());
        Batch { labels: Tensor::from_slice(&labels.concat()).view_as(&pictures).squeeze_dim(3), pictures }
    }
}

/// Standardised pictures as one tensor.
pub fn stack(inputs: &[i8], size: Size) -> Tensor {
    Tensor::from_slice(inputs).view([-1, size.height as i64, size.width as i64, 1])
}
