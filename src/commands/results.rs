//! The commands that read or amend a results folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

/// Show who has done what in a results folder
#[derive(clap::Args)]
pub struct StatusArgs {
    /// The folder that `farshot run --out` wrote
    dir: PathBuf,
}

/// Write DIR/report.html from a results folder
#[derive(clap::Args)]
pub struct ReportArgs {
    /// The folder that `farshot run --out` wrote
    dir: PathBuf,
}

/// Write a results folder's tables as CSV files in DIR/csv
#[derive(clap::Args)]
pub struct ExportArgs {
    /// The folder that `farshot run --out` wrote
    dir: PathBuf,
    /// Write only this person's rows, to DIR/ID.zip
    #[arg(long, value_name = "ID")]
    participant: Option<String>,
}

/// Delete a participant's data for good, and keep their opponent's. The next new ID inherits their row
#[derive(clap::Args)]
pub struct WithdrawArgs {
    /// The folder that `farshot run --out` wrote
    dir: PathBuf,
    /// Who has left
    #[arg(long, value_name = "ID")]
    participant: String,
    /// They dropped out and do not mind their data being kept: only free their row
    #[arg(long)]
    keep_data: bool,
}

pub fn status(args: StatusArgs) -> Result<()> {
    say!("{}", farshot_results::status(&args.dir)?.trim_end());
    Ok(())
}

pub fn report(args: ReportArgs) -> Result<()> {
    write_report(&args.dir)
}

pub fn write_report(folder: &Path) -> Result<()> {
    say!("Report: {}", farshot_report::write(folder)?.display());
    Ok(())
}

pub fn export(args: ExportArgs) -> Result<()> {
    let written = match &args.participant {
        Some(id) => farshot_results::export_participant(&args.dir, id),
        None => farshot_results::export(&args.dir),
    };
    say!("Wrote {}", written?.display());
    Ok(())
}

pub fn withdraw(WithdrawArgs { dir, participant, keep_data }: WithdrawArgs) -> Result<()> {
    if keep_data {
        farshot_results::drop_out(&dir, &participant)?;
        say!("{participant} has dropped out. Their data is kept.");
    } else {
        farshot_results::withdraw(&dir, &participant)?;
        say!("{participant} has withdrawn. Their data is deleted, with the folder's report and exports.");
    }
    Ok(())
}
