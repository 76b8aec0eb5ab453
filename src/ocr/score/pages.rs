//! Folders of pages, each with its text in a `NAME.txt`, and scores on them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::dataset::{self, Tally};
use crate::error::{Error, Result, in_file};
use crate::ocr::photo::PhotoReader;
use crate::ocr::reading::Reading;
use crate::picture;

/// Where a page's text is kept: `STEM.txt` beside it.
pub fn text_path(page: &Path) -> PathBuf {
    page.with_extension("txt")
}

/// Whether a folder holds pages with their texts.
pub fn has_pages(folder: &Path) -> bool {
    let mut pictures = picture::files_in(folder, picture::has_picture_extension).flatten();
    !folder.join("labels.tsv").exists() && pictures.any(|path| text_path(&path).exists())
}

/// Running totals over pages. Quotes and dashes count as plain ones, and bullets, leaders and rules as nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PageScore {
    /// Whether case is passed over.
    ignores_case: bool,
    /// Whether the texts are e-texts, with no hyphens at the ends of lines, `_` for italics and `--` for a dash.
    is_reflowed: bool,
    /// The number of pages counted.
    pub pages: u64,
    /// Those that were read exactly.
    pub exact: u64,
    words: Tally,
    edits: Tally,
}

impl PageScore {
    /// Scores a reader on a folder. One with `receipts` in its name is scored without case, and one with `books`
    /// with the words that are hyphenated at the ends of lines joined. A page that cannot be loaded goes to `fail`.
    pub fn of(reader: &PhotoReader, folder: &Path, fail: impl FnMut(Error)) -> Result<Self> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let mut score = Self {
            ignores_case: name.contains("receipts"),
            is_reflowed: name.contains("books"),
            ..Self::default()
        };
        let labelled =
            |path: PathBuf| Ok((in_file(&text_path(&path), || crate::text::read(&text_path(&path)))?, path));
        let pages = dataset::pictures(folder)?.into_iter().map(labelled).collect::<Result<Vec<_>>>()?;
        let count = |(truth, _): &(String, PathBuf), found: Reading| score.add(truth, &found.text);
        dataset::read_each(
            reader.engine(),
            &pages,
            |(_, path)| path,
            |picture| reader.read(picture),
            count,
            fail,
        )?;
        Ok(score)
    }

    /// A text's words as they are compared, joined by spaces.
    fn plain(&self, text: &str) -> String {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [r"(\. ?){4,}|[*=-]{6,}", r"([a-z])-\s*\n\s*([a-z])", r" +([;:!?])"]
                .map(|pattern| Regex::new(pattern).expect("a tested pattern"))
        });
        let [rule, hyphen, spaced_mark] = &*PATTERNS;
        let text = text
            .replace(['“', '”'], "\"")
            .replace(['‘', '’'], "'")
            .replace(['—', '–', '−'], "-")
            .replace('•', " ");
        let mut text = rule.replace_all(&text, " ").into_owned();
        if self.is_reflowed {
            text = hyphen.replace_all(&text, "$1$2").replace('_', "").replace("--", "-");
            text = spaced_mark.replace_all(&text, "$1").into_owned();
        }
        Vec::from_iter(if self.ignores_case { text.to_uppercase() } else { text }.split_whitespace())
            .join(" ")
    }

    /// Counts one page.
    pub fn add(&mut self, truth: &str, read: &str) {
        let (truth, read) = (self.plain(truth), self.plain(read));
        let mut counts = HashMap::<&str, [u64; 2]>::new();
        for (side, text) in [&truth, &read].into_iter().enumerate() {
            text.split_whitespace().for_each(|word| counts.entry(word).or_default()[side] += 1);
        }
        for [truths, given] in counts.into_values() {
            self.words.right += 2 * truths.min(given);
            self.words.all += truths + given;
        }
        self.edits.right += strsim::levenshtein(&truth, &read) as u64;
        self.edits.all += truth.chars().count() as u64;
        self.pages += 1;
        self.exact += u64::from(truth == read);
    }

    /// Of the words in any order, with their case and punctuation.
    pub fn word_f1(&self) -> Option<f64> {
        self.words.share()
    }

    /// The edit distance in reading order, over the true length.
    pub fn character_error_rate(&self) -> Option<f64> {
        self.edits.share()
    }
}

impl std::fmt::Display for PageScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shares = [("word F1", self.word_f1()), ("character errors", self.character_error_rate())];
        dataset::summarise(f, format_args!("{} pages, {} read exactly", self.pages, self.exact), &shares)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_costs_characters_but_no_words_and_leaders_cost_nothing() {
        let mut score = PageScore::default();
        score.add("ab cd", "cd\nab");
        score.add("“Index” 7", "• \"Index\" . . . . . 7\n------");
        assert_eq!(
            (score.word_f1(), score.character_error_rate(), score.exact),
            (Some(1.0), Some(4.0 / 14.0), 1)
        );
        score.add("Total 4", "TOTAL 4");
        assert_eq!(score.word_f1(), Some(10.0 / 12.0));
    }

    #[test]
    fn a_book_is_compared_with_its_hyphenated_words_joined() {
        let mut score = PageScore { is_reflowed: true, ..PageScore::default() };
        score.add("a _long_ harbour--no; Anglo- Saxon", "a long har-\nbour—no ; Anglo-\nSaxon");
        assert_eq!(score.exact, 1);
    }
}
