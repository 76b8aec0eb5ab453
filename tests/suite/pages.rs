//! Pages and screens of each kind, from the renderer: all their text, in order.

use std::fs::File;
use std::sync::LazyLock;

use bcednet::geometry::{Quad, Size};
use bcednet::image::codecs::jpeg::{JpegEncoder, PixelDensity};
use bcednet::image::{GrayImage, Luma, imageops};
use bcednet::ocr::output;
use bcednet::ocr::score::PageScore;
use bcednet::synth::{Fonts, Materials, PageKind, render_page, render_tile};
use bcednet::{Device, PhotoReader};

use crate::command::run;
use crate::pictures::{real_data, save};
use crate::reading::engine;
use crate::rendering::{materials, render};

const WORDS: &str = "harbour lamp river bread garden winter market letter window station bridge morning paper stone \
                     candle orchard meadow copper basket thunder village mountain evening number chapter travel";

static MATERIALS: LazyLock<Materials> =
    LazyLock::new(|| Materials::open(materials(WORDS).path(), Fonts::Training).unwrap());
static READER: LazyLock<PhotoReader> = LazyLock::new(|| PhotoReader::new(&engine(Device::Cpu)).unwrap());

/// Reads two screenshots and two pages that were photographed askew.
fn assert_read(kind: PageKind, least_f1: f64, most_errors: f64) {
    let (mut score, mut texts) = (PageScore::default(), String::new());
    for index in 0..4 {
        let (page, truth) = render_page(&MATERIALS, kind, 1, index);
        let read = READER.read(&page.picture).unwrap().text;
        score.add(&truth, &read);
        texts += &format!("\n\n{truth}\n-- was read as --\n{read}");
    }
    assert!(
        score.word_f1().unwrap() >= least_f1 && score.character_error_rate().unwrap() <= most_errors,
        "{score}{texts}"
    );
}

macro_rules! kinds {
    ($($name:ident: $kind:ident, $least_f1:literal, $most_errors:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_read(PageKind::$kind, $least_f1, $most_errors);
        }
    )*};
}

// The reader takes parts of barcodes, leaders and rows of asterisks for text, and the detector misses some lone digits.
kinds! {
    a_book_is_read_line_by_line: Book, 0.99, 0.01;
    columns_are_read_in_turn: Columns, 0.98, 0.01;
    a_table_is_read_row_by_row_with_its_lone_digits: Table, 0.92, 0.035;
    a_receipt_keeps_each_price_with_its_item: Receipt, 0.95, 0.085;
    code_keeps_its_short_words_and_signs: Code, 0.95, 0.02;
    a_window_is_read_row_by_row: Window, 0.905, 0.035;
    contents_keep_their_page_numbers: Contents, 0.86, 0.065;
    subtitles_are_read_over_a_picture: Subtitle, 0.97, 0.02;
    an_address_is_read: Envelope, 0.955, 0.2;
    a_chart_gives_its_numbers_and_its_upward_title: Chart, 0.845, 0.12;
    lone_characters_are_read: Sparse, 0.935, 0.065;
}

#[test]
fn small_text_is_found_in_a_large_picture() {
    let (page, _) = render_page(&MATERIALS, PageKind::Book, 1, 0);
    let line = page.lines[0].quads().map(Quad::height).fold(0.0, f32::max);
    let [width, height] =
        [page.picture.width(), page.picture.height()].map(|side| (side as f32 * 11.0 / line) as u32);
    let small = imageops::resize(&page.picture, width, height, imageops::Triangle);
    let mut large = GrayImage::from_fn(4000, 3000, |x, y| Luma([(150 + x / 80 + y / 90) as u8]));
    imageops::replace(&mut large, &small, 3001, 1203);
    assert_eq!(READER.read(&large).unwrap().lines.len(), page.lines.len());
}

#[test]
fn a_sideways_page_has_the_same_lines_and_hocr_gives_their_angle() {
    let ((page, truth), folder) =
        (render_page(&MATERIALS, PageKind::Columns, 1, 0), tempfile::tempdir().unwrap());
    let path = save(imageops::rotate270(&page.picture), folder.path(), "page.png");
    let object = &run("read --json", &[&path]).objects()[0];
    let (lines, words) = (object["lines"].as_array().unwrap(), object["words"].as_array().unwrap());
    assert_eq!(lines.len(), truth.lines().count());
    assert!(lines[0]["block"] == 0 && lines[lines.len() - 1]["block"].as_u64() > Some(0));
    let line_of =
        |word: &serde_json::Value| lines[word["line"].as_u64().unwrap() as usize]["text"].as_str().unwrap();
    assert!(words.iter().all(|word| line_of(word).contains(word["text"].as_str().unwrap())));
    assert_eq!(
        run("read --format hocr", &[&path]).output.matches("; textangle 90; baseline ").count(),
        lines.len()
    );
}

#[test]
fn hocr_gives_the_resolution_that_a_file_states() {
    let (folder, blank) = (tempfile::tempdir().unwrap(), GrayImage::new(8, 8));
    let [png, jpeg] = ["a.png", "a.jpg"].map(|name| folder.path().join(name));
    let mut encoder = png::Encoder::new(File::create(&png).unwrap(), 8, 8);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: 11811, yppu: 5906, unit: png::Unit::Meter }));
    encoder.write_header().unwrap().write_image_data(&blank).unwrap();
    let mut encoder = JpegEncoder::new(File::create(&jpeg).unwrap());
    encoder.set_pixel_density(PixelDensity::dpi(200));
    encoder.encode_image(&blank).unwrap();
    let unstated = save(blank, folder.path(), "b.jpg");
    let hocr = run("read --format hocr", &[&png, &jpeg, &unstated, &"tests/formats/fax-204x98.tif"]).output;
    let stated = hocr.split("; scan_res ").skip(1).filter_map(|rest| rest.split('"').next());
    assert_eq!(Vec::from_iter(stated), ["300 150", "200 200", "204 196"]);
}

#[test]
fn eval_scores_the_pages_that_synth_writes() {
    let pages = render("pages", 2, materials(WORDS).path());
    let score = &run("eval read --json", &[&pages.path()]).objects()[0];
    assert!(score["pages"] == 2 && score["word_f1"].as_f64() > Some(0.9), "{score}");
}

#[test]
fn a_tile_depends_on_its_seed_and_number_alone_and_its_targets_are_bounded() {
    let (size, map, mut cores) = (Size { height: 96, width: 128 }, Size { height: 24, width: 32 }, 0);
    for index in 0..150 {
        let tile = render_tile(&MATERIALS, size, 1, index);
        assert!(tile == render_tile(&MATERIALS, size, 1, index));
        let targets = tile.targets(map);
        assert!(targets.as_flattened().iter().all(|target| target.is_nan() || target.abs() <= 3.0));
        cores += usize::from(targets.iter().any(|target| target[output::CORE] == 1.0));
    }
    assert!((75..145).contains(&cores), "{cores}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_pages_are_read_well() {
    for (folder, least_f1, most_errors) in [
        ("receipts", 0.88, 0.04),
        ("magazine", 0.935, 0.02),
        ("screens", 0.955, 0.012),
        ("tables", 0.98, 0.004),
    ] {
        let score =
            PageScore::of(&READER, &real_data(&format!("pages/{folder}-dev")), |error| panic!("{error}"))
                .unwrap();
        assert!(
            score.word_f1() >= Some(least_f1) && score.character_error_rate() <= Some(most_errors),
            "{folder}: {score}"
        );
    }
}
