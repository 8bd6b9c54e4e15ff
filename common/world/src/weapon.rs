//! The one weapon function, which turns trigger samples into rounds for prediction and authority alike.
//! It runs on the samples' own clock, so the rate of fire depends on neither frame rate nor network.

use std::time::Duration;

use farshot_protocol::picture::Aim;
use farshot_protocol::snapshot::{Life, WeaponState};
use farshot_protocol::time::Time;
use farshot_protocol::trigger::TriggerSample;
use glam::Vec3;
use rand::{RngExt, SeedableRng};

pub struct Weapon {
    pub damage: u8,
    pub period: Duration,
    /// `None` never runs out.
    pub clip: Option<u8>,
    pub reload: Duration,
    /// The cone's apex angle in thousandths of a degree: growth per round, limit, and recovery per second.
    cone_growth: u16,
    cone_limit: u16,
    cone_recovery: f64,
}

/// The rifle of Unity's FPS Sample, which the thesis used.
pub const RIFLE: Weapon = Weapon {
    damage: 7,
    period: Duration::from_micros(1_000_000 / 14),
    clip: Some(25),
    reload: Duration::from_millis(1500),
    cone_growth: 500,
    cone_limit: 8000,
    cone_recovery: 16_000.0,
};

/// The duel's: every round goes where it was aimed, and no click is lost to a reload.
pub const RANGE_RIFLE: Weapon = Weapon { clip: None, cone_growth: 0, ..RIFLE };

/// The jitter study's gun.
pub const BLASTER: Weapon = Weapon { damage: 5, period: Duration::from_millis(500), ..RANGE_RIFLE };
/// How long the rampage's power-ups last.
pub const SPEED_UP: Duration = Duration::from_secs(10);
pub const DAMAGE_UP: Duration = Duration::from_secs(7);

/// One round leaving the barrel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Round {
    /// Half the cone's apex angle, in radians.
    pub spread: f32,
}

impl Round {
    /// Where the round goes: `seed` picks a point evenly within the cone about `aim`.
    pub fn direction(self, aim: Aim, seed: u64) -> Vec3 {
        let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
        let radius = self.spread.tan() * random.random::<f32>().sqrt();
        let (sine, cosine) = random.random_range(0.0..std::f32::consts::TAU).sin_cos();
        aim.rotation() * Vec3::new(radius * cosine, radius * sine, -1.0).normalize()
    }
}

/// `state` for a new client. `ready_at` is on its clock, which has nothing to do with the last one's.
pub fn change_hands(state: &WeaponState, ready_at: Time) -> WeaponState {
    WeaponState { ready_at, held: false, ..*state }
}

impl Weapon {
    pub fn trigger(&self, state: &mut WeaponState, sample: &TriggerSample) -> Option<Round> {
        let ticket = &sample.ticket.ticket;
        if !ticket.alive || ticket.life < state.life {
            return None;
        }
        let now = sample.clock;
        *state = self.at(state, ticket.life, now);
        let was_held = std::mem::replace(&mut state.held, sample.fire);
        if sample.reload && !state.reloading && self.clip.is_some_and(|clip| state.ammunition < clip) {
            self.start_reload(state, now);
        }
        if !sample.fire || now < state.ready_at {
            return None;
        }

        // Samples come every 17 ms and rounds every 71, so a held trigger fires as of the moment it was ready.
        let fired_at = if was_held && now.since(state.ready_at) < self.period { state.ready_at } else { now };
        let round = Round { spread: self.spread(state, fired_at) };
        state.cone = (self.cone(state, fired_at) + self.cone_growth).min(self.cone_limit);
        state.ready_at = fired_at + self.period;
        state.rounds = state.rounds.wrapping_add(1);
        if self.clip.is_some() {
            state.ammunition = state.ammunition.saturating_sub(1);
            if state.ammunition == 0 {
                self.start_reload(state, state.ready_at);
            }
        }
        Some(round)
    }

    /// `state` as it stands at `now` in `life`: full after a respawn or a finished reload.
    pub fn at(&self, state: &WeaponState, life: Life, now: Time) -> WeaponState {
        let ammunition = self.clip.unwrap_or(0);
        if life > state.life {
            WeaponState { life, ammunition, ready_at: now, rounds: state.rounds, ..WeaponState::default() }
        } else if state.reloading && now >= state.ready_at {
            WeaponState { ammunition, reloading: false, ..*state }
        } else {
            *state
        }
    }

    /// Half the cone's apex angle at `now`, in radians.
    pub fn spread(&self, state: &WeaponState, now: Time) -> f32 {
        (f32::from(self.cone(state, now)) / 2000.0).to_radians()
    }

    /// The cone recovers only while the weapon is idle; during fire, recovery would outrun growth.
    fn cone(&self, state: &WeaponState, now: Time) -> u16 {
        state.cone.saturating_sub((now.since(state.ready_at).as_secs_f64() * self.cone_recovery) as u16)
    }

    fn start_reload(&self, state: &mut WeaponState, now: Time) {
        (state.reloading, state.cone, state.ready_at) = (true, 0, now + self.reload);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(micros: i64, life: u32) -> TriggerSample {
        let mut sample = TriggerSample { fire: true, clock: Time::from_micros(micros), ..Default::default() };
        (sample.ticket.ticket.life, sample.ticket.ticket.alive) = (Life(life), true);
        sample
    }

    /// When each round leaves, in seconds, with the trigger held and sampled at `hertz`.
    fn hold(weapon: &Weapon, hertz: i64, seconds: i64) -> Vec<(f32, Round)> {
        let mut state = WeaponState::default();
        let fire = |micros| Some((micros as f32 / 1e6, weapon.trigger(&mut state, &sample(micros, 1))?));
        (0..hertz * seconds).map(|index| index * 1_000_000 / hertz).filter_map(fire).collect()
    }

    #[test]
    fn a_held_trigger_fires_fourteen_rounds_a_second_however_often_it_is_sampled() {
        for hertz in [30, 60, 144, 1000] {
            assert_eq!(hold(&RANGE_RIFLE, hertz, 10).len(), 140, "{hertz} Hz");
        }
    }

    #[test]
    fn an_empty_clip_takes_a_second_and_a_half_to_reload() {
        let rounds = hold(&RIFLE, 60, 4);
        let pause = rounds[25].0 - rounds[24].0;
        assert!((pause - 1.5 - 1.0 / 14.0).abs() < 0.02, "{pause}");
        assert!(rounds[24].0 < 1.75);
    }

    #[test]
    fn the_cone_grows_half_a_degree_a_round_up_to_eight_and_recovers_in_half_a_second() {
        let cones: Vec<_> =
            hold(&RIFLE, 60, 2).iter().map(|(_, round)| (round.spread * 4.0).to_degrees().round()).collect();
        assert_eq!(cones[..4], [0.0, 1.0, 2.0, 3.0]);
        assert_eq!(cones[16..], [16.0; 9]);

        let wide = WeaponState { cone: 8000, ..WeaponState::default() };
        assert_eq!([250_000, 500_000].map(|micros| RIFLE.cone(&wide, Time::from_micros(micros))), [4000, 0]);
    }

    #[test]
    fn a_respawn_fills_the_clip_and_an_earlier_life_fires_nothing() {
        let mut state = WeaponState::default();
        assert!(RIFLE.trigger(&mut state, &sample(0, 1)).is_some());
        assert!(RIFLE.trigger(&mut state, &sample(1_000_000, 2)).is_some());
        assert_eq!((state.ammunition, state.rounds), (24, 2));
        assert_eq!(RIFLE.trigger(&mut state, &sample(2_000_000, 1)), None);
    }
}
