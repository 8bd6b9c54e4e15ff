//! A thin client that sends whatever it likes down the direct path, with the tickets that it was given.

use std::collections::BTreeMap;
use std::time::Duration;

use farshot_fps_game::Game;
use farshot_game_server::{Event, Leg, Refusal, Server, ShotRecord};
use farshot_protocol::channel::Channel;
use farshot_protocol::frame::{Playable, PlayerInput};
use farshot_protocol::input::{Button, Turn};
use farshot_protocol::messages::{Beacon, DirectMessage, Scenario};
use farshot_protocol::picture::Aim;
use farshot_protocol::sequence::Outbox;
use farshot_protocol::snapshot::Slot;
use farshot_protocol::ticket::{SignedTicket, TicketKey};
use farshot_protocol::time::{SampleId, Tick, Time};
use farshot_protocol::trigger::{DirectCopy, TriggerSample};
use farshot_protocol::variables::Settings;
use farshot_world::figure::{self, PartKind};
use glam::Vec3;
use rand::{RngExt, SeedableRng};

use super::assignments;

const TICK: Duration = Duration::from_micros(16_667);

struct Player {
    game: Game,
    channel: Channel<DirectMessage, Beacon>,
    outbox: Outbox<DirectCopy>,
    last_sample: SampleId,
}

/// Two streamed players on links with no delay, face to face across open floor.
struct Rig {
    now: Time,
    server: Server,
    players: Vec<Player>,
}

impl Rig {
    fn new() -> Self {
        let mut server = Server::new(Time::ZERO, Scenario::Deathmatch, assignments(""));
        let player = |key| {
            let game = Game::new(server.join("player", true, [key; 32]).unwrap(), true, Settings::default())
                .unwrap();
            Player { game, channel: Channel::default(), outbox: Outbox::default(), last_sample: SampleId(0) }
        };
        let players = [0, 1].map(player).into();
        let mut rig = Self { now: Time::ZERO, server, players };
        rig.run(30);
        rig
    }

    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.now += TICK;
            self.server.advance(self.now);
            for outgoing in
                self.server.take_outgoing().into_iter().filter(|outgoing| outgoing.leg == Leg::Game)
            {
                self.players[usize::from(outgoing.slot.0)].game.receive(self.now, &outgoing.datagram);
            }
            for (slot, player) in (0..).zip(&mut self.players) {
                for datagram in player.game.advance(self.now, self.now) {
                    self.server.receive(self.now, Slot(slot), Leg::Game, &datagram);
                }
            }
        }
    }

    /// Walks both players sideways, the same way, until they can see each other.
    fn face_off(&mut self) {
        let terrain = farshot_world::terrain::Terrain::new(self.players[0].game.map());
        for walking in [true, false] {
            for (player, key) in self.players.iter_mut().zip([Button::Left, Button::Right]) {
                let mut input = PlayerInput::default();
                input.state.set(key, walking);
                player.game.input(self.now, input);
            }
            let eyes = |rig: &Self| [0, 1].map(|slot| rig.ticket(slot).ticket.eye);
            for _ in 0..300 {
                if terrain.is_clear(eyes(self)[0], eyes(self)[1]) {
                    break;
                }
                self.run(1);
            }
            self.run(8);
        }
    }

    fn ticket(&self, slot: usize) -> SignedTicket {
        self.players[slot].game.frame().unwrap().1.ticket
    }

    /// An honest shot at the other player's head, as they stand now.
    fn sample(&self, slot: usize) -> TriggerSample {
        let (ticket, rival) = (self.ticket(slot), self.ticket(1 - slot).ticket.eye);
        let (from, to) = (ticket.ticket.aim, Aim::along(rival - Vec3::Y * 0.4 - ticket.ticket.eye));
        let warp = Turn { yaw: to.yaw - from.yaw, pitch: to.pitch - from.pitch };
        TriggerSample { fire: true, clock: self.now, ticket, warp, ..TriggerSample::default() }
    }

    fn send(&mut self, slot: usize, sample: TriggerSample) {
        let player = &mut self.players[slot];
        player.last_sample = player.last_sample.next();
        player.outbox.push(
            self.now,
            DirectCopy { sample: TriggerSample { id: player.last_sample, ..sample }, stamp: None },
        );
        // Nothing is ever acknowledged, so every message repeats stale samples.
        for datagram in
            player.channel.send(self.now, &DirectMessage { copies: player.outbox.batch(self.now) })
        {
            self.server.receive(self.now, Slot(slot as u8), Leg::Direct, &datagram);
        }
    }

    /// Aimed single rounds, until the other player is one from death.
    fn wound(&mut self, shooter: usize) {
        for _ in 0..14 {
            self.send(shooter, self.sample(shooter));
            self.run(12);
        }
    }

    /// Every shot, and the first player's refusals.
    fn finish(mut self) -> (Vec<ShotRecord>, BTreeMap<Refusal, u32>) {
        self.run(200);
        self.server.finish();
        let (mut shots, mut refused) = (Vec::new(), BTreeMap::new());
        for event in self.server.take_events() {
            match event {
                Event::Shot(record) => shots.push(record),
                Event::RoundOver(summary) => refused = summary.players[0].refused.clone(),
                _ => {}
            }
        }
        shots.sort_by_key(|record| record.tick);
        (shots, refused)
    }
}

/// One honest shot, and a second later one that `cheat` makes up, given the ticket from before the first.
#[track_caller]
fn assert_refused(refusal: Refusal, cheat: impl FnOnce(&mut Rig, SignedTicket) -> TriggerSample) {
    let mut rig = Rig::new();
    let earlier = rig.ticket(0);
    rig.run(1);
    rig.send(0, rig.sample(0));
    rig.run(60);
    let sample = cheat(&mut rig, earlier);
    rig.send(0, sample);
    let (shots, refused) = rig.finish();
    assert_eq!((shots.len(), refused), (1, [(refusal, 1)].into()));
}

/// A ticket changed by someone who holds the game's key, as a local client does.
fn resigned(rig: &Rig, change: impl FnOnce(&mut farshot_protocol::ticket::Ticket)) -> TriggerSample {
    let mut ticket = rig.ticket(0).ticket;
    change(&mut ticket);
    TriggerSample { ticket: TicketKey::new(&[0; 32]).sign(ticket), ..rig.sample(0) }
}

#[test]
fn a_ticket_that_was_altered_or_is_another_players_fires_nothing() {
    assert_refused(Refusal::Forged, |rig, _| {
        let mut sample = rig.sample(0);
        sample.ticket.ticket.eye.y += 0.1;
        sample
    });
    assert_refused(Refusal::Forged, |rig, _| rig.sample(1));
}

#[test]
fn a_sample_that_comes_again_and_again_fires_once() {
    let mut rig = Rig::new();
    let sample = rig.sample(0);
    // Each time it has a new number in the sequence, so only the server's memory of the sample can stop it.
    for _ in 0..20 {
        rig.players[0].last_sample = SampleId(0);
        rig.send(0, TriggerSample { clock: rig.now, ..sample });
        rig.run(8);
    }
    assert_eq!(rig.finish().0.len(), 1);
}

#[test]
fn the_pose_is_rewound_with_the_position() {
    let mut rig = Rig::new();
    rig.face_off();
    // The rival stands side on, so its rifle sticks out where nothing will be once it has turned round.
    let mut input = PlayerInput::default();
    let mut turn = |rig: &mut Rig, degrees: i32| {
        input.state.mouse.x += degrees * 20;
        rig.players[1].game.input(rig.now, input.clone());
        rig.run(8);
    };
    turn(&mut rig, 90);
    let (scene, stamp) = rig.players[0].game.frame().unwrap();
    let mut parts = figure::parts(&scene.actors[0].pose).filter(|part| part.kind == PartKind::Rifle);
    let (from, to) = (scene.camera.aim, Aim::along(parts.nth(1).unwrap().centre - scene.camera.eye));
    let warp = Turn { yaw: to.yaw - from.yaw, pitch: to.pitch - from.pitch };
    turn(&mut rig, 180);
    rig.send(0, TriggerSample { ticket: stamp.ticket, warp, ..rig.sample(0) });
    rig.run(60);
    rig.send(0, TriggerSample { warp, ..rig.sample(0) });
    assert_eq!(rig.finish().0.iter().map(|record| record.hit).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn an_earlier_frame_is_not_accepted_after_a_later_one() {
    assert_refused(Refusal::FrameOrder, |rig, ticket| TriggerSample { ticket, ..rig.sample(0) });
}

#[test]
fn a_frame_from_long_ago_or_from_the_future_fires_nothing() {
    assert_refused(Refusal::FrameAge, |rig, _| {
        let ticket = rig.ticket(0);
        rig.run(190);
        TriggerSample { ticket, ..rig.sample(0) }
    });
    assert_refused(Refusal::FrameAge, |rig, _| resigned(rig, |ticket| ticket.view.to = Tick(u64::MAX)));
}

#[test]
fn an_angle_that_is_not_finite_fires_nothing() {
    for angle in [f32::NAN, f32::INFINITY] {
        assert_refused(Refusal::NotFinite, |rig, _| TriggerSample {
            warp: Turn { yaw: angle, pitch: 0.0 },
            ..rig.sample(0)
        });
    }
}

#[test]
fn an_eye_far_from_the_player_fires_nothing() {
    assert_refused(Refusal::Eye, |rig, _| resigned(rig, |ticket| ticket.eye.y += 2.0));
}

#[test]
fn a_clock_that_jumps_ahead_or_back_fires_nothing() {
    assert_refused(Refusal::Clock, |rig, _| TriggerSample {
        clock: rig.now + Duration::from_secs(1),
        ..rig.sample(0)
    });
    assert_refused(Refusal::Clock, |rig, _| TriggerSample {
        clock: Time::from_micros(i64::MIN),
        ..rig.sample(0)
    });
}

#[test]
fn neither_a_flood_of_samples_nor_a_fast_clock_beats_the_rate_of_fire_or_the_clip() {
    let rounds = |samples_per_tick: u32, speed: u32| {
        let mut rig = Rig::new();
        let start = rig.now;
        for _ in 0..600 {
            for _ in 0..samples_per_tick {
                rig.send(
                    0,
                    TriggerSample {
                        clock: start + rig.now.since(start) * speed,
                        warp: Turn::default(),
                        ..rig.sample(0)
                    },
                );
            }
            rig.run(1);
        }
        rig.finish().0.len()
    };
    // Ten seconds hold three clips, three reloads and two more rounds.
    assert_eq!([rounds(1, 1), rounds(8, 1)], [77, 77]);
    assert!(rounds(1, 3) < 77);
}

#[test]
fn posing_as_a_new_client_for_each_round_beats_neither_the_cooldown_nor_the_reload() {
    let mut rig = Rig::new();
    for seat in 1..=600 {
        let sample = resigned(&rig, |ticket| ticket.seat = farshot_protocol::ticket::Seat(seat));
        rig.send(0, TriggerSample { warp: Turn::default(), ..sample });
        rig.run(1);
    }
    assert!((60..=77).contains(&rig.finish().0.len()));
}

#[test]
fn a_shooter_who_has_just_died_still_fires_but_not_for_long() {
    for (ticks_dead, trades) in [(6, true), (18, false)] {
        let mut rig = Rig::new();
        rig.face_off();
        (0..2).for_each(|shooter| rig.wound(shooter));
        let dying = rig.sample(0);
        rig.send(1, rig.sample(1));
        rig.run(ticks_dead);
        rig.send(0, dying);
        let (shots, refused) = rig.finish();
        assert_eq!(shots.iter().filter(|record| record.killed).count(), if trades { 2 } else { 1 });
        assert_eq!(refused.contains_key(&Refusal::Dead), !trades);
    }
}

#[test]
fn no_shot_and_no_damage_crosses_a_respawn() {
    let mut rig = Rig::new();
    rig.face_off();
    rig.server
        .operate(
            &farshot_protocol::messages::Request::Set {
                name: "rollbackThreshold".into(),
                value: "2s".into(),
            },
            crate::roles::validate,
        )
        .unwrap();
    rig.wound(1);
    let from_the_old_life = rig.sample(0);
    rig.send(1, rig.sample(1));
    rig.run(1);
    let at_the_old_life = rig.sample(1);
    rig.run(119);
    assert!(rig.ticket(0).ticket.life > from_the_old_life.ticket.ticket.life);
    rig.send(0, from_the_old_life);
    rig.send(1, TriggerSample { clock: rig.now, ..at_the_old_life });

    let (shots, refused) = rig.finish();
    assert_eq!(refused, [(Refusal::Respawned, 1)].into());
    let last = shots.last().unwrap();
    assert_eq!((shots.len(), last.hit, last.damage), (16, true, 0), "{last:?}");
}

#[test]
fn damaged_datagrams_are_counted_and_never_crash_either_end() {
    let mut rig = Rig::new();
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let mut damage = |mut datagram: Vec<u8>| {
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..datagram.len());
            let run = random.random_range(1..=9).min(datagram.len() - at);
            datagram
                .splice(at..at + random.random_range(0..=run), vec![[random.random(), 0xff][run % 2]; run]);
        }
        datagram
    };
    for _ in 0..20_000 {
        rig.now += TICK;
        rig.server.advance(rig.now);
        let (now, sample) = (rig.now, rig.sample(0));
        let player = &mut rig.players[0];
        for outgoing in rig.server.take_outgoing().into_iter().filter(|outgoing| outgoing.slot == Slot(0)) {
            player.game.receive(now, &damage(outgoing.datagram));
        }
        player.outbox = Outbox::default();
        player.outbox.push(now, DirectCopy { sample, stamp: None });
        let direct = player.channel.send(now, &DirectMessage { copies: player.outbox.batch(now) });
        for (leg, datagrams) in [(Leg::Direct, direct), (Leg::Game, player.game.advance(now, now))] {
            datagrams
                .into_iter()
                .for_each(|datagram| rig.server.receive(now, Slot(0), leg, &damage(datagram)));
        }
    }
    rig.server.finish();
    let Some(Event::RoundOver(summary)) = rig.server.take_events().pop() else { panic!("no summary") };
    assert!(summary.players[0].malformed > 10_000, "{summary}");
}
