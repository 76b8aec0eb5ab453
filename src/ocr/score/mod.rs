//! Scores on labelled crops and photographs.

mod crops;
mod scenes;

pub use crops::{Misread, ReadScore};
pub use scenes::{IGNORED, LabelledScene, SceneScore, has_scenes, read_scenes, words_path};
