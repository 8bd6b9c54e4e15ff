//! From the bytes of a map file to a map or rooms, or to the line that is wrong.

use std::collections::BTreeMap;
use std::ops::Range;

use farshot_protocol::variables::nearest;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::entries::{MapEntry, RoomsEntry};
use super::{Map, Rooms};

/// A map travels to each game in the server's welcome, which holds 64 KiB with the variables.
pub const MOST_BYTES: usize = 56 << 10;
/// serde's words for a value of the wrong type, and a map maker's.
const PLAIN_WORDS: [(&str, &str); 9] = [
    (
        "invalid type: map, expected a sequence",
        "this must be a list. A room begins with [[rooms]], in double brackets",
    ),
    ("invalid type: map", "found a table"),
    ("invalid type: sequence", "found a list"),
    ("invalid type: ", "found "),
    ("a sequence", "a list in [ ]"),
    ("floating point", "number"),
    ("f32", "a number"),
    ("missing field", "this entry lacks"),
    ("invalid length", "found a list of"),
];

/// A file of either kind: one with a `rooms` key holds rooms.
#[derive(Clone, Debug)]
pub enum MapFile {
    Map(Map),
    Rooms(Rooms),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}, line {line}: {problem}")]
pub struct MapError {
    pub file: String,
    pub line: usize,
    pub problem: String,
}

/// What is wrong at a byte of the text.
pub(super) struct Fault {
    at: usize,
    problem: String,
}

impl Fault {
    pub fn new(span: Range<usize>, problem: String) -> Self {
        Self { at: span.start, problem }
    }
}

pub(super) fn require(
    holds: bool,
    span: Range<usize>,
    problem: impl FnOnce() -> String,
) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::new(span, problem())) }
}

impl MapFile {
    /// `contents` is text or the file's bytes, in UTF-8 or UTF-16. `file_name` only goes into errors.
    pub fn parse(file_name: &str, contents: impl AsRef<[u8]>) -> Result<Self, MapError> {
        read(file_name, contents.as_ref(), |text| {
            let keys: BTreeMap<String, IgnoredAny> = from_toml(text)?;
            require(!keys.is_empty(), 0..0, || {
                "the file is empty. A map has `half_size`, `spawns` and `blocks`, and a rampage has [[rooms]]"
                    .into()
            })?;
            if keys.contains_key("rooms") || keys.contains_key("room") {
                from_toml::<RoomsEntry>(text)?.check().map(Self::Rooms)
            } else {
                from_toml::<MapEntry>(text)?.check().map(Self::Map)
            }
        })
    }
}

impl Map {
    /// As [`MapFile::parse`], for a file that must be a map.
    pub fn parse(file_name: &str, contents: impl AsRef<[u8]>) -> Result<Self, MapError> {
        match MapFile::parse(file_name, contents)? {
            MapFile::Map(map) => Ok(map),
            MapFile::Rooms(_) => {
                Err(whole(file_name, "this file holds rampage's rooms, and deathmatch needs a map"))
            }
        }
    }
}

impl Rooms {
    /// As [`MapFile::parse`], for a file that must hold rooms.
    pub fn parse(file_name: &str, contents: impl AsRef<[u8]>) -> Result<Self, MapError> {
        match MapFile::parse(file_name, contents)? {
            MapFile::Rooms(rooms) => Ok(rooms),
            MapFile::Map(_) => {
                Err(whole(file_name, "this file is a deathmatch map, and rampage needs [[rooms]]"))
            }
        }
    }
}

fn whole(file_name: &str, problem: impl Into<String>) -> MapError {
    MapError { file: file_name.into(), line: 1, problem: problem.into() }
}

fn read<T>(
    file_name: &str,
    bytes: &[u8],
    parse: impl FnOnce(&str) -> Result<T, Fault>,
) -> Result<T, MapError> {
    if bytes.len() > MOST_BYTES {
        return Err(whole(file_name, format!("the file is larger than {} KiB", MOST_BYTES >> 10)));
    }
    // Text that is pasted from a page may bring no-break spaces, which look like any other.
    let text = encoding_rs::UTF_8.decode(bytes).0.replace('\u{a0}', " ");
    parse(&text).map_err(|Fault { at, problem }| {
        let line = 1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count();
        MapError { line, ..whole(file_name, problem) }
    })
}

fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    toml::from_str(text).map_err(|error| Fault {
        at: error.span().map_or(0, |span| span.start),
        problem: misspelling(error.message()).unwrap_or_else(|| in_plain_words(error.message())),
    })
}

fn in_plain_words(message: &str) -> String {
    PLAIN_WORDS.iter().fold(message.into(), |message, (theirs, ours)| message.replace(theirs, ours))
}

/// Rewords serde's message for an unknown key or word, which quotes it and then every name that it knows.
fn misspelling(message: &str) -> Option<String> {
    let (opening, known) = message.rsplit_once("`, expected ")?;
    let (what, typed) = opening.split_once(" `")?;
    let what = match what {
        "unknown field" => "key",
        "unknown variant" => "name",
        _ => return None,
    };
    let typed: String = typed.chars().take(64).collect();
    let known: Vec<_> = known.split('`').skip(1).step_by(2).collect();
    let nearest = nearest(&typed, known.iter().copied())?;
    Some(format!("unknown {what} `{typed}`. The nearest is `{nearest}`, among {}", known.join(", ")))
}
