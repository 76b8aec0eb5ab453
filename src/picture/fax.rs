//! The pages of a TIFF that are coded as Group 3 faxes, which `tiff` lacks.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use hayro_ccitt::{DecodeSettings, EncodingMode};
use image::{GrayImage, Luma};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::format::unusual;
use crate::error::Result;

/// Values of the compression tag. The first has no end-of-line codes, and starts each row on a byte.
const MODIFIED_HUFFMAN: u32 = 2;
const T4: u32 = 3;
/// Its lowest bit is set if rows may be coded against the row above.
const T4_OPTIONS: u16 = 292;

pub(super) fn is_group_3(compression: u32) -> bool {
    matches!(compression, MODIFIED_HUFFMAN | T4)
}

/// Decodes the strips that lie at `strips` in the file. In a negative, the code's white runs are black.
pub(super) fn decode(
    mut decoder: Decoder<impl Read + Seek>,
    compression: u32,
    strips: impl Iterator<Item = Range<u64>>,
    is_negative: bool,
) -> Result<GrayImage> {
    let ((width, height), rows) = (decoder.dimensions()?, decoder.chunk_dimensions().1);
    let is_2d = compression == T4
        && decoder.get_tag_u32(Tag::from_u16_exhaustive(T4_OPTIONS)).is_ok_and(|options| options & 1 == 1);
    let paper = if is_negative { 0 } else { u8::MAX };
    let mut page = GrayImage::from_pixel(width, height, Luma([paper]));
    for (top, strip) in (0..height).step_by(rows as usize).zip(strips) {
        let (file, mut code) = (decoder.inner(), Vec::new());
        file.seek(SeekFrom::Start(strip.start))?;
        file.take(strip.end - strip.start).read_to_end(&mut code)?;
        let settings = DecodeSettings {
            columns: width,
            rows: rows.min(height - top),
            end_of_block: true,
            end_of_line: false,
            rows_are_byte_aligned: compression == MODIFIED_HUFFMAN,
            encoding: if is_2d { EncodingMode::Group3_2D } else { EncodingMode::Group3_1D },
            strict: true,
            cancel: None,
        };
        let mut painter = Painter { page: &mut page, rows: top..top + settings.rows, ink: !paper };
        hayro_ccitt::decode(&code, &mut painter, &settings).map_err(unusual)?;
        if !painter.rows.is_empty() {
            return Err(unusual("the fax ends early"));
        }
    }
    Ok(page)
}

/// Puts one strip's ink on the page.
struct Painter<'a> {
    page: &'a mut GrayImage,
    /// Those that are still to come.
    rows: Range<u32>,
    ink: u8,
}

impl hayro_ccitt::Decoder for Painter<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Some(y) = self.rows.next() else { return };
        let (width, pixels) = (self.page.width() as usize, &mut **self.page);
        let row = &mut pixels[y as usize * width..][..width];
        for run in changes.chunks(2) {
            let [start, end] =
                [0, 1].map(|side| run.get(side).map_or(row.len(), |&x| row.len().min(x as usize)));
            row[start..end].fill(self.ink);
        }
    }
}
