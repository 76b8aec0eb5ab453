//! The stages, on fake networks.

use std::assert_matches;

use super::{Detection, PhotoReader, fake};
use crate::error::Error;
use crate::geometry::Quad;
use crate::picture::{AsGrey, Pyramid};

/// A long word above a short one, listed out of order.
fn boxes() -> [Quad; 2] {
    [Quad::upright([100.0, 200.0, 160.0, 230.0]), Quad::upright([300.0, 40.0, 540.0, 70.0])]
}

fn task(detected: &[Quad]) -> PhotoReader {
    let reader = fake::reader(|width| if width > 150 { "above" } else { "low" });
    PhotoReader::with_parts(fake::detector(detected.iter().copied()), reader)
}

#[test]
fn each_core_gives_its_word_and_box_in_reading_order() {
    let reading = task(&boxes()).read(&fake::page()).unwrap();
    assert_eq!(reading.text, "above\nlow");
    for (line, quad) in reading.lines.iter().zip(boxes().into_iter().rev()) {
        assert!(line.quad.iou(quad) > 0.8, "{line:?}");
    }
}

#[test]
fn a_callers_boxes_take_the_place_of_the_detectors() {
    let (task, pyramid) = (task(&[]), Pyramid::new(fake::page().as_grey()));
    assert_eq!(task.detect(&pyramid).unwrap(), []);
    let words = task.recognise(&pyramid, &boxes().map(Detection::from)).unwrap();
    let reading = task.lay_out(&pyramid, &words).unwrap();
    assert!(reading.text == "above\nlow" && reading.words[1].quad.iou(boxes()[0]) > 0.8, "{reading:?}");
}

#[test]
fn a_word_detectors_neighbours_are_read_as_one_line_with_the_small_word_between_them() {
    let neighbours = [100.0, 240.0].map(|left| Quad::upright([left, 100.0, left + 90.0, 130.0]));
    let reader = fake::reader(|width| if width > 150 { "fish & chip" } else { "wrong" });
    let reading = PhotoReader::with_parts(fake::detector(neighbours), reader).read(&fake::page()).unwrap();
    assert_eq!(reading.text, "fish & chip");
}

#[test]
fn boxes_of_text_that_runs_down_are_turned_along_it() {
    let mut boxes = [Detection::from(Quad::upright([50.0, 50.0, 80.0, 290.0]))];
    let rotation = task(&[]).orient(&Pyramid::new(fake::page().as_grey()), &mut boxes).unwrap();
    assert_eq!((rotation.degrees() % 180, boxes[0].quad.length()), (90, 240.0));
}

#[test]
fn a_box_that_lies_nowhere_is_refused_and_an_odd_one_is_read() {
    let (task, page, reader) = (task(&[]), fake::page(), fake::reader(|_| "a"));
    let pyramid = Pyramid::new(page.as_grey());
    for far in [f32::NAN, f32::INFINITY, -1e30] {
        let quad = Quad::upright([0.0, 0.0, far, 10.0]);
        assert_matches!(reader.read_boxes(&page, &[boxes()[0], quad]), Err(Error::Input(cause)) if cause.contains("box 1"));
        assert_matches!(task.recognise(&pyramid, &[quad.into()]), Err(Error::Input(_)));
    }
    let odd = [
        [5.0; 4],
        [5.0, 5.0, 90.0, 5.0],
        [5.0, 5.0, 5.0, 90.0],
        [-1e7, -1e7, 1e7, 1e7],
        [900.0, 900.0, 700.0, 700.0],
    ];
    let mut odd = odd.map(Quad::upright).map(Detection::from);
    assert_eq!(reader.read_boxes(&page, &odd.each_ref().map(|found| found.quad)).unwrap().len(), odd.len());
    task.orient(&pyramid, &mut odd).unwrap();
    task.lay_out(&pyramid, &task.recognise(&pyramid, &odd).unwrap()).unwrap();
}
