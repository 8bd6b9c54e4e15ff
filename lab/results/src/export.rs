//! Writes the results as tidy CSV, a row at a time.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::error::Result;
use crate::sessions::person;
use crate::sheets::{Sheet, action_log, sheets};
use crate::store::read;

const CSV: &str = "csv";
const DICTIONARY: &str = "dictionary.csv";

/// Writes the contents of one file.
type Contents<'a> = &'a dyn Fn(&mut dyn Write) -> Result<()>;

/// Writes every table to `folder/csv`, which it returns.
pub fn export(folder: &Path) -> Result<PathBuf> {
    let (database, csv) = (read(folder)?, folder.join(CSV));
    each_file(&database, None, &mut |name, contents| {
        let path = csv.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&csv))?;
        replace(&path, |file| contents(file))
    })?;
    Ok(csv)
}

/// Writes the same files with one person's rows only to `folder/ID.zip`, which it returns.
pub fn export_participant(folder: &Path, participant: &str) -> Result<PathBuf> {
    let database = read(folder)?;
    let (participant, _) = person(&database, participant)?;
    let path = zip_path(folder, &participant);
    replace(&path, |file| {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        each_file(&database, Some(&participant), &mut |name, contents| {
            zip.start_file(name, SimpleFileOptions::default())?;
            contents(&mut zip)
        })?;
        Ok(zip.finish()?.flush()?)
    })?;
    Ok(path)
}

/// Deletes what `export` and the report made from data that is about to go, and leaves any other file.
pub(crate) fn remove_copies(database: &Connection, folder: &Path, participants: &[String]) -> Result<()> {
    let mut paths = vec![folder.join("report.html")];
    paths.extend(sheets(database)?.iter().map(|sheet| folder.join(CSV).join(file_name(sheet))));
    for participant in participants {
        paths.extend([zip_path(folder, participant), folder.join(CSV).join(log_name(participant))]);
    }
    for path in paths.iter().flat_map(|path| [unfinished(path), path.clone()]) {
        match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    Ok(())
}

/// The IDs in a results file from elsewhere may be anything, and must not lead out of the folder.
fn file_stem(participant: &str) -> String {
    participant.replace(['/', '\\', ':'], "_")
}

fn zip_path(folder: &Path, participant: &str) -> PathBuf {
    folder.join(format!("{}.zip", file_stem(participant)))
}

fn log_name(participant: &str) -> String {
    format!("{}/{}.csv", action_log().name, file_stem(participant))
}

fn file_name(sheet: &Sheet) -> String {
    format!("{}.csv", sheet.name)
}

fn unfinished(path: &Path) -> PathBuf {
    path.with_added_extension("part")
}

/// A file that was cut short never takes the name of a whole one.
fn replace(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let part = unfinished(path);
    if let Err(error) = write(&mut File::create(&part)?) {
        fs::remove_file(&part)?;
        return Err(error);
    }
    Ok(fs::rename(part, path)?)
}

fn each_file(
    database: &Connection,
    participant: Option<&str>,
    file: &mut dyn FnMut(&str, Contents) -> Result<()>,
) -> Result<()> {
    let (sheets, log) = (sheets(database)?, action_log());
    for sheet in &sheets {
        file(&file_name(sheet), &|out| write_sheet(database, sheet, participant, out))?;
    }
    let mut with_actions = database.prepare(
        "SELECT DISTINCT participant FROM seats s
         WHERE (?1 ISNULL OR participant = ?1) AND EXISTS (SELECT 1 FROM actions a WHERE a.attempt = s.attempt)",
    )?;
    for player in with_actions.query_map([participant], |row| row.get::<_, String>(0))? {
        let player = player?;
        file(&log_name(&player), &|out| write_sheet(database, &log, Some(&player), out))?;
    }
    let names = sheets.iter().map(file_name).chain([log_name("ID")]);
    let described: Vec<_> = names.zip(sheets.iter().chain([&log])).collect();
    file(DICTIONARY, &|out| write_dictionary(&described, out))
}

fn write_sheet(
    database: &Connection,
    sheet: &Sheet,
    participant: Option<&str>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(sheet.headings.iter().map(|heading| &heading.name))?;
    let mut query = database.prepare(&sheet.query())?;
    let (mut rows, mut cell) = (query.query([participant])?, String::new());
    while let Some(row) = rows.next()? {
        for column in 0..sheet.headings.len() {
            cell.clear();
            spell(row.get_ref(column)?, &mut cell).map_err(io::Error::other)?;
            csv.write_field(&cell)?;
        }
        csv.write_record(None::<&[u8]>)?;
    }
    Ok(csv.flush()?)
}

fn spell(value: ValueRef, cell: &mut String) -> std::fmt::Result {
    match value {
        ValueRef::Null | ValueRef::Blob(_) => Ok(()),
        ValueRef::Integer(number) => write!(cell, "{number}"),
        // Past the sixth decimal there is only the noise of widening a 32-bit number.
        ValueRef::Real(number) => write!(cell, "{}", (number * 1e6).round() / 1e6 + 0.0),
        ValueRef::Text(text) => {
            let text = String::from_utf8_lossy(text);
            // A spreadsheet would run such text as a formula.
            let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
                && !text.parse().is_ok_and(f64::is_finite);
            write!(cell, "{}{text}", if is_formula { "'" } else { "" })
        }
    }
}

fn write_dictionary(sheets: &[(String, &Sheet)], out: &mut dyn Write) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["file", "column", "type", "description"])?;
    for (file, sheet) in sheets {
        csv.write_record([file, "", "", sheet.about])?;
        for heading in &sheet.headings {
            let kind = if heading.kind == "BOOLEAN" { "0 or 1".into() } else { heading.kind.to_lowercase() };
            csv.write_record([file, &heading.name, &kind, &heading.about])?;
        }
    }
    Ok(csv.flush()?)
}
