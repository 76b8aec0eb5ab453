mod synth;
mod fetch;
use clap::Parser;
#[derive(Parser)]
enum Cli { Synth(synth::Args) }
fn main() -> anyhow::Result<()> { let Cli::Synth(a) = Cli::parse(); synth::run(a) }
