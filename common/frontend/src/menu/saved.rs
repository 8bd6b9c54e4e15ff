//! The menu's choices, kept between runs in a file with a `NAME VALUE` on each line.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use farshot_protocol::variables::Variable;

use super::{ROWS, Row};

/// Many times what the menu writes.
const MOST_BYTES: u64 = 4096;

pub struct Saved {
    path: PathBuf,
    pub values: BTreeMap<&'static str, String>,
    unwritten: bool,
}

impl Saved {
    pub fn load(path: PathBuf) -> Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            match File::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                file => drop(file?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?),
            }
            ensure!(bytes.len() as u64 <= MOST_BYTES, "it is longer than {MOST_BYTES} bytes");
            // A byte order mark chooses UTF-16 in its place.
            let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
            let lines = (1..).zip(text.split(['\n', '\r'])).filter(|(_, line)| !line.trim().is_empty());
            lines.map(|(number, line)| parse(line).with_context(|| format!("line {number}"))).collect()
        };
        let advice = || format!("Cannot use the menu's choices in {}. Mend or delete it", path.display());
        let values = read().with_context(advice)?;
        Ok(Self { path, values, unwritten: false })
    }

    pub fn set(&mut self, name: &'static str, value: &str) {
        self.values.insert(name, value.into());
        self.unwritten = true;
    }

    /// Does nothing unless a choice has changed.
    pub fn write(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.unwritten) {
            return Ok(());
        }
        let text: String = self.values.iter().map(|(name, value)| format!("{name} {value}\n")).collect();
        let write =
            self.path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&self.path, text));
        write.with_context(|| format!("Cannot keep the menu's choices in {}", self.path.display()))
    }
}

fn parse(line: &str) -> Result<(&'static str, String)> {
    let (name, value) = line.trim().split_once(char::is_whitespace).context("write NAME VALUE")?;
    let variable = Variable::find(name)?;
    ensure!(
        ROWS.iter().filter_map(Row::variable).any(|name| name == variable.name),
        "{name} is not in the menu"
    );
    Ok((variable.name, variable.canonical(value)?))
}
