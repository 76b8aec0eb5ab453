//! Labelled folders, and the scores of a task on them.

mod labels;
mod read;
mod scenes;
mod segment;

pub use labels::{Labelled, mask_path, read_labels};
pub use read::{Misread, ReadScore};
pub use scenes::{IGNORED, LabelledScene, SceneScore, read_scenes, words_path};
pub use segment::{SegmentScore, Truth};

/// Crops that are held at once.
const BATCH: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Tally {
    right: u64,
    all: u64,
}

impl Tally {
    fn count(&mut self, right: bool) {
        self.right += u64::from(right);
        self.all += 1;
    }

    fn share(self) -> Option<f64> {
        (self.all > 0).then(|| self.right as f64 / self.all as f64)
    }
}

/// A word as it is compared: lower case, with all but `0-9a-z` dropped.
fn plain(text: &str) -> String {
    text.to_lowercase().replace(|character: char| !character.is_ascii_alphanumeric(), "")
}

fn summarise(
    f: &mut std::fmt::Formatter<'_>,
    count: std::fmt::Arguments,
    shares: &[(&str, Option<f64>)],
) -> std::fmt::Result {
    f.write_fmt(count)?;
    let mut known = shares.iter().filter_map(|&(name, share)| Some((name, share?)));
    known.try_for_each(|(name, share)| write!(f, ", {name} {:.2}%", 100.0 * share))
}
