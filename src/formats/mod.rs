//! Results in other programs' formats: Tesseract's TSV and hOCR, BRF, and barcodes as SVG.

mod barcode;
mod tesseract;

pub use barcode::Symbology;
pub use tesseract::Format;

use crate::decode::braille::Dots;

/// Unicode Braille as one page of a BRF file: Braille ASCII, with CR LF after each line and a form feed.
///
/// ```
/// assert_eq!(bcednet::formats::brf("⠠⠓⠊⠀⠼⠁"), ",HI #A\r\n\x0c");
/// ```
pub fn brf(braille: &str) -> String {
    let line =
        |line: &str| String::from_iter(line.chars().filter_map(Dots::from_char).map(Dots::to_ascii)) + "\r\n";
    String::from_iter(braille.lines().map(line)) + "\x0c"
}
