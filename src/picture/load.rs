//! Decoding a picture as a viewer shows it.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::DynamicImage;

use super::codecs::{self, Decoded};
use super::format::{SIGNATURE, format};
use super::limits::MAX_BYTES;
use super::panics::contain;
use super::{resolution, tiff};
use crate::error::{Result, in_file};

/// Decodes a picture file, whatever its extension, and applies its EXIF orientation. Of a TIFF with several
/// pages it gives the first; [`pages`] gives them all. Of an animation it gives the first frame.
pub fn open(path: impl AsRef<Path>) -> Result<DynamicImage> {
    in_file(path.as_ref(), || pages(path.as_ref()).swap_remove(0)?.decode())
}

/// Like [`open`], for a file's contents.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    pages_of(bytes).swap_remove(0)?.decode()
}

/// A picture that is still to be decoded: a whole file, or one page of a TIFF.
#[derive(Clone, Debug)]
pub struct Page {
    source: Source,
    directory: Option<u64>,
}

#[derive(Clone, Debug)]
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
        let page = |directory| Page { source: self.clone(), directory };
        match self.open() {
            Ok((source, start)) if tiff::is_tiff(&start) => {
                let directories =
                    contain(|| Ok(tiff::directories(source))).unwrap_or_else(|error| vec![Err(error)]);
                directories.into_iter().map(|found| Ok(page(Some(found?)))).collect()
            }
            Ok(_) => vec![Ok(page(None))],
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
    let mut read = || {
        stream.read_to_end(&mut bytes)?;
        if !tiff::is_tiff(&bytes) {
            format(&bytes)?;
        }
        stream.set_limit(MAX_BYTES);
        Ok(stream.read_to_end(&mut bytes)?)
    };
    read().map_or_else(|error| vec![Err(error)], |_| Source::Bytes(bytes.into()).pages())
}

impl Page {
    /// Its pixels.
    pub fn decode(&self) -> Result<DynamicImage> {
        Ok(self.first_frame()?.picture)
    }

    /// Dots an inch across and down, if it is a PNG, JPEG or TIFF that states them.
    pub fn resolution(&self) -> Option<[u32; 2]> {
        let (source, start) = self.source.open().ok()?;
        let stated = contain(|| match self.directory {
            Some(directory) => Ok(resolution::of_tiff(source, directory)),
            None => Ok(resolution::of_picture(source, &start)),
        });
        stated.ok()?
    }

    pub(crate) fn first_frame(&self) -> Result<Decoded> {
        let (source, start) = self.source.open()?;
        contain(|| match self.directory {
            Some(directory) => Ok(tiff::decode(source, directory)?.into()),
            None => codecs::decode(source, format(&start)?),
        })
    }
}
