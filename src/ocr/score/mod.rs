//! Scores on labelled crops, photographs and pages.

mod crops;
mod pages;
mod scenes;

pub use crops::{Misread, ReadScore};
pub use pages::{PageScore, has_pages, text_path};
pub use scenes::{IGNORED, LabelledScene, SceneScore, has_scenes, read_scenes, words_path};
