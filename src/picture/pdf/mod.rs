//! A PDF's pages as pictures, through `hayro`.

mod damage;
mod marks;
mod scan;
mod survey;

use std::io::Read;
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::object::dict::keys::{COUNT, PAGES};
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf, page};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use image::{DynamicImage, RgbaImage};

pub(crate) use self::marks::POINTS_AN_INCH;
use self::survey::Survey;
pub(crate) use self::survey::{Text, USUAL_DPI};
use super::limits::{MAX_PDF_BYTES, check_size};
use super::panics::contain;
use crate::error::{Error, Result};

/// A page is rendered at a lower resolution than its own, where it would have more pixels than this.
const MOST_RENDERED_PIXELS: f64 = 1e8;
/// The renderer's limit.
const LONGEST_SIDE: f64 = u16::MAX as f64;

pub(super) fn is_pdf(start: &[u8]) -> bool {
    start.array_windows().any(|tag| tag == b"%PDF-")
}

/// One page of a PDF.
#[derive(Clone)]
pub(crate) struct PdfPage {
    /// Its file, which all the pages share.
    pub document: Arc<Pdf>,
    pub index: usize,
    /// The resolution to render at, in place of its own.
    pub dpi: Option<NonZeroU32>,
    /// `hayro` keeps each page's decoded contents for as long as its `Pdf` lives, so a run of pages has one of its own.
    run: Arc<OnceLock<Result<Pdf, LoadPdfError>>>,
}

impl std::fmt::Debug for PdfPage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("PdfPage").field("index", &self.index).field("dpi", &self.dpi).finish()
    }
}

impl PartialEq for PdfPage {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.document, &other.document) && (self.index, self.dpi) == (other.index, other.dpi)
    }
}

impl Eq for PdfPage {}

/// The pages of a file of about `length` bytes, and then an error if some are missing.
pub(super) fn pages(file: impl Read, length: u64) -> Result<Vec<Result<PdfPage>>> {
    let mut bytes = Vec::new();
    if length <= MAX_PDF_BYTES {
        bytes.reserve_exact(length as usize);
        file.take(MAX_PDF_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > MAX_PDF_BYTES {
        return Err(Error::Pdf(format!(
            "it is over {} GB; split it with `qpdf --split-pages=500 IN OUT.pdf`",
            MAX_PDF_BYTES / 1_000_000_000
        )));
    }
    let (document, stated) = contain(|| {
        let document = open(bytes).map_err(unopened)?;
        let stated = catalog(&document).get::<Dict>(PAGES).and_then(|tree| tree.get::<usize>(COUNT));
        Ok((Arc::new(document), stated))
    })?;
    let count = document.pages().len();
    // Opening takes time in proportion to the pages, so the number of runs is bounded.
    let run_length = (count / 32).max(50);
    let runs = Vec::from_iter((0..=count / run_length).map(|_| Arc::default()));
    let page = |index| PdfPage {
        document: document.clone(),
        index,
        dpi: None,
        run: Arc::clone(&runs[index / run_length]),
    };
    let fault = match stated {
        Some(stated) if stated > count => {
            Some(format!("it is damaged: {count} of its {stated} pages were found"))
        }
        None => Some("it is truncated or damaged, so pages may be missing".into()),
        _ if count == 0 => Some("it has no pages".into()),
        _ => None,
    };
    Ok((0..count).map(page).map(Ok).chain(fault.map(Error::Pdf).map(Err)).collect())
}

fn open(bytes: Vec<u8>) -> Result<Pdf, LoadPdfError> {
    /// Given a root without a tree, `hayro` searches for the pages.
    const SPARE_ROOT: &[u8] = b"\n8388607 0 obj <</Type /Catalog /Pages 8388606 0 R>> endobj\n";
    let mut bytes = Arc::new(bytes);
    match Pdf::new(bytes.clone()) {
        // The root often comes last, so a file that is cut short has lost it.
        Err(LoadPdfError::Invalid) => {
            Arc::make_mut(&mut bytes).extend(SPARE_ROOT);
            Pdf::new(bytes)
        }
        opened => opened,
    }
}

/// The root of a document's objects. It is empty in a file that has lost it.
pub(crate) fn catalog(document: &Pdf) -> Dict<'_> {
    document.xref().get(document.xref().root_id()).unwrap_or_default()
}

fn unopened(cause: LoadPdfError) -> Error {
    Error::Pdf(String::from(match cause {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => {
            "it is locked with a password; unlock it with `qpdf --password=WORD --decrypt IN OUT.pdf`"
        }
        LoadPdfError::Decryption(_) => "it is encrypted in a way that is unknown or damaged",
        LoadPdfError::Invalid => "it is truncated or damaged, and no page was found",
    }))
}

impl PdfPage {
    /// The page as a viewer shows it.
    pub(super) fn decode(&self) -> Result<DynamicImage> {
        self.surveyed(|page, survey| match survey.scan.filter(|scan| scan.suits(self.dpi)) {
            Some(scan) => scan.decode(page),
            None => render(page, self.rendered_size(page, &survey)?),
        })
    }

    /// The dots an inch of [`Self::decode`].
    pub(super) fn resolution(&self) -> Result<[u32; 2]> {
        self.surveyed(|page, survey| {
            let scan = survey.scan.filter(|scan| scan.suits(self.dpi));
            Ok([scan.map_or_else(|| self.rendered_dpi(page, &survey), |scan| scan.dpi).round() as u32; 2])
        })
    }

    /// The text that the page holds as text.
    pub(crate) fn text(&self) -> Result<Text> {
        self.surveyed(|_, survey| Ok(survey.text))
    }

    fn surveyed<T>(&self, work: impl for<'a> FnOnce(&'a page::Page<'a>, Survey) -> Result<T>) -> Result<T> {
        contain(|| {
            let run = self.run.get_or_init(|| Pdf::new(self.document.data().clone()));
            let page = &run.as_ref().map_err(|&cause| unopened(cause))?.pages()[self.index];
            work(page, Survey::of(page)?)
        })
    }

    fn rendered_dpi(&self, page: &page::Page, survey: &Survey) -> f64 {
        let inches = marks::inches(page);
        let most = (MOST_RENDERED_PIXELS / inches.area()).sqrt().min(LONGEST_SIDE / inches.max_side());
        self.dpi.map_or(survey.dpi.min(most), |dpi| dpi.get().into())
    }

    fn rendered_size(&self, page: &page::Page, survey: &Survey) -> Result<[u16; 2]> {
        let size = (marks::inches(page) * self.rendered_dpi(page, survey)).round();
        let [width, height] = [size.width, size.height].map(|side| side.max(1.0) as u32);
        match (check_size(width, height), u16::try_from(width), u16::try_from(height)) {
            (Ok(()), Ok(width), Ok(height)) => Ok([width, height]),
            _ => Err(Error::Pdf(format!("the page would have {width}×{height} pixels; choose a lower dpi"))),
        }
    }
}

fn render<'a>(page: &'a page::Page<'a>, [width, height]: [u16; 2]) -> Result<DynamicImage> {
    // The renderer rounds its size down.
    let scale = |pixels: u16, points: f32| (f32::from(pixels) + 0.02) / points;
    let points = page.render_dimensions();
    let canvas =
        PixmapSettings { x_scale: scale(width, points.0), y_scale: scale(height, points.1), bg_color: WHITE };
    let drawing = RenderSettings { force_image_interpolation: true, hinting: false, ..Default::default() };
    let pixmap =
        marks::strictly(|settings| hayro::render(page, &RenderCache::new(), &settings, &drawing, &canvas))?;
    let (width, height) = (pixmap.width().into(), pixmap.height().into());
    let pixels = pixmap.take_rgba8(hayro::vello_cpu::peniko::ImageAlphaType::AlphaPremultiplied);
    Ok(RgbaImage::from_raw(width, height, pixels).expect("its own size").into())
}
