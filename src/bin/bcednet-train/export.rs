//! From a trained network to a model that has been checked on the engine.

use std::collections::BTreeMap;

use anyhow::Result;
use bcednet::model::{Architecture, Model, Prior};
use bcednet::{Device, Engine, Extras, Options};

use crate::batch::Feed;
use crate::fold::Rounded;
use crate::head;
use crate::network::Network;
use crate::recipe::Recipe;
use crate::score::{self, DevSet};

/// Folds the network, and loads it on the CPU.
pub fn load(network: &Network, architecture: Architecture) -> Result<bcednet::Network> {
    let model = Model::new(
        architecture,
        Rounded::new(network)?.layers(),
        head::export(&network.parameters).transpose()?,
    )?;
    Ok(Engine::new(Options { device: Device::Cpu, ..Options::default() })?.load(model)?)
}

/// The model of a network that has seen this many `images`. It reports the dev scores before and after.
pub fn export(network: &Network, recipe: &Recipe, feed: &Feed, dev: &[DevSet], images: u64) -> Result<Model> {
    let architecture = recipe.architecture();
    let exported = load(network, architecture.clone())?;
    let picture = Vec::try_from(feed.batch(images).pictures.get(0).reshape(-1))?;
    score::check_export(network, &exported, &picture, feed.size(images))?;

    let schedule = &recipe.schedule;
    let method =
        format!("{:?} at {}, batches of {}", schedule.optimiser, schedule.learning_rate, schedule.batch);
    let mut notes = BTreeMap::from([("data".into(), feed.description.clone()), ("schedule".into(), method)]);
    for set in dev {
        let float =
            set.score(&architecture, |pictures, size| score::run_float(network, 1.0, pictures, size))?;
        let rounded = set
            .score(&architecture, |pictures, size| Ok(exported.run(pictures, size, Extras::default())?))?;
        eprintln!("{}, float network:  {float}\n{0}, exported model: {rounded}", set.name);
        let decoding = if recipe.graph.lstm().is_some() { ", best path" } else { "" };
        notes.insert(format!("{}{decoding}", set.name), rounded);
    }
    let mut model = exported.model().clone();
    (model.provenance.images, model.provenance.notes) = (images, notes);
    if model.lstm_weights().is_some() {
        let lists = feed.materials.as_ref().map(|materials| materials.word_lists()).unwrap_or_default();
        model.prior =
            if lists.is_empty() { Model::named("reader")?.prior } else { Some(Prior::learn(&lists)) };
    }
    Ok(model)
}
