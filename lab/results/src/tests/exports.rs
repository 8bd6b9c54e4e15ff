use std::collections::BTreeSet;
use std::fs;
use std::io::Read;

use super::*;
use crate::{export, export_participant};

fn cells(text: &str, name: &str) -> Vec<String> {
    let mut csv = csv::Reader::from_reader(text.as_bytes());
    let index = csv.headers().unwrap().iter().position(|heading| heading == name).expect(name);
    csv.records().map(|record| record.unwrap()[index].to_owned()).collect()
}

fn exported(folder: &TempDir, file: &str) -> String {
    fs::read_to_string(export(folder.path()).unwrap().join(file)).unwrap()
}

#[test]
fn answers_and_shots_come_out_with_their_participant_and_condition() {
    let (folder, mut results) = start(&solo());
    finish(&mut results, &["P1"]);
    let answers = exported(&folder, "answers.csv");
    assert_eq!(cells(&answers, "answer"), ["yes", "3.3", "3.3", "3.3", "'=1+1, \"said\"\n'); P1"]);
    assert_eq!(cells(&answers, "factor_cloudRtt"), ["", "off", "basic", "frame", ""]);
    let shots = exported(&folder, "shots.csv");
    assert_eq!(cells(&shots, "hit").concat(), "100010001000");
    assert_eq!(
        (cells(&shots, "participant"), cells(&shots, "bot")),
        (vec!["P1".into(); 12], vec!["0".into(); 12])
    );
    assert_eq!(cells(&exported(&folder, "poses.csv"), "x")[0], "0.1");
}

#[test]
fn the_papers_tables_have_their_columns_and_only_valid_rounds() {
    let (folder, mut results) = start(&solo());
    let session = results.session(&["P1"]).unwrap();
    steps(&mut results, &session, 1);
    step_with(&mut results, &session, |outcome| outcome.flag("link", "late"));
    steps(&mut results, &session, 4);
    let accuracy = exported(&folder, "accuracy.csv");
    assert!(accuracy.starts_with("playerName,playerId,shotCount,hitCount,missCount,accuracy,"));
    assert_eq!(accuracy.lines().skip(1).map(|line| &line[..14]).collect::<Vec<_>>(), ["P1,1,4,1,3,25,"; 2]);
    assert_eq!(
        exported(&folder, "action_log/P1.csv"),
        "seconds_since_start,round_number,camera,difficulty,textures,action\n\
         0,2,overhead,,,New Round Started\n1.5,2,overhead,,,Shot Fired\n150,2,overhead,,,Round Score: 50\n\
         150,3,overhead,,,New Round Started\n151.5,3,overhead,,,Shot Fired\n300,3,overhead,,,Round Score: 100\n"
    );
}

#[test]
fn the_dictionary_lists_each_column_of_each_file_once() {
    let (folder, _results) = start(&solo());
    let dictionary = exported(&folder, "dictionary.csv");
    let listed: Vec<_> = cells(&dictionary, "file").into_iter().zip(cells(&dictionary, "column")).collect();
    assert_eq!(listed.iter().collect::<BTreeSet<_>>().len(), listed.len());
    for entry in fs::read_dir(folder.path().join("csv")).unwrap().map(Result::unwrap) {
        let file = entry.file_name().into_string().unwrap();
        let columns = listed.iter().filter(|(name, column)| *name == file && !column.is_empty());
        let header = columns.map(|(_, column)| column.as_str()).collect::<Vec<_>>().join(",");
        assert!(
            file == "dictionary.csv"
                || fs::read_to_string(entry.path()).unwrap().lines().next() == Some(&header)
        );
    }
}

#[test]
fn a_participants_zip_holds_their_rows_only() {
    let (folder, mut results) = start(&pair());
    finish(&mut results, &["A", "B"]);
    finish(&mut results, &["C", "D"]);
    let path = export_participant(folder.path(), "b").unwrap();
    assert!(path.ends_with("B.zip"));
    let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    assert_eq!(
        zip.file_names().map(Result::unwrap).filter(|name| name.contains('/')).collect::<Vec<_>>(),
        ["action_log/B.csv"]
    );
    let mut values = |file: &str, name| {
        let mut text = String::new();
        zip.by_name(file).unwrap().read_to_string(&mut text).unwrap();
        cells(&text, name).concat()
    };
    assert_eq!(values("answers.csv", "participant"), "B".repeat(8));
    assert_eq!(values("frames.csv", "participant"), "B".repeat(24));
    assert_eq!(values("accuracy.csv", "playerName"), "B".repeat(6));
    assert_eq!(
        (values("attempts.csv", "session"), values("sessions.csv", "session")),
        ("1".repeat(6), "1".into())
    );
}
