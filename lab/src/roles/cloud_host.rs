//! A cloud host: a frame source behind the streamer.

use std::net::SocketAddr;

use anyhow::Result;
use farshot_fps_game::{GameSource, Joined};
use farshot_protocol::frame::FrameSource;
use farshot_protocol::variables::Settings;
use farshot_streamer::{StreamMonitor, StreamSummary, Streamer};
use farshot_transport::JoinLink;

use super::Running;

pub struct CloudHost {
    /// For the thin client.
    pub link: JoinLink,
    /// Lines that say what it renders on, at what size, and which encoder it chose and why.
    pub description: String,
    pub monitor: StreamMonitor,
    pub running: Running<StreamSummary>,
}

/// Joins the server of `link` as a streamed player, and waits for a thin client on `listen`.
pub fn start_cloud_host(
    link: &JoinLink,
    name: &str,
    settings: Settings,
    listen: SocketAddr,
) -> Result<CloudHost> {
    let source = GameSource::new(Joined::open(link, name, settings)?)?;
    let adapter = source.adapter().name.clone();
    stream(source, &adapter, listen)
}

/// Streams `source`, which draws on `device`.
pub(super) fn stream(
    source: impl FrameSource + Send + 'static,
    device: &str,
    listen: SocketAddr,
) -> Result<CloudHost> {
    let mut streamer = Streamer::start(source, listen)?;
    Ok(CloudHost {
        link: streamer.link().clone(),
        description: format!("Rendering {} on {device}\n{}", streamer.resolution(), streamer.encoder()),
        monitor: streamer.monitor(),
        running: Running::spawn("streamer", |stop| streamer.run(stop))?,
    })
}
