use anyhow::{Result, ensure};
use farshot_lab::bots::{ShooterKind, Technique};
use farshot_lab::duel::Duel;
use farshot_protocol::variables::{CloudRtt, Variable};

use super::duel::Watch;
use crate::flags::{EveryRole, Flags};
use crate::interrupt;

/// A long way to the cloud, and still under the threshold by either path.
const LINKS: [(&str, &str); 3] = [("tcCs", "50ms"), ("csGs", "25ms"), ("tcGs", "50ms")];

/// Let a bot shoot through the real stream in each mode, and print a table. It needs no display
#[derive(clap::Args)]
pub struct Args {
    /// Rounds fired in each mode
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    shots: u16,
    #[command(flatten)]
    variables: Flags<EveryRole>,
}

pub fn run(args: Args) -> Result<()> {
    let mut assignments = args.variables.assignments;
    let modes = if assignments.contains("cloudRtt") {
        vec![assignments.variables().cloud_rtt]
    } else {
        CloudRtt::ALL.into()
    };
    for (name, link) in LINKS {
        if !assignments.contains(name) {
            assignments.assign(Variable::find(name)?, link)?;
        }
    }
    let links = assignments.variables();
    let mut duel = Duel {
        shooter: ShooterKind::Ambush,
        technique: Technique::default(),
        shots: args.shots.into(),
        assignments,
        screenshot: None,
    };
    interrupt::catch()?;
    say!("A bot watches the decoded video, and clicks as a target runs across its crosshair.");
    say!("Links, each way: tc-cs {}, cs-gs {}, tc-gs {}\n", links.tc_cs, links.cs_gs, links.tc_gs);
    say!("cloudRtt       hits   by direct path   judged minus shown   click to verdict   round trip     fps");
    let mut codecs = None;
    for mode in modes {
        duel.assignments.assign(Variable::find("cloudRtt")?, &mode.to_string())?;
        let result = duel.stream(&mut Watch::new(&duel, true))?;
        ensure!(!interrupt::caught(), "Interrupted.");
        let ms = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.0} ms"));
        let (error, verdict, rtt) =
            (ms(result.time_error_ms), ms(result.click_to_verdict_ms), ms(result.rtt_ms));
        let hits = format!("{} of {}", result.hits, result.shots);
        say!("{mode:<9}{hits:>10}{:>17}{error:>21}{verdict:>19}{rtt:>13}{:>8.1}", result.direct, result.fps);
        codecs = result.stream.map(|stream| (stream.encoder, stream.decoder));
    }
    codecs
        .inspect(|(encoder, decoder)| say!("\nThese are a bot's results, through {encoder} and {decoder}."));
    Ok(())
}
