//! Plays a match of real processes for a long time while links and modes change and roles are stopped, killed
//! and started again. It fails on a hang, on growing memory, and unless each click is exactly one shot.
//!
//! `soak FOLDER [MINUTES] [SEED]` needs Linux and a built `farshot`, and leaves its logs in the new FOLDER.

mod player;
mod process;
mod tally;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use farshot_protocol::messages::{Reply, Request};
use farshot_protocol::wire;
use farshot_transport::JoinLink;
use farshot_transport::quic::Connection;
use nix::sys::signal::Signal;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use self::process::{PATIENCE, Process};
use self::tally::{Client, Tally, tally};

/// On the range no click is lost to a reload. The small picture spares the processor.
const SERVER: &str = "server --listen 0 --mode range --rounds manual --round-time 86400s --shot-log shots.csv \
    --resolution 320x180 --fps 30";
/// No two of these together, even with a stop, hold a click for the 2 s after which it is given up.
const LINKS: &[&str] = &[
    "none",
    "50ms",
    "delay 40ms 10ms loss 2%",
    "delay 30ms duplicate 5% corrupt 1% reorder 10%",
    "delay 20ms outage 400ms every 7s",
    "wifi",
    "lte",
    "jitter-high",
];
const CHANGES: &[(&str, &[&str])] = &[
    ("tcCs", LINKS),
    ("csGs", LINKS),
    ("tcGs", LINKS),
    ("lcGs", LINKS),
    ("cloudRtt", &["off", "basic", "direct", "combined", "frame"]),
    ("playout", &["none", "fill-play", "fixed", "elastic", "queue-monitor", "adaptive"]),
    ("lateWarp", &["on", "off"]),
    ("perspective", &["first-person", "third-person"]),
];
const STEP: Duration = Duration::from_secs(2);
const STEPS_PER_UPSET: usize = 5;
const STOP: Duration = Duration::from_millis(700);
/// Memory is given for this many equal parts of the run. The first is the warm-up.
const PARTS: usize = 6;
/// From the second part to the last, for an allocator that has yet to meet its busiest moment.
const MOST_GROWTH: f64 = 1.1;

/// A player's name, whether they are streamed, and the seconds that they walk to the right of the spawn.
/// The first two stay throughout, and the others are killed.
const PLAYERS: [(&str, bool, f32); 4] =
    [("steady-far", true, -2.0), ("steady-near", false, 2.0), ("far", true, -1.0), ("near", false, 1.0)];

struct Player {
    host: Option<Process>,
    client: Process,
}

struct Soak {
    folder: PathBuf,
    server: Process,
    clients: Vec<Client>,
}

impl Soak {
    fn ask(&mut self, request: &Request) -> Result<String> {
        let link: JoinLink = self.server.word("farshot://operator@")?.parse()?;
        let (_, reply) = Connection::open(&link, &wire::encode(request), drop)?;
        wire::decode::<Reply>(&reply)?.map_err(|reason| anyhow!(reason))
    }

    fn join(&mut self, (name, streamed, walk): (&'static str, bool, f32)) -> Result<Player> {
        let (host, link) = if streamed {
            let arguments =
                ["stream", &self.server.word("farshot://stream@")?, "--listen", "0", "--name", name];
            let mut host =
                Process::start(&self.folder, &format!("{name} cloud host"), &farshot()?, &arguments)?;
            let link = host.word("farshot://client@")?;
            (Some(host), link)
        } else {
            (None, self.server.word("farshot://game@")?)
        };
        let client = self.start_client(name, &link, walk)?;
        let first_row = std::fs::read_to_string(self.folder.join("shots.csv"))?.lines().skip(1).count();
        self.clients.push(Client { player: name, first_row, seat: 1, output: client.output.clone() });
        Ok(Player { host, client })
    }

    fn start_client(&self, name: &str, link: &str, walk: f32) -> Result<Process> {
        let (program, arguments) = (std::env::current_exe()?, ["--play", link, name, &walk.to_string()]);
        let mut client = Process::start(&self.folder, &format!("{name} client"), &program, &arguments)?;
        client.word(player::READY)?;
        Ok(client)
    }

    fn replace_thin_client(&mut self, name: &str, player: &mut Player) -> Result<()> {
        player.client.kill();
        let link = player.host.as_mut().context("A local player")?.word("farshot://client@")?;
        player.client = self.start_client(name, &link, 0.0)?;
        let last = self.clients.iter().rfind(|client| client.player == name).context("A new player")?;
        self.clients.push(Client { seat: last.seat + 1, output: player.client.output.clone(), ..*last });
        Ok(())
    }

    /// Returns what it did.
    fn upset(&mut self, players: &mut [Player], random: &mut Pcg32) -> Result<&'static str> {
        let stop = |process: &Process| {
            process.signal(Signal::SIGSTOP)?;
            std::thread::sleep(STOP);
            process.signal(Signal::SIGCONT)
        };
        let mut rejoin = |index: usize, soak: &mut Self| {
            players[index].client.kill();
            players[index].host = None;
            soak.join(PLAYERS[index]).map(|player| players[index] = player)
        };
        match random.random_range(0..7) {
            0 => rejoin(2, self).map(|()| "cloud host killed"),
            1 => rejoin(3, self).map(|()| "local client killed"),
            2 => self.replace_thin_client(PLAYERS[2].0, &mut players[2]).map(|()| "thin client killed"),
            3 => stop(&self.server).map(|()| "server stopped"),
            4 => players[0].host.iter().try_for_each(stop).map(|()| "cloud host stopped"),
            5 => stop(&players[0].client).map(|()| "thin client stopped"),
            _ => stop(&players[1].client).map(|()| "local client stopped"),
        }
    }
}

/// Cargo puts examples in a folder beside it.
fn farshot() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("../farshot"))
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--play", link, name, walk] => player::play(&link.parse()?, name, walk.parse()?),
        [folder] => soak(folder, 30.0, 1),
        [folder, minutes] => soak(folder, minutes.parse()?, 1),
        [folder, minutes, seed] => soak(folder, minutes.parse()?, seed.parse()?),
        _ => bail!("Give FOLDER [MINUTES] [SEED]"),
    }
}

fn soak(folder: &str, minutes: f64, seed: u64) -> Result<()> {
    ensure!((1.0..=1400.0).contains(&minutes), "Give 1 to 1400 minutes");
    std::fs::create_dir(folder).with_context(|| format!("Cannot create {folder}. Name a new folder"))?;
    let folder = std::fs::canonicalize(folder)?;
    let server = Process::start(&folder, "server", &farshot()?, &Vec::from_iter(SERVER.split_whitespace()))?;
    let mut soak = Soak { folder, server, clients: Vec::new() };
    soak.ask(&Request::StartRound)?;
    let mut players = PLAYERS.into_iter().map(|player| soak.join(player)).collect::<Result<Vec<_>>>()?;

    let (mut random, start) = (Pcg32::seed_from_u64(seed), Instant::now());
    let (mut done, mut memory) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, Vec<f64>>::new());
    for step in (1..).take_while(|_| start.elapsed().as_secs_f64() < minutes * 60.0) {
        std::thread::sleep(STEP);
        let (name, values) = CHANGES.choose(&mut random).context("No changes")?;
        let value = values.choose(&mut random).context("No values")?;
        let reply = soak.ask(&Request::Set { name: (*name).into(), value: (*value).into() })?;
        eprintln!("{:.1} s: {reply}", start.elapsed().as_secs_f32());
        *done.entry("variable set").or_default() += 1;
        if step % STEPS_PER_UPSET == 0 {
            let upset = soak.upset(&mut players, &mut random)?;
            eprintln!("{:.1} s: {upset}", start.elapsed().as_secs_f32());
            *done.entry(upset).or_default() += 1;
        }
        for Player { host, client } in &mut players {
            host.iter_mut().chain([&mut *client]).try_for_each(Process::check_alive)?;
            ensure!(client.silence()? < PATIENCE, "The {} has stopped clicking", client.name);
        }
        let steady = players[..2].iter().flat_map(|player| player.host.iter().chain([&player.client]));
        for process in steady.chain([&soak.server]) {
            memory.entry(process.name.clone()).or_default().push(process.resident_megabytes()?);
        }
    }
    players.iter_mut().for_each(|player| player.client.kill());
    std::thread::sleep(STEP);
    drop(players);
    soak.server.interrupt()?;

    done.iter().for_each(|(what, count)| println!("{what}: {count}"));
    let flat = memory.iter().filter(|(name, megabytes)| report_memory(name, megabytes)).count();
    let Tally { clicks, shots, cut_off, lost, doubled } =
        tally(&soak.clients, &soak.folder.join("shots.csv"))?;
    println!("{clicks} clicks, {shots} shots, {cut_off} cut off by a kill, {lost} lost, {doubled} doubled");
    ensure!(lost + doubled == 0, "Clicks and shots differ");
    ensure!(flat == memory.len(), "Memory grew");
    Ok(())
}

/// Prints the mean of each part of the run, and returns whether it is flat.
fn report_memory(name: &str, megabytes: &[f64]) -> bool {
    let part =
        |index: usize| &megabytes[index * megabytes.len() / PARTS..(index + 1) * megabytes.len() / PARTS];
    let means: [f64; PARTS] =
        std::array::from_fn(|index| part(index).iter().sum::<f64>() / part(index).len() as f64);
    println!("{name}, resident MB: {means:.1?}");
    means[PARTS - 1] <= means[1] * MOST_GROWTH
}
