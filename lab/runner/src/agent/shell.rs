//! The commands that a plan runs before and after each round.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(10);

pub fn run(
    command: &str,
    environment: Vec<(String, String)>,
    folder: &Path,
    is_unwanted: impl Fn() -> bool,
) -> Result<()> {
    let mut shell = Command::new("sh");
    // Our own input and output are the runner's wire.
    shell.args(["-c", command]).stdin(Stdio::null()).stdout(std::io::stderr());
    let mut child = shell.envs(environment).current_dir(folder).spawn().context("Cannot start sh")?;
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "The plan's command `{command}` failed ({status}).");
            return Ok(());
        }
        if start.elapsed() > PATIENCE || is_unwanted() {
            child.kill().and_then(|()| child.wait())?;
            bail!("The plan's command `{command}` did not end in {} s.", PATIENCE.as_secs());
        }
        std::thread::sleep(POLL);
    }
}
