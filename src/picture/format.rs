//! Telling a picture's format from its first bytes, or from its name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use image::ImageFormat;

use super::{jpeg2000, pdf};
use crate::error::{Error, Result};

/// Enough of a file to tell its format.
pub(super) const SIGNATURE: u64 = 16;

/// Those that `image` does not know.
const EXTENSIONS: [&str; 16] = [
    "pdf", "jpe", "jif", "dib", "heic", "heif", "hif", "jxl", "jp2", "j2k", "j2c", "jpc", "jpf", "jpx",
    "jpm", "jxr",
];

/// Whether the name ends like a picture's. Formats that cannot be decoded count too, so that they are
/// reported and not passed over.
pub fn has_picture_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ImageFormat::from_extension(&extension).is_some() || EXTENSIONS.iter().any(|known| extension == *known)
}

/// Whether a file starts like a picture or a scanned document, in a format that can be decoded or not.
pub fn has_picture_signature(path: &Path) -> bool {
    let mut start = Vec::new();
    // The signatures of BMP and PNM are two letters, with which a text may start too.
    File::open(path).and_then(|file| file.take(SIGNATURE).read_to_end(&mut start)).is_ok()
        && (unsupported(&start).is_some()
            || has_own_decoder(&start)
            || image::guess_format(&start)
                .is_ok_and(|format| ![ImageFormat::Bmp, ImageFormat::Pnm].contains(&format)))
}

/// Whether a file that starts so is decoded without `image`.
pub(super) fn has_own_decoder(start: &[u8]) -> bool {
    is_tiff(start) || pdf::is_pdf(start) || jpeg2000::is_jpeg2000(start)
}

/// The format of a file that starts so, or what to do about it.
pub(super) fn format(start: &[u8]) -> Result<ImageFormat> {
    Err(Error::Picture(match (image::guess_format(start), unsupported(start)) {
        (Ok(format), _) if format.reading_enabled() => return Ok(format),
        (_, Some((name, command))) => format!("it is {name}; convert it with `{command}`"),
        (Ok(format), _) => format!("it is {}; convert it with `magick IN OUT.png`", name(format)),
        _ if start.is_empty() => "the file is empty".into(),
        _ => "it is not a PNG, JPEG, JPEG 2000, WebP, TIFF, BMP, GIF, PNM or PDF file".into(),
    }))
}

pub(super) fn name(format: ImageFormat) -> String {
    format!("{format:?}").to_uppercase()
}

/// A format that `image` does not know, and a command that converts it.
fn unsupported(start: &[u8]) -> Option<(&'static str, &'static str)> {
    let has = |at: usize, signatures: &[&[u8]]| {
        signatures.iter().any(|signature| start.get(at..).is_some_and(|rest| rest.starts_with(signature)))
    };
    Some(match () {
        () if has(4, &[b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1"]) => {
            ("HEIC", "heif-convert IN.heic OUT.jpg")
        }
        () if has(0, &[b"\xff\x0a", b"\0\0\0\x0cJXL "]) => ("JPEG XL", "djxl IN.jxl OUT.png"),
        () if has(0, &[b"II\xbc"]) => ("JPEG XR", "JxrDecApp -i IN.jxr -o OUT.tif"),
        () if has(0, &[b"AT&TFORM"]) => ("DjVu", "ddjvu -format=tiff IN.djvu OUT.tif"),
        () if has(0, &[b"8BPS"]) => ("a Photoshop file", "magick 'IN.psd[0]' OUT.png"),
        () if has(0, &[b"FUJIFILM", b"IIRO", b"IIU\0"]) || has(4, &[b"ftypcrx "]) => {
            ("a camera's raw file", "dcraw_emu -T IN")
        }
        () => return None,
    })
}

pub(super) fn is_tiff(start: &[u8]) -> bool {
    matches!(start, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub(super) fn damaged(format: ImageFormat, cause: impl ToString) -> Error {
    Error::Picture(format!("the {} is truncated or damaged ({})", name(format), cause.to_string().trim()))
}

pub(super) fn unusual(cause: impl std::fmt::Display) -> Error {
    Error::Picture(format!("the TIFF is damaged or unusual ({cause}); try `magick IN.tif OUT.png`"))
}
