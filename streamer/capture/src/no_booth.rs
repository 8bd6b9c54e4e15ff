//! Only Linux has booths.

use farshot_protocol::picture::Size;
use x11rb::rust_connection::RustConnection;

use crate::error::{CaptureError, Result};
use crate::microphone::Speakers;

pub enum Booth {}

impl Booth {
    pub fn start(_command: &str, _size: Size) -> Result<(Self, RustConnection)> {
        let cause = "this system has no Xvfb".into();
        Err(CaptureError::Start { program: "the program", cause, remedy: "Run the cloud host on Linux" })
    }

    pub fn display(&self) -> &str {
        match *self {}
    }

    pub(crate) fn speakers(&self) -> Option<Speakers> {
        match *self {}
    }

    pub fn check(&mut self) -> Result<()> {
        match *self {}
    }
}
