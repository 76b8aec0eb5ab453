//! Reading a picture's boxes. Neighbours are read together as phrases and then alone, and the surest words stay.

use rayon::prelude::*;

use super::group::{joined, runs};
use super::reading::Word;
use super::recognise::{PreparedLine, Reader};
use super::regions::Detection;
use crate::error::Result;
use crate::geometry::{Boxes, Quad, clashes, suppress};
use crate::picture::Pyramid;

/// The most boxes that are read as one.
const PHRASE_BOXES: usize = 12;
/// In heights: the widest gap between them, which may hide a word, and how far they may stray from a line.
const PHRASE_GAP: f32 = 2.5;
const PHRASE_HEIGHT: f32 = 1.6;
/// A box with this score casts no doubt on its words.
const SURE_SCORE: f32 = 0.65;
/// A word with this confidence needs no other reading.
const SETTLED: f32 = 0.85;
/// The least cosine between a word and a box that runs its way.
const MIN_ALIGNMENT: f32 = 0.7;
/// The least share of a word that lies in its box.
const MIN_INSIDE: f32 = 0.7;
/// In heights: a word that comes this near to its box's end reaches it, since the reader knows ends less exactly.
const END_SLACK: f32 = 0.4;

/// A picture's boxes as the reader takes them.
#[derive(Clone, Debug)]
pub(super) struct Candidates {
    /// Read together, boxes give case, punctuation and the small words that were missed.
    phrases: Vec<Candidate>,
    singles: Vec<Candidate>,
}

/// One box, or several that are read as one.
#[derive(Clone, Debug)]
struct Candidate {
    whole: Detection,
    parts: Vec<Detection>,
    line: PreparedLine,
}

#[derive(Clone)]
struct RankedWord {
    /// Of words that clash, the highest stays.
    rank: f32,
    word: Word,
}

impl Candidates {
    /// Cuts out oriented `boxes`, which come best first.
    pub fn new(reader: &Reader, picture: &Pyramid, boxes: &[Detection]) -> Self {
        let candidate = |whole: Detection, parts: &[Detection]| Candidate {
            whole,
            parts: parts.into(),
            line: reader.prepare_box(picture, whole.quad),
        };
        let phrase = |parts: &[Detection]| {
            let (whole, tallest) =
                (joined(parts), parts.iter().map(|part| part.quad.height()).fold(0.0, f32::max));
            (whole.quad.height() < PHRASE_HEIGHT * tallest).then(|| candidate(whole, parts))
        };
        let runs = runs(boxes.to_vec(), PHRASE_GAP);
        let short =
            runs.iter().flat_map(|run| run.chunks(run.len().div_ceil(run.len().div_ceil(PHRASE_BOXES))));
        let short = Vec::from_iter(short.filter(|run| run.len() > 1));
        reader.network().engine().threads().install(|| Self {
            phrases: short.into_par_iter().filter_map(phrase).collect(),
            singles: boxes.par_iter().map(|&found| candidate(found, &[found])).collect(),
        })
    }
}

/// The words of each picture that have `min_confidence`, surest first. The pictures share batches.
pub(super) fn recognise(
    reader: &Reader,
    pictures: &[&Candidates],
    min_confidence: f32,
) -> Result<Vec<Vec<Word>>> {
    let mut found = vec![Vec::new(); pictures.len()];
    read_unsettled(reader, pictures.iter().map(|picture| &picture.phrases[..]), &mut found)?;
    read_unsettled(reader, pictures.iter().map(|picture| &picture.singles[..]), &mut found)?;
    let surest = |mut ranked: Vec<RankedWord>| {
        ranked.retain(|ranked| ranked.word.confidence >= min_confidence);
        ranked.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        let kept = suppress(ranked, |ranked| ranked.word.quad, clashes);
        kept.into_iter().map(|ranked| ranked.word).filter(Word::is_in_known_script).collect()
    };
    Ok(found.into_iter().map(surest).collect())
}

/// Adds to each picture's `found` the words of its candidates that no sure word covers yet.
fn read_unsettled<'a>(
    reader: &Reader,
    pictures: impl Iterator<Item = &'a [Candidate]>,
    found: &mut [Vec<RankedWord>],
) -> Result<()> {
    let unsettled = |(candidates, found): (&'a [Candidate], &Vec<RankedWord>)| {
        let sure = found.iter().filter(|ranked| ranked.word.confidence > SETTLED);
        let settled = Boxes::from_iter(sure.map(|ranked| ranked.word.quad));
        Vec::from_iter(candidates.iter().filter(|candidate| !settled.any(candidate.whole.quad, clashes)))
    };
    let open: Vec<_> = pictures.zip(&*found).map(unsettled).collect();
    let lines = Vec::from_iter(open.iter().flatten().map(|candidate| &candidate.line));
    let mut readings = reader.recognise(&lines)?.into_iter();
    for (candidates, found) in open.iter().zip(found) {
        for (candidate, mut words) in candidates.iter().zip(readings.by_ref()) {
            candidate.refine(&mut words);
            let ranked =
                |word: Word| RankedWord { rank: candidate.whole.score * word.confidence.powi(2), word };
            found.extend(words.into_iter().map(ranked));
        }
    }
    Ok(())
}

impl Candidate {
    /// Gives each word its own box where it has one, and lowers its confidence by the detector's doubt.
    fn refine(&self, words: &mut [Word]) {
        // Any stroke or ring reads as a letter, so short texts lean more on the detector.
        let letters = words.iter().map(Word::alphanumeric_count).sum::<usize>().max(1) as f32;
        let belief = (self.whole.score / SURE_SCORE).min(1.0).powf(2.0 / letters);
        let is_alone = words.len() == 1 && self.parts.len() == 1;
        for word in words {
            let is_aligned = |quad: &Quad| (quad.angle() - word.quad.angle()).cos() > MIN_ALIGNMENT;
            let mut boxes = self
                .parts
                .iter()
                .filter_map(|part| (0..4).map(|turn| part.quad.turned(turn)).find(is_aligned));
            let detected =
                boxes.find_map(|quad| if is_alone { Some(quad) } else { narrowed(quad, word.quad) });
            (word.quad, word.confidence) = (detected.unwrap_or(word.quad), word.confidence * belief);
        }
    }
}

/// The part of a detector's box in which the reader saw a `word`, if most of the word lies in it.
fn narrowed(quad: Quad, word: Quad) -> Option<Quad> {
    let middle = quad.offset_of(word.centre()).x / quad.length() + 0.5;
    let (reach, slack) = (word.length() / quad.length() / 2.0, END_SLACK * quad.height() / quad.length());
    let start = if middle - reach < slack { 0.0 } else { middle - reach };
    let end = if middle + reach > 1.0 - slack { 1.0 } else { middle + reach };
    ((0.0..1.0).contains(&middle) && end - start > MIN_INSIDE * 2.0 * reach).then(|| quad.part(start, end))
}
