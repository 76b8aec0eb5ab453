//! Mail pieces, directories and barcodes.

use std::fs;

use bcednet::image::imageops;
use bcednet::mail::score::MailScore;
use bcednet::mail::{Country, Directory, Refusal, Symbology};
use bcednet::synth::{Fonts, Materials, render_mail};
use bcednet::{Device, MailReader};

use crate::command::run;
use crate::pictures::{SCENE, grey, real_data};
use crate::reading::engine;
use crate::rendering::materials;

/// To Elisabeth, LA 71347, with a sender and a stamp.
const LETTER: &str = "assets/samples/mail/letter.jpg";

fn reader() -> MailReader {
    MailReader::new(&engine(Device::Cpu)).unwrap()
}

#[test]
fn the_sample_pieces_are_read_on_both_back_ends() {
    for device in ["cpu", "gpu"] {
        let score =
            &run(&format!("eval mail --json assets/samples/mail --device {device}"), &[]).objects()[0];
        assert!(score["pieces"] == 4 && score["right"] == 1.0, "{device}: {score}");
    }
}

#[test]
fn a_turned_piece_gives_the_same_postcode_and_says_how_it_was_turned() {
    let (letter, reader) = (grey(LETTER), reader());
    for (turned, back) in [
        (imageops::rotate90(&letter), 270),
        (imageops::rotate180(&letter), 180),
        (imageops::rotate270(&letter), 90),
    ] {
        let mail = reader.read(&turned).unwrap();
        assert_eq!(
            (mail.postcode.as_deref(), mail.country, mail.rotation.degrees()),
            (Some("71347"), Some("US"), back)
        );
    }
}

#[test]
fn a_refusal_is_a_success_with_a_reason() {
    for (options, file, reason) in [
        ("mail", "assets/samples/mail/sender-only.jpg", "sender"),
        ("mail", SCENE, "address"),
        ("mail --country uk", LETTER, "postcode"),
    ] {
        let done = run(&format!("{options} --json"), &[&file]);
        let object = &done.objects()[0];
        assert!(
            done.status == 0
                && object["postcode"].is_null()
                && object["reason"].as_str().unwrap().contains(reason),
            "{object}"
        );
    }
}

#[test]
fn every_countrys_rendered_mail_is_read_without_naming_it() {
    let folder = materials("harbour lamp station market willow garden bridge castle meadow");
    let (materials, reader) = (Materials::open(folder.path(), Fonts::Training).unwrap(), reader());
    for country in ["US", "CA", "GB", "DE", "IN"] {
        let mut score = MailScore::default();
        for index in 0..10 {
            let piece = render_mail(&materials, Country::named(country).ok(), 5, index);
            score.add(&piece.text, reader.read(&piece.crop).unwrap().postcode.as_deref());
        }
        assert!(score.right >= 8 && score.wrong == 0, "{country}: {score}");
    }
}

#[test]
fn a_directory_refuses_codes_that_it_lacks_or_has_in_another_town() {
    let (letter, mut reader) = (grey(LETTER), reader());
    for (table, postcode, reason) in [
        ("71347,Elisabeth", Some("71347"), None),
        ("77777,Elsewhere", None, Some(Refusal::NotInDirectory("71347".into()))),
        ("71347,Elsewhere\n77777,Elisabeth", None, Some(Refusal::TownMismatch("71347".into()))),
    ] {
        reader.directory = Some(Directory::parse(table).unwrap());
        let mail = reader.read(&letter).unwrap();
        assert_eq!((mail.postcode.as_deref(), mail.reason), (postcode, reason), "{table}");
    }
}

#[test]
fn a_directory_is_the_same_however_a_spreadsheet_saves_it() {
    let clean = Directory::from_iter([("01067", "Dresden"), ("80331", "München")]);
    for table in [
        "01067,Dresden\n80331,München",
        "PLZ;Ort\n1067;Dresden\n;\n80331;MÜNCHEN\n",
        "Our postcodes, 2024\n\nTown\tZIP\n\"Dresden\"\t=\"01067\"\nMünchen \t 80331\n",
        "id,state,city,postal code\n11,SN,Dresden,01067\n12,BY,München,80331.0\n",
        "zip,sort_order,city\n01067,1,Dresden\n80331,2,München\n",
        "zip,state,name\n01067,Sachsen,Dresden\n80331,Bayern,München\n",
        "DE\t01067\tDresden\tSachsen\tSN\t\t00\tKreisfreie Stadt Dresden\t14612\t51.05\t13.72\t4\n\
         DE\t80331\tMünchen\tBayern\tBY\tOberbayern\t091\tMünchen, Stadt\t09162\t48.13\t11.57\t4\n",
    ] {
        assert_eq!(Directory::parse(table).unwrap(), clean, "{table}");
    }
}

#[test]
fn a_directory_that_cannot_be_trusted_says_why() {
    for (table, problem) in [
        ("01067,Dresden\nabout,München", "line 2"),
        ("zip,city\n01067,\"Dresden\n80331,München\n", "line 2: a quote is not closed"),
        ("01067,Altstadt,Dresden\n80331,Lehel,München", "column 2 (\"Altstadt\") or 3 (\"Dresden\")"),
        ("zip,state\n60614,Illinois\n", "no column has towns"),
    ] {
        let error = Directory::parse(table).unwrap_err().to_string();
        assert!(error.contains(problem), "{table}: {error}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn numbers_that_are_not_postcodes_are_refused() {
    let score = &run("eval mail --json", &[&real_data("cases/mail")]).objects()[0];
    assert!(score["right"] == 1.0, "{score}");
}

#[test]
fn barcodes_match_the_published_vectors() {
    let vectors = include_str!("../barcode-vectors.tsv");
    assert!(vectors.lines().count() >= 8);
    for [kind, data, bars] in
        vectors.lines().map(|line| <[&str; 3]>::try_from(Vec::from_iter(line.split('\t'))).unwrap())
    {
        let symbology = [Symbology::Imb, Symbology::Postnet, Symbology::Rm4scc]
            .into_iter()
            .find(|symbology| format!("{symbology:?}").eq_ignore_ascii_case(kind));
        assert_eq!(symbology.unwrap().bars(data).unwrap(), bars, "{data}");
    }
}

#[test]
fn a_barcode_is_written_at_postal_size_for_its_own_country_alone() {
    let out = tempfile::tempdir().unwrap();
    let write = |kind: &str| {
        run(&format!("mail {LETTER} --json --barcode {kind} --out"), &[&out.path()]).objects().remove(0)
    };
    assert!(write("rm4scc")["no_barcode"].is_string() && !out.path().join("letter.svg").exists());
    // 7, 1, 3, 4, 7 and the check digit 8, between two frame bars.
    assert_eq!(write("postnet")["barcode"], "F FHHHF HHHFF HHFFH HFHHF FHHHF FHHFH F".replace(' ', ""));
    write("imb");
    let svg = fs::read_to_string(out.path().join("letter.svg")).unwrap();
    // 64 steps of 1/22 inch, a bar of 0.02 and two clear zones of 0.125.
    assert!(svg.matches("<rect").count() == 65 && svg.contains("width=\"80.749mm\""), "{svg}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_joined_up_handwriting_is_read() {
    let folder = real_data("handwriting/copiste-dev");
    let score = &run("eval read --json --model handwriting", &[&folder]).objects()[0];
    assert!(score["character_error_rate"].as_f64().unwrap() < 0.2, "{score}");
}
