//! The query and the columns of each CSV file.

use rusqlite::Connection;

use crate::dictionary::{self, Description, TABLES};
use crate::error::Result;

/// Tables that people analyse by condition, so each row says which it is.
const WITH_CONDITION: [&str; 4] = ["seats", "shots", "answers", "attempts"];
/// True of every row when `?1`, the participant, is NULL.
const EVERYONE: &str = "?1 ISNULL";

pub(crate) struct Heading {
    pub name: String,
    pub kind: &'static str,
    pub about: String,
    expression: String,
}

pub(crate) struct Sheet {
    pub name: &'static str,
    pub about: &'static str,
    pub headings: Vec<Heading>,
    /// What follows FROM.
    source: String,
}

impl Sheet {
    /// Takes one parameter: a participant, or NULL for everyone.
    pub fn query(&self) -> String {
        let expressions: Vec<_> = self.headings.iter().map(|heading| heading.expression.as_str()).collect();
        format!("SELECT {} FROM {}", expressions.join(", "), self.source)
    }
}

fn heading(name: &str, kind: &'static str, expression: &str, about: &str) -> Heading {
    Heading { name: name.into(), kind, about: about.into(), expression: expression.into() }
}

/// Columns of the schema, from a table that the query calls `alias`.
fn borrowed(table: &str, alias: &str, names: &[&str]) -> Vec<Heading> {
    let columns = dictionary::table(table).columns.iter().filter(|column| names.contains(&column.name));
    columns
        .map(|column| {
            heading(column.name, column.kind, &format!("{alias}.\"{}\"", column.name), column.about)
        })
        .collect()
}

/// What says, of an attempt called `a`, how it was played and whether it counts.
fn condition(factors: &[(i64, String)]) -> Vec<Heading> {
    let mut headings = borrowed("attempts", "a", &["session", "round", "condition", "practice", "status"]);
    headings.extend(borrowed("experiment", "e", &["simulated", "rehearsal"]));
    headings.extend(factors.iter().map(|(position, factor)| {
        let level = format!(
            "(SELECT level FROM levels l WHERE l.condition = a.condition
              AND l.factor = (SELECT factor FROM factors WHERE factor_position = {position}))"
        );
        heading(
            &format!("factor_{factor}"),
            "TEXT",
            &level,
            &format!("The level of the factor {factor}. Empty in practice"),
        )
    }));
    headings
}

/// A table of the schema, with who and what each row is about.
fn table_sheet(table: &'static Description, factors: &[(i64, String)]) -> Sheet {
    let names: Vec<_> = table.columns.iter().map(|column| column.name).collect();
    let has = |name| names.contains(&name);
    let mut headings = borrowed(table.name, "t", &names);
    let mut add = |more: Vec<Heading>| {
        headings.extend(more.into_iter().filter(|new| !names.contains(&new.name.as_str())))
    };
    // CROSS JOIN keeps SQLite to the order given, so rows come as they were recorded, with no sort.
    let mut source = format!("{} t", table.name);
    if has("seat") {
        source += " CROSS JOIN seats s ON s.attempt = t.attempt AND s.seat = t.seat";
        add(borrowed("seats", "s", &["client", "participant", "bot"]));
    } else if table.name == "answers" {
        source += " LEFT JOIN seats s ON s.attempt = t.attempt AND s.participant = t.participant";
        add(borrowed("seats", "s", &["client"]));
    }
    if WITH_CONDITION.contains(&table.name) {
        source += " LEFT JOIN attempts a ON a.attempt = t.attempt CROSS JOIN experiment e";
        add(condition(factors));
    }
    let theirs = match (has("participant"), has("seat"), has("attempt"), has("session")) {
        (true, ..) => "t.participant = ?1",
        (_, true, ..) => "s.participant = ?1",
        (_, _, true, _) => "t.attempt IN (SELECT attempt FROM seats WHERE participant = ?1)",
        (.., true) => "t.session IN (SELECT session FROM participants WHERE participant = ?1)",
        _ => "TRUE",
    };
    Sheet {
        name: table.name,
        about: table.about,
        headings,
        source: format!("{source} WHERE {EVERYONE} OR {theirs}"),
    }
}

fn accuracy(factors: &[(i64, String)]) -> Sheet {
    let mut headings = vec![
        heading("playerName", "TEXT", "s.participant", "The participant"),
        heading("playerId", "INTEGER", "s.seat", "Their seat"),
        heading("shotCount", "INTEGER", "s.shots", "Rounds fired"),
        heading("hitCount", "INTEGER", "s.hits", "Rounds that hit"),
        heading("missCount", "INTEGER", "s.shots - s.hits", "Rounds that missed"),
        heading("accuracy", "REAL", "s.accuracy_percent", "hitCount / shotCount x 100. Empty without a shot"),
    ];
    headings.extend(borrowed("seats", "s", &["attempt", "client", "bot"]));
    headings.extend(condition(factors));
    Sheet {
        name: "accuracy",
        about: "The accuracy table of Bostan's algorithm 10, for each valid round that is not practice",
        headings,
        source: format!(
            "seats s CROSS JOIN attempts a USING (attempt) CROSS JOIN experiment e
             WHERE a.status = 'valid' AND NOT a.practice AND s.shots NOTNULL AND ({EVERYONE} OR s.participant = ?1)"
        ),
    }
}

/// Every file that covers all participants.
pub(crate) fn sheets(database: &Connection) -> Result<Vec<Sheet>> {
    let factors: Vec<(i64, String)> = database
        .prepare("SELECT DISTINCT factor_position, factor FROM factors ORDER BY 1")?
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    Ok(TABLES.iter().map(|table| table_sheet(table, &factors)).chain([accuracy(&factors)]).collect())
}

/// One participant's log. The study's game ran all through a session, where Farshot's may start afresh for each
/// round, so the time and the score are summed here.
pub(crate) fn action_log() -> Sheet {
    let (time, action) = (
        "r.before + t.seconds_since_start - r.start",
        "iif(t.action LIKE 'Round Score%' AND r.total NOTNULL, 'Round Score: ' || r.total, t.action)",
    );
    let mut headings = vec![
        heading("seconds_since_start", "REAL", time, "Seconds of play since the session began"),
        heading(
            "round_number",
            "INTEGER",
            "r.round",
            "The round's place in the session's schedule, practice included",
        ),
    ];
    headings.extend(borrowed("actions", "t", &["camera", "difficulty", "textures"]));
    headings.push(heading(
        "action",
        "TEXT",
        action,
        "What happened. Round Score gives the sum over all rounds so far",
    ));
    Sheet {
        name: "action_log",
        about: "A folder with each participant's valid rounds, in the columns of Darcy, O'Connor and Zhang's log",
        headings,
        source: "(SELECT attempt, seat, round, total(seconds) OVER earlier - seconds AS before,
                         sum(score) OVER earlier AS total,
                         (SELECT min(seconds_since_start) FROM actions x WHERE x.attempt = a.attempt) AS start
                  FROM seats JOIN attempts a USING (attempt) WHERE participant = ?1 AND status = 'valid'
                  WINDOW earlier AS (ORDER BY attempt)) r
                 JOIN actions t USING (attempt, seat) ORDER BY attempt, t.rowid"
            .into(),
    }
}
