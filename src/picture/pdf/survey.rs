//! What a page holds: its own resolution, its text, and whether it is one scanned image.

use hayro::hayro_interpret::Image;
use hayro::hayro_syntax::object::Stream;
use hayro::hayro_syntax::object::dict::keys::{HEIGHT, MASK, SMASK, WIDTH};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Vec2};

use super::damage::{check_is_ended, check_is_whole};
use super::marks::{self, Mark};
use super::scan::Scan;
use crate::error::Result;
use crate::geometry::Point;
use crate::picture::limits::check_size;

/// The resolution for text and drawings, and the most that a small image can ask for.
pub(crate) const USUAL_DPI: f64 = 300.0;
/// An image that covers this share of the page sets its resolution.
const LARGE_SHARE: f64 = 0.25;

pub(super) struct Survey {
    pub dpi: f64,
    pub scan: Option<Scan>,
    pub text: Text,
}

/// The text that a page holds as text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    /// The middle of each glyph, in shares of the page's width and height.
    pub glyphs: Vec<Point>,
    /// Some are invisible, as OCR leaves them.
    pub has_layer: bool,
}

impl Survey {
    pub(super) fn of(page: &Page) -> Result<Self> {
        check_is_whole(page)?;
        let (sheet, mut text) = (marks::inches(page), Text::default());
        let (mut dpi, mut scan, mut images, mut checked) = (None::<f64>, None, 0, Ok(()));
        marks::visit(page, |mark| {
            if let Mark::Glyph { middle, is_visible } = mark {
                text.glyphs.push([(middle.x / sheet.width) as f32, (middle.y / sheet.height) as f32]);
                if !is_visible {
                    text.has_layer = true;
                    return;
                }
            }
            let (is_first, mut needed) = (dpi.is_none(), USUAL_DPI);
            scan = None;
            if let Mark::Image { image, placement, is_plain } = mark {
                let [width, height] = finest_size(image);
                if checked.is_ok() {
                    checked = check_size(width, height).and_then(|()| check_is_ended(image));
                }
                let unit_square =
                    placement * Affine::scale_non_uniform(image.width().into(), image.height().into());
                let [a, b, c, d, ..] = unit_square.as_coeffs();
                let own = (f64::from(width) / Vec2::new(a, b).length())
                    .max(f64::from(height) / Vec2::new(c, d).length());
                let is_large = unit_square.determinant().abs() >= LARGE_SHARE * sheet.area();
                needed = if is_large { own } else { own.min(USUAL_DPI) };
                scan = Scan::new(image, images, placement, sheet, is_first).filter(|_| is_plain);
                images += 1;
            }
            dpi = Some(needed.max(dpi.unwrap_or(0.0)));
        })?;
        checked.map(|()| Self { dpi: dpi.unwrap_or(USUAL_DPI), scan, text })
    }
}

/// The size of an image or of its mask. Scanners keep sharp letters in a mask, over a coarse image of their colours.
fn finest_size(image: &Image) -> [u32; 2] {
    let size = [image.width(), image.height()];
    let Image::Raster(raster) = image else { return size };
    let mask = [SMASK, MASK].into_iter().find_map(|key| raster.stream().dict().get::<Stream>(key));
    let side = |key| mask.as_ref().and_then(|mask| mask.dict().get(key)).unwrap_or(0);
    [size[0].max(side(WIDTH)), size[1].max(side(HEIGHT))]
}
