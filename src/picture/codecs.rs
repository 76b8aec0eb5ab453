//! Running each format's decoder, within the limits of size.

use std::io::{BufRead, Read, Seek};

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, Limits};

use super::exif::oriented;
use super::format::damaged;
use super::jpeg;
use super::limits::{MAX_BYTES, check_size};
use crate::error::{Error, Result};

/// A still picture, or the first frame of an animation.
pub(crate) struct Decoded {
    pub picture: DynamicImage,
    pub has_later_frames: bool,
}

impl From<DynamicImage> for Decoded {
    fn from(picture: DynamicImage) -> Self {
        Self { picture, has_later_frames: false }
    }
}

/// Decodes one of `image`'s formats, but for TIFF, and turns it upright.
pub(super) fn decode(mut file: impl BufRead + Seek, format: ImageFormat) -> Result<Decoded> {
    let failed = |error| match error {
        ImageError::Decoding(_) | ImageError::IoError(_) | ImageError::Parameter(_) => damaged(format, error),
        _ => error.into(),
    };
    let upright = |mut decoder: Box<dyn ImageDecoder + '_>| {
        check_size(decoder.dimensions().0, decoder.dimensions().1)?;
        let exif = decoder.exif_metadata().map_err(failed)?;
        Ok::<_, Error>(oriented(pixels(decoder).map_err(failed)?, exif.as_deref()))
    };
    let (has_later_frames, picture) = match format {
        ImageFormat::Jpeg => (false, jpeg::decode(file)?),
        ImageFormat::Png => {
            let decoder = PngDecoder::with_limits(file, limits()).map_err(failed)?;
            (decoder.is_apng()?, upright(Box::new(decoder))?)
        }
        ImageFormat::WebP => {
            let decoder = WebPDecoder::new(file).map_err(failed)?;
            (decoder.has_animation(), upright(Box::new(decoder))?)
        }
        _ => {
            let mut reader = ImageReader::with_format(&mut file, format);
            reader.limits(limits());
            let picture = upright(Box::new(reader.into_decoder().map_err(failed)?))?;
            let has_later_frames = match format {
                ImageFormat::Gif => file.rewind().map(|()| gif_has_second_frame(file))?,
                // Pictures may follow one another.
                ImageFormat::Pnm => {
                    file.bytes().map_while(Result::ok).find(|byte| !byte.is_ascii_whitespace()) == Some(b'P')
                }
                _ => false,
            };
            (has_later_frames, picture)
        }
    };
    Ok(Decoded { picture, has_later_frames })
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(2 * MAX_BYTES);
    limits
}

/// The pixels as they are stored. The caller has checked their number.
pub(super) fn pixels(mut decoder: impl ImageDecoder) -> ImageResult<DynamicImage> {
    decoder.set_limits(limits())?;
    DynamicImage::from_decoder(decoder)
}

fn gif_has_second_frame(file: impl Read) -> bool {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    options.read_info(file).is_ok_and(|mut decoder| {
        decoder.read_next_frame().is_ok() && decoder.next_frame_info().is_ok_and(|frame| frame.is_some())
    })
}
