//! `farshot set` and `farshot get`, and how they find this user's match without being told.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use farshot_protocol::messages::{Reply, Request};
use farshot_protocol::wire;
use farshot_transport::quic::Connection;
use farshot_transport::{JoinLink, Role};
use tempfile::NamedTempFile;

use crate::flags::join_link;

#[derive(clap::Args)]
struct Target {
    /// The operator's link that `farshot server` printed [default: this user's only match on this machine]
    #[arg(long, visible_alias = "link", value_name = "JOIN_LINK")]
    operator: Option<String>,
}

/// Change a variable of a running match
#[derive(clap::Args)]
pub struct SetArgs {
    name: String,
    /// Several words are one value: `farshot set tcCs delay 50ms loss 1%`
    #[arg(required = true, value_parser = not_a_flag, allow_hyphen_values = true, num_args = 1)]
    value: String,
    #[arg(hide = true)]
    more: Vec<String>,
    #[command(flatten)]
    target: Target,
}

/// Print a variable of a running match, or all of them
#[derive(clap::Args)]
pub struct GetArgs {
    name: Option<String>,
    #[command(flatten)]
    target: Target,
}

/// A value may be negative, like `-17ms`.
fn not_a_flag(text: &str) -> Result<String, &'static str> {
    if text.starts_with("--") { Err("give the value before any flag") } else { Ok(text.into()) }
}

pub fn set(args: SetArgs) -> Result<()> {
    let value = [vec![args.value], args.more].concat().join(" ");
    say!("{}", ask(&args.target.link()?, &Request::Set { name: args.name, value })?);
    Ok(())
}

pub fn get(args: GetArgs) -> Result<()> {
    say!("{}", ask(&args.target.link()?, &Request::Get { name: args.name })?);
    Ok(())
}

pub fn ask(link: &JoinLink, request: &Request) -> Result<String> {
    let (_connection, reply) = Connection::open(link, &wire::encode(request), |_| {})?;
    wire::decode::<Reply>(&reply)?.map_err(|reason| anyhow!(reason))
}

impl Target {
    fn link(&self) -> Result<JoinLink> {
        if let Some(link) = &self.operator {
            return join_link(link, Role::Operator);
        }
        match &local_matches()?[..] {
            [only] => Ok(only.clone()),
            [] => bail!(
                "No match of yours is running on this machine. Start one, or give --operator and its link."
            ),
            many => bail!(
                "{} matches of yours are running on this machine. Give --operator and the link of one.",
                many.len()
            ),
        }
    }
}

/// Not the runtime folder: a shell opened by `su` or cron has none, and must still find the match.
fn registry() -> Result<PathBuf> {
    let folder = dirs::state_dir()
        .or_else(dirs::cache_dir)
        .context("Cannot find your home folder. Set HOME")?
        .join("farshot/matches");
    fs::create_dir_all(&folder).with_context(|| format!("Cannot create {}", folder.display()))?;
    Ok(folder)
}

/// Leaves the operator's link in a file that only this user can read, until the result is dropped. The file
/// is locked, and a lock dies with its process, so one left by a crash is known to be stale.
pub fn register(link: &JoinLink) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(registry()?)?;
    file.as_file().lock()?;
    write!(file, "{link}")?;
    Ok(file)
}

fn local_matches() -> Result<Vec<JoinLink>> {
    let running = |path: PathBuf| {
        let link = fs::read_to_string(&path).ok()?.parse().ok()?;
        if File::open(&path).ok()?.try_lock_shared().is_ok() {
            fs::remove_file(&path).ok();
            return None;
        }
        Some(link)
    };
    Ok(fs::read_dir(registry()?)?.filter_map(|entry| running(entry.ok()?.path())).collect())
}
