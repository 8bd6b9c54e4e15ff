//! The benchmarks give their figures. What those come to depends on the machine, and is not checked.

use serde_json::Value;

use crate::stage::Stage;

#[test]
fn each_benchmark_of_the_stream_and_the_window_gives_numbers() {
    let output =
        Stage::new().run("bench stream warp clicks start --seconds 1 --clicks 3 --resolution 320x180 --json");
    let results: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(results.len(), 4, "{output}");
    assert!(!output.contains("null"), "{output}");
    // Two different pictures of the arena are about 15 dB apart.
    assert!(results[0]["stream"]["psnr_db"].as_f64() > Some(25.0), "{output}");
    assert!(results[2]["clicks"]["streamed_p50_ms"].as_f64() > Some(0.0), "{output}");
}
