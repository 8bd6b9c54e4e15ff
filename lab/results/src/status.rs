//! Who has done what.

use std::path::Path;

use crate::error::Result;
use crate::store::read;

const HEADINGS: [&str; 8] =
    ["row", "who", "status", "rounds", "set aside", "answers", "last round (UTC)", "group"];
const SESSIONS: &str = "
    SELECT order_row || '',
        ifnull((SELECT group_concat(participant, ', ' ORDER BY member) FROM participants p WHERE p.session = s.session), '-'),
        status || iif(replaces NOTNULL, ', a replacement', ''),
        (SELECT count(*) FROM attempts a WHERE a.session = s.session AND a.status = 'valid' AND NOT practice)
            || ' of ' || planned_rounds,
        (SELECT count(*) FROM attempts a WHERE a.session = s.session AND a.status NOT IN ('valid', 'playing')) || '',
        (SELECT count(*) FROM participants p JOIN answers USING (participant) WHERE p.session = s.session AND item = 1) || '',
        ifnull((SELECT strftime('%Y-%m-%d %H:%M', max(a.started_at)) FROM attempts a WHERE a.session = s.session), '-'),
        ifnull(group_label, '')
    FROM sessions s ORDER BY order_row, session";

/// A line for each session in a folder, then the reasons that attempts were set aside.
pub fn status(folder: &Path) -> Result<String> {
    let database = read(folder)?;
    let title =
        "SELECT name || iif(simulated, ', simulated', '') || ifnull(', a rehearsal with ' || rehearsal, '')
                     || ': ' || (SELECT count(*) FROM sessions WHERE status = 'finished') || ' of '
                     || (SELECT count(*) FROM sessions) || ' sessions finished' FROM experiment";
    let mut lines: Vec<String> = vec![database.query_row(title, [], |row| row.get(0))?];

    let mut rows = vec![HEADINGS.map(String::from).to_vec()];
    let cells = |row: &rusqlite::Row| (0..HEADINGS.len()).map(|column| row.get(column)).collect();
    for row in database.prepare(SESSIONS)?.query_map([], cells)? {
        rows.push(row?);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..HEADINGS.len()).map(width).collect();
    for row in &rows {
        let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}  ")).collect();
        lines.push(line.trim_end().into());
    }

    let reasons =
        "SELECT 'Set aside for ' || flag || ': ' || count(DISTINCT attempt) FROM flags GROUP BY flag";
    for reason in database.prepare(reasons)?.query_map([], |row| row.get(0))? {
        lines.push(reason?);
    }
    Ok(lines.join("\n"))
}
