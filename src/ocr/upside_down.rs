//! Crops that may be upside down. The reader is taught to give U+FFFD for those, but some are text either way
//! up, such as `6089`: only reading them both ways shows the doubt.

use super::decode::rarity;
use super::reading::Word;
use crate::engine::model::Prior;

/// What still looks like a character when it is turned by half.
const REVERSIBLE: &str = "01235689EHILMNOSWXZ7abdehlmnopqsuwxyz";
/// A crop that reads equally well both ways is this many times as likely to be upright.
const UPRIGHT_ODDS: f32 = 4.0;
/// A way up is as likely as its confidence to this power: turned text often passes for some poor text.
const SHARPNESS: i32 = 4;
/// A turned reading takes the upright one's place only with this confidence and this many characters.
const SURE: f32 = 0.85;
const LEAST_CHARACTERS: usize = 3;

/// Whether a text is plainly no text when it is upside down, as `6089` and `SOS` are not.
pub fn shows_orientation(text: &str) -> bool {
    let is_telling = |character: &char| character.is_ascii_alphanumeric() && !REVERSIBLE.contains(*character);
    text.chars().filter(is_telling).count() >= 2
}

/// Whether a crop that reads as `words` should also be read turned.
pub fn is_suspect(words: &[Word], prior: Option<&Prior>) -> bool {
    let is_listed = |word: &Word| prior.and_then(|prior| rarity(prior, &word.text)).is_some();
    !words.is_empty() && !words.iter().any(is_listed) && !shows_orientation(&text(words))
}

fn text(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect()
}

/// The likelier of a crop's two readings, less sure by as much as the other is likely.
pub fn choose(upright: Vec<Word>, turned: Vec<Word>) -> Vec<Word> {
    let confidence = |words: &[Word]| {
        let known = words.iter().filter(|word| word.is_in_known_script());
        known.map(|word| word.confidence).sum::<f32>() / words.len().max(1) as f32
    };
    let upright_odds = UPRIGHT_ODDS * confidence(&upright).powi(SHARPNESS);
    let turned_odds = confidence(&turned).powi(SHARPNESS);
    if turned_odds == 0.0 || text(&upright) == text(&turned) {
        return upright;
    }
    let is_sure = confidence(&turned) >= SURE
        && turned.iter().map(Word::alphanumeric_count).sum::<usize>() >= LEAST_CHARACTERS;
    let (mut words, odds) =
        if is_sure && turned_odds > upright_odds { (turned, turned_odds) } else { (upright, upright_odds) };
    words.iter_mut().for_each(|word| word.confidence *= odds / (upright_odds + turned_odds));
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Quad;

    fn chosen(upright: (&str, f32), turned: (&str, f32)) -> (String, f32) {
        let [upright, turned] = [upright, turned].map(|(text, confidence)| {
            vec![Word { text: text.into(), confidence, quad: Quad::upright([0.0, 0.0, 9.0, 3.0]), line: 0 }]
        });
        let word = choose(upright, turned).remove(0);
        (word.text, word.confidence)
    }

    #[test]
    fn text_that_reads_either_way_up_does_not_show_its_orientation() {
        assert!(!["6089", "NO", "SOS", "MOM", "dollop", "16.90"].into_iter().any(shows_orientation));
        assert!(["Bakery", "TOTAL 4.50"].into_iter().all(shows_orientation));
    }

    #[test]
    fn a_crop_is_doubtful_only_if_it_is_other_text_the_other_way_up() {
        assert_eq!(chosen(("6809", 1.0), ("6089", 1.0)), ("6809".into(), 0.8));
        assert_eq!(chosen(("SOS", 0.95), ("SOS", 0.99)), ("SOS".into(), 0.95));
        assert_eq!(chosen(("1250", 0.95), ("\u{fffd}", 1.0)), ("1250".into(), 0.95));
        assert_eq!(chosen(("\u{fffd}", 1.0), ("Bakery", 0.95)), ("Bakery".into(), 0.95));
        assert_eq!(chosen(("\u{fffd}", 1.0), ("Bakery", 0.5)).0, "\u{fffd}");
    }
}
