//! Every shader that a model can give, without an adapter.

use std::collections::BTreeMap;

use super::blocks::BlockShaders;
use super::head;
use super::source::Shader;
use super::tile::Family;
use crate::engine::model::Model;
use crate::engine::plan::{Kernel, Lowered, Plan};

/// A model's WGSL for every kind of adapter, by names such as `block1.2x2x8-staged` and `lstm.project`.
pub fn shaders(model: &Model, kernel: Kernel) -> BTreeMap<String, String> {
    let (graph, mut all) = (model.graph(), BTreeMap::new());
    for ((node, layer), step) in model.blocks().zip(&Plan::new(graph).steps) {
        let lowered = Lowered::new(node, layer, kernel);
        for tile in Family::ALL.map(|family| family.tile(&lowered)) {
            for variant in BlockShaders::new(graph, node, step, &lowered, tile).variants {
                let part = match variant.shader {
                    Shader::Expand => "expand".into(),
                    Shader::Argmax => "argmax".into(),
                    _ => tile.to_string(),
                };
                all.insert(format!("{}.{part}", node.block.name), variant.source());
            }
        }
    }
    let programs = model
        .lstm_weights()
        .zip(graph.lstm())
        .into_iter()
        .flat_map(|(head, lstm)| head::programs(head, lstm));
    for (part, (variant, _)) in ["project", "gates", "recur", "classify"].into_iter().zip(programs) {
        all.insert(format!("lstm.{part}"), variant.source());
    }
    all
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use wgpu::naga::front::wgsl;
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    #[test]
    fn naga_accepts_every_shader_and_those_for_hardware_need_no_capability() {
        let mut seen = HashSet::new();
        let runs =
            Model::NAMES.map(|name| (name, Kernel::Xnor)).into_iter().chain([("paper", Kernel::Float)]);
        for (model, kernel) in runs {
            for (name, source) in shaders(&Model::named(model).unwrap(), kernel) {
                if !seen.insert(source.clone()) {
                    continue;
                }
                let module = wgsl::parse_str(&source)
                    .unwrap_or_else(|error| panic!("{model}.{name}: {}", error.emit_to_string(&source)));
                let allowed =
                    if name.ends_with("shuffled") { Capabilities::SUBGROUP } else { Capabilities::empty() };
                if let Err(error) = Validator::new(ValidationFlags::all(), allowed).validate(&module) {
                    panic!("{model}.{name}: {error:?}");
                }
            }
        }
        assert!(seen.len() > 100);
    }
}
