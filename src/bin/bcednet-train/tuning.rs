//! Fine-tuning: the recipe that adapts a checkpoint to a user's character crops.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result};
use bcednet::dataset::read_labels;

use crate::checkpoint::Checkpoint;
use crate::recipe::Recipe;
use crate::recipe::{Data, Loss, Schedule};

/// How often each crop is seen, within the bounds on a run's images.
const PASSES: f64 = 30.0;
const IMAGES: (u64, u64) = (10_000, 1_000_000);
/// Of the rate that trains from nothing.
const RATE_SHARE: f64 = 0.25;
/// A short run needs many small steps.
const MOST_SHARDS: usize = 2;
const LARGEST_SHARD: usize = 24;

#[derive(clap::Args)]
#[command(next_help_heading = "Fine-tuning")]
pub struct Tuning {
    /// Fine-tune --from on this folder of crops and labels.tsv, in place of the recipe's data. May be repeated
    #[arg(long, value_name = "DIR", requires = "from", conflicts_with = "width")]
    crops: Vec<PathBuf>,
    /// Report scores on this folder, which is not trained on. May be repeated
    #[arg(long, value_name = "DIR", requires = "crops")]
    dev: Vec<PathBuf>,
    /// The crops' share of the images. The rest are rendered from --materials, so that less is forgotten
    #[arg(long, value_name = "SHARE", default_value_t = 1.0, requires = "crops")]
    crop_share: f64,
}

impl Tuning {
    /// `recipe` with the checkpoint's network, these crops and a short, gentle schedule; or as it is, without
    /// crops. A reader's alphabet gains the labels' new characters.
    pub fn apply(&self, recipe: Recipe, from: Option<&Path>) -> Result<Recipe> {
        let Some(from) = from.filter(|_| !self.crops.is_empty()) else { return Ok(recipe) };
        let Recipe { head, preprocessing, alphabet, graph, .. } =
            Checkpoint::open(from).with_context(|| from.display().to_string())?.header.recipe;
        let labels =
            self.crops.iter().map(|folder| read_labels(folder)).collect::<Result<Vec<_>, _>>()?.concat();
        let mut characters = alphabet.to_string();
        let used =
            labels.iter().flat_map(|labelled| labelled.text.chars()).filter(|_| graph.lstm().is_some());
        let new: BTreeSet<_> =
            used.filter(|&character| !character.is_control() && !characters.contains(character)).collect();
        if !new.is_empty() {
            eprintln!("new characters: {}", String::from_iter(&new));
        }
        characters.extend(new);
        let whole = |folders: &[PathBuf]| folders.iter().map(absolute).collect::<Result<Vec<_>, _>>();
        let data = Data {
            crops: whole(&self.crops)?,
            crop_share: self.crop_share,
            dev: whole(&self.dev)?,
            ..Data::default()
        };
        let shards = recipe.schedule.shards.min(MOST_SHARDS);
        let schedule = Schedule {
            images: ((PASSES * labels.len() as f64 / self.crop_share) as u64).clamp(IMAGES.0, IMAGES.1),
            learning_rate: RATE_SHARE * recipe.schedule.learning_rate,
            hardening: 0.0,
            batch: shards * recipe.schedule.shard_size().min(LARGEST_SHARD),
            shards,
            ..recipe.schedule
        };
        Recipe {
            name: recipe.name,
            head,
            preprocessing,
            alphabet: characters.try_into()?,
            graph,
            data,
            loss: Loss::default(),
            schedule,
        }
        .checked()
    }
}
