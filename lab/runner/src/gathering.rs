//! Turns the roles' accounts of one attempt into its rows in the results.

use std::time::Duration;

use anyhow::Result;
use farshot_game_server::{ActionRow, Event, PlayerPose, PlayerSummary};
use farshot_legs::LegName;
use farshot_plan::{Client, Plan, Round};
use farshot_playout::predicted_qoe;
use farshot_protocol::time::millis;
use farshot_protocol::variables::{Assignments, TABLE, Variables};
use farshot_results::{LinkFigures, Outcome, Table};
use serde::Serialize;

use crate::control::{Sent, Served};
use crate::judge::Judge;
use crate::recorder::{Received, Recording};

/// A row of `poses`.
#[derive(Serialize)]
struct Pose<'a> {
    round: u32,
    tick: u64,
    player: &'a str,
    x: f32,
    y: f32,
    z: f32,
    yaw: f32,
    pitch: f32,
    health: u8,
    forward: i8,
    right: i8,
    jump: bool,
    sprint: bool,
}

/// A row of `streams`, less the thin client's part.
#[derive(Serialize)]
struct Stream<'a> {
    encoder: &'a str,
    resolution: Option<String>,
    asked_fps: u32,
    rendered_fps: f64,
    asked_kbit: f64,
    video_kbit: f64,
    total_kbit: f64,
    frames_skipped: u64,
    key_frames: u64,
    link_warnings: &'a [String],
    #[serde(flatten)]
    received: Option<Received>,
}

pub struct Gathering<'a> {
    plan: &'a Plan,
    /// As the plan has them.
    asked: Variables,
    /// As the roles were given them, and then as they say they held them.
    in_force: Variables,
    /// As the roles were given them, which names files otherwise.
    given: Variables,
    pub outcome: Outcome,
    /// The server's number for this round. Its events before that are an earlier round's.
    number: Option<u32>,
    /// Once the server has ended the round, whether it ran its time.
    pub finished: Option<bool>,
    warnings: Vec<String>,
    sent: Option<Sent>,
    received: Option<Received>,
}

impl<'a> Gathering<'a> {
    /// `played` are the variables of the match, and `given` the same with files named as the roles know them.
    pub fn new(plan: &'a Plan, round: &Round, played: &Assignments, given: &Assignments) -> Self {
        let (outcome, number, finished, warnings, sent, received) = Default::default();
        let (asked, in_force, given) = (round.assignments.variables(), played.variables(), given.variables());
        Self { plan, asked, in_force, given, outcome, number, finished, warnings, sent, received }
    }

    fn judge(&mut self) -> Judge<'_> {
        Judge { tolerances: self.plan.tolerances, fps: self.asked.fps, outcome: &mut self.outcome }
    }

    /// A player's name in the game is the kind of their client.
    fn seat_of(&self, name: &str) -> Option<usize> {
        self.plan.seats.iter().position(|seat| seat.client.to_string() == name)
    }

    fn record(&mut self, table: Table, player: &str, record: &impl Serialize) -> Result<()> {
        Ok(self.seat_of(player).map_or(Ok(()), |seat| self.outcome.record(table, seat, record))?)
    }

    pub fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::RoundStarted { number, .. } => self.number = Some(number),
            _ if self.number.is_none() => {}
            Event::Shot(shot) => self.record(Table::Shots, &shot.player, &shot)?,
            Event::Action(action) => {
                self.record(Table::Actions, &action.player.clone(), &ActionRow::from(action))?
            }
            Event::Poses(poses) => {
                for PlayerPose { name, position, aim, health, forward, right, jump, sprint } in poses.players
                {
                    let (round, tick, [x, y, z]) = (poses.round, poses.tick, position.to_array());
                    let (player, yaw, pitch) = (name.as_str(), aim.yaw, aim.pitch);
                    let pose = Pose {
                        round,
                        tick,
                        player,
                        x,
                        y,
                        z,
                        yaw,
                        pitch,
                        health,
                        forward,
                        right,
                        jump,
                        sprint,
                    };
                    self.record(Table::Poses, player, &pose)?;
                }
            }
            Event::RoundOver(summary) => {
                self.finished = Some(summary.finished);
                summary.players.iter().for_each(|player| self.count(player));
            }
        }
        Ok(())
    }

    fn count(&mut self, player: &PlayerSummary) {
        let Some(seat) = self.seat_of(&player.name) else { return };
        let (figures, score) = (&mut self.outcome.seats[seat], player.score);
        (figures.shots, figures.hits) = (Some(score.shots), Some(score.hits));
        (figures.kills, figures.deaths) = (Some(score.kills), Some(score.deaths));
        (figures.hits_received, figures.score) = (Some(score.hits_received), Some(score.points.into()));
        (figures.damage_dealt, figures.damage_taken) = (Some(player.damage_dealt), Some(player.damage_taken));
    }

    pub fn served(&mut self, served: Served) {
        self.outcome.links.extend(served.links.into_iter().filter(LinkFigures::was_used));
        self.warnings.extend(served.warnings);
        served.in_force.into_iter().for_each(|(name, value)| self.held(&name, value));
    }

    /// A role says that it held `value`.
    fn held(&mut self, name: &str, value: String) {
        let Some(variable) = TABLE.iter().find(|variable| variable.name == name) else { return };
        let given = variable.get(&self.given);
        if given == value {
            return;
        }
        if variable.live && given != "auto" {
            self.outcome.flag("variable", format!("{name} was {value}, and the plan asks for {given}"));
        }
        // Seats that chose differently for `auto` make a list, which is no value.
        if variable.set(&mut self.in_force, &value).is_err() {
            self.outcome.variables.push((name.into(), value));
        }
    }

    pub fn sent(&mut self, mut sent: Sent) {
        self.outcome.links.append(&mut sent.links);
        self.warnings.append(&mut sent.warnings);
        sent.in_force.drain(..).for_each(|(name, value)| self.held(&name, value));
        self.sent = Some(sent);
    }

    pub fn played(&mut self, client: Client, recording: Recording) -> Result<()> {
        let Some(seat) = self.seat_of(&client.to_string()) else { return Ok(()) };
        recording.frames.iter().try_for_each(|frame| self.outcome.record(Table::Frames, seat, frame))?;
        recording.inputs.iter().try_for_each(|input| self.outcome.record(Table::Inputs, seat, input))?;
        self.judge().seat(client, &recording);

        let figures = &mut self.outcome.seats[seat];
        [figures.tc_cs_rtt_ms, figures.cs_gs_rtt_ms, figures.tc_gs_rtt_ms, figures.lc_gs_rtt_ms] =
            recording.round_trips_ms;
        (figures.fps, figures.interrupt_ms_per_s) = (Some(recording.fps), Some(recording.interrupt_ms_per_s));
        if client == Client::Streamed {
            let links = farshot_legs::parse(&LegName::TcCs.text(&self.asked))?;
            let added = links.up.base_delay() + links.down.base_delay() + recording.delay;
            figures.added_delay_ms = Some(millis(added));
            figures.predicted_qoe = Some(predicted_qoe(added, recording.interrupt_ms_per_s));
        }
        self.received = self.received.take().or(recording.received);
        Ok(())
    }

    pub fn finish(mut self, complete: bool, length: Duration) -> Result<Outcome> {
        // The server may no longer have these by the time that it is asked.
        if let Some(decoder) = self.received.as_ref().map(|received| received.decoder.clone()) {
            self.in_force.decoder = decoder;
        }
        if let Some(sent) = self.sent.take() {
            self.in_force.encoder.clone_from(&sent.encoder);
            self.record_stream(&sent)?;
        }
        self.judge().links();
        let changed = TABLE.iter().map(|variable| (variable, variable.get(&self.in_force)));
        let changed = changed.filter(|(variable, value)| *value != variable.get(&self.asked));
        self.outcome.variables.extend(changed.map(|(variable, value)| (variable.name.into(), value)));
        (self.outcome.complete, self.outcome.length) = (complete, length);
        Ok(self.outcome)
    }

    fn record_stream(&mut self, sent: &Sent) -> Result<()> {
        let per_second = |count: u64| count as f64 / sent.seconds.max(f64::EPSILON);
        // A frame that congestion made it skip was due on time, which is what a host can be blamed for.
        let rendered_fps = per_second(sent.frames + sent.frames_skipped);
        // Another program draws as often as it likes.
        if self.plan.program.is_none() {
            self.judge().frame_rate("cloud host", rendered_fps);
        }
        let warnings = std::mem::take(&mut self.warnings);
        let stream = Stream {
            encoder: &sent.encoder,
            resolution: self.in_force.resolution.map(|size| size.to_string()),
            asked_fps: self.asked.fps,
            rendered_fps,
            asked_kbit: f64::from(self.in_force.bits_per_second()) / 1e3,
            video_kbit: per_second(sent.video_bytes) * 8e-3,
            total_kbit: per_second(sent.total_bytes) * 8e-3,
            frames_skipped: sent.frames_skipped,
            key_frames: sent.key_frames,
            link_warnings: &warnings,
            received: self.received.take(),
        };
        self.record(Table::Streams, &Client::Streamed.to_string(), &stream)
    }
}
