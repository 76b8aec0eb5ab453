//! The sample pictures, and ways to change them.

use std::path::{Path, PathBuf};

use bcednet::image::{DynamicImage, GrayImage, Luma, imageops};
use bcednet::picture;

pub const WORD: &str = "assets/samples/word.png";
pub const SCENE: &str = "assets/samples/scenes/scene.png";
pub const LINE: &str = "assets/samples/line.png";

/// What the renderer wrote in a sample.
pub fn truth(sample: &str) -> String {
    let labels = bcednet::dataset::read_labels(Path::new("assets/samples")).unwrap();
    labels.into_iter().find(|labelled| labelled.path == Path::new(sample)).unwrap().text
}

pub fn grey(sample: &str) -> GrayImage {
    picture::open(sample).unwrap().into_luma8()
}

/// The picture at `left` and `top` on a larger ground, of its own corner's grey.
pub fn padded(picture: &GrayImage, [left, top, right, bottom]: [u32; 4]) -> GrayImage {
    let (width, height) = (left + picture.width() + right, top + picture.height() + bottom);
    let mut ground = GrayImage::from_pixel(width, height, Luma(picture.get_pixel(0, 0).0));
    imageops::replace(&mut ground, picture, left.into(), top.into());
    ground
}

pub fn save(picture: impl Into<DynamicImage>, folder: &Path, name: &str) -> PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    picture.into().save(&path).unwrap();
    path
}

/// A folder of the public data sets, which lie outside the repository. A test that needs one is `#[ignore]`d, and
/// `tests/run` includes it where they are present.
pub fn real_data(folder: &str) -> PathBuf {
    let path = Path::new("../shared/data").join(folder);
    assert!(path.is_dir(), "{} is absent", path.display());
    path
}
