//! Whole pictures: finding the words at any size and angle, and the forms in which they are printed.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use bcednet::geometry::{Quad, Size};
use bcednet::image::{GrayImage, Luma, imageops};
use bcednet::ocr::score::{SceneScore, read_scenes};
use bcednet::picture::{AsGrey, Grey, Pyramid};
use bcednet::{Device, PhotoReader};

use crate::command::{run, run_with};
use crate::pictures::{LINE, SCENE, grey, padded, real_data, save, truth};
use crate::reading::engine;

fn reader() -> PhotoReader {
    PhotoReader::new(&engine(Device::Cpu)).unwrap()
}

fn text_of(picture: &GrayImage) -> String {
    reader().read(picture).unwrap().text
}

fn sign() -> GrayImage {
    padded(&grey(LINE), [60, 150, 40, 130])
}

#[test]
fn the_sample_scene_is_read_on_both_back_ends() {
    for device in ["cpu", "gpu"] {
        let score =
            &run(&format!("eval read --json assets/samples/scenes --device {device}"), &[]).objects()[0];
        assert_eq!(score["end_to_end_h_mean"], 1.0, "{device}");
    }
}

#[test]
fn a_turned_or_tilted_picture_gives_the_same_text_with_turned_boxes() {
    let (sign, reader) = (sign(), reader());
    let (centre, size) =
        ([sign.width(), sign.height()].map(|side| side as f32 / 2.0), Size { height: 600, width: 600 });
    for degrees in [0.0f32, 20.0, -43.0, 90.0, 180.0, 262.0] {
        let turned =
            Pyramid::new(sign.as_grey()).cut(Quad::around(centre, 600.0, 600.0, -degrees.to_radians()), size);
        let reading = reader.read(&turned).unwrap();
        assert_eq!(reading.text, truth(LINE), "{degrees}°");
        assert!(
            reading.words.iter().all(|word| (word.quad.angle() - degrees.to_radians()).cos() > 0.99),
            "{degrees}°"
        );
    }
}

#[test]
fn letters_are_read_from_ten_pixels_high_to_the_whole_frame() {
    let line = grey(LINE);
    for (height, margin) in [(16, 100), (100, 100), (400, 0)] {
        let scaled =
            imageops::resize(&line, line.width() * height / line.height(), height, imageops::Triangle);
        assert_eq!(text_of(&padded(&scaled, [margin; 4])), truth(LINE), "{height}");
    }
}

#[test]
fn words_across_the_seams_of_tiles_come_out_once_in_either_polarity() {
    let line = grey(LINE);
    // The seams of this picture are 704 pixels apart.
    let mut large = padded(&line, [560, 690, 1400 - 560 - line.width(), 1400 - 690 - line.height()]);
    let mut inverted = sign();
    imageops::invert(&mut inverted);
    imageops::replace(&mut large, &inverted, 450, 900);
    assert_eq!(text_of(&large), format!("{0}\n{0}", truth(LINE)));
}

#[test]
fn a_smaller_copy_gives_boxes_in_the_pictures_own_pixels() {
    let large = imageops::resize(&sign(), 4 * sign().width(), 4 * sign().height(), imageops::Triangle);
    let mut hasty = reader();
    hasty.max_side = 400.try_into().ok();
    let [full, scaled] = [reader(), hasty].map(|reader| reader.read(&large).unwrap());
    assert_eq!((&scaled.text, scaled.width), (&truth(LINE), large.width() as usize));
    assert!(full.words.iter().zip(&scaled.words).all(|(a, b)| a.quad.iou(b.quad) > 0.6));
}

#[test]
fn eight_threads_sharing_an_engine_get_the_results_of_one() {
    let sign = sign();
    for device in [Device::Cpu, Device::Gpu] {
        let reader = PhotoReader::new(&engine(device)).unwrap();
        let alone = reader.read(&sign).unwrap();
        std::thread::scope(|scope| {
            (0..8).for_each(|_| drop(scope.spawn(|| assert_eq!(reader.read(&sign).unwrap(), alone))))
        });
    }
}

#[test]
fn a_picture_without_text_gives_none() {
    let bricks = |x: u32, y: u32| Luma([if y % 24 < 3 || (x + y / 24 * 30) % 60 < 3 { 200 } else { 90 }]);
    let sizes = [(0, 0), (1, 1), (32, 4000), (4000, 1), (640, 480)];
    let pictures = sizes.map(|(width, height)| GrayImage::from_fn(width, height, bricks));
    assert!(reader().read_all(&pictures).unwrap().iter().all(|reading| reading.words.is_empty()));
}

#[test]
fn frames_with_a_stride_are_read_as_their_pictures() {
    let (sign, reader) = (sign(), reader());
    let ((width, height), expected) = (sign.dimensions(), reader.read(&sign).unwrap());
    let frame = |depth: usize| -> Vec<u8> {
        let row =
            |row: &[u8]| [row.iter().flat_map(|&level| vec![level; depth]).collect(), vec![0; 13]].concat();
        sign.chunks(width as usize).flat_map(row).collect()
    };
    let (bytes, stride) = (frame(1), width as usize + 13);
    assert_eq!(reader.read(&Grey::with_stride(&bytes, width, height, stride).unwrap()).unwrap(), expected);
    assert_eq!(
        reader.read(&Grey::from_rgba(&frame(4), width, height, 4 * stride - 39).unwrap()).unwrap(),
        expected
    );
    assert!(Grey::with_stride(&bytes, width, height + 1, stride).is_err());
}

#[test]
fn a_videos_frame_is_printed_before_the_next_arrives() {
    let sign = sign();
    let header = format!("YUV4MPEG2 W{} H{} F25:1 Cmono\n", sign.width(), sign.height());
    let mut command = Command::new(env!("CARGO_BIN_EXE_bcednet"));
    let mut child =
        command.args(["read", "--frames"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut video, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    video.write_all(header.as_bytes()).unwrap();
    for number in 1..=2 {
        video.write_all(&[&b"FRAME\n"[..], sign.as_raw()].concat()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), format!("{number}\t{}", truth(LINE)));
    }
    drop(video);
    assert!(child.wait().unwrap().success());

    let cut = run_with("read --frames", &[], format!("{header}FRAME\nabc").as_bytes());
    assert!(cut.status == 1 && cut.errors.contains("frame 1 is truncated"), "{}", cut.errors);
    assert!(run_with("read --frames", &[], b"not a video\n").errors.contains("yuv4mpegpipe"));
}

#[test]
fn several_photographs_name_each_line_and_are_pages_in_tesseracts_formats() {
    let folder = tempfile::tempdir().unwrap();
    let path = save(sign(), folder.path(), "sign.png");
    let plain = run("read", &[&SCENE, &path]).output;
    assert_eq!(
        plain.lines().filter(|line| line.starts_with(SCENE)).count(),
        run("read", &[&SCENE]).output.lines().count()
    );
    let table = run("read --format tsv", &[&SCENE, &path]).output;
    let words =
        table.lines().filter(|row| row.starts_with("5\t2\t")).filter_map(|row| row.split('\t').nth(11));
    assert_eq!(Vec::from_iter(words).join(" "), truth(LINE));
    let page = run("read --format hocr", &[&SCENE, &path]).output;
    assert!(page.matches("class=\"ocr_page\"").count() == 2 && page.ends_with("</html>\n"));
    assert_eq!(run("read --min-confidence 1", &[&path]).output, "");
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_photographs_are_read_well() {
    let folder = real_data("scenes/ic13-test");
    let score = SceneScore::of(&reader(), &read_scenes(&folder).unwrap(), |error| panic!("{error}")).unwrap();
    assert!(score.h_mean(score.found) >= Some(0.81) && score.h_mean(score.read) >= Some(0.74), "{score}");
}
