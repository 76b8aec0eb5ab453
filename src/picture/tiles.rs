//! A tiled TIFF as one column of whole tiles, and back. Shown the page itself, `tiff` panics on the last tiles of
//! separate planes, and takes sound LZW for damaged since it reads it row by row.

use image::{DynamicImage, ImageBuffer, Pixel};

/// Widths and heights, none of which is 0.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub page: [u32; 2],
    pub tile: [u32; 2],
}

impl Tiling {
    /// The size of the tiles when they lie one below another.
    pub fn column(self) -> [u32; 2] {
        let [across, down] = [0, 1].map(|axis| self.page[axis].div_ceil(self.tile[axis]));
        [self.tile[0], across.saturating_mul(down).saturating_mul(self.tile[1])]
    }

    /// The page that a decoded column holds.
    pub fn assemble(self, column: DynamicImage) -> DynamicImage {
        match column {
            DynamicImage::ImageLuma8(column) => self.arrange(&column).into(),
            DynamicImage::ImageLuma16(column) => self.arrange(&column).into(),
            DynamicImage::ImageRgb8(column) => self.arrange(&column).into(),
            DynamicImage::ImageRgb16(column) => self.arrange(&column).into(),
            DynamicImage::ImageLumaA8(_) | DynamicImage::ImageRgba8(_) => {
                self.arrange(&column.into_rgba8()).into()
            }
            _ => self.arrange(&column.into_rgba16()).into(),
        }
    }

    fn arrange<P: Pixel>(
        self,
        column: &ImageBuffer<P, Vec<P::Subpixel>>,
    ) -> ImageBuffer<P, Vec<P::Subpixel>> {
        let Self { page: [width, height], tile: [columns, rows] } = self;
        let across = width.div_ceil(columns);
        ImageBuffer::from_fn(width, height, |x, y| {
            column[(x % columns, (y / rows * across + x / columns) * rows + y % rows)]
        })
    }
}
