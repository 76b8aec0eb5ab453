//! The user's limits on what is read: an allow-list of characters, and a lexicon.

use super::Lexicon;
use crate::engine::model::Alphabet;
use crate::error::{Error, Result};

/// What a reader may give. By default, anything that its model can spell.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// For each class, the class that takes its probability; `None` where it is forbidden.
    pub(super) allowed: Option<Vec<Option<u16>>>,
    /// The only entries to give.
    pub lexicon: Option<Lexicon>,
}

impl Rules {
    /// Allows only these characters and ranges. A letter that is allowed in one case is read as that in either.
    pub fn allow(&mut self, characters: &str, alphabet: &Alphabet) -> Result<()> {
        let characters = with_ranges(characters, alphabet)?;
        if let Some(unknown) = characters
            .chars()
            .find(|&character| alphabet.character(alphabet.class(character)) != Some(character))
        {
            return Err(Error::Input(format!("the model has no {unknown:?} to allow")));
        }
        if characters.is_empty() {
            return Err(Error::Input("no character is allowed".into()));
        }
        let target = |class: u16| {
            let Some(character) = alphabet.character(class) else { return Some(0) };
            let mut forms =
                [character].into_iter().chain(character.to_lowercase()).chain(character.to_uppercase());
            let allowed = forms.find(|&form| characters.contains(form)).map(|form| alphabet.class(form));
            allowed.or((character == ' ').then_some(0))
        };
        self.allowed = Some((0..alphabet.classes() as u16).map(target).collect());
        Ok(())
    }
}

/// Spells out `0-9`, `a-f` and the like. Any other hyphen stands for itself.
fn with_ranges(list: &str, alphabet: &Alphabet) -> Result<String> {
    let kind = |character: char| (character.is_ascii(), character.is_numeric(), character.is_alphabetic());
    let (list, mut spelled) = (Vec::from_iter(list.chars()), String::new());
    let mut rest = &list[..];
    while let [first, ref after @ ..] = *rest {
        spelled.push(first);
        rest = after;
        let ['-', last, ref after @ ..] = *rest else { continue };
        let is_one_case = first.is_lowercase() == last.is_lowercase();
        // As in "…xyz-ABC…", where one alphabet ends and the next begins.
        let is_between_lists = !is_one_case && first.to_lowercase().gt(last.to_lowercase());
        if !first.is_alphanumeric() || kind(first) != kind(last) || is_between_lists {
            continue;
        }
        if !is_one_case || first > last {
            return Err(Error::Input(format!(
                "{first}-{last} is not a range: write one upward in one case, as in a-zA-Z0-9, and a plain hyphen last"
            )));
        }
        let is_member = |character: &char| {
            (first..last).contains(character)
                && kind(*character) == kind(first)
                && character.is_lowercase() == first.is_lowercase()
        };
        spelled.extend(alphabet.to_string().chars().filter(is_member).chain([last]));
        rest = after;
    }
    Ok(spelled)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn allowed(list: &str) -> Result<String> {
        let alphabet = String::from_iter((' '..='~').chain('À'..='ÿ')).try_into()?;
        Ok(String::from_iter(BTreeSet::from_iter(with_ranges(list, &alphabet)?.chars())))
    }

    #[test]
    fn a_range_is_spelled_out() {
        assert_eq!(allowed("0-9").unwrap(), "0123456789");
        assert_eq!(allowed("a-cX-Z1-3 -").unwrap(), " -123XYZabc");
        assert_eq!(allowed("õ-ù").unwrap(), "õöøù");
    }

    #[test]
    fn any_other_hyphen_is_itself() {
        for (list, expected) in [
            ("0189-", "-0189"),
            ("+-.", "+-."),
            ("-1", "-1"),
            ("89-AB", "-89AB"),
            ("yz-AB", "-AByz"),
            ("z-é", "-zé"),
        ] {
            assert_eq!(allowed(list).unwrap(), expected);
        }
    }

    #[test]
    fn a_mistaken_range_is_refused() {
        for list in ["9-0", "A-z", "a-Z", "z-a"] {
            assert!(allowed(list).unwrap_err().to_string().contains("is not a range"), "{list}");
        }
    }
}
