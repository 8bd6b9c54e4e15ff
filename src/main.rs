//! The `farshot` binary: arguments and wiring.

/// `println!`, except that a closed pipe is not a reason to stop a match.
macro_rules! say {
    ($($words:tt)*) => {{
        use std::io::Write;
        writeln!(std::io::stdout(), $($words)*).ok();
    }};
}

mod action_log;
mod commands;
mod console;
mod flags;
mod interrupt;
mod logs;
mod operator;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    agent, bench, client, completions, demo, doctor, duel, game, plan, play, results, run, server, stream,
};

/// A cloud-gaming testbed: a shooter played through real video, over emulated links, against a server that
/// compensates for the whole latency
#[derive(Parser)]
#[command(name = "farshot", version, args_override_self = true, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Play(play::Args),
    Demo(demo::Args),
    Duel(duel::Args),
    Run(run::Args),
    Plan(plan::Args),
    Status(results::StatusArgs),
    Report(results::ReportArgs),
    Export(results::ExportArgs),
    Withdraw(results::WithdrawArgs),
    Server(server::Args),
    Stream(stream::Args),
    Client(client::Args),
    Game(game::Args),
    Netem(Box<farshot_netem::command::Args>),
    Set(operator::SetArgs),
    Get(operator::GetArgs),
    Agent(agent::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    Bench(bench::Args),
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Play(args) => play::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Duel(args) => duel::run(args),
        Command::Run(args) => run::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Status(args) => results::status(args),
        Command::Report(args) => results::report(args),
        Command::Export(args) => results::export(args),
        Command::Withdraw(args) => results::withdraw(args),
        Command::Server(args) => server::run(args),
        Command::Stream(args) => stream::run(args),
        Command::Client(args) => client::run(args),
        Command::Game(args) => game::run(args),
        Command::Netem(args) => farshot_netem::command::run(*args, &interrupt::catch()?),
        Command::Set(args) => operator::set(args),
        Command::Get(args) => operator::get(args),
        Command::Agent(args) => agent::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => completions::run(args, &Cli::command()),
        Command::Bench(args) => bench::run(args),
    }
}

/// Where there is no desktop session, Mesa's device selector asks for Wayland all the same and prints errors
/// that are none. wgpu picks the device itself.
#[expect(unsafe_code, reason = "the environment is the selector's only switch")]
fn quieten_mesa() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn main() -> ExitCode {
    quieten_mesa();
    match run(Cli::parse_from(std::env::args_os().map(flags::respell)).command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
