//! Carries a plan's trace and map files to every agent.
//!
//! A link's text goes from the server to the cloud host as it is, so a file must have one name on both. Each
//! agent therefore works in a private folder, and variables name the files from there.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use data_encoding::BASE64;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedFile {
    name: String,
    base64: String,
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-_.".contains(letter)
}

fn name(index: usize, path: &Path) -> String {
    let own = path.file_name().unwrap_or_default().to_string_lossy();
    format!("file{index}-{}", own.replace(|letter| !is_plain(letter), "_"))
}

pub fn pack(paths: &[PathBuf]) -> Result<Vec<PackedFile>> {
    let pack = |(index, path): (usize, &PathBuf)| {
        let bytes = std::fs::read(path).with_context(|| format!("Cannot read {}", path.display()))?;
        Ok(PackedFile { name: name(index, path), base64: BASE64.encode(&bytes) })
    };
    paths.iter().enumerate().map(pack).collect()
}

/// `value`, with each of `paths` in it replaced by the name that agents know the file by.
pub fn rename(value: &str, paths: &[PathBuf]) -> String {
    let mut paths: Vec<_> = paths.iter().enumerate().collect();
    // One path may be the start of another.
    paths.sort_by_key(|(_, path)| std::cmp::Reverse(path.as_os_str().len()));
    paths.iter().fold(value.into(), |value, (index, path)| {
        value.replace(&*path.to_string_lossy(), &name(*index, path))
    })
}

/// Makes a private folder with `files` in it this process's working folder, unless there are none.
pub fn unpack(files: &[PackedFile]) -> Result<Option<TempDir>> {
    if files.is_empty() {
        return Ok(None);
    }
    let folder = TempDir::with_prefix("farshot-").context("Cannot make a folder for the plan's files")?;
    for PackedFile { name, base64 } in files {
        ensure!(name.chars().all(is_plain), "The runner sent a file with a path for a name");
        std::fs::write(folder.path().join(name), BASE64.decode(base64.as_bytes())?)
            .with_context(|| format!("Cannot write {name} in {}", folder.path().display()))?;
    }
    std::env::set_current_dir(folder.path())?;
    Ok(Some(folder))
}
