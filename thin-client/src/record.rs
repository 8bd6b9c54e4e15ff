//! A record of every frame, presented or not. `docs/records.md` defines each field.

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FrameRecord {
    pub frame: u64,
    /// On the cloud host's clock. The times after it are on the thin client's.
    pub captured_ms: Option<f64>,
    pub render_ms: Option<f64>,
    pub encode_ms: Option<f64>,
    pub bytes: Option<usize>,
    pub key: Option<bool>,
    pub first_packet_ms: Option<f64>,
    pub arrived_ms: Option<f64>,
    pub decoded_ms: Option<f64>,
    pub presented_ms: Option<f64>,
    pub waited_ms: Option<f64>,
    pub queue_depth: usize,
    /// Why it was not presented.
    pub dropped: Option<String>,
    pub click_to_photon_ms: Option<f64>,
    pub playout: &'static str,
    pub vsync: bool,
    pub refresh_hz: Option<f64>,
}
