use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use farshot_bench::{Benchmark, Figures, Options, Probe};
use farshot_protocol::variables::Assignments;
use serde_json::json;
use strum::{VariantArray, VariantNames};

use crate::flags::{EveryRole, Flags};
use crate::interrupt;

/// Measure what Farshot itself adds on this machine. Keep the machine idle meanwhile
#[derive(clap::Args)]
pub struct Args {
    /// Which benchmarks to run [default: all, in about three minutes]
    #[arg(value_parser = PossibleValuesParser::new(<Benchmark as VariantNames>::VARIANTS).try_map(|name| name.parse::<Benchmark>()))]
    benchmarks: Vec<Benchmark>,
    /// How long each run of the stream or the server lasts
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// How many clicks are timed
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    clicks: u16,
    /// Instead, click on this X display, and time whatever program shows the latency patch there
    #[arg(long, value_name = "DISPLAY", conflicts_with = "benchmarks")]
    probe: Option<String>,
    /// With --probe, also move the player on this display, and give the PSNR of the stream between the two
    #[arg(long, value_name = "DISPLAY", requires = "probe")]
    source: Option<String>,
    /// Print each result as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    variables: Flags<EveryRole>,
}

pub fn run(args: Args) -> Result<()> {
    let takes_variables = args.probe.is_none() && args.benchmarks != [Benchmark::Server];
    ensure!(
        takes_variables || args.variables.assignments == Assignments::default(),
        "That measurement plays no match of yours, so it takes no variables."
    );
    interrupt::catch()?;
    let print = |name: &str, figures: Figures| {
        say!("{}", if args.json { json!({ name: figures }).to_string() } else { format!("{name}{figures}") });
    };
    if let Some(display) = &args.probe {
        let go_on = || {
            ensure!(!interrupt::caught(), "Interrupted.");
            Ok(())
        };
        let (probe, source) = (Probe::open(display)?, args.source.as_deref().map(Probe::open).transpose()?);
        if let Some(source) = source {
            print("picture", probe.compare_with(&source, &go_on)?);
        }
        print("clicks", probe.time_clicks(args.clicks.into(), &go_on)?);
        return Ok(());
    }
    let options = Options {
        length: Duration::from_secs(args.seconds.into()),
        clicks: args.clicks.into(),
        assignments: args.variables.assignments,
        interrupted: interrupt::caught,
    };
    let all = <Benchmark as VariantArray>::VARIANTS;
    for benchmark in if args.benchmarks.is_empty() { all } else { &args.benchmarks } {
        print(&benchmark.to_string(), benchmark.run(&options)?);
    }
    Ok(())
}
