//! Tables of keys: what each does in our game, what it types, and what Linux calls it.

use farshot_protocol::input::Button;
use farshot_protocol::keys::{BUTTON_EXTRA, BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT, BUTTON_SIDE};
use winit::event::MouseButton;
use winit::keyboard::KeyCode::{self, *};

/// Runs of consecutive codes from `input-event-codes.h`, each after its first code. winit knows them only
/// on Linux, and a thin client on any system must send these.
#[rustfmt::skip]
const EVDEV: [(u16, &[KeyCode]); 7] = [
    (1, &[
        Escape, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0, Minus, Equal,
        Backspace, Tab, KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP, BracketLeft, BracketRight,
        Enter, ControlLeft, KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL, Semicolon, Quote, Backquote,
        ShiftLeft, Backslash, KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period, Slash, ShiftRight,
        NumpadMultiply, AltLeft, Space, CapsLock, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, NumLock, ScrollLock,
        Numpad7, Numpad8, Numpad9, NumpadSubtract, Numpad4, Numpad5, Numpad6, NumpadAdd, Numpad1, Numpad2,
        Numpad3, Numpad0, NumpadDecimal,
    ]),
    (86, &[IntlBackslash, F11, F12, IntlRo]),
    (96, &[NumpadEnter, ControlRight, NumpadDivide, PrintScreen, AltRight]),
    (102, &[Home, ArrowUp, PageUp, ArrowLeft, ArrowRight, End, ArrowDown, PageDown, Insert, Delete]),
    (117, &[NumpadEqual]),
    (119, &[Pause]),
    (124, &[IntlYen, SuperLeft, SuperRight, ContextMenu]),
];

pub fn evdev(key: KeyCode) -> Option<u16> {
    let mut codes = EVDEV.iter().flat_map(|(first, keys)| (*first..).zip(*keys));
    codes.find(|(_, candidate)| **candidate == key).map(|(code, _)| code)
}

/// Each mouse button as winit calls it, as X11 numbers it, and by its evdev code.
pub const MOUSE_BUTTONS: [(MouseButton, u32, u16); 5] = [
    (MouseButton::Left, 1, BUTTON_LEFT),
    (MouseButton::Middle, 2, BUTTON_MIDDLE),
    (MouseButton::Right, 3, BUTTON_RIGHT),
    (MouseButton::Back, 8, BUTTON_SIDE),
    (MouseButton::Forward, 9, BUTTON_EXTRA),
];

pub fn button(key: KeyCode) -> Option<Button> {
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

pub fn us_text(key: KeyCode, shift: bool) -> String {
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use winit::platform::scancode::PhysicalKeyExtScancode;

    use super::*;

    #[test]
    fn every_code_is_the_one_that_winit_has_on_linux() {
        for &key in EVDEV.iter().flat_map(|(_, keys)| *keys) {
            assert_eq!(evdev(key).map(u32::from), key.to_scancode(), "{key:?}");
        }
    }
}
