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
    controls.click(BUTTON_LEFT, true);
    assert_eq!(controls.press(Backquote, None), [Action::ShowConsole(true), Action::Send(Event::ReleaseAll)]);
    assert_eq!([controls.release(KeyW), controls.motion(5.0, 5.0)], [None, None]);
    assert_eq!(controls.click(BUTTON_LEFT, true), []);
    controls.press(ShiftLeft, None);
    assert_eq!(controls.press(Digit5, None), [Action::Type(Digit5, "%".into())]);
    assert_eq!(controls.press(Escape, None), [Action::ShowConsole(false)]);
    assert_eq!(controls.click(BUTTON_LEFT, true), [edge(Button::Fire, true), Action::TakePointer]);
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
    let counted = [2.0, 2.0, 2.0, 2.0, 3.0, 5.0, 5.0].map(|dx| controls.doubled_motion(dx, 0.0).is_some());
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

#[test]
fn a_locked_window_ignores_every_key_that_would_show_or_change_the_condition() {
    let mut controls = Controls::new(true);
    for key in [F1, F2, F3, Backquote, F12, KeyV] {
        assert_eq!(controls.press(key, None), []);
        assert_eq!(controls.release(key), None);
    }
    assert_eq!(controls.press(KeyW, None), [edge(Button::Forward, true)]);
}

#[test]
fn a_dialog_lets_go_of_the_game_and_hands_the_pointer_back() {
    let mut controls = Controls::default();
    controls.press(KeyW, None);
    let opened = [Action::ShowConsole(false), Action::Send(Event::ReleaseAll), Action::FreePointer];
    assert_eq!(controls.follow(true, false), opened);
    assert_eq!(controls.press(KeyW, None), [Action::Dialog(Gesture::Repeat(KeyW, "w".into()))]);
    assert_eq!(controls.press(Backquote, None), [Action::Dialog(Gesture::Key(Backquote, "".into()))]);
    assert_eq!([controls.release(KeyW), controls.motion(5.0, 5.0)], [None, None]);
    assert_eq!(controls.follow(false, false), [Action::TakePointer]);
    assert_eq!(controls.follow(false, false), []);
}

#[test]
fn another_program_gets_our_own_keys_unless_ctrl_and_alt_are_held() {
    let raw = |code, down| Action::Send(Event::Key(code, down));
    let mut controls = Controls::default();
    controls.follow(false, true);
    for (key, code) in [(Escape, 1), (Tab, 15), (Backquote, 41), (F1, 59), (KeyW, 17), (KeyM, 50)] {
        assert_eq!(controls.press(key, None), [raw(code, true)]);
        assert_eq!(controls.press(key, None), []);
        assert_eq!(controls.release(key), Some(raw(code, false)));
    }
    assert_eq!(controls.click(BUTTON_LEFT + 1, false), [raw(BUTTON_LEFT + 1, false)]);
    assert_eq!([controls.wheel(-0.5), controls.wheel(-0.75)], [None, Some(Action::Send(Event::Wheel(-1)))]);
    controls.press(ControlLeft, None);
    controls.press(AltLeft, None);
    for key in [F1, KeyO] {
        assert_eq!(controls.press(key, None), [Action::Send(Event::ToggleOverlay)]);
        assert_eq!(controls.release(key), None);
    }
}

#[test]
fn our_own_game_is_sent_no_raw_keys() {
    let mut controls = Controls::default();
    assert_eq!(controls.press(KeyQ, None), []);
    assert_eq!(controls.click(BUTTON_LEFT + 1, false), []);
    assert_eq!(controls.wheel(3.0), None);
}
