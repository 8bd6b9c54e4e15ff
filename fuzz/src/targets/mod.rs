//! Every parser, by the name that `scripts/fuzz` takes.

mod files;
mod messages;
mod server;
mod stream;
mod words;

/// Above what the largest plan's schedule takes.
const MOST_BYTES: u64 = 64 << 20;

pub struct Target {
    pub name: &'static str,
    /// Inputs that the parser accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Panics if it does not hold, and tells whether the parser accepted the input.
    property: fn(&[u8]) -> bool,
    /// How many mutations the tests try.
    #[cfg_attr(not(test), expect(dead_code))]
    pub quick_runs: usize,
}

impl Target {
    pub fn check(&self, input: &[u8]) -> bool {
        let mut accepted = false;
        let peak = allocation_counter::measure(|| accepted = (self.property)(input)).bytes_max;
        assert!(peak <= MOST_BYTES, "{} took {peak} bytes for an input of {}", self.name, input.len());
        accepted
    }
}

const fn target(
    name: &'static str,
    seeds: fn() -> Vec<Vec<u8>>,
    property: fn(&[u8]) -> bool,
    quick_runs: usize,
) -> Target {
    Target { name, seeds, property, quick_runs }
}

pub static TARGETS: &[Target] = &[
    target("message", messages::value_seeds, messages::value, 20_000),
    target("channel", messages::channel_seeds, messages::channel, 5000),
    target("snapshot", messages::snapshot_seeds, messages::snapshot, 5000),
    target("input", messages::input_seeds, messages::input, 5000),
    target("page", messages::page_seeds, messages::page, 5000),
    target("server", server::seeds, server::property, 300),
    target("frames", stream::frames_seeds, stream::frames, 100),
    target("rtp", stream::rtp_seeds, stream::rtp, 2000),
    target("rtcp", stream::rtcp_seeds, stream::rtcp, 1000),
    target("sdp", stream::sdp_seeds, stream::sdp, 300),
    target("variable", words::variable_seeds, words::variable, 10_000),
    target("join-link", words::join_link_seeds, words::join_link, 10_000),
    target("link", words::link_seeds, words::link, 10_000),
    target("trace", files::trace_seeds, files::trace, 3000),
    target("plan", files::plan_seeds, files::plan, 500),
    target("hosts", files::hosts_seeds, files::hosts, 2000),
    target("map", files::map_seeds, files::map, 1000),
];

fn texts<T: AsRef<[u8]>>(texts: impl IntoIterator<Item = T>) -> Vec<Vec<u8>> {
    texts.into_iter().map(|text| text.as_ref().to_vec()).collect()
}

/// `input` as text that can name no file outside the folder that it is read from.
fn confined(input: &[u8]) -> String {
    let mut previous = ' ';
    let confine = |letter| {
        let follows_a_name = std::mem::replace(&mut previous, letter).is_ascii_alphanumeric();
        if letter == '\\' || letter == '/' && !follows_a_name { '_' } else { letter }
    };
    String::from_utf8_lossy(input).chars().map(confine).collect()
}
