//! Postal routing barcodes, as bars and as SVG at their specified sizes.

use crate::error::{Error, Result};

/// A kind of barcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symbology {
    /// The USPS Intelligent Mail barcode, of a 20-digit tracking code and then 0, 5, 9 or 11 digits of ZIP.
    Imb,
    /// The older USPS barcode, of 5, 9 or 11 digits.
    Postnet,
    /// Royal Mail's four-state customer code, of a postcode and a delivery-point suffix.
    Rm4scc,
}

/// USPS-B-3200's bar-to-character table. For each bit of each character: 1 to 65 are the bars' descenders, and 66
/// to 130 their ascenders.
const IMB_BARS: [[u8; 13]; 10] = [
    [67, 6, 78, 16, 86, 95, 34, 40, 45, 113, 117, 121, 62],
    [87, 18, 104, 41, 76, 57, 119, 115, 72, 97, 2, 127, 26],
    [105, 35, 122, 52, 114, 7, 24, 82, 68, 63, 94, 44, 77],
    [112, 70, 100, 39, 30, 107, 15, 125, 85, 10, 65, 54, 88],
    [20, 106, 46, 66, 8, 116, 29, 61, 99, 80, 90, 37, 123],
    [51, 25, 84, 129, 56, 4, 109, 96, 28, 36, 47, 11, 71],
    [33, 102, 21, 9, 17, 49, 124, 79, 64, 91, 42, 69, 53],
    [60, 14, 1, 27, 103, 126, 75, 89, 50, 120, 19, 32, 110],
    [92, 111, 130, 59, 31, 12, 81, 43, 55, 5, 74, 22, 101],
    [128, 58, 118, 48, 108, 38, 98, 93, 23, 83, 13, 73, 3],
];

fn bar(ascends: bool, descends: bool) -> char {
    ['T', 'D', 'A', 'F'][2 * usize::from(ascends) + usize::from(descends)]
}

/// The numbers of this many bits, of which `set` are 1, in rising order.
fn choices(bits: u32, set: u32) -> impl DoubleEndedIterator<Item = u32> + Clone {
    (0..1u32 << bits).filter(move |number| number.count_ones() == set)
}

fn imb(digits: &[u32]) -> Option<String> {
    let (tracking, routing) = digits.split_at_checked(20).filter(|(tracking, _)| tracking[1] < 5)?;
    let append = |number: u128, digits: &[u32]| {
        digits.iter().fold(number, |number, &digit| 10 * number + u128::from(digit))
    };
    let offset = [(0, 0), (5, 1), (9, 100_001), (11, 1_000_100_001)]
        .into_iter()
        .find(|(length, _)| *length == routing.len())?
        .1;
    let number = append(
        5 * append(append(0, routing) + offset, &tracking[..1]) + u128::from(tracking[1]),
        &tracking[2..],
    );
    let divide = |check: u32, place: u32| {
        (check << 1 ^ if (check >> 10 ^ (number >> place) as u32) & 1 == 1 { 0xf35 } else { 0 }) & 0x7ff
    };
    let check = (0..102).rev().fold(0x7ff, divide);
    // Each character is followed by its mirror image, and the symmetric ones come last.
    let mirror = |pattern: u32| pattern.reverse_bits() >> 19;
    let characters = [5, 2].into_iter().flat_map(|set| {
        let pairs = choices(13, set)
            .filter(move |&pattern| pattern < mirror(pattern))
            .flat_map(move |pattern| [pattern, mirror(pattern)]);
        pairs.chain(choices(13, set).filter(move |&pattern| pattern == mirror(pattern)).rev())
    });
    let (characters, mut extenders) = (Vec::from_iter(characters), [false; 131]);
    for (place, bars) in (0..).zip(IMB_BARS) {
        let codeword = match place {
            9 => 2 * (number % 636),
            0 => number / 636 / 1365u128.pow(8) + 659 * u128::from(check >> 10),
            _ => number / 636 / 1365u128.pow(8 - place) % 1365,
        };
        let (character, inverted) = (characters[codeword as usize], check >> place & 1);
        (0..).zip(bars).for_each(|(bit, at)| extenders[usize::from(at)] = character >> bit & 1 != inverted);
    }
    Some((1..=65).map(|at| bar(extenders[at + 65], extenders[at])).collect())
}

fn postnet(digits: &[u32]) -> Option<String> {
    // In rising order, the two-of-five patterns stand for 1 to 9 and then 0.
    let (patterns, check) = (Vec::from_iter(choices(5, 2)), 10 - digits.iter().sum::<u32>() % 10);
    let bars = digits.iter().chain([&check]).flat_map(|digit| {
        let pattern = patterns[(*digit as usize + 9) % 10];
        (0..5).rev().map(move |place| if pattern >> place & 1 == 1 { 'F' } else { 'H' })
    });
    [5, 9, 11].contains(&digits.len()).then(|| format!("F{}F", String::from_iter(bars)))
}

fn rm4scc(values: &[u32]) -> Option<String> {
    let patterns = Vec::from_iter(choices(4, 2));
    let cells = values.iter().map(|value| [value / 6, value % 6]);
    let check = [0, 1].map(|k| (cells.clone().map(|cell| cell[k] + 1).sum::<u32>() + 5) % 6);
    let bars = cells.chain([check]).flat_map(|cell| {
        let [up, down] = cell.map(|at| patterns[at as usize]);
        (0..4).rev().map(move |place| bar(up >> place & 1 == 1, down >> place & 1 == 1))
    });
    (!values.is_empty()).then(|| format!("A{}F", String::from_iter(bars)))
}

impl Symbology {
    /// The bars for some data, whose spaces and hyphens are dropped: Full, Ascender, Descender, Tracker or Half.
    ///
    /// ```
    /// let bars = bcednet::mail::Symbology::Postnet.bars("10000")?;
    /// assert!(bars.starts_with("FHHHFFFFHHH"));
    /// # Ok::<(), bcednet::Error>(())
    /// ```
    pub fn bars(self, data: &str) -> Result<String> {
        let (radix, encode, needs): (_, fn(&[u32]) -> _, _) = match self {
            Self::Imb => (10, imb, "20 digits, the second of them 0 to 4, and then a ZIP code"),
            Self::Postnet => (10, postnet, "5, 9 or 11 digits"),
            Self::Rm4scc => (36, rm4scc, "letters and digits"),
        };
        let values = Option::<Vec<_>>::from_iter(
            data.chars()
                .filter(|character| !" -".contains(*character))
                .map(|character| character.to_digit(radix)),
        );
        values
            .and_then(|values| encode(&values))
            .ok_or_else(|| Error::Input(format!("this barcode needs {needs}, not {data:?}")))
    }

    /// The barcode as an SVG file, sized in millimetres, with its clear zone.
    pub fn svg(self, data: &str) -> Result<String> {
        /// All three have 22 bars an inch.
        const PITCH: f32 = 25.4 / 22.0;
        const WIDTH: f32 = 0.508;
        // The heights of a full and of a short bar, and the clear zone at the ends, and above and below.
        let [full, short, ends, sides] = match self {
            Self::Imb => [3.683, 1.219, 3.175, 1.016],
            Self::Postnet => [3.175, 1.27, 3.175, 1.016],
            Self::Rm4scc => [5.08, 1.27, 2.0, 2.0],
        };
        let (bars, extender) = (self.bars(data)?, (full - short) / 2.0);
        let (width, height) = (2.0 * ends + (bars.len() - 1) as f32 * PITCH + WIDTH, full + 2.0 * sides);
        let rectangle = |(at, bar): (usize, char)| {
            let top = if bar == 'H' { full - short } else { extender * f32::from("DT".contains(bar)) };
            let (x, y, tall) = (
                ends + at as f32 * PITCH,
                sides + top,
                full - top - extender * f32::from("AT".contains(bar)),
            );
            format!("<rect x=\"{x:.3}\" y=\"{y:.3}\" width=\"{WIDTH}\" height=\"{tall:.3}\"/>\n")
        };
        Ok(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.3}mm\" height=\"{height:.3}mm\" \
             viewBox=\"0 0 {width:.3} {height:.3}\" style=\"background:white\">\n{}</svg>\n",
            String::from_iter(bars.chars().enumerate().map(rectangle))
        ))
    }
}
