//! What every end-to-end test stands on: a private folder, processes that cannot outlive it, and a display.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

pub const FARSHOT: &str = env!("CARGO_BIN_EXE_farshot");
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `check` gives a value.
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Stage {
    folder: TempDir,
    display: Option<(String, Process)>,
    processes: AtomicUsize,
    _turn: MutexGuard<'static, ()>,
}

impl Stage {
    /// Waits for its turn: two matches at once would starve each other of frames.
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Self { folder: TempDir::new().unwrap(), display: None, processes: AtomicUsize::new(0), _turn }
    }

    /// With an X server of `size`, such as `640x360`, and no window manager.
    pub fn with_display(size: &str) -> Self {
        let mut stage = Self::new();
        let mut xvfb = stage.command("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &format!("{size}x24")]);
        let xvfb = stage.spawn(xvfb);
        stage.display = Some((format!(":{}", xvfb.line("")), xvfb));
        stage
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs in the stage's folder, on its display, and finds only the stage's own matches.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.envs(
            ["XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, self.folder.path())),
        );
        command.envs(self.display.iter().map(|(name, _)| ("DISPLAY", name)));
        command
    }

    /// `words` are split at spaces, except within double quotes.
    pub fn farshot(&self, words: &str) -> Command {
        let mut command = self.command(FARSHOT);
        for (index, part) in words.split('"').enumerate() {
            command.args(if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        }
        command
    }

    pub fn spawn(&self, mut command: Command) -> Process {
        let number = self.processes.fetch_add(1, Ordering::Relaxed);
        let [stdout, stderr] = ["out", "err"].map(|stream| self.path(&format!("{number}.{stream}")));
        command
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap());
        Process {
            child: command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")),
            stdout,
            stderr,
        }
    }

    pub fn start(&self, words: &str) -> Process {
        self.spawn(self.farshot(words))
    }

    /// The output of a command that must succeed.
    pub fn run(&self, words: &str) -> String {
        self.start(words).succeed()
    }

    /// The message of a command that must fail.
    pub fn refuse(&self, words: &str) -> String {
        self.start(words).fail()
    }

    pub fn xdotool(&self, words: &str) {
        let mut xdotool = self.command("xdotool");
        xdotool.args(words.split(' '));
        self.spawn(xdotool).succeed();
    }

    /// What the display shows.
    pub fn screenshot(&self) -> Screenshot {
        let png = self.command("import").args(["-window", "root", "PNG24:-"]).output().unwrap().stdout;
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut rgb).unwrap().width as usize;
        Screenshot { width, rgb }
    }

    /// The complete rows of a CSV file that may still be growing, by column.
    pub fn csv(&self, name: &str) -> Vec<BTreeMap<String, String>> {
        let text = fs::read_to_string(self.path(name)).unwrap_or_default();
        let whole_lines = &text.as_bytes()[..text.rfind('\n').unwrap_or(0)];
        csv::Reader::from_reader(whole_lines).deserialize().map(Result::unwrap).collect()
    }
}

pub struct Screenshot {
    pub width: usize,
    pub rgb: Vec<u8>,
}

impl Screenshot {
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        *self.rgb[3 * (y * self.width + x)..].first_chunk().unwrap()
    }
}

/// Ended when dropped.
pub struct Process {
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Process {
    pub fn output(&self) -> String {
        fs::read_to_string(&self.stdout).unwrap()
    }

    pub fn errors(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    /// Waits for a whole line of output that contains `text`.
    pub fn line(&self, text: &str) -> String {
        eventually(&format!("a line with `{text}`"), || {
            let mut lines = BufReader::new(File::open(&self.stdout).unwrap());
            let next =
                || Some(String::new()).and_then(|mut line| lines.read_line(&mut line).ok().map(|_| line));
            let found = std::iter::from_fn(next)
                .take_while(|line| line.ends_with('\n'))
                .find(|line| line.contains(text));
            assert!(found.is_some() || !self.errors().contains("error: "), "{}", self.errors());
            found.map(|line| line.trim().to_owned())
        })
    }

    /// Waits for the join link for `role`.
    pub fn link(&self, role: &str) -> String {
        self.line(&format!("farshot://{role}@")).rsplit(' ').next().unwrap().to_owned()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process to end", || self.child.try_wait().unwrap())
    }

    /// Waits for a successful end, and returns the output.
    pub fn succeed(mut self) -> String {
        assert!(self.wait().success(), "{}{}", self.output(), self.errors());
        self.output()
    }

    /// Waits for a failure that is not a crash, and returns its message.
    pub fn fail(mut self) -> String {
        let status = self.wait();
        assert!(matches!(status.code(), Some(1 | 2)), "{status}: {}{}", self.output(), self.errors());
        self.errors()
    }

    /// Ctrl-C, which must end it successfully. Returns the output.
    pub fn interrupt(self) -> String {
        self.signal(Signal::SIGINT);
        self.succeed()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.has_ended() {
            self.signal(Signal::SIGCONT);
            self.signal(Signal::SIGTERM);
            let start = Instant::now();
            while !self.has_ended() && start.elapsed() < Duration::from_secs(5) {
                std::thread::sleep(Duration::from_millis(10));
            }
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}
