//! What people save: traces, plans, hosts files and maps.

use std::fs;
use std::num::NonZeroU16;

use farshot_plan::{BUILT_IN, Hosts, Plan, Rehearsal, Role};
use farshot_protocol::messages::Command;
use farshot_protocol::time::TickRate;
use farshot_world::map::{MapFile, PlacedRoom, Spawn};
use farshot_world::movement::Mover;
use farshot_world::terrain::Terrain;
use tempfile::NamedTempFile;

use super::words::carry_packets;
use super::{confined, texts};

fn saved(contents: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    file
}

/// The TOML examples of a page of the manual.
fn examples(page: &str) -> impl Iterator<Item = &str> {
    page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next())
}

/// A link that names FILE, and from the next line on, that file.
pub fn trace_seeds() -> Vec<Vec<u8>> {
    texts([
        "capacity FILE\n0\n3\n3\n16\n",
        "trace FILE\n\u{feff}A drive\r\n# notes\r\ntime_ms,\"delay (us)\"\r\n0,18000\r\n50,21500.5\r\n",
        "trace FILE column rtt unit ms time 1 time-unit s halve\nt;rtt;cell\n0;10,5;a\n1,5;20;b\n",
        "trace FILE every 20ms\n# pub_time(ms) delay (ms)\n0 10\n20\t12\n",
        "trace FILE column 1\n10\n12\n11\n",
        "delay 9ms 3ms distribution FILE\n# table\n-8192 0 8192\n100 200\n",
    ])
}

pub fn trace(input: &[u8]) -> bool {
    let (words, contents) =
        input.split_at(input.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    let file = saved(contents);
    let link = confined(words).replace("FILE", &format!("'{}'", file.path().display()));
    link.parse().inspect(carry_packets).is_ok()
}

const PLANS_PAGE: &str = include_str!("../../../docs/plans.md");

pub fn plan_seeds() -> Vec<Vec<u8>> {
    let groups = "exec = 'game'\nblank = 2\nseats = [{ client = 'streamed', player = 'bot' }]\n\
                  tolerances.link_delay = '1ms'\nbetween.tcCs = { near = '5ms', far = 'lte' }\n\
                  conditions = [{ fps = 30 }, { name = 'fast', fps = 120 }]\npractice = [{}]\n";
    texts(BUILT_IN.map(|(_, text)| text).into_iter().chain(examples(PLANS_PAGE).take(1)).chain([groups]))
}

/// Nothing in a plan that was accepted fails later, and a schedule plays each condition of its group equally.
pub fn plan(input: &[u8]) -> bool {
    let Ok(plan) = Plan::parse(&confined(input), "plan.toml".as_ref()) else { return false };
    let schedule = plan.schedule(1);
    let measured =
        plan.conditions.iter().filter(|condition| condition.group == schedule.group && !condition.practice);
    for condition in measured {
        let played = schedule.rounds().filter(|round| round.condition.number == condition.number).count();
        assert_eq!(played, plan.repeats as usize * (1 + usize::from(plan.swap_seats)));
    }
    assert!(plan.preview(Some(3)).starts_with(&plan.name));
    let rehearsal = plan.rehearse(Rehearsal { rounds: Some(1), bots: true, ..Rehearsal::default() }).unwrap();
    assert_eq!(rehearsal.schedule(0).rounds().filter(|round| !round.condition.practice).count(), 1);
    true
}

pub fn hosts_seeds() -> Vec<Vec<u8>> {
    texts(["server.address = '::1'\n[cloud_host]\nssh = 'lab@host'\nport = 2222\nfarshot = 'bin/farshot'\n\
            [thin_client]\nssh = \"10.0.0.2\"\ndisplay = ':0.0'\n"])
}

/// No machine's name can be taken for an option or a command.
pub fn hosts(input: &[u8]) -> bool {
    let Ok(hosts) = Hosts::load(saved(confined(input).as_bytes()).path()) else { return false };
    for host in [Role::Server, Role::CloudHost, Role::ThinClient, Role::LocalClient]
        .into_iter()
        .flat_map(|role| hosts.get(role))
    {
        for name in host.ssh.iter().chain(&host.display).chain([&host.address]) {
            assert!(
                !name.starts_with('-') && !name.contains([' ', ';', '$', '`', '\'', '"', '|', '&']),
                "{name}"
            );
        }
    }
    true
}

pub fn map_seeds() -> Vec<Vec<u8>> {
    let built_in =
        [include_str!("../../../assets/maps/arena.toml"), include_str!("../../../assets/maps/rooms.toml")];
    texts(examples(include_str!("../../../docs/maps.md")).chain(built_in))
}

/// A fault names a line of the file, and nobody falls through the floor at a spawn.
pub fn map(input: &[u8]) -> bool {
    match MapFile::parse("map.toml", input) {
        Err(error) => {
            assert!((1..=input.split(|&byte| byte == b'\n').count()).contains(&error.line), "{error}");
            return false;
        }
        Ok(MapFile::Map(map)) => stand(&Terrain::new(&map), &map.spawns),
        Ok(MapFile::Rooms(rooms)) => {
            for template in rooms.templates.iter().cloned() {
                let room =
                    PlacedRoom { id: 0, template, origin: Default::default(), quarter_turns: 1, open: 0 };
                stand(&Terrain::of(room.blocks()), &[room.start()]);
            }
        }
    }
    true
}

fn stand(terrain: &Terrain, spawns: &[Spawn]) {
    let rate = TickRate(NonZeroU16::new(20).unwrap());
    for spawn in spawns {
        let start = Mover::at(spawn);
        let end = (0..4).fold(start, |mover, _| mover.step(terrain, &Command::default(), rate));
        assert!(end.eye().distance(start.eye()) < 0.1, "{spawn:?} leads to {}", end.eye());
    }
}
