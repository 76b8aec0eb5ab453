//! Spelling a word from the connected regions of its class map.

use crate::engine::model::Alphabet;
use crate::task::ClassMap;

/// A region with less mass than this is a speck.
const LEAST_MASS: f32 = 0.7;
/// A map in which no region has this much is noise.
const SOLID_MASS: f32 = 20.0;
/// Regions of one class are parts of one letter if they share this much of the lighter one's columns.
const LEAST_OVERLAP: f32 = 0.15;
/// A letter has this share of the usual mass, and more if it lies in the columns of heavier ones.
const LEAST_SHARE: f32 = 0.17;
const OVERLAP_COST: f32 = 1.2;
/// In usual widths of their letter: neighbours narrower than the first are one broken letter, and a region
/// wider than the second is two that touch.
const JOINED: f32 = 1.45;
const DOUBLED: f32 = 1.75;
/// A small l may be half as wide as a capital one.
const SMALL_L_BREADTH: f32 = 0.47;
/// A thinner letter counts as this broad when it is tested for doubling.
const MIN_DOUBLED_BREADTH: f32 = 0.77;

/// A word read from a class map.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelling {
    /// The characters, left to right. Empty where the map has none.
    pub text: String,
    /// 0 to 1: how sure the pixels in the columns of the weakest letter are of it.
    pub confidence: f32,
}

#[derive(Clone, Copy, Debug)]
struct Mark {
    letter: char,
    left: f32,
    right: f32,
    /// Its pixels, each weighted by its certainty.
    mass: f32,
}

impl Mark {
    fn width(&self) -> f32 {
        self.right - self.left
    }

    fn overlap(&self, other: &Self) -> f32 {
        (self.right.min(other.right) - self.left.max(other.left)).max(0.0)
    }

    fn with(&self, other: &Self) -> Self {
        let (left, right) = (self.left.min(other.left), self.right.max(other.right));
        Self { left, right, mass: self.mass + other.mass, ..*self }
    }

    /// Its letter's usual width, beside other letters'.
    fn breadth(&self) -> f32 {
        match self.letter {
            'i' => 0.66,
            'f' | 'j' | 'l' | 't' => 0.9,
            'm' | 'w' => 1.6,
            _ => 1.0,
        }
    }
}

/// The connected regions of each class, heaviest first, and the number of character pixels in each column.
fn regions(map: &ClassMap, alphabet: &Alphabet) -> (Vec<Mark>, Vec<f32>) {
    let (mut regions, mut ink) = (Vec::new(), vec![0.0; map.size.width]);
    for region in map.clone().into_regions(1) {
        let columns = || region.pixels.iter().map(|&[x, _]| x);
        columns().for_each(|x| ink[x as usize] += 1.0);
        let (left, right) =
            (columns().fold(u32::MAX, u32::min) as f32, columns().fold(0, u32::max) as f32 + 1.0);
        regions.extend(alphabet.character(region.class).map(|letter| Mark {
            letter,
            left,
            right,
            mass: region.mass,
        }));
    }
    let has_text = regions.iter().any(|region| region.mass >= SOLID_MASS);
    regions.retain(|region| has_text && region.mass > LEAST_MASS);
    regions.sort_by(|a, b| b.mass.total_cmp(&a.mass));
    (regions, ink)
}

/// Joins each letter's parts, and drops stray marks. The letters come left to right.
fn letters(regions: Vec<Mark>) -> Vec<Mark> {
    let mut wholes: Vec<Mark> = Vec::new();
    for part in regions {
        let owns =
            |whole: &Mark| whole.letter == part.letter && whole.overlap(&part) > LEAST_OVERLAP * part.width();
        match wholes.iter_mut().find(|whole| owns(whole)) {
            Some(whole) => *whole = whole.with(&part),
            None => wholes.push(part),
        }
    }
    wholes.sort_by(|a, b| b.mass.total_cmp(&a.mass));
    let mut kept: Vec<Mark> = Vec::new();
    for region in wholes {
        let covered = kept.iter().map(|heavier| heavier.overlap(&region)).sum::<f32>() / region.width();
        let usual = kept.get(kept.len() / 2).map_or(0.0, |median| median.mass);
        if region.mass / region.breadth() > usual * (LEAST_SHARE + OVERLAP_COST * covered * covered) {
            kept.push(region);
        }
    }
    kept.sort_by(|a, b| (a.left + a.right).total_cmp(&(b.left + b.right)));
    kept
}

/// The width of a letter of usual breadth: the median by mass.
fn unit(letters: &[Mark]) -> f32 {
    let mut units: Vec<_> =
        letters.iter().map(|letter| (letter.width() / letter.breadth(), letter.mass)).collect();
    units.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut rest = letters.iter().map(|letter| letter.mass).sum::<f32>() / 2.0;
    let passes_half = |&(_, mass): &(f32, f32)| {
        rest -= mass;
        rest <= 0.0
    };
    units.into_iter().find(passes_half).map_or(1.0, |(unit, _)| unit)
}

/// Spells the word in a class map.
pub fn spell(map: &ClassMap, alphabet: &Alphabet) -> Spelling {
    let (regions, ink) = regions(map, alphabet);
    let mut letters = letters(regions);
    let unit = unit(&letters);
    letters.dedup_by(|next, first| {
        let breadth = if first.letter == 'l' { SMALL_L_BREADTH } else { first.breadth() };
        let is_broken = first.letter == next.letter && first.with(next).width() < JOINED * unit * breadth;
        if is_broken {
            *first = first.with(next);
        }
        is_broken
    });
    let copies = |letter: &Mark| {
        1 + usize::from(letter.width() > DOUBLED * unit * letter.breadth().max(MIN_DOUBLED_BREADTH))
    };
    let share =
        |letter: &Mark| letter.mass / ink[letter.left as usize..letter.right as usize].iter().sum::<f32>();
    Spelling {
        text: letters.iter().flat_map(|letter| std::iter::repeat_n(letter.letter, copies(letter))).collect(),
        confidence: letters.iter().map(share).reduce(f32::min).unwrap_or(0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::model::Prediction;
    use crate::geometry::Size;

    /// Each row is drawn five times.
    fn spelled(rows: &[&str]) -> Spelling {
        let alphabet = Alphabet::try_from("abcdefghijklmnopqrstuvwxyz".to_owned()).unwrap();
        let pixels = rows.iter().flat_map(|row| row.chars().cycle().take(5 * row.len()));
        let pixels = pixels
            .map(|character| Prediction { class: alphabet.class(character), margin: u16::MAX })
            .collect();
        spell(&ClassMap { size: Size { height: 5 * rows.len(), width: rows[0].len() }, pixels }, &alphabet)
    }

    #[test]
    fn a_broken_letter_is_one_and_touching_letters_are_two() {
        assert_eq!(spelled(&["bbbbb.oooooooooo.kkkkk"]).text, "book");
        assert_eq!(spelled(&["bbbbb.uu.uu.sssss"]).text, "bus");
        assert_eq!(spelled(&["aaaaa.ll.ll.yyyyy"; 2]), Spelling { text: "ally".into(), confidence: 1.0 });
    }

    #[test]
    fn specks_spell_nothing() {
        assert_eq!(spelled(&["a.b.cc"]).text, "");
    }

    #[test]
    fn a_dot_joins_its_stem_and_a_stray_patch_only_lowers_the_confidence() {
        let found = spelled(&["iii......", "....nnxnn", "iii.nnnnn", "iii.nnnnn"]);
        assert_eq!((&*found.text, found.confidence), ("in", 14.0 / 15.0));
    }
}
