//! Folders of photographs, each with a `gt_NAME.txt` that lists its words, and scores on them.

use std::path::{Path, PathBuf};

use crate::dataset::{self, Tally, scoring_key};
use crate::error::{Error, Result};
use crate::geometry::Quad;
use crate::ocr::photo::PhotoReader;
use crate::ocr::reading::{Reading, Word};
use crate::picture;

/// The text of a word that is neither to be found nor counted against a finder.
pub const IGNORED: &str = "###";

/// A photograph and its words.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledScene {
    /// The picture's file.
    pub path: PathBuf,
    /// Each word's box and text, which may be [`IGNORED`].
    pub words: Vec<(Quad, String)>,
}

/// Where the words of a photograph are listed: `gt_STEM.txt` beside it.
pub fn words_path(photo: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from("gt_");
    name.extend([photo.file_stem().unwrap_or_default(), ".txt".as_ref()]);
    photo.with_file_name(name)
}

/// Whether a folder holds labelled photographs, not crops or Braille.
pub fn has_scenes(folder: &Path) -> bool {
    let mut pictures = picture::files_in(folder, picture::has_picture_extension).flatten();
    !folder.join("labels.tsv").exists() && pictures.any(|path| words_path(&path).exists())
}

/// Reads the words of each picture in `folder`: `x1,y1,x2,y2,x3,y3,x4,y4,text` on each line.
pub fn read_scenes(folder: &Path) -> Result<Vec<LabelledScene>> {
    let word = |line: &str| {
        let fields = Vec::from_iter(line.splitn(9, ','));
        let corners = dataset::numbers(fields.get(..8)?)?.as_chunks().0.try_into().ok()?;
        Some((Quad(corners), fields.get(8)?.trim().to_owned()))
    };
    let scene = |path: PathBuf| {
        let words =
            dataset::parse_lines(&words_path(&path), "eight numbers and a text, with commas between", word)?;
        Ok(LabelledScene { path, words })
    };
    dataset::pictures(folder)?.into_iter().map(scene).collect()
}

/// Running totals over labelled photographs. Words match one to one, where their IoU is above 0.5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SceneScore {
    /// The number of photographs counted.
    pub photos: u64,
    /// The words that they have.
    pub truths: u64,
    /// The words that were given for them.
    pub given: u64,
    /// Those whose boxes match.
    pub found: u64,
    /// Those whose text is right too.
    pub read: u64,
}

impl SceneScore {
    /// Scores a reader. A photograph that cannot be loaded goes to `fail`, and is not counted.
    pub fn of(reader: &PhotoReader, scenes: &[LabelledScene], fail: impl FnMut(Error)) -> Result<Self> {
        let mut score = Self::default();
        let count = |scene: &LabelledScene, found: Reading| score.add(&scene.words, &found.words);
        dataset::read_each(
            reader.engine(),
            scenes,
            |scene| &scene.path,
            |picture| reader.read(picture),
            count,
            fail,
        )?;
        Ok(score)
    }

    /// Counts one photograph. A word that lies mostly on an ignored one counts for nothing.
    pub fn add(&mut self, truths: &[(Quad, String)], words: &[Word]) {
        let (ignored, mut left): (Vec<_>, Vec<_>) = truths.iter().partition(|(_, text)| text == IGNORED);
        self.photos += 1;
        self.truths += left.len() as u64;
        for word in words {
            if let Some(at) = left.iter().position(|(quad, _)| quad.iou(word.quad) > 0.5) {
                self.found += 1;
                self.read += u64::from(scoring_key(&left.swap_remove(at).1) == scoring_key(&word.text));
            } else if ignored.iter().any(|(quad, _)| quad.overlap(word.quad) > 0.5 * word.quad.area()) {
                continue;
            }
            self.given += 1;
        }
    }

    /// The harmonic mean of precision and recall, where this many words are right: `found` or `read`.
    pub fn h_mean(&self, right: u64) -> Option<f64> {
        dataset::h_mean(right, self.truths, self.given)
    }
}

impl std::fmt::Display for SceneScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let of = |all| Tally { right: self.found, all }.share();
        let shares = [
            ("detection H-mean", self.h_mean(self.found)),
            ("precision", of(self.given)),
            ("recall", of(self.truths)),
            ("end-to-end H-mean", self.h_mean(self.read)),
        ];
        dataset::summarise(f, format_args!("{} photographs", self.photos), &shares)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_score_matches_one_to_one_and_passes_over_ignored_words() {
        let at = |x: f32| Quad::around([x, 0.0], 10.0, 4.0, 0.0);
        let truths = [(0.0, "One"), (20.0, "two"), (40.0, IGNORED), (60.0, "missed")]
            .map(|(x, text)| (at(x), text.into()));
        let word = |(x, text): (f32, &str)| Word { text: text.into(), confidence: 1.0, quad: at(x), line: 0 };
        let mut score = SceneScore::default();
        score.add(
            &truths,
            &[(1.0, "one!"), (0.0, "One"), (20.0, "too"), (41.0, "any"), (64.0, "missed")].map(word),
        );
        assert_eq!(score, SceneScore { photos: 1, truths: 3, given: 4, found: 2, read: 1 });
        assert_eq!(score.h_mean(score.found), Some(4.0 / 7.0));
    }
}
