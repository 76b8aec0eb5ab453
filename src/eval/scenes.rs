//! Folders of photographs, each with a `gt_NAME.txt` that lists its words.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, in_file};
use crate::geometry::Quad;
use crate::picture;

/// The text of a word that is neither to be found nor counted against a finder.
pub const IGNORED: &str = "###";

/// A photograph and its words.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledScene {
    /// The picture's file.
    pub path: PathBuf,
    /// Each word's box and text, which may be [`IGNORED`].
    pub words: Vec<(Quad, String)>,
}

/// Where the words of a photograph are listed: `gt_STEM.txt` beside it.
pub fn words_path(photo: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from("gt_");
    name.extend([photo.file_stem().unwrap_or_default(), ".txt".as_ref()]);
    photo.with_file_name(name)
}

/// Reads the words of each picture in `folder`: `x1,y1,x2,y2,x3,y3,x4,y4,text` on each line.
pub fn read_scenes(folder: &Path) -> Result<Vec<LabelledScene>> {
    let word = |(line, number): (&str, usize)| {
        let fields: Vec<_> = line.splitn(9, ',').map(str::trim).collect();
        let finite = |field: &&str| field.parse::<f32>().ok().filter(|number| number.is_finite());
        let numbers: Vec<_> = fields.iter().take(8).filter_map(finite).collect();
        match (numbers.as_chunks().0.try_into(), fields.get(8)) {
            (Ok(corners), Some(text)) => Ok((Quad(corners), (*text).to_owned())),
            _ => Err(Error::Input(format!(
                "line {number} is not eight numbers and a text, with commas between"
            ))),
        }
    };
    let scene = |path: Result<PathBuf>| {
        let path = path?;
        let list = words_path(&path);
        let words = in_file(&list, || {
            let text = std::fs::read_to_string(&list)?;
            let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
            lines.filter(|(line, _)| !line.trim().is_empty()).map(word).collect()
        })?;
        Ok(LabelledScene { path, words })
    };
    let scenes =
        picture::files_in(folder, picture::has_picture_extension).map(scene).collect::<Result<Vec<_>>>()?;
    in_file(folder, || {
        if scenes.is_empty() { Err(Error::Input("it has no pictures".into())) } else { Ok(scenes) }
    })
}
