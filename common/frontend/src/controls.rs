//! What keys and the mouse mean. Keys go by position, so WASD stays under the hand on any layout.

use farshot_protocol::input::Button;
use winit::keyboard::KeyCode::{self, *};

use crate::app::Event;

#[derive(Debug, PartialEq)]
pub enum Action {
    Send(Event),
    ShowConsole(bool),
    /// A key for the console, with the text that it types.
    Type(KeyCode, String),
    FreePointer,
    ToggleFullScreen,
    Screenshot,
}

#[derive(Default)]
pub struct Controls {
    console_open: bool,
    /// Every key that is down. A press of one of these is an auto-repeat.
    down: Vec<KeyCode>,
    /// The keys that are holding a button down in the game.
    playing: Vec<KeyCode>,
    firing: bool,
    /// Motion that has not yet made a whole count.
    fraction: (f64, f64),
    /// The last motion, while its second copy is still to come.
    echo: Option<(f64, f64)>,
}

impl Controls {
    /// `text` is what the key types, or `None` where the system cannot say and a US layout is assumed.
    pub fn press(&mut self, key: KeyCode, text: Option<&str>) -> Vec<Action> {
        let repeat = self.down.contains(&key);
        if !repeat {
            self.down.push(key);
        }
        match key {
            Backquote | F3 | Escape | F1 | F2 | F11 | F12 if repeat => Vec::new(),
            Backquote | F3 | Escape if self.console_open => {
                self.console_open = false;
                vec![Action::ShowConsole(false)]
            }
            Backquote | F3 => {
                self.console_open = true;
                vec![Action::ShowConsole(true), self.release_buttons()]
            }
            Escape => vec![Action::FreePointer],
            F1 => vec![Action::Send(Event::ToggleOverlay)],
            F2 => vec![Action::Send(Event::NextCloudRtt)],
            F11 => vec![Action::ToggleFullScreen],
            F12 => vec![Action::Screenshot],
            _ if self.console_open => {
                let shift = self.down.iter().any(|key| matches!(key, ShiftLeft | ShiftRight));
                vec![Action::Type(key, text.map_or_else(|| us_text(key, shift), str::to_owned))]
            }
            _ if repeat || button(key).is_none() => Vec::new(),
            _ => {
                let event = self.edge(key, true);
                self.playing.push(key);
                event.into_iter().collect()
            }
        }
    }

    pub fn release(&mut self, key: KeyCode) -> Option<Action> {
        self.down.retain(|&down| down != key);
        self.playing.swap_remove(self.playing.iter().position(|&playing| playing == key)?);
        self.edge(key, false)
    }

    /// The event for `key`'s button, unless another key is holding that button down.
    fn edge(&self, key: KeyCode, down: bool) -> Option<Action> {
        let shared = self.playing.iter().any(|&other| button(other) == button(key));
        button(key).filter(|_| !shared).map(|button| Action::Send(Event::Button(button, down)))
    }

    pub fn fire(&mut self, down: bool) -> Option<Action> {
        let changed = !self.console_open && std::mem::replace(&mut self.firing, down) != down;
        changed.then_some(Action::Send(Event::Button(Button::Fire, down)))
    }

    /// Motion from a source that reports each movement twice in a row.
    pub fn doubled_motion(&mut self, dx: f64, dy: f64) -> Option<Action> {
        if self.echo.take() == Some((dx, dy)) {
            return None;
        }
        self.echo = Some((dx, dy));
        self.motion(dx, dy)
    }

    pub fn motion(&mut self, dx: f64, dy: f64) -> Option<Action> {
        if self.console_open {
            return None;
        }
        let (x, y) = (self.fraction.0 + dx, self.fraction.1 + dy);
        self.fraction = (x.fract(), y.fract());
        let (dx, dy) = (x as i32, y as i32);
        ((dx, dy) != (0, 0)).then_some(Action::Send(Event::Mouse { dx, dy }))
    }

    /// Releases will go to another window from now on.
    pub fn lose_focus(&mut self) -> Action {
        self.down.clear();
        self.release_buttons()
    }

    fn release_buttons(&mut self) -> Action {
        self.playing.clear();
        self.firing = false;
        Action::Send(Event::ReleaseAll)
    }
}

fn button(key: KeyCode) -> Option<Button> {
    Some(match key {
        KeyW | ArrowUp => Button::Forward,
        KeyS | ArrowDown => Button::Back,
        KeyA | ArrowLeft => Button::Left,
        KeyD | ArrowRight => Button::Right,
        Space => Button::Jump,
        ShiftLeft | ShiftRight => Button::Sprint,
        KeyR => Button::Reload,
        Tab => Button::Scores,
        KeyV => Button::RewindView,
        _ => return None,
    })
}

fn us_text(key: KeyCode, shift: bool) -> String {
    const ROWS: [(&[KeyCode], [&str; 2]); 5] = [
        (
            &[Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9],
            ["123456789", "!@#$%^&*("],
        ),
        (&[Digit0, Minus, Equal, BracketLeft, BracketRight, Backslash, Space], ["0-=[]\\ ", ")_+{}| "]),
        (&[KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP], ["qwertyuiop", "QWERTYUIOP"]),
        (
            &[KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL, Semicolon, Quote],
            ["asdfghjkl;'", "ASDFGHJKL:\""],
        ),
        (&[KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period, Slash], ["zxcvbnm,./", "ZXCVBNM<>?"]),
    ];
    let pairs = ROWS.iter().flat_map(|(keys, texts)| keys.iter().zip(texts[usize::from(shift)].chars()));
    pairs.filter(|(candidate, _)| **candidate == key).map(|(_, character)| character).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edge(button: Button, down: bool) -> Action {
        Action::Send(Event::Button(button, down))
    }

    #[test]
    fn auto_repeat_is_ignored_in_the_game_and_types_in_the_console() {
        let mut controls = Controls::default();
        for key in [KeyW, F2, F3] {
            assert!(!controls.press(key, None).is_empty());
            assert_eq!(controls.press(key, None), []);
        }
        for _ in 0..2 {
            assert_eq!(controls.press(KeyQ, Some("a")), [Action::Type(KeyQ, "a".into())]);
        }
    }

    #[test]
    fn a_button_with_two_keys_is_down_until_both_are_up() {
        let mut controls = Controls::default();
        assert_eq!(controls.press(KeyW, None), [edge(Button::Forward, true)]);
        assert_eq!(controls.press(ArrowUp, None), []);
        assert_eq!(controls.release(KeyW), None);
        assert_eq!(controls.release(ArrowUp), Some(edge(Button::Forward, false)));
    }

    #[test]
    fn the_console_releases_everything_and_keeps_input_from_the_game() {
        let mut controls = Controls::default();
        controls.press(KeyW, None);
        controls.fire(true);
        assert_eq!(
            controls.press(Backquote, None),
            [Action::ShowConsole(true), Action::Send(Event::ReleaseAll)]
        );
        assert_eq!(
            [controls.release(KeyW), controls.fire(true), controls.motion(5.0, 5.0)],
            [None, None, None]
        );
        controls.press(ShiftLeft, None);
        assert_eq!(controls.press(Digit5, None), [Action::Type(Digit5, "%".into())]);
        assert_eq!(controls.press(Escape, None), [Action::ShowConsole(false)]);
        assert_eq!(controls.fire(true), Some(edge(Button::Fire, true)));
    }

    #[test]
    fn a_key_released_in_another_window_works_again_afterwards() {
        let mut controls = Controls::default();
        controls.press(KeyD, None);
        assert_eq!(controls.lose_focus(), Action::Send(Event::ReleaseAll));
        assert_eq!(controls.press(KeyD, None), [edge(Button::Right, true)]);
    }

    #[test]
    fn doubled_motion_counts_once_even_when_movements_are_alike() {
        let mut controls = Controls::default();
        let counted =
            [2.0, 2.0, 2.0, 2.0, 3.0, 5.0, 5.0].map(|dx| controls.doubled_motion(dx, 0.0).is_some());
        assert_eq!(counted, [true, false, true, false, true, true, false]);
    }

    #[test]
    fn fractions_of_a_count_add_up() {
        let mut controls = Controls::default();
        let mut total = (0, 0);
        for _ in 0..100 {
            if let Some(Action::Send(Event::Mouse { dx, dy })) = controls.motion(0.25, -1.5) {
                total = (total.0 + dx, total.1 + dy);
            }
        }
        assert_eq!(total, (25, -150));
    }
}
