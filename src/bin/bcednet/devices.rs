//! `bcednet devices`.

use std::time::Instant;

use anyhow::{Result, ensure};
use bcednet::geometry::Size;
use bcednet::model::Model;
use bcednet::{Device, Engine, Extras, Options, Output, Simd, reference};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use crate::Common;
use crate::report::{say, table};

#[derive(clap::Args)]
pub struct Args {
    /// Run each model on each device, or on --device alone, and compare the results with the plain equations
    #[arg(long)]
    check: bool,
}

#[derive(Serialize)]
struct DeviceRow {
    /// What to pass to `--device`.
    device: String,
    name: String,
    kind: &'static str,
    backend: String,
    driver: String,
    auto: bool,
}

/// One model on one device.
#[derive(Serialize)]
struct Check {
    device: String,
    model: String,
    pass: bool,
    compile_ms: Option<f64>,
    error: Option<String>,
}

/// A model, with pictures of noise and what the reference makes of them.
struct Case {
    model: Model,
    pictures: Vec<i8>,
    expected: Output,
}

impl Case {
    /// Every embedded model takes it, and the reference is slow on more.
    const SIZE: Size = Size { height: 32, width: 32 };

    fn new(name: &str) -> Result<Self> {
        let (model, mut rng) = (Model::named(name)?, Xoshiro256PlusPlus::seed_from_u64(0));
        let pictures = Vec::from_iter((0..2 * Self::SIZE.area()).map(|_| rng.random()));
        Ok(Self { expected: reference::run(&model, &pictures, Self::SIZE)?, model, pictures })
    }

    fn check(&self, engine: &Engine, compile_ms: &mut Option<f64>) -> Result<()> {
        let start = Instant::now();
        let network = engine.load(self.model.clone())?;
        *compile_ms = Some(1e3 * start.elapsed().as_secs_f64());
        let found = network.run(&self.pictures, Self::SIZE, Extras { logits: true, ..Extras::default() })?;
        ensure!(found == self.expected, "the results differ from the reference's");
        Ok(())
    }
}

fn check(devices: Vec<Device>, common: &Common) -> Result<()> {
    let cases = Model::NAMES.into_iter().map(Case::new).collect::<Result<Vec<_>>>()?;
    let mut failures = 0;
    for device in devices {
        let engine = match Engine::new(Options { device, ..common.options() }) {
            Ok(engine) => engine,
            Err(error) => {
                eprintln!("bcednet: {error}");
                failures += 1;
                continue;
            }
        };
        for case in &cases {
            let (device, model, mut compile_ms) = (engine.name(), case.model.name().to_owned(), None);
            let error = case.check(&engine, &mut compile_ms).err().map(|error| error.to_string());
            failures += usize::from(error.is_some());
            let time = compile_ms.map_or(String::new(), |ms| format!("compiled in {ms:.0} ms"));
            let line = match &error {
                None => format!("pass  {model:11}  {time:20}  {device}"),
                Some(error) => format!("fail  {model:11}  {time:20}  {device}: {error}"),
            };
            let check = Check { device, model, pass: error.is_none(), compile_ms, error };
            say(if common.json { serde_json::to_string(&check)? } else { line })?;
        }
    }
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let mut entries = Vec::new();
    for (index, adapter) in bcednet::adapters().iter().enumerate() {
        let (info, is_hardware) = (adapter.get_info(), bcednet::is_hardware(adapter));
        entries.push(DeviceRow {
            device: index.to_string(),
            name: info.name,
            kind: if is_hardware { "gpu" } else { "software" },
            backend: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info),
            auto: is_hardware,
        });
    }
    for name in Simd::available().into_iter().map(Simd::name) {
        let (backend, driver) = Default::default();
        entries.push(DeviceRow {
            device: name.into(),
            name: format!("cpu ({name})"),
            kind: "cpu",
            backend,
            driver,
            auto: true,
        });
    }
    if args.check {
        let all = entries.iter().map(|entry| entry.device.as_str().into()).collect();
        return check(if common.device == Device::Auto { all } else { vec![common.device.clone()] }, common);
    }
    entries.iter_mut().filter(|entry| entry.auto).skip(1).for_each(|entry| entry.auto = false);
    if common.json {
        return entries.iter().try_for_each(|entry| say(serde_json::to_string(entry)?));
    }
    let row = |DeviceRow { device, name, kind, backend, driver, auto }| {
        vec![if auto { "* auto" } else { "" }.into(), device, kind.into(), name, backend, driver]
    };
    let header = ["", "--device", "kind", "name", "API", "driver"].map(String::from).to_vec();
    table(&Vec::from_iter([header].into_iter().chain(entries.into_iter().map(row))), 6)
}
