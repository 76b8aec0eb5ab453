//! A picture in `--out` is marked as the command's, and holds the checksums of the files that were written beside it.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::Result;
use bcednet::image::DynamicImage;

/// The keyword and text of the chunk that marks a PNG as an output.
const MARK: (&str, &str) = ("Software", "bcednet --out");
/// The keyword of a chunk that holds a sidecar's fingerprint.
const SIDECAR: &str = "Sidecar";

/// A grey or RGB picture as a PNG that is marked as an output, and has the `fingerprints` of its sidecars.
pub fn marked_png(picture: impl Into<DynamicImage>, fingerprints: &[String]) -> Result<Vec<u8>> {
    let (picture, mut bytes) = (picture.into(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(if picture.color().has_color() {
        png::ColorType::Rgb
    } else {
        png::ColorType::Grayscale
    });
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk(MARK.0.into(), MARK.1.into())?;
    for fingerprint in fingerprints {
        encoder.add_text_chunk(SIDECAR.into(), fingerprint.clone())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.as_bytes())?;
    writer.finish()?;
    Ok(bytes)
}

/// Those in a [`marked_png`]; `None` for any other file.
pub fn fingerprints(path: &Path) -> Option<Vec<String>> {
    // Opening a named pipe would wait for ever.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let reader = png::Decoder::new(BufReader::new(file)).read_info().ok()?;
    let chunks = || reader.info().uncompressed_latin1_text.iter();
    chunks()
        .any(|chunk| (&*chunk.keyword, &*chunk.text) == MARK)
        .then(|| chunks().filter(|chunk| chunk.keyword == SIDECAR).map(|chunk| chunk.text.clone()).collect())
}

/// Whether a file is a picture that `--out` drew.
pub fn is_drawn(path: &Path) -> bool {
    fingerprints(path).is_some()
}
