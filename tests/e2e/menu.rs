//! The menu in the real window, and the choices that it keeps.

use crate::stage::{Process, Stage, eventually};

fn play(stage: &Stage, flags: &str) -> Process {
    let mut command = stage.farshot(&format!("play --bots 0 --resolution 640x360 {flags}"));
    command.env("XDG_CONFIG_HOME", stage.path("config"));
    let play = stage.spawn(command);
    eventually("a picture", || (stage.screenshot().pixel(320, 300) != [0; 3]).then_some(()));
    play
}

fn come_to(stage: &Stage, values: [(&str, &str); 2]) {
    let hold = || values.iter().all(|(name, value)| stage.run(&format!("get {name}")).trim() == *value);
    eventually(&format!("{values:?}"), || hold().then_some(()));
}

#[test]
fn the_menus_choices_reach_the_game_and_come_back_unless_a_flag_says_otherwise() {
    let stage = Stage::with_display("800x450");
    let streamed = play(&stage, "");
    stage.xdotool("key Escape Up Up Return Up Up 1 0 5 Return");
    come_to(&stage, [("fieldOfView", "105"), ("invertMouse", "on")]);

    let fills_the_screen = || stage.screenshot().pixel(790, 400) != [0; 3];
    stage.xdotool("key Escape F11");
    eventually("F11 to fill the screen", || fills_the_screen().then_some(()));
    come_to(&stage, [("fullScreen", "on"), ("fieldOfView", "105")]);
    stage.run("set fullScreen off");
    eventually("the variable to undo that", || (!fills_the_screen()).then_some(()));
    stage.xdotool("key Escape Down Return");
    streamed.succeed();

    let local = play(&stage, "--local --field-of-view 70");
    come_to(&stage, [("invertMouse", "on"), ("fieldOfView", "70")]);
    local.interrupt();
}
