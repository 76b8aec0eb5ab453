//! Seeded random networks and pictures, for comparing one way of running a network with another.

use bcednet::geometry::Size;
use bcednet::model::{Architecture, Block, Conv, Graph, Head, Lstm, Pool, Preprocessing, Shortcut};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

pub type Rng = Xoshiro256PlusPlus;

/// The same `cases` on every run. A case is a seed, which shrinking cannot simplify.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    *choices.choose(rng).expect("something to choose from")
}

/// A small network with any of the steps that a graph can have, `depth` blocks deep or a few more.
pub fn architecture(depth: usize, rng: &mut Rng) -> Architecture {
    let input =
        Size { height: pick(&[2, 4, 6, 8, 12, 16], rng), width: pick(&[1, 4, 8, 10, 12, 20, 24, 40], rng) };
    let lstm =
        rng.random_bool(0.3).then(|| Lstm { features: pick(&[32, 64], rng), hidden: pick(&[32, 64], rng) });
    let classes = pick(&[2, 5, 27, 32, 33, 70], rng);
    let alphabet = ('!'..).take(classes - 1).collect::<String>().try_into().expect("distinct characters");
    let mut blocks: Vec<Block> = Vec::new();
    loop {
        let mut last = block(blocks.len(), rng);
        if lstm.is_none() {
            (last.conv, last.channels) = (pick(&[Conv::Binary, Conv::Linear], rng), classes);
        }
        let whole =
            |blocks: &[Block]| Graph::new(input, [blocks, std::slice::from_ref(&last)].concat(), lstm);
        match whole(&blocks) {
            Ok(graph) if blocks.len() + 1 >= depth => {
                let head = if lstm.is_some() { Head::Ctc } else { Head::PixelClasses };
                return Architecture {
                    name: "random".into(),
                    head,
                    preprocessing: Preprocessing::Global,
                    alphabet,
                    graph,
                };
            }
            _ => {}
        }
        // A block is kept if the graph could end after it.
        let plain = Block { name: "end".into(), conv: Conv::Binary, kernel: 1, ..block(0, rng) };
        let longer = [&blocks[..], &[block(blocks.len(), rng)]].concat();
        let ended = [&longer[..], &[Block { stride: 1, pool: None, ..plain }]].concat();
        if blocks.len() + 1 < depth && Graph::new(input, ended, None).is_ok() {
            blocks = longer;
        }
    }
}

/// A block for this place in a graph, which may well not fit there.
fn block(place: usize, rng: &mut Rng) -> Block {
    let adapter = place == 0 || rng.random_bool(0.05);
    let mut earlier =
        |chance| (place > 0 && rng.random_bool(chance)).then(|| format!("b{}", rng.random_range(0..place)));
    // Few of these fit, so many are tried.
    let unpool = earlier(0.9);
    let sources = [earlier(0.5), earlier(0.3)];
    Block {
        name: format!("b{place}"),
        conv: if adapter { Conv::Adapter } else { Conv::Binary },
        kernel: pick(if adapter { &[3, 5, 5] } else { &[1, 3, 3] }, rng),
        stride: if adapter { pick(&[1, 1, 2], rng) } else { 1 },
        channels: pick(&[32, 32, 64, 64, 96], rng),
        unpool,
        pool: pick(&[None, None, Some(Pool::Square), Some(Pool::Square), Some(Pool::Rows)], rng),
        shortcuts: sources.into_iter().flatten().map(|from| Shortcut { from, halve: rng.random() }).collect(),
    }
}

/// Noise of every level, with flat runs that make pools tie.
pub fn pictures(pixels: usize, rng: &mut Rng) -> Vec<i8> {
    let mut all = Vec::new();
    while all.len() < pixels {
        all.extend(std::iter::repeat_n(rng.random::<i8>(), if rng.random_bool(0.01) { 100 } else { 1 }));
    }
    all.truncate(pixels);
    all
}
