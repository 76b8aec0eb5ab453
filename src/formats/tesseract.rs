//! Readings as Tesseract writes them: TSV and hOCR. A picture is one page, with one block and one paragraph.

use crate::ocr::{Reading, Word};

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
    let is_formula = bare.starts_with(['=', '+', '-', '@']) && bare.len() > 1 && bare.parse::<f64>().is_err();
    format!("{}{text}", if is_formula { "'" } else { "" })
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
        let whole = [0, 0, reading.width as u32, reading.height as u32];
        let image = format!("; image {}; ppageno {}", serde_json::Value::from(file), page - 1);
        let mut text = self.open(&[page], whole, &image, None);
        let block = if reading.words.is_empty() { 0 } else { 2 };
        text.extend(
            (0..block).map(|depth| self.open(&[page, 1, 1][..depth + 2], bounds(&reading.words), "", None)),
        );
        for (line, words) in (1..).zip(reading.words.chunk_by(|a, b| a.line == b.line)) {
            text += &self.open(&[page, 1, 1, line], bounds(words), "", None);
            for (number, word) in (1..).zip(words) {
                let confidence = format!("; x_wconf {:.0}", 100.0 * word.confidence);
                text += &self.open(
                    &[page, 1, 1, line, number],
                    bounds(std::slice::from_ref(word)),
                    &confidence,
                    Some(word),
                );
                text += &self.close(5);
            }
            text += &self.close(4);
        }
        text + &(1..=1 + block).rev().map(|level| self.close(level)).collect::<String>()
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
    use crate::geometry::Quad;

    fn page(format: Format) -> String {
        let word = |(text, line): (&str, usize)| {
            let quad = Quad::around([20.0, 10.0 + 20.0 * line as f32], 30.0, 10.0, 0.0);
            Word { text: text.into(), confidence: 0.5, quad, line }
        };
        let words = [("=A1", 0), ("-1.5", 1), ("<b>&", 2)].map(word).into();
        format.page(
            &Reading { width: 40, height: 60, text: String::new(), confidence: 0.5, words },
            2,
            "a\".png",
        )
    }

    #[test]
    fn tsv_has_tesseracts_rows_and_no_formula() {
        let text = page(Format::Tsv).replace('\t', ",");
        let rows: Vec<_> = text.lines().collect();
        assert_eq!(
            rows[..3],
            ["1,2,0,0,0,0,0,0,40,60,-1,", "2,2,1,0,0,0,5,5,30,50,-1,", "3,2,1,1,0,0,5,5,30,50,-1,"]
        );
        assert_eq!(
            [rows[4], rows[6]],
            ["5,2,1,1,1,1,5,5,30,10,50.00,'=A1", "5,2,1,1,2,1,5,25,30,10,50.00,-1.5"]
        );
    }

    #[test]
    fn hocr_is_well_formed_and_its_text_stays_text() {
        let text = [Format::Hocr.header(), &page(Format::Hocr), Format::Hocr.footer()].concat();
        let mut parser = quick_xml::Reader::from_str(&text);
        while parser.read_event().unwrap() != quick_xml::events::Event::Eof {}
        assert!(text.contains("title=\"bbox 5 45 35 55; x_wconf 50\">&lt;b&gt;&amp;</span>"), "{text}");
    }
}
