//! Readings in other programs' formats: Tesseract's TSV and hOCR, and searchable PDF.

mod pdf;
mod tesseract;

#[doc(hidden)]
pub use pdf::is_searchable_copy;
pub use pdf::{SearchablePdf, Sheet};
pub use tesseract::Format;
