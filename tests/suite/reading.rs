//! What a reader and a segmenter make of crops, through the library.

use bcednet::dataset::read_labels;
use bcednet::image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, Rgba, imageops};
use bcednet::model::Model;
use bcednet::ocr::score::ReadScore;
use bcednet::picture::Grey;
use bcednet::segment::score::SegmentScore;
use bcednet::{Device, Engine, Options, Reader, Segmenter};
use rand::{RngExt, SeedableRng};

use crate::graphs::Rng;
use crate::pictures::{LINE, WORD, grey, padded, real_data, truth};

pub fn engine(device: Device) -> Engine {
    Engine::new(Options { device, ..Options::default() }).unwrap()
}

fn reader() -> Reader {
    Reader::new(&engine(Device::Cpu)).unwrap()
}

#[test]
fn a_line_is_read_with_a_box_for_each_word_on_both_back_ends() {
    let line = grey(LINE);
    for device in [Device::Cpu, Device::Gpu] {
        let reading = Reader::new(&engine(device)).unwrap().read_crop(&line).unwrap();
        assert_eq!(reading.text, truth(LINE));
        // Cutting out a box leaves its word.
        for word in &reading.words {
            let [[left, top], _, [right, bottom], _] = word.quad.0.map(|corner| corner.map(|at| at as u32));
            let part = imageops::crop_imm(&line, left, top, right - left, bottom - top).to_image();
            assert_eq!(reader().read_crop(&part).unwrap().text, word.text);
        }
    }
}

#[test]
fn a_line_of_over_4000_pixels_is_read() {
    let line = grey(LINE);
    let (pitch, copies) = (line.width() + 10, 4000 / line.width() + 1);
    let mut long = padded(&line, [0, 0, pitch * (copies - 1), 0]);
    (1..copies).for_each(|copy| imageops::replace(&mut long, &line, (copy * pitch).into(), 0));
    assert_eq!(reader().read_crop(&long).unwrap().text, vec![truth(LINE); copies as usize].join(" "));
}

#[test]
fn colour_depth_margins_and_turns_do_not_change_the_text() {
    let line = grey(LINE);
    let (width, height) = line.dimensions();
    let at = |x, y| line.get_pixel(x, y)[0];
    let ink = |x, y| at(x, y).abs_diff(at(0, 0));
    let forms: [(&str, DynamicImage); 9] = [
        ("inverted", GrayImage::from_fn(width, height, |x, y| Luma([255 - at(x, y)])).into()),
        (
            "12 bits in 16",
            ImageBuffer::from_fn(width, height, |x, y| Luma([u16::from(at(x, y)) << 4])).into(),
        ),
        ("black on nothing", ImageBuffer::from_fn(width, height, |x, y| Rgba([0, 0, 0, ink(x, y)])).into()),
        (
            "white on nothing",
            ImageBuffer::from_fn(width, height, |x, y| Rgba([255, 255, 255, ink(x, y)])).into(),
        ),
        (
            "red on a green as bright",
            ImageBuffer::from_fn(width, height, |x, y| {
                Rgb([ink(x, y), 100 - (f32::from(ink(x, y)) * 0.297) as u8, 0])
            })
            .into(),
        ),
        ("wide margins", padded(&line, [300, 150, 80, 400]).into()),
        ("five times the size", imageops::resize(&line, 5 * width, 5 * height, imageops::Triangle).into()),
        ("running down", imageops::rotate90(&line).into()),
        ("running up", imageops::rotate270(&line).into()),
    ];
    let reader = reader();
    for (name, form) in forms {
        assert_eq!(reader.read_crop(&form).unwrap().text, truth(LINE), "{name}");
    }
}

#[test]
fn a_crop_without_text_gives_none() {
    let rng = &mut Rng::seed_from_u64(0);
    let crops = [
        GrayImage::new(1, 1),
        GrayImage::new(0, 0),
        GrayImage::from_pixel(32, 4000, Luma([200])),
        GrayImage::from_fn(200, 40, |x, _| Luma([x as u8])),
        GrayImage::from_fn(200, 40, |_, _| Luma([rng.random_range(100..140)])),
    ];
    let segmenter = Segmenter::new(&engine(Device::Cpu)).unwrap();
    for (crop, reading) in crops.iter().zip(reader().read_crops(&crops).unwrap()) {
        assert_eq!(reading.unwrap().words, [], "{:?}", crop.dimensions());
        assert_eq!(segmenter.segment(crop).unwrap().text, "", "{:?}", crop.dimensions());
    }
}

#[test]
fn a_batch_gives_each_crop_its_own_result_and_its_own_error() {
    let endless = GrayImage::from_fn(60_000, 8, |x, y| Luma([((x + y) % 2 * 255) as u8]));
    let crops = [grey(LINE), endless, grey(WORD), grey(LINE)];
    let reader = reader();
    let results = reader.read_crops(&crops).unwrap();
    assert!(results[1].as_ref().unwrap_err().to_string().contains("1000 times as long"));
    for at in [0, 2, 3] {
        let borrowed = Grey::new(&crops[at], crops[at].width(), crops[at].height()).unwrap();
        assert_eq!(results[at].as_ref().unwrap(), &reader.read_crop(&borrowed).unwrap());
    }
}

#[test]
fn only_allowed_characters_come_out() {
    let capitals: String = ('A'..='Z').collect();
    let text =
        |allowed: &str, sample| reader().allow(allowed).unwrap().read_crop(&grey(sample)).unwrap().text;
    assert_eq!(text(&capitals, WORD), truth(WORD).to_uppercase());
    let digits = text("0123456789", LINE);
    assert!(digits.contains("510") && digits.chars().all(|character| character.is_ascii_digit()), "{digits}");
    assert!(reader().allow("ж").is_err_and(|error| error.to_string().contains('ж')));
}

#[test]
fn a_lexicon_gives_its_nearest_entry_as_written() {
    let rng = &mut Rng::seed_from_u64(0);
    let mut entries: Vec<String> =
        (0..100_000).map(|_| (0..8).map(|_| rng.random_range('a'..='z')).collect()).collect();
    let near = format!("{}x", truth(WORD).to_lowercase());
    entries.push(near.clone());
    entries.extend(truth(LINE).split(' ').map(str::to_uppercase));
    let reader = reader().lexicon(entries.iter().map(String::as_str)).unwrap();
    let word = reader.read_crop(&grey(WORD)).unwrap();
    assert_eq!(word.text, near);
    assert!(word.confidence < 0.9, "the entry is not what the crop says");
    assert_eq!(reader.read_crop(&grey(LINE)).unwrap().text, truth(LINE).to_uppercase());
}

#[test]
fn a_task_refuses_a_model_that_is_not_for_it() {
    let (engine, model) = (engine(Device::Cpu), |name| Model::named(name).unwrap());
    assert!(
        Segmenter::with_model(&engine, model("paper"))
            .is_err_and(|e| e.to_string().contains("not been trained"))
    );
    assert!(Segmenter::with_model(&engine, model("reader")).is_err());
    assert!(Reader::with_model(&engine, model("segment")).is_err());
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_crops_are_segmented_well_and_alike_on_both_back_ends() {
    let folder = real_data("pixels/iiit5k-dev");
    let labels = read_labels(&folder).unwrap();
    let [cpu, gpu] = [Device::Cpu, Device::Gpu].map(|device| Segmenter::new(&engine(device)).unwrap());
    let score = SegmentScore::of(&cpu, &labels, |error| panic!("{error}")).unwrap();
    assert!(score.pixel_accuracy() >= Some(0.95) && score.character_pixel_accuracy() >= Some(0.9), "{score}");
    assert!(score.word_accuracy() >= Some(0.78), "{score}");
    let crops: Vec<_> =
        labels.iter().map(|labelled| bcednet::picture::open(&labelled.path).unwrap()).collect();
    assert!(cpu.segment_all(&crops).unwrap() == gpu.segment_all(&crops).unwrap());
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_words_are_read_well_and_with_honest_confidence() {
    for (set, least, when_confident) in
        [("words/svt-dev", 0.86, 0.97), ("words/ic15-dev", 0.67, 0.97), ("words/totaltext-dev", 0.71, 0.96)]
    {
        let folder = real_data(set);
        let (score, _) =
            ReadScore::of(&reader(), &read_labels(&folder).unwrap(), |error| panic!("{error}")).unwrap();
        assert!(
            score.word_accuracy() >= Some(least) && score.confident_accuracy() >= Some(when_confident),
            "{set}: {score}"
        );
    }
}
