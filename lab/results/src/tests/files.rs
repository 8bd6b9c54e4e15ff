use std::fs;

use rusqlite::Connection;

use super::*;
use crate::dictionary::TABLES;
use crate::store::SCHEMA;
use crate::{Error, FILE_NAME, LinkFigures};

#[test]
fn a_folder_holds_one_plan_run_one_way() {
    let text = "[duel]\nshooter = 'flick'";
    let (folder, mut results) = start(&plan(text));
    let sessions = results.bot_sessions().unwrap();
    steps(&mut results, &sessions[0], 1);
    drop(results);
    let reopen = |plan: &Plan, timing| Results::open(folder.path(), plan, timing, "test");
    let short = farshot_plan::Rehearsal { rounds: Some(1), ..Default::default() };
    assert_refused(reopen(&plan(&format!("name = 'other'\n{text}")), Timing::Real), "another plan, `study`");
    assert_refused(reopen(&plan(&format!("{text}\nshots = 9")), Timing::Real), "other values");
    assert_refused(reopen(&plan(text), Timing::Simulated), "real-time results");
    assert_refused(reopen(&plan(text).rehearse(short).unwrap(), Timing::Real), "the whole plan");
    assert_refused(reopen(&solo(), Timing::Simulated), "People cannot");
    reopen(&plan(&format!("# A note\n{text}")), Timing::Real).unwrap();
    assert_eq!(column::<u32>(&folder, "SELECT count(*) FROM runs"), [2]);
}

#[test]
fn one_runner_writes_at_a_time_and_a_reader_holds_nothing_up() {
    let (folder, mut results) = start(&solo());
    assert_refused(Results::open(folder.path(), &solo(), Timing::Real, "test"), "Another farshot");
    assert_refused(crate::drop_out(folder.path(), "P1"), "Another farshot");
    let reader = read(folder.path()).unwrap();
    finish(&mut results, &["P1"]);
    assert_eq!(reader.query_row("SELECT count(*) FROM attempts", [], |row| row.get(0)), Ok(0));
    assert!(reader.execute("DELETE FROM runs", []).is_err());
}

#[test]
fn a_newer_or_foreign_file_is_refused_and_left_alone() {
    let (folder, results) = start(&solo());
    drop(results);
    let path = folder.path().join(FILE_NAME);
    let check = |words| {
        let before = fs::read(&path).unwrap();
        assert_refused(Results::open(folder.path(), &solo(), Timing::Real, "test"), words);
        assert_refused(read(folder.path()), words);
        assert!(fs::read(&path).unwrap() == before);
    };
    Connection::open(&path).unwrap().pragma_update(None, "user_version", 2).unwrap();
    check("in format 2");
    Connection::open(&path).unwrap().pragma_update(None, "application_id", 5).unwrap();
    check("not a Farshot results file");
    fs::write(&path, "participant,rating\n".repeat(20)).unwrap();
    check("not a Farshot results file");
    assert_refused(read(&folder.path().join("elsewhere")), "holds no results");
}

#[test]
fn a_full_disk_costs_only_the_round_in_play() {
    let (folder, mut results) = start(&solo());
    let session = results.session(&["P1"]).unwrap();
    steps(&mut results, &session, 3);
    let round = next_round(&results, &session);
    let (attempt, mut outcome) = (results.begin(&session, &round).unwrap(), outcome(&session, &round));
    (0..5000).for_each(|frame| outcome.record(Table::Frames, 0, &json!({"frame": frame})).unwrap());
    // SQLite raises this to the file's present size, and then fails as it does on a full disk.
    results.database.pragma_update(None, "max_page_count", 1).unwrap();
    assert!(matches!(results.commit(&session, attempt, &outcome), Err(Error::DiskFull)));
    drop(results);
    assert_eq!(column::<u32>(&folder, "SELECT count(*) FROM shots"), [4]);
    assert_eq!(finish(&mut open(&folder, &solo()), &["P1"]), "2 quality 3 quality comment");
}

#[test]
fn a_seats_summary_comes_from_its_records() {
    let (folder, mut results) = start(&solo());
    let session = results.session(&["P1"]).unwrap();
    steps(&mut results, &session, 1);
    step_with(&mut results, &session, |outcome| {
        outcome.variables.push(("bitrate".into(), "3000kbit".into()));
        outcome.links.push(LinkFigures { leg: "tc-cs".into(), delay_ms: 25.5, ..LinkFigures::default() });
    });
    let summary = "SELECT concat_ws(' ', accuracy_percent, around_corner, render_ms, encode_ms, delay_ms, asked, value)
                   FROM seats JOIN links USING (attempt) JOIN variables USING (attempt) WHERE variable = 'bitrate'";
    assert_eq!(column::<String>(&folder, summary), ["25.0 1 1.0 25.5 auto 3000kbit"]);
}

#[test]
fn a_field_that_the_schema_lacks_is_an_error() {
    assert_refused(Outcome::default().record(Table::Shots, 0, &json!({"spin": 1})), "`spin`");
    assert_refused(Outcome::default().record(Table::Shots, 0, &json!({"attempt": 1})), "`attempt`");
    assert_refused(Outcome::default().record(Table::Shots, 0, &5), "named fields");
}

#[test]
fn the_dictionary_describes_every_column_that_sqlite_finds() {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch(SCHEMA).unwrap();
    let query =
        "SELECT t.name || '.' || c.name || ' ' || c.type FROM sqlite_schema t, pragma_table_info(t.name) c
                 WHERE t.type = 'table' ORDER BY t.rowid, c.cid";
    let found: Vec<String> = database
        .prepare(query)
        .unwrap()
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect();
    let described = TABLES.iter().flat_map(|table| {
        table.columns.iter().map(|column| format!("{}.{} {}", table.name, column.name, column.kind))
    });
    assert_eq!(found, described.collect::<Vec<_>>());
}
