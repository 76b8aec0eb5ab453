//! Right, wrong and withheld postcodes on labelled mail.

use super::reader::{Mail, MailReader};
use super::terms::key;
use crate::dataset::{self, Labelled, Tally};
use crate::error::{Error, Result};

/// Running totals over pieces. A piece whose label is empty has no destination, and is right if it is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MailScore {
    /// The number of pieces counted.
    pub pieces: u64,
    /// Those that were given their own postcode, or rightly none.
    pub right: u64,
    /// Those that were given another.
    pub wrong: u64,
}

impl MailScore {
    /// Scores a reader. A picture that cannot be loaded goes to `fail`, and is not counted.
    pub fn of(reader: &MailReader, pieces: &[Labelled], fail: impl FnMut(Error)) -> Result<Self> {
        let mut score = Self::default();
        let count = |piece: &Labelled, mail: Mail| score.add(&piece.text, mail.postcode.as_deref());
        dataset::read_each(
            reader.engine(),
            pieces,
            |piece| &piece.path,
            |picture| reader.read(picture),
            count,
            fail,
        )?;
        Ok(score)
    }

    /// Counts one piece. Case, spaces and hyphens do not matter.
    pub fn add(&mut self, truth: &str, postcode: Option<&str>) {
        let is_right = key(truth) == key(postcode.unwrap_or_default());
        self.pieces += 1;
        self.right += u64::from(is_right);
        self.wrong += u64::from(!is_right && postcode.is_some());
    }

    /// The shares that are right, wrong, and refused though they have a postcode.
    pub fn shares(&self) -> [Option<f64>; 3] {
        [self.right, self.wrong, self.pieces - self.right - self.wrong]
            .map(|right| Tally { right, all: self.pieces }.share())
    }
}

impl std::fmt::Display for MailScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [right, wrong, refused] = self.shares();
        dataset::summarise(
            f,
            format_args!("{} pieces", self.pieces),
            &[("right", right), ("wrong", wrong), ("refused", refused)],
        )
    }
}
