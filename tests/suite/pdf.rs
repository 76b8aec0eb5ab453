//! PDFs as scanners and word processors write them are read, and bad ones are refused page by page.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bcednet::image::{DynamicImage, GrayImage, imageops};
use bcednet::picture;
use bcednet::stream::PageRanges;
use lopdf::{Dictionary, Document, Object, Stream, dictionary};
use serde_json::json;

use crate::command::{run, run_with};
use crate::pictures::{LINE, WORD, grey, save, truth};

/// A page's size in points, its contents, the image that they call `/I`, and its other entries.
pub struct Leaf {
    pub size: [f64; 2],
    pub contents: String,
    pub image: Option<Stream>,
    pub keys: Dictionary,
}

impl Leaf {
    /// An image that fills its page.
    pub fn scan(image: Stream, dpi: f64) -> Self {
        let side = |key: &[u8]| image.dict.get(key).unwrap().as_float_f64().unwrap() * 72.0 / dpi;
        let size @ [width, height] = [side(b"Width"), side(b"Height")];
        Self {
            size,
            contents: format!("{width} 0 0 {height} 0 0 cm /I Do"),
            image: Some(image),
            keys: dictionary! {},
        }
    }

    pub fn typed(text: &str) -> Self {
        let contents = format!("BT /F 14 Tf 12 12 Td ({text}) Tj ET");
        Self { size: [144.0, 36.0], contents, image: None, keys: dictionary! {} }
    }

    pub fn with(mut self, key: &str, value: impl Into<Object>) -> Self {
        self.keys.set(key, value);
        self
    }
}

pub fn document(leaves: impl IntoIterator<Item = Leaf>) -> Document {
    let mut document = Document::with_version("1.5");
    let (tree, mut kids) = (document.new_object_id(), Vec::new());
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let fonts = document.add_object(dictionary! { "F" => font });
    for Leaf { size: [width, height], contents, image, keys } in leaves {
        let images = Dictionary::from_iter(image.map(|image| ("I", document.add_object(image).into())));
        let mut page = dictionary! {
            "Type" => "Page", "Parent" => tree, "MediaBox" => Vec::from([0.0, 0.0, width, height].map(Object::Real)),
            "Contents" => document.add_object(Stream::new(dictionary! {}, contents.into())),
            "Resources" => dictionary! { "Font" => fonts, "XObject" => images },
        };
        keys.into_iter().for_each(|(key, value)| page.set(key, value));
        kids.push(Object::from(document.add_object(page)));
    }
    document
        .set_object(tree, dictionary! { "Type" => "Pages", "Count" => kids.len() as u32, "Kids" => kids });
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    document
}

pub fn saved(mut document: Document, folder: &Path, name: &str) -> PathBuf {
    document.save(folder.join(name)).unwrap();
    folder.join(name)
}

/// A grey image.
pub fn image((width, height): (u32, u32), bits: u8, filter: Option<&str>, bytes: Vec<u8>) -> Stream {
    let mut keys = dictionary! {
        "Subtype" => "Image", "Width" => width, "Height" => height, "ColorSpace" => "DeviceGray",
        "BitsPerComponent" => bits,
    };
    filter.into_iter().for_each(|filter| keys.set("Filter", filter));
    Stream::new(keys, bytes)
}

pub fn raw(picture: &GrayImage) -> Stream {
    image(picture.dimensions(), 8, None, picture.to_vec())
}

pub fn bilevel(mut picture: GrayImage) -> GrayImage {
    picture.iter_mut().for_each(|level| *level = if *level < 128 { 0 } else { 255 });
    picture
}

fn group_4(picture: &GrayImage) -> Vec<u8> {
    let mut encoder = fax::encoder::Encoder::new(fax::VecWriter::new());
    for row in picture.rows() {
        let row = row.map(|pixel| if pixel[0] == 0 { fax::Color::Black } else { fax::Color::White });
        encoder.encode_line(row, picture.width()).unwrap();
    }
    encoder.finish().unwrap().finish()
}

/// A page's information, and one generic region with MMR coding.
fn jbig2(picture: &GrayImage) -> Vec<u8> {
    let frame = [picture.width(), picture.height(), 0, 0].map(u32::to_be_bytes).concat();
    let segment = |number: u8, kind: u8, data: Vec<u8>| {
        [&[0, 0, 0, number, kind, 0, 1][..], &(data.len() as u32).to_be_bytes(), &data].concat()
    };
    [
        segment(0, 48, [&frame[..], &[0; 3]].concat()),
        segment(1, 38, [frame, vec![0, 1], group_4(picture)].concat()),
    ]
    .concat()
}

/// The sample line in each of a scanner's codings, with its pixels.
pub fn scans(folder: &Path) -> [(Stream, GrayImage); 5] {
    let (line, jpeg) = (grey(LINE), save(grey(LINE), folder, ".line.jpg"));
    let (size, black) = (line.dimensions(), bilevel(line.clone()));
    let mut fax = image(size, 1, Some("CCITTFaxDecode"), group_4(&black));
    fax.dict.set("DecodeParms", dictionary! { "K" => -1, "Columns" => size.0 });
    [
        (image(size, 8, Some("DCTDecode"), fs::read(&jpeg).unwrap()), grey(jpeg.to_str().unwrap())),
        (image(size, 8, Some("JPXDecode"), fs::read("tests/formats/lossless.jp2").unwrap()), line.clone()),
        (image(size, 1, Some("JBIG2Decode"), jbig2(&black)), black.clone()),
        (fax, black),
        (raw(&line), line),
    ]
}

/// What a program prints. It must succeed without a warning.
pub fn tool(line: &str, paths: &[&dyn AsRef<OsStr>]) -> String {
    let mut words = line.split(' ');
    let done = Command::new(words.next().unwrap()).args(words).args(paths).output().expect("see tests/run");
    assert!(done.status.success() && done.stderr.is_empty(), "{line}: {done:?}");
    String::from_utf8(done.stdout).unwrap()
}

pub fn decoded(path: &Path) -> Vec<DynamicImage> {
    picture::pages(path).into_iter().map(|page| page.unwrap().decode().unwrap()).collect()
}

#[test]
fn a_scan_in_any_coding_turn_and_size_gives_its_own_pixels() {
    let (folder, mut leaves, mut expected) = (tempfile::tempdir().unwrap(), vec![], vec![]);
    for (image, mut pixels) in scans(folder.path()) {
        for (degrees, dpi) in [(0, 300), (90, 72), (180, 200), (-90, 600)] {
            leaves.push(Leaf::scan(image.clone(), dpi.into()).with("Rotate", degrees));
            expected.push((pixels.clone(), Some([dpi; 2])));
            pixels = imageops::rotate90(&pixels);
        }
    }
    let pages = picture::pages(&saved(document(leaves), folder.path(), "a.pdf"));
    assert_eq!(pages.len(), expected.len());
    for (index, (page, expected)) in pages.into_iter().flatten().zip(expected).enumerate() {
        assert!((page.decode().unwrap().into_luma8(), page.resolution()) == expected, "page {index}");
    }
}

#[test]
fn a_scan_with_a_margin_is_rendered_at_its_own_resolution() {
    let folder = tempfile::tempdir().unwrap();
    for (image, pixels) in scans(folder.path()) {
        let mut leaf = Leaf::scan(image, 144.0);
        (leaf.size, leaf.contents) =
            (leaf.size.map(|side| side + 10.0), format!("1 0 0 1 5 5 cm {}", leaf.contents));
        let page = decoded(&saved(document([leaf]), folder.path(), "a.pdf"))[0].to_luma8();
        assert_eq!(page.dimensions(), (pixels.width() + 20, pixels.height() + 20));
        let error = |(x, y, pixel): (u32, u32, &bcednet::image::Luma<u8>)| {
            pixel[0].abs_diff(page[(x + 10, y + 10)][0])
        };
        let sum: usize = pixels.enumerate_pixels().map(error).map(usize::from).sum();
        assert!(sum < 2 * pixels.len(), "{sum}");
    }
}

#[test]
fn text_is_rendered_at_300_dpi_unless_told_and_pages_keep_their_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let path = saved(document(["one", "two", "three", "four"].map(Leaf::typed)), folder.path(), "a.pdf");
    let read = |options: &str| {
        let objects = run(&format!("read --json {options}"), &[&path]).objects();
        json!(Vec::from_iter(objects.iter().map(|object| json!([
            object["page"],
            object["width"],
            object["text"]
        ]))))
    };
    assert_eq!(read("--pages 1,3-"), json!([[1, 600, "one"], [3, 600, "three"], [4, 600, "four"]]));
    assert_eq!(read("--pages 2 --dpi 150"), json!([[2, 300, "two"]]));
    for (options, status, cause) in
        [("--pages 5", 1, "its last is 4"), ("--dpi 99999", 1, "lower dpi"), ("--pages 3-2", 2, "1-3,7")]
    {
        let done = run(&format!("read {options}"), &[&path]);
        assert!(done.status == status && done.errors.contains(cause), "{}", done.errors);
    }
    assert!(["", "0", "1,,2", "-3", "1-2-3", "a"].iter().all(|list| list.parse::<PageRanges>().is_err()));
}

#[test]
fn every_command_reads_a_pdf_as_it_reads_the_picture() {
    for (command, sample) in [
        ("read", "assets/samples/pages/receipt.jpg"),
        ("read --crop", LINE),
        ("segment", WORD),
        ("mail", "assets/samples/mail/letter.jpg"),
        ("braille --format unicode", "assets/samples/braille/page.jpg"),
    ] {
        let (folder, picture) = (tempfile::tempdir().unwrap(), grey(sample));
        let pdf = saved(document([Leaf::scan(raw(&picture), 200.0)]), folder.path(), "a.PDF");
        let expected = run(command, &[&save(picture, folder.path(), ".a.png")]).output;
        assert!(!expected.trim().is_empty());
        assert_eq!(run_with(command, &[&"-"], &fs::read(&pdf).unwrap()).output, expected);
        assert_eq!(
            run(command, &[&folder.path()]).output.replace(&format!("{}\t", pdf.display()), ""),
            expected
        );
    }
}

#[test]
fn a_locked_file_is_refused_but_one_that_opens_without_a_password_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let plain = saved(document([Leaf::scan(raw(&grey(LINE)), 300.0)]), folder.path(), "plain.pdf");
    let [locked, open] = ["locked.pdf", "open.pdf"].map(|name| folder.path().join(name));
    tool("qpdf --encrypt user owner 256 --", &[&plain, &locked]);
    tool("qpdf --encrypt  owner 256 --", &[&plain, &open]);
    let done = run("read --crop --json", &[&locked, &open]);
    assert!(
        done.status == 1 && done.errors.contains("locked.pdf: unreadable PDF: it is locked with a password")
    );
    assert_eq!(done.objects()[1]["text"], truth(LINE));
}

#[test]
fn a_bad_page_is_named_and_costs_no_other() {
    let (folder, good) = (tempfile::tempdir().unwrap(), || Leaf::scan(raw(&grey(LINE)), 300.0));
    let cut = |(mut image, _): (Stream, _)| {
        image.set_content(image.content[..image.content.len() / 2].to_vec());
        (Leaf::scan(image, 300.0), "damaged")
    };
    let mut bad = Vec::from(scans(folder.path()).map(cut));
    bad.extend([
        (Leaf { image: None, ..good() }, "image on the page is missing"),
        (good().with("Contents", (999, 0)), "contents are missing"),
        (Leaf::scan(image((60_000, 60_000), 8, None, vec![0]), 300.0), "megapixels"),
    ]);
    let (leaves, causes): (Vec<_>, Vec<_>) = bad.into_iter().unzip();
    let path = saved(document(leaves.into_iter().chain([good()])), folder.path(), "a.pdf");
    let done = run("read --crop --json", &[&path]);
    let objects = done.objects();
    assert_eq!((done.status, &objects[causes.len()]["text"]), (1, &json!(truth(LINE))));
    for (index, cause) in causes.into_iter().enumerate() {
        assert!(
            objects[index]["error"].as_str().is_some_and(|error| error.contains(cause)),
            "{}",
            objects[index]
        );
        assert!(done.errors.contains(&format!("a.pdf, page {}: ", index + 1)));
    }
}

#[test]
fn a_file_that_is_cut_short_gives_the_pages_that_it_has_and_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let leaves = [(); 3].map(|()| Leaf::scan(raw(&grey(LINE)), 300.0));
    let bytes = fs::read(saved(document(leaves), folder.path(), "a.pdf")).unwrap();
    let done = run_with("read --crop -", &[], &bytes[..bytes.len() * 5 / 6]);
    assert_eq!((done.status, done.output), (1, (truth(LINE) + "\n").repeat(2)), "{}", done.errors);
    assert!(done.errors.contains("damaged"));
}
