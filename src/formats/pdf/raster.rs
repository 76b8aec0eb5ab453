//! A picture as a PDF's page. JPEG and JPEG 2000 keep their bytes, and the rest are coded without loss.

use std::io::{self, Write};

use hayro::kurbo::{Affine, Size};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage};
use lopdf::{Dictionary, ObjectId, Stream, dictionary};

use super::file::{File, deflated, numbers};
use crate::error::Result;
use crate::picture::jpeg::Header;
use crate::picture::pdf::{POINTS_AN_INCH, USUAL_DPI};
use crate::picture::{Page, jpeg2000};

/// In points. Viewers refuse a larger page.
const LONGEST_SIDE: f64 = 14_400.0;

#[derive(Debug)]
pub(super) struct Raster {
    /// In points, as it is shown.
    pub size: Size,
    orientation: Orientation,
    image: Stream,
    opacity: Option<Stream>,
    profile: Option<Stream>,
}

impl Raster {
    pub fn new(page: &Page, picture: &DynamicImage) -> Result<Self> {
        let pixels = [picture.width(), picture.height()];
        let mut dpi = page.resolution().map_or([USUAL_DPI; 2], |dpi| dpi.map(f64::from));
        let (mut orientation, mut opacity, mut profile) = (Orientation::NoTransforms, None, None);
        let image = if let Some(mut bytes) = page.bytes_if(|start| start.starts_with(b"\xff\xd8"))?
            && let Some(header) = Header::of(&bytes)
        {
            if header.size != pixels {
                dpi.reverse();
            }
            bytes.extend(header.lost_end);
            let mut keys = keys(header.size, header.components, 8);
            keys.set("Filter", "DCTDecode");
            if header.is_inverted {
                keys.set("Decode", numbers([1.0, 0.0].repeat(4)));
            }
            let embedded = |bytes: Vec<u8>| deflated(dictionary! { "N" => header.components }, &bytes);
            (orientation, profile) = (header.orientation, header.profile.map(embedded).transpose()?);
            Stream::new(keys, bytes)
        } else if !picture.has_alpha()
            && let Some(bytes) = page.bytes_if(|start| start.starts_with(jpeg2000::JP2))?
        {
            let [width, height] = pixels;
            let keys = dictionary! { "Subtype" => "Image", "Width" => width, "Height" => height, "Filter" => "JPXDecode" };
            Stream::new(keys, bytes)
        } else {
            if picture.has_alpha() {
                let levels = Vec::from_iter(picture.to_luma_alpha8().pixels().map(|pixel| pixel[1]));
                let is_clear = levels.iter().any(|&level| level < u8::MAX);
                opacity = is_clear.then(|| flate(pixels, 1, levels)).transpose()?;
            }
            lossless(picture)?
        };
        let [width, height] = [0, 1].map(|axis| f64::from(pixels[axis]) / dpi[axis] * POINTS_AN_INCH);
        let size = Size::new(width, height) * (LONGEST_SIDE / width.max(height)).min(1.0);
        Ok(Self { size, orientation, image, opacity, profile })
    }

    /// Takes the image's unit square to the page, upright.
    pub fn placement(&self) -> Affine {
        let turn = match self.orientation {
            Orientation::NoTransforms => [1, 0, 0, 1, 0, 0],
            Orientation::FlipHorizontal => [-1, 0, 0, 1, 1, 0],
            Orientation::FlipVertical => [1, 0, 0, -1, 0, 1],
            Orientation::Rotate180 => [-1, 0, 0, -1, 1, 1],
            Orientation::Rotate90 => [0, -1, 1, 0, 0, 1],
            Orientation::Rotate270 => [0, 1, -1, 0, 1, 0],
            Orientation::Rotate90FlipH => [0, -1, -1, 0, 1, 1],
            Orientation::Rotate270FlipH => [0, 1, 1, 0, 0, 0],
        };
        Affine::new(turn.map(f64::from)).then_scale_non_uniform(self.size.width, self.size.height)
    }

    pub fn write(mut self, file: &mut File<impl Write>) -> io::Result<ObjectId> {
        if let Some(opacity) = self.opacity {
            self.image.dict.set("SMask", file.add(opacity)?);
        }
        if let Some(profile) = self.profile {
            self.image.dict.set("ColorSpace", vec!["ICCBased".into(), file.add(profile)?.into()]);
        }
        file.add(self.image)
    }
}

fn keys([width, height]: [u32; 2], components: u8, bits: u8) -> Dictionary {
    let space = match components {
        1 => "DeviceGray",
        3 => "DeviceRGB",
        _ => "DeviceCMYK",
    };
    dictionary! {
        "Subtype" => "Image", "Width" => width, "Height" => height, "ColorSpace" => space, "BitsPerComponent" => bits,
    }
}

fn lossless(picture: &DynamicImage) -> io::Result<Stream> {
    let size = [picture.width(), picture.height()];
    if picture.color().has_color() {
        let colours = picture.to_rgb8();
        if colours.pixels().any(|pixel| pixel.0 != [pixel[0]; 3]) {
            return flate(size, 3, colours.into_raw());
        }
    }
    let grey = picture.to_luma8();
    match grey.iter().all(|level| matches!(*level, 0 | u8::MAX)) {
        true => Ok(group_4(&grey)),
        false => flate(size, 1, grey.into_raw()),
    }
}

/// Codes each sample as its difference from the one to its left.
fn flate(size: [u32; 2], components: u8, mut samples: Vec<u8>) -> io::Result<Stream> {
    let step = usize::from(components);
    for row in samples.chunks_mut(size[0] as usize * step) {
        (step..row.len()).rev().for_each(|at| row[at] = row[at].wrapping_sub(row[at - step]));
    }
    let mut keys = keys(size, components, 8);
    keys.set("DecodeParms", dictionary! { "Predictor" => 2, "Colors" => components, "Columns" => size[0] });
    deflated(keys, &samples)
}

fn group_4(picture: &GrayImage) -> Stream {
    let (width, height) = picture.dimensions();
    let mut encoder = fax::encoder::Encoder::new(fax::VecWriter::new());
    for row in picture.chunks(width as usize) {
        let colour = |&level: &u8| if level == 0 { fax::Color::Black } else { fax::Color::White };
        let Ok(()) = encoder.encode_line(row.iter().map(colour), width);
    }
    let (Ok(code), mut keys) = (encoder.finish(), keys([width, height], 1, 1));
    keys.set("Filter", "CCITTFaxDecode");
    keys.set("DecodeParms", dictionary! { "K" => -1, "Columns" => width, "Rows" => height });
    Stream::new(keys, code.finish())
}
