//! Pictures as people save them read as the clean one does, and bad ones are refused.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use bcednet::image::codecs::gif::GifEncoder;
use bcednet::image::codecs::jpeg::JpegEncoder;
use bcednet::image::codecs::webp::WebPEncoder;
use bcednet::image::metadata::Orientation;
use bcednet::image::{
    DynamicImage, Frame, GrayAlphaImage, GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, LumaA, Rgba,
};
use bcednet::picture::{self, AsGrey};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::command::{run, run_with};
use crate::graphs::{Rng, seeded};
use crate::pictures::{LINE, WORD, grey, real_data, save, truth};

/// Copies of the sample line that ImageMagick, libtiff, Pillow and tifffile have saved in forms which `image` cannot write.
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
    assert_all_read_as_the_line(Path::new(FORMATS), 22);
}

#[test]
#[ignore = "needs ../shared/data"]
fn other_programs_files_are_read_alike_and_only_the_damaged_one_is_refused() {
    let folder = real_data("cases/files");
    let (text, objects) =
        (fs::read_to_string(folder.join("clean.txt")).unwrap(), run("read --json", &[&folder]).objects());
    assert_eq!(objects.len(), 8);
    for object in objects {
        let is_bad = object["file"].as_str().unwrap().contains("bad-");
        assert_eq!(object["text"].as_str(), (!is_bad).then_some(text.trim()), "{object}");
    }
}

#[test]
fn a_normal_mode_fax_gets_square_pixels() {
    // It has as many rows as the line, and twice its columns.
    let (fax, line) = (picture::open("tests/formats/fax-204x98.tif").unwrap(), grey(LINE));
    assert_eq!((fax.width(), fax.height()), (2 * line.width(), 2 * line.height()));
}

#[test]
fn each_coding_and_layout_of_a_tiff_gives_the_same_pixels() {
    let pixels = |name: &str| grey(&format!("{FORMATS}/{name}.tif"));
    for name in ["fax-group-3", "fax-group-3-2d-strips", "fax-modified-huffman", "lzw-tiles"] {
        assert!(pixels(name) == pixels("fax"), "{name}");
    }
    assert!(pixels("planar-tiles") == grey(LINE) && pixels("planar-cmyk") == grey(LINE));
}

#[test]
fn a_fax_with_a_gap_in_its_code_is_refused() {
    let mut bytes = fs::read("tests/formats/fax-group-3.tif").unwrap();
    bytes[900..2000].fill(0);
    assert!(picture::decode(&bytes).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn black_and_white_text_are_both_read_on_one_clear_ground() {
    let (folder, mask) = (tempfile::tempdir().unwrap(), grey("tests/formats/fax.tif"));
    let (paper, height) = (mask[(0, 0)], mask.height());
    let both = GrayAlphaImage::from_fn(mask.width(), 2 * height, |x, y| {
        LumaA([if y < height { 0 } else { 255 }, if mask[(x, y % height)] == paper { 0 } else { 255 }])
    });
    let found = run("read", &[&save(both, folder.path(), "both.png")]).output;
    assert_eq!(found, format!("{0}\n{0}\n", truth(LINE)));
}

#[test]
fn an_animation_says_that_its_later_frames_were_not_read() {
    let (folder, line) = (tempfile::tempdir().unwrap(), grey(LINE));
    let create = |name: &str| fs::File::create(folder.path().join(name)).unwrap();
    fs::copy("tests/formats/animated.webp", folder.path().join("2.webp")).unwrap();
    for count in [1, 2] {
        let frame = Frame::new(DynamicImage::from(line.clone()).into_rgba8());
        GifEncoder::new(create(&format!("{count}.gif"))).encode_frames(vec![frame; count]).unwrap();
        let pgm = [format!("P5 {} {} 255\n", line.width(), line.height()).as_bytes(), &line].concat();
        fs::write(folder.path().join(format!("{count}.pgm")), pgm.repeat(count)).unwrap();
        let mut png = png::Encoder::new(create(&format!("{count}.png")), line.width(), line.height());
        if count > 1 {
            png.set_animated(2, 0).unwrap();
        }
        let mut writer = png.write_header().unwrap();
        (0..count).for_each(|_| writer.write_image_data(&line).unwrap());
    }
    let done = run("read --crop --json", &[&folder.path()]);
    assert!(done.objects().iter().all(|object| object["text"] == truth(LINE)), "{}", done.output);
    let marked = Vec::from_iter(done.objects().iter().map(|object| object["first_frame_only"] == true));
    assert_eq!(marked, [false, false, false, true, true, true, true]);
    assert_eq!((done.status, done.errors.matches("only the first frame").count()), (0, 4));
}

#[test]
fn a_folders_pictures_that_are_not_read_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8], &str); 6] = [
        ("a.jxl", b"\xff\x0a\xfa\x7f", "JPEG XL"),
        ("b.JXL", b"\0\0\0\x0cJXL \r\n\x87\n", "JPEG XL"),
        ("c.jp2", b"\0\0\0\x0cjP  \r\n\x87\n", "JPEG 2000"),
        ("d.j2k", b"\xff\x4f\xff\x51", "JPEG 2000"),
        ("e.pdf", b"%PDF-1.7", "unreadable PDF"),
        ("fax.001", b"II*\0", "not read"),
    ];
    files.iter().for_each(|(name, contents, _)| fs::write(folder.path().join(name), contents).unwrap());
    fs::write(folder.path().join("notes.txt"), "BMW parts").unwrap();
    let done = run("read --crop", &[&folder.path()]);
    assert_eq!((done.status, done.errors.lines().count()), (1, files.len()), "{}", done.errors);
    for (name, _, cause) in files {
        assert!(
            done.errors.lines().any(|line| line.contains(name) && line.contains(cause)),
            "{}",
            done.errors
        );
    }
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
    for name in
        ["a.png", "a.jpg", "a.webp", "a.tiff", "a.bmp", "a.gif", "a.ppm", "a.pam", "ü ;&'$(x).png", "-a.png"]
    {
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
    assert_all_read_as_the_line(folder.path(), 12);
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
        encoder.set_exif_metadata(exif.clone()).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        let mut encoder =
            WebPEncoder::new_lossless(fs::File::create(folder.path().join(format!("{tag}.webp"))).unwrap());
        encoder
            .set_exif_metadata([if tag % 2 == 0 { &b"Exif\0\0"[..] } else { b"" }, &exif].concat())
            .unwrap();
        stored.write_with_encoder(encoder).unwrap();
    }
    assert_all_read_as_the_line(folder.path(), 16);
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
fn a_truncated_picture_is_refused_wherever_it_is_cut() {
    let line = DynamicImage::from(grey(LINE)).into_rgb8();
    let encoded = ["png", "jpg", "webp", "bmp", "gif", "ppm"].map(|ending| {
        let mut bytes = Vec::new();
        line.write_to(&mut Cursor::new(&mut bytes), ImageFormat::from_extension(ending).unwrap()).unwrap();
        (ending, bytes)
    });
    let stored = ["lossy.webp", "progressive.jpg", "cmyk.jpg"]
        .map(|name| (name, fs::read(Path::new(FORMATS).join(name)).unwrap()));
    for (name, bytes) in encoded.into_iter().chain(stored) {
        assert!(picture::decode(&[&bytes[..], b"trailing bytes"].concat()).is_ok(), "{name}");
        for percent in 3..99 {
            let cut = picture::decode(&bytes[..bytes.len() * percent / 100]).map(drop);
            assert!(
                cut.as_ref().is_err_and(|error| error.to_string().contains("truncated")),
                "{name}, {percent}%: {cut:?}"
            );
        }
    }
}

#[test]
fn a_jpeg_is_whole_if_its_scans_are() {
    let mut baseline = Vec::new();
    grey(LINE).write_to(&mut Cursor::new(&mut baseline), ImageFormat::Jpeg).unwrap();
    for whole in [baseline, fs::read("tests/formats/progressive.jpg").unwrap()] {
        let (scans, end) = whole.split_at(whole.len() - 2);
        let (start, rest) =
            whole.split_at(whole.windows(2).position(|marker| marker == [0xff, 0xdb]).unwrap());
        for (kind, harmless) in [
            ("no end marker", scans.to_vec()),
            ("a video after it", [&whole[..], b"\0\0\0\x18ftypmp42\xff\xd8"].concat()),
            ("stray bytes among the headers", [start, b"stray bytes", rest].concat()),
            ("padding before the end marker", [scans, &[0; 40], end].concat()),
        ] {
            assert!(picture::decode(&harmless).expect(kind) == picture::decode(&whole).unwrap(), "{kind}");
        }
        for percent in 1..99 {
            assert!(
                picture::decode(&[&scans[..scans.len() * percent / 100], end].concat()).is_err(),
                "{percent}%"
            );
        }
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
