//! Ctrl-C and SIGTERM. The first asks the command to finish; a second ends the process at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::Result;

/// What a shell reports for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;
const POLL: Duration = Duration::from_millis(50);

static CAUGHT: AtomicBool = AtomicBool::new(false);

/// Call once. The receiver gets a message at the first signal.
pub fn catch() -> Result<Receiver<()>> {
    let (sender, receiver) = mpsc::channel();
    ctrlc::set_handler(move || {
        if CAUGHT.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
        sender.send(()).ok();
    })?;
    Ok(receiver)
}

pub fn caught() -> bool {
    CAUGHT.load(Ordering::Relaxed)
}

/// Returns at a signal, or once `ended` is true.
pub fn wait(ended: impl Fn() -> bool) {
    while !caught() && !ended() {
        std::thread::sleep(POLL);
    }
}
