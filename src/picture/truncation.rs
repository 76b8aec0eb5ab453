//! Telling a truncated file from its structure. A decoder finds out only at the end, with the whole picture in
//! memory, and `image` then fills a JPEG's missing part with grey.

use std::io::{BufRead, Read, Seek, SeekFrom};

use image::ImageFormat;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::limits::check_size;
use crate::error::{Error, Result};

pub(super) fn truncated(format: ImageFormat) -> Error {
    Error::Picture(format!("the {} is truncated", format!("{format:?}").to_uppercase()))
}

/// Refuses a file that ends before its pixels do, and rewinds any other.
pub(super) fn check(file: &mut (impl BufRead + Seek), format: ImageFormat) -> Result<()> {
    let length = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let is_whole = match format {
        ImageFormat::Jpeg => jpeg_has_end(file)?,
        ImageFormat::Gif => gif_has_frame(&mut *file),
        ImageFormat::Png => png_pixels_end(file) <= length,
        ImageFormat::Bmp => bmp_pixels_end(file).is_none_or(|end| end <= length),
        // RIFF's count leaves out the first eight bytes, and some writers' does not.
        ImageFormat::WebP => {
            bytes_at(file, 4).is_ok_and(|count| u64::from(u32::from_le_bytes(count)) <= length)
        }
        _ => true,
    };
    if is_whole { Ok(file.rewind()?) } else { Err(truncated(format)) }
}

pub(super) fn bytes_at<const N: usize>(file: &mut (impl Read + Seek), at: u64) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn jpeg_has_end(file: &mut (impl BufRead + Seek)) -> Result<bool> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut headers = JpegDecoder::new_with_options(&mut *file, options);
    headers.decode_headers().map_err(|cause| {
        Error::Picture(format!("the JPEG is truncated, damaged or unusual ({})", cause.to_string().trim()))
    })?;
    let [width, height] = headers.info().map_or([0; 2], |info| [info.width, info.height].map(u32::from));
    check_size(width, height)?;
    // Phones put more after the end marker. Each block of 64 pixels takes at least a bit before it.
    let (pixels, mut has_end) = (u64::from(width) * u64::from(height), false);
    while !has_end && file.skip_until(0xff)? > 0 {
        has_end = file.fill_buf()?.first() == Some(&0xd9);
    }
    Ok(has_end && 8 * 64 * file.stream_position()? >= pixels)
}

fn gif_has_frame(file: impl Read) -> bool {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    let first = options.read_info(file).and_then(|mut decoder| decoder.read_next_frame().map(drop));
    !matches!(first, Err(gif::DecodingError::UnexpectedEof))
}

/// Where the last chunk of pixels says that it ends.
fn png_pixels_end(file: &mut (impl Read + Seek)) -> u64 {
    let (mut at, mut end, mut skip, mut header) = (8, 0, 8, [0; 8]);
    // A relative seek keeps a reader's buffer, which holds several chunks.
    while file.seek_relative(skip).and_then(|()| file.read_exact(&mut header)).is_ok()
        && let [a, b, c, d, kind @ ..] = header
        && (end == 0 || &kind == b"IDAT")
        && kind.iter().all(u8::is_ascii_alphabetic)
    {
        let length = u32::from_be_bytes([a, b, c, d]);
        (at, skip) = (at + 12 + u64::from(length), i64::from(length) + 4);
        end = if &kind == b"IDAT" { at } else { 0 };
    }
    end
}

/// The least length of an uncompressed file. The one in its header is often wrong.
fn bmp_pixels_end(file: &mut (impl Read + Seek)) -> Option<u64> {
    let fields: [i32; 6] = bytemuck::cast(bytes_at::<24>(file, 10).ok()?);
    let [start, header, width, height, planes_and_bits, compression] =
        fields.map(|field| u64::from(i32::from_le(field).unsigned_abs()));
    let pixels = (width * height / 8).saturating_mul(planes_and_bits >> 16);
    (header >= 40 && matches!(compression, 0 | 3)).then_some(pixels.saturating_add(start))
}
