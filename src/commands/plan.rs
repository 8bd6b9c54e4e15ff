use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// Write out a built-in plan, to edit
#[derive(clap::Args)]
pub struct Args {
    /// thesis, jitter-study, compare or buffers
    name: String,
    /// A new file to write it to, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let text = farshot_plan::built_in(&args.name)?;
    let Some(path) = args.out else {
        say!("{}", text.trim_end());
        return Ok(());
    };
    File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())).with_context(|| {
        format!("Cannot write {}. Name a new file in a folder that you can write to", path.display())
    })?;
    say!("Wrote {0}. Check your changes with: farshot run {0} --dry-run", path.display());
    Ok(())
}
