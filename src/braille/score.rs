//! Folders of Braille pictures, each with a `NAME.tsv` that lists its cells, and scores on them.

use std::path::{Path, PathBuf};

use super::dots::Dots;
use super::reader::{Braille, BrailleReader, Cell};
use crate::dataset;
use crate::error::{Error, Result};
use crate::geometry::Quad;

/// A picture and its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledPage {
    /// The picture's file.
    pub path: PathBuf,
    /// The cells of the front side.
    pub cells: Vec<(Quad, Dots)>,
}

/// Where the cells of a picture are listed: `STEM.tsv` beside it.
pub fn cells_path(picture: &Path) -> PathBuf {
    picture.with_extension("tsv")
}

/// Reads the cells of each picture in `folder`: left, top, right, bottom and the cell on each line.
pub fn read_pages(folder: &Path) -> Result<Vec<LabelledPage>> {
    let cell = |line: &str| {
        let fields = Vec::from_iter(line.split_whitespace());
        let [left, top, right, bottom] = dataset::numbers(fields.get(..4)?)?.try_into().ok()?;
        let dots = Dots::from_char(fields.get(4)?.parse().ok()?)?;
        (left < right && top < bottom).then_some((Quad::upright([left, top, right, bottom]), dots))
    };
    let page = |path: PathBuf| {
        let cells = dataset::parse_lines(
            &cells_path(&path),
            "left, top, right, bottom and a six-dot cell, with tabs between",
            cell,
        )?;
        Ok(LabelledPage { path, cells })
    };
    dataset::pictures(folder)?.into_iter().map(page).collect()
}

/// Running totals over labelled Braille. Cells match one to one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BrailleScore {
    /// The number of pictures counted.
    pub pages: u64,
    /// The cells that they have.
    pub truths: u64,
    /// The cells that were given for them.
    pub given: u64,
    found: u64,
    read: u64,
}

impl BrailleScore {
    /// Scores a reader. A picture that cannot be loaded goes to `fail`, and is not counted.
    pub fn of(reader: &BrailleReader, pages: &[LabelledPage], fail: impl FnMut(Error)) -> Result<Self> {
        let mut score = Self::default();
        let count = |page: &LabelledPage, found: Braille| score.add(&page.cells, &found.cells);
        dataset::read_each(
            reader.engine(),
            pages,
            |page| &page.path,
            |picture| reader.read(picture),
            count,
            fail,
        )?;
        Ok(score)
    }

    /// Counts one picture.
    pub fn add(&mut self, truths: &[(Quad, Dots)], cells: &[Cell]) {
        let matches = |fits: fn(&(Quad, Dots), &Cell) -> bool| {
            let mut left = truths.to_vec();
            let mut take = |cell: &&Cell| {
                left.iter().position(|truth| fits(truth, cell)).map(|at| left.swap_remove(at)).is_some()
            };
            cells.iter().filter(&mut take).count() as u64
        };
        self.pages += 1;
        self.truths += truths.len() as u64;
        self.given += cells.len() as u64;
        self.found += matches(|(quad, _), cell| quad.iou(cell.quad()) > 0.5);
        self.read += matches(|(quad, dots), cell| *dots == cell.cell && quad.contains(cell.quad().centre()));
    }

    /// The H-mean of boxes that match at an IoU above 0.5.
    pub fn detection(&self) -> Option<f64> {
        dataset::h_mean(self.found, self.truths, self.given)
    }

    /// The F1 of cells with all six dots right, and their centres in the true boxes.
    pub fn cell_f1(&self) -> Option<f64> {
        dataset::h_mean(self.read, self.truths, self.given)
    }
}

impl std::fmt::Display for BrailleScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shares = [("detection H-mean", self.detection()), ("cell F1", self.cell_f1())];
        dataset::summarise(
            f,
            format_args!("{} pictures, {} cells, {} given", self.pages, self.truths, self.given),
            &shares,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_needs_the_box_for_detection_and_the_dots_for_f1() {
        let [a, b] = ['⠁', '⠃'].map(|cell| Dots::from_char(cell).unwrap());
        let truths = [0.0, 30.0, 60.0].map(|left| (Quad::upright([left, 0.0, left + 20.0, 30.0]), a));
        let cell = |bounds, cell| Cell { cell, bounds, confidence: 1.0, line: 0 };
        let mut score = BrailleScore::default();
        score.add(
            &truths,
            &[
                cell([0, 0, 20, 30], a),
                cell([0, 0, 20, 30], a),
                cell([30, 0, 50, 30], b),
                cell([60, 0, 80, 30], b),
                cell([66, 10, 74, 20], a),
            ],
        );
        assert_eq!([score.detection(), score.cell_f1()], [Some(6.0 / 8.0), Some(4.0 / 8.0)]);
    }
}
