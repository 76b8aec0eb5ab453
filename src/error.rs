//! Typed errors.

use std::path::{Path, PathBuf};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message holds the whole cause, so there is no source chain to walk.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another error, and the file that it arose in.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A picture is damaged, too large or of an unknown format.
    #[error("unreadable picture: {0}")]
    Picture(String),
    /// A PDF or one of its pages is damaged, locked or too large.
    #[error("unreadable PDF: {0}")]
    Pdf(String),
    /// A model or its graph is damaged or inconsistent.
    #[error("invalid model: {0}")]
    Model(String),
    /// The caller's data does not suit the call.
    #[error("{0}")]
    Input(String),
    /// No device matches the choice.
    #[error("no such device: {0}")]
    NoDevice(String),
    /// The GPU was lost, timed out, ran out of memory or cannot hold the network.
    #[error("GPU failure: {0}")]
    Gpu(String),
}

impl From<image::ImageError> for Error {
    fn from(error: image::ImageError) -> Self {
        Self::Picture(error.to_string())
    }
}

/// Runs `work`, and names `path` in its error.
pub(crate) fn in_file<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|cause| Error::File { path: path.into(), cause: Box::new(cause) })
}

/// Returns [`Error::Model`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::Error::Model(format!($($message)+)));
        }
    };
}
pub(crate) use require;
