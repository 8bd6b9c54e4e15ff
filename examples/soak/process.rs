//! A child process whose output goes to a file, and that ends when it is dropped.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Process {
    pub name: String,
    child: Child,
    pub output: PathBuf,
}

impl Process {
    pub fn start(folder: &Path, name: &str, program: &Path, arguments: &[&str]) -> Result<Self> {
        let (file, output): (File, _) = tempfile::NamedTempFile::with_prefix_in(name, folder)?.keep()?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder).env("XDG_RUNTIME_DIR", folder);
        let child = command.stdin(Stdio::null()).stdout(file).spawn();
        let child = child.with_context(|| format!("Cannot run {}. Build it first", program.display()))?;
        Ok(Self { name: name.into(), child, output })
    }

    pub fn check_alive(&mut self) -> Result<()> {
        let status = self.child.try_wait()?;
        ensure!(status.is_none(), "The {} ended by itself: {status:?}", self.name);
        Ok(())
    }

    /// Waits for a word of output that starts with `prefix`.
    pub fn word(&mut self, prefix: &str) -> Result<String> {
        let start = Instant::now();
        loop {
            let text = fs::read_to_string(&self.output)?;
            let whole_lines = &text[..text.rfind('\n').unwrap_or(0)];
            if let Some(word) = whole_lines.split_whitespace().find(|word| word.starts_with(prefix)) {
                return Ok(word.into());
            }
            self.check_alive()?;
            ensure!(start.elapsed() < PATIENCE, "The {} never printed {prefix}", self.name);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The time since its last output.
    pub fn silence(&self) -> Result<Duration> {
        Ok(fs::metadata(&self.output)?.modified()?.elapsed().unwrap_or_default())
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("No VmRSS")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024e-6)
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill(Pid::from_raw(self.child.id() as i32), signal)?)
    }

    /// Ctrl-C, which must end it successfully.
    pub fn interrupt(mut self) -> Result<()> {
        self.signal(Signal::SIGINT)?;
        let status = self.child.wait()?;
        ensure!(status.success(), "The {} failed: {status}", self.name);
        Ok(())
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
