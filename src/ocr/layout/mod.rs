//! Layout: words into lines, paragraphs and blocks, in reading order.

mod columns;
mod gutters;
mod rows;
mod span;

use glam::Vec2;
use rows::Start;
use span::Span;

use super::reading::{Reading, Row, Word};
use crate::geometry::Size;

/// The least cosine between a page and a line that is read with it. Others follow, as pages of their own.
const MIN_ALIGNMENT: f32 = 0.6;

/// Puts words in reading order. Those that were found as one line come together, and have its number. Their boxes
/// are multiplied by `scale`, and come out in whole pixels of a picture of this `size`.
pub(super) fn lay_out(words: &[Word], scale: Vec2, size: Size) -> Reading {
    let found = words.chunk_by(|a, b| a.line == b.line);
    let mut rest =
        Vec::from_iter(found.map(|line| Span::new(line.iter().map(|word| (word, word.quad)).collect())));
    let (mut lines, mut blocks, mut paragraphs) = (Vec::new(), 0, 0);
    while let Some(first) = rest.first() {
        // Lines that run all ways have no tilt in common.
        let is_aligned = |span: &Span, tilt: f32| (span.angle - tilt).cos() > MIN_ALIGNMENT;
        let tilt = Some(span::tilt(&rest)).filter(|&tilt| rest.iter().any(|span| is_aligned(span, tilt)));
        let tilt = tilt.unwrap_or(first.angle);
        let level = Vec::from_iter(
            rest.extract_if(.., |span| is_aligned(span, tilt)).map(|span| span.rotated(-tilt)),
        );
        let mut spans = gutters::cut(&level);
        spans.sort_by(|a, b| a.middle.total_cmp(&b.middle));
        for region in columns::regions(spans) {
            let rows = rows::rows(&region);
            for (row, start) in rows.iter().zip(rows::starts(&rows)) {
                blocks += usize::from(start == Start::Block);
                paragraphs += usize::from(start != Start::Line);
                let scaled = |word: &Word| Word {
                    quad: word.quad.map(|at| (Vec2::from(at) * scale).into()),
                    ..word.clone()
                };
                let words = row.words.iter().map(|(word, _)| scaled(word)).collect();
                lines.push(Row { words, block: blocks - 1, paragraph: paragraphs - 1 });
            }
        }
    }
    Reading::new(size, lines)
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::geometry::Quad;

    /// The words of a page that is typed on a grid, and then turned. They are found as one line across gaps of up
    /// to `bridged` spaces.
    fn typed(page: &[&str], angle: f32, bridged: usize) -> Vec<Word> {
        let (mut words, mut line) = (Vec::new(), 0);
        for (row, text) in page.iter().enumerate().rev() {
            let (mut column, mut end) = (0, None);
            for word in text.split(' ') {
                if !word.is_empty() {
                    line += usize::from(end.is_none_or(|end| column - end > bridged));
                    let centre = Vec2::new(4.0 * column as f32 + 2.0 * word.len() as f32, 14.0 * row as f32);
                    let centre = Vec2::from_angle(angle).rotate(centre) + 500.0;
                    let quad = Quad::around(centre, 4.0 * word.len() as f32, 10.0, angle);
                    words.push(Word { text: word.into(), confidence: 1.0, quad, line });
                    end = Some(column + word.len());
                }
                column += word.len() + 1;
            }
        }
        words
    }

    fn read(words: &[Word]) -> Reading {
        lay_out(words, Vec2::ONE, Size::square(1000))
    }

    const COLUMNS: [&str; 9] = [
        "A title that runs over both of the columns",
        "The river rises in  Bread is made from",
        "the hills and runs  flour and water with",
        "for many a mile to  a little salt and is",
        "meet the sea where  left to rise for one",
        "gulls wait for the  hour in a warm place",
        "boats to come home  and then it is baked",
        "",
        "and a footnote that is below both of them",
    ];

    #[test]
    fn columns_of_prose_are_read_in_turn_at_any_angle_even_if_lines_were_found_across_the_gutter() {
        let halves = [0..18, 20..40]
            .map(|half| COLUMNS[1..7].iter().map(move |row| &row[half.start..half.end.min(row.len())]));
        let expected =
            Vec::from_iter([COLUMNS[0]].into_iter().chain(halves.into_iter().flatten()).chain([COLUMNS[8]]));
        for (angle, bridged) in [(0.0, 1), (0.0, 2), (0.6, 2), (1.57, 1), (3.2, 2)] {
            let reading = read(&typed(&COLUMNS, angle, bridged));
            assert_eq!(reading.text, expected.join("\n"), "{angle}, {bridged}");
            let blocks = Vec::from_iter(reading.lines.iter().map(|line| line.block));
            assert_eq!(blocks, [0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3]);
        }
    }

    #[test]
    fn a_caption_that_the_columns_flow_round_is_read_after_them() {
        let page = [
            "one one one one one one   two two two two two two",
            "one one one one one one   two two two two two two",
            "one one one one one one   two two two two two two",
            "one one one one                   two two two two",
            "one one one one     A CAPTION     two two two two",
            "one one one one                   two two two two",
            "one one one one one one   two two two two two two",
        ];
        let mut firsts = Vec::from_iter(read(&typed(&page, 0.0, 1)).words.into_iter().map(|word| word.text));
        firsts.dedup();
        assert_eq!(firsts, ["one", "two", "A", "CAPTION"]);
    }

    #[test]
    fn a_bill_is_read_row_by_row_though_its_boxes_show_only_part_of_its_tilt() {
        let bill = [
            "Rye bread and seeded rolls                      1.80   Paid in full today",
            "Oat milk                                        2.10   Owed",
            "Six free range eggs from the farm              13.25   Paid in part by card",
            "Tea                                                4   Returned to the shop",
        ];
        let mut words = typed(&bill, -0.1, 1);
        words
            .iter_mut()
            .for_each(|word| word.quad = Quad::around(word.quad.centre(), word.quad.length(), 10.0, -0.08));
        let rows = bill.map(|row| Vec::from_iter(row.split_whitespace()).join(" "));
        assert_eq!(read(&words).text, rows.join("\n"));
    }

    #[test]
    fn an_indent_or_a_blank_line_starts_a_paragraph_and_a_wider_gap_a_block() {
        let page = [
            "aaaa aaaa aaaa",
            "aaaa",
            "   bbb bbbb bb",
            "bbbb bbbb bbbb",
            "",
            "cccc cc",
            "cc",
            "",
            "",
            "ddd",
        ];
        let numbers = read(&typed(&page, 0.0, 1)).lines.into_iter().map(|line| (line.block, line.paragraph));
        assert_eq!(Vec::from_iter(numbers), [(0, 0), (0, 0), (0, 1), (0, 1), (0, 2), (0, 2), (1, 3)]);
    }

    #[test]
    fn a_line_that_runs_up_the_page_follows_the_level_ones() {
        let mut words = typed(&["the first level line", "", "", "and the last level line"], 0.0, 1);
        let quad = Quad::around([480.0, 520.0], 30.0, 10.0, -1.57);
        words.insert(0, Word { text: "upward".into(), confidence: 1.0, quad, line: 99 });
        assert_eq!(read(&words).text, "the first level line\nand the last level line\nupward");
    }

    #[test]
    fn a_long_upward_title_does_not_tilt_the_rows() {
        let mut words = typed(&["the title of a chart", "", "", "1     2     3     4     5"], 0.0, 1);
        let quad = Quad::around([470.0, 520.0], 60.0, 10.0, -1.57);
        words.push(Word { text: "upward".into(), confidence: 1.0, quad, line: 99 });
        assert_eq!(read(&words).text, "the title of a chart\n1 2 3 4 5\nupward");
    }

    #[test]
    fn any_heap_of_words_comes_out_whole_with_its_lines_numbered_in_order() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..200 {
            let mut words = typed(&COLUMNS, rng.random_range(0.0..6.3), rng.random_range(1..3));
            for word in &mut words {
                if rng.random_bool(0.1) {
                    let [x, y, length, height] =
                        [600.0, 600.0, 200.0, 40.0].map(|most| rng.random_range(0.0..most));
                    word.quad = Quad::around([x, y], length, height, rng.random_range(0.0..6.3));
                }
            }
            let reading = read(&words);
            let sorted = |words: &[Word]| {
                let mut texts = Vec::from_iter(words.iter().map(|word| word.text.clone()));
                texts.sort();
                texts
            };
            assert_eq!(sorted(&reading.words), sorted(&words));
            assert!(reading.lines.is_sorted_by_key(|line| (line.block, line.paragraph)));
            assert!(reading.words.iter().all(|word| reading.lines[word.line].text.contains(&word.text)));
        }
    }
}
