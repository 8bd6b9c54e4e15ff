//! The tables and columns of the schema, with the comments that describe them.

use std::sync::LazyLock;

use crate::store::SCHEMA;

pub(crate) struct Column {
    pub name: &'static str,
    /// INTEGER, REAL, TEXT or BOOLEAN.
    pub kind: &'static str,
    pub about: &'static str,
}

pub(crate) struct Description {
    pub name: &'static str,
    pub about: &'static str,
    pub columns: Vec<Column>,
}

pub(crate) static TABLES: LazyLock<Vec<Description>> =
    LazyLock::new(|| SCHEMA.split("\n\n").filter_map(describe).collect());

pub(crate) fn table(name: &str) -> &'static Description {
    TABLES.iter().find(|table| table.name == name).expect("a table of the schema")
}

fn describe(paragraph: &'static str) -> Option<Description> {
    let mut lines = paragraph.lines();
    let about = lines.next()?.strip_prefix("-- ")?;
    let name = lines.next()?.strip_prefix("CREATE TABLE ")?.strip_suffix(" (")?;
    let column = |line: &'static str| {
        let (definition, about) = line.split_once(" -- ")?;
        let mut words = definition.trim_end_matches(',').split_whitespace();
        Some(Column { name: words.next()?, kind: words.next()?, about })
    };
    Some(Description { name, about, columns: lines.filter_map(column).collect() })
}
