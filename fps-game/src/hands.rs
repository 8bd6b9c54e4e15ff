//! The player's input as the game holds it: an aim, the held buttons, and the taps since the last command.

use std::time::Duration;

use farshot_protocol::frame::PlayerInput;
use farshot_protocol::input::{Button, InputState, Look};
use farshot_protocol::messages::Command;
use farshot_protocol::picture::{Aim, wrap_angle};
use farshot_protocol::time::Time;

#[derive(Default)]
pub(crate) struct Hands {
    pub state: InputState,
    pub aim: Aim,
    pub cloud_rtt: Duration,
    pub rewind_view: bool,
    /// When the latest press of fire arrived.
    pub clicked: Time,
    /// The client's clock less ours, in microseconds.
    clock_offset: i64,
    commanded: InputState,
}

impl Hands {
    /// Returns whether the input is from a new client, whose counts so far are not motion.
    pub fn take(&mut self, arrived: Time, input: &PlayerInput, look: Look) -> bool {
        let new_client = input.state.client != self.state.client;
        if new_client {
            (self.state, self.commanded) = (input.state, input.state);
        }
        let turned = look.turn(self.aim, input.state.mouse.minus(self.state.mouse)).applied_to(self.aim);
        self.aim = Aim { yaw: wrap_angle(turned.yaw), ..turned };
        let presses = |button| input.state.presses(button).wrapping_sub(self.state.presses(button));
        self.rewind_view ^= presses(Button::RewindView) % 2 == 1;
        if presses(Button::Fire) > 0 {
            self.clicked = arrived;
        }
        (self.state, self.cloud_rtt) = (input.state, input.cloud_rtt);
        self.clock_offset = input.client_clock.micros_after(arrived);
        new_client
    }

    pub fn client_clock(&self, now: Time) -> Time {
        now.shifted(self.clock_offset)
    }

    /// The movement for one tick. A tap that came and went between two ticks counts as held for one.
    pub fn command(&mut self) -> Command {
        let before = std::mem::replace(&mut self.commanded, self.state);
        let down =
            |button| self.state.is_held(button) || self.state.presses(button) != before.presses(button);
        let axis = |positive, negative| i8::from(down(positive)) - i8::from(down(negative));
        Command {
            heading: self.aim.into(),
            forward: axis(Button::Forward, Button::Back),
            right: axis(Button::Right, Button::Left),
            jump: down(Button::Jump),
            sprint: down(Button::Sprint),
            ..Command::default()
        }
    }
}
