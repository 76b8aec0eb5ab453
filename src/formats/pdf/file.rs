//! A PDF's objects, written as they come, so that only their offsets stay in memory.

use std::io::{self, Read, Seek, SeekFrom, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use lopdf::{Dictionary, Object, ObjectId, Stream, Writer};

/// The bytes over 127 tell programs that the file is not text.
const HEADER: &[u8] = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n";
/// It stands at the end, since a viewer saves a person's notes by appending them.
const MARK: &str = "\n%bcednet\nstartxref\n";
const END: &str = "\n%%EOF\n";
/// An offset has ten digits.
const MAX_BYTES: u64 = 10_000_000_000;

pub(super) struct File<W> {
    out: W,
    length: u64,
    /// Where each object starts, from number 1. `None` until it is written.
    offsets: Vec<Option<u64>>,
}

impl<W: Write> File<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut file = Self { out, length: 0, offsets: Vec::new() };
        file.write_all(HEADER).map(|()| file)
    }

    /// A number for an object that is written later. If it never is, it is null.
    pub fn reserve(&mut self) -> ObjectId {
        self.offsets.push(None);
        (self.offsets.len() as u32, 0)
    }

    pub fn has(&self, (number, _): ObjectId) -> bool {
        self.offsets[number as usize - 1].is_some()
    }

    pub fn set(&mut self, (number, _): ObjectId, object: impl Into<Object>) -> io::Result<()> {
        if self.length >= MAX_BYTES {
            return Err(io::Error::other("the PDF would be over 10 GB; give it fewer pages"));
        }
        self.offsets[number as usize - 1] = Some(self.length);
        writeln!(self, "{number} 0 obj")?;
        Writer::write_object(self, &object.into())?;
        writeln!(self, "\nendobj")
    }

    pub fn add(&mut self, object: impl Into<Object>) -> io::Result<ObjectId> {
        let id = self.reserve();
        self.set(id, object).map(|()| id)
    }

    pub fn finish(mut self, mut trailer: Dictionary) -> io::Result<W> {
        let size = self.offsets.len() as u32 + 1;
        for id in (1..size).map(|number| (number, 0)) {
            if !self.has(id) {
                self.set(id, Object::Null)?;
            }
        }
        let table = self.length;
        writeln!(self, "xref\n0 {size}\n0000000000 65535 f ")?;
        for offset in std::mem::take(&mut self.offsets).into_iter().flatten() {
            writeln!(self, "{offset:010} 00000 n ")?;
        }
        writeln!(self, "trailer")?;
        trailer.set("Size", size);
        Writer::write_object(&mut self, &trailer.into())?;
        write!(self, "{MARK}{table}{END}")?;
        self.flush().map(|()| self.out)
    }
}

impl<W: Write> Write for File<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| self.length += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub(super) fn deflated(mut keys: Dictionary, bytes: &[u8]) -> io::Result<Stream> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(4));
    encoder.write_all(bytes)?;
    keys.set("Filter", "FlateDecode");
    Ok(Stream::new(keys, encoder.finish()?))
}

pub(super) fn numbers(values: impl IntoIterator<Item = f64>) -> Vec<Object> {
    values.into_iter().map(Object::Real).collect()
}

/// Whether a file is a [`SearchablePdf`](super::SearchablePdf) that no other program has saved since.
pub fn is_searchable_copy(mut file: impl Read + Seek) -> bool {
    let mut tail = Vec::new();
    let is_read = file.seek(SeekFrom::End(-64)).and_then(|_| file.read_to_end(&mut tail)).is_ok();
    let is_marked = |rest: &str| rest.trim_end_matches(|digit: char| digit.is_ascii_digit()).ends_with(MARK);
    is_read && String::from_utf8_lossy(&tail).strip_suffix(END).is_some_and(is_marked)
}
