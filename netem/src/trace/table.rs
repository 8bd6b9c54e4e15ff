//! Reads a text file as rows of numbers under an optional header.

use std::{
    cell::Cell,
    fmt::Display,
    fs::{self, File},
    io::Read,
    path::Path,
};

use crate::{LinkError, link::refuse};

/// Holds a Mahimahi trace of 100 Mbit/s for a quarter of an hour.
pub const LARGEST_TRACE: u64 = 64 << 20;
/// Holds a thousand columns, and bounds the work on a file that is no table.
const LONGEST_LINE: usize = 32 << 10;
/// Enough lines to outnumber any title and comments.
const SAMPLE_LINES: usize = 200;
/// Keeps a line of a file that is not text from flooding the terminal.
const LONGEST_QUOTE: usize = 40;

pub(super) struct TextFile<'a> {
    path: &'a Path,
    text: String,
}

pub(super) struct Table<'a> {
    file: &'a TextFile<'a>,
    /// The column names, if the line above the numbers has any.
    pub header: Vec<String>,
    /// The number of cells in the first row of numbers.
    pub width: usize,
    delimiter: u8,
    /// Where in the text the rows of numbers begin.
    start: usize,
    /// Set once a number proves that its comma is a decimal mark.
    decimal_comma: Cell<bool>,
}

pub(super) struct Row<'a> {
    table: &'a Table<'a>,
    cells: &'a [&'a str],
    offset: usize,
}

impl<'a> TextFile<'a> {
    pub fn read(path: &'a Path) -> Result<TextFile<'a>, LinkError> {
        let name = path.display();
        let unreadable = |error| {
            LinkError(format!("Cannot read `{name}`: {error}. Check the path, and quote it if it has spaces"))
        };
        let metadata = fs::metadata(path).map_err(unreadable)?;
        // Opening a pipe could block for ever.
        if !metadata.is_file() {
            refuse!("`{name}` is not a regular file");
        }
        if metadata.len() > LARGEST_TRACE {
            refuse!(
                "`{name}` is over the limit of {} MiB. Cut it shorter, since a trace loops",
                LARGEST_TRACE >> 20
            );
        }
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_TRACE).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        let file = TextFile { path, text: encoding_rs::UTF_8.decode(&bytes).0.into_owned() };
        let mut offset = 0;
        for line in file.text.as_bytes().split(|byte| b"\r\n".contains(byte)) {
            if line.len() > LONGEST_LINE {
                return Err(
                    file.error_at(offset, format!("this line is over the limit of {LONGEST_LINE} bytes"))
                );
            }
            offset += line.len() + 1;
        }
        Ok(file)
    }

    pub fn error(&self, problem: impl Display) -> LinkError {
        LinkError(format!("{}: {problem}", self.path.display()))
    }

    fn error_at(&self, offset: usize, problem: impl Display) -> LinkError {
        // A record's offset is the end of the one before, ahead of any blank lines.
        let rest = self.text[offset..].trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - rest.len()];
        let line = 1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count();
        LinkError(format!("{}, line {line}: {problem}", self.path.display()))
    }

    /// Finds the first row of numbers. Lines of text above it are a title, the last of them the header.
    pub fn table(&self) -> Result<Table<'_>, LinkError> {
        let delimiter = self.delimiter();
        let mut header: Vec<String> = Vec::new();
        let mut header_is_comment = true;
        let mut first_row = None;
        self.scan(delimiter, 0, |offset, cells| {
            let is_comment = is_a_comment(cells[0]);
            let labelled =
                cells.len() == header.len() && cells.iter().any(|cell| cell.parse::<f64>().is_ok());
            if !is_comment && (is_a_value(cells[0]) || (labelled && !header_is_comment)) {
                first_row = Some((offset, cells.len()));
            } else if !is_comment || header_is_comment {
                (header, header_is_comment) = (column_names(cells), is_comment);
            }
            Ok(first_row.is_none())
        })?;
        let Some((start, width)) = first_row else {
            return Err(self.error_at(0, "there are no rows of numbers from here to the end"));
        };
        let is_prose = match header.as_slice() {
            [only] => only.contains(' '),
            // Split at spaces, extra words would put names over the wrong columns, unless each ends in a unit.
            names => delimiter == b' ' && !names.iter().all(|name| name.ends_with([')', ']'])),
        };
        if let [only] = header.as_slice()
            && let names = column_names(&only.split_whitespace().collect::<Vec<_>>())
            && names.len() == width
        {
            header = names;
        } else if header.len() != width && (header_is_comment || is_prose) {
            header.clear();
        }
        Ok(Table { file: self, header, width, delimiter, start, decimal_comma: Cell::new(false) })
    }

    /// The first of tab, semicolon and comma that most lines of numbers hold, or else a space. Tabs that are
    /// mixed with spaces between numbers count as spaces.
    fn delimiter(&self) -> u8 {
        let lines = self.text.split(['\r', '\n']).map(|line| line.trim_end());
        let sample: Vec<_> = lines
            .filter(|line| !line.starts_with('#') && line.contains(|c: char| c.is_ascii_digit()))
            .take(SAMPLE_LINES)
            .collect();
        let is_common = |delimiter: &u8| {
            2 * sample.iter().filter(|line| line.contains(char::from(*delimiter))).count() > sample.len()
        };
        let has_spaced_numbers = |cell: &str| {
            cell.split_whitespace().nth(1).is_some()
                && cell.split_whitespace().all(|word| word.parse::<f64>().is_ok())
        };
        match (*b"\t;,").into_iter().find(is_common) {
            Some(b'\t') if sample.iter().flat_map(|line| line.split('\t')).any(has_spaced_numbers) => b' ',
            delimiter => delimiter.unwrap_or(b' '),
        }
    }

    /// Gives `visit` the offset and cells of each line that has any, for as long as it returns true.
    fn scan(
        &self,
        delimiter: u8,
        start: usize,
        mut visit: impl FnMut(usize, &[&str]) -> Result<bool, LinkError>,
    ) -> Result<(), LinkError> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        let mut reader = builder.from_reader(&self.text.as_bytes()[start..]);
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record).map_err(|error| self.error(error))? {
            let offset = start + record.position().map_or(0, |position| position.byte() as usize);
            // A quote carries a record over the ends of lines, and in a comment would hide the rows there.
            let hides_rows = is_a_comment(&record[0]) && record.as_slice().contains(['\r', '\n']);
            if hides_rows || record.as_slice().len() + record.len() > 2 * LONGEST_LINE {
                return Err(self.error_at(offset, "a quote on this line is not closed"));
            }
            // Spaces and tabs also pad columns, so a run of them is one separator.
            let mut cells: Vec<_> = match delimiter {
                b' ' => {
                    record.iter().flat_map(|cell| cell.split('\t')).filter(|cell| !cell.is_empty()).collect()
                }
                _ => record.iter().map(|cell| cell.trim().trim_matches('"')).collect(),
            };
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if !cells.is_empty() && !visit(offset, &cells)? {
                break;
            }
        }
        Ok(())
    }
}

/// A number, or a broken one that must be reported and not skipped as a title.
fn is_a_value(cell: &str) -> bool {
    let is_missing = ["na", "n/a", "null"].iter().any(|marker| cell.eq_ignore_ascii_case(marker));
    let starts_with_digit = cell.trim_start_matches(['-', '+', '.']).starts_with(char::is_numeric);
    starts_with_digit || cell.parse::<f64>().is_ok() || is_missing || is_a_spreadsheet_error(cell)
}

fn is_a_comment(cell: &str) -> bool {
    cell.starts_with('#') && !is_a_spreadsheet_error(cell)
}

fn is_a_spreadsheet_error(cell: &str) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"].contains(&cell)
}

/// Drops a comment mark, and rejoins a unit that spaces split from its name, as in `delay (ms)`.
fn column_names(cells: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for cell in cells.iter().filter(|cell| **cell != "#") {
        match names.last_mut() {
            Some(name) if cell.starts_with(['(', '[']) => *name = format!("{name} {cell}"),
            _ => names.push(cell.trim_start_matches(['#', ' ']).to_owned()),
        }
    }
    names
}

impl Table<'_> {
    pub fn error_at_first_row(&self, problem: impl Display) -> LinkError {
        self.file.error_at(self.start, problem)
    }

    /// Visits at least one row.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(&Row) -> Result<(), LinkError>,
    ) -> Result<(), LinkError> {
        self.file.scan(self.delimiter, self.start, |offset, cells| {
            if !is_a_comment(cells[0]) {
                visit(&Row { table: self, cells, offset })?;
            }
            Ok(true)
        })
    }
}

impl Row<'_> {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn error(&self, problem: impl Display) -> LinkError {
        self.table.file.error_at(self.offset, problem)
    }

    pub fn number(&self, column: usize) -> Result<f64, LinkError> {
        let Some(cell) = self.cells.get(column).filter(|cell| !cell.is_empty()) else {
            return Err(self.error(format!("column {} has no value", column + 1)));
        };
        let number = match cell.split_once(',') {
            None => cell.parse::<f64>(),
            Some((whole, fraction)) => {
                let could_be_thousands = fraction.len() == 3 && whole.len() <= 3 && whole != "0";
                if could_be_thousands && !self.table.decimal_comma.get() {
                    let problem =
                        "could have a decimal comma or a thousands separator. Write it without a comma";
                    return Err(self.error(format!("`{cell}` {problem}")));
                }
                self.table.decimal_comma.set(true);
                format!("{whole}.{fraction}").parse()
            }
        };
        number.ok().filter(|number| number.is_finite()).ok_or_else(|| {
            let quote: String = cell.chars().take(LONGEST_QUOTE).flat_map(char::escape_debug).collect();
            self.error(format!("`{quote}` is not a number"))
        })
    }
}
