//! The connected components of a mask, and their outlines.

use std::collections::BTreeMap;

use image::{GrayImage, ImageBuffer, Luma};

/// Numbers the 8-connected components of the pixels that are not 0, from 1 and in the order of their first pixels.
pub(super) fn connected_components(mask: &GrayImage) -> ImageBuffer<Luma<u32>, Vec<u32>> {
    let (mut labels, mut count) = (ImageBuffer::<Luma<u32>, _>::new(mask.width(), mask.height()), 0);
    for (x, y, pixel) in mask.enumerate_pixels() {
        if pixel[0] == 0 || labels[(x, y)][0] > 0 {
            continue;
        }
        count += 1;
        let mut pending = vec![(x, y)];
        while let Some((x, y)) = pending.pop() {
            if mask[(x, y)][0] > 0 && labels[(x, y)][0] == 0 {
                labels[(x, y)] = Luma([count]);
                let near = |at: u32, side: u32| at.saturating_sub(1)..side.min(at + 2);
                pending
                    .extend(near(y, mask.height()).flat_map(|y| near(x, mask.width()).map(move |x| (x, y))));
            }
        }
    }
    labels
}

/// The closed paths through the border pixels of the parts that are above `level`. Holes run the other way round.
pub(super) fn contours(picture: &GrayImage, level: u8) -> Vec<Vec<(i32, i32)>> {
    let is_inside =
        |x: i32, y: i32| picture.get_pixel_checked(x as u32, y as u32).is_some_and(|pixel| pixel[0] > level);
    // Each side that a pixel has on the border, as the pixel and the clockwise direction along that side.
    let mut next = BTreeMap::new();
    for (x, y) in
        picture.enumerate_pixels().map(|(x, y, _)| (x as i32, y as i32)).filter(|&(x, y)| is_inside(x, y))
    {
        for (dx, dy) in
            [(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().filter(|(dx, dy)| !is_inside(x + dy, y - dx))
        {
            let following = if is_inside(x + dx + dy, y + dy - dx) {
                ((x + dx + dy, y + dy - dx), (dy, -dx))
            } else if is_inside(x + dx, y + dy) {
                ((x + dx, y + dy), (dx, dy))
            } else {
                ((x, y), (-dy, dx))
            };
            next.insert(((x, y), (dx, dy)), following);
        }
    }
    let mut contours = Vec::new();
    while let Some((_, second)) = next.pop_first() {
        let mut pixels = Vec::from_iter(
            std::iter::successors(Some(second), |side| next.remove(side)).map(|(pixel, _)| pixel),
        );
        pixels.dedup();
        contours.push(pixels);
    }
    contours
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(rows: &[&str]) -> GrayImage {
        let pixels = rows.concat().bytes().map(|mark| u8::from(mark == b'#')).collect();
        GrayImage::from_raw(rows[0].len() as u32, rows.len() as u32, pixels).unwrap()
    }

    #[test]
    fn pixels_that_touch_at_a_corner_are_one_component() {
        assert_eq!(*connected_components(&mask(&["#..#", ".#.#"])), [1, 0, 0, 2, 0, 1, 0, 2]);
    }

    #[test]
    fn a_ring_has_an_outline_and_a_hole_that_wind_opposite_ways() {
        let area = |path: &Vec<(i32, i32)>| -> i32 {
            path.iter().zip(path.iter().cycle().skip(1)).map(|(a, b)| a.0 * b.1 - a.1 * b.0).sum::<i32>() / 2
        };
        assert_eq!(Vec::from_iter(contours(&mask(&["###", "#.#", "###"]), 0).iter().map(area)), [4, -2]);
    }
}
