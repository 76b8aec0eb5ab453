//! The `bcednet` command.

mod bench;
mod braille;
mod devices;
mod eval;
mod fetch;
mod figure;
mod frames;
mod inputs;
mod inspect;
mod lettering;
mod mail;
mod mark;
mod out;
mod overlay;
mod read;
mod report;
mod searchable;
mod segment;
mod shaders;
mod synth;
mod write;

use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use bcednet::{Device, Engine, Options};
use clap::{CommandFactory, Parser, Subcommand};

/// Reads text in photographs with binary neural networks.
#[derive(Parser)]
#[command(name = "bcednet", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Find and read the text in photographs, scans and screenshots, or read crops
    Read(read::Args),
    /// Label every pixel of a word crop with its letter (B-CEDNet), and spell the word
    Segment(segment::Args),
    /// Read Braille on pages and signs, as cells and as print text
    Braille(braille::Args),
    /// Read the destination postcode on envelopes and parcel labels, or say why a person should
    Mail(mail::Args),
    /// Time a network block by block
    Bench(bench::Args),
    /// List adapters and CPU kernels, and mark the one that `auto` prefers
    Devices(devices::Args),
    /// Write the embedded models' shaders, for every kind of adapter
    Shaders(shaders::Args),
    /// Show a model's blocks, work, size, alphabet and provenance
    Inspect(inspect::Args),
    /// Score a labelled folder
    Eval(eval::Args),
    /// Render labelled samples
    Synth(synth::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
struct Common {
    /// auto, gpu, cpu, or an index or name from `devices`. auto starts on the CPU, and adds a hardware GPU to a long job
    #[arg(long, global = true, default_value = "auto")]
    device: Device,
    /// CPU threads [default: all]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    json: bool,
}

impl Common {
    fn options(&self) -> Options {
        Options {
            device: self.device.clone(),
            threads: self.threads.map_or(0, usize::from),
            ..Options::default()
        }
    }

    fn engine(&self) -> bcednet::Result<Engine> {
        Engine::new(self.options())
    }
}

/// Some inputs failed, and have been reported.
#[derive(Debug, thiserror::Error)]
#[error("some inputs failed")]
struct Reported;

/// The command line asks for something that cannot be done.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

fn main() -> ExitCode {
    // Without a desktop, Mesa's layer that orders adapters prints an error. The engine orders them itself.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("bcednet=warn"))
        .format(|line, record| writeln!(line, "bcednet: {}", record.args()))
        .init();
    bcednet::picture::silence_decoder_panics();
    let Cli { command, common } = Cli::parse();
    let result = match command {
        Command::Read(args) => read::run(args, &common),
        Command::Segment(args) => segment::run(args, &common),
        Command::Braille(args) => braille::run(args, &common),
        Command::Mail(args) => mail::run(args, &common),
        Command::Bench(args) => bench::run(&args, &common),
        Command::Devices(args) => devices::run(&args, &common),
        Command::Shaders(args) => shaders::run(&args, &common),
        Command::Inspect(args) => inspect::run(&args, &common),
        Command::Eval(args) => eval::run(args, &common),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bcednet", &mut script);
            std::io::stdout().write_all(&script).map_err(Into::into)
        }
        Command::Synth(args) => synth::run(args, &common),
    };
    let status = status(result);
    if bcednet::is_trying_a_gpu() {
        unsafe extern "C" {
            safe fn _exit(status: std::ffi::c_int) -> !;
        }
        // A driver's exit handlers would wait for its compiler, or free what that is using.
        let _ = std::io::stdout().flush();
        _exit(status.into());
    }
    status.into()
}

/// Whether whatever reads the output has stopped.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// Reports an error, and gives the exit status.
fn status(result: anyhow::Result<()>) -> u8 {
    let Err(error) = result else { return 0 };
    if is_broken_pipe(&error) {
        return 0;
    }
    if !error.is::<Reported>() {
        eprintln!("bcednet: {error:#}");
    }
    if error.is::<Usage>() { 2 } else { 1 }
}
