//! Test-time augmentation of a doubtful word: the crop framed, stretched or coloured another way, and a vote.

use image::GrayImage;

use super::decode::alphanumerics;
use super::reading::Word;
use crate::engine::model::Preprocessing;
use crate::geometry::{Quad, Size};
use crate::picture;

/// A longer line has several words, which would seldom all agree.
const MOST_ASPECT: f32 = 12.0;
/// A reading wins once its confidences add up to this much more than the next one's.
const LEAD: f32 = 0.5;
/// The confidence of a reading that finds no text.
const EMPTY: f32 = 0.1;
/// The network's probabilities are too modest. This power brings them near the dev sets' shares of right words.
const CALIBRATION: f32 = 0.6;

/// A crop, one way up, at the size that the network takes.
#[derive(Clone, Debug)]
pub struct LineImage {
    pub grey: GrayImage,
    /// Where the crop has colours.
    pub hue: Option<GrayImage>,
    /// Where it lies in its picture.
    pub quad: Quad,
}

/// A way to change a line before it is read.
#[derive(Clone, Copy, Debug)]
pub enum Augmentation {
    Identity,
    /// With ink and ground taken for each other.
    Inverted,
    Hue,
    /// Turned by half.
    UpsideDown,
    /// Margins are added across and down, as shares of the height, or cut where those are negative. Then the
    /// width is multiplied by `stretch`.
    Framed {
        across: f32,
        down: f32,
        stretch: f32,
    },
}

/// The augmentations to try, round by round, while the vote is open.
pub const ROUNDS: [&[Augmentation]; 3] = [
    &[Augmentation::Framed { across: 0.0, down: -0.1, stretch: 1.2 }],
    &[Augmentation::Framed { across: 0.2, down: 0.07, stretch: 1.0 }, Augmentation::Hue],
    &[Augmentation::Inverted, Augmentation::Framed { across: 0.0, down: 0.0, stretch: 0.8 }],
];

impl LineImage {
    pub fn is_short(&self) -> bool {
        picture::line_aspect(Size::of(&self.grey)) <= MOST_ASPECT
    }

    /// The network's input, if the image has what this augmentation needs.
    pub fn input(&self, augmentation: Augmentation, preprocessing: Preprocessing) -> Option<Vec<i8>> {
        Some(match augmentation {
            Augmentation::Identity => preprocessing.apply(&self.grey),
            Augmentation::Inverted => {
                preprocessing.apply(&self.grey).into_iter().map(|level| -level).collect()
            }
            Augmentation::UpsideDown => preprocessing.apply(&self.grey).into_iter().rev().collect(),
            Augmentation::Hue => preprocessing.apply(self.hue.as_ref()?),
            Augmentation::Framed { across, down, stretch } => {
                let Size { height, width } = Size::of(&self.grey);
                let [left, top] = [across, down].map(|share| (share * height as f32).round() as i32);
                let nearest =
                    |at: u32, margin: i32, side: usize| (at as i32 - margin).clamp(0, side as i32 - 1);
                let framed = GrayImage::from_fn(
                    (width as i32 + 2 * left) as u32,
                    (height as i32 + 2 * top) as u32,
                    |x, y| self.grey[(nearest(x, left, width) as u32, nearest(y, top, height) as u32)],
                );
                let aspect = picture::line_aspect(Size::of(&self.grey)) * stretch;
                let size = Size { height, width: picture::line_width(aspect, height) };
                preprocessing.apply(&picture::resize(&framed, size))
            }
        })
    }
}

/// The readings of one crop. Those that differ only in case, spaces and punctuation vote together.
#[derive(Debug, Default)]
pub struct Vote {
    ballots: Vec<Ballot>,
}

#[derive(Debug)]
struct Ballot {
    key: String,
    readings: Vec<Vec<Word>>,
    total: f32,
}

fn weight(words: &[Word]) -> f32 {
    words.iter().map(|word| word.confidence).reduce(|a, b| a * b).unwrap_or(EMPTY)
}

impl Vote {
    pub fn add(&mut self, words: Vec<Word>) {
        let key: String = words.iter().flat_map(|word| alphanumerics(&word.text)).collect();
        let ballot = match self.ballots.iter().position(|ballot| ballot.key == key) {
            Some(place) => &mut self.ballots[place],
            None => self.ballots.push_mut(Ballot { key, readings: Vec::new(), total: 0.0 }),
        };
        ballot.total += weight(&words);
        ballot.readings.push(words);
        self.ballots.sort_by(|a, b| b.total.total_cmp(&a.total));
    }

    /// Whether more readings might change the winner.
    pub fn is_open(&self) -> bool {
        let total = |place: usize| self.ballots.get(place).map_or(0.0, |ballot| ballot.total);
        total(0) - total(1) < LEAD
    }

    /// The surest reading of the winning ballot. A word is less sure for each reading that lacks it as printed.
    pub fn winner(self) -> Vec<Word> {
        let readings = || self.ballots.iter().flat_map(|ballot| &ballot.readings);
        let all: f32 = readings().map(|words| weight(words)).sum();
        let winners = self.ballots.iter().take(1).flat_map(|ballot| &ballot.readings);
        let mut words = winners.max_by(|a, b| weight(a).total_cmp(&weight(b))).cloned().unwrap_or_default();
        for word in &mut words {
            let agreeing = readings().filter(|words| words.iter().any(|other| other.text == word.text));
            let share = if all > 0.0 { agreeing.map(|words| weight(words)).sum::<f32>() / all } else { 1.0 };
            word.confidence = (word.confidence * share).powf(CALIBRATION);
        }
        words
    }
}
