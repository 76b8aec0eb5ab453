//! `bcednet bench`: the paper's Figure 3, on this machine.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bcednet::model::Model;
use bcednet::{Device, Engine, Extras, Kernel, Options, Tile};
use clap::ValueEnum;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use crate::figure::{self, Panel};
use crate::inspect::{self, Stage};
use crate::report::{say, table};
use crate::write::{create_folder, replace};
use crate::{Common, Usage};

#[derive(clap::Args)]
pub struct Args {
    /// An embedded model or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "paper")]
    model: PathBuf,
    /// Images in a batch
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// float is the paper's baseline: the same network as ±1 in f32
    #[arg(long, value_enum, default_value = "xnor")]
    kernel: Arithmetic,
    /// Timed batches, after one to warm up [default: as many as fit in two seconds]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    runs: Option<u16>,
    /// A GPU tile, as --sweep names them
    #[arg(long, value_parser = tile)]
    tile: Option<Tile>,
    /// Time the default GPU tiles, and then each tile alone
    #[arg(long, conflicts_with = "tile")]
    sweep: bool,
    /// Time both kernels, and write the paper's Figure 3 here, as figure3.svg and figure3.json
    #[arg(long, value_name = "DIR", conflicts_with_all = ["sweep", "kernel"])]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Arithmetic {
    Xnor,
    Float,
}

fn tile(name: &str) -> Result<Tile> {
    let found = Tile::ALL.into_iter().find(|tile| tile.to_string() == name);
    found.with_context(|| format!("the tiles are {}", Tile::ALL.map(|tile| tile.to_string()).join(", ")))
}

#[derive(Serialize)]
struct Timed {
    #[serde(flatten)]
    stage: Stage,
    ms: f64,
}

/// Times are in milliseconds an image.
#[derive(Serialize)]
struct Measurement {
    version: &'static str,
    device: String,
    backend: String,
    driver: String,
    threads: usize,
    tile: String,
    model: String,
    trained: bool,
    batch: u16,
    kernel: Arithmetic,
    clock: &'static str,
    runs: usize,
    ms_per_image: f64,
    fastest_ms: f64,
    slowest_ms: f64,
    /// What a profiled batch spent outside its blocks: upload, submission and read-back.
    transfer_ms: f64,
    activation_bytes: usize,
    blocks: Vec<Timed>,
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
}

fn measure(args: &Args, kernel: Arithmetic, options: Options, model: Model) -> Result<Measurement> {
    let chosen = match kernel {
        Arithmetic::Xnor => Kernel::Xnor,
        Arithmetic::Float => Kernel::Float,
    };
    let engine = Engine::new(Options { kernel: chosen, ..options })?;
    let adapter = engine.adapter();
    let (stages, input) = (inspect::stages(&model), model.graph().input());
    let network = engine.load(model)?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let pictures: Vec<i8> =
        (0..usize::from(args.batch) * input.area()).map(|_| rng.random_range(-55..=55)).collect();
    let per_image = |time: Duration| 1e3 * time.as_secs_f64() / f64::from(args.batch);
    let run = |profile| -> Result<_> {
        let start = Instant::now();
        let output = network.run(&pictures, input, Extras { profile, ..Extras::default() })?;
        Ok((per_image(start.elapsed()), output.profile))
    };
    run(false)?;
    let (mut times, start) = (Vec::new(), Instant::now());
    while args
        .runs
        .map_or(times.is_empty() || start.elapsed().as_secs() < 2, |runs| times.len() < runs.into())
    {
        times.push(run(false)?.0);
    }
    let profiled = (0..times.len().div_ceil(3)).map(|_| {
        let (time, profile) = run(true)?;
        Ok((time, profile.context("the back end gave no profile")?))
    });
    let profiled = profiled.collect::<Result<Vec<_>>>()?;
    let timed = |(at, stage)| Timed {
        stage,
        ms: median(profiled.iter().map(|(_, profile)| per_image(profile.stages[at])).collect()),
    };
    let outside = profiled.iter().map(|(time, profile)| time - per_image(profile.stages.iter().sum()));
    Ok(Measurement {
        version: env!("CARGO_PKG_VERSION"),
        device: engine.name(),
        backend: adapter.as_ref().map_or("cpu".into(), |info| info.backend.to_string()),
        driver: adapter.map_or(String::new(), |info| format!("{} {}", info.driver, info.driver_info)),
        threads: engine.threads().current_num_threads(),
        tile: network.variant(),
        model: network.model().name().into(),
        trained: network.model().provenance.images > 0,
        batch: args.batch,
        kernel,
        clock: if profiled.iter().all(|(_, profile)| profile.timestamps) { "timestamp" } else { "wall" },
        runs: times.len(),
        fastest_ms: times.iter().copied().fold(f64::MAX, f64::min),
        slowest_ms: times.iter().copied().fold(0.0, f64::max),
        ms_per_image: median(times),
        transfer_ms: median(outside.collect()).max(0.0),
        activation_bytes: network.activation_bytes(),
        blocks: stages.into_iter().enumerate().map(timed).collect(),
    })
}

impl Measurement {
    fn total(&self, of: fn(&Stage) -> f64) -> f64 {
        self.blocks.iter().map(|block| of(&block.stage)).sum()
    }

    fn summary(&self) -> String {
        let Self { ms_per_image: ms, fastest_ms, slowest_ms, runs, tile, .. } = self;
        let rate = self.total(|stage| stage.macs as f64) / ms / 1e6;
        format!(
            "{ms:.3} ms an image, {rate:.0} GMAC/s with {tile} (median of {runs} runs, {fastest_ms:.3} to {slowest_ms:.3})"
        )
    }

    fn print(&self) -> Result<()> {
        let Self { model, device, threads, batch, clock, transfer_ms, .. } = self;
        let weights = if self.trained { "" } else { " (not trained: seeded random weights)" };
        say(format!("{model}{weights} on {device}, {threads} threads, batch {batch}, {clock} clock\n"))?;
        let figures: [fn(&Stage) -> f64; 4] = [
            |stage| stage.macs as f64 / 1e9,
            |stage| stage.weight_bytes as f64 / 1024.0,
            |stage| stage.weights as f64 / 256.0,
            |stage| stage.output_bytes as f64 / 1024.0,
        ];
        let row = |name: &str, ms: f64, [work, sizes @ ..]: [f64; 4]| {
            let times =
                [name.into(), format!("{ms:.3}"), format!("{work:.3}"), format!("{:.0}", 1e3 * work / ms)];
            times.into_iter().chain(sizes.map(|size| format!("{size:.1}"))).collect()
        };
        let header = ["block", "ms", "GMAC", "GMAC/s", "weights KiB", "as f32 KiB", "output KiB"];
        let mut rows = vec![header.map(String::from).to_vec()];
        rows.extend(
            self.blocks.iter().map(|Timed { stage, ms }| row(&stage.name, *ms, figures.map(|of| of(stage)))),
        );
        rows.push(row(
            "all",
            self.blocks.iter().map(|block| block.ms).sum(),
            figures.map(|of| self.total(of)),
        ));
        table(&rows, 1)?;
        say(format!("\n{}", self.summary()))?;
        say(format!(
            "{transfer_ms:.3} ms of it is transfer; an image in flight has {} KiB of activations",
            self.activation_bytes >> 10
        ))
    }
}

fn write_figure(folder: &Path, xnor: &Measurement, float: &Measurement) -> Result<()> {
    let times = float.blocks.iter().zip(&xnor.blocks).map(|(float, xnor)| [float.ms, xnor.ms]);
    let sizes = xnor
        .blocks
        .iter()
        .map(|Timed { stage, .. }| [stage.weights as f64 / 256.0, stage.weight_bytes as f64 / 1024.0]);
    let panels = [
        Panel { title: "Time an image (ms)", blocks: times.collect() },
        Panel { title: "Weights (KiB)", blocks: sizes.collect() },
    ];
    let svg = figure::draw(&format!("{} on {}, batch {}", xnor.model, xnor.device, xnor.batch), panels);
    let json = serde_json::json!({ "xnor": xnor, "float": float });
    replace(&folder.join("figure3.svg"), svg)?;
    replace(&folder.join("figure3.json"), format!("{json:#}\n"))
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let model = Model::named_or_open(&args.model)?;
    // A benchmark does not wait for `auto` to hand over.
    let device = match &common.device {
        Device::Auto if bcednet::adapters().first().is_some_and(bcednet::is_hardware) => Device::Gpu,
        Device::Auto => Device::Cpu,
        device => device.clone(),
    };
    let options = Options { device, batch: args.batch.into(), ..common.options() };
    let tiles =
        if args.sweep || args.tile.is_some() { Some(Engine::new(options.clone())?.tiles()) } else { None };
    ensure!(tiles != Some(Vec::new()), Usage("tiles are a GPU's: add --device gpu".into()));
    args.out.iter().try_for_each(|folder| create_folder(folder))?;
    let swept = tiles.filter(|_| args.sweep).into_iter().flatten().map(Some);
    for tile in std::iter::once(args.tile).chain(swept) {
        let measure = |kernel| measure(args, kernel, Options { tile, ..options.clone() }, model.clone());
        let measurement = measure(args.kernel)?;
        match (common.json, args.sweep) {
            (true, _) => say(serde_json::to_string(&measurement)?)?,
            (false, true) => say(measurement.summary())?,
            (false, false) => measurement.print()?,
        }
        if let Some(folder) = &args.out {
            write_figure(folder, &measurement, &measure(Arithmetic::Float)?)?;
        }
    }
    Ok(())
}
