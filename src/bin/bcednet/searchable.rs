//! The file of `read --pdf`, which replaces only an earlier one of its kind, and never an input.

use std::fs::File;
use std::io::{BufWriter, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bcednet::Reading;
use bcednet::formats::{SearchablePdf, Sheet, is_searchable_copy};
use bcednet::stream::Origin;

use crate::Usage;
use crate::inputs::{Inputs, is_standard_input};
use crate::write::Staged;

pub struct Searchable {
    path: PathBuf,
    /// Its file has no name, so a run that is killed leaves nothing behind.
    pdf: SearchablePdf<BufWriter<File>>,
}

impl Searchable {
    pub fn new(path: &Path, inputs: &Inputs) -> Result<Self> {
        ensure!(
            !is_standard_input(path),
            Usage("--pdf takes a file's name, since the text is printed".into())
        );
        inputs.paths.iter().try_for_each(|input| check_is_not_read(path, input))?;
        check_is_replaceable(path)?;
        let open = || -> Result<_> {
            let folder = std::path::absolute(path)?.with_file_name("");
            Ok(SearchablePdf::new(BufWriter::new(tempfile::tempfile_in(folder)?))?)
        };
        Ok(Self { path: path.into(), pdf: open().with_context(|| path.display().to_string())? })
    }

    /// Adds a page that was read, or else keeps its place if it is a PDF's.
    pub fn add(&mut self, origin: &Origin, read: Option<(Sheet, &Reading)>) -> Result<()> {
        check_is_not_read(&self.path, &origin.path)?;
        let (sheet, reading) = read.unzip();
        let Some(sheet) = sheet.or_else(|| Sheet::undecoded(origin.source.as_ref()?)) else { return Ok(()) };
        self.pdf.add(sheet, reading).with_context(|| self.path.display().to_string())
    }

    pub fn finish(self) -> Result<()> {
        let end = || -> Result<_> {
            let mut file = self.pdf.finish()?.into_inner()?;
            Ok(file.rewind().map(|()| file)?)
        };
        let staged = Staged::copy(&self.path, end().with_context(|| self.path.display().to_string())?)?;
        check_is_replaceable(&self.path)?;
        staged.commit()
    }
}

fn check_is_not_read(path: &Path, input: &Path) -> Result<()> {
    let input = if is_standard_input(input) { Path::new("/dev/stdin") } else { input };
    let is_read =
        path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|input| path.starts_with(input)));
    ensure!(!is_read, Usage(format!("{}: it is among the inputs; give --pdf another name", path.display())));
    Ok(())
}

fn check_is_replaceable(path: &Path) -> Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    ensure!(
        found.is_file() && File::open(path).is_ok_and(is_searchable_copy),
        Usage(format!(
            "{}: it exists, and is not as --pdf wrote it; remove it or choose another name",
            path.display()
        ))
    );
    Ok(())
}
