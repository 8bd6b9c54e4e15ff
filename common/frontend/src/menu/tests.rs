use farshot_protocol::controls::Controls;
use farshot_protocol::input::ClientId;
use farshot_protocol::time::Time;
use farshot_protocol::variables::{Assignments, Settings};
use winit::keyboard::KeyCode;

use super::*;
use crate::app::Event;
use crate::dialogs::{Dialogs, Gesture, Outcome};

fn set(name: &'static str, value: &str) -> Option<Choice> {
    Some(Choice::Set(name, value.into()))
}

fn press(menu: &mut Menu, key: KeyCode) -> Option<Choice> {
    menu.input(Input::Key(key, ""))
}

fn type_in(menu: &mut Menu, row: usize, number: &str) -> Option<Choice> {
    menu.input(Input::Click(Some(Spot::Item(row)), 0.0));
    menu.input(Input::Key(KeyQ, number));
    press(menu, Enter)
}

#[test]
fn escape_opens_it_on_resume_and_quit_is_the_next_row() {
    let mut dialogs = Dialogs::new(false);
    let mut press = |key| (dialogs.gesture(Time::ZERO, &Gesture::Key(key, String::new())), dialogs.is_open());
    let opened = [Escape, Escape, Escape, Enter, Escape, ArrowDown].map(|key| press(key).1);
    assert_eq!(opened, [true, false, true, false, true, true]);
    assert_eq!(press(Enter).0, Some(Outcome::Quit));
}

#[test]
fn arrows_step_from_the_value_in_force_and_stop_at_the_end() {
    let mut menu = Menu::default();
    menu.set_variables(&Variables { field_of_view: 118.0, ..Variables::default() });
    menu.go_to(3);
    let steps = [ArrowRight; 3].map(|key| press(&mut menu, key));
    assert_eq!(steps, ["119", "120", "120"].map(|value| set("fieldOfView", value)));
    menu.go_to(0);
    assert_eq!(press(&mut menu, ArrowLeft), set("sensitivity", "0.049"));
}

#[test]
fn centimetres_per_turn_follow_the_mouse_and_set_the_sensitivity() {
    let (mut menu, Row::Dial(per_turn)) = (Menu::default(), &ROWS[1]) else { panic!("it is a dial") };
    // 0.05 degrees a count is 7200 counts a turn, or nine inches at 800 dpi.
    assert!((menu.reading(per_turn) - 22.86).abs() < 1e-9);
    assert_eq!(type_in(&mut menu, 2, "1600"), set("mouseDpi", "1600"));
    assert_eq!(type_in(&mut menu, 1, "22,86"), set("sensitivity", "0.025"));
}

#[test]
fn a_number_out_of_range_changes_nothing_and_says_why() {
    let mut menu = Menu::default();
    assert_eq!(type_in(&mut menu, 1, "0"), None);
    assert_eq!(type_in(&mut menu, 3, "300"), None);
    assert!(menu.complaint.unwrap().contains("50 to 120"));
    assert_eq!(menu.variables, Variables::default());
}

#[test]
fn the_pointer_turns_switches_and_slides_dials() {
    let mut menu = Menu::default();
    let clicks = [Spot::Item(5), Spot::Item(5), Spot::Slider(4)]
        .map(|spot| menu.input(Input::Click(Some(spot), 0.26)));
    assert_eq!(clicks, [set("invertMouse", "on"), set("invertMouse", "off"), set("volume", "25")]);
}

#[test]
fn a_saved_choice_yields_to_a_flag_and_to_the_match_but_a_new_one_does_not() {
    let mut settings = Settings::new(&Assignments::of([("volume", "10")]).unwrap());
    settings.receive(Assignments::of([("mouseDpi", "400")]).unwrap());
    let mut apply = |event: fn(&'static str, String) -> Event| {
        for name in ["volume", "mouseDpi", "fieldOfView"] {
            event(name, "70".into()).apply(Time::ZERO, &mut Controls::new(ClientId(1)), &mut settings);
        }
        let variables = settings.variables();
        (variables.volume, variables.mouse_dpi, variables.field_of_view)
    };
    assert_eq!(apply(Event::Recall), (10, 400, 70.0));
    assert_eq!(apply(Event::Set), (70, 70, 70.0));
}

#[test]
fn choices_come_back_from_their_file_even_after_notepad() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/menu.txt");
    let mut saved = Saved::load(path.clone()).unwrap();
    saved.write().unwrap();
    assert!(!path.exists());
    saved.set("volume", "35");
    saved.set("invertMouse", "on");
    saved.write().unwrap();
    assert_eq!(Saved::load(path.clone()).unwrap().values, saved.values);

    let text = format!("\u{feff}{}", std::fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, text.replace('\n', "").into_bytes(), text.into_bytes()] {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Saved::load(path.clone()).unwrap().values, saved.values);
    }
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cannot_set_a_condition() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (text, cause) in [
        ("volume 5\n\nvolume loud".into(), "line 3"),
        ("cloudRtt off".into(), "cloudRtt is not in the menu"),
        ("\n".repeat(5000), "longer than"),
    ] {
        std::fs::write(file.path(), text).unwrap();
        let message = format!("{:#}", Saved::load(file.path().into()).err().unwrap());
        assert!(message.contains(cause), "{message}");
    }
}
