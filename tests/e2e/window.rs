//! The real window under Xvfb, with a synthetic mouse and keyboard.

use crate::stage::{Screenshot, Stage, eventually};

fn patch_is(stage: &Stage, white: bool) {
    let uniform = |shot: Screenshot| {
        [(2, 2), (61, 2), (32, 32), (2, 61), (61, 61)].iter().all(|&(x, y)| {
            shot.pixel(x, y).iter().all(|level| if white { *level > 235 } else { *level < 20 })
        })
    };
    eventually("the latency patch to follow the button", || uniform(stage.screenshot()).then_some(()));
}

fn variable_is(stage: &Stage, name: &str, value: &str) {
    eventually(&format!("{name} to be {value}"), || {
        (stage.run(&format!("get {name}")).trim() == value).then_some(())
    });
}

/// The share of pixels that differ plainly between two screenshots.
fn change(before: &Screenshot, after: &Screenshot) -> f32 {
    before.rgb.iter().zip(&after.rgb).filter(|(before, after)| before.abs_diff(**after) > 30).count() as f32
        / before.rgb.len() as f32
}

#[test]
fn mouse_keys_and_console_drive_the_game_with_and_without_the_stream() {
    for how in ["", "--local"] {
        let stage = Stage::with_display("640x360");
        let play = stage.start(&format!(
            "play {how} --bots 0 --resolution 640x360 --latency-patch --overlay off --shot-log shots.csv"
        ));
        play.line("F1 overlay");
        eventually("a picture", || (stage.screenshot().pixel(320, 300) != [0; 3]).then_some(()));
        patch_is(&stage, false);
        stage.xdotool("mousemove 320 180 mousedown 1");
        patch_is(&stage, true);
        stage.xdotool("mouseup 1");
        patch_is(&stage, false);
        eventually("a shot", || stage.csv("shots.csv").pop());

        for motion in ["mousemove_relative 900 0", "keydown s"] {
            let before = stage.screenshot();
            stage.xdotool(motion);
            eventually("the view to change", || (change(&before, &stage.screenshot()) > 0.15).then_some(()));
        }
        stage.xdotool("keyup s key F2");
        variable_is(&stage, "cloudRtt", "off");
        stage.xdotool("key grave");
        stage.xdotool("type rollback-threshold=120");
        stage.xdotool("key Return");
        variable_is(&stage, "rollbackThreshold", "120ms");
        assert!(play.interrupt().contains("\nyou "));
        assert!(stage.refuse("get cloudRtt").contains("No match"));
    }
}

/// Whether the range's magenta board is at column `x` of the crosshair's row.
fn is_target(shot: &Screenshot, x: usize) -> bool {
    let [red, green, blue] = shot.pixel(x, 180);
    red > 200 && green < 60 && blue > 200
}

/// With every input packet to the cloud host lost, the picture turns only by late warp, and a shot goes only by
/// the direct path.
#[test]
fn the_warped_pixels_under_the_crosshair_match_the_verdict() {
    let stage = Stage::with_display("640x360");
    let play = stage.start("play --mode range --range-target still --resolution 640x360 --overlay off --latency-patch --rollback-threshold 2s --shot-log shots.csv");
    play.line("F1 overlay");
    stage.xdotool("mousemove 320 180");
    let board = || {
        let shot = stage.screenshot();
        let columns: Vec<_> = (0..640).filter(|x| is_target(&shot, *x)).collect();
        Some((*columns.first()?, *columns.last()?, is_target(&shot, 320), shot))
    };
    eventually("a shot by the direct path", || {
        stage.xdotool("click 1");
        stage.csv("shots.csv").into_iter().find(|shot| shot["path"] == "direct")
    });
    stage.run("set tcCsUp loss 100%");

    // A count is 0.05°, or 0.28 pixels at the centre. The board is 22 pixels wide.
    let mut turned = 0;
    for (counts, hit) in [(300, false), (25, true), (-60, false), (-25, true), (60, false)] {
        stage
            .xdotool(&format!("mousemove_relative -- {} 0", counts - std::mem::replace(&mut turned, counts)));
        let expected = 320.0 - 320.0 * (counts as f32 * 0.05).to_radians().tan();
        let in_place = |(left, right, ..): &(usize, usize, bool, Screenshot)| {
            ((left + right + 1) as f32 / 2.0 - expected).abs() < 2.5
        };
        let (.., under_crosshair, shot) = eventually("the warp", || board().filter(in_place));
        assert!(
            [0, 639].iter().all(|x| shot.pixel(*x, 250).iter().any(|level| *level > 60)),
            "an edge went blank"
        );
        assert_eq!(
            (shot.pixel(60, 32), shot.pixel(68, 32)[2] > 100),
            ([0; 3], true),
            "the latency patch moved"
        );

        let fired = stage.csv("shots.csv").len();
        stage.xdotool("click 1");
        let verdict = eventually("the verdict", || {
            stage.csv("shots.csv").into_iter().skip(fired).find(|shot| shot["hit_off"].is_empty())
        });
        assert_eq!(
            (under_crosshair, verdict["hit"].as_str(), verdict["path"].as_str()),
            (hit, hit.to_string().as_str(), "direct")
        );
    }
}
