//! A bot's mouse and keys.

use farshot_frontend::Event;
use farshot_protocol::input::{Button, InputState, Look, Turn};

#[derive(Default)]
pub(super) struct Hand {
    buttons: InputState,
    /// All turning so far, in radians to the left.
    pub yaw: f32,
    events: Vec<Event>,
}

impl Hand {
    /// Turns by the nearest whole number of mouse counts.
    pub fn turn(&mut self, look: Look, by: Turn) {
        let [dx, dy] = [by.yaw, by.pitch].map(|angle| (-angle / look.radians_per_count).round() as i32);
        if (dx, dy) != (0, 0) {
            self.yaw -= dx as f32 * look.radians_per_count;
            self.events.push(Event::Mouse { dx, dy: if look.inverted { -dy } else { dy } });
        }
    }

    pub fn hold(&mut self, button: Button, down: bool) {
        if self.buttons.set(button, down) {
            self.events.push(Event::Button(button, down));
        }
    }

    pub fn tap(&mut self, button: Button) {
        self.hold(button, true);
        self.hold(button, false);
    }

    /// Holds `positive` or `negative` by the sign of `amount`, and neither for zero.
    pub fn steer(&mut self, positive: Button, negative: Button, amount: f32) {
        self.hold(positive, amount > 0.0);
        self.hold(negative, amount < 0.0);
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}
