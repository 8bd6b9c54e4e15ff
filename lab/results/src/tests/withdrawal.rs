use std::fs;

use super::*;
use crate::{export, export_participant, withdraw};

const LEAVER: &str = "Leaver7391";

fn traces(folder: &Path) -> usize {
    let in_entry = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => traces(&path),
        path => {
            let bytes = [path.to_str().unwrap().as_bytes(), &fs::read(&path).unwrap()].concat();
            bytes.windows(LEAVER.len()).filter(|window| *window == LEAVER.as_bytes()).count()
        }
    };
    fs::read_dir(folder).unwrap().map(in_entry).sum()
}

#[test]
fn withdrawing_leaves_no_trace_in_any_file_and_keeps_the_opponents_data() {
    let (folder, mut results) = start(&pair());
    finish(&mut results, &[LEAVER, "Stayer"]);
    export(folder.path()).unwrap();
    export_participant(folder.path(), LEAVER).unwrap();
    fs::write(folder.path().join("csv/notes.txt"), "mine").unwrap();
    assert!(traces(folder.path()) > 0);

    results.withdraw(&LEAVER.to_lowercase()).unwrap();
    assert_eq!(traces(folder.path()), 0);
    assert!(folder.path().join("csv/notes.txt").exists());
    for (table, rows) in [("seats", 6), ("shots", 24), ("poses", 24), ("frames", 24), ("answers", 8)] {
        assert_eq!(column::<u32>(&folder, &format!("SELECT count(*) FROM {table}")), [rows], "{table}");
    }
    assert_eq!(results.session(&["C", "D"]).unwrap().schedule.row, 0);

    results.withdraw("Stayer").unwrap();
    assert_eq!(column::<u32>(&folder, "SELECT count(*) FROM attempts"), [0]);
}

#[test]
fn someone_who_played_alone_leaves_only_a_free_row() {
    let (folder, mut results) = start(&solo());
    finish(&mut results, &[LEAVER]);
    finish(&mut results, &["Stayer"]);
    drop(results);
    withdraw(folder.path(), LEAVER).unwrap();
    assert_eq!(traces(folder.path()), 0);
    assert_eq!(column::<u32>(&folder, "SELECT DISTINCT session FROM attempts"), [2]);
    assert_eq!(column::<u32>(&folder, "SELECT count(DISTINCT attempt) FROM variables"), [3]);
    assert!(crate::status(folder.path()).unwrap().contains("withdrawn"));
    assert_refused(withdraw(folder.path(), LEAVER), "No person");
}
