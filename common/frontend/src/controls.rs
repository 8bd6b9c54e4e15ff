//! What keys and the mouse mean. Keys go by position, so WASD stays under the hand on any layout.

use farshot_protocol::input::Button;
use farshot_protocol::keys::BUTTON_LEFT;
use winit::keyboard::KeyCode::{self, *};

use crate::app::Event;
use crate::dialogs::Gesture;
use crate::keys::{button, evdev, us_text};

#[derive(Debug, PartialEq)]
pub enum Action {
    Send(Event),
    ShowConsole(bool),
    /// A key for the console, with the text that it types.
    Type(KeyCode, String),
    Dialog(Gesture),
    FreePointer,
    TakePointer,
    ToggleFullScreen,
    Screenshot,
}

/// Who gets the keys and the mouse.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Listener {
    #[default]
    Game,
    Console,
    Dialog,
}

#[derive(Default)]
pub struct Controls {
    /// Whether the keys that would show or change a study's condition do nothing.
    locked: bool,
    /// Whether the game is another program, which gets every key as it is.
    foreign: bool,
    listener: Listener,
    /// Every key that is down. A press of one of these is an auto-repeat.
    down: Vec<KeyCode>,
    /// The keys that are down in the game.
    playing: Vec<KeyCode>,
    firing: bool,
    /// Motion that has not yet made a whole count.
    fraction: (f64, f64),
    /// Likewise of the wheel, which a touchpad turns by fractions of a step.
    wheel: f32,
    /// The last motion, while its second copy is still to come.
    echo: Option<(f64, f64)>,
}

impl Controls {
    pub fn new(locked: bool) -> Self {
        Self { locked, ..Self::default() }
    }

    /// Follows what the window shows: a dialog or the game, and ours or another program.
    pub fn follow(&mut self, dialog: bool, foreign: bool) -> Vec<Action> {
        let mut actions = Vec::new();
        if std::mem::replace(&mut self.foreign, foreign) != foreign {
            actions.push(self.release_buttons());
        }
        if dialog && self.listener != Listener::Dialog {
            self.listener = Listener::Dialog;
            actions.extend([Action::ShowConsole(false), self.release_buttons(), Action::FreePointer]);
        } else if !dialog && self.listener == Listener::Dialog {
            self.listener = Listener::Game;
            actions.push(Action::TakePointer);
        }
        actions
    }

    /// `text` is what the key types, or `None` where the system cannot say and a US layout is assumed.
    pub fn press(&mut self, key: KeyCode, text: Option<&str>) -> Vec<Action> {
        let repeat = self.down.contains(&key);
        if !repeat {
            self.down.push(key);
        }
        if let Some(command) = self.command(key) {
            return if repeat { Vec::new() } else { self.obey(command) };
        }
        let text = || text.map_or_else(|| us_text(key, self.holds([ShiftLeft, ShiftRight])), str::to_owned);
        match self.listener {
            Listener::Console => vec![Action::Type(key, text())],
            Listener::Dialog if repeat => vec![Action::Dialog(Gesture::Repeat(key, text()))],
            Listener::Dialog => vec![Action::Dialog(Gesture::Key(key, text()))],
            Listener::Game if repeat => Vec::new(),
            Listener::Game => {
                let event = self.edge(key, true);
                self.playing.push(key);
                event.into_iter().collect()
            }
        }
    }

    fn holds(&self, either: [KeyCode; 2]) -> bool {
        either.iter().any(|key| self.down.contains(key))
    }

    /// Which of Farshot's own keys `key` stands for now.
    fn command(&self, key: KeyCode) -> Option<KeyCode> {
        // The right Alt is AltGr, which Windows reports with a Ctrl.
        let chord = self.foreign && self.holds([ControlLeft, ControlRight]) && self.down.contains(&AltLeft);
        match key {
            // Linux keeps Ctrl+Alt with an F key for changing terminal, so each has a letter as well.
            KeyM if chord => Some(Escape),
            KeyO if chord => Some(F1),
            KeyC if chord => Some(F3),
            KeyF if chord => Some(F11),
            KeyP if chord => Some(F12),
            _ if self.foreign && !chord && self.listener == Listener::Game => None,
            Backquote if self.listener != Listener::Dialog => Some(F3),
            Escape | F1 | F2 | F3 | F11 | F12 => Some(key),
            _ => None,
        }
    }

    fn obey(&mut self, command: KeyCode) -> Vec<Action> {
        match (command, self.listener) {
            (F3 | Escape, Listener::Console) => {
                self.listener = Listener::Game;
                vec![Action::ShowConsole(false)]
            }
            (Escape, _) => vec![Action::Dialog(Gesture::Key(Escape, String::new()))],
            (F11, _) => vec![Action::ToggleFullScreen],
            _ if self.locked => Vec::new(),
            (F3, Listener::Game) => {
                self.listener = Listener::Console;
                vec![Action::ShowConsole(true), self.release_buttons()]
            }
            (F1, _) => vec![Action::Send(Event::ToggleOverlay)],
            (F2, _) => vec![Action::Send(Event::NextCloudRtt)],
            (F12, _) => vec![Action::Screenshot],
            _ => Vec::new(),
        }
    }

    pub fn release(&mut self, key: KeyCode) -> Option<Action> {
        self.down.retain(|&down| down != key);
        self.playing.swap_remove(self.playing.iter().position(|&playing| playing == key)?);
        self.edge(key, false)
    }

    /// The game's event for `key`, unless another key is holding the same button down.
    fn edge(&self, key: KeyCode, down: bool) -> Option<Action> {
        if self.foreign {
            return evdev(key).map(|code| Action::Send(Event::Key(code, down)));
        }
        let shared = self.playing.iter().any(|&other| button(other) == button(key));
        let button =
            button(key).filter(|&button| !(shared || self.locked && button == Button::RewindView))?;
        Some(Action::Send(Event::Button(button, down)))
    }

    /// Takes a mouse button by its evdev code.
    pub fn click(&mut self, code: u16, down: bool) -> Vec<Action> {
        let mut actions = Vec::new();
        match self.listener {
            Listener::Console => {}
            Listener::Dialog => {
                actions.extend((code == BUTTON_LEFT).then_some(Action::Dialog(Gesture::Button(down))))
            }
            Listener::Game => {
                if self.foreign {
                    actions.push(Action::Send(Event::Key(code, down)));
                } else if code == BUTTON_LEFT && std::mem::replace(&mut self.firing, down) != down {
                    actions.push(Action::Send(Event::Button(Button::Fire, down)));
                }
                actions.extend(down.then_some(Action::TakePointer));
            }
        }
        actions
    }

    pub fn wheel(&mut self, steps: f32) -> Option<Action> {
        match self.listener {
            Listener::Dialog => Some(Action::Dialog(Gesture::Wheel(steps))),
            Listener::Game if self.foreign => {
                let total = self.wheel + steps;
                self.wheel = total.fract();
                (total.abs() >= 1.0).then_some(Action::Send(Event::Wheel(total as i32)))
            }
            _ => None,
        }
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
        if self.listener != Listener::Game {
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

#[cfg(test)]
mod tests;
