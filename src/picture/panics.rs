//! A decoder's panic, as the error of one picture.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::error::{Error, Result};

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a decoder, which must own all that it changes.
pub(super) fn contain<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_decoding = IS_DECODING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(was_decoding);
    result.unwrap_or_else(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(Error::Picture(format!(
            "its decoder failed ({}); try `magick IN OUT.png`",
            message.and_then(|message| message.lines().next()).unwrap_or("for no stated cause")
        )))
    })
}

/// Keeps the process's panic hook from printing those panics that become errors.
pub fn silence_decoder_panics() {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(move |details| {
        if !IS_DECODING.get() {
            hook(details);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let tile = std::hint::black_box(7);
        let error = |decode: &dyn Fn() -> Result<()>| contain(decode).unwrap_err().to_string();
        assert!(error(&|| panic!("no tiles")).contains("decoder failed (no tiles)"));
        assert!(error(&|| panic!("tile {tile}\nis short")).contains("decoder failed (tile 7)"));
        assert!(!IS_DECODING.get());
    }
}
