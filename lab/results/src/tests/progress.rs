use super::*;
use crate::status;

#[test]
fn a_new_session_has_its_whole_schedule_to_do() {
    for (name, people) in [("jitter-study", &["P1"][..]), ("thesis", &["P1", "P2"])] {
        let (_folder, mut results) = start(&Plan::load(name.as_ref()).unwrap());
        let session = results.session(people).unwrap();
        assert_eq!(results.remaining(&session).unwrap(), session.schedule.steps);
    }
}

#[test]
fn a_run_that_dies_after_any_step_resumes_at_the_next() {
    for done in 0..8 {
        let (folder, mut results) = start(&solo());
        let session = results.session(&["P1"]).unwrap();
        let first = steps(&mut results, &session, done);
        drop(results);
        let rest = finish(&mut open(&folder, &solo()), &["p1"]);
        assert_eq!(format!("{first} {rest}").trim(), "consent 1 quality 2 quality 3 quality comment");
        assert_eq!(column::<String>(&folder, "SELECT status FROM sessions"), ["finished"]);
    }
}

#[test]
fn files_copied_in_the_middle_of_a_round_lack_only_that_round() {
    let (folder, mut results) = start(&solo());
    let session = results.session(&["P1"]).unwrap();
    steps(&mut results, &session, 3);
    results.begin(&session, &next_round(&results, &session)).unwrap();

    let copy = tempfile::tempdir().unwrap();
    std::fs::copy(folder.path().join(crate::FILE_NAME), copy.path().join(crate::FILE_NAME)).unwrap();
    assert_eq!(finish(&mut open(&copy, &solo()), &["P1"]), "2 quality 3 quality comment");
    assert_eq!(
        column::<String>(&copy, "SELECT status FROM attempts"),
        ["valid", "interrupted", "valid", "valid"]
    );
}

#[test]
fn a_flagged_round_is_kept_rated_and_played_again_until_its_attempts_run_out() {
    let (folder, mut results) = start(&solo());
    let session = results.session(&["P1"]).unwrap();
    steps(&mut results, &session, 1);
    step_with(&mut results, &session, |outcome| outcome.flag("frame rate", "31 of 60 fps"));
    assert_eq!(steps(&mut results, &session, 5), "quality 2 quality 3 quality");
    assert_eq!(step_with(&mut results, &session, |outcome| outcome.complete = false).unwrap(), "1");
    assert_eq!(steps(&mut results, &session, 9), "comment");
    assert_eq!(column::<String>(&folder, "SELECT flag FROM flags"), ["frame rate", "cut short"]);
    assert_eq!(column::<u32>(&folder, "SELECT count(*) FROM shots"), [16]);
    let status = status(folder.path()).unwrap();
    for part in [
        "0 of 1 sessions finished",
        "P1   incomplete  2 of 3  2",
        "for frame rate: 1",
        "Given up in row 1: round 1",
    ] {
        assert!(status.contains(part), "{status}");
    }

    assert_eq!(results.redo(&session, Some(1)).unwrap(), 1);
    assert_eq!(steps(&mut results, &session, 9), "1 quality");
}

#[test]
fn a_redone_round_comes_next_and_both_attempts_stay() {
    let (folder, mut results) = start(&solo());
    let session = results.session(&["P1"]).unwrap();
    assert_refused(results.redo(&session, None), "not been played");
    steps(&mut results, &session, 4);
    assert_eq!(results.redo(&session, None).unwrap(), 2);
    assert_eq!(steps(&mut results, &session, 2), "2 quality");
    let attempts = column::<String>(&folder, "SELECT round || ' ' || try || ' ' || status FROM attempts");
    assert_eq!(attempts, ["1 1 valid", "2 1 redone", "2 2 valid"]);
}

#[test]
fn an_attempt_is_never_overwritten() {
    let (_folder, mut results) = start(&solo());
    let session = results.session(&["P1"]).unwrap();
    let round = next_round(&results, &session);
    let attempt = results.begin(&session, &round).unwrap();
    results.commit(&session, attempt, &outcome(&session, &round)).unwrap();
    assert_refused(results.commit(&session, attempt, &Outcome::default()), "not in play");
}

#[test]
fn a_replacement_inherits_a_dropouts_row() {
    let (folder, mut results) = start(&solo());
    let rows = ["A", "B", "C"].map(|id| results.session(&[id]).unwrap().schedule.row);
    results.drop_out("b").unwrap();
    assert_eq!(
        (rows, ["D", "E"].map(|id| results.session(&[id]).unwrap().schedule.row)),
        ([0, 1, 2], [1, 3])
    );
    assert_eq!(column::<i64>(&folder, "SELECT replaces FROM sessions WHERE replaces NOTNULL"), [2]);
    assert_refused(results.session(&["B"]), "dropped");
}

#[test]
fn a_pair_stays_together_and_their_seats_are_recorded() {
    let (folder, mut results) = start(&pair());
    finish(&mut results, &["A", "B"]);
    let query = "SELECT participant || opponent FROM seats WHERE client = 'streamed' ORDER BY attempt";
    assert_eq!(column::<String>(&folder, query), ["AB", "AB", "AB", "BA", "BA", "BA"]);
    assert_eq!(results.session(&["B", "A"]).unwrap().members, ["A", "B"]);
    assert_refused(results.session(&["C", "A"]), "`A` has played with someone else");
    assert_refused(results.session(&["C", "c"]), "both seats");
    assert_refused(results.session(&["C"]), "Two people");
    for id in ["", "-v", "../up", "a b", "=1", "Bot-1-1"] {
        assert_refused(results.session(&["C", id]), "P01");
    }
}

#[test]
fn nobody_plays_before_they_consent() {
    let (folder, mut results) = start(&solo());
    let (session, consent) = (results.session(&["P1"]).unwrap(), &solo().questions[0]);
    results.answer(&session, 0, consent, &Answer::YesNo(false)).unwrap();
    assert_refused(results.answer(&session, 0, consent, &Answer::Read), "not an answer");
    assert_eq!(results.remaining(&session).unwrap(), session.schedule.steps);
    assert_eq!(column::<u32>(&folder, "SELECT count(*) FROM answers"), [0]);
}

#[test]
fn bots_play_every_session_and_answer_nothing() {
    let duel = plan("sessions = 2\n[duel]\nshooter = 'flick'");
    let (folder, mut results) = start(&duel);
    let sessions = results.bot_sessions().unwrap();
    assert_eq!(steps(&mut results, &sessions[1], 9), "1");
    assert_refused(
        results.answer(&sessions[0], 0, &solo().questions[0], &Answer::YesNo(true)),
        "Only people",
    );
    drop(results);
    let mut results = open(&folder, &duel);
    let sessions = results.bot_sessions().unwrap();
    assert_eq!(
        sessions.iter().map(|session| results.remaining(session).unwrap().len()).collect::<Vec<_>>(),
        [1, 0]
    );
    assert_eq!(column::<String>(&folder, "SELECT participant FROM seats WHERE bot"), ["bot-2-1"]);
    assert_eq!(
        column::<String>(&folder, "SELECT value FROM variables WHERE variable = 'shooter'"),
        ["flick"]
    );
}

#[test]
fn a_start_that_came_to_nothing_holds_neither_a_row_nor_the_folder() {
    let (folder, mut results) = start(&pair());
    results.session(&["A", "B"]).unwrap();
    drop(results);
    let mut results = open(&folder, &solo());
    let session = results.session(&["P1"]).unwrap();
    steps(&mut results, &session, 1);
    results.session(&["Typo"]).unwrap();
    drop(results);
    assert_refused(Results::open(folder.path(), &pair(), Timing::Real, "test"), "other values");
    let mut results = open(&folder, &solo());
    assert_refused(results.check_known("Typo"), "No person");
    assert_eq!(["P2", "P1"].map(|id| results.session(&[id]).unwrap().schedule.row), [1, 0]);
}
