//! Readings as Tesseract writes them: TSV and hOCR. A picture is one page.

use glam::Vec2;

use crate::geometry::{Quad, Rotation};
use crate::ocr::{Line, Reading, Word};

/// Characters that reach below the baseline, and by what share of a word's height.
const DESCENDING: &str = "gjpqyçşţąę,;()[]{}|_@Qµ";
const DESCENT: f32 = 0.22;

/// A way to write readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tesseract's twelve columns. A word that a spreadsheet would take for a formula gets a `'` in front.
    Tsv,
    /// An XHTML document.
    Hocr,
}

/// Left, top, right and bottom.
fn bounds(words: &[Word]) -> [u32; 4] {
    let corners = words.iter().flat_map(|word| word.quad.0).map(|corner| corner.map(|at| at as u32));
    corners.fold([u32::MAX, u32::MAX, 0, 0], |[a, b, c, d], [x, y]| [a.min(x), b.min(y), c.max(x), d.max(y)])
}

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text.replace(char::is_control, " ")).into_owned()
}

fn defused(text: &str) -> String {
    let bare = text.trim_start_matches('"');
    let is_number = |rest: &str| {
        rest.chars().all(|character| character.is_ascii_digit() || ".,%$€£¥".contains(character))
    };
    let is_plain = bare.len() < 2
        || bare.parse::<f64>().is_ok_and(f64::is_finite)
        || bare.strip_prefix(['+', '-']).is_some_and(is_number);
    let is_formula = bare.starts_with(['=', '+', '-', '@']) && !is_plain;
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// A line's `textangle` if it is turned, and its `baseline`: a slope, and an offset from the bottom left of its
/// `bbox`, both as they are once that is turned level.
fn geometry(line: &Line, words: &[Word]) -> String {
    let rotation = Rotation::levelling(line.quad.angle());
    let turn = (rotation.degrees() as f32).to_radians();
    let frame = Quad::upright(bounds(words).map(|at| at as f32)).rotated(turn).bounds();
    let slope = line.quad.rotated(turn).angle().tan();
    let offset = |word: &Word| {
        let [a, b, c, d] = word.quad.rotated(turn).corners();
        let descent =
            if word.text.contains(|character| DESCENDING.contains(character)) { DESCENT } else { 0.0 };
        let foot = Vec2::lerp(c + d, a + b, descent) / 2.0;
        foot.y - slope * (foot.x - frame.min.x) - frame.max.y
    };
    let mut offsets = Vec::from_iter(words.iter().map(offset));
    offsets.sort_by(f32::total_cmp);
    let angle =
        if rotation.degrees() == 0 { String::new() } else { format!("; textangle {}", rotation.degrees()) };
    // Adding zero takes the sign off a negative one.
    let [slope, offset] =
        [(1000.0 * slope).round() / 1000.0, offsets[offsets.len() / 2].round()].map(|value| value + 0.0);
    format!("{angle}; baseline {slope} {offset}")
}

impl Format {
    /// What comes before the first page.
    pub fn header(self) -> &'static str {
        match self {
            Self::Tsv => {
                "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n"
            }
            Self::Hocr => concat!(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE html>\n",
                "<html xmlns=\"http://www.w3.org/1999/xhtml\">\n<head>\n<title></title>\n<meta charset=\"utf-8\"/>\n",
                "<meta name=\"ocr-system\" content=\"bcednet\"/>\n",
                "<meta name=\"ocr-capabilities\" content=\"ocr_page ocr_carea ocr_par ocr_line ocrx_word\"/>\n",
                "</head>\n<body>\n",
            ),
        }
    }

    /// What comes after the last.
    pub fn footer(self) -> &'static str {
        match self {
            Self::Tsv => "",
            Self::Hocr => "</body>\n</html>\n",
        }
    }

    /// Page number `page`, from 1, which was read from this `file`.
    pub fn page(self, reading: &Reading, page: usize, file: &str) -> String {
        self.scanned_page(reading, page, file, None)
    }

    /// The same for a picture that may state its `resolution`, in dots an inch across and down.
    pub fn scanned_page(
        self,
        reading: &Reading,
        page: usize,
        file: &str,
        resolution: Option<[u32; 2]>,
    ) -> String {
        let whole = [0, 0, reading.width as u32, reading.height as u32];
        let mut image = format!("; image {}; ppageno {}", serde_json::Value::from(file), page - 1);
        image.extend(resolution.map(|[across, down]| format!("; scan_res {across} {down}")));
        self.open(&[page], whole, &image, None)
            + &self.children(reading, &reading.words, &[page])
            + &self.close(1)
    }

    /// The blocks, paragraphs, lines or words of the element that has these `numbers`, and these `words`.
    fn children(self, reading: &Reading, words: &[Word], numbers: &[usize]) -> String {
        let (level, line) = (numbers.len() + 1, |word: &Word| reading.lines.get(word.line));
        let are_together = |a: &Word, b: &Word| match level {
            2 => line(a).map(|line| line.block) == line(b).map(|line| line.block),
            3 => line(a).map(|line| line.paragraph) == line(b).map(|line| line.paragraph),
            4 => a.line == b.line,
            _ => false,
        };
        let child = |(number, words): (usize, &[Word])| {
            let numbers = [numbers, &[number]].concat();
            let (properties, word) = match level {
                4 => (line(&words[0]).map(|line| geometry(line, words)).unwrap_or_default(), None),
                5 => (format!("; x_wconf {:.0}", 100.0 * words[0].confidence), Some(&words[0])),
                _ => (String::new(), None),
            };
            let inside = if word.is_some() { String::new() } else { self.children(reading, words, &numbers) };
            self.open(&numbers, bounds(words), &properties, word) + &inside + &self.close(level)
        };
        (1..).zip(words.chunk_by(are_together)).map(child).collect()
    }

    /// Starts the page, block, paragraph, line or word that has these numbers. Only hOCR has `properties`.
    fn open(
        self,
        numbers: &[usize],
        [left, top, right, bottom]: [u32; 4],
        properties: &str,
        word: Option<&Word>,
    ) -> String {
        let (level, text) = (numbers.len(), word.map_or("", |word| &word.text));
        if self == Self::Tsv {
            let numbers: String = (0..5).map(|at| format!("{}\t", numbers.get(at).unwrap_or(&0))).collect();
            let confidence = word.map_or("-1".into(), |word| format!("{:.2}", 100.0 * word.confidence));
            let (width, height) = (right - left, bottom - top);
            return format!(
                "{level}\t{numbers}{left}\t{top}\t{width}\t{height}\t{confidence}\t{}\n",
                defused(text)
            );
        }
        let ((tag, class), id) =
            (ELEMENTS[level - 1], numbers.iter().map(|number| format!("_{number}")).collect::<String>());
        let title = escaped(&format!("bbox {left} {top} {right} {bottom}{properties}"));
        let content = if word.is_some() { escaped(text) } else { "\n".into() };
        format!("<{tag} class=\"{class}\" id=\"{class}{id}\" title=\"{title}\">{content}")
    }

    fn close(self, level: usize) -> String {
        if self == Self::Hocr { format!("</{}>\n", ELEMENTS[level - 1].0) } else { String::new() }
    }
}

/// hOCR's tag and class for each level.
const ELEMENTS: [(&str, &str); 5] = [
    ("div", "ocr_page"),
    ("div", "ocr_carea"),
    ("p", "ocr_par"),
    ("span", "ocr_line"),
    ("span", "ocrx_word"),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Size;
    use crate::ocr::Row;

    fn page(format: Format) -> String {
        let row = |(line, (text, block, paragraph)): (usize, (&str, usize, usize))| {
            let quad = Quad::around([20.0, 10.0 + 20.0 * line as f32], 30.0, 10.0, 0.0);
            Row { words: vec![Word { text: text.into(), confidence: 0.5, quad, line }], block, paragraph }
        };
        let rows = [("=A1", 0, 0), ("-1.5", 0, 1), ("<b>&", 1, 2)].into_iter().enumerate().map(row);
        format.scanned_page(
            &Reading::new(Size { width: 40, height: 60 }, rows),
            2,
            "a\".png",
            Some([204, 196]),
        )
    }

    #[test]
    fn tsv_has_tesseracts_rows_for_each_block_and_paragraph() {
        let expected = [
            "1,2,0,0,0,0,0,0,40,60,-1,",
            "2,2,1,0,0,0,5,5,30,30,-1,",
            "3,2,1,1,0,0,5,5,30,10,-1,",
            "4,2,1,1,1,0,5,5,30,10,-1,",
            "5,2,1,1,1,1,5,5,30,10,50.00,'=A1",
            "3,2,1,2,0,0,5,25,30,10,-1,",
            "4,2,1,2,1,0,5,25,30,10,-1,",
            "5,2,1,2,1,1,5,25,30,10,50.00,-1.5",
            "2,2,2,0,0,0,5,45,30,10,-1,",
        ];
        assert_eq!(Vec::from_iter(page(Format::Tsv).replace('\t', ",").lines().take(9)), expected);
    }

    #[test]
    fn a_formula_is_defused_and_a_number_is_not() {
        for number in ["-1,200.50", "+44", "-$4.50", "-3.5%", "-1.2e-5", "-", "1+1"] {
            assert_eq!(defused(number), number);
        }
        for formula in ["=1", "-1+2", "-A1", "-inf", "+1-1", "@SUM(A1)", "\"=A1", "-2,cmd|x!A0"] {
            assert_eq!(defused(formula), format!("'{formula}"));
        }
    }

    #[test]
    fn a_line_has_its_baseline_and_if_it_is_turned_its_angle() {
        let hocr = |text: &str, degrees: f32| {
            let quad = Quad::around([100.0, 100.0], 100.0, 20.0, degrees.to_radians());
            let words = vec![Word { text: text.into(), confidence: 1.0, quad, line: 0 }];
            Format::Hocr.page(
                &Reading::new(Size::square(200), [Row { words, block: 0, paragraph: 0 }]),
                1,
                "",
            )
        };
        assert!(hocr("Hill", 0.0).contains("bbox 50 90 150 110; baseline 0 0\""));
        assert!(hocr("Happy", -90.0).contains("bbox 90 50 110 150; textangle 90; baseline 0 -4\""));
        assert!(hocr("Hill", 180.0).contains("; textangle 180; baseline 0 0\""));
        // A slope of 1 in 10 over 100 pixels.
        assert!(hocr("Hill", 5.71).contains("bbox 49 85 151 115; baseline 0.1 -10\""));
    }

    #[test]
    fn hocr_is_well_formed_and_its_text_stays_text() {
        let text = [Format::Hocr.header(), &page(Format::Hocr), Format::Hocr.footer()].concat();
        let mut parser = quick_xml::Reader::from_str(&text);
        while parser.read_event().unwrap() != quick_xml::events::Event::Eof {}
        assert!(text.contains("ppageno 1; scan_res 204 196\""), "{text}");
        assert!(text.contains("title=\"bbox 5 45 35 55; x_wconf 50\">&lt;b&gt;&amp;</span>"), "{text}");
    }
}
