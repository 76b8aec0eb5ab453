//! Second looks at a doubtful word: the crop framed, stretched or coloured another way, and a vote.

use image::GrayImage;

use super::decode::gist;
use super::reading::Word;
use crate::engine::model::Preprocessing;
use crate::geometry::Size;
use crate::picture;

/// A longer line has several words, which would seldom all agree.
const MOST_ASPECT: f32 = 12.0;
/// A reading wins once its confidences add up to this much more than the next one's.
const LEAD: f32 = 0.5;
/// The confidence of a look that finds no text.
const EMPTY: f32 = 0.1;
/// The network's probabilities are too modest. This power brings them near the dev sets' shares of right words.
const CALIBRATION: f32 = 0.6;

/// A crop, one way up, at the size that the network takes.
#[derive(Clone, Debug)]
pub struct View {
    pub grey: GrayImage,
    /// Where the crop has colours.
    pub hue: Option<GrayImage>,
}

/// A way to look at a view.
#[derive(Clone, Copy, Debug)]
pub enum Look {
    Plain,
    /// With ink and ground taken for each other.
    Inverted,
    Hue,
    /// Margins are added across and down, as shares of the height, or cut where those are negative. Then the
    /// width is multiplied by `stretch`.
    Framed {
        across: f32,
        down: f32,
        stretch: f32,
    },
}

/// The looks to take, round by round, while the vote is open.
pub const ROUNDS: [&[Look]; 3] = [
    &[Look::Framed { across: 0.0, down: -0.1, stretch: 1.2 }],
    &[Look::Framed { across: 0.2, down: 0.07, stretch: 1.0 }, Look::Hue],
    &[Look::Inverted, Look::Framed { across: 0.0, down: 0.0, stretch: 0.8 }],
];

impl View {
    pub fn is_short(&self) -> bool {
        picture::line_aspect(Size::of(&self.grey)) <= MOST_ASPECT
    }

    /// The network's input, if the view has what this look needs.
    pub fn input(&self, look: Look, preprocessing: Preprocessing) -> Option<Vec<i8>> {
        Some(match look {
            Look::Plain => preprocessing.apply(&self.grey),
            Look::Inverted => preprocessing.apply(&self.grey).into_iter().map(|level| -level).collect(),
            Look::Hue => preprocessing.apply(self.hue.as_ref()?),
            Look::Framed { across, down, stretch } => {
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
    candidates: Vec<Candidate>,
}

#[derive(Debug)]
struct Candidate {
    key: String,
    /// The surest of its readings, and that one's weight.
    best: (f32, Vec<Word>),
    total: f32,
}

impl Vote {
    pub fn add(&mut self, words: Vec<Word>) {
        let key: String = words.iter().flat_map(|word| gist(&word.text)).collect();
        let weight = words.iter().map(|word| word.confidence).reduce(|a, b| a * b).unwrap_or(EMPTY);
        match self.candidates.iter_mut().find(|candidate| candidate.key == key) {
            Some(candidate) => {
                candidate.total += weight;
                if weight > candidate.best.0 {
                    candidate.best = (weight, words);
                }
            }
            None => self.candidates.push(Candidate { key, best: (weight, words), total: weight }),
        }
        self.candidates.sort_by(|a, b| b.total.total_cmp(&a.total));
    }

    /// Whether more looks might change the winner.
    pub fn is_open(&self) -> bool {
        let total = |place: usize| self.candidates.get(place).map_or(0.0, |candidate| candidate.total);
        total(0) - total(1) < LEAD
    }

    /// The winning words. Dissent lowers their confidence.
    pub fn winner(self) -> Vec<Word> {
        let all: f32 = self.candidates.iter().map(|candidate| candidate.total).sum();
        let Some(Candidate { best: (_, mut words), total, .. }) = self.candidates.into_iter().next() else {
            return Vec::new();
        };
        let share = if all > 0.0 { total / all } else { 1.0 };
        words.iter_mut().for_each(|word| word.confidence = (word.confidence * share).powf(CALIBRATION));
        words
    }
}
