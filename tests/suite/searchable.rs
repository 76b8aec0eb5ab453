//! `read --pdf`: the copy looks the same, and other programs find its words where they are.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bcednet::formats::{SearchablePdf, Sheet};
use bcednet::geometry::Quad;
use bcednet::image::codecs::jpeg::JpegEncoder;
use bcednet::image::metadata::Orientation;
use bcednet::image::{DynamicImage, GrayImage, ImageEncoder, Luma, Rgba, RgbaImage, imageops};
use bcednet::{Device, Reader, picture};
use lopdf::{Document, Object, dictionary};
use rand::{RngExt, SeedableRng};
use regex_lite::Regex;
use serde_json::Value;

use crate::command::{run, run_with};
use crate::graphs::Rng;
use crate::pdf::{Leaf, bilevel, decoded, document, raw, saved, scans, tool};
use crate::pictures::{LINE, WORD, grey, save};
use crate::reading::engine;

const RECEIPT: &str = "assets/samples/pages/receipt.jpg";
const SCREEN: &str = "assets/samples/pages/screenshot.png";

/// A sound copy of the inputs, and what was read on each page.
fn copy(options: &str, folder: &Path, inputs: &[&dyn AsRef<OsStr>]) -> (PathBuf, Vec<Value>) {
    let path = folder.join("copy.pdf");
    let done = run(&format!("read --json {options}--pdf {}", path.display()), inputs);
    assert_eq!((done.status, &*done.errors), (0, ""));
    tool("qpdf --check", &[&path]);
    (path, done.objects())
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(Into::into).collect()
}

/// In the order in which they are stored.
fn extracted(path: &Path) -> Vec<String> {
    words(&tool("pdftotext -raw", &[&path, &"-"]))
}

/// Each page as Poppler shows it.
fn shown(path: &Path, dpi: u32) -> Vec<DynamicImage> {
    let folder = tempfile::tempdir().unwrap();
    tool(&format!("pdftoppm -cropbox -r {dpi}"), &[&path, &folder.path().join("page")]);
    picture::files_in(folder.path(), |_| true).map(|path| picture::open(path.unwrap()).unwrap()).collect()
}

/// Poppler selects each word of each page's reading once, within half a line's height of its box.
fn assert_selected_in_place(path: &Path, readings: &[Value], dpi: u32) {
    let listing = tool(&format!("pdftotext -cropbox -bbox -r {dpi}"), &[&path, &"-"]);
    let pattern = Regex::new(r#"xMin="(.*)" yMin="(.*)" xMax="(.*)" yMax="(.*)">(.*)</word>"#).unwrap();
    assert_eq!(listing.matches("<page ").count(), readings.len());
    for (page, reading) in listing.split("<page ").skip(1).zip(readings) {
        let selections = Vec::from_iter(pattern.captures_iter(page).map(|found| found.extract::<5>().1));
        let words = reading["words"].as_array().unwrap();
        assert!(words.len() > 10 && selections.len() == words.len(), "{page}\n{}", reading["text"]);
        for word in words {
            let line = &reading["lines"][word["line"].as_u64().unwrap() as usize];
            let [quad, line] =
                [word, line].map(|own| Quad(serde_json::from_value(own["quad"].clone()).unwrap()));
            let bounds = [quad.bounds().min.to_array(), quad.bounds().max.to_array()].concat();
            let is_it = |[sides @ .., text]: &[&str; 5]| {
                let is_near = |(side, own): (&&str, &f32)| {
                    (side.parse::<f32>().unwrap() - own).abs() <= line.height() / 2.0
                };
                word["text"] == *quick_xml::escape::unescape(text).unwrap()
                    && sides.iter().zip(&bounds).all(is_near)
            };
            assert!(selections.iter().any(is_it), "{word}\n{page}");
        }
    }
}

#[test]
fn words_are_selected_in_place_on_turned_and_cropped_pages() {
    let (folder, mut picture, mut leaves) = (tempfile::tempdir().unwrap(), grey(SCREEN), vec![]);
    for degrees in [0, 90, 180, 270] {
        let mut leaf = Leaf::scan(raw(&picture), 72.0).with("Rotate", degrees);
        let [width, height] = leaf.size;
        // Its contents leave a saved state and a transform behind.
        (leaf.size, leaf.contents) = ([999.0; 2], format!("1 0 0 1 30 70 cm q {}", leaf.contents));
        leaves.push(
            leaf.with("CropBox", Vec::from([30.0, 70.0, 30.0 + width, 70.0 + height].map(Object::Real))),
        );
        picture = imageops::rotate270(&picture);
    }
    leaves.push(Leaf::scan(raw(&imageops::rotate270(&picture)), 72.0));
    let input = saved(document(leaves), folder.path(), "a.pdf");
    let (path, readings) = copy("", folder.path(), &[&input]);
    assert_selected_in_place(&path, &readings, 72);
    assert!(shown(&path, 36) == shown(&input, 36) && decoded(&path) == decoded(&input));
}

#[test]
fn pictures_give_their_words_in_reading_order_to_two_readers() {
    let folder = tempfile::tempdir().unwrap();
    let (path, readings) = copy("", folder.path(), &[&RECEIPT, &SCREEN]);
    let read = Vec::from_iter(readings.iter().flat_map(|reading| words(reading["text"].as_str().unwrap())));
    assert_eq!(extracted(&path), read);
    assert_eq!(words(&Document::load(&path).unwrap().extract_text(&[1, 2]).unwrap()), read);
    let (path, readings) = copy("", folder.path(), &[&SCREEN]);
    assert_selected_in_place(&path, &readings, 300);
}

#[test]
fn any_character_comes_back() {
    let (folder, page) = (tempfile::tempdir().unwrap(), picture::pages(LINE.as_ref()).remove(0).unwrap());
    let (picture, path) = (page.decode().unwrap(), folder.path().join("a.pdf"));
    let mut reading = Reader::new(&engine(Device::Cpu)).unwrap().read_crop(&picture).unwrap();
    let texts = ["Łódź)\\(€".into(), "Жук日本𝔸".into(), String::from_iter('\u{4e00}'..'\u{4f10}')];
    let mut pdf = SearchablePdf::new(File::create(&path).unwrap()).unwrap();
    for text in &texts {
        reading.words.truncate(1);
        reading.words[0].text.clone_from(text);
        reading.words[0].quad = Quad::upright([0.0, 10.0, 320.0, 12.0]);
        reading.lines[0].quad = reading.words[0].quad;
        pdf.add(Sheet::new(&page, &picture).unwrap(), Some(&reading)).unwrap();
    }
    pdf.finish().unwrap();
    assert_eq!(extracted(&path), texts);
}

#[test]
fn jpegs_and_a_pdfs_images_keep_their_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let images = scans(folder.path()).map(|(image, _)| image);
    let input = saved(document(images.clone().map(|image| Leaf::scan(image, 200.0))), folder.path(), "a.pdf");
    let files = [RECEIPT, "tests/formats/cmyk.jpg", "tests/formats/progressive.jpg"];
    let (path, _) = copy("--crop ", folder.path(), &[&input, &files[0], &files[1], &files[2]]);
    let bytes = fs::read(path).unwrap();
    for kept in images.map(|image| image.content).into_iter().chain(files.map(|file| fs::read(file).unwrap()))
    {
        assert!(bytes.windows(kept.len()).any(|window| window == kept));
    }
}

#[test]
fn a_picture_of_any_kind_looks_as_it_did() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = folder.path().join("inputs");
    save(bilevel(grey(LINE)), &inputs, "black.png");
    save(picture::open(SCREEN).unwrap(), &inputs, "colour.png");
    save(grey(WORD), &inputs, "grey.png");
    fs::copy("tests/formats/lossless.jp2", inputs.join("line.jp2")).unwrap();
    let whole = fs::read(RECEIPT).unwrap();
    fs::write(inputs.join("open-ended.jpg"), &whole[..whole.len() - 2]).unwrap();
    for number in 1..=8 {
        let mut encoder = JpegEncoder::new(File::create(inputs.join(format!("turn-{number}.jpg"))).unwrap());
        encoder
            .set_exif_metadata(
                [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[number, 0, 0, 0, 0, 0, 0, 0][..]]
                    .concat(),
            )
            .unwrap();
        encoder.encode_image(&grey(WORD)).unwrap();
    }
    let mut turned = picture::open(inputs.join("turn-1.jpg")).unwrap();
    turned.apply_orientation(Orientation::Rotate90);
    assert!(picture::open(inputs.join("turn-6.jpg")).unwrap() == turned);
    let (path, _) = copy("--crop ", folder.path(), &[&inputs]);
    let originals = picture::files_in(&inputs, |_| true).map(|path| picture::open(path.unwrap()).unwrap());
    let originals = Vec::from_iter(originals.map(DynamicImage::into_rgb8));
    assert!(decoded(&path).into_iter().map(DynamicImage::into_rgb8).eq(originals));

    let clear = RgbaImage::from_fn(60, 20, |x, _| Rgba([200, 0, 0, if x < 30 { 0 } else { 255 }]));
    let (path, _) = copy(
        "--crop ",
        folder.path(),
        &[&save(clear, folder.path(), "clear.png"), &"tests/formats/cmyk.jpg"],
    );
    let pages = Vec::from_iter(shown(&path, 300).into_iter().map(DynamicImage::into_rgb8));
    assert_eq!([pages[0][(10, 10)].0, pages[0][(50, 10)].0], [[255; 3], [200, 0, 0]]);
    assert!(pages[1][(1, 1)][1].abs_diff(grey(LINE)[(1, 1)][0]) < 50, "{:?}", pages[1][(1, 1)]);
}

#[test]
fn text_gets_no_second_layer_but_a_stamped_scan_gets_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let mut page = GrayImage::from_pixel(640, 500, Luma([255]));
    imageops::replace(&mut page, &grey(SCREEN), 0, 0);
    let mut stamped = Leaf::scan(raw(&page), 300.0);
    stamped.contents = format!("q {} Q BT /F 8 Tf 9 9 Td (Exhibit) Tj ET", stamped.contents);
    let input = saved(document([Leaf::typed("garden window"), stamped]), folder.path(), "a.pdf");
    let (path, readings) = copy("", folder.path(), &[&input]);
    let first = extracted(&path);
    assert_eq!(first[..2], ["garden", "window"]);
    assert_eq!(first.len(), 2 + readings[1]["words"].as_array().unwrap().len(), "{first:?}");
    assert!(first.len() > 20 && first.last().unwrap() == "Exhibit");
    fs::rename(&path, &input).unwrap();
    assert_eq!(extracted(&copy("", folder.path(), &[&input]).0), first);
}

#[test]
fn a_whole_document_keeps_its_bookmarks_and_a_part_holds_nothing_of_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let mut source = document(["first", "secret"].map(Leaf::typed));
    let (pages, outlines) = (source.get_pages(), source.new_object_id());
    let target = || vec![pages[&2].into(), Object::from("Fit")];
    let item = source.add_object(
        dictionary! { "Title" => Object::string_literal("Two"), "Parent" => outlines, "Dest" => target() },
    );
    source.set_object(outlines, dictionary! { "First" => item, "Last" => item, "Count" => 1 });
    source.catalog_mut().unwrap().set("Outlines", outlines);
    let link = dictionary! { "Subtype" => "Link", "Rect" => vec![Object::from(0); 4], "Dest" => target() };
    source.get_dictionary_mut(pages[&1]).unwrap().set("Annots", vec![link.into()]);
    let about = source.add_object(dictionary! { "Title" => Object::string_literal("Report") });
    source.trailer.set("Info", about);
    let (plain, input) = (saved(source, folder.path(), "plain.pdf"), folder.path().join("packed.pdf"));
    tool("qpdf --object-streams=generate --compress-streams=n --encrypt  owner 256 --", &[&plain, &input]);

    let (path, _) = copy("", folder.path(), &[&input]);
    let contents = Document::load(&path).unwrap().get_toc().unwrap().toc;
    assert_eq!((&*contents[0].title, contents[0].page), ("Two", 2));
    assert!(tool("pdfinfo", &[&path]).contains("Report") && extracted(&path) == ["first", "secret"]);
    let bytes = fs::read(copy("--pages 1 ", folder.path(), &[&plain]).0).unwrap();
    assert_eq!(["first", "secret"].map(|word| String::from_utf8_lossy(&bytes).contains(word)), [true, false]);
}

#[test]
fn hidden_layers_stay_hidden_when_files_are_joined() {
    let folder = tempfile::tempdir().unwrap();
    let mut leaf = Leaf::typed("shown");
    leaf.contents += " /OC /G BDC 0 0 144 36 re f EMC";
    let mut source = document([leaf]);
    let group = source.add_object(dictionary! { "Type" => "OCG", "Name" => Object::string_literal("Draft") });
    let properties =
        dictionary! { "OCGs" => vec![group.into()], "D" => dictionary! { "OFF" => vec![group.into()] } };
    source.catalog_mut().unwrap().set("OCProperties", properties);
    let page = source.get_dictionary_mut(source.get_pages()[&1]).unwrap();
    page.get_mut(b"Resources")
        .unwrap()
        .as_dict_mut()
        .unwrap()
        .set("Properties", dictionary! { "G" => group });
    let input = saved(source, folder.path(), "a.pdf");
    let (path, readings) = copy("", folder.path(), &[&input, &input]);
    assert!(
        readings[1]["text"] == "shown" && shown(&path, 72) == [shown(&input, 72), shown(&input, 72)].concat()
    );
}

#[test]
fn a_page_that_cannot_be_read_keeps_its_place() {
    let (folder, good) = (tempfile::tempdir().unwrap(), || Leaf::scan(raw(&grey(LINE)), 300.0));
    let input = saved(document([Leaf { image: None, ..good() }, good()]), folder.path(), "a.pdf");
    let path = folder.path().join("copy.pdf");
    let done = run("read --crop --pdf", &[&path, &input, &"absent.png"]);
    let pages = Document::load(&path).unwrap();
    assert_eq!((done.status, pages.get_pages().len()), (1, 2));
    assert_eq!(words(&pages.extract_text(&[2]).unwrap()), words(done.output.split('\t').nth(1).unwrap()));
}

#[test]
fn only_an_unchanged_copy_that_is_no_input_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (own, _) = copy("--crop ", folder.path(), &[&LINE]);
    let [foreign, annotated] = ["foreign.pdf", "annotated.pdf"].map(|name| folder.path().join(name));
    tool("qpdf", &[&own, &foreign]);
    fs::write(
        &annotated,
        [fs::read(&own).unwrap(), b"9 0 obj\nnull\nendobj\nstartxref\n9\n%%EOF\n".to_vec()].concat(),
    )
    .unwrap();
    let refused = |path: &Path, options: &str, input: &Path, cause: &str| {
        let (before, list) = (
            fs::read(path).unwrap(),
            if input == "-" { format!("{LINE}\n{}", path.display()) } else { String::new() },
        );
        let done =
            run_with(&format!("read --crop --pdf {}{options}", path.display()), &[&input], list.as_bytes());
        assert!(done.status != 0 && done.errors.contains(cause), "{}", done.errors);
        assert!(fs::read(path).unwrap() == before);
    };
    refused(&foreign, "", LINE.as_ref(), "not as --pdf wrote it");
    refused(&annotated, "", LINE.as_ref(), "not as --pdf wrote it");
    refused(&own, "", &own, "among the inputs");
    refused(&own, "", folder.path(), "among the inputs");
    refused(&own, " --files-from", "-".as_ref(), "among the inputs");
    refused(&own, "", "absent.png".as_ref(), "no page to write");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    assert_eq!(decoded(&copy("--crop ", folder.path(), &[&WORD, &WORD]).0).len(), 2);
    #[cfg(unix)]
    {
        let link = folder.path().join("link.pdf");
        std::os::unix::fs::symlink(&own, &link).unwrap();
        refused(&link, "", LINE.as_ref(), "not as --pdf wrote it");
    }
}

#[test]
fn the_file_is_finished_when_nothing_reads_the_text() {
    let (folder, closed) = (tempfile::tempdir().unwrap(), std::io::pipe().unwrap().1);
    let path = folder.path().join("a.pdf");
    let mut command = Command::new(env!("CARGO_BIN_EXE_bcednet"));
    command
        .args(["read", "--format", "tsv", LINE, LINE, LINE, "--pdf"])
        .arg(&path)
        .stdout(Stdio::from(closed));
    assert!(command.status().unwrap().success() && decoded(&path).len() == 3);
}

#[test]
fn a_file_with_random_damage_is_read_and_copied_without_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    let leaves = scans(folder.path()).into_iter().take(4).map(|(image, _)| Leaf::scan(image, 300.0));
    let path = saved(document(leaves), folder.path(), "a.pdf");
    let (whole, mut rng, mut faults) = (fs::read(&path).unwrap(), Rng::seed_from_u64(1), 0);
    for _ in 0..60 {
        let mut bytes = whole.clone();
        (0..20).for_each(|_| bytes[rng.random_range(8..whole.len())] = rng.random());
        fs::write(&path, bytes).unwrap();
        let mut pdf = SearchablePdf::new(std::io::sink()).unwrap();
        for page in picture::pages(&path).into_iter().flatten() {
            faults += usize::from(page.decode().is_err());
            pdf.add(Sheet::undecoded(&page).unwrap(), None).unwrap();
        }
        let _ = pdf.finish();
    }
    assert!(faults > 10, "{faults}");
}
