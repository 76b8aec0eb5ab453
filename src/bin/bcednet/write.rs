//! Writing files, and pictures that are marked as this command's.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, Result};
use bcednet::image::DynamicImage;

/// The text chunk that marks a PNG as an output.
const MARK: (&str, &str) = ("Software", "bcednet --out");

/// Whether a file is a picture that [`draw`] wrote.
pub fn is_drawn(path: &Path) -> bool {
    let reader =
        File::open(path).ok().and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
    reader.is_some_and(|reader| {
        reader.info().uncompressed_latin1_text.iter().any(|chunk| (&*chunk.keyword, &*chunk.text) == MARK)
    })
}

/// Writes a grey or RGB picture as a marked PNG. It appears whole, so a search of the folder never finds half.
pub fn draw(path: &Path, picture: impl Into<DynamicImage>) -> Result<()> {
    let (picture, partial) =
        (picture.into(), path.with_file_name(format!(".bcednet-{}", std::process::id())));
    written(path, |path| {
        let mut encoder =
            png::Encoder::new(BufWriter::new(File::create(&partial)?), picture.width(), picture.height());
        encoder.set_color(if picture.color().has_color() {
            png::ColorType::Rgb
        } else {
            png::ColorType::Grayscale
        });
        encoder.set_compression(png::Compression::Fast);
        encoder.add_text_chunk(MARK.0.into(), MARK.1.into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture.as_bytes())?;
        writer.finish()?;
        anyhow::Ok(std::fs::rename(&partial, path)?)
    })
}

/// Names the file in the error of writing it.
pub fn written<'a, E: Into<anyhow::Error>>(
    path: &'a Path,
    write: impl FnOnce(&'a Path) -> Result<(), E>,
) -> Result<()> {
    write(path).map_err(Into::into).with_context(|| path.display().to_string())
}
