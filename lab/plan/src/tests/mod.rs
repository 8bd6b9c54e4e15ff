mod built_in;
mod faults;
mod hosts;
mod schedules;

use std::path::Path;

use crate::{Plan, Round};

const BOT: &str = "[[seats]]\nclient = 'streamed'\nplayer = 'bot'\n";
const PERSON: &str = "[[seats]]
client = 'streamed'
player = 'person'
[variables]
cloudRtt = 'off'
lateWarp = false
playout = 'none'
fec = 'off'
rateControl = 'off'
encoder = 'x264'
resolution = '640x360'
";

fn plan(text: &str) -> Plan {
    Plan::parse(text, Path::new("study.toml")).unwrap_or_else(|error| panic!("{error}"))
}

fn fault(text: &str) -> String {
    Plan::parse(text, Path::new("study.toml")).err().unwrap_or_else(|| panic!("accepted {text}")).to_string()
}

fn rounds(plan: &Plan, row: usize) -> Vec<Round> {
    plan.schedule(row).rounds().cloned().collect()
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} in {message}");
}
