//! Searchable PDF: pages that look as they did, with invisible text on their words.

mod file;
mod font;
mod import;
mod layer;
mod raster;

use std::io::Write;
use std::sync::Arc;

use hayro::hayro_interpret::TransformExt;
use hayro::kurbo::Affine;
use image::DynamicImage;
use lopdf::{Dictionary, Object, ObjectId, Stream, StringFormat, dictionary};

pub use self::file::is_searchable_copy;
use self::file::{File, deflated, numbers};
use self::font::Font;
use self::import::{Draft, Groups, Import};
use self::raster::Raster;
use crate::error::{Error, Result};
use crate::ocr::Reading;
use crate::picture::Page;
use crate::picture::pdf::{PdfPage, Text};

/// A page that is ready for a [`SearchablePdf`]. Making one may compress its picture, on any thread.
#[derive(Debug)]
pub struct Sheet {
    look: Look,
    text: Text,
}

#[derive(Debug)]
enum Look {
    Picture(Box<Raster>),
    Pdf(PdfPage),
}

impl Sheet {
    /// `picture` is what [`Page::decode`] gave.
    pub fn new(page: &Page, picture: &DynamicImage) -> Result<Self> {
        Ok(match page.as_pdf() {
            Some(page) => Self { text: page.text()?, look: Look::Pdf(page.clone()) },
            None => Self { text: Text::default(), look: Look::Picture(Raster::new(page, picture)?.into()) },
        })
    }

    /// A PDF's page needs no decoding, so one that cannot be read can still keep its place. `None` for a picture.
    pub fn undecoded(page: &Page) -> Option<Self> {
        Some(Self { text: Text::default(), look: Look::Pdf(page.as_pdf()?.clone()) })
    }
}

/// Writes pages as they come, in flat memory. The output is a PDF only after [`finish`](Self::finish).
pub struct SearchablePdf<W> {
    file: File<W>,
    font: Font,
    tree: ObjectId,
    pages: Vec<Object>,
    /// The last PDF from which a page came.
    import: Option<Import>,
    groups: Groups,
}

impl<W> std::fmt::Debug for SearchablePdf<W> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("SearchablePdf").field("pages", &self.pages.len()).finish_non_exhaustive()
    }
}

impl<W: Write> SearchablePdf<W> {
    /// It makes many small writes, so give it a buffer.
    pub fn new(out: W) -> Result<Self> {
        let mut file = File::new(out)?;
        let (font, tree) = (Font::new(file.reserve()), file.reserve());
        Ok(Self { file, font, tree, pages: Vec::new(), import: None, groups: Groups::default() })
    }

    /// Appends a page, with those words of its `reading` that it does not hold as text already.
    pub fn add(&mut self, sheet: Sheet, reading: Option<&Reading>) -> Result<()> {
        let (Draft { id, mut keys, mut contents, font }, to_page) = match sheet.look {
            Look::Picture(raster) => self.draw(*raster)?,
            Look::Pdf(page) => self.copy(&page)?,
        };
        if let Some(reading) = reading
            && let words @ [_, ..] = &layer::missing(reading, &sheet.text)[..]
        {
            let layer = layer::contents(reading, words, to_page, &mut self.font, &font);
            // It goes first, since a page's own contents may leave any transform in force.
            contents.insert(0, self.file.add(deflated(Dictionary::new(), layer.as_bytes())?)?.into());
        }
        keys.set("Type", "Page");
        keys.set("Parent", self.tree);
        if !contents.is_empty() {
            keys.set("Contents", contents);
        }
        self.pages.push(id.into());
        Ok(self.file.set(id, keys)?)
    }

    /// Ends the file, which must have a page. If its pages are all those of one PDF, it keeps that PDF's bookmarks,
    /// forms, attachments and title.
    pub fn finish(mut self) -> Result<W> {
        let count = self.pages.len();
        if count == 0 {
            return Err(Error::Input("there is no page to write".into()));
        }
        let mut about = dictionary! { "Producer" => Object::string_literal("bcednet") };
        let is_whole = |import: &mut Import| {
            import.document.pages().len() == count && import.taken.iter().copied().eq(0..count)
        };
        let mut catalog = Dictionary::new();
        if let Some(mut import) = self.import.take_if(is_whole) {
            catalog = import.catalog(&mut self.file)?;
            let stated = import.document.metadata();
            for (key, text) in [
                ("Title", &stated.title),
                ("Author", &stated.author),
                ("Subject", &stated.subject),
                ("Keywords", &stated.keywords),
                ("Creator", &stated.creator),
            ] {
                text.iter().for_each(|text| {
                    about.set(key, Object::String(text.to_vec(), StringFormat::Hexadecimal))
                });
            }
        }
        self.end_import()?;
        if let Groups { all, hidden } = self.groups
            && !all.is_empty()
        {
            catalog
                .set("OCProperties", dictionary! { "OCGs" => all, "D" => dictionary! { "OFF" => hidden } });
        }
        catalog.set("Type", "Catalog");
        catalog.set("Pages", self.tree);
        self.font.write(&mut self.file)?;
        self.file.set(
            self.tree,
            dictionary! { "Type" => "Pages", "Count" => count as i64, "Kids" => self.pages },
        )?;
        let trailer = dictionary! { "Root" => self.file.add(catalog)?, "Info" => self.file.add(about)? };
        Ok(self.file.finish(trailer)?)
    }

    /// A picture's page, and what takes a unit square from its top left to its coordinates.
    fn draw(&mut self, raster: Raster) -> Result<(Draft, Affine)> {
        let ((width, height), font) = (raster.size.into(), "OCR");
        let drawing = format!("q {} /Picture Do Q\n", layer::transform(raster.placement()));
        let contents = vec![self.file.add(Stream::new(Dictionary::new(), drawing.into()))?.into()];
        let resources = dictionary! {
            "XObject" => dictionary! { "Picture" => raster.write(&mut self.file)? },
            "Font" => dictionary! { font => self.font.id },
        };
        let keys = dictionary! { "MediaBox" => numbers([0.0, 0.0, width, height]), "Resources" => resources };
        let to_page = Affine::new([width, 0.0, 0.0, -height, 0.0, height]);
        Ok((Draft { id: self.file.reserve(), keys, contents, font: font.into() }, to_page))
    }

    /// The same for a PDF's page.
    fn copy(&mut self, PdfPage { document, index, .. }: &PdfPage) -> Result<(Draft, Affine)> {
        if self.import.as_ref().is_some_and(|import| !Arc::ptr_eq(&import.document, document)) {
            self.end_import()?;
        }
        let import = self.import.get_or_insert_with(|| Import::new(document.clone()));
        let page = &document.pages()[*index];
        let (width, height) = page.render_dimensions();
        let to_page = page.initial_transform(true).to_kurbo().inverse();
        let draft = import.page(&mut self.file, *index, self.font.id)?;
        Ok((draft, to_page.pre_scale_non_uniform(width.into(), height.into())))
    }

    fn end_import(&mut self) -> Result<()> {
        Ok(self
            .import
            .take()
            .map_or(Ok(()), |mut import| import.add_groups(&mut self.file, &mut self.groups))?)
    }
}
