//! Readings in other programs' formats: Tesseract's TSV and hOCR.

mod tesseract;

pub use tesseract::Format;
