//! Ctrl-C and SIGTERM. The first asks the command to finish; a second ends the process at once.

use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::Result;

/// `timeout` and some shells signal the process and then its group, which is one request and not two.
const SAME_REQUEST: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(50);

static CAUGHT: OnceLock<Instant> = OnceLock::new();

/// Call once. The receiver gets a message at the first signal.
pub fn catch() -> Result<Receiver<()>> {
    let (sender, receiver) = mpsc::channel();
    ctrlc::set_handler(move || {
        if CAUGHT.get_or_init(Instant::now).elapsed() > SAME_REQUEST {
            // `exit` would run the graphics driver's clean-up under its running threads, which can hang.
            #[cfg(unix)]
            nix::sys::signal::raise(nix::sys::signal::SIGKILL).ok();
            std::process::abort();
        }
        sender.send(()).ok();
    })?;
    Ok(receiver)
}

pub fn caught() -> bool {
    CAUGHT.get().is_some()
}

/// Returns at a signal, or once `ended` is true.
pub fn wait(ended: impl Fn() -> bool) {
    while !caught() && !ended() {
        std::thread::sleep(POLL);
    }
}
