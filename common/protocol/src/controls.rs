//! A player's hands: turns button and mouse events into cumulative input and numbered trigger samples.
//! The thin client, the local client and every bot play through this.

use std::collections::VecDeque;
use std::time::Duration;

use strum::IntoEnumIterator;

use crate::frame::{FrameStamp, PlayerInput};
use crate::input::{Button, ClientId, Counts, InputState, Turn};
use crate::time::{Metronome, SampleId, Time};
use crate::trigger::{HELD_HERTZ, TriggerSample};

/// More presses than a hand makes within any round trip.
const MOST_CLICKS: usize = 32;

pub struct Controls {
    state: InputState,
    on_screen: Option<(FrameStamp, Turn)>,
    repeat: Option<Metronome>,
    last_sample: SampleId,
    samples: Vec<TriggerSample>,
    /// Presses of fire that no presented frame has included, by count and time.
    clicks: VecDeque<(u32, Time)>,
}

impl Controls {
    pub fn new(client: ClientId) -> Self {
        Self {
            state: InputState::new(client),
            on_screen: None,
            repeat: None,
            last_sample: SampleId(0),
            samples: Vec::new(),
            clicks: VecDeque::new(),
        }
    }

    pub fn state(&self) -> &InputState {
        &self.state
    }

    pub fn move_mouse(&mut self, by: Counts) {
        self.state.mouse = self.state.mouse.plus(by);
    }

    pub fn set_button(&mut self, now: Time, button: Button, down: bool) {
        if !self.state.set(button, down) {
            return;
        }
        if button == Button::Fire {
            self.repeat = down.then(|| Metronome::new(now + Duration::from_secs(1) / HELD_HERTZ, HELD_HERTZ));
        }
        if button == Button::Fire && down && self.clicks.len() < MOST_CLICKS {
            self.clicks.push_back((self.state.presses(Button::Fire), now));
        }
        if matches!(button, Button::Fire | Button::Reload) {
            self.sample(now);
        }
    }

    /// A key or mouse button by its Linux evdev code. Only a streamed program sees it: ours reads `set_button`.
    pub fn set_key(&mut self, code: u16, down: bool) {
        self.state.keys.set(code, down);
    }

    /// Away from the player is positive.
    pub fn scroll(&mut self, steps: i32) {
        self.state.keys.wheel = self.state.keys.wheel.wrapping_add(steps);
    }

    pub fn release_all(&mut self, now: Time) {
        self.state.keys.release_all();
        for button in Button::iter() {
            self.set_button(now, button, false);
        }
    }

    /// The mouse motion that `frame` does not include yet. A frame drawn for an earlier client includes
    /// another mouse's counts, which say nothing.
    pub fn turn_in_flight(&self, frame: &FrameStamp) -> Turn {
        if frame.input.client != self.state.client {
            return Turn::default();
        }
        frame.look.turn(frame.ticket.ticket.aim, self.state.mouse.minus(frame.input.mouse))
    }

    /// Later samples name this picture. Returns the click-to-photon time if it is the first to include a click.
    pub fn presented(&mut self, at: Time, frame: FrameStamp, warp: Turn) -> Option<Duration> {
        self.on_screen = (frame.input.client == self.state.client).then_some((frame, warp));
        let included = self.on_screen?.0.input.presses(Button::Fire);
        let shown = std::iter::from_fn(|| self.clicks.pop_front_if(|(count, _)| *count <= included));
        shown.last().map(|(_, clicked)| at.since(clicked))
    }

    pub fn take_samples(&mut self, now: Time) -> Vec<TriggerSample> {
        if self.repeat.as_mut().and_then(|repeat| repeat.take(now, 0)).is_some() {
            self.sample(now);
        }
        std::mem::take(&mut self.samples)
    }

    /// The input for a game on this same machine.
    pub fn take_local(&mut self, now: Time) -> PlayerInput {
        PlayerInput {
            samples: self.take_samples(now),
            state: self.state,
            client_clock: now,
            ..Default::default()
        }
    }

    pub fn next_sample_due(&self) -> Option<Time> {
        self.repeat.map(|repeat| repeat.due())
    }

    /// The number of the latest sample, by which the server's record of a shot is found.
    pub fn last_sample(&self) -> SampleId {
        self.last_sample
    }

    fn sample(&mut self, now: Time) {
        let Some((frame, warp)) = &self.on_screen else { return };
        self.last_sample = self.last_sample.next();
        self.samples.push(TriggerSample {
            id: self.last_sample,
            fire: self.state.is_held(Button::Fire),
            reload: self.state.is_held(Button::Reload),
            clock: now,
            ticket: frame.ticket,
            warp: *warp,
            hand: self.turn_in_flight(frame),
        });
    }
}
