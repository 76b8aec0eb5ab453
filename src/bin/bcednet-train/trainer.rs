//! One training run: start or resume, step until the schedule or the time is spent, export.

use std::path::PathBuf;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::batch::{Batch, Feed};
use crate::checkpoint::{self, Checkpoint, Progress};
use crate::export::export;
use crate::forward::forward;
use crate::network::{Float, Network, Statistics};
use crate::optimiser::Optimiser;
use crate::recipe::Recipe;
use crate::replay::Replay;
use crate::score::{DevSet, run_float};
use crate::{grow, loss};

const STATISTICS_MOMENTUM: f64 = 0.05;
/// The model's batch-norm statistics are the mean of this many shards', in f32.
const SETTLING_SHARDS: u64 = 60;

/// What a run needs besides its recipe. None of it changes what is learnt, but for the budget and the replay.
pub struct Settings {
    pub out: PathBuf,
    pub materials: PathBuf,
    pub data: PathBuf,
    pub from: Option<PathBuf>,
    pub device: Device,
    pub kind: Kind,
    /// Whether a fully binary network's blocks are trained by this crate's kernels, where they can run.
    pub integer_kernels: bool,
    pub threads: usize,
    /// Memory for batches that are shown again while the renderer lags.
    pub replay_bytes: usize,
    /// The rest of the schedule is squeezed into this time if need be.
    pub budget: Option<Duration>,
    /// How often to report and to save the state.
    pub interval: Duration,
}

struct Trainer<'a> {
    recipe: &'a Recipe,
    settings: &'a Settings,
    network: Network,
    optimiser: Optimiser,
    progress: Progress,
}

/// Trains, and writes the model and its float weights into `settings.out`.
pub fn train(recipe: &Recipe, settings: &Settings) -> Result<()> {
    std::fs::create_dir_all(&settings.out).with_context(|| settings.out.display().to_string())?;
    let lock = std::fs::File::create(settings.out.join(".lock"))?;
    lock.try_lock().with_context(|| format!("{}: another run is using it", settings.out.display()))?;
    let mut trainer = Trainer::start(recipe, settings)?;
    let feed = Feed::new(recipe, &settings.materials, &settings.data)?;
    let dev = recipe
        .data
        .dev
        .iter()
        .map(|folder| DevSet::open(&settings.data.join(folder), recipe.graph.output().size));
    let dev = dev.collect::<Result<Vec<_>>>()?;
    let macs: u64 = recipe.graph.nodes().iter().map(|node| node.macs()).sum();
    eprintln!(
        "training {} ({:.3} GMAC) on {:?} in {:?}",
        recipe.name,
        macs as f64 / 1e9,
        settings.device,
        settings.kind
    );
    eprintln!("data: {}", feed.description);
    trainer.run(&feed, &dev)?;
    let path = |kind: &str| settings.out.join(format!("{}{kind}.safetensors", recipe.name));
    checkpoint::save(&path("-float"), recipe, trainer.progress, trainer.weights(), Kind::BFloat16)?;
    let model = export(&trainer.network, recipe, &feed, &dev, trainer.progress.images)?;
    checkpoint::replace(&path(""), &model.to_bytes())?;
    println!("{}", path("").display());
    Ok(())
}

impl<'a> Trainer<'a> {
    fn start(recipe: &'a Recipe, settings: &'a Settings) -> Result<Self> {
        let network =
            Network::new(&recipe.architecture(), &recipe.loss.sides, recipe.data.seed, settings.device);
        let optimiser = Optimiser::new(&network, settings.kind);
        let mut trainer = Self { recipe, settings, network, optimiser, progress: Progress::default() };
        let state = trainer.state_path();
        if state.exists() {
            trainer.resume().with_context(|| state.display().to_string())?;
            eprintln!("resuming {} at {:.1}%", state.display(), 100.0 * trainer.progress.share);
        } else if let Some(from) = &settings.from {
            let load = || {
                let checkpoint = Checkpoint::open(from)?;
                ensure!(
                    recipe.alphabet.to_string().starts_with(&checkpoint.header.recipe.alphabet.to_string()),
                    "the recipe's alphabet must start with the checkpoint's"
                );
                grow::start_from(&checkpoint, &trainer.network)?;
                Ok(checkpoint.header.progress.images)
            };
            trainer.progress.images = load().with_context(|| from.display().to_string())?;
        }
        Ok(trainer)
    }

    fn resume(&mut self) -> Result<()> {
        let checkpoint = Checkpoint::open(&self.state_path())?;
        ensure!(checkpoint.header.recipe == *self.recipe, "it is from another recipe: choose another --out");
        for (name, tensor) in self.weights().chain(&self.optimiser.moments) {
            tensor.detach().f_copy_(&checkpoint.tensor(name)?)?;
        }
        self.progress = checkpoint.header.progress;
        Ok(())
    }

    fn state_path(&self) -> PathBuf {
        self.settings.out.join("state.safetensors")
    }

    fn weights(&self) -> impl Iterator<Item = (&String, &Tensor)> {
        self.network.parameters.iter().chain(&self.network.statistics)
    }

    fn run(&mut self, feed: &Feed, dev: &[DevSet]) -> Result<()> {
        let (schedule, settings) = (&self.recipe.schedule, self.settings);
        let threads = (settings.threads / schedule.shards).max(1) as i32;
        tch::set_num_threads(threads);
        let shard_pool = rayon::ThreadPoolBuilder::new()
            .num_threads(schedule.shards.min(settings.threads))
            .start_handler(move |_| tch::set_num_threads(threads))
            .build()?;
        let (first, architecture) = (self.progress.images, self.recipe.architecture());
        std::thread::scope(|scope| {
            let (sender, rendered) = sync_channel(2);
            let mut batches = Replay::new(rendered, settings.replay_bytes);
            let firsts = (first..).step_by(schedule.batch);
            let shards = |first: u64| {
                let shard = |index| feed.batch(first + (index * schedule.shard_size()) as u64);
                (0..schedule.shards).into_par_iter().map(shard).collect()
            };
            scope.spawn(move || firsts.map(shards).try_for_each(|batch| sender.send(batch)));

            let (started, share_at_start) = (Instant::now(), self.progress.share);
            let (mut reported, mut recent) = (started, Vec::new());
            while self.progress.share < 1.0 {
                let was_frozen = self.has_frozen_norms();
                recent.push(self.step(batches.next()?, &shard_pool));
                let by_images = self.progress.share + schedule.batch as f64 / schedule.images as f64 + 1e-12;
                let spent = settings.budget.map_or(0.0, |budget| started.elapsed().div_duration_f64(budget));
                self.progress.share = by_images.max(share_at_start + spent * (1.0 - share_at_start)).min(1.0);
                if self.has_frozen_norms() && !was_frozen {
                    self.settle_norms(feed);
                }
                if reported.elapsed() >= settings.interval || self.progress.share == 1.0 {
                    let loss = Tensor::stack(&recent, 0).mean(None).double_value(&[]);
                    let rate = (recent.len() * schedule.batch) as f64 / reported.elapsed().as_secs_f64();
                    ensure!(loss.is_finite(), "training diverged: lower schedule.learning_rate");
                    let state = self.weights().chain(&self.optimiser.moments);
                    checkpoint::save(&self.state_path(), self.recipe, self.progress, state, Kind::Float)?;
                    let Progress { share, images, .. } = self.progress;
                    let replayed = match batches.repeats * schedule.batch as u64 {
                        0 => String::new(),
                        count => format!(" ({count} replayed)"),
                    };
                    eprintln!(
                        "{:5.1}%  {images} images{replayed}, {rate:.0} a second, loss {loss:.4}",
                        100.0 * share
                    );
                    let hardness = schedule.hardness(share);
                    for set in dev.iter().filter(|_| share < 1.0) {
                        let run = |pictures: &[i8], size| run_float(&self.network, hardness, pictures, size);
                        eprintln!("        {}: {}", set.name, set.score(&architecture, run)?);
                    }
                    (reported, recent) = (Instant::now(), Vec::new());
                }
            }
            Ok(())
        })
    }

    fn has_frozen_norms(&self) -> bool {
        self.progress.share >= 1.0 - self.recipe.schedule.frozen_norms
    }

    /// Estimates batch norm's statistics anew.
    fn settle_norms(&self, feed: &Feed) {
        for index in 0..SETTLING_SHARDS {
            let statistics = Statistics::Tracked(1.0 / (index + 1) as f64);
            let float = Float { network: &self.network, statistics, kind: Kind::Float, hardness: 1.0 };
            let shard = feed.batch(self.progress.images + index * self.recipe.schedule.shard_size() as u64);
            tch::no_grad(|| forward(&self.network.graph, &float, &shard.pictures));
        }
    }

    /// Learns from one batch, and returns its loss without the side losses.
    fn step(&mut self, shards: Vec<Batch>, shard_pool: &rayon::ThreadPool) -> Tensor {
        let (schedule, side_weight) = (&self.recipe.schedule, self.recipe.loss.side_weight);
        let (kind, is_frozen) = (self.settings.kind, self.has_frozen_norms());
        let (head, hardness) = (self.recipe.head, schedule.hardness(self.progress.share));
        #[cfg(target_arch = "x86_64")]
        let trunk = (self.settings.integer_kernels && hardness == 1.0)
            .then(|| crate::integer::Trunk::new(&self.network))
            .flatten();
        // Shards take turns, since their kinds of picture come round in turn too.
        let tracked = self.progress.steps as usize % schedule.shards;
        let learn = |(index, (network, shard)): (usize, (Network, Batch))| {
            let statistics = match index {
                _ if is_frozen => Statistics::Running,
                _ if index == tracked => Statistics::Tracked(STATISTICS_MOMENTUM),
                _ => Statistics::Batch,
            };
            let shard = shard.to_device(network.device());
            let mut reported = Tensor::new();
            let mut loss = |outputs: &[Tensor]| {
                let main = loss::main(head, &network, &outputs[outputs.len() - 1], &shard);
                reported = main.detach();
                (main + loss::sides(&network, outputs, &shard) * side_weight) / schedule.shards as f64
            };
            #[cfg(target_arch = "x86_64")]
            if let Some(trunk) = &trunk {
                let gradients = trunk.gradients(&network, statistics, kind, &shard.pictures, loss);
                return (reported, gradients);
            }
            let float = Float { network: &network, statistics, kind, hardness };
            let total = loss(&forward(&network.graph, &float, &shard.pictures));
            let parameters = Vec::from_iter(network.parameters.values());
            (reported, Tensor::run_backward(&[total], &parameters, false, false))
        };
        let shards: Vec<_> = shards.into_iter().map(|shard| (self.network.share(), shard)).collect();
        let (losses, gradients): (Vec<_>, Vec<_>) =
            shard_pool.install(|| shards.into_par_iter().with_max_len(1).enumerate().map(learn).unzip());
        self.progress.steps += 1;
        self.progress.images += schedule.batch as u64;
        let rate = schedule.rate(self.progress.share);
        self.optimiser.step(&self.network, gradients, schedule, rate, self.progress.steps, shard_pool);
        Tensor::stack(&losses, 0).mean(None)
    }
}
