//! Who has done what.

use std::path::Path;

use crate::error::Result;
use crate::store::read;

const HEADINGS: [&str; 8] =
    ["row", "who", "status", "rounds", "set aside", "answers", "last round (UTC)", "group"];
/// A session that owes nothing has given up each round that has no valid attempt.
const GIVEN_UP: &str = "
    WITH given_up AS (
        SELECT session, order_row, round FROM sessions s JOIN attempts a USING (session)
        WHERE s.status = 'finished' GROUP BY session, round HAVING NOT max(a.status = 'valid'))";
const TITLE: &str = "
    SELECT name || iif(simulated, ', simulated', '') || ifnull(', a rehearsal with ' || rehearsal, '') || ': '
        || (SELECT count(*) FROM sessions WHERE status = 'finished' AND session NOT IN (SELECT session FROM given_up))
        || ' of ' || (SELECT count(*) FROM sessions) || ' sessions finished' FROM experiment";
const NOTES: [&str; 2] = [
    "SELECT 'Given up in row ' || order_row || iif(count(*) = 1, ': round ', ': rounds ')
         || group_concat(round, ', ' ORDER BY round) FROM given_up GROUP BY session ORDER BY order_row",
    "SELECT 'Set aside for ' || flag || ': ' || count(DISTINCT attempt) FROM flags GROUP BY flag",
];
const SESSIONS: &str = "
    SELECT order_row || '',
        ifnull((SELECT group_concat(participant, ', ' ORDER BY member) FROM participants p WHERE p.session = s.session), '-'),
        iif(session IN (SELECT session FROM given_up), 'incomplete', status) || iif(replaces NOTNULL, ', a replacement', ''),
        (SELECT count(*) FROM attempts a WHERE a.session = s.session AND a.status = 'valid' AND NOT practice)
            || ' of ' || planned_rounds,
        (SELECT count(*) FROM attempts a WHERE a.session = s.session AND a.status NOT IN ('valid', 'playing')) || '',
        (SELECT count(*) FROM participants p JOIN answers USING (participant) WHERE p.session = s.session AND item = 1) || '',
        ifnull((SELECT strftime('%Y-%m-%d %H:%M', max(a.started_at)) FROM attempts a WHERE a.session = s.session), '-'),
        ifnull(group_label, '')
    FROM sessions s ORDER BY order_row, session";

/// A line for each session in a folder, then the rounds given up and the reasons that attempts were set aside.
pub fn status(folder: &Path) -> Result<String> {
    let database = read(folder)?;
    let prepare = |query: &str| database.prepare(&format!("{GIVEN_UP} {query}"));
    let mut lines: Vec<String> = vec![prepare(TITLE)?.query_row([], |row| row.get(0))?];

    let mut rows = vec![HEADINGS.map(String::from).to_vec()];
    let cells = |row: &rusqlite::Row| (0..HEADINGS.len()).map(|column| row.get(column)).collect();
    for row in prepare(SESSIONS)?.query_map([], cells)? {
        rows.push(row?);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..HEADINGS.len()).map(width).collect();
    for row in &rows {
        let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}  ")).collect();
        lines.push(line.trim_end().into());
    }

    for query in NOTES {
        for note in prepare(query)?.query_map([], |row| row.get(0))? {
            lines.push(note?);
        }
    }
    Ok(lines.join("\n"))
}
