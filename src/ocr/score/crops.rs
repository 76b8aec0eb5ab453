//! Word accuracy and character error rate of a reader.

use rayon::prelude::*;

use crate::dataset::{self, BATCH, Labelled, Tally, scoring_key};
use crate::error::{Error, Result, in_file};
use crate::ocr::recognise::Reader;
use crate::picture;

/// The confidence from which a reading should be right nine times in ten.
const CONFIDENT: f32 = 0.9;

/// A crop that was read wrongly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misread {
    /// The crop and its right text.
    pub labelled: Labelled,
    /// What was read.
    pub read: String,
}

/// Running totals over a labelled folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadScore {
    words: Tally,
    strict: Tally,
    confident: Tally,
    edits: u64,
    characters: u64,
}

impl ReadScore {
    /// Scores a reader. A crop that cannot be loaded goes to `fail`, and is not counted.
    pub fn of(
        reader: &Reader,
        crops: &[Labelled],
        mut fail: impl FnMut(Error),
    ) -> Result<(Self, Vec<Misread>)> {
        let (mut score, mut errors) = (Self::default(), Vec::new());
        let load = |Labelled { path, .. }: &Labelled| {
            picture::open(path).and_then(|crop| in_file(path, || reader.prepare(&crop)))
        };
        for batch in crops.chunks(BATCH) {
            let loaded: Vec<_> =
                reader.network().engine().threads().install(|| batch.par_iter().map(load).collect());
            let loaded = loaded
                .into_iter()
                .zip(batch)
                .filter_map(|(line, labelled)| Some((line.map_err(&mut fail).ok()?, labelled)));
            let (lines, labels): (Vec<_>, Vec<_>) = loaded.unzip();
            for (labelled, reading) in labels.into_iter().zip(reader.run(&Vec::from_iter(&lines))?) {
                let right = score.add(&labelled.text, &reading.text);
                if !reading.words.is_empty() && reading.words.iter().all(|word| word.confidence >= CONFIDENT)
                {
                    score.confident.count(right);
                }
                errors.extend((!right).then(|| Misread { labelled: labelled.clone(), read: reading.text }));
            }
        }
        Ok((score, errors))
    }

    /// Counts one crop, and returns whether it counts as right for [`word_accuracy`](Self::word_accuracy).
    pub fn add(&mut self, truth: &str, text: &str) -> bool {
        let right = scoring_key(truth) == scoring_key(text);
        self.words.count(right);
        self.strict.count(truth == text);
        self.edits += strsim::levenshtein(truth, text) as u64;
        self.characters += truth.chars().count() as u64;
        right
    }

    /// The number of crops counted.
    pub fn crops(&self) -> u64 {
        self.words.all
    }

    /// The share of crops that match after lower-casing and dropping all but letters and digits.
    pub fn word_accuracy(&self) -> Option<f64> {
        self.words.share()
    }

    /// The share of crops that match exactly.
    pub fn strict_accuracy(&self) -> Option<f64> {
        self.strict.share()
    }

    /// The share of crops in which every word has a confidence of 0.9 or more.
    pub fn confident_share(&self) -> Option<f64> {
        (self.confident.all > 0).then(|| self.confident.all as f64 / self.words.all as f64)
    }

    /// The word accuracy on those crops.
    pub fn confident_accuracy(&self) -> Option<f64> {
        self.confident.share()
    }

    /// Edits over true characters, with case, spaces and punctuation counted.
    pub fn character_error_rate(&self) -> Option<f64> {
        (self.characters > 0).then(|| self.edits as f64 / self.characters as f64)
    }
}

impl std::fmt::Display for ReadScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shares = [
            ("words", self.word_accuracy()),
            ("strict", self.strict_accuracy()),
            ("character errors", self.character_error_rate()),
            ("confident", self.confident_share()),
            ("words when confident", self.confident_accuracy()),
        ];
        dataset::summarise(f, format_args!("{} crops", self.crops()), &shares)
    }
}
