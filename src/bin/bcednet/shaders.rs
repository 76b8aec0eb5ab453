//! `bcednet shaders`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use bcednet::Kernel;
use bcednet::model::Model;

use crate::Common;
use crate::report::say;
use crate::write::{create_folder, replace};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write the .wgsl files in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

/// A shader that several blocks share is written once, under the first one's name.
pub fn run(Args { out }: &Args, common: &Common) -> Result<()> {
    create_folder(out)?;
    let mut seen = HashSet::new();
    let models = Model::NAMES.map(|name| (name, Kernel::Xnor, "")).into_iter();
    for (model, kernel, suffix) in models.chain([("paper", Kernel::Float, "-float")]) {
        for (name, source) in bcednet::shaders(&Model::named(model)?, kernel) {
            if seen.insert(source.clone()) {
                let path = out.join(format!("{model}{suffix}.{name}.wgsl"));
                replace(&path, source)?;
            }
        }
    }
    let count = seen.len();
    say(if common.json {
        serde_json::json!({ "shaders": count }).to_string()
    } else {
        format!("{count} shaders")
    })
}
