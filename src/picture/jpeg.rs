//! JPEG, with its scans decoded strictly. Through `image`, the decoder fills what is missing with grey.

use std::collections::HashMap;
use std::io::Read;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageFormat, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::exif::orientation;
use super::format::damaged;
use super::limits::{MAX_BYTES, check_size};
use crate::error::{Error, Result};

const END_MARKER: &[u8; 2] = b"\xff\xd9";
const ADOBE_SEGMENT: &[u8; 9] = b"\xff\xee\0\x0eAdobe";
/// A byte of ones in a scan. No Huffman code is all ones.
const ONES: &[u8] = b"\xff\0";

/// What a JPEG says of itself.
pub(crate) struct Header {
    pub size: [u32; 2],
    pub components: u8,
    pub orientation: Orientation,
    /// Its ICC profile, if that suits its components.
    pub profile: Option<Vec<u8>>,
    /// Adobe's CMYK stores full ink as 0.
    pub is_inverted: bool,
    /// The end marker, if the file lacks it.
    pub lost_end: &'static [u8],
}

impl Header {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), lenient());
        decoder.decode_headers().ok()?;
        let info = decoder.info()?;
        let (headers, scans) = bytes.split_at_checked(decoder.inner_reader().position().ok()? as usize)?;
        let space: &[u8] = match info.components {
            1 => b"GRAY",
            3 => b"RGB ",
            4 => b"CMYK",
            _ => return None,
        };
        Some(Self {
            size: [info.width, info.height].map(u32::from),
            components: info.components,
            orientation: orientation(decoder.exif().map(Vec::as_slice)),
            profile: decoder.icc_profile().filter(|profile| profile.get(16..20) == Some(space)),
            is_inverted: info.components == 4 && headers.array_windows().any(|tag| tag == ADOBE_SEGMENT),
            lost_end: if has_end(scans) { &[] } else { END_MARKER },
        })
    }
}

pub(super) fn has_end(bytes: &[u8]) -> bool {
    bytes.array_windows().rev().any(|tag| tag == END_MARKER)
}

/// Many cameras and editors leave stray bytes among the headers.
fn lenient() -> DecoderOptions {
    DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX)
}

pub(super) fn decode(file: impl Read) -> Result<DynamicImage> {
    let (mut picture, orientation) = stored(file)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// The pixels as they are stored, and what turns them upright.
pub(super) fn stored(file: impl Read) -> Result<(DynamicImage, Orientation)> {
    let failed = |cause| match cause {
        DecodeErrors::Unsupported(scheme) => {
            Error::Picture(format!("the JPEG is of a rare kind ({scheme:?}); try `magick IN OUT.png`"))
        }
        _ => damaged(ImageFormat::Jpeg, cause),
    };
    // A file that lacks only its end marker is whole, and nothing after the first marker is read.
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).chain(&END_MARKER[..]).read_to_end(&mut bytes)?;
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes), lenient());
    decoder.decode_headers().map_err(failed)?;
    if decoder.info().is_some_and(|info| info.sof.is_progressive()) {
        let scans = decoder.inner_reader().position().map_err(|cause| failed(cause.into()))? as usize;
        let length = bytes[scans..].array_windows().position(|marker| marker == END_MARKER).unwrap_or(0);
        bytes.truncate(scans + length);
        if !has_last_scans(&bytes[scans..]) {
            return Err(damaged(ImageFormat::Jpeg, "its last scans are missing"));
        }
        // The decoder goes on with zeros where a progressive scan ends early. Given ones instead, it fails.
        bytes.extend(ONES.repeat(32).iter().chain(END_MARKER));
        decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes), lenient());
        decoder.decode_headers().map_err(failed)?;
    }
    let [width, height] = decoder.info().map_or([0; 2], |info| [info.width, info.height].map(u32::from));
    check_size(width, height)?;
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let colours = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(lenient().set_strict_mode(true).jpeg_set_out_colorspace(colours));
    let mut fill = |pixels: &mut [u8]| decoder.decode_into(pixels).map_err(failed);
    let picture = if is_grey {
        let mut picture = GrayImage::new(width, height);
        fill(&mut picture).map(|()| picture.into())
    } else {
        let mut picture = RgbImage::new(width, height);
        fill(&mut picture).map(|()| picture.into())
    };
    Ok((picture?, orientation(decoder.exif().map(Vec::as_slice))))
}

/// Whether progressive scans reach the last bit of each AC coefficient. The decoder is content with fewer, which give a
/// blurred picture.
fn has_last_scans(scans: &[u8]) -> bool {
    let mut finished: HashMap<u8, u64> = HashMap::new();
    for header in scans.array_windows() {
        if let [0xff, 0xda, 0, 8, 1, component, _, first @ 1..64, last @ 1..64, bits] = *header {
            let band = (u64::MAX << first) & (u64::MAX >> (63 - last));
            *finished.entry(component).or_default() |= if bits & 0xf == 0 { band } else { 0 };
        }
    }
    !finished.is_empty() && finished.values().all(|&coefficients| coefficients == u64::MAX << 1)
}
