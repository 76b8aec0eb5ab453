//! The library's errors as Python's exceptions.

use std::io::ErrorKind;
use std::path::Path;

use bcednet::Error;
use pyo3::prelude::*;

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception that can be made and copied without the interpreter.
#[derive(Clone, Debug)]
pub struct Failure {
    /// A name in `bcednet.errors`.
    class: &'static str,
    message: String,
}

fn class(error: &Error) -> &'static str {
    match error {
        Error::File { cause, .. } => class(cause),
        Error::Io(cause) if cause.kind() == ErrorKind::NotFound => "MissingFileError",
        Error::Io(_) => "FileError",
        Error::Picture(_) | Error::Pdf(_) => "PictureError",
        Error::Model(_) => "ModelError",
        Error::Input(_) => "InputError",
        Error::NoDevice(_) | Error::Gpu(_) => "DeviceError",
        _ => "Error",
    }
}

impl Failure {
    pub fn of_panic() -> Self {
        Self { class: "Error", message: "bcednet has a bug: the panic is on standard error".into() }
    }

    pub fn of_fork(message: &str) -> Self {
        Self { class: "DeviceError", message: message.into() }
    }

    /// With the file's name in front, if there is a file.
    pub fn in_file(self, file: Option<&Path>) -> Self {
        let Some(file) = file else { return self };
        Self { message: format!("{}: {}", file.display(), self.message), ..self }
    }

    pub fn exception<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("bcednet.errors")?.call_method1(self.class, (&self.message,))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { class: class(&error), message: error.to_string() }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        Python::attach(|py| failure.exception(py).map_or_else(|error| error, Self::from_value))
    }
}
