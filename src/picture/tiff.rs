//! The parts of TIFF that `image` lacks: later pages, palettes, grey with few bits or with alpha, a colour
//! scanner's YCbCr, separate planes, and the coding, bit order and tall pixels of faxes.
//! The decoders are shown a file in which some of these are edited away.

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use image::codecs::tiff::TiffDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, GrayAlphaImage, ImageBuffer, Rgb, RgbImage};
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::format::unusual;
use super::limits::{MAX_PIXELS, check_size};
use super::tiles::Tiling;
use super::{codecs, fax};
use crate::error::{Error, Result};
use crate::geometry::Size;

/// Tags' values.
const GREY: u32 = 1;
const PALETTE: u32 = 3;
const CMYK: u32 = 5;
const YCBCR: u32 = 6;
const LOWEST_BIT_FIRST: u32 = 2;
const UNCOMPRESSED: u32 = 1;
/// The type of a 32-bit value.
const LONG: u64 = 4;

impl From<tiff::TiffError> for Error {
    fn from(error: tiff::TiffError) -> Self {
        unusual(error)
    }
}

/// Whether a page is a fax whose dots are about twice as high as they are wide.
pub(super) fn is_squat(bits: u32, dot_aspect: f32) -> bool {
    bits == 1 && (1.8..2.2).contains(&dot_aspect)
}

/// Where each page's directory lies, passing over thumbnails. An error ends the list.
pub(super) fn directories(file: impl Read + Seek) -> Vec<Result<u64>> {
    let mut decoder = match Decoder::new(file) {
        Ok(decoder) => decoder,
        Err(error) => return vec![Err(error.into())],
    };
    let mut found = Vec::new();
    loop {
        let is_thumbnail = decoder.get_tag_u32(Tag::NewSubfileType).is_ok_and(|kind| kind & 1 == 1);
        let here = decoder.ifd_pointer().map(|pointer| pointer.0);
        found.extend(here.filter(|_| !is_thumbnail || (found.is_empty() && !decoder.more_images())).map(Ok));
        if !decoder.more_images() {
            return found;
        }
        // A page that is merely unusual has been reached, and fails when it is decoded.
        if let Err(error) = decoder.next_image()
            && decoder.ifd_pointer().map(|pointer| pointer.0).is_none_or(|now| Some(now) == here)
        {
            found.push(Err(error.into()));
            return found;
        }
    }
}

/// A file with some bytes replaced, and the bits of others reversed.
struct Edited<R> {
    file: R,
    replaced: Vec<(u64, u8)>,
    reversed: Vec<Range<u64>>,
}

impl<R: Read + Seek> Read for Edited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let (start, count) = (self.file.stream_position()?, self.file.read(buffer)?);
        let place = |at: u64| at.saturating_sub(start).min(count as u64) as usize;
        self.replaced.iter().for_each(|&(at, byte)| buffer[place(at)..place(at + 1)].fill(byte));
        for range in &self.reversed {
            buffer[place(range.start)..place(range.end)]
                .iter_mut()
                .for_each(|byte| *byte = byte.reverse_bits());
        }
        Ok(count)
    }
}

impl<R: Seek> Seek for Edited<R> {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.file.seek(to)
    }
}

impl<R: Read + Seek> Edited<R> {
    fn decoder(&mut self) -> Result<Decoder<BufReader<&mut Self>>> {
        self.rewind()?;
        Ok(Decoder::new(BufReader::new(self))?)
    }

    fn bytes_at<const N: usize>(&mut self, at: u64) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.seek(SeekFrom::Start(at))?;
        self.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// Decodes the page whose directory lies here.
pub(super) fn decode(file: impl Read + Seek, directory: u64) -> Result<DynamicImage> {
    let mut file = Edited { file, replaced: Vec::new(), reversed: Vec::new() };
    let file_length = file.seek(SeekFrom::End(0))?;
    let header = file.bytes_at::<4>(0)?;
    // The bytes of an offset, and a number in the file's own byte order.
    let wide = if header.contains(&43) { 8 } else { 4 };
    let stored = |number: u64, length: u64| {
        (0..length)
            .map(move |at| (number >> (8 * if header[0] == b'I' { at } else { length - 1 - at })) as u8)
    };
    file.replaced.extend((wide..).zip(stored(directory, wide)));
    // Gives one of the page's tags another value.
    let set = |file: &mut Edited<_>, tag: Tag, value: u32| {
        let mut entry = directory + if wide == 8 { 8 } else { 2 };
        while !file.bytes_at::<2>(entry)?.into_iter().eq(stored(tag.to_u16().into(), 2)) {
            entry += 4 + 2 * wide;
        }
        file.replaced
            .extend((entry + 2..).zip(stored(LONG, 2).chain(stored(1, wide)).chain(stored(value.into(), 4))));
        Ok::<_, Error>(())
    };

    let mut decoder = file.decoder()?;
    let ((width, height), mut number) =
        (decoder.dimensions()?, |tag| decoder.get_tag_u32_vec(tag).ok()?.first().copied());
    let [colours, order, compression, turn, bits, samples] = [
        Tag::PhotometricInterpretation,
        Tag::FillOrder,
        Tag::Compression,
        Tag::Orientation,
        Tag::BitsPerSample,
        Tag::SamplesPerPixel,
    ]
    .map(|tag| number(tag).unwrap_or(1));
    let tile =
        number(Tag::TileWidth).zip(number(Tag::TileLength)).filter(|&(columns, rows)| columns.min(rows) > 0);
    let tiling = tile.map(|tile| Tiling { page: [width, height], tile: tile.into() });
    let [across, down] = [Tag::XResolution, Tag::YResolution].map(|tag| match decoder.get_tag(tag) {
        Ok(Value::Rational(dots, inches)) => dots as f32 / inches as f32,
        _ => f32::NAN,
    });
    check_size(width, height)?;
    let [starts, lengths] =
        [[Tag::StripOffsets, Tag::TileOffsets], [Tag::StripByteCounts, Tag::TileByteCounts]].map(|tags| {
            tags.into_iter().find_map(|tag| decoder.get_tag_u64_vec(tag).ok()).unwrap_or_default()
        });
    let parts = starts.into_iter().zip(lengths).map(|(start, length)| start..start.saturating_add(length));
    // Some scanners give a compressed strip the length that it had before.
    if parts.clone().any(|part| file_length < if compression == UNCOMPRESSED { part.end } else { part.start })
    {
        return Err(Error::Picture("the TIFF is truncated".into()));
    }
    let palette = (colours == PALETTE).then(|| decoder.get_tag_u16_vec(Tag::ColorMap)).transpose()?;
    if order == LOWEST_BIT_FIRST {
        file.reversed.extend(parts.clone());
    }
    if palette.is_some() {
        // Its indices are decoded as if they were grey.
        set(&mut file, Tag::PhotometricInterpretation, GREY)?;
    }
    if let Some([width, height]) = tiling.map(Tiling::column) {
        check_size(width, height)?;
        set(&mut file, Tag::ImageWidth, width)?;
        set(&mut file, Tag::ImageLength, height)?;
    }
    let needs_unpacking = matches!(
        (samples, bits, colours),
        (1, 1 | 8 | 16, PALETTE) | (1, 2 | 4, _) | (2, 8 | 16, GREY) | (3, 8, YCBCR) | (4, 8, CMYK)
    );
    let mut picture = if fax::is_group_3(compression) {
        fax::decode(file.decoder()?, compression, parts, colours == GREY)?.into()
    } else if needs_unpacking {
        unpacked(file.decoder()?, [samples, bits], palette)?
    } else {
        file.rewind()?;
        TiffDecoder::new(BufReader::new(file)).and_then(codecs::pixels).map_err(unusual)?
    };
    if let Some(tiling) = tiling {
        picture = tiling.assemble(picture);
    }
    picture.apply_orientation(Orientation::from_exif(turn as u8).unwrap_or(Orientation::NoTransforms));
    // A fax in the normal mode has half as many rows to the inch as columns. Orientations over 4 swap the two.
    if !is_squat(bits, across / down) {
        return Ok(picture);
    }
    let (width, height) = (picture.width() << u32::from(turn > 4), picture.height() << u32::from(turn <= 4));
    check_size(width, height)?;
    Ok(super::resize(&picture, Size { height: height as usize, width: width as usize }).into())
}

/// A page of a kind that `image` lacks, with this many samples of this many bits.
fn unpacked(
    mut decoder: Decoder<impl Read + Seek>,
    [samples, bits]: [u32; 2],
    palette: Option<Vec<u16>>,
) -> Result<DynamicImage> {
    let ((width, height), mut limits) = (decoder.dimensions()?, Limits::default());
    limits.decoding_buffer_size = 4 * MAX_PIXELS as usize;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut buffer = DecodingResult::U8(Vec::new());
    let planes = decoder.with_limits(limits).read_image_to_buffer(&mut buffer)?.planes;
    let picture = match (buffer, samples) {
        (DecodingResult::U8(packed), 1) => {
            indexed(&packed, [width, height], bits as usize, palette).map(Into::into)
        }
        (DecodingResult::U8(pairs), 2) => {
            GrayAlphaImage::from_raw(width, height, interleaved(pairs, planes)).map(Into::into)
        }
        (DecodingResult::U16(pairs), 2) => {
            ImageBuffer::from_raw(width, height, interleaved(pairs, planes)).map(DynamicImage::ImageLumaA16)
        }
        (DecodingResult::U8(triples), 3) => RgbImage::from_raw(width, height, interleaved(triples, planes))
            .map(|pixels| from_ycbcr(pixels).into()),
        (DecodingResult::U8(inks), 4) => {
            RgbImage::from_raw(width, height, from_cmyk(&interleaved(inks, planes))).map(Into::into)
        }
        _ => None,
    };
    picture.ok_or_else(|| unusual("it has too few pixels or colours"))
}

/// Puts each pixel's samples together, from planes that follow one another.
fn interleaved<T: Copy>(samples: Vec<T>, planes: usize) -> Vec<T> {
    if planes <= 1 {
        return samples;
    }
    let area = samples.len() / planes;
    (0..area).flat_map(|pixel| samples[pixel..].iter().step_by(area).copied()).collect()
}

fn from_cmyk(inks: &[u8]) -> Vec<u8> {
    let colour = |&[cyan, magenta, yellow, black]: &[u8; 4]| {
        [cyan, magenta, yellow].map(|ink| (u16::from(!ink) * u16::from(!black) / 255) as u8)
    };
    inks.as_chunks().0.iter().flat_map(colour).collect()
}

/// Looks up indices of this many `bits`. Without a palette they are grey levels.
fn indexed(
    packed: &[u8],
    [width, height]: [u32; 2],
    bits: usize,
    palette: Option<Vec<u16>>,
) -> Option<RgbImage> {
    let (levels, pitch) = (1usize << bits, (width as usize * bits).div_ceil(8));
    let palette = palette
        .unwrap_or_else(|| (0..3 * levels).map(|at| (at % levels * 0xffff / (levels - 1)) as u16).collect());
    let colour = |x: u32, y: u32| {
        let bit = x as usize * bits;
        let index = usize::from(packed[y as usize * pitch + bit / 8] << (bit % 8) >> (8 - bits));
        Rgb([0, 1, 2].map(|channel| (palette[channel * levels + index] >> 8) as u8))
    };
    (palette.len() >= 3 * levels && packed.len() >= pitch * height as usize)
        .then(|| RgbImage::from_fn(width, height, colour))
}

/// By JPEG's coefficients.
fn from_ycbcr(mut picture: RgbImage) -> RgbImage {
    for Rgb(pixel) in picture.pixels_mut() {
        let [luma, blue, red] =
            [f32::from(pixel[0]), f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0];
        *pixel =
            [1.402 * red, -0.344 * blue - 0.714 * red, 1.772 * blue].map(|part| (luma + part + 0.5) as u8);
    }
    picture
}
