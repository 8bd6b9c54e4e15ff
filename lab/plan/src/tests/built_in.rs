use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use farshot_protocol::variables::{CloudRtt, GameMode, PastThreshold, Perspective};

use super::{assert_says, plan, rounds};
use crate::{BUILT_IN, Client, Kind, Moment, Plan, Rehearsal, Step, built_in};

fn load(name: &str) -> Plan {
    Plan::load(Path::new(name)).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn a_built_in_plan_is_the_same_plan_once_written_out() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in BUILT_IN {
        let path = folder.path().join("mine.toml");
        std::fs::write(&path, built_in(name).unwrap()).unwrap();
        let written = Plan::load(&path).unwrap();
        assert_eq!((written.name.as_str(), written.text()), (name, text));
        assert_eq!(written.fingerprint(), load(name).fingerprint());
        assert_eq!(written.schedule(3), load(name).schedule(3));
    }
}

#[test]
fn a_misspelt_plan_gets_the_nearest_name() {
    assert_says(&Plan::load(Path::new("jitter")).unwrap_err().to_string(), &["No file", "`jitter-study`"]);
}

#[test]
fn each_of_a_thesis_pair_meets_every_condition_in_both_seats() {
    let thesis = load("thesis");
    assert_eq!(
        thesis.seats.iter().map(|seat| seat.client).collect::<Vec<_>>(),
        [Client::Streamed, Client::Local]
    );
    let rounds = rounds(&thesis, 0);
    let played: BTreeSet<_> = rounds.iter().map(|round| (round.condition.number, round.seating[0])).collect();
    assert_eq!((rounds.len(), played.len(), thesis.conditions.len()), (12, 12, 6));
    assert_eq!(rounds.windows(2).filter(|pair| pair[0].seating != pair[1].seating).count(), 1);
    assert_ne!(rounds[0].seating, super::rounds(&thesis, 1)[0].seating);
    for round in &rounds {
        let variables = round.assignments.variables();
        assert_eq!((round.length, variables.mode), (Duration::from_secs(150), GameMode::Deathmatch));
        assert_eq!((variables.past_threshold, variables.playout.as_str()), (PastThreshold::None, "none"));
        assert!(!(variables.late_warp || variables.fec || variables.rate_control || variables.overlay));
    }
    assert_eq!(thesis.questions[0].id, "experience");
    assert_eq!(thesis.questions.iter().filter(|question| question.rating).count(), 3);
}

#[test]
fn the_jitter_study_asks_practises_and_then_plays_six_networks_by_seven_settings() {
    let study = load("jitter-study");
    let steps = study.schedule(0).steps;
    assert!(matches!(&steps[0], Step::Ask { question, .. } if question.kind == Kind::Consent));
    assert!(study.questions.iter().any(|question| question.kind == Kind::Reaction { clicks: 10 }));

    let all = rounds(&study, 0);
    let (practice, rounds) = all.split_at(3);
    let cameras: Vec<_> = practice.iter().map(|round| round.assignments.variables().perspective).collect();
    assert_eq!(cameras, [Perspective::ThirdPerson, Perspective::FirstPerson, Perspective::Overhead]);
    assert!(practice.iter().all(|round| round.condition.practice && round.length.as_secs() == 20));

    let mut settings_by_link = BTreeMap::<_, BTreeSet<_>>::new();
    for round in rounds {
        let v = round.assignments.variables();
        assert_eq!((round.length.as_secs(), v.mode, v.cloud_rtt), (30, GameMode::Rampage, CloudRtt::Off));
        settings_by_link
            .entry(v.tc_cs)
            .or_default()
            .insert(format!("{} {} {}", v.perspective, v.difficulty, v.textures));
    }
    let links: Vec<_> = settings_by_link.keys().collect();
    assert_eq!(links, ["25ms", "25ms jitter-low", "75ms", "jitter-high", "jitter-low", "none"]);
    assert!(rounds.len() == 42 && settings_by_link.values().all(|settings| settings.len() == 7));

    let rated =
        |step: &&Step| matches!(step, Step::Ask { question, .. } if question.moment == Moment::AfterRound);
    assert_eq!(steps.iter().filter(rated).count(), 84);
}

#[test]
fn the_plans_for_bots_cover_every_shooter_mode_and_policy() {
    let compare = rounds(&load("compare"), 0);
    let kinds = compare.iter().map(|round| {
        (round.duel.clone().unwrap().shooter, round.assignments.variables().cloud_rtt.to_string())
    });
    assert_eq!((compare.len(), kinds.collect::<BTreeSet<_>>().len()), (100, 25));
    assert_eq!(load("buffers").factors[0].levels, farshot_playout::NAMES);
}

#[test]
fn a_rehearsal_is_short_says_so_and_is_another_plan() {
    let rehearsal = Rehearsal {
        round_time: Some(Duration::from_secs(4)),
        rounds: Some(3),
        bots: true,
        variables: vec![("RESOLUTION".into(), "320X180".into())],
    };
    let short = load("thesis").rehearse(rehearsal).unwrap();
    let steps = short.schedule(0).steps;
    assert_eq!((steps.len(), short.people(), short.sessions), (3, 0, 1));
    let rounds = rounds(&short, 0);
    assert_eq!(rounds.iter().map(|round| round.block).collect::<Vec<_>>(), [1, 1, 2]);
    assert!(rounds.iter().all(|round| round.assignments.variables().round_time.as_secs() == 4));
    assert_says(&short.preview(None), &["at most 3 rounds", "4 s", "bots in place", "resolution 320x180"]);
    assert_ne!(short.fingerprint(), load("thesis").fingerprint());
    assert_eq!(
        load("thesis").rehearse(Rehearsal::default()).unwrap().fingerprint(),
        load("thesis").fingerprint()
    );
}

#[test]
fn a_rehearsal_keeps_the_plans_rules_and_its_factors() {
    for (name, value) in
        [("resolution", "auto"), ("overlay", "on"), ("shooter", "flick"), ("cloudRtt", "off")]
    {
        let rehearsal = Rehearsal { variables: vec![(name.into(), value.into())], ..Rehearsal::default() };
        assert_says(&load("thesis").rehearse(rehearsal).unwrap_err().to_string(), &[name]);
    }
}

#[test]
fn the_manuals_plan_is_valid() {
    let manual = include_str!("../../../../docs/plans.md").replace('\r', "");
    let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(rounds(&plan(example), 0).len(), 7);
}
