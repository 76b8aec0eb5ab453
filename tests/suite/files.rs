//! Pictures as people save them read as the clean one does, and bad ones are refused.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use bcednet::image::codecs::jpeg::JpegEncoder;
use bcednet::image::metadata::Orientation;
use bcednet::image::{DynamicImage, GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgba};
use bcednet::picture::{self, AsGrey};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::command::{run, run_with};
use crate::graphs::{Rng, seeded};
use crate::pictures::{LINE, WORD, grey, save, truth};

/// Copies of the sample line that ImageMagick and libtiff have saved in forms which `image` cannot write.
const FORMATS: &str = "tests/formats";
const TWO_PAGES: &str = "tests/formats/two-pages.tif";

fn assert_all_read_as_the_line(folder: &Path, count: usize) {
    let objects = run("read --crop --json", &[&folder]).objects();
    let lines = Vec::from_iter(objects.iter().filter(|object| object["page"] != 2));
    assert_eq!(lines.len(), count);
    lines.iter().for_each(|object| assert_eq!(object["text"], truth(LINE), "{object}"));
}

#[test]
fn unusual_encodings_give_the_same_text() {
    assert_all_read_as_the_line(Path::new(FORMATS), 14);
}

#[test]
fn a_normal_mode_fax_gets_square_pixels() {
    // It has as many rows as the line, and twice its columns.
    let (fax, line) = (picture::open("tests/formats/fax-204x98.tif").unwrap(), grey(LINE));
    assert_eq!((fax.width(), fax.height()), (2 * line.width(), 2 * line.height()));
}

#[test]
fn a_ycbcr_tiff_has_its_colours() {
    // It was tinted from navy for black to cream for white.
    let tinted = picture::open("tests/formats/ycbcr.tif").unwrap().into_rgb8();
    let (level, colour) = (f32::from(grey(LINE)[(0, 0)][0]) / 255.0, tinted[(0, 0)].0);
    for (found, [black, white]) in colour.into_iter().zip([[16.0, 240.0], [32.0, 224.0], [128.0, 176.0]]) {
        assert!((f32::from(found) - (black + level * (white - black))).abs() < 12.0, "{colour:?}");
    }
}

#[test]
fn every_format_and_name_gives_the_same_text() {
    let (folder, line) = (tempfile::tempdir().unwrap(), grey(LINE));
    for name in ["a.png", "a.jpg", "a.webp", "a.tiff", "a.bmp", "a.gif", "ü ;&'$(x).png", "-a.png"] {
        save(DynamicImage::from(line.clone()).into_rgb8(), folder.path(), name);
    }
    let twelve_bits = ImageBuffer::from_fn(line.width(), line.height(), |x, y| {
        let level = 16 * u16::from(line[(x, y)][0]);
        Rgba([level, level, level, u16::MAX])
    });
    save(twelve_bits, folder.path(), "deep.png");
    fs::copy(LINE, folder.path().join("really-png.JPG")).unwrap();
    // What else a phone leaves in a folder.
    for name in ["clip.MOV", "a.jpg.json", "a.AAE", "._a.jpg", ".thumbnails/a.jpg"] {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), "not a picture").unwrap();
    }
    #[cfg(unix)]
    for (target, name) in [(".", "loop"), ("gone.txt", "dangling")] {
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    }
    assert_all_read_as_the_line(folder.path(), 10);
}

#[test]
fn all_eight_exif_orientations_are_undone() {
    let folder = tempfile::tempdir().unwrap();
    // Each but the two quarter turns undoes itself.
    for (tag, inverse) in (1..).zip([1, 2, 3, 4, 5, 8, 7, 6]) {
        let mut stored = DynamicImage::from(grey(LINE));
        stored.apply_orientation(Orientation::from_exif(inverse).unwrap());
        let mut encoder = JpegEncoder::new_with_quality(
            fs::File::create(folder.path().join(format!("{tag}.jpg"))).unwrap(),
            95,
        );
        let exif =
            [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[tag, 0, 0, 0, 0, 0, 0, 0][..]].concat();
        encoder.set_exif_metadata(exif).unwrap();
        stored.write_with_encoder(encoder).unwrap();
    }
    assert_all_read_as_the_line(folder.path(), 8);
}

#[test]
fn each_page_of_a_tiff_has_its_own_line_and_picture() {
    let out = tempfile::tempdir().unwrap();
    let objects = run("read --crop --json --out", &[&out.path(), &TWO_PAGES, &WORD]).objects();
    let found = Vec::from_iter(
        objects.iter().map(|object| (object["page"].as_u64(), object["text"].as_str().unwrap().to_owned())),
    );
    assert_eq!(found, [(Some(1), truth(LINE)), (Some(2), truth(WORD)), (None, truth(WORD))]);
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 3);
    let piped = run_with("read --crop -", &[], &fs::read(TWO_PAGES).unwrap());
    assert_eq!(piped.output, format!("{}\n{}\n", truth(LINE), truth(WORD)));
}

#[test]
fn a_truncated_tiff_keeps_its_whole_pages_and_reports_the_rest() {
    let bytes = fs::read(TWO_PAGES).unwrap();
    let done = run_with("read --crop --json -", &[], &bytes[..bytes.len() - 600]);
    let objects = done.objects();
    assert!(
        done.status == 1 && objects[0]["text"] == truth(LINE) && objects[1]["error"].is_string(),
        "{}",
        done.output
    );
}

#[test]
fn an_oversized_picture_is_refused_from_its_header() {
    let mut bytes = Vec::new();
    GrayImage::new(8, 8).write_to(&mut Cursor::new(&mut bytes), ImageFormat::Jpeg).unwrap();
    let frame = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bytes[frame + 5..][..4].fill(0xf0);
    for end in [bytes.len(), bytes.len() - 2] {
        assert!(
            picture::decode(&bytes[..end])
                .unwrap_err()
                .to_string()
                .contains("61680×61680 is over 250 megapixels")
        );
    }
}

#[test]
fn a_truncated_picture_is_refused_before_it_is_decoded() {
    let line = DynamicImage::from(grey(LINE)).into_rgb8();
    for format in ["png", "jpg", "webp", "bmp", "gif"].into_iter().flat_map(ImageFormat::from_extension) {
        let mut bytes = Vec::new();
        line.write_to(&mut Cursor::new(&mut bytes), format).unwrap();
        assert!(picture::decode(&[&bytes[..], b"trailing bytes"].concat()).is_ok(), "{format:?}");
        for percent in [50, 95] {
            let error = picture::decode(&bytes[..bytes.len() * percent / 100]).unwrap_err().to_string();
            assert!(error.ends_with("is truncated"), "{format:?}: {error}");
        }
    }
}

#[test]
fn a_jpeg_may_have_a_video_after_its_end_but_not_stop_short() {
    let mut whole = Vec::new();
    grey(LINE).write_to(&mut Cursor::new(&mut whole), ImageFormat::Jpeg).unwrap();
    let with_video = [&whole[..], b"\0\0\0\x18ftypmp42\xff\xd8"].concat();
    assert_eq!(picture::decode(&with_video).unwrap(), picture::decode(&whole).unwrap());
    let progressive = fs::read("tests/formats/progressive.jpg").unwrap();
    for tenths in 1..10 {
        assert!(picture::decode(&progressive[..progressive.len() * tenths / 10]).is_err(), "{tenths}");
    }
}

#[test]
fn every_command_takes_tiny_thin_and_blank_pictures() {
    let folder = tempfile::tempdir().unwrap();
    for (width, height) in [(1, 1), (32, 4000), (4000, 32), (1, 500), (300, 200)] {
        save(
            GrayImage::from_pixel(width, height, Luma([200])),
            folder.path(),
            &format!("{width}x{height}.png"),
        );
    }
    for (command, key, nothing) in [
        ("read", "text", json!("")),
        ("read --crop", "text", json!("")),
        ("segment", "text", json!("")),
        ("braille", "braille", json!("")),
        ("mail", "postcode", json!(null)),
    ] {
        let done = run(&format!("{command} --json --out"), &[&folder.path().join("out"), &folder.path()]);
        assert_eq!((done.status, done.objects().len()), (0, 5), "{command}: {}", done.errors);
        assert!(done.objects().iter().all(|object| object[key] == nothing), "{}", done.output);
    }
}

#[test]
fn a_picture_that_is_already_in_the_out_folder_is_read_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let [_, existing] = ["x.jpg", "out/x.png"].map(|name| save(grey(WORD), folder.path(), name));
    let before = fs::read(&existing).unwrap();
    for _ in 0..2 {
        assert_eq!(
            run("read --crop --json --out", &[&folder.path().join("out"), &folder.path()]).objects().len(),
            2
        );
    }
    assert!(fs::read(&existing).unwrap() == before);
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_listed_name_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9.png"));
    fs::copy(WORD, &path).unwrap();
    let done = run_with("read --crop --json --files-from -", &[], path.as_os_str().as_bytes());
    assert_eq!(done.objects()[0]["text"], truth(WORD));
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_damaged_picture_is_refused_or_has_all_its_pixels(seed: u64, file: prop::sample::Index) {
        let (rng, files) = (&mut Rng::seed_from_u64(seed), Vec::from_iter(picture::files_in(Path::new(FORMATS), |_| true).flatten()));
        let mut bytes = fs::read(file.get(&files)).unwrap();
        for _ in 0..2 {
            // Headers lie at the start, and a TIFF's at the end.
            let (length, near) = (bytes.len(), rng.random_range(0..250));
            bytes[if rng.random() { near } else { length - 1 - near }] = rng.random();
        }
        for picture in picture::pages_of(&bytes[..]).into_iter().flat_map(|page| page?.decode()) {
            prop_assert_eq!(picture.as_grey().pixels().len(), picture.width() as usize * picture.height() as usize);
        }
    }
}
