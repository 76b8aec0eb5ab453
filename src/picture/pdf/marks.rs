//! What a page draws, mark by mark, without drawing it. Places are in inches from the top left of the page as it is shown.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro::hayro_interpret::font::GlyphRun;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, InterpreterWarning, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Point, Rect, Shape, Size};

use crate::error::{Error, Result};

pub(crate) const POINTS_AN_INCH: f64 = 72.0;
/// In inches. Scanners round a page's size to whole points.
pub(super) const SLACK: f64 = 0.75 / POINTS_AN_INCH;
/// About the middle of a small letter, in thousandths of its font's size.
const GLYPH_MIDDLE: Point = Point::new(200.0, 300.0);

pub(super) enum Mark<'a, 'b> {
    Path,
    Glyph {
        middle: Point,
        is_visible: bool,
    },
    /// `placement` takes its pixels to the page. A plain image is neither clipped nor blended.
    Image {
        image: &'b Image<'a, 'b>,
        placement: Affine,
        is_plain: bool,
    },
}

/// The inches in a unit of the page's own coordinates.
fn unit(page: &Page) -> f64 {
    page.raw().get::<f64>("UserUnit").filter(|&points| points > 0.0).unwrap_or(1.0) / POINTS_AN_INCH
}

pub(super) fn inches(page: &Page) -> Size {
    let (width, height) = page.render_dimensions();
    Size::new(width.into(), height.into()) * unit(page)
}

/// Visits the page's marks and those of its annotations, from the lowest up.
pub(super) fn visit<'a>(page: &Page<'a>, visitor: impl FnMut(Mark<'a, '_>)) -> Result<()> {
    let (sheet, cache) = (inches(page).to_rect(), InterpreterCache::new());
    let to_inches = Affine::scale(unit(page)) * page.initial_transform(true).to_kurbo();
    strictly(|settings| {
        let mut context = Context::new(to_inches, sheet, &cache, page.xref(), settings);
        interpret_page(page, &mut context, &mut Visit { visitor, sheet, clips: vec![], groups: vec![] });
    })
}

/// Runs the interpreter, and fails where that would leave an image out.
pub(super) fn strictly<T>(interpret: impl FnOnce(InterpreterSettings) -> T) -> Result<T> {
    let has_failed = Arc::new(AtomicBool::new(false));
    let flag = has_failed.clone();
    let warning_sink = Arc::new(move |warning| {
        flag.fetch_or(matches!(warning, InterpreterWarning::ImageDecodeFailure), Ordering::Relaxed);
    });
    let result = interpret(InterpreterSettings { warning_sink, ..Default::default() });
    if has_failed.load(Ordering::Relaxed) { Err(damaged_image()) } else { Ok(result) }
}

pub(super) fn damaged_image() -> Error {
    Error::Pdf("an image on the page is truncated or damaged".into())
}

struct Visit<F> {
    visitor: F,
    sheet: Rect,
    /// For each open clip and transparency group, whether it changes nothing.
    clips: Vec<bool>,
    groups: Vec<bool>,
}

impl<'a, F: FnMut(Mark<'a, '_>)> Device<'a> for Visit<F> {
    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        (self.visitor)(Mark::Path);
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        for glyph in run.glyphs() {
            let middle = props.transform * glyph.transform() * GLYPH_MIDDLE;
            (self.visitor)(Mark::Glyph { middle, is_visible: !matches!(mode, DrawMode::Invisible) });
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let is_plain = self.clips.iter().chain(&self.groups).all(|&is_idle| is_idle);
        (self.visitor)(Mark::Image { image: &image, placement: props.transform, is_plain });
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let bounds = clip.path.bounding_box();
        let is_rectangle = clip.path.area().abs() > 0.999 * bounds.area();
        self.clips.push(is_rectangle && bounds.inflate(SLACK, SLACK).contains_rect(self.sheet));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.groups.push(opacity >= 1.0 && mask.is_none() && blend == BlendMode::Normal);
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}
