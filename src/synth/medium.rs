//! Where text is, which decides how it is set, framed and seen.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Medium {
    /// On paper or a screen.
    Print,
    /// On a sign or poster, photographed on purpose.
    Sign,
    /// Far away, seen from the side and loosely cropped.
    Street,
}
