use std::path::{Path, PathBuf};
use std::process::Command as Process;
use std::time::Duration;

use farshot_frontend::Event;
use farshot_plan::{Client, Host, Plan, Rehearsal, Role, Round, Tolerances};
use farshot_protocol::input::Button;
use farshot_protocol::time::Time;
use farshot_protocol::variables::{Assignments, Variables};
use farshot_results::{LinkFigures, Outcome};
use farshot_thin_client::FrameRecord;

use crate::control::{News, Remote, Served};
use crate::gathering::Gathering;
use crate::judge::Judge;
use crate::operator::Command;
use crate::recorder::Recorder;
use crate::{files, simulate, site, trial, variables};

fn bots(rest: &str) -> Plan {
    let seats = "[[seats]]\nclient = 'streamed'\nplayer = 'bot'\n[[seats]]\nclient = 'local'\nplayer = 'bot'";
    Plan::parse(&format!("order = 'fixed'\n{seats}\n{rest}"), Path::new("plan.toml")).unwrap()
}

fn rounds(plan: &Plan) -> Vec<Round> {
    plan.schedule(0).rounds().cloned().collect()
}

fn flags(judged: impl FnOnce(&mut Judge)) -> Vec<String> {
    let mut outcome = Outcome::default();
    judged(&mut Judge { tolerances: Tolerances::default(), fps: 60, outcome: &mut outcome });
    outcome.flags.into_iter().map(|flag| flag.kind).collect()
}

#[test]
fn an_emulator_is_blamed_only_for_what_its_link_did_not_ask() {
    let judged = |link: LinkFigures| {
        flags(|judge| {
            judge.outcome.links.push(link);
            judge.links();
        })
    };
    let stalling = LinkFigures {
        packets: 1000,
        model_delay_ms: 80.0,
        delay_ms: 81.0,
        loss_percent: 9.0,
        ..Default::default()
    };
    assert!(judged(stalling.clone()).is_empty());
    assert_eq!(judged(LinkFigures { delay_ms: 82.5, ..stalling.clone() }), ["link delay"]);
    assert_eq!(judged(LinkFigures { own_drops: 6, ..stalling }), ["link drops"]);
}

#[test]
fn a_slow_host_or_decoder_is_flagged() {
    assert!(flags(|judge| judge.frame_rate("cloud host", 54.5)).is_empty());
    assert_eq!(flags(|judge| judge.frame_rate("cloud host", 53.5)), ["frame rate"]);
    assert!(flags(|judge| judge.decoding(Some(18.0))).is_empty());
    assert_eq!(flags(|judge| judge.decoding(Some(19.0))), ["frame rate"]);
}

#[test]
fn a_seat_is_flagged_for_its_own_stalls_and_not_for_a_silent_link() {
    let at = |ms: i64| Time::from_micros(1000 * ms);
    let judged = |stopped: std::ops::Range<i64>| {
        let mut recorder = Recorder::new(at(0), Duration::from_millis(10));
        for ms in (0..8000).step_by(40).filter(|ms| !stopped.contains(ms)) {
            recorder.turn(at(ms), at(ms + 20));
        }
        flags(|judge| judge.seat(Client::Streamed, &recorder.finish(at(8000))))
    };
    assert!(judged(0..0).is_empty());
    assert_eq!(judged(2000..6000), ["seat stall"]);
    assert_eq!(judged(7000..8000), ["seat stall"]);
}

#[test]
fn what_auto_came_to_is_recorded_and_any_other_difference_is_flagged() {
    let plan = bots("[factors]\nfps = [30, 60]");
    let round = &rounds(&plan)[0];
    let assignments = variables::of_round(&plan, round).unwrap();
    let mut gathering = Gathering::new(&plan, round, &assignments, &assignments);
    let in_force = [("resolution", "960x540"), ("fps", "30"), ("sensitivity", "0.2")];
    gathering
        .served(Served { in_force: in_force.map(|(a, b)| (a.into(), b.into())).into(), ..Served::default() });
    let outcome = gathering.finish(true, round.length).unwrap();
    assert!(outcome.variables.contains(&("resolution".into(), "960x540".into())));
    assert!(outcome.variables.contains(&("sensitivity".into(), "0.2".into())));
    assert!(matches!(&outcome.flags[..], [flag] if flag.detail.starts_with("sensitivity was 0.2")));
}

#[test]
fn roles_start_again_only_for_a_variable_that_cannot_change_in_a_match() {
    for (factor, continues) in
        [("tcCs = ['5ms', '9ms']", true), ("tickRate = [30, 60]", false), ("seed = [1, 2]", false)]
    {
        let plan = bots(&format!("[factors]\n{factor}"));
        let [first, second] = [0, 1].map(|index| rounds(&plan)[index].assignments.variables());
        assert_eq!(variables::can_continue(&plan, &first, &second), continues, "{factor}");
    }
}

#[test]
fn a_role_is_not_ready_until_it_holds_every_variable() {
    let wanted = Assignments::of([("perspective", "overhead")]).unwrap().variables();
    assert_eq!(variables::first_unheard(&Variables::default(), &wanted), Some("perspective"));
    let held = Assignments::of([("perspective", "overhead"), ("resolution", "960x540")]).unwrap();
    assert_eq!(variables::first_unheard(&held.variables(), &wanted), None);
}

#[test]
fn the_trial_takes_the_most_pixels_and_then_the_longest_link() {
    let plan = bots("[factors]\nresolution = ['1280x720', '640x360']\ntcCs = ['40ms', '5ms']");
    let variables = trial::heaviest(&plan).unwrap().assignments.variables();
    assert_eq!((variables.resolution.unwrap().width, variables.tc_cs.as_str()), (1280, "40ms"));
}

#[test]
fn an_input_names_the_frame_that_was_on_screen() {
    let at = |ms: i64| Time::from_micros(1000 * ms);
    let mut recorder = Recorder::new(at(0), Duration::from_millis(10));
    for (frame, presented_ms) in [(7, Some(10.0)), (8, None), (9, Some(30.0))] {
        recorder.frame(FrameRecord { frame, presented_ms, ..FrameRecord::default() });
    }
    [5, 25, 30].into_iter().for_each(|ms| recorder.input(at(ms), &Event::Button(Button::Fire, true)));
    let frames: Vec<_> = recorder.finish(at(40)).inputs.iter().map(|input| input.frame).collect();
    assert_eq!(frames, [None, Some(7), Some(9)]);
}

#[test]
fn a_simulated_match_measures_its_links_and_repeats_exactly() {
    let rehearsal = Rehearsal { round_time: Some(Duration::from_secs(15)), ..Rehearsal::default() };
    let plan = bots("[factors]\ntcCs = ['20ms', '60ms']").rehearse(rehearsal).unwrap();
    let (rounds, mut seats) = (rounds(&plan), Vec::new());
    let twice: Vec<_> = rounds.iter().chain(&rounds).collect();
    let keep = |_, outcome: Outcome| {
        assert!(outcome.complete && outcome.flags.is_empty(), "{:?}", outcome.flags);
        seats.push(outcome.seats);
        Ok(())
    };
    simulate::in_order(&plan, &twice, || false, keep).unwrap();
    assert_eq!(seats[..2], seats[2..]);
    for ([streamed, local], round_trip) in seats.iter().zip([40.0, 120.0]) {
        assert!((streamed.tc_cs_rtt_ms.unwrap() - round_trip).abs() < 1.0, "{streamed:?}");
        assert!(streamed.shots > Some(0) && streamed.damage_dealt == local.damage_taken);
    }
}

#[test]
fn commands_are_read_as_an_operator_types_them() {
    assert_eq!("  Redo 12\r\n".parse(), Ok(Command::Redo(Some(12))));
    assert_eq!("withdraw P07".parse(), Ok(Command::Withdraw("P07".into())));
    for line in ["", "withdraw", "withdraw P01 P02", "redo last", "stop it"] {
        assert!(line.parse::<Command>().is_err(), "{line}");
    }
}

#[test]
fn a_remote_shell_takes_the_program_as_one_word() {
    let host = Host {
        ssh: Some("lab".into()),
        port: None,
        identity: None,
        config: None,
        address: "lab".into(),
        farshot: "~/my builds/$HOME's; farshot".into(),
        display: Some(":0".into()),
    };
    let words = shell_words::split(&site::remote_command(&host, Role::ThinClient)).unwrap();
    assert_eq!(
        words,
        ["env", "DISPLAY=:0", "./my builds/$HOME's; farshot", "agent", "--role", "thin_client"]
    );
}

#[test]
fn files_get_plain_names_even_where_one_path_starts_another() {
    let paths = ["/lab/5g run", "/lab/5g run.down"].map(PathBuf::from);
    let renamed = files::rename("trace \"/lab/5g run\" capacity \"/lab/5g run.down\"", &paths);
    assert_eq!(renamed, "trace \"file0-5g_run\" capacity \"file1-5g_run.down\"");
}

/// What first comes of an agent that is `script`.
#[cfg(unix)]
fn first_word_of(script: &str) -> Result<News, String> {
    let mut shell = Process::new("sh");
    shell.args(["-c", script]);
    let mut remote = Remote::spawn(shell).unwrap();
    loop {
        match remote.next().transpose() {
            Some(word) => return word,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

#[cfg(unix)]
#[test]
fn an_agent_of_another_version_is_refused_by_name() {
    let word = first_word_of(r#"read -r _; printf '\036farshot "0.0.1"\n'"#);
    assert!(matches!(&word, Ok(News::Failed(reason)) if reason.contains("It is Farshot 0.0.1")), "{word:?}");
}

#[cfg(unix)]
#[test]
fn an_agent_that_does_not_start_leaves_its_reason() {
    let reason = first_word_of("echo 'Permission denied (publickey).' >&2; exit 255").unwrap_err();
    assert!(reason.contains("255") && reason.contains("Permission denied"), "{reason}");
}
