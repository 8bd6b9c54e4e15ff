//! CSV files of records, written on threads of their own so that a slow disk delays no tick or frame.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

#[derive(clap::Args)]
pub struct ShotLogFlag {
    /// Write a record of every shot to this new CSV file
    #[arg(long, value_name = "FILE")]
    pub shot_log: Option<PathBuf>,
}

/// The logs that a match's server keeps.
#[derive(clap::Args)]
pub struct MatchLogFlags {
    #[command(flatten)]
    pub shots: ShotLogFlag,
    /// Write the rampage's actions to this new CSV file, in the jitter study's columns. Each further player
    /// gets a file beside it
    #[arg(long, value_name = "FILE")]
    pub action_log: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct FrameLogFlag {
    /// Write a record of every streamed frame to this new CSV file
    #[arg(long, value_name = "FILE")]
    pub frame_log: Option<PathBuf>,
}

/// Without a file, it discards its records.
pub struct Log<T> {
    records: Option<Sender<T>>,
    writer: Option<JoinHandle<Result<()>>>,
}

impl<T: Serialize + Send + 'static> Log<T> {
    /// Never overwrites: the file may be an earlier run's only copy.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.map(Path::to_owned) else { return Ok(Self { records: None, writer: None }) };
        let file = File::create_new(&path).with_context(|| {
            format!("Cannot create {}. Name a new file in a folder that you can write to", path.display())
        })?;
        let (records, queue) = mpsc::channel();
        let writer = std::thread::spawn(move || {
            let mut csv = csv::Writer::from_writer(file);
            let mut written = 0;
            let outcome = queue.iter().try_for_each(|record: T| {
                written += 1;
                csv.serialize(record).and_then(|()| Ok(csv.flush()?))
            });
            // An empty file would only stand in the way of the next try.
            if written == 0 {
                std::fs::remove_file(&path).ok();
            }
            let outcome = outcome
                .with_context(|| format!("Cannot write {}, so it lacks the later records", path.display()));
            outcome.inspect_err(|error| eprintln!("warning: {error:#}"))
        });
        Ok(Self { records: Some(records), writer: Some(writer) })
    }

    /// Takes records from any thread. Drop it before the log.
    pub fn sink(&self) -> impl FnMut(T) + Send + use<T> {
        let records = self.records.clone();
        move |record| drop(records.as_ref().map(|records| records.send(record)))
    }
}

impl<T> Log<T> {
    pub fn finish(mut self) -> Result<()> {
        self.close()
    }

    fn close(&mut self) -> Result<()> {
        self.records = None;
        self.writer
            .take()
            .map_or(Ok(()), |writer| writer.join().unwrap_or_else(|_| Err(anyhow!("A log's writer crashed"))))
    }
}

impl<T> Drop for Log<T> {
    fn drop(&mut self) {
        self.close().ok();
    }
}
