//! Damage that `hayro` would draw as blank paper.

use hayro::hayro_interpret::Image;
use hayro::hayro_syntax::Filter;
use hayro::hayro_syntax::content::ops::TypedInstruction;
use hayro::hayro_syntax::object::dict::keys::*;
use hayro::hayro_syntax::object::{Array, Dict, Object, Stream};
use hayro::hayro_syntax::page::Page;
use hayro_ccitt::EncodingMode;
use hayro_jbig2::{DecodeError, DecodeSettings, ParseError};

use super::marks;
use crate::error::{Error, Result};
use crate::picture::jpeg;

/// Some faxes lack their last row or two.
pub(super) const SPARE_ROWS: u32 = 2;

/// Refuses an image that is cut short. JPEG and JPEG 2000 end with the same marker.
pub(super) fn check_is_ended(image: &Image) -> Result<()> {
    let Image::Raster(raster) = image else { return Ok(()) };
    let stream = raster.stream();
    match stream.filters()[..] {
        [Filter::DctDecode] if !jpeg::has_end(&stream.raw_data()) => {
            jpeg::stored(&*stream.raw_data()).map(drop)
        }
        [Filter::JpxDecode] if !jpeg::has_end(&stream.raw_data()) => Err(marks::damaged_image()),
        [Filter::Jbig2Decode] if ends_within_a_segment(&stream.raw_data()) => Err(marks::damaged_image()),
        [Filter::CcittFaxDecode] if fax_rows(stream, image.height()) + SPARE_ROWS < image.height() => {
            Err(marks::damaged_image())
        }
        _ => Ok(()),
    }
}

fn ends_within_a_segment(jbig2: &[u8]) -> bool {
    let strict = DecodeSettings { strict: true, ..Default::default() };
    // Some writers count a line's end into the stream.
    (0..=2).all(|stray| {
        let parsed =
            hayro_jbig2::Page::new_embedded(&jbig2[..jbig2.len().saturating_sub(stray)], None, &strict);
        matches!(parsed, Err(DecodeError::Parse(ParseError::UnexpectedEof)))
    })
}

/// A page that has lost its contents or its image would pass for a blank one.
pub(super) fn check_is_whole(page: &Page) -> Result<()> {
    let has_contents = page.raw().get_ref(CONTENTS).is_some()
        && !matches!(page.raw().get::<Object>(CONTENTS), Some(Object::Null(_)));
    if has_contents && page.page_stream().is_none() {
        return Err(Error::Pdf("the page's contents are missing or damaged".into()));
    }
    let mut operations = page.typed_operations();
    while let Some(operation) = operations.next() {
        if let TypedInstruction::XObject(name) = operation
            && page.resources().get_x_object(name.0).is_none()
        {
            return Err(Error::Pdf("an image on the page is missing".into()));
        }
    }
    Ok(())
}

fn fax_rows(stream: &Stream, rows: u32) -> u32 {
    struct Count(u32);
    impl hayro_ccitt::Decoder for Count {
        fn push_row(&mut self, _: &[u32]) {
            self.0 += 1;
        }
    }
    let keys = stream.dict();
    let options = [DECODE_PARMS, DP]
        .iter()
        .find_map(|key| keys.get::<Dict>(key).or_else(|| keys.get::<Array>(key)?.iter().next()));
    let (options, mut count) = (options.unwrap_or_default(), Count(0));
    let settings = hayro_ccitt::DecodeSettings {
        columns: options.get(COLUMNS).unwrap_or(1728),
        rows,
        end_of_block: options.get(END_OF_BLOCK).unwrap_or(true),
        end_of_line: options.get(END_OF_LINE).unwrap_or(false),
        rows_are_byte_aligned: options.get(ENCODED_BYTE_ALIGN).unwrap_or(false),
        encoding: match options.get::<i32>(K).unwrap_or(0) {
            ..0 => EncodingMode::Group4,
            0 => EncodingMode::Group3_1D,
            1.. => EncodingMode::Group3_2D,
        },
        strict: false,
        cancel: None,
    };
    // A fault shows in the count.
    let _ = hayro_ccitt::decode(&stream.raw_data(), &mut count, &settings);
    count.0
}
