//! One picture to read: a page of a file that is still to be decoded, or pixels.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bcednet::Error;
use bcednet::image::codecs::jpeg::JpegEncoder;
use bcednet::image::{DynamicImage, GrayImage, ImageBuffer};
use bcednet::picture::{self, AsGrey};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::failure::{Failure, Result};

/// The longest side of a picture in a notebook.
const PREVIEW_SIDE: u32 = 1280;

#[derive(Clone)]
enum Content {
    Encoded(picture::Page),
    Pixels(Arc<DynamicImage>),
}

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "bcednet._native")]
pub struct Page {
    content: Result<Content>,
    file: Option<PathBuf>,
    #[pyo3(get)]
    number: Option<usize>,
}

impl Page {
    fn all(pages: Vec<bcednet::Result<picture::Page>>, file: Option<&Path>) -> Vec<Self> {
        let are_numbered = bcednet::stream::are_numbered(&pages);
        let page = |(number, page): (usize, bcednet::Result<_>)| Self {
            content: page.map(Content::Encoded).map_err(Failure::from),
            file: file.map(Path::to_owned),
            number: are_numbered.then_some(number),
        };
        (1..).zip(pages).map(page).collect()
    }

    /// To be rendered at so many dots an inch, if it is a PDF's.
    pub fn at_dpi(self, dpi: Option<NonZeroU32>) -> Self {
        match (&self.content, dpi) {
            (Ok(Content::Encoded(page)), Some(dpi)) => {
                Self { content: Ok(Content::Encoded(page.clone().at_dpi(dpi))), ..self }
            }
            _ => self,
        }
    }

    /// Decodes it for `work`. A failure of either names the file.
    pub fn with_picture<T>(&self, work: impl FnOnce(&DynamicImage) -> bcednet::Result<T>) -> Result<T> {
        let attempt = || -> Result<T> {
            let picture = match self.content.as_ref().map_err(Failure::clone)? {
                Content::Encoded(page) => Arc::new(page.decode()?),
                Content::Pixels(picture) => picture.clone(),
            };
            Ok(work(&picture)?)
        };
        attempt().map_err(|failure| failure.in_file(self.file.as_deref()))
    }
}

#[pymethods]
impl Page {
    #[staticmethod]
    fn files_in(py: Python<'_>, folder: PathBuf) -> Vec<std::ffi::OsString> {
        // What cannot be listed is given too, and fails again when it is read.
        let path = |found| match found {
            Ok(path) | Err(Error::File { path, .. }) => Some(path.into_os_string()),
            Err(_) => None,
        };
        py.detach(|| picture::files_in(&folder, picture::has_picture_extension).filter_map(path).collect())
    }

    #[staticmethod]
    fn of_file(py: Python<'_>, path: PathBuf) -> Vec<Self> {
        py.detach(|| Self::all(picture::pages(&path), Some(&path)))
    }

    #[staticmethod]
    fn of_bytes(py: Python<'_>, bytes: &[u8]) -> Vec<Self> {
        py.detach(|| Self::all(picture::pages_of(bytes), None))
    }

    #[staticmethod]
    fn of_pixels(py: Python<'_>, samples: PyBuffer<u8>, width: u32, height: u32) -> PyResult<Self> {
        let samples = samples.to_vec(py)?;
        let picture = match samples.len().checked_div(width as usize * height as usize) {
            Some(1) => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8),
            Some(2) => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA8),
            Some(3) => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
            Some(4) => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8),
            _ => None,
        };
        let picture = picture.ok_or_else(|| PyValueError::new_err("the samples do not fit the size"))?;
        Ok(Self { content: Ok(Content::Pixels(picture.into())), file: None, number: None })
    }

    #[staticmethod]
    fn unreadable(cause: String) -> Self {
        Self { content: Err(Error::Picture(cause).into()), file: None, number: None }
    }

    fn preview(&self, py: Python<'_>) -> Result<Vec<u8>> {
        py.detach(|| self.with_picture(preview))
    }
}

fn preview(picture: &DynamicImage) -> bcednet::Result<Vec<u8>> {
    let (width, height) = (picture.width(), picture.height());
    // JPEG has no alpha and no deep samples, so such pictures are shown as they are read.
    let opaque = match picture {
        DynamicImage::ImageLuma8(_) | DynamicImage::ImageRgb8(_) => Cow::Borrowed(picture),
        _ => {
            let grey = GrayImage::from_raw(width, height, picture.as_grey().pixels().into());
            Cow::Owned(grey.expect("the picture's size").into())
        }
    };
    let mut jpeg = Vec::new();
    let small = opaque.thumbnail(width.min(PREVIEW_SIDE), height.min(PREVIEW_SIDE));
    small.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, 85))?;
    Ok(jpeg)
}
