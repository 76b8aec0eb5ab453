//! `read --frames` takes each kind of YUV4MPEG2 that ffmpeg writes.

use bcednet::geometry::Size;
use bcednet::image::GrayImage;
use bcednet::picture;

use crate::command::{Run, run_with};
use crate::pictures::{LINE, grey, padded, truth};

/// It is 361 by 81, so that no plane of chroma divides it.
fn sign() -> GrayImage {
    padded(&grey(LINE), [19, 20, 19, 21])
}

fn read_twice(size: (u32, u32), fields: &str, frame: &[u8]) -> Run {
    let header = format!("YUV4MPEG2 W{} H{} F25:1 Ip {fields}\n", size.0, size.1);
    run_with(
        "read --frames --json",
        &[],
        &[header.as_bytes(), b"FRAME\n", frame, b"FRAME Ip\n", frame].concat(),
    )
}

fn assert_both_say_the_line(done: &Run, kind: &str) {
    let texts = Vec::from_iter(done.objects().into_iter().map(|object| object["text"].clone()));
    assert_eq!(texts, [truth(LINE), truth(LINE)], "{kind}: {}", done.errors);
}

#[test]
fn every_sampling_and_depth_is_read() {
    let sign = sign();
    for (fields, others) in [
        ("A0:0", 2 * 181 * 41),
        ("C411 XYSCSS=411", 2 * 91 * 81),
        ("C420paldv", 2 * 181 * 41),
        ("C422", 2 * 181 * 81),
        ("C444", 2 * 361 * 81),
        ("C444alpha", 3 * 361 * 81),
    ] {
        let frame = [sign.as_raw(), &vec![128; others][..]].concat();
        assert_both_say_the_line(&read_twice(sign.dimensions(), fields, &frame), fields);
    }
    let samples = sign.iter().chain(&[128; 2 * 181 * 41]);
    let deep = Vec::from_iter(samples.flat_map(|&level| (4 * u16::from(level)).to_le_bytes()));
    assert_both_say_the_line(&read_twice(sign.dimensions(), "C420p10", &deep), "10 bits");
}

#[test]
fn a_frame_is_read_as_it_is_shown() {
    for (aspect, height, width) in [("A3:1", 243, 361), ("A1:3", 81, 1083)] {
        let stored = picture::resize(&sign(), Size { height, width });
        let done = read_twice(stored.dimensions(), &format!("{aspect} Cmono"), &stored);
        assert_both_say_the_line(&done, aspect);
        assert_eq!([&done.objects()[0]["width"], &done.objects()[0]["height"]], [1083, 243]);
    }
}

#[test]
fn a_header_beyond_the_limits_is_refused() {
    for (fields, cause) in [
        ("W60000 H60000", "over 250 megapixels"),
        ("W9 H9 A4000000:1", "pixel aspect"),
        ("W0 H9", "no size"),
        ("W9 H9 C410", "\"410\""),
    ] {
        let done = run_with("read --frames", &[], format!("YUV4MPEG2 {fields}\n").as_bytes());
        assert!(done.status == 1 && done.errors.contains(cause), "{}", done.errors);
    }
}
