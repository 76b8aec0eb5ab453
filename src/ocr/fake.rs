//! A detector and a reader with fake networks, for the tests of tasks.

use image::{GrayImage, Luma};

use super::{Detector, Reader};
use crate::engine::fake::{network, one_hot};
use crate::geometry::Quad;

const DETECTOR: &str = r#"
    name = "fake"
    head = "word-regions"
    preprocessing = "local"
    graph.input = { height = 32, width = 32 }
    graph.blocks = [
      { name = "a", conv = "adapter", kernel = 3, stride = 2, channels = 32 },
      { name = "b", conv = "binary", kernel = 1, channels = 3 },
    ]"#;

/// A blank picture of one tile.
pub(crate) fn page() -> GrayImage {
    GrayImage::from_pixel(640, 400, Luma([200]))
}

/// Finds these words in the [`page`], and nothing in its smaller copies.
pub(crate) fn detector(words: impl IntoIterator<Item = Quad>) -> Detector {
    let core = |word: Quad| word.grown(-0.2 * word.height(), -0.2 * word.height());
    let (cores, width) = (Vec::from_iter(words.into_iter().map(core)), page().width() as usize);
    Detector::with_network(network(DETECTOR, move |_, input, map| {
        let is_core = |at: usize| {
            let centre = [at % map.width, at / map.width].map(|place| 2.0 * place as f32 + 1.0);
            input.width == width && cores.iter().any(|core| core.contains(centre))
        };
        (0..map.area()).flat_map(|at| one_hot(2 * usize::from(is_core(at)), 3)).collect()
    }))
}

/// Reads in each line the ASCII that `text` gives for the line's width, at a height of 32.
pub(crate) fn reader(text: impl Fn(usize) -> &'static str + Send + Sync + 'static) -> Reader {
    let alphabet = String::from_iter(' '..='~');
    let recipe = format!(
        r#"name = "fake"
        head = "ctc"
        preprocessing = "global"
        alphabet = {alphabet:?}
        graph.input = {{ height = 32, width = 32 }}
        graph.lstm = {{ features = 32, hidden = 32 }}
        graph.blocks = [
          {{ name = "a", conv = "adapter", kernel = 3, stride = 2, channels = 32 }},
          {{ name = "b", conv = "binary", kernel = 1, channels = 32 }},
        ]"#
    );
    Reader::with_network(network(&recipe, move |_, input, map| {
        let (text, mut classes) = (text(input.width), vec![0; map.width]);
        for (place, character) in text.bytes().enumerate() {
            classes[(2 * place + 1) * map.width / (2 * text.len())] = usize::from(character - b' ') + 1;
        }
        classes.into_iter().flat_map(|class| one_hot(class, alphabet.len() + 1)).collect()
    }))
}
