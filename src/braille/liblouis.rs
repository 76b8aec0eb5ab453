//! The C library liblouis, loaded at run time. It keeps its tables and buffers in globals, so one lock guards it.

use std::ffi::{CStr, OsString, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use libloading::Library;

/// Names the library's file, in place of [`FILES`].
pub(super) const VARIABLE: &str = "BCEDNET_LIBLOUIS";
const FILES: &[&str] = cfg_select! {
    windows => &["liblouis.dll"],
    target_os = "macos" => &["/opt/homebrew/lib/liblouis.dylib", "/usr/local/lib/liblouis.dylib"],
    _ => &["liblouis.so.20", "liblouis.so"],
};
/// The mode in which cells are given as their dots, each with this flag, and need no display table.
const DOTS_IO: c_int = 4;
const DOTS_FLAG: u16 = 0x8000;
const LOG_ERROR: c_int = 40_000;
/// The most characters that a cell is taken to stand for, and the most cells in a line.
const MAX_EXPANSION: usize = 64;
const MAX_CELLS: usize = 100_000;

type CharSize = unsafe extern "system" fn() -> c_int;
type RegisterLog = unsafe extern "system" fn(extern "system" fn(c_int, *const c_char));
type CheckTable = unsafe extern "system" fn(*const c_char) -> c_int;
type BackTranslate = unsafe extern "system" fn(
    table: *const c_char,
    cells: *const c_void,
    cell_count: *mut c_int,
    text: *mut c_void,
    text_length: *mut c_int,
    typeform: *mut c_void,
    spacing: *mut c_char,
    mode: c_int,
) -> c_int;

pub(super) struct Liblouis {
    check_table: CheckTable,
    back_translate: BackTranslate,
    /// Whether it was built for UTF-32, and not UTF-16.
    is_wide: bool,
    _library: Library,
}

/// The first error that the library has logged since this was last taken.
static FIRST_ERROR: Mutex<Option<String>> = Mutex::new(None);

fn first_error() -> MutexGuard<'static, Option<String>> {
    FIRST_ERROR.lock().unwrap_or_else(PoisonError::into_inner)
}

extern "system" fn keep_error(level: c_int, message: *const c_char) {
    if level >= LOG_ERROR && !message.is_null() {
        // SAFETY: liblouis passes a C string that lasts for the call.
        first_error().get_or_insert(unsafe { CStr::from_ptr(message) }.to_string_lossy().into());
    }
}

fn outcome(status: c_int) -> Result<(), String> {
    let error = first_error().take();
    if status == 0 { Err(error.unwrap_or_else(|| "liblouis gave no reason".into())) } else { Ok(()) }
}

impl Liblouis {
    /// The library, locked; or why it cannot be loaded.
    pub fn lock() -> Result<MutexGuard<'static, Self>, &'static str> {
        static LOADED: LazyLock<Result<Mutex<Liblouis>, String>> = LazyLock::new(|| {
            let named = std::env::var_os(VARIABLE).filter(|file| !file.is_empty());
            let files = named.map_or_else(|| FILES.iter().map(OsString::from).collect(), |file| vec![file]);
            let loaded = files.iter().find_map(|file| Liblouis::load(file).ok());
            loaded.map(Mutex::new).ok_or_else(|| format!("{} cannot be loaded", files[0].display()))
        });
        Ok(LOADED.as_ref().map_err(String::as_str)?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn load(file: &OsString) -> Result<Self, libloading::Error> {
        // SAFETY: liblouis runs nothing as it loads, these are its functions' types throughout version 3, and the
        // pointers are kept beside the library.
        unsafe {
            let library = Library::new(file)?;
            let loaded = Self {
                check_table: *library.get(c"lou_checkTable")?,
                back_translate: *library.get(c"lou_backTranslateString")?,
                is_wide: library.get::<CharSize>(c"lou_charSize")?() == 4,
                _library: library,
            };
            loaded._library.get::<RegisterLog>(c"lou_registerLogCallback")?(keep_error);
            Ok(loaded)
        }
    }

    /// Compiles a table, which the library then keeps.
    pub fn compile(&mut self, table: &CStr) -> Result<(), String> {
        // SAFETY: it only reads the string, and the lock is held.
        outcome(unsafe { (self.check_table)(table.as_ptr()) })
    }

    /// The print text of one line of cells, each given as its dots.
    pub fn back_translate(&mut self, table: &CStr, cells: &[u8]) -> Result<String, String> {
        if cells.len() > MAX_CELLS {
            return Err(format!("a line has more than {MAX_CELLS} cells"));
        }
        Ok(if self.is_wide {
            let character = |unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER);
            self.units::<u32>(table, cells)?.into_iter().map(character).collect()
        } else {
            String::from_utf16_lossy(&self.units(table, cells)?)
        })
    }

    /// `Unit` is the library's character type.
    fn units<Unit: Copy + From<u16>>(&mut self, table: &CStr, cells: &[u8]) -> Result<Vec<Unit>, String> {
        let input =
            Vec::from_iter(cells.iter().map(|&dots| DOTS_FLAG | u16::from(dots)).chain([0]).map(Unit::from));
        let mut text = vec![Unit::from(0); MAX_EXPANSION * input.len()];
        let (mut count, mut length) = (cells.len() as c_int, text.len() as c_int - 1);
        // SAFETY: each buffer is longer than its count, in the library's own units, and the lock is held.
        outcome(unsafe {
            (self.back_translate)(
                table.as_ptr(),
                input.as_ptr().cast(),
                &raw mut count,
                text.as_mut_ptr().cast(),
                &raw mut length,
                null_mut(),
                null_mut(),
                DOTS_IO,
            )
        })?;
        text.truncate(length as usize);
        Ok(text)
    }
}
