//! A cell's six dots, and how often writers use each pattern.

use serde::{Serialize, Serializer};

/// Of a thousand cells, how many have each of the patterns 1 to 63. English, uncontracted and contracted, was
/// counted in translated prose; Russian and Chinese in the training labels of Angelina and DSBI; and
/// arithmetic, with its digits high and low in the cell, in translated sums.
pub(crate) const LANGUAGES: [[u8; 63]; 6] = [
    [
        66, 11, 13, 1, 5, 1, 32, 0, 39, 73, 23, 1, 23, 59, 24, 3, 111, 1, 37, 0, 78, 0, 65, 0, 35, 3, 16, 2,
        64, 85, 1, 29, 0, 0, 2, 3, 26, 2, 11, 1, 0, 0, 0, 0, 3, 0, 0, 0, 0, 10, 0, 2, 0, 1, 0, 2, 1, 13, 0,
        5, 18, 0, 0,
    ],
    [
        60, 18, 15, 2, 3, 2, 41, 1, 40, 50, 15, 6, 24, 59, 31, 17, 66, 5, 5, 14, 53, 1, 46, 2, 24, 4, 12, 10,
        34, 56, 2, 37, 4, 12, 3, 4, 23, 2, 13, 6, 2, 1, 12, 6, 7, 20, 6, 14, 2, 15, 2, 4, 2, 0, 11, 3, 7, 9,
        16, 6, 23, 3, 5,
    ],
    [
        84, 22, 17, 0, 42, 0, 42, 0, 5, 61, 2, 0, 29, 42, 27, 0, 70, 9, 8, 0, 90, 6, 40, 3, 32, 12, 18, 0,
        50, 55, 14, 1, 1, 2, 0, 13, 28, 1, 0, 1, 0, 1, 19, 0, 2, 19, 14, 0, 9, 18, 5, 1, 16, 1, 0, 0, 0, 37,
        0, 12, 0, 15, 2,
    ],
    [
        24, 15, 29, 20, 13, 36, 21, 6, 16, 39, 25, 27, 12, 9, 4, 98, 22, 9, 43, 18, 15, 7, 5, 5, 34, 10, 40,
        13, 8, 21, 9, 4, 15, 23, 10, 16, 25, 9, 14, 0, 18, 11, 5, 10, 8, 4, 3, 6, 34, 13, 8, 9, 10, 2, 11, 2,
        7, 11, 7, 44, 2, 7, 1,
    ],
    [
        68, 0, 54, 0, 0, 0, 0, 0, 44, 45, 42, 17, 0, 0, 0, 157, 42, 0, 39, 0, 0, 31, 0, 0, 39, 23, 44, 15, 9,
        0, 0, 0, 0, 0, 15, 15, 0, 17, 0, 0, 0, 0, 0, 0, 4, 0, 0, 6, 0, 17, 0, 0, 0, 47, 0, 17, 0, 0, 0, 189,
        4, 0, 0,
    ],
    [
        7, 63, 7, 0, 52, 56, 0, 0, 0, 0, 0, 18, 0, 0, 0, 0, 0, 52, 0, 47, 0, 47, 0, 0, 0, 0, 0, 0, 8, 0, 0,
        0, 18, 40, 0, 19, 0, 38, 0, 71, 0, 0, 0, 34, 9, 0, 0, 31, 0, 45, 0, 26, 0, 43, 19, 0, 0, 0, 0, 224,
        7, 19, 0,
    ],
];

/// North American Braille ASCII, by pattern.
const ASCII: &[u8; 64] = b" A1B'K2L@CIF/MSP\"E3H9O6R^DJG>NTQ,*5<-U8V.%[$+X!&;:4\\0Z7(_?W]#Y)=";

/// A cell's pattern, as Unicode numbers it: dots 1 to 3 run down the left, and 4 to 6 down the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dots(pub(crate) u8);

impl Dots {
    /// A cell without dots: Braille's space.
    pub const BLANK: Self = Self(0);

    /// `None` unless it is a six-dot Braille character.
    pub fn from_char(character: char) -> Option<Self> {
        u32::from(character).checked_sub(0x2800).filter(|&bits| bits < 64).map(|bits| Self(bits as u8))
    }

    /// Its Unicode character.
    pub fn to_char(self) -> char {
        char::from_u32(0x2800 + u32::from(self.0)).expect("it is in the Braille block")
    }

    /// Its character in a BRF file.
    pub fn to_ascii(self) -> char {
        ASCII[usize::from(self.0)].into()
    }

    /// Whether each of dots 1 to 6 is there.
    pub fn raised(self) -> [bool; 6] {
        std::array::from_fn(|dot| self.0 >> dot & 1 == 1)
    }

    /// Whether it has dots in both columns, and in both the top and the bottom row. Those fix its frame.
    pub(crate) fn spans(self) -> [bool; 2] {
        [[0b000_111, 0b111_000], [0b001_001, 0b100_100]]
            .map(|sides| sides.iter().all(|side| self.0 & side != 0))
    }

    /// As it looks from behind.
    #[doc(hidden)]
    pub fn mirrored(self) -> Self {
        Self(self.0 >> 3 | (self.0 & 7) << 3)
    }

    /// As it looks upside down.
    #[doc(hidden)]
    pub fn turned(self) -> Self {
        Self(self.0.reverse_bits() >> 2)
    }

    /// The letters, digits and spaces of a text, in uncontracted English Braille.
    #[cfg(feature = "synth")]
    pub(crate) fn spell(text: &str) -> Vec<Self> {
        let mut ascii = Vec::new();
        for (before, byte) in std::iter::once(b' ').chain(text.bytes()).zip(text.bytes()) {
            match byte {
                b'0'..=b'9' => {
                    ascii.extend((!before.is_ascii_digit()).then_some(b'#'));
                    ascii.push(b"JABCDEFGHI"[usize::from(byte - b'0')]);
                }
                b'A'..=b'Z' if before == b' ' => ascii.extend([b',', byte]),
                _ if byte == b' ' || byte.is_ascii_alphabetic() => ascii.push(byte.to_ascii_uppercase()),
                _ => {}
            }
        }
        ascii
            .iter()
            .filter_map(|byte| ASCII.iter().position(|known| known == byte))
            .map(|at| Self(at as u8))
            .collect()
    }
}

impl Serialize for Dots {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_char(self.to_char())
    }
}

/// Unicode Braille as one page of a BRF file: Braille ASCII, with CR LF after each line and a form feed.
///
/// ```
/// assert_eq!(bcednet::braille::brf("⠠⠓⠊⠀⠼⠁"), ",HI #A\r\n\x0c");
/// ```
pub fn brf(braille: &str) -> String {
    let line =
        |line: &str| String::from_iter(line.chars().filter_map(Dots::from_char).map(Dots::to_ascii)) + "\r\n";
    String::from_iter(braille.lines().map(line)) + "\x0c"
}
