//! Telling ink from its ground.

use image::GrayImage;

/// Otsu's threshold: the lowest level that maximises the variance between the pixels up to it and those above.
pub(crate) fn otsu_level(picture: &GrayImage) -> u8 {
    let mut histogram = [0u64; 256];
    picture.iter().for_each(|&pixel| histogram[usize::from(pixel)] += 1);
    let total: u64 = (0..).zip(histogram).map(|(level, count)| level * count).sum();
    let (mut dark_count, mut dark_total, mut best_level, mut best_variance) = (0, 0, 0, 0.0);
    for (level, count) in (0..=u8::MAX).zip(histogram) {
        dark_count += count;
        dark_total += u64::from(level) * count;
        let [dark, light] = [dark_count, picture.len() as u64 - dark_count].map(|count| count as f64);
        // Not a number, and so never the best, where one side is empty.
        let variance =
            dark * light * (dark_total as f64 / dark - (total - dark_total) as f64 / light).powi(2);
        if variance > best_variance {
            (best_level, best_variance) = (level, variance);
        }
    }
    best_level
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_lies_at_the_top_of_the_dark_cluster() {
        let level =
            |pixels: &[u8]| otsu_level(&GrayImage::from_raw(pixels.len() as u32, 1, pixels.into()).unwrap());
        assert_eq!(level(&[10, 20, 30, 200, 210, 220, 230]), 30);
        assert_eq!(level(&[90; 4]), 0);
    }
}
