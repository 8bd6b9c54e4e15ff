//! The runner's hold on one agent.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{News, Order, Pipes, QUEUE, SILENCE, Wire, edition};

/// The longest that news waits at an agent. An order leaves at once.
const POLL: Duration = Duration::from_millis(25);
/// For an agent to end by itself once its orders stop.
const FAREWELL: Duration = Duration::from_secs(5);
/// Enough of an agent's error output to hold ssh's reason or a panic.
const LAST_LINES: usize = 4;
const LONGEST_LINE: u64 = 500;

/// Dropping it ends the agent.
pub struct Remote {
    orders: Option<SyncSender<Order>>,
    news: Receiver<News>,
    /// When the agent last spoke.
    heard: Arc<Mutex<Option<Instant>>>,
    started: Instant,
    process: Option<Process>,
}

struct Process {
    child: Child,
    last_words: Arc<Mutex<VecDeque<String>>>,
    listener: JoinHandle<()>,
}

impl Remote {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        // Ctrl-C is for the runner, which then ends its agents in good order.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let ((output, input), errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let last_words = Arc::<Mutex<VecDeque<String>>>::default();
        let kept = last_words.clone();
        let listener = thread::spawn(move || keep_last_lines(errors, &kept));
        let mut remote = Self::over(Wire::new(Pipes(output, input)));
        remote.process = Some(Process { child, last_words, listener });
        Ok(remote)
    }

    pub fn over(wire: Wire) -> Self {
        let ((orders, queue), (tell, news)) = (mpsc::sync_channel(QUEUE), mpsc::sync_channel(QUEUE));
        let heard = Arc::new(Mutex::new(None));
        let stamp = heard.clone();
        thread::spawn(move || exchange(wire, &queue, &tell, &stamp));
        Self { orders: Some(orders), news, heard, started: Instant::now(), process: None }
    }

    pub fn send(&self, order: Order) {
        self.orders.as_ref().and_then(|orders| orders.try_send(order).ok());
    }

    pub fn has_spoken(&self) -> bool {
        self.heard.lock().is_some()
    }

    /// The next piece of news, or why there will be no more.
    pub fn next(&mut self) -> Result<Option<News>, String> {
        // Logging in is given as long again.
        let heard = self.heard.lock().unwrap_or(self.started + SILENCE);
        match self.news.try_recv() {
            Ok(news) => Ok(Some(news)),
            Err(TryRecvError::Empty) if heard.elapsed() < SILENCE => Ok(None),
            Err(TryRecvError::Empty) => {
                self.process.as_mut().map(|process| process.child.kill());
                Err(format!("It has been silent for {} s.", SILENCE.as_secs()))
            }
            Err(TryRecvError::Disconnected) => {
                Err(self.process.as_mut().map_or("Its connection closed.".into(), Process::end))
            }
        }
    }

    /// Tells the agent to end, without waiting for it.
    pub fn dismiss(&mut self) {
        self.orders = None;
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.dismiss();
        self.process.as_mut().map(Process::end);
    }
}

impl Process {
    /// Says how it ended.
    fn end(&mut self) -> String {
        let start = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < FAREWELL {
            thread::sleep(POLL / 5);
        }
        self.child.kill().ok();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        // A program that it started may hold the pipe open for longer.
        let ended = Instant::now();
        while !self.listener.is_finished() && ended.elapsed() < 4 * POLL {
            thread::sleep(POLL / 5);
        }
        let words = Vec::from(self.last_words.lock().clone());
        format!("It ended ({status}). {}", words.join(" ")).trim_end().to_owned()
    }
}

fn keep_last_lines(errors: impl Read, kept: &Mutex<VecDeque<String>>) {
    let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
    while (&mut errors).take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let mut kept = kept.lock();
        kept.push_back(String::from_utf8_lossy(&line).replace(char::is_control, ""));
        if kept.len() > LAST_LINES {
            kept.pop_front();
        }
        line.clear();
    }
}

fn exchange(
    mut wire: Wire,
    orders: &Receiver<Order>,
    news: &SyncSender<News>,
    heard: &Mutex<Option<Instant>>,
) -> Option<()> {
    wire.send(&edition()).ok()?;
    let theirs: String = wire.receive().ok()?;
    if theirs != edition() {
        let reason = format!("It is Farshot {theirs}, and this is {}. Install the same on both.", edition());
        return news.send(News::Failed(reason)).ok();
    }
    loop {
        *heard.lock() = Some(Instant::now());
        let first = match orders.recv_timeout(POLL) {
            Err(RecvTimeoutError::Disconnected) => return Some(()),
            first => first.ok(),
        };
        wire.send(&first.into_iter().chain(orders.try_iter()).collect::<Vec<_>>()).ok()?;
        wire.receive::<Vec<News>>().ok()?.into_iter().try_for_each(|item| news.send(item).ok())?;
    }
}
