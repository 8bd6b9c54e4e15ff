//! What this machine and this build are, and what they can do.

use std::sync::LazyLock;

use anyhow::Result;
use data_encoding::HEXLOWER;
use farshot_codec::{DecoderChoice, EncoderChoice, EncoderSettings, Speaker};
use farshot_protocol::resolution;
use farshot_protocol::variables::Variables;
use ring::digest::{SHA256, digest};

/// The version, and the start of the program file's SHA-256, which tells two builds of one version apart.
pub static BUILD: LazyLock<String> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(std::fs::read);
    let hash = program.map(|bytes| format!("+{}", HEXLOWER.encode(&digest(&SHA256, &bytes).as_ref()[..6])));
    format!("{}{}", env!("CARGO_PKG_VERSION"), hash.unwrap_or_default())
});

/// The property of a seat that cannot play sound. Its value is the reason.
pub const NO_AUDIO: &str = "no audio";

pub fn audio() -> (String, String) {
    match Speaker::open() {
        Ok(_) => ("audio".into(), "found".into()),
        Err(error) => (NO_AUDIO.into(), format!("{error:#}")),
    }
}

/// Tries one value of the variable `encoder` or `decoder`.
pub fn try_codec(variable: &str, value: &str) -> Result<()> {
    let usual = Variables::default();
    let settings =
        EncoderSettings { size: resolution::BASE, fps: usual.fps, bitrate: usual.bits_per_second() };
    if variable == "encoder" {
        EncoderChoice::find(value, settings).map(drop)
    } else {
        DecoderChoice::find(value).map(drop)
    }
}

/// Those that a system does not offer are left out.
pub fn properties() -> Vec<(String, String)> {
    let line = |file: &str, start: &str| {
        let text = std::fs::read_to_string(file).ok()?;
        let rest = text.lines().find_map(|line| line.strip_prefix(start))?;
        Some(rest.trim_matches([' ', '\t', ':', '"']).to_owned())
    };
    let properties = [
        ("name", line("/proc/sys/kernel/hostname", "").or_else(|| std::env::var("COMPUTERNAME").ok())),
        ("build", Some(BUILD.clone())),
        ("system", Some(format!("{} {}", std::env::consts::OS, std::env::consts::ARCH))),
        ("distribution", line("/etc/os-release", "PRETTY_NAME=")),
        ("kernel", line("/proc/sys/kernel/osrelease", "")),
        ("processor", line("/proc/cpuinfo", "model name")),
        ("cores", std::thread::available_parallelism().ok().map(|cores| cores.to_string())),
        ("memory", line("/proc/meminfo", "MemTotal")),
    ];
    properties.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}
