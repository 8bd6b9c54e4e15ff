//! The thesis's match, and the input that drives it.

use farshot_frontend::Event;
use farshot_game_server::{Event as ServerEvent, RoundSummary, ShotRecord};
use farshot_protocol::input::Button;
use farshot_protocol::messages::{Course, Scenario};
use farshot_protocol::variables::CloudRtt;
use farshot_world::scene::Scene;

use super::{assignments, seconds, take_shots};
use crate::bots::Opponent;
use crate::sim::Simulation;

struct Played {
    simulation: Simulation,
    rounds: Vec<RoundSummary>,
    shots: Vec<ShotRecord>,
    /// Pictures in which the local bot was hiding, with its rival out of its sight.
    hidden: usize,
    longest_death: f32,
}

/// A streamed bot against a local one.
fn play(variables: &str, duration: f32) -> Played {
    let mut simulation = Simulation::new(Scenario::Deathmatch, assignments(variables));
    let seats =
        [("far", true), ("near", false)].map(|(name, streamed)| simulation.join(name, streamed).unwrap());
    let map = simulation.seats[0].game.map().clone();
    let terrain = farshot_world::terrain::Terrain::new(&map);
    let mut bots = seats.map(|seat| Opponent::new(&map, seat as u64));
    let (mut hidden, mut alive_at, mut longest_death) = (0, None, 0.0_f32);
    simulation.run(seconds(duration), |seat, sight| {
        if seat == 1 {
            let covered = |actor: &farshot_world::scene::Actor| {
                farshot_world::ballistics::is_covered(&terrain, sight.scene.camera.eye, &actor.pose)
            };
            hidden += usize::from(bots[1].is_hiding() && sight.scene.actors.iter().any(covered));
            match sight.scene.hud.health {
                0 => longest_death = longest_death.max(sight.feel.now.since(alive_at.unwrap()).as_secs_f32()),
                _ => alive_at = Some(sight.feel.now),
            }
        }
        bots[seat].see(sight)
    });
    let (mut rounds, mut shots) = (Vec::new(), Vec::new());
    for event in simulation.server.take_events() {
        match event {
            ServerEvent::RoundOver(summary) => rounds.push(summary),
            ServerEvent::Shot(record) => shots.push(record),
            _ => {}
        }
    }
    Played { simulation, rounds, shots, hidden, longest_death }
}

#[test]
fn two_bots_play_a_round_whose_counts_add_up() {
    let played =
        play("tcCs=delay 40ms 5ms loss 1%; csGs=20ms; tcGs=40ms; lcGs=10ms; rollbackThreshold=1s", 154.0);
    let [round] = &played.rounds[..] else { panic!("{:?}", played.rounds) };
    let [far, near] = [0, 1].map(|seat| round.players[seat].score);
    assert!(far.kills >= 2 && near.kills >= 2, "{round}");
    assert_eq!(
        (far.kills, far.hits, near.kills, near.hits),
        (near.deaths, near.hits_received, far.deaths, far.hits_received)
    );

    for (player, score) in [("far", far), ("near", near)] {
        let own: Vec<_> = played.shots.iter().filter(|record| record.player == player).collect();
        assert_eq!(
            (own.len(), own.iter().filter(|record| record.hit).count()),
            (score.shots as usize, score.hits as usize)
        );
        let damage: u32 = own.iter().map(|record| u32::from(record.damage)).sum();
        assert_eq!(damage / 100, score.kills, "no damage crosses a respawn, and none is lost");
        let mode = if player == "far" { CloudRtt::Frame } else { CloudRtt::Off };
        assert!(own.iter().all(|record| record.mode == mode && record.time_error_ms == 0.0));
    }
    assert!((1.95..2.05).contains(&played.longest_death), "{}", played.longest_death);
    assert!(played.hidden > 300, "the bot took cover for {} pictures", played.hidden);
}

#[test]
fn a_long_rewind_hits_players_who_have_reached_cover() {
    let around_corners =
        |variables| play(variables, 600.0).shots.iter().filter(|record| record.around_corner).count();
    let (near, far) = (around_corners(""), around_corners("tcCs=80ms; csGs=40ms; tcGs=80ms"));
    assert!(far > 2 * near && far >= 5, "{near} and {far}");
}

#[test]
fn prediction_needs_no_correction_through_delay_jitter_and_loss() {
    for rates in ["fps=60", "fps=144", "fps=30; tickRate=128"] {
        let played = play(
            &format!("{rates}; csGs=delay 60ms 20ms loss 10% duplicate 5%; lcGs=delay 30ms 10ms loss 10%"),
            60.0,
        );
        assert_eq!(
            played.simulation.seats.iter().map(|seat| seat.game.corrections()).sum::<u64>(),
            0,
            "{rates}"
        );
        assert!(played.shots.len() > 100);
    }
}

/// One streamed player alone on the range.
struct Solo {
    simulation: Simulation,
    scene: Option<Scene>,
}

impl Solo {
    fn new(variables: &str) -> Self {
        let mut simulation = Simulation::new(Scenario::Duel(Course::Still), assignments(variables));
        simulation.join("solo", true).unwrap();
        let mut solo = Self { simulation, scene: None };
        solo.run(1.0, Vec::new);
        solo
    }

    fn run(&mut self, duration: f32, mut events: impl FnMut() -> Vec<Event>) {
        self.simulation.run(seconds(duration), |_, sight| {
            self.scene = Some(sight.scene.clone());
            events()
        });
    }

    fn act(&mut self, mut events: Vec<Event>, then_wait: f32) {
        self.run(then_wait, || std::mem::take(&mut events));
    }

    fn x(&self) -> f32 {
        self.scene.as_ref().unwrap().camera.eye.x
    }
}

#[test]
fn lost_packets_never_shift_the_aim_at_any_frame_rate() {
    for fps in [30, 60, 240] {
        let mut solo = Solo::new(&format!("fps={fps}; tcCsUp=delay 30ms 20ms loss 40% duplicate 20%"));
        let mut moves = std::iter::repeat_n(vec![Event::Mouse { dx: -9, dy: -2 }], 100);
        solo.run(5.0, || moves.next().unwrap_or_default());
        let aim = solo.scene.unwrap().camera.aim;
        assert!(
            (aim.yaw.to_degrees() - 45.0).abs() < 1e-3 && (aim.pitch.to_degrees() - 10.0).abs() < 1e-3,
            "{aim:?}"
        );
    }
}

#[test]
fn a_held_key_is_let_go_while_its_client_is_silent_and_taken_up_again_after() {
    let mut solo = Solo::new("");
    solo.simulation.set("tcCsUp", "outage 3s at 200ms").unwrap();
    solo.act(vec![Event::Button(Button::Right, true)], 1.2);
    let stopped = solo.x();
    solo.run(1.5, Vec::new);
    assert!((3.0..5.0).contains(&stopped) && solo.x() == stopped, "{stopped}, then {}", solo.x());
    solo.run(1.5, Vec::new);
    assert!(solo.x() > stopped + 4.0);
}

#[test]
fn a_tap_whose_packets_were_all_lost_still_jumps() {
    let mut solo = Solo::new("");
    solo.simulation.set("tcCsUp", "outage 200ms at 0ms").unwrap();
    solo.act(vec![Event::Button(Button::Jump, true), Event::Button(Button::Jump, false)], 0.55);
    assert!(solo.scene.unwrap().camera.eye.y > 2.4);
}

#[test]
fn a_new_thin_client_takes_over_the_same_player_with_no_key_down() {
    let click = || vec![Event::Button(Button::Fire, true), Event::Button(Button::Fire, false)];
    let mut solo = Solo::new("tcCs=30ms; csGs=10ms; tcGs=20ms");
    solo.act(
        [click(), vec![Event::Mouse { dx: 20, dy: 0 }, Event::Button(Button::Left, true)]].concat(),
        0.5,
    );
    let aim = solo.scene.as_ref().unwrap().camera.aim;

    solo.simulation.replace_thin_client(0).unwrap();
    solo.run(3.0, Vec::new);
    let stopped = solo.x();
    solo.act(click(), 1.0);
    assert_eq!((solo.x(), solo.scene.as_ref().unwrap().camera.aim), (stopped, aim));
    let shots = take_shots(&mut solo.simulation.server);
    assert_eq!(shots.iter().map(|record| (record.seat, record.sample)).collect::<Vec<_>>(), [(1, 1), (2, 1)]);
}

#[test]
fn the_bot_always_finds_a_player_who_stands_still() {
    for seed in 0..40 {
        let mut simulation = Simulation::new(Scenario::Deathmatch, assignments(&format!("seed={seed}")));
        let [seat, _] = ["bot", "still"].map(|name| simulation.join(name, false).unwrap());
        let mut bot = Opponent::new(simulation.seats[seat].game.map(), seed);
        let (mut kills, mut eye) = (0, glam::Vec3::ZERO);
        simulation.run(seconds(25.0), |index, sight| {
            if index != seat {
                return Vec::new();
            }
            (kills, eye) = (sight.scene.hud.kills, sight.scene.camera.eye);
            bot.see(sight)
        });
        assert!(kills > 0, "seed {seed}: the bot ended at {eye}");
    }
}
