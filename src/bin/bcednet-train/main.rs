//! `bcednet-train`: trains a recipe, and exports the folded model. Nothing else links libtorch.

mod batch;
mod checkpoint;
mod export;
mod fold;
mod forward;
mod grow;
mod head;
#[cfg(target_arch = "x86_64")]
mod integer;
mod loss;
mod network;
mod optimiser;
mod recipe;
mod replay;
mod score;
#[cfg(test)]
mod tests;
mod trainer;
mod tuning;

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use tch::{Device, Kind};

use crate::recipe::Recipe;
use crate::trainer::Settings;
use crate::tuning::Tuning;

/// Trains a binary network and exports it. Run the same command again to resume after a kill.
#[derive(Parser)]
#[command(name = "bcednet-train", version)]
struct Args {
    /// A recipe file, or a built-in one: braille, detector, handwriting, paper, reader, reader-wide, segment
    recipe: PathBuf,
    /// Start from these float weights, not from random ones
    #[arg(long, value_name = "CHECKPOINT")]
    from: Option<PathBuf>,
    /// Where to keep the run's state and the model [default: runs/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The renderer's fonts/, words/ and photos/, as `bcednet synth fetch` leaves them
    #[arg(long, value_name = "DIR", default_value = "materials")]
    materials: PathBuf,
    /// The folder under which the recipe's crops and dev set lie
    #[arg(long, value_name = "DIR", default_value = "data")]
    data: PathBuf,
    /// Train on this many images, in place of the recipe's number
    #[arg(long, value_name = "N")]
    images: Option<NonZeroU64>,
    /// Take steps of this many images, in place of the recipe's number
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// Harden over this share of the run, in place of the recipe's
    #[arg(long, value_name = "SHARE")]
    hardening: Option<f64>,
    /// Train at this rate, in place of the recipe's
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// Squeeze what is left of the schedule into this time
    #[arg(long, value_parser = minutes)]
    minutes: Option<Duration>,
    /// How often to save the state and report dev scores
    #[arg(long, value_name = "MINUTES", value_parser = minutes, default_value = "2")]
    every: Duration,
    /// Multiply the width of the recipe's blocks
    #[arg(long, value_name = "FACTOR")]
    width: Option<f64>,
    /// auto takes CUDA where there is one
    #[arg(long, value_enum, default_value = "auto")]
    device: Processor,
    /// auto takes 16-bit integer kernels where it can, else bf16 on CUDA or a CPU that has it, else f32
    #[arg(long, value_enum, default_value = "auto")]
    precision: Precision,
    /// While rendering lags, show earlier batches again from this much memory. Runs then differ from each other
    #[arg(long, value_name = "GIGABYTES", default_value_t = 0)]
    replay: usize,
    /// CPU threads [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Processor {
    Auto,
    Cpu,
    Cuda,
}

#[derive(Clone, Copy, ValueEnum)]
enum Precision {
    Auto,
    F32,
    Bf16,
}

fn minutes(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(60.0 * text.parse::<f64>()?)?)
}

fn cpu_has_bf16() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx512bf16"),
        _ => false,
    }
}

fn run(args: Args) -> Result<()> {
    let mut recipe = args.tuning.apply(Recipe::open(&args.recipe)?, args.from.as_deref())?;
    recipe.schedule.images = args.images.map_or(recipe.schedule.images, u64::from);
    recipe.schedule.batch = args.batch.unwrap_or(recipe.schedule.batch);
    recipe.schedule.hardening = args.hardening.unwrap_or(recipe.schedule.hardening);
    recipe.schedule.learning_rate = args.learning_rate.unwrap_or(recipe.schedule.learning_rate);
    if let Some(factor) = args.width {
        recipe.scale_width(factor)?;
    }
    let recipe = recipe.checked()?;
    let device = if args.device == Processor::Cpu { Device::Cpu } else { Device::cuda_if_available() };
    ensure!(args.device != Processor::Cuda || device.is_cuda(), "libtorch finds no CUDA device");
    let kind = match args.precision {
        Precision::Auto if device.is_cuda() || cpu_has_bf16() => Kind::BFloat16,
        Precision::Auto | Precision::F32 => Kind::Float,
        Precision::Bf16 => Kind::BFloat16,
    };
    rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build_global()?;
    let settings = Settings {
        out: args.out.unwrap_or_else(|| ["runs", &recipe.name].iter().collect()),
        materials: args.materials,
        data: args.data,
        from: args.from,
        device,
        kind,
        integer_kernels: matches!(args.precision, Precision::Auto),
        threads: rayon::current_num_threads(),
        replay_bytes: args.replay.saturating_mul(1 << 30),
        budget: args.minutes,
        interval: args.every,
    };
    trainer::train(&recipe, &settings)
}

fn main() -> ExitCode {
    // A step frees tens of megabytes that the next one needs, and glibc would hand them back each time.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (option, bytes) in [(libc::M_TOP_PAD, 256 << 20), (libc::M_MMAP_THRESHOLD, 32 << 20)] {
        // SAFETY: no other thread is running yet.
        unsafe { libc::mallopt(option, bytes) };
    }
    match run(Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("bcednet-train: {error:#}");
            ExitCode::FAILURE
        }
    }
}
