//! A TOML file whose every value knows its line, so that each fault can be shown where it is.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use farshot_protocol::variables::fold;
use strum::VariantArray;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A hundred times the longest built-in plan.
const LARGEST_FILE: u64 = 500_000;
/// How much of a line or a name an error repeats.
const LONGEST_QUOTE: usize = 120;
const LONGEST_LINE: usize = 1000;

pub(crate) type Result<T, E = FileError> = std::result::Result<T, E>;

/// Why a plan or a hosts file was refused, with the line at fault where there is one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FileError(pub(crate) String);

#[derive(Clone, Debug)]
pub(crate) struct Document {
    path: Arc<Path>,
    pub text: Arc<str>,
}

pub(crate) enum Value {
    /// A string, or a number, boolean or date as text.
    Scalar(String),
    List(Vec<Field>),
    /// In the file's order.
    Table(Vec<Field>),
}

/// A value, with the key that it has or that its list has.
pub(crate) struct Field {
    pub key: String,
    pub value: Value,
    pub offset: usize,
    document: Document,
}

/// A table whose keys are all known.
pub(crate) struct Table<'a> {
    field: &'a Field,
    entries: &'a [Field],
}

impl Document {
    pub fn new(text: &str, path: &Path) -> Self {
        Self { path: path.into(), text: text.replace("\r\n", "\n").replace('\r', "\n").into() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let found = find_file(&path.to_string_lossy(), Path::new(".")).map_err(FileError)?;
        let bytes = read_start(&found, LARGEST_FILE + 1).map_err(FileError)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let document = Self::new(&text, path);
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(document.error(format!("The file may hold at most {} kB", LARGEST_FILE / 1000)));
        }
        match document
            .text
            .find(|letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER)
        {
            Some(offset) => Err(document.error_at(offset, "This is not UTF-8 text. Save the file as UTF-8")),
            None => Ok(document),
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn root(&self) -> Result<Field> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let advice = match self.line_at(offset).1 {
                line if line.contains(['“', '”', '‘', '’']) => ". Use straight quotes",
                line if line.contains('\u{a0}') => ". The line has a no-break space. Type a plain one",
                line if line.contains('\\') => ". Put a Windows path in single quotes, or write it with /",
                _ => "",
            };
            self.error_at(offset, format!("This is not TOML: {}{advice}", error.message()))
        })?;
        Ok(self.field("", 0, &DeValue::Table(table.into_inner())))
    }

    fn field(&self, key: &str, offset: usize, value: &DeValue) -> Field {
        let value = match value {
            DeValue::String(text) => Value::Scalar(text.to_string()),
            DeValue::Integer(number) => Value::Scalar(
                i128::from_str_radix(number.as_str(), number.radix())
                    .map_or(number.to_string(), |n| n.to_string()),
            ),
            DeValue::Float(number) => Value::Scalar(number.as_str().into()),
            DeValue::Boolean(truth) => Value::Scalar(truth.to_string()),
            DeValue::Datetime(time) => Value::Scalar(time.to_string()),
            DeValue::Array(items) => {
                let item = |item: &Spanned<DeValue>| self.field(key, item.span().start, item.get_ref());
                Value::List(items.iter().map(item).collect())
            }
            DeValue::Table(table) => {
                let entries = table
                    .iter()
                    .map(|(key, value)| self.field(key.get_ref(), key.span().start, value.get_ref()));
                let mut entries: Vec<_> = entries.collect();
                entries.sort_by_key(|entry| entry.offset);
                Value::Table(entries)
            }
        };
        Field { key: key.into(), value, offset, document: self.clone() }
    }

    fn line_at(&self, offset: usize) -> (usize, &str) {
        let before = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        (before + 1, self.text.lines().nth(before).unwrap_or_default())
    }

    pub fn error(&self, message: impl Display) -> FileError {
        FileError(format!("{}: {message}", self.path.display()))
    }

    pub fn error_at(&self, offset: usize, message: impl Display) -> FileError {
        let (number, line) = self.line_at(offset);
        FileError(format!(
            "{}, line {number}: {message}\n{number:>5} | {}",
            self.path.display(),
            excerpt(line)
        ))
    }
}

impl Field {
    pub fn error(&self, message: impl Display) -> FileError {
        self.document.error_at(self.offset, message)
    }

    fn must_be(&self, what: impl Display) -> FileError {
        self.error(format!("`{}` must be {what}", excerpt(&self.key)))
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Scalar(text) => Ok(text),
            _ => Err(self.must_be("a single value")),
        }
    }

    /// Text that is one line and not blank.
    pub fn line(&self) -> Result<String> {
        let text = self.text()?.trim();
        if text.is_empty() || text.len() > LONGEST_LINE || text.contains(char::is_control) {
            return Err(self.must_be(format!(
                "one line of 1 to {LONGEST_LINE} characters. Between double quotes, \\t and \\n are not plain text"
            )));
        }
        Ok(text.into())
    }

    pub fn whole<T: FromStr + PartialOrd + Display>(&self, range: RangeInclusive<T>) -> Result<T> {
        self.within("a whole number", range)
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64> {
        self.within("a number", range)
    }

    fn within<T: FromStr + PartialOrd + Display>(&self, what: &str, range: RangeInclusive<T>) -> Result<T> {
        let number = self.text()?.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| self.must_be(format!("{what} from {} to {}", range.start(), range.end())))
    }

    pub fn word<T: VariantArray + Display + Copy>(&self) -> Result<T> {
        let words: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let index = choose(&format!("a value for `{}`", self.key), self.text()?, &words);
        Ok(T::VARIANTS[index.map_err(|reason| self.error(reason))?])
    }

    pub fn list(&self) -> Result<&[Field]> {
        match &self.value {
            Value::List(items) if !items.is_empty() => Ok(items),
            Value::Table(_) => Err(self.must_be(format!("a list. Head each entry with [[{}]]", self.key))),
            _ => Err(self.must_be("a list of at least one item")),
        }
    }

    pub fn exact_entries(&self) -> Result<&[Field]> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.must_be("a table")),
        }
    }

    /// The entries of a table in which no key is another spelling of another.
    pub fn entries(&self) -> Result<&[Field]> {
        let entries = self.exact_entries()?;
        let mut keys = std::collections::HashSet::new();
        match entries.iter().find(|entry| !keys.insert(fold(&entry.key))) {
            Some(again) => Err(again.error(format!("`{}` is given twice", excerpt(&again.key)))),
            None => Ok(entries),
        }
    }

    /// `what` says what a key is, for the error.
    pub fn with_keys(&self, what: &str, keys: &[&str]) -> Result<Table<'_>> {
        let entries = self.entries()?;
        for entry in entries {
            choose(what, &entry.key, keys).map_err(|reason| entry.error(reason))?;
        }
        Ok(Table { field: self, entries })
    }

    /// Every key and value in order, without comments or layout.
    pub fn essence(&self) -> String {
        let inside = match &self.value {
            Value::Scalar(text) => format!("{text:?}"),
            Value::List(fields) | Value::Table(fields) => fields.iter().map(Self::essence).collect(),
        };
        format!("{:?}({inside})", self.key)
    }
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Field> {
        self.entries.iter().find(|entry| same(&entry.key, key))
    }

    pub fn need(&self, key: &str) -> Result<&'a Field> {
        self.get(key).ok_or_else(|| self.field.error(format!("This entry lacks `{key}`")))
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&'a Field) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }
}

pub(crate) fn same(one: &str, other: &str) -> bool {
    fold(one) == fold(other)
}

pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(LONGEST_QUOTE).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    farshot_protocol::variables::nearest(&excerpt(name), known)
}

/// Where `name` is among the `known`, or what to say if it is not.
pub(crate) fn choose(what: &str, name: &str, known: &[&str]) -> Result<usize, String> {
    /// More names than this would bury the nearest.
    const MOST_LISTED: usize = 8;
    known.iter().position(|known| same(known, name)).ok_or_else(|| {
        let nearest = nearest(name, known.iter().copied()).unwrap_or_default();
        let all =
            if known.len() <= MOST_LISTED { format!(", of {}", known.join(", ")) } else { String::new() };
        format!("`{}` is not {what}. The nearest is `{nearest}`{all}", excerpt(name))
    })
}

/// The absolute path of a file that is named from `folder`, with either kind of slash or from `~/`.
pub(crate) fn find_file(name: &str, folder: &Path) -> Result<PathBuf, String> {
    let name = name.replace('\\', "/");
    let in_home = name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = in_home.unwrap_or_else(|| folder.join(&name));
    let path = std::path::absolute(path).map_err(|error| format!("`{name}` is not a path: {error}"))?;
    if path.is_file() {
        return Ok(path);
    }
    if path.exists() {
        return Err(format!("{} is not a file", path.display()));
    }
    let missing = path.ancestors().take_while(|part| !part.exists()).last().unwrap_or(&path);
    let entries = missing.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
    let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let nearest =
        nearest(&missing.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(String::as_str));
    let advice = nearest.map(|name| format!(". The nearest is {}", missing.with_file_name(name).display()));
    Err(format!("There is no file {}{}", path.display(), advice.unwrap_or_default()))
}

/// Up to `most` bytes of a file.
pub(crate) fn read_start(path: &Path, most: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most).read_to_end(&mut bytes))
        .map_err(|error| format!("Cannot read {}: {error}", path.display()))?;
    Ok(bytes)
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}
