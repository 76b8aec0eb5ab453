//! `bcednet inspect`, and the sizes of a model's stages that `bench` shows too.

use std::path::PathBuf;

use anyhow::Result;
use bcednet::model::{Layer, Model, Node, Yield};
use serde::Serialize;
use serde_json::json;

use crate::Common;
use crate::report::{say, table};

#[derive(clap::Args)]
pub struct Args {
    /// An embedded model (detector, reader, handwriting, braille, segment, paper) or a file
    #[arg(value_name = "NAME|FILE")]
    model: PathBuf,
}

/// A block, or the LSTM with the layers around it. Sizes are for one image.
#[derive(Serialize)]
pub struct Stage {
    pub name: String,
    steps: String,
    output: String,
    pub macs: u64,
    pub weights: usize,
    pub weight_bytes: usize,
    pub output_bytes: usize,
}

fn block((node, layer): (&Node, &Layer)) -> Stage {
    let block = &node.block;
    let mut steps = Vec::from_iter(block.unpool.iter().map(|source| format!("unpool by {source}")));
    steps.push(format!("{:?} {1}×{1}", block.conv, block.kernel).to_lowercase());
    steps.extend((block.stride > 1).then(|| format!("stride {}", block.stride)));
    steps.extend(block.pool.map(|pool| format!("pool {}", pool.cell())));
    steps.extend(
        block
            .shortcuts
            .iter()
            .map(|shortcut| format!("+ {}{}", shortcut.from, if shortcut.halve { "/2" } else { "" })),
    );
    let bits = match node.yields {
        Yield::Bits => 1,
        Yield::Values => 16,
        Yield::Scores => 32,
    };
    Stage {
        name: block.name.clone(),
        steps: steps.join(", "),
        output: node.output.to_string(),
        macs: node.macs(),
        weights: node.weights(),
        weight_bytes: layer.bytes(),
        output_bytes: node.output.elements() * bits / 8,
    }
}

pub fn stages(model: &Model) -> Vec<Stage> {
    let head = model.lstm_weights().zip(model.graph().lstm()).map(|(head, lstm)| {
        let (columns, classes) = (model.graph().output().size.width, model.outputs());
        let weights: usize = head.layers().iter().map(|layer| layer.weights.len()).sum();
        Stage {
            name: "lstm".into(),
            steps: format!("project to {}, 2 × {} units, classify", lstm.features, lstm.hidden),
            output: format!("{columns}×{classes}"),
            macs: (weights * columns) as u64,
            weights,
            weight_bytes: weights + head.layers().iter().map(|layer| 8 * layer.outputs()).sum::<usize>(),
            output_bytes: 2 * columns * classes,
        }
    });
    model.blocks().map(block).chain(head).collect()
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let model = Model::named_or_open(&args.model)?;
    let (stages, bytes, input, provenance) =
        (stages(&model), model.to_bytes().len(), model.graph().input(), &model.provenance);
    let macs: u64 = stages.iter().map(|stage| stage.macs).sum();
    let weights: usize = stages.iter().map(|stage| stage.weights).sum();
    if common.json {
        return say(json!({
            "name": model.name(), "head": model.head(), "preprocessing": model.preprocessing(), "input": input,
            "alphabet": model.alphabet(), "macs": macs, "weights": weights,
            "bytes": bytes, "provenance": provenance, "blocks": stages,
        }));
    }
    let (name, gigamacs) = (model.name(), macs as f64 / 1e9);
    say(format!("{name}: {weights} weights, {gigamacs:.3} GMAC on {input}, {bytes} bytes as a file\n"))?;
    let row = |Stage { name, steps, output, macs, weights, weight_bytes, .. }| {
        vec![
            name,
            steps,
            output,
            format!("{:.3}", macs as f64 / 1e9),
            weights.to_string(),
            weight_bytes.to_string(),
        ]
    };
    let header = ["block", "steps", "output", "GMAC", "weights", "bytes"].map(String::from).to_vec();
    table(&Vec::from_iter([header].into_iter().chain(stages.into_iter().map(row))), 2)?;
    for (key, value) in [
        ("\nhead", json!(model.head())),
        ("preprocessing", json!(model.preprocessing())),
        ("alphabet", json!(model.alphabet())),
    ] {
        value
            .as_str()
            .filter(|text| !text.is_empty())
            .map_or(Ok(()), |text| say(format!("{key}: {text}")))?;
    }
    say(match provenance.images {
        0 => "not trained: the weights are seeded random numbers".into(),
        images => format!("trained on {images} images"),
    })?;
    let plain = |text: &str| text.replace(char::is_control, " ");
    provenance.notes.iter().try_for_each(|(key, note)| say(format!("{}: {}", plain(key), plain(note))))
}
