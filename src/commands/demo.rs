use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use farshot_plan::Plan;
use farshot_protocol::variables::{Assignments, CloudRtt, TABLE, Variable};
use farshot_runner::Operator;
use serde_json::json;

use crate::flags::{EveryRole, Flags};
use crate::interrupt;

/// A long way to the cloud, and still under the threshold by either path.
const LINKS: [(&str, &str); 3] = [("tcCs", "50ms"), ("csGs", "25ms"), ("tcGs", "50ms")];
const FOLDER: &str = "farshot-demo";

/// Let a bot shoot through the real stream in each mode, print a table and write a report. It needs no display
#[derive(clap::Args)]
pub struct Args {
    /// Rounds fired in each mode
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    shots: u16,
    /// A new folder for the results and the report [default: one in the system's temporary folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    variables: Flags<EveryRole>,
}

/// The demo as a plan, which never plays a round again however busy the machine is. JSON's strings and
/// arrays are TOML's too.
fn plan(shots: u16, assignments: &Assignments) -> Result<Plan> {
    let variables = assignments.variables();
    let modes =
        if assignments.contains("cloudRtt") { vec![variables.cloud_rtt] } else { CloudRtt::ALL.into() };
    let mut text = format!(
        "name = \"demo\"\norder = \"fixed\"\n\
         description = \"A bot watches the decoded video, and clicks as a target runs across its crosshair.\"\n\n\
         [duel]\nshooter = \"ambush\"\nshots = {shots}\n\n\
         [tolerances]\nframe_rate_percent = 0\nlink_delay = '2s'\nlink_drops_percent = 100\nattempts = 1\n\n\
         [factors]\ncloudRtt = {}\n\n[variables]\n",
        json!(modes)
    );
    let is_fixed = |name| name == "seed" || (name != "cloudRtt" && assignments.contains(name));
    for variable in TABLE.iter().filter(|variable| is_fixed(variable.name)) {
        text += &format!("{} = {}\n", variable.name, json!(variable.get(&variables)));
    }
    Ok(Plan::parse(&text, Path::new("demo"))?)
}

fn new_folder(named: Option<PathBuf>) -> Result<PathBuf> {
    let Some(folder) = named else { return Ok(tempfile::TempDir::with_prefix(format!("{FOLDER}-"))?.keep()) };
    let is_empty = match std::fs::read_dir(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => true,
        entries => entries.with_context(|| format!("Cannot use {}", folder.display()))?.next().is_none(),
    };
    anyhow::ensure!(is_empty, "{} is not empty. Name a new folder with --out.", folder.display());
    Ok(folder)
}

pub fn run(args: Args) -> Result<()> {
    let mut assignments = args.variables.assignments;
    for (name, link) in LINKS {
        if !assignments.contains(name) {
            assignments.assign(Variable::find(name)?, link)?;
        }
    }
    let (plan, links, is_temporary) =
        (plan(args.shots, &assignments)?, assignments.variables(), args.out.is_none());
    let folder = new_folder(args.out)?;
    interrupt::catch()?;
    say!("{}", plan.description);
    say!("Links, each way: tc-cs {}, cs-gs {}, tc-gs {}\n", links.tc_cs, links.cs_gs, links.tc_gs);
    say!("cloudRtt       hits   by direct path   judged minus shown   click to verdict   round trip     fps");
    let (operator, mut codecs) = (Operator::new(interrupt::caught), None);
    let played = farshot_runner::run_duels(&plan, &folder, &operator, |result| {
        let ms =
            |value: Option<f64>| value.map_or("-".into(), |value| format!("{} ms", value.round() as i64));
        let (error, verdict, rtt) =
            (ms(result.time_error_ms), ms(result.click_to_verdict_ms), ms(result.rtt_ms));
        let (mode, hits) = (result.mode, format!("{} of {}", result.hits, result.shots));
        let (direct, fps) = (result.direct, result.fps);
        operator.say(format!("{mode:<9}{hits:>10}{direct:>17}{error:>21}{verdict:>19}{rtt:>13}{fps:>8.1}"));
        codecs = result.stream.as_ref().map(|stream| (stream.encoder, stream.decoder));
    });
    drop(operator);
    if played.is_err() && is_temporary {
        std::fs::remove_dir_all(&folder).ok();
    }
    anyhow::ensure!(!interrupt::caught(), "Interrupted.");
    played?;
    codecs
        .inspect(|(encoder, decoder)| say!("\nThese are a bot's results, through {encoder} and {decoder}."));
    super::results::write_report(&folder)
}
