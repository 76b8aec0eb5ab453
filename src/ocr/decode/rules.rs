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
    /// Allows only these characters. A letter that is allowed in one case is read as that in either.
    pub fn allow(&mut self, characters: &str, alphabet: &Alphabet) -> Result<()> {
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
