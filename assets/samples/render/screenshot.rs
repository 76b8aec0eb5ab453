//! A message in a mail program.

use std::path::Path;

use anyhow::Result;
use image::RgbImage;

use crate::canvas::{CENTRE, Canvas, LEFT, Pen, font};

const INK: u32 = 0x1f2328;
const MESSAGE: [&str; 3] = [
    "Hello Maya, your birthday cake is ready to collect.",
    "We are at 12 Quay Street until 5pm on Saturday.",
    "The balance is £18.50, by card or in cash.",
];

pub fn render(materials: &Path) -> Result<(RgbImage, String)> {
    let (plain, bold) = (font(materials, "OpenSans-Regular.ttf")?, font(materials, "OpenSans-Bold.ttf")?);
    let mut canvas = Canvas::new([640, 400], 1, 0x5b7fa6);
    canvas.rounded([24.0, 22.0, 592.0, 356.0], 10.0, 0xe9ebef);
    canvas.rounded([24.0, 100.0, 592.0, 278.0], 10.0, 0xffffff);
    canvas.block([24.0, 60.0, 592.0, 60.0], 0xffffff);
    for (x, colour) in [(40.0, 0xf0605a), (60.0, 0xf5bd3f), (80.0, 0x52c452)] {
        canvas.oval([x, 35.0, 12.0, 12.0], colour);
    }
    canvas.write(&Pen(&bold, 15.0, 0x4a5058), [320.0, 47.0], CENTRE, "Inbox");
    canvas.write(&Pen(&bold, 25.0, INK), [56.0, 110.0], LEFT, "Your order 48213 is ready");
    canvas.write(&Pen(&plain, 16.0, 0x59636e), [56.0, 141.0], LEFT, "From: orders@bakery.example");
    canvas.block([56.0, 162.0, 528.0, 1.0], 0xd5d9de);
    for (row, line) in (0..).zip(MESSAGE) {
        canvas.write(&Pen(&plain, 18.0, INK), [56.0, 202.0 + 30.0 * row as f32], LEFT, line);
    }
    for (x, text, ground, ink) in [(56.0, "Reply", 0x1f6fdb, 0xffffff), (184.0, "Forward", 0xe9ebef, INK)] {
        canvas.rounded([x, 306.0, 112.0, 40.0], 7.0, ground);
        canvas.write(&Pen(&bold, 16.0, ink), [x + 56.0, 332.0], CENTRE, text);
    }
    Ok((canvas.screenshot(), canvas.text))
}
