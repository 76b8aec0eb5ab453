//! `bcednet read --frames`: a YUV4MPEG2 video from standard input.

use std::io::BufRead;

use anyhow::{Context, Result, anyhow, ensure};
use bcednet::PhotoReader;
use bcednet::formats::Format;
use bcednet::picture::{Grey, MAX_PIXELS};

use crate::report::{Formatted, Report};

const ADVICE: &str = "pipe in `ffmpeg -i VIDEO -pix_fmt gray -f yuv4mpegpipe -`";

/// Prints each frame's result before it takes the next frame.
pub fn run(reader: &PhotoReader, format: Option<Format>, mut report: Report) -> Result<()> {
    let limits = y4m::Limits { bytes: MAX_PIXELS as usize };
    let mut video = y4m::Decoder::new_with_limits(std::io::stdin(), limits)
        .map_err(|cause| anyhow!("standard input is not a YUV4MPEG2 video ({cause}): {ADVICE}"))?;
    ensure!(video.get_bit_depth() == 8, "the video has more than 8 bits a sample: {ADVICE}");
    let (width, height) = (video.get_width().try_into()?, video.get_height().try_into()?);
    // The decoder gives the same error for a clean end and for half a frame.
    for number in (1..).take_while(|_| !std::io::stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty)) {
        let frame = video.read_frame().with_context(|| format!("frame {number} is truncated or damaged"))?;
        let reading = reader.read(&Grey::new(frame.get_y_plane(), width, height)?)?;
        report.print_frame(number, Formatted { reading, format })?;
    }
    report.finish()
}
