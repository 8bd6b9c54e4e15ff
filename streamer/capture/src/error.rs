//! Why a capture failed or ended.

use std::process::ExitStatus;

use x11rb::errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError};

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("The program has exited ({0}).")]
    Exited(ExitStatus),
    #[error("Cannot start {program}: {cause}. {remedy}.")]
    Start { program: &'static str, cause: String, remedy: &'static str },
    #[error("Cannot open the X display: {0}. Run this in an X11 session, with DISPLAY set.")]
    Display(#[from] ConnectError),
    #[error("The X server failed: {0}")]
    Request(#[from] ReplyOrIdError),
    #[error("The X server lacks the {0} extension. Turn it on in the server's configuration.")]
    Extension(&'static str),
    #[error("GStreamer's {element} failed: {cause}. Check that gstreamer1.0-plugins-good is installed.")]
    Pipeline { element: &'static str, cause: String },
    #[error("Cannot prepare the program's display: {0}")]
    System(#[from] std::io::Error),
}

impl From<ConnectionError> for CaptureError {
    fn from(error: ConnectionError) -> Self {
        Self::Request(error.into())
    }
}

impl From<ReplyError> for CaptureError {
    fn from(error: ReplyError) -> Self {
        Self::Request(error.into())
    }
}

pub(crate) type Result<T> = std::result::Result<T, CaptureError>;
