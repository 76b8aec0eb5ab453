//! Decoding a picture as a viewer shows it.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::DynamicImage;

use super::codecs::{self, Decoded};
use super::format::{SIGNATURE, format, has_own_decoder, is_tiff};
use super::limits::MAX_BYTES;
use super::panics::contain;
use super::pdf::{self, PdfPage};
use super::{jpeg2000, resolution, tiff};
use crate::error::{Result, in_file};

/// Decodes a picture file, whatever its extension, and applies its EXIF orientation. Of a TIFF or PDF with
/// several pages it gives the first; [`pages`] gives them all. Of an animation it gives the first frame.
pub fn open(path: impl AsRef<Path>) -> Result<DynamicImage> {
    in_file(path.as_ref(), || pages(path.as_ref()).swap_remove(0)?.decode())
}

/// Like [`open`], for a file's contents.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    pages_of(bytes).swap_remove(0)?.decode()
}

/// A picture that is still to be decoded: a whole file, or one page of a TIFF or PDF.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Picture(Source),
    Tiff { source: Source, directory: u64 },
    Pdf(PdfPage),
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Source {
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

trait Seekable: BufRead + Seek {}
impl<T: BufRead + Seek> Seekable for T {}

impl Source {
    /// The source from its start, and its first few bytes.
    fn open(&self) -> Result<(Box<dyn Seekable>, Vec<u8>)> {
        let mut source: Box<dyn Seekable> = match self {
            Self::File(path) => Box::new(BufReader::with_capacity(1 << 16, File::open(path)?)),
            Self::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
        };
        let start = source.fill_buf()?.iter().take(SIGNATURE as usize).copied().collect();
        Ok((source, start))
    }

    fn pages(self) -> Vec<Result<Page>> {
        let page = |directory| Page(Kind::Tiff { source: self.clone(), directory });
        match self.open() {
            Ok((source, start)) if is_tiff(&start) => {
                let directories =
                    contain(|| Ok(tiff::directories(source))).unwrap_or_else(|error| vec![Err(error)]);
                directories.into_iter().map(|found| found.map(page)).collect()
            }
            Ok((mut source, start)) if pdf::is_pdf(&start) => {
                match source.seek(SeekFrom::End(0)).and_then(|length| source.rewind().map(|()| length)) {
                    Ok(length) => pdf_pages(source, length),
                    Err(error) => vec![Err(error.into())],
                }
            }
            Ok(_) => vec![Ok(Page(Kind::Picture(self)))],
            Err(error) => vec![Err(error)],
        }
    }
}

/// The pages of a file, of which there is at least one. Errors do not name the file.
///
/// ```
/// for page in bcednet::picture::pages("tests/formats/two-pages.tif".as_ref()) {
///     assert!(page?.decode()?.width() > 0);
/// }
/// # Ok::<(), bcednet::Error>(())
/// ```
pub fn pages(path: &Path) -> Vec<Result<Page>> {
    match path.is_file() {
        true => Source::File(path.into()).pages(),
        // A pipe can be read only once.
        false => File::open(path).map_or_else(|error| vec![Err(error.into())], pages_of),
    }
}

/// The same for a stream, which is read into memory.
pub fn pages_of(stream: impl Read) -> Vec<Result<Page>> {
    let (mut bytes, mut stream) = (Vec::new(), stream.take(SIGNATURE));
    let read = || {
        stream.read_to_end(&mut bytes)?;
        if pdf::is_pdf(&bytes) {
            return Ok(pdf_pages(bytes.chain(stream.into_inner()), 0));
        }
        if !has_own_decoder(&bytes) {
            format(&bytes)?;
        }
        stream.set_limit(MAX_BYTES);
        stream.read_to_end(&mut bytes)?;
        Ok(Source::Bytes(bytes.into()).pages())
    };
    read().unwrap_or_else(|error| vec![Err(error)])
}

fn pdf_pages(file: impl Read, length: u64) -> Vec<Result<Page>> {
    let pages = pdf::pages(file, length).unwrap_or_else(|error| vec![Err(error)]);
    pages.into_iter().map(|page| Ok(Page(Kind::Pdf(page?)))).collect()
}

impl Page {
    /// Its pixels. A PDF's page has the resolution of the scan on it, or else 300 dots an inch.
    pub fn decode(&self) -> Result<DynamicImage> {
        Ok(self.first_frame()?.picture)
    }

    /// The same page, to be rendered at so many dots an inch if it is a PDF's.
    #[must_use]
    pub fn at_dpi(mut self, dpi: NonZeroU32) -> Self {
        if let Kind::Pdf(page) = &mut self.0 {
            page.dpi = Some(dpi);
        }
        self
    }

    /// Dots an inch across and down, if it is a PDF's page, or a PNG, JPEG or TIFF that states them.
    pub fn resolution(&self) -> Option<[u32; 2]> {
        let stated = || match &self.0 {
            Kind::Picture(source) => source.open().map(|(file, start)| resolution::of_picture(file, &start)),
            Kind::Tiff { source, directory } => Ok(resolution::of_tiff(source.open()?.0, *directory)),
            Kind::Pdf(page) => page.resolution().map(Some),
        };
        contain(stated).ok()?
    }

    pub(crate) fn as_pdf(&self) -> Option<&PdfPage> {
        if let Kind::Pdf(page) = &self.0 { Some(page) } else { None }
    }

    /// Its file's bytes, if it is the whole file and that starts as wanted.
    pub(crate) fn bytes_if(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Option<Vec<u8>>> {
        let Kind::Picture(source) = &self.0 else { return Ok(None) };
        let ((file, start), mut bytes) = (source.open()?, Vec::new());
        Ok(is_wanted(&start)
            .then(|| file.take(MAX_BYTES).read_to_end(&mut bytes).map(|_| bytes))
            .transpose()?)
    }

    pub(crate) fn first_frame(&self) -> Result<Decoded> {
        contain(|| match &self.0 {
            Kind::Picture(source) => match source.open()? {
                (file, start) if jpeg2000::is_jpeg2000(&start) => Ok(jpeg2000::decode(file)?.into()),
                (file, start) => codecs::decode(file, format(&start)?),
            },
            Kind::Tiff { source, directory } => Ok(tiff::decode(source.open()?.0, *directory)?.into()),
            Kind::Pdf(page) => Ok(page.decode()?.into()),
        })
    }
}
