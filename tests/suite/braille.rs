//! Braille at any scale, turn and light, and its printed forms.

use std::fs;
use std::path::Path;

use bcednet::braille::Dots;
use bcednet::braille::score::{BrailleScore, read_pages};
use bcednet::geometry::{Rotation, Size};
use bcednet::image::{GrayImage, Luma, imageops};
use bcednet::{BrailleReader, Device, picture};
use proptest::prelude::*;

use crate::command::run;
use crate::graphs::seeded;
use crate::pictures::{SCENE, grey, real_data, save};
use crate::reading::engine;

const PAGE: &str = "assets/samples/braille/page.jpg";
/// What the renderer embossed on it.
const TEXT: &str = "social no quotes\nin an to highest\nspecifying on is\na be installed\ndictionary\n\
                    finding the the\nanybody are and";

fn reader() -> BrailleReader {
    BrailleReader::new(&engine(Device::Cpu)).unwrap()
}

/// Letters in uncontracted Braille.
fn embossed(text: &str) -> String {
    let letters = Vec::from_iter("⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵".chars());
    text.chars()
        .map(|character| {
            if character.is_alphabetic() {
                letters[character as usize - 'a' as usize]
            } else if character == ' ' {
                '⠀'
            } else {
                character
            }
        })
        .collect()
}

#[test]
fn the_sample_page_is_read_on_both_back_ends() {
    for device in ["cpu", "gpu"] {
        let score =
            &run(&format!("eval braille --json assets/samples/braille --device {device}"), &[]).objects()[0];
        assert!(score["cell_f1"] == 1.0 && score["detection_h_mean"] == 1.0, "{device}: {score}");
    }
}

#[test]
fn a_turned_picture_gives_the_same_cells_and_says_how_it_was_turned() {
    let (page, reader) = (grey(PAGE), reader());
    for (turned, back) in [
        (imageops::rotate90(&page), 270),
        (imageops::rotate180(&page), 180),
        (imageops::rotate270(&page), 90),
        (page, 0),
    ] {
        let found = reader.read(&turned).unwrap();
        assert_eq!((found.braille, found.rotation.degrees()), (embossed(TEXT), back));
    }
}

#[test]
fn cells_are_read_from_12_to_150_pixels_wide() {
    let (page, reader) = (grey(PAGE), reader());
    let drawn = read_pages(Path::new("assets/samples/braille")).unwrap()[0].cells[0].0.length();
    for cell in [12.0, 30.0, 60.0, 150.0] {
        let [width, height] = [page.width(), page.height()].map(|side| (side as f32 * cell / drawn) as usize);
        assert_eq!(
            reader.read(&picture::resize(&page, Size { height, width })).unwrap().braille,
            embossed(TEXT),
            "{cell}"
        );
    }
}

#[test]
fn a_given_turn_overrides_the_cells() {
    let mut reader = reader();
    reader.rotation = Some(Rotation::of_quarters(2));
    let turned =
        |character: char| Dots::from_char(character).map_or(character, |dots| dots.turned().to_char());
    assert_eq!(
        reader.read(&grey(PAGE)).unwrap().braille,
        String::from_iter(embossed(TEXT).chars().rev().map(turned))
    );
}

#[test]
fn dents_are_passed_over_unless_the_reverse_side_is_asked_for() {
    // From behind, the page is mirrored and its light and shade are swapped.
    let (mut back, mut reader) = (imageops::flip_horizontal(&grey(PAGE)), reader());
    imageops::invert(&mut back);
    let found = reader.read(&back).unwrap();
    assert!(found.cells.is_empty() && found.other_side_only, "{}", found.braille);
    reader.reverse_side = true;
    // The swap also turns each shadow into a glow, which no real dent has, and that costs a few dots.
    let found = reader.read(&back).unwrap().braille;
    assert!(strsim::normalized_levenshtein(&found, &embossed(TEXT)) > 0.9, "{found}");
}

/// Dark, flat dots at these places, which are 24 pixels apart in a cell.
fn dotted(places: impl Iterator<Item = (i32, i32)>) -> GrayImage {
    let mut picture = GrayImage::from_pixel(1100, 640, Luma([210]));
    for (x, y) in places {
        let square = (-7..=7).flat_map(|down| (-7..=7).map(move |across| (across, down)));
        for (across, down) in square.filter(|(across, down)| across * across + down * down <= 56) {
            picture[((80 + x + across) as u32, (90 + y + down) as u32)] = Luma([40]);
        }
    }
    picture
}

fn printed(braille: &str) -> GrayImage {
    let cells = (0..)
        .zip(braille.lines())
        .flat_map(|(row, line)| (0..).zip(line.chars()).map(move |cell| (row, cell)));
    dotted(cells.flat_map(|(row, (place, cell))| {
        let raised = (0..).zip(Dots::from_char(cell).unwrap().raised()).filter(|&(_, raised)| raised);
        raised.map(move |(dot, _)| (60 * place + 24 * (dot / 3), 100 * row + 24 * (dot % 3)))
    }))
}

#[test]
fn runs_of_lone_dots_keep_their_rows_and_columns() {
    let text = "⠠⠠⠠⠝⠕⠀⠑⠝⠞⠗⠽⠀⠝⠕⠺\n⠞⠗⠽⠄⠄⠄⠀⠕⠝⠀⠐⠐⠐⠀⠼⠛\n⠏⠕⠗⠞⠀⠈⠁⠀⠝⠕⠗⠞⠓⠠⠄";
    assert_eq!(reader().read(&printed(text)).unwrap().braille, text);
}

#[test]
fn a_page_of_patterns_that_are_rare_in_prose_stays_upright() {
    for text in ["⠼⠆⠲⠬⠖⠦⠀⠨⠅⠀⠼⠔⠆\n⠼⠶⠢⠤⠒⠴⠀⠨⠅⠀⠼⠲⠢\n⠼⠦⠈⠡⠔⠀⠨⠅⠀⠼⠶⠆", "⠷⠰⠭⠖⠰⠽⠾⠀⠶⠼⠙\n⠷⠰⠭⠤⠰⠽⠾⠀⠶⠼⠃\n⠆⠰⠭⠳⠰⠽⠰⠀⠶⠼⠉"]
    {
        let found = reader().read(&printed(text)).unwrap();
        assert_eq!((&*found.braille, found.rotation.degrees(), found.doubtful), (text, 0, false));
    }
}

#[test]
fn droplets_and_studs_give_no_cells() {
    use rand::{RngExt, SeedableRng};

    let (mut rng, reader) = (rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1), reader());
    for count in [60, 200, 400] {
        let droplets = dotted((0..count).map(|_| (rng.random_range(0..940), rng.random_range(0..460))));
        assert_eq!(reader.read(&droplets).unwrap().braille, "", "{count} droplets");
    }
    for (step, rows) in [(24, 1), (24, 3), (30, 2), (26, 16), (55, 8)] {
        let studs = dotted((0..rows).flat_map(|row| (0..900 / step).map(move |at| (step * at, step * row))));
        assert_eq!(reader.read(&studs).unwrap().braille, "", "{rows} rows, {step} apart");
    }
}

#[test]
fn flat_dots_on_a_sign_are_read_in_either_polarity() {
    let mut sign = printed(&embossed("exit door"));
    for _ in 0..2 {
        assert_eq!(reader().read(&sign).unwrap().braille, embossed("exit door"));
        imageops::invert(&mut sign);
    }
}

#[test]
fn a_scene_without_braille_gives_no_cells() {
    assert_eq!(run("braille", &[&SCENE]).output, "");
}

#[test]
fn brf_has_a_page_for_each_picture() {
    let page = TEXT.to_uppercase().replace('\n', "\r\n") + "\r\n\x0c";
    assert_eq!(run("braille --format brf", &[&PAGE, &PAGE]).output, page.repeat(2));
}

#[test]
fn a_table_gives_print_text_and_a_missing_one_says_where_to_get_it() {
    let folder = tempfile::tempdir().unwrap();
    let (table, out) = (folder.path().join("capitals.ctb"), folder.path().join("out"));
    let rule = |letter: char| {
        let raised = Dots::from_char(embossed(&letter.to_string()).parse().unwrap()).unwrap().raised();
        format!(
            "letter {} {}\n",
            letter.to_ascii_uppercase(),
            String::from_iter(('1'..).zip(raised).filter_map(|(dot, is_raised)| is_raised.then_some(dot)))
        )
    };
    fs::write(&table, String::from_iter(('a'..='z').map(rule)) + "space \\s 0\n").unwrap();
    let turned = save(imageops::rotate180(&grey(PAGE)), folder.path(), "turned.png");
    let done = run("braille --format text --table", &[&table, &turned, &"--out", &out]);
    assert_eq!(done.output, TEXT.to_uppercase() + "\n");
    assert!(done.errors.contains("180°") && out.join("turned.png").exists());
    let missing = run("braille --table no-such-table", &[&PAGE]);
    assert!(
        missing.status == 1
            && ["apt", "brew", "Windows"].iter().all(|advice| missing.errors.contains(advice))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn english_is_the_default_table() {
    assert_eq!(run("braille --json", &[&PAGE]).objects()[0]["text"], TEXT);
    let table = bcednet::decode::braille::Table::open("en-ueb-g2").unwrap();
    assert_eq!(table.translate("⠠⠮⠀⠡⠊⠇⠙⠀⠯⠀⠼⠁⠃").unwrap(), "The child and 12");
}

#[cfg(target_os = "linux")]
#[test]
fn print_text_is_what_liblouiss_own_command_gives() {
    use rand::{RngExt, SeedableRng};

    let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut cell = |_| char::from_u32(0x2800 + rng.random_range(0..76u32).saturating_sub(12)).unwrap();
    let lines = Vec::from_iter((0..200).map(|line| String::from_iter((0..=line % 40).map(&mut cell))));
    let folder = tempfile::tempdir().unwrap();
    let (braille, file) = (lines.join("\n"), folder.path().join("cells"));
    fs::write(&file, format!("{braille}\n")).unwrap();
    for name in ["en-ueb-g2.ctb", "ru-litbrl.ctb", "de-g1.ctb"] {
        let mut command = std::process::Command::new("lou_translate");
        let theirs =
            command.args(["--backward", name]).stdin(fs::File::open(&file).unwrap()).output().unwrap();
        let ours = bcednet::braille::Table::open(name).unwrap().translate(&braille).unwrap();
        assert_eq!(ours + "\n", String::from_utf8(theirs.stdout).unwrap(), "{name}");
    }
}

#[test]
fn without_liblouis_the_cells_are_printed_with_advice() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_bcednet"));
    let done = command.args(["braille", PAGE]).env("BCEDNET_LIBLOUIS", "no-such-library").output().unwrap();
    assert!(
        done.status.success() && String::from_utf8_lossy(&done.stderr).contains("apt install liblouis20")
    );
    assert_eq!(String::from_utf8(done.stdout).unwrap(), embossed(TEXT) + "\n");
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_pages_are_read_well() {
    let folder = real_data("braille/angelina-dev");
    let score =
        BrailleScore::of(&reader(), &read_pages(&folder).unwrap(), |error| panic!("{error}")).unwrap();
    assert!(score.cell_f1() > Some(0.97), "{score}");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_turn_and_a_mirror_move_each_dot_to_its_place(pattern in 0x2800..0x2840u32) {
        let dots = Dots::from_char(char::from_u32(pattern).unwrap()).unwrap();
        prop_assert_eq!(dots.turned().raised(), [5, 4, 3, 2, 1, 0].map(|dot| dots.raised()[dot]));
        prop_assert_eq!(dots.mirrored().raised(), [3, 4, 5, 0, 1, 2].map(|dot| dots.raised()[dot]));
    }
}
