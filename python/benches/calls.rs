//! Times the Rust calls that `benches/binding.py` sets beside Python's, in turn with those.
//!
//! Its arguments are the threads, a crop and the pages. For each line `JOB REPEATS` that it reads, it prints the seconds.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use bcednet::{Device, Engine, Options, PhotoReader, picture, stream};

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo adds `--bench`.
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    let [threads, crop, paths @ ..] = &arguments[..] else {
        eprintln!("this is a part of `benches/run binding`");
        return Ok(());
    };
    let engine =
        Engine::new(Options { device: Device::Cpu, threads: threads.parse()?, ..Options::default() })?;
    let (task, crop) = (PhotoReader::new(&engine)?, picture::open(crop)?);
    let paths = Vec::from_iter(paths.iter().map(PathBuf::from));
    let pages = paths.iter().map(picture::open).collect::<bcednet::Result<Vec<_>>>()?;
    let run = |job: &str| match job {
        "crop" => task.reader().read_crop(&crop).map(drop),
        "arrays" => task.read_all(&pages).map(drop),
        _ => stream::run(
            &engine,
            engine.photographs(),
            paths.clone().into_iter().map(Ok),
            |page| task.prepare(&page),
            |pages| task.run(pages),
            |batch| batch.into_iter().try_for_each(|(_, reading)| reading.map(drop)),
        ),
    };
    for line in std::io::stdin().lines() {
        let line = line?;
        let (job, repeats) = line.split_once(' ').ok_or("a line is JOB REPEATS")?;
        let start = Instant::now();
        (0..repeats.parse::<usize>()?).try_for_each(|_| run(job))?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
