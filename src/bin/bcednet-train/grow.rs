//! Starts a network from a checkpoint of the same or a smaller one, so that it computes nearly the same.

use anyhow::{Context, Result, ensure};
use bcednet::model::{Conv, Node, Resample};

use crate::checkpoint::Checkpoint;
use crate::forward::Part;
use crate::network::{Network, key};

/// A new block's own output starts at this scale, beside its shortcut's.
const NEW_BLOCK_SCALE: f64 = 0.1;
/// Copies of a weight differ from it by up to this share, so that training parts them. A binary weight keeps
/// its sign.
const COPY_NOISE: f64 = 0.5;

/// Overwrites `network` with the checkpoint's tensors. It may have more characters and side classifiers,
/// blocks that are a whole number of times as wide, and new blocks with a shortcut from the one before.
pub fn start_from(checkpoint: &Checkpoint, network: &Network) -> Result<()> {
    let nodes = network.graph.nodes();
    let is_new = |node: &Node| checkpoint.header.recipe.graph.position(&node.block.name).is_none();
    for (name, tensor) in network.parameters.iter().chain(&network.statistics) {
        let node = nodes.iter().find(|node| name.starts_with(&key(node, "")));
        let stored = checkpoint.tensor(name);
        if node.is_some_and(is_new) || (stored.is_err() && name.contains(".side.")) {
            continue;
        }
        let (stored, mut target) = (stored?, tensor.detach());
        // Characters that a recipe adds to the alphabet keep their untrained rows.
        if name.contains(".side.") || name.starts_with("lstm.classify.") {
            target = target.slice(0, 0, stored.size().first().copied(), 1);
        }
        let (shape, wanted) = (stored.size(), target.size());
        let copies: Vec<_> = shape.iter().zip(&wanted).map(|(have, want)| want / have.max(&1)).collect();
        let mut widened = stored.f_repeat(&copies)?;
        ensure!(
            widened.size() == wanted && (node.is_some() || shape == wanted),
            "{name} is {shape:?}, and the recipe needs {wanted:?}"
        );
        if let Some(node) = node.filter(|_| name.ends_with(".weights") && shape != wanted) {
            widened *= widened.empty_like().uniform_(1.0 - COPY_NOISE, 1.0 + COPY_NOISE);
            // Elsewhere, batch norm undoes the longer sums.
            if node.block.conv == Conv::Linear || name.contains(".side.") {
                widened /= copies[copies.len() - 1];
            }
        }
        target.copy_(&widened);
    }
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| is_new(node)) {
        let previous = match node.links[..] {
            [link] if link.from + 1 == index && link.resample == Resample::Same => Some(&nodes[link.from]),
            _ => None,
        };
        let previous =
            previous.filter(|previous| previous.output == node.output && !previous.links.is_empty());
        let previous = previous.with_context(|| {
            format!(
                "it has no {}: a new block must follow one of its shape with a shortcut, and have one from it",
                node.block.name
            )
        })?;
        let parameter = |part: Part, node, name| network.parameters[&part.key(node, name)].detach();
        let _ = parameter(Part::Norm, node, "scale").fill_(NEW_BLOCK_SCALE);
        parameter(Part::Merge, node, "scale").copy_(&parameter(Part::Merge, previous, "scale").abs());
        parameter(Part::Merge, node, "offset").copy_(&parameter(Part::Merge, previous, "offset"));
    }
    Ok(())
}
