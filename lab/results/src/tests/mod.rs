mod exports;
mod files;
mod progress;
mod withdrawal;

use std::path::Path;

use farshot_plan::{Answer, Kind, Plan, Question, Round, Step};
use rusqlite::types::FromSql;
use serde_json::json;
use tempfile::TempDir;

use crate::{Outcome, Results, SeatFigures, Session, Table, Timing, read};

const SEAT: &str = "[[seats]]\nclient = 'streamed'\nplayer = 'person'\n";
const OTHER_SEAT: &str = "[[seats]]\nclient = 'local'\nplayer = 'person'\n";
const STUDY: &str = "
[tolerances]
attempts = 2
[variables]
lateWarp = 'off'
playout = 'none'
fec = 'off'
rateControl = 'off'
encoder = 'x264'
resolution = '640x360'
[factors]
cloudRtt = ['off', 'basic', 'frame']
[[questions]]
id = 'consent'
when = 'before'
kind = 'consent'
text = 'May we?'
[[questions]]
id = 'quality'
when = 'after_round'
kind = 'scale'
text = 'How was it?'
min = 1
max = 5
step = 0.1
[[questions]]
id = 'comment'
when = 'end'
kind = 'text'
text = 'Anything else?'
";

fn plan(text: &str) -> Plan {
    Plan::parse(text, Path::new("study.toml")).unwrap()
}

fn solo() -> Plan {
    plan(&format!("order = 'fixed'\n{SEAT}{STUDY}"))
}

fn pair() -> Plan {
    plan(&format!("{SEAT}{OTHER_SEAT}{STUDY}"))
}

fn open(folder: &TempDir, plan: &Plan) -> Results {
    Results::open(folder.path(), plan, Timing::Real, "test").unwrap()
}

fn start(plan: &Plan) -> (TempDir, Results) {
    let folder = tempfile::tempdir().unwrap();
    let results = open(&folder, plan);
    (folder, results)
}

fn column<T: FromSql>(folder: &TempDir, query: &str) -> Vec<T> {
    let database = read(folder.path()).unwrap();
    database.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, crate::Error>, words: &str) {
    let message = result.err().expect("a refusal").to_string();
    assert!(message.contains(words), "{message}");
}

/// A whole round in which each seat fires four shots and hits with one.
fn outcome(session: &Session, round: &Round) -> Outcome {
    let mut outcome = Outcome { complete: true, length: round.length, ..Outcome::default() };
    for (seat, &member) in round.seating.iter().enumerate() {
        let (name, target) = (&session.members[member], session.members.get(1 - member));
        outcome.seats[seat] =
            SeatFigures { shots: Some(4), hits: Some(1), score: Some(50), ..SeatFigures::default() };
        let mut record = |table, record| outcome.record(table, seat, &record).unwrap();
        for shot in 0..4 {
            let hit = shot == 0;
            record(
                Table::Shots,
                json!({"round": 1, "seat": 9, "player": name, "target": target, "hit": hit, "around_corner": hit}),
            );
            record(
                Table::Frames,
                json!({"frame": shot, "render_ms": shot, "presented_ms": (shot < 3).then_some(9)}),
            );
            record(
                Table::Poses,
                json!({"name": name, "position": [0.1_f32, 0, 3], "aim": {"yaw": 1, "pitch": 0}}),
            );
        }
        for (second, action) in [(7.0, "New Round Started"), (8.5, "Shot Fired"), (157.0, "Round Score: 50")]
        {
            record(
                Table::Actions,
                json!({"seconds_since_start": second, "camera": "overhead", "action": action}),
            );
        }
    }
    outcome
}

fn answer_to(question: &Question, who: &str) -> Answer {
    match question.kind {
        Kind::Consent => Answer::YesNo(true),
        Kind::Text => Answer::Text(format!("=1+1, \"said\"\n'); {who}")),
        _ => Answer::Number(1.1 * 3.0),
    }
}

/// Takes the next step and names it, after `change` has had its way with any round's outcome.
fn step_with(results: &mut Results, session: &Session, change: impl FnOnce(&mut Outcome)) -> Option<String> {
    match results.remaining(session).unwrap().first()? {
        Step::Ask { question, members } => {
            let answer = answer_to(question, &session.members[members[0]]);
            results.answer(session, members[0], question, &answer).unwrap();
            Some(question.id.clone())
        }
        Step::Play(round) => {
            let (attempt, mut outcome) = (results.begin(session, round).unwrap(), outcome(session, round));
            change(&mut outcome);
            results.commit(session, attempt, &outcome).unwrap();
            Some(round.number.to_string())
        }
    }
}

fn steps(results: &mut Results, session: &Session, most: usize) -> String {
    std::iter::from_fn(|| step_with(results, session, |_| {})).take(most).collect::<Vec<_>>().join(" ")
}

fn finish(results: &mut Results, people: &[&str]) -> String {
    let session = results.session(people).unwrap();
    steps(results, &session, 100)
}

fn next_round(results: &Results, session: &Session) -> Round {
    let rounds = results.remaining(session).unwrap().into_iter();
    rounds.filter_map(|step| if let Step::Play(round) = step { Some(round) } else { None }).next().unwrap()
}
