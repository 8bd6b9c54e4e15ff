use super::*;
use crate::LinkPair;

const FRAME_MS: f64 = 1000.0 / 60.0;
const PACKETS_PER_FRAME: usize = 6;
/// Frames that arrive together after a stall are decoded one after another.
const DECODE_MS: f64 = 1.5;

/// Interrupt magnitude in ms/s of an unbuffered 60 fps stream: the excess of each gap between presented
/// frames over two frame periods. A frame's packets are sent `spacing_ms` apart.
fn interrupt_magnitude(preset: &str, seed: u64, seconds: usize, spacing_ms: f64) -> f64 {
    let times: Vec<_> = (0..seconds * 60 * PACKETS_PER_FRAME)
        .map(|packet| {
            (packet / PACKETS_PER_FRAME) as f64 * FRAME_MS + (packet % PACKETS_PER_FRAME) as f64 * spacing_ms
        })
        .map(ms)
        .collect();
    let run = run_at(LinkPair::both(&link(preset)).down, seed, 1100, &times);
    assert!(run.numbers.iter().copied().eq(0..times.len()));
    let (mut presented, mut excess) = (None::<f64>, 0.0);
    for frame in run.arrivals_ms.chunks(PACKETS_PER_FRAME) {
        let next = frame[PACKETS_PER_FRAME - 1].max(presented.unwrap_or(0.0)) + DECODE_MS;
        excess += presented.map_or(0.0, |previous| (next - previous - 2.0 * FRAME_MS).max(0.0));
        presented = Some(next);
    }
    excess / seconds as f64
}

#[test]
fn the_jitter_presets_measure_what_the_study_did() {
    for (preset, study) in [("jitter-low", 152.0), ("jitter-high", 334.0)] {
        for spacing_ms in [0.0, 1.0] {
            let runs: Vec<_> =
                (0..200).map(|seed| interrupt_magnitude(preset, seed, 20, spacing_ms)).collect();
            let mean = runs.iter().sum::<f64>() / runs.len() as f64;
            let (least, most) =
                runs.iter().fold((mean, mean), |(least, most), &run| (run.min(least), run.max(most)));
            println!("{preset}, packets {spacing_ms} ms apart: {mean:.1} ms/s, from {least:.1} to {most:.1}");
            assert_near(mean, study, study * 0.01);
            assert_near(least, study, study * 0.1);
            assert_near(most, study, study * 0.1);
        }
    }
}

#[test]
fn the_jitter_presets_spare_the_upstream_and_plain_stalls_do_not() {
    let pair = LinkPair::both(&link("jitter-low delay 25ms"));
    assert_eq!((pair.up.to_string().as_str(), pair.down.base_delay()), ("delay 25ms", ms(25.0)));
    let stalled = |link| run_at(link, 1, 8, &evenly(2000, 1.0)).stats.stalled > 0;
    assert_eq!([pair.up, pair.down].map(stalled), [false, true]);
    assert!(stalled(LinkPair::both(&link("stall 30ms 60ms 5/s")).up));
}

#[test]
fn one_direction_of_a_link_is_what_it_displays() {
    for text in ["jitter-low", "wifi jitter-high", "jitter-low wifi", "jitter-low stall 9ms 1/s"] {
        let up = LinkPair::both(&link(text)).up;
        let shown = link(&up.to_string()).one_way(crate::Direction::Up);
        assert!(run_at(up, 1, 8, &evenly(9000, 2.0)) == run_at(shown, 1, 8, &evenly(9000, 2.0)), "{text}");
    }
}

#[test]
fn words_win_over_a_preset_wherever_they_stand() {
    assert_eq!(link("satellite").base_delay(), ms(300.0));
    for text in ["satellite delay 20ms", "20ms satellite"] {
        assert!(run(text, 3000) == run("delay 20ms loss 0.5% rate 15mbit", 3000), "{text}");
    }
}

#[test]
fn every_preset_carries_a_video_stream() {
    for preset in ["cable", "wifi", "lte", "satellite"] {
        let stats = run_at(link(preset), 1, 1200, &evenly(20_000, 1.0)).stats;
        assert!(stats.drops.limit == 0 && stats.loss() < 0.01 && stats.delay.mean_ms() > 2.0, "{preset}");
    }
}
