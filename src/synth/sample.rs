//! A labelled crop.

use image::GrayImage;

/// A labelled crop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The picture.
    pub crop: GrayImage,
    /// Each pixel's character, `'\0'` for background. Empty where that is not known.
    pub labels: Vec<char>,
    /// The text, left to right.
    pub text: String,
}

impl Sample {
    /// The label of a pixel that is not to be learnt from.
    pub const UNLABELLED: char = '\u{1}';

    /// The labels as a picture of Latin-1 codes, if they are known.
    pub fn mask(&self) -> Option<GrayImage> {
        let codes = self.labels.iter().map(|&label| u8::try_from(label).unwrap_or(0)).collect();
        GrayImage::from_raw(self.crop.width(), self.crop.height(), codes)
    }
}
