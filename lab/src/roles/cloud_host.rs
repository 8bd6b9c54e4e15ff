//! A cloud host: a frame source behind the streamer.

use std::net::SocketAddr;

use anyhow::Result;
use farshot_fps_game::{GameSource, Joined};
use farshot_protocol::frame::FrameSource;
use farshot_protocol::messages::Hello;
use farshot_protocol::variables::Settings;
use farshot_streamer::{Entrance, StreamMonitor, StreamSummary, Streamer};
use farshot_transport::JoinLink;

use super::Running;

pub struct CloudHost {
    /// For the thin client.
    pub link: JoinLink,
    /// Lines that say what it renders on, at what size, and which encoder it chose and why.
    pub description: String,
    pub monitor: StreamMonitor,
    /// For a web server, if browsers are to be let in.
    pub entrance: Entrance,
    /// A program's host has no game server, so it takes `set` and `get` itself, by this link.
    pub operator: Option<JoinLink>,
    pub running: Running<StreamSummary>,
}

/// Joins the server of `link` as a streamed player, and waits for a thin client on `listen`.
pub fn start_cloud_host(
    link: &JoinLink,
    player: impl Into<Hello>,
    settings: Settings,
    listen: SocketAddr,
) -> Result<CloudHost> {
    let source = GameSource::new(Joined::open(link, player, settings)?)?;
    let adapter = source.adapter().name.clone();
    start_source_host(source, &adapter, listen)
}

/// Streams `source`, which draws on `device`.
pub fn start_source_host(
    source: impl FrameSource + Send + 'static,
    device: &str,
    listen: SocketAddr,
) -> Result<CloudHost> {
    let mut streamer = Streamer::start(source, listen)?;
    let what = format!("Rendering {} on {device}", streamer.resolution());
    run(streamer, &what)
}

pub(super) fn run(streamer: Streamer<impl FrameSource + Send + 'static>, what: &str) -> Result<CloudHost> {
    Ok(CloudHost {
        link: streamer.link().clone(),
        description: format!("{what}\n{}", streamer.encoder()),
        monitor: streamer.monitor(),
        entrance: streamer.entrance(),
        operator: None,
        running: Running::spawn("streamer", |stop| streamer.run(stop))?,
    })
}
