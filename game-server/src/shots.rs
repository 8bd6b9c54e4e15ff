//! From a decided trigger sample to a round, its verdict, its damage and its record.

use farshot_protocol::messages::{JudgedShot, RewindReport};
use farshot_protocol::sequence::LIFETIME;
use farshot_protocol::snapshot::{Phase, Slot, to_millimetres};
use farshot_protocol::time::{Time, millis};
use farshot_protocol::trigger::TriggerSample;
use farshot_protocol::variables::CloudRtt;
use farshot_world::timeline::Target;
use glam::Vec3;

use crate::arbiter::{Copies, Moment};
use crate::checks::Refusal;
use crate::judge::{Fired, Judge};
use crate::player::Player;
use crate::record::{Event, Path, ShotRecord};
use crate::server::Server;

fn milliseconds(micros: i64) -> f64 {
    micros as f64 / 1e3
}

impl Server {
    /// Decides every sample of one player that can be decided now.
    pub(crate) fn decide_shots(&mut self, now: Moment, slot: Slot) {
        while let Some(player) = self.players.get_mut(&slot) {
            let mode = if player.streamed { self.variables.cloud_rtt } else { CloudRtt::Off };
            let Some((copies, path)) = player.trigger.arbiter.next(now.time, mode) else { return };
            self.pull_trigger(now, slot, &copies, mode_applied(mode, path, &copies), path);
        }
    }

    fn pull_trigger(
        &mut self,
        now: Moment,
        slot: Slot,
        copies: &Copies,
        mode: CloudRtt,
        path: Path,
    ) -> Option<()> {
        let (sample, ready) = copies.by(path)?;
        let fired = self.fire(now, slot, sample, copies, path)?;
        let judge = Judge { history: &self.history };
        // Any wait since, for the other copy or an earlier sample, was the server's and not the shot's.
        let verdict = judge.verdict(&fired, copies, mode, path, ready.world)?;
        let (nearest, around_corner) =
            (judge.nearest(&fired, &verdict), judge.around_corner(&verdict, now.world));
        let (ticket, hit) = (&sample.ticket.ticket, verdict.trace.hit);
        let (damage, killed) = hit.map_or((0, false), |target| {
            self.strike_robot(slot, &target).unwrap_or_else(|| self.strike(now, &target, verdict.origin))
        });
        self.score_shot(slot, hit.is_some(), damage, killed);

        self.shots.push(JudgedShot {
            shooter: slot,
            origin: to_millimetres(verdict.origin),
            end: to_millimetres(verdict.trace.end),
            hit: hit.is_some(),
            killed: hit.filter(|_| killed).map(|target| target.slot),
            rewind: nearest.map(|(target, miss_metres)| RewindReport {
                mode,
                target: target.slot,
                shown: ticket.view.time,
                judged: verdict.view.time,
                miss_metres,
            }),
        });
        let target = nearest.and_then(|(target, _)| match self.players.get(&target.slot) {
            Some(player) => Some(player.name.clone()),
            None => Some(self.history.get(verdict.view.from)?.0.actor(target.slot)?.kind.to_string()),
        });
        let clicked = match path {
            Path::Relayed => copies.relayed?.clicked,
            Path::Direct => copies.direct?.clicked,
        };

        let player = self.players.get_mut(&slot)?;
        player.score.shots += 1;
        player.score.hits += u32::from(hit.is_some());
        player.score.kills += u32::from(killed);
        player.damage_dealt += u32::from(damage);
        let record = ShotRecord {
            round: if self.round.phase == Phase::WarmUp { 0 } else { self.round.number },
            tick: self.tick.0,
            player: player.name.clone(),
            streamed: player.streamed,
            seat: player.trigger.seat.0,
            sample: sample.id.0,
            frame: ticket.frame.0,
            mode,
            path,
            rewind_asked_ms: milliseconds(verdict.granted.asked),
            rewind_applied_ms: milliseconds(fired.rules.rewind(ready.world, verdict.view.time)),
            past_threshold: verdict.granted.past_threshold,
            time_error_ms: milliseconds(self.rate.micros_between(ticket.view.time, verdict.view.time)),
            click_to_verdict_ms: millis(now.time.since(clicked)),
            direct_lead_ms: None,
            hit: hit.is_some(),
            target,
            miss_distance_m: nearest.map(|(_, metres)| (metres * 1e3).round() / 1e3),
            damage,
            killed,
            around_corner,
            hit_off: None,
            hit_basic: None,
            hit_direct: None,
            hit_combined: None,
            hit_frame: None,
        };
        player.trigger.arbiter.keep((fired, record));
        Some(())
    }

    /// Checks a sample and gives it to the weapon.
    fn fire(
        &mut self,
        now: Moment,
        slot: Slot,
        sample: &TriggerSample,
        copies: &Copies,
        path: Path,
    ) -> Option<Fired> {
        let ticket = &sample.ticket.ticket;
        let drawn_from =
            self.history.get(ticket.view.to).and(self.history.get(ticket.view.from)).map(|(_, made)| made.at);
        let player = self.players.get_mut(&slot).filter(|_| ticket.alive)?;
        let checked = player.trigger.continuity.admit(now.time, sample, drawn_from).and_then(|()| {
            if !self.round.phase.allows_fire() {
                Err(Refusal::RoundOver)
            } else if ticket.life != player.life {
                Err(Refusal::Respawned)
            } else if player
                .died
                .is_some_and(|died| now.time.since(died.time) > self.variables.rollback_threshold)
            {
                // Until then a shooter whose picture showed them alive still fires, so two can kill each other.
                Err(Refusal::Dead)
            } else {
                check_eyes(player, sample, copies, path)
            }
        });
        checked.inspect_err(|refusal| player.refuse(sample, *refusal)).ok()?;
        let round = self.weapon.trigger(&mut player.weapon, sample);
        player.weapon_ready = now.time + player.weapon.ready_at.since(sample.clock);
        Some(Fired {
            shooter: slot,
            perspective: ticket.perspective,
            round: round?,
            scatter_seed: player.key.scatter_seed(sample.id),
            rules: self.rules,
        })
    }

    /// The damage that a hit does and whether it kills. It does none to a life that has already ended.
    fn strike(&mut self, now: Moment, target: &Target, from: Vec3) -> (u8, bool) {
        let Some(victim) =
            self.players.get_mut(&target.slot).filter(|victim| victim.first_life <= target.life)
        else {
            return (0, false);
        };
        victim.take_hit(from);
        if victim.life != target.life || victim.died.is_some() {
            return (0, false);
        }
        let damage = self.weapon.damage.min(victim.health);
        victim.health -= damage;
        victim.damage_taken += u32::from(damage);
        if victim.health == 0 {
            victim.died = Some(now);
            victim.score.deaths += 1;
        }
        (damage, victim.health == 0)
    }

    /// Completes and emits the records whose other copy has come or is past hope; all of them if `now` is `None`.
    pub(crate) fn settle_records(&mut self, now: Option<Time>, slot: Slot) {
        let Some(player) = self.players.get_mut(&slot) else { return };
        let judge = Judge { history: &self.history };
        let streamed = player.streamed;
        let mut retired = std::mem::take(&mut player.retired);
        let triggers = retired.iter_mut().map(|trigger| (trigger, None)).chain([(&mut player.trigger, now)]);
        for (trigger, now) in triggers {
            let complete = |copies: &Copies| {
                let both = copies.relayed.is_some() && copies.direct.is_some();
                both || !streamed || now.is_none_or(|now| now.since(copies.opened) > LIFETIME)
            };
            while let Some((copies, (fired, mut record))) = trigger.arbiter.settle(complete) {
                if streamed {
                    compare_modes(&judge, &fired, &copies, &mut record);
                }
                self.events.push(Event::Shot(record));
            }
        }
    }
}

/// A relayed shot is `off` or `basic` by what its game did, which lags a change of mode by the cs-gs delay.
fn mode_applied(mode: CloudRtt, path: Path, copies: &Copies) -> CloudRtt {
    match (mode, path, copies.relayed.map(|relayed| relayed.copy.backdated)) {
        (CloudRtt::Frame, ..) | (_, Path::Direct, _) => mode,
        (_, _, Some(false)) => CloudRtt::Off,
        (CloudRtt::Off, ..) => CloudRtt::Basic,
        _ => mode,
    }
}

fn check_eyes(player: &Player, sample: &TriggerSample, copies: &Copies, path: Path) -> Result<(), Refusal> {
    let ticket = &sample.ticket.ticket;
    match copies.relayed.filter(|_| path == Path::Relayed) {
        None => player.trail.check(ticket.command, ticket.eye),
        Some(relayed) if !relayed.copy.aim.is_finite() => Err(Refusal::NotFinite),
        Some(relayed) => {
            player.trail.check(ticket.command.min(player.command), ticket.eye)?;
            player.trail.check(relayed.copy.command, relayed.copy.eye)
        }
    }
}

fn compare_modes(judge: &Judge, fired: &Fired, copies: &Copies, record: &mut ShotRecord) {
    let hit =
        |mode| if mode == record.mode { Some(record.hit) } else { judge.would_hit(fired, copies, mode) };
    [record.hit_off, record.hit_basic, record.hit_direct, record.hit_combined, record.hit_frame] =
        CloudRtt::ALL.map(hit);
    let both = copies.relayed.zip(copies.direct);
    record.direct_lead_ms =
        both.map(|(relayed, direct)| milliseconds(relayed.ready.time.micros_after(direct.ready.time)));
}
