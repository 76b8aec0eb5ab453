//! The random choices for one sample.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use rand::distr::Distribution;
use rand::distr::uniform::SampleRange;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub(super) struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// For sample number `index` of the series `seed`.
    pub fn new(seed: u64, index: u64) -> Self {
        let series = Xoshiro256PlusPlus::seed_from_u64(seed).random::<u64>();
        Self(Xoshiro256PlusPlus::seed_from_u64(series ^ index))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    pub fn range(&mut self, range: impl SampleRange<f32>) -> f32 {
        self.0.random_range(range)
    }

    /// Between two sizes, with each doubling as likely as the next.
    pub fn log_uniform(&mut self, least: f32, most: f32) -> f32 {
        self.range(least.ln()..most.ln()).exp()
    }

    /// Bell-shaped about 0, and never beyond three deviations.
    pub fn bell(&mut self, deviation: f32) -> f32 {
        let [a, b, c, _] = self.0.random::<u32>().to_le_bytes().map(i32::from);
        ((a + b + c) as f32 - 382.5) * (deviation / 127.5)
    }

    /// [`bell`](Self::bell) with this probability, and otherwise 0.
    pub fn sometimes(&mut self, probability: f64, deviation: f32) -> f32 {
        if self.chance(probability) { self.bell(deviation) } else { 0.0 }
    }

    /// How a sign or a camera is turned, in radians.
    pub fn orientation(&mut self) -> f32 {
        let quarters = if self.chance(0.16) { 1 + self.below(3) } else { 0 };
        let lean =
            if self.chance(0.15) { self.range(-FRAC_PI_4..FRAC_PI_4) } else { self.sometimes(0.6, 0.04) };
        quarters as f32 * FRAC_PI_2 + lean
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// One of the choices, each as often as its weight says.
    pub fn weighted<T: Copy>(&mut self, choices: &[(T, usize)]) -> T {
        let mut roll = self.below(choices.iter().map(|(_, weight)| weight).sum());
        let mut rest = choices
            .iter()
            .skip_while(|(_, weight)| roll.checked_sub(*weight).map(|left| roll = left).is_some());
        rest.next().expect("the roll is below the total").0
    }

    pub fn character(&mut self, characters: &str) -> char {
        characters.chars().nth(self.below(characters.chars().count())).expect("a place within the text")
    }

    pub fn sample<T>(&mut self, distribution: impl Distribution<T>) -> T {
        self.0.sample(distribution)
    }
}
