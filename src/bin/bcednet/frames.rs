//! `bcednet read --frames`: a YUV4MPEG2 video from standard input. The `y4m` crate lacks 4:1:1 and alpha.

use std::io::BufRead;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bcednet::PhotoReader;
use bcednet::formats::Format;
use bcednet::geometry::Size;
use bcednet::image::GrayImage;
use bcednet::picture::{self, MAX_PIXELS};

use crate::report::{Formatted, Report};

/// The bytes in the header of the stream or of a frame.
const MAX_HEADER: u64 = 4096;
/// Pixels that are this nearly square are left as they are. Scaling a video to even sides makes such pixels.
const SQUARE: std::ops::Range<f64> = 0.98..1.02;

/// Prints each frame's result before it takes the next frame.
pub fn run(reader: &PhotoReader, format: Option<Format>, mut report: Report) -> Result<()> {
    let mut video = std::io::stdin().lock();
    let layout =
        header(&mut video, "YUV4MPEG2 ").and_then(|fields| Layout::parse(&fields)).map_err(|cause| {
            anyhow!(
                "standard input is not a YUV4MPEG2 video that can be read ({cause}): \
             pipe in `ffmpeg -i VIDEO -pix_fmt gray -f yuv4mpegpipe -`"
            )
        })?;
    for number in 1.. {
        if video.fill_buf()?.is_empty() {
            break;
        }
        let frame =
            layout.frame(&mut video).with_context(|| format!("frame {number} is truncated or damaged"))?;
        report.print_frame(number, Formatted { reading: reader.read(&frame)?, format })?;
    }
    report.finish()
}

/// The rest of a line that starts with `keyword`.
fn header(video: impl BufRead, keyword: &str) -> Result<String> {
    let mut line = Vec::new();
    video.take(MAX_HEADER).read_until(b'\n', &mut line)?;
    let fields = line.strip_circumfix(keyword.as_bytes(), b"\n");
    Ok(String::from_utf8_lossy(fields.with_context(|| format!("it has no {} line", keyword.trim()))?).into())
}

/// How each frame is stored, and how it is shown.
struct Layout {
    width: u32,
    height: u32,
    /// Of a sample. Over 8, it takes two bytes.
    bits: u32,
    /// The samples of chroma and alpha that follow the luma.
    other_samples: u64,
    /// With square pixels.
    shown: Size,
}

impl Layout {
    fn parse(fields: &str) -> Result<Self> {
        let field = |key: char| fields.split_whitespace().find_map(|field| field.strip_prefix(key));
        let side = |key| field(key).and_then(|side| side.parse::<u32>().ok()).filter(|&side| side > 0);
        let (width, height) = side('W').zip(side('H')).context("it has no size")?;

        // Unknown is 0:0.
        let ratio =
            |(across, down): (&str, &str)| Some(across.parse::<f64>().ok()? / down.parse::<f64>().ok()?);
        let aspect = field('A').and_then(|aspect| ratio(aspect.split_once(':')?));
        let aspect = aspect.filter(|aspect| aspect.is_normal() && !SQUARE.contains(aspect)).unwrap_or(1.0);
        ensure!((0.1..=10.0).contains(&aspect), "its pixel aspect is beyond 1:10 or 10:1");
        let [across, down] =
            [f64::from(width) * aspect.max(1.0), f64::from(height) / aspect.min(1.0)].map(f64::round);
        ensure!(
            across * down <= MAX_PIXELS as f64,
            "{across}×{down} is over {} megapixels",
            MAX_PIXELS / 1_000_000
        );

        let colours = field('C').unwrap_or("420");
        let (sampling, variant) =
            colours.split_at_checked(if colours.starts_with("mono") { 4 } else { 3 }).unwrap_or_default();
        let plane =
            |across: u32, down: u32| u64::from(width.div_ceil(across)) * u64::from(height.div_ceil(down));
        let chroma = match sampling {
            "mono" => 0,
            "411" => plane(4, 1),
            "420" => plane(2, 2),
            "422" => plane(2, 1),
            "444" => plane(1, 1),
            _ => bail!("it has the colour space {colours:?}"),
        };
        let (bits, alpha) = match (variant, variant.trim_start_matches('p').parse()) {
            ("" | "jpeg" | "mpeg2" | "paldv", _) => (8, 0),
            ("alpha", _) => (8, plane(1, 1)),
            (_, Ok(bits @ 8..=16)) => (bits, 0),
            _ => bail!("it has the colour space {colours:?}"),
        };
        let shown = Size { height: down as usize, width: across as usize };
        Ok(Self { width, height, bits, other_samples: 2 * chroma + alpha, shown })
    }

    /// The next frame's luma, with square pixels.
    fn frame(&self, mut video: impl BufRead) -> Result<GrayImage> {
        header(&mut video, "FRAME")?;
        let depth = self.bits.div_ceil(8);
        let mut luma = vec![0; self.width as usize * self.height as usize * depth as usize];
        video.read_exact(&mut luma)?;
        let rest = self.other_samples * u64::from(depth);
        ensure!(std::io::copy(&mut video.take(rest), &mut std::io::sink())? == rest, "its colours end early");
        if depth == 2 {
            let level = |&sample: &[u8; 2]| (u16::from_le_bytes(sample) >> (self.bits - 8)) as u8;
            luma = luma.as_chunks().0.iter().map(level).collect();
        }
        let frame = GrayImage::from_raw(self.width, self.height, luma).expect("a byte a pixel");
        let is_square = self.shown == Size { height: self.height as usize, width: self.width as usize };
        Ok(if is_square { frame } else { picture::resize(&frame, self.shown) })
    }
}
