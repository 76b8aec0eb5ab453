//! A till's receipt on a table.

use std::path::Path;

use anyhow::Result;
use glam::Vec2;
use image::RgbImage;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::canvas::{CENTRE, Canvas, LEFT, Pen, RIGHT, font};

const INK: u32 = 0x34343c;
const ITEMS: [(&str, &str); 5] = [
    ("Sourdough loaf", "4.20"),
    ("2 Almond croissant", "6.40"),
    ("Carrot cake", "3.75"),
    ("Flat white", "3.30"),
    ("Orange juice", "2.95"),
];

pub fn render(materials: &Path) -> Result<(RgbImage, String)> {
    let [plain, bold] = ["DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"].map(|name| font(materials, name));
    let (plain, bold) = (Pen(&plain?, 20.0, INK), Pen(&bold?, 28.0, INK));
    let (mut canvas, rng) = (Canvas::new([600, 760], 2, 0x7a5636), &mut Xoshiro256PlusPlus::seed_from_u64(0));
    for _ in 0..400 {
        let grain = [
            rng.random_range(0.0..600.0),
            rng.random_range(-400.0..700.0),
            rng.random_range(1.0..9.0),
            600.0,
        ];
        canvas.oval(grain, if rng.random() { 0xe0301808 } else { 0xe8d0a070 });
    }
    let teeth =
        |y: f32| (0..=38).map(move |tooth| [110.0 + 10.0 * tooth as f32, y + 5.0 * (tooth % 2) as f32]);
    let paper = Vec::from_iter(teeth(95.0).chain(teeth(660.0).rev()));
    canvas.polygon(&Vec::from_iter(paper.iter().map(|[x, y]| [x + 5.0, y + 6.0])), 0.0, 0xa0000000);
    canvas.polygon(&paper, 0.0, 0xf1efe8);
    canvas.block([110.0, 372.0, 380.0, 288.0], 0xf8000000);

    canvas.write(&bold, [300.0, 160.0], CENTRE, "HARBOUR BAKERY");
    for (y, text) in [(194.0, "12 Quay Street"), (222.0, "14/03/2026 09:41")] {
        canvas.write(&plain, [300.0, y], CENTRE, text);
    }
    let items = (0..).zip(ITEMS).map(|(row, item)| (&plain, 286.0 + 30.0 * row as f32, item));
    let sums = [
        (&bold, 476.0, ("TOTAL", "£20.60")),
        (&plain, 512.0, ("Cash", "25.00")),
        (&plain, 542.0, ("Change", "4.40")),
    ];
    for (pen, y, (name, amount)) in items.chain(sums) {
        canvas.write(pen, [136.0, y], LEFT, name);
        canvas.write(pen, [464.0, y], RIGHT, amount);
    }
    for y in [247.0, 430.0] {
        canvas.block([136.0, y, 328.0, 1.5], INK);
    }
    canvas.write(&plain, [300.0, 610.0], CENTRE, "Thank you, see you soon!");
    Ok((canvas.photograph([480, 640], 0.04, Vec2::new(0.0, -1.2e-4)), canvas.text))
}
