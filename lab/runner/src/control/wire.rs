//! Messages over a byte stream: one line of JSON each, behind a mark.
//!
//! The mark tells a message from whatever else a login shell or a library prints, and JSON lets two different
//! builds get far enough to say that they differ.

use std::io::{self, BufRead, BufReader, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

const MARK: &[u8] = b"\x1efarshot ";
/// Room for the largest trace file that a link may name.
const LONGEST_LINE: u64 = 256 << 20;

pub trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

/// Two pipes as one stream.
pub struct Pipes<R, W>(pub R, pub W);

impl<R: Read, W> Read for Pipes<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R, W: Write> Write for Pipes<R, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

pub struct Wire(BufReader<Box<dyn Stream>>);

impl Wire {
    pub fn new(stream: impl Stream + 'static) -> Self {
        Self(BufReader::new(Box::new(stream)))
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = MARK.to_vec();
        serde_json::to_writer(&mut line, message)?;
        line.push(b'\n');
        self.0.get_mut().write_all(&line)?;
        self.0.get_mut().flush()
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        loop {
            let mut line = Vec::new();
            (&mut self.0).take(LONGEST_LINE).read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if let Some(start) = line.windows(MARK.len()).position(|window| window == MARK) {
                return Ok(serde_json::from_slice(&line[start + MARK.len()..])?);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hearing(bytes: &[u8]) -> Wire {
        Wire::new(Pipes(io::Cursor::new(bytes.to_vec()), io::sink()))
    }

    #[test]
    fn what_a_login_shell_prints_is_passed_over() {
        let mut wire = hearing(b"Welcome to lab-3\r\n\xff\xfe\nno newline\x1efarshot [1,2]\n");
        assert_eq!(wire.receive::<Vec<u8>>().unwrap(), [1, 2]);
    }

    #[test]
    fn a_message_cut_short_by_a_death_is_not_taken() {
        let error = hearing(b"\x1efarshot 12").receive::<u32>().unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::UnexpectedEof);
    }
}
