//! Turns the player's cumulative input into the X events that a keyboard and a mouse would have made.

use std::sync::Arc;

use farshot_protocol::input::InputState;
use farshot_protocol::keys::{BUTTON_EXTRA, BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT, BUTTON_SIDE};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT,
};
use x11rb::protocol::xtest::{self, ConnectionExt};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::error::{CaptureError, Result};

/// X's key codes are Linux's plus this.
const KEY_OFFSET: u16 = 8;
const WHEEL_UP: u8 = 4;
const WHEEL_DOWN: u8 = 5;
/// More than a hand turns between two packets. It bounds the work that one message can ask for.
const MOST_WHEEL_STEPS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Action {
    Move(i16, i16),
    Key(u8, bool),
    Button(u8, bool),
}

/// Motion comes first, so that a click lands where the pointer had got to.
fn actions(before: &InputState, after: &InputState) -> Vec<Action> {
    // A new client counts from zero, and the keys of the old one are let go.
    let mut origin = *before;
    let mut keys = Vec::new();
    if after.client != before.client {
        origin.release_all();
        keys = origin.keys.changes_since(&before.keys);
        origin = InputState::new(after.client);
    }
    keys.extend(after.keys.changes_since(&origin.keys));

    let moved = after.mouse.minus(origin.mouse);
    let [x, y] = [moved.x, moved.y].map(|counts| counts.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
    let steps = after.keys.wheel.wrapping_sub(origin.keys.wheel);
    let wheel = if steps > 0 { WHEEL_UP } else { WHEEL_DOWN };
    let clicks = [Action::Button(wheel, true), Action::Button(wheel, false)];
    ((x, y) != (0, 0))
        .then_some(Action::Move(x, y))
        .into_iter()
        .chain(keys.into_iter().filter_map(|(code, down)| edge(code, down)))
        .chain(clicks.repeat(steps.unsigned_abs().min(MOST_WHEEL_STEPS) as usize))
        .collect()
}

fn edge(code: u16, down: bool) -> Option<Action> {
    let button = match code {
        BUTTON_LEFT => 1,
        BUTTON_MIDDLE => 2,
        BUTTON_RIGHT => 3,
        BUTTON_SIDE => 8,
        BUTTON_EXTRA => 9,
        key => return Some(Action::Key(u8::try_from(key + KEY_OFFSET).ok()?, down)),
    };
    Some(Action::Button(button, down))
}

pub(crate) struct Injector {
    connection: Arc<RustConnection>,
    injected: InputState,
}

impl Injector {
    pub fn new(connection: Arc<RustConnection>) -> Result<Self> {
        connection
            .extension_information(xtest::X11_EXTENSION_NAME)?
            .ok_or(CaptureError::Extension("XTEST"))?;
        Ok(Self { connection, injected: InputState::default() })
    }

    pub fn follow(&mut self, state: InputState) -> Result<()> {
        for action in actions(&std::mem::replace(&mut self.injected, state), &state) {
            let (kind, detail, x, y) = match action {
                // The detail says that the motion is relative.
                Action::Move(x, y) => (MOTION_NOTIFY_EVENT, 1, x, y),
                Action::Key(code, true) => (KEY_PRESS_EVENT, code, 0, 0),
                Action::Key(code, false) => (KEY_RELEASE_EVENT, code, 0, 0),
                Action::Button(number, true) => (BUTTON_PRESS_EVENT, number, 0, 0),
                Action::Button(number, false) => (BUTTON_RELEASE_EVENT, number, 0, 0),
            };
            self.connection.xtest_fake_input(kind, detail, CURRENT_TIME, NONE, x, y, 0)?.ignore_error();
        }
        Ok(self.connection.flush()?)
    }
}

impl Drop for Injector {
    /// X keeps a key down after the client that pressed it has gone.
    fn drop(&mut self) {
        let mut released = self.injected;
        released.release_all();
        self.follow(released).ok();
        self.connection.sync().ok();
    }
}

#[cfg(test)]
mod tests {
    use farshot_protocol::input::{ClientId, Counts};

    use super::*;

    const W: u16 = 17;

    fn playing() -> InputState {
        let mut state = InputState::new(ClientId(1));
        state.mouse = Counts { x: 500, y: -20 };
        state.keys.set(W, true);
        state
    }

    #[test]
    fn the_pointer_moves_before_it_clicks_and_the_wheel_is_a_pair_of_buttons() {
        let mut later = playing();
        later.keys.set(BUTTON_RIGHT, true);
        (later.mouse.x, later.keys.wheel) = (503, -1);
        let wheel = [Action::Button(5, true), Action::Button(5, false)];
        assert_eq!(
            actions(&playing(), &later),
            [[Action::Move(3, 0), Action::Button(3, true)], wheel].concat()
        );
    }

    #[test]
    fn a_new_client_lets_go_of_the_old_ones_keys_and_does_not_throw_the_pointer() {
        assert_eq!(actions(&playing(), &InputState::new(ClientId(2))), [Action::Key(25, false)]);
    }

    #[test]
    fn absurd_counts_make_a_bounded_number_of_events() {
        let mut later = playing();
        (later.mouse.y, later.keys.wheel) = (i32::MAX - 20, i32::MIN);
        later.keys.set(0x2ff, true);
        assert_eq!(actions(&playing(), &later).len(), 1 + 2 * MOST_WHEEL_STEPS as usize);
    }
}
