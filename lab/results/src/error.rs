//! What can go wrong with a results folder.

use std::io;

use rusqlite::ErrorCode;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "The disk is full. Every earlier round and answer is saved. Free some space and run the command again"
    )]
    DiskFull,
    /// What was asked cannot be done, and nothing has changed.
    #[error("{0}")]
    Refused(String),
    #[error("The results file cannot be used: {0}")]
    Database(rusqlite::Error),
    #[error("The results folder cannot be written: {0}")]
    Files(io::Error),
}

/// Returns an [`Error::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Refused(format!($($message)*))) };
}
pub(crate) use refuse;

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        if error.sqlite_error_code() == Some(ErrorCode::DiskFull) {
            Self::DiskFull
        } else {
            Self::Database(error)
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Files(error),
        }
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error).into(),
            _ => Self::Files(error.into()),
        }
    }
}

impl From<zip::result::ZipError> for Error {
    fn from(error: zip::result::ZipError) -> Self {
        io::Error::from(error).into()
    }
}
