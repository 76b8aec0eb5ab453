//! The resolution that a picture's file states, in dots an inch across and down.

use std::io::{BufRead, Read, Seek};

use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::{IfdPointer, Tag};

const CENTIMETRES_AN_INCH: f32 = 2.54;
/// TIFF's units.
const INCH: u16 = 2;
const CENTIMETRE: u16 = 3;

/// Files that do not know often say 0 or 1.
fn plausible(dots: [f32; 2]) -> Option<[u32; 2]> {
    dots.iter().all(|dots| (10.0..100_000.0).contains(dots)).then(|| dots.map(|dots| dots.round() as u32))
}

/// From a PNG's pHYs or a JPEG's JFIF header. `start` is the file's first bytes.
pub(super) fn of_picture(mut file: impl BufRead + Seek, start: &[u8]) -> Option<[u32; 2]> {
    if start.starts_with(b"\x89PNG") {
        let stated = png::Decoder::new(file).read_info().ok()?.info().pixel_dims?;
        let dots = [stated.xppu, stated.yppu].map(|dots| dots as f32 * CENTIMETRES_AN_INCH / 100.0);
        return plausible(dots).filter(|_| stated.unit == png::Unit::Meter);
    }
    let mut header = [0; 18];
    file.read_exact(&mut header).ok()?;
    let [0xff, 0xd8, 0xff, 0xe0, _, _, b'J', b'F', b'I', b'F', 0, _, _, unit @ (1 | 2), a, b, c, d] = header
    else {
        return None;
    };
    let scale = if unit == 1 { 1.0 } else { CENTIMETRES_AN_INCH };
    plausible([[a, b], [c, d]].map(|dots| scale * f32::from(u16::from_be_bytes(dots))))
}

/// Of a TIFF's page as it is decoded, which stretches a fax.
pub(super) fn of_tiff(file: impl Read + Seek, directory: u64) -> Option<[u32; 2]> {
    let mut decoder = Decoder::new(file).ok()?;
    let directory = decoder.read_directory(IfdPointer(directory)).ok()?;
    let mut tags = decoder.read_directory_tags(&directory);
    let mut number = |tag| tags.get_tag(tag).and_then(Value::into_u16).ok();
    let scale = match number(Tag::ResolutionUnit).unwrap_or(INCH) {
        INCH => 1.0,
        CENTIMETRE => CENTIMETRES_AN_INCH,
        _ => return None,
    };
    let bits = number(Tag::BitsPerSample).unwrap_or(1);
    let [across, down] = [Tag::XResolution, Tag::YResolution].map(|tag| match tags.get_tag(tag) {
        Ok(Value::Rational(dots, units)) => scale * dots as f32 / units as f32,
        _ => f32::NAN,
    });
    plausible([across, if super::tiff::is_squat(bits.into(), across / down) { 2.0 * down } else { down }])
}
