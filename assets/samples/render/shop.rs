//! A shop front, seen from across the pavement.

use std::path::Path;

use anyhow::Result;
use glam::Vec2;
use image::RgbImage;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::canvas::{CENTRE, Canvas, Pen, font};

const PAINT: u32 = 0x1d4438;
const MOULDING: u32 = 0x143229;
const GOLD: u32 = 0xecd08a;
const CREAM: u32 = 0xf6efdd;
const WOOD: u32 = 0x96693c;
const SHADOW: u32 = 0xa0000000;

pub fn render(materials: &Path) -> Result<(RgbImage, String)> {
    let (serif, sans) = (font(materials, "LibreBaskerville-Bold.ttf")?, font(materials, "Lato-Bold.ttf")?);
    let (mut canvas, rng) =
        (Canvas::new([1100, 800], 2, 0xb9a895), &mut Xoshiro256PlusPlus::seed_from_u64(0));
    for (row, column) in (0..36).flat_map(|row| (0..22).map(move |column| (row, column))) {
        let brick = [(54 * column - row % 2 * 27) as f32, 19.0 * row as f32, 51.0, 16.0];
        canvas.block(brick, 0x8a4632 + 0x030202 * rng.random_range(0..10));
    }
    canvas.block([0.0, 660.0, 1100.0, 140.0], 0x9b9892);
    for slab in (-2..12).map(|slab| 110.0 * slab as f32) {
        let near = 550.0 + 1.5 * (slab - 550.0);
        canvas.polygon(
            &[[slab, 660.0], [slab + 2.0, 660.0], [near + 3.0, 800.0], [near, 800.0]],
            0.0,
            0x7b7873,
        );
    }
    canvas.block([0.0, 702.0, 1100.0, 2.0], 0x7b7873);

    canvas.block([160.0, 140.0, 796.0, 528.0], SHADOW);
    canvas.block([155.0, 130.0, 790.0, 530.0], PAINT);
    canvas.block([140.0, 116.0, 820.0, 18.0], MOULDING);
    canvas.block([172.0, 146.0, 756.0, 112.0], GOLD);
    canvas.block([174.0, 148.0, 752.0, 108.0], PAINT);
    canvas.write(&Pen(&serif, 58.0, GOLD), [550.0, 211.0], CENTRE, "HARBOUR BAKERY");
    canvas.write(&Pen(&sans, 22.0, CREAM), [550.0, 244.0], CENTRE, "Bread, cakes and coffee since 1987");

    // The window and the door's pane.
    for pane @ [x, y, width, height] in [[185.0, 300.0, 480.0, 270.0], [730.0, 318.0, 166.0, 230.0]] {
        canvas.block([x - 7.0, y - 7.0, width + 14.0, height + 14.0], MOULDING);
        canvas.block(pane, 0x33302e);
        canvas.block([x, 592.0, width, 50.0], MOULDING);
        canvas.block([x + 4.0, 596.0, width - 8.0, 42.0], PAINT);
    }
    for shelf in [484.0, 558.0] {
        for x in (0..7).map(|loaf| 196.0 + 66.0 * loaf as f32) {
            let height = rng.random_range(30.0..46.0);
            canvas
                .oval([x, shelf + 6.0 - height, 61.0, height], 0xa5672b + 0x040402 * rng.random_range(0..8));
            canvas.oval([x + 9.0, shelf + 9.0 - height, 40.0, 0.4 * height], 0xb0f3dcaa);
        }
        canvas.block([185.0, shelf, 480.0, 10.0], WOOD);
    }
    canvas.write(&Pen(&serif, 30.0, CREAM), [425.0, 378.0], CENTRE, "Baked here every day");
    canvas.write(&Pen(&sans, 22.0, GOLD), [425.0, 414.0], CENTRE, "Sourdough loaf £4.20");
    canvas.polygon(&[[520.0, 300.0], [640.0, 300.0], [470.0, 570.0], [350.0, 570.0]], 0.0, 0xe8ffffff);
    canvas.block([700.0, 290.0, 4.0, 370.0], MOULDING);
    canvas.oval([707.0, 480.0, 14.0, 14.0], GOLD);
    canvas.rounded([755.0, 368.0, 116.0, 52.0], 6.0, CREAM);
    canvas.write(&Pen(&sans, 32.0, 0xa82a24), [813.0, 406.0], CENTRE, "OPEN");
    canvas.write(&Pen(&sans, 20.0, CREAM), [813.0, 466.0], CENTRE, "Mon to Sat");
    canvas.write(&Pen(&sans, 20.0, CREAM), [813.0, 494.0], CENTRE, "7am to 5pm");

    // The awning.
    canvas.block([155.0, 300.0, 790.0, 36.0], SHADOW);
    for stripe in 0..26 {
        let (top, hem) = (160.0 + 30.0 * stripe as f32, 134.0 + 32.0 * stripe as f32);
        let colour = [0xa8372f, CREAM][stripe % 2];
        canvas.oval([hem, 300.0, 32.0, 24.0], colour - 0x181818);
        canvas.polygon(&[[top, 268.0], [top + 30.0, 268.0], [hem + 32.0, 312.0], [hem, 312.0]], 0.0, colour);
    }
    Ok((canvas.photograph([920, 640], -0.015, Vec2::new(1.6e-4, -5e-5)), canvas.text))
}
