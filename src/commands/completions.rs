use std::io::Write;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;
use farshot_protocol::variables::{TABLE, Variable};

/// Print a shell's completions of these commands, flags and variables
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, program: &Command) -> Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    let mut command = offered(program).version(env!("CARGO_PKG_VERSION"));
    clap_complete::generate(args.shell, &mut command, program.get_name(), &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// `command` with what is worth offering. The generators would also offer the hidden flags, which are refused.
fn offered(command: &Command) -> Command {
    let is_refused = |arg: &Arg| arg.is_hide_set() && variable_of(arg).is_some();
    let args = command.get_arguments().filter(|arg| !is_refused(arg)).map(|arg| with_values(command, arg));
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .args(args)
        .groups(command.get_groups())
        .subcommands(command.get_subcommands().map(offered))
}

fn variable_of(arg: &Arg) -> Option<&'static Variable> {
    TABLE.iter().find(|variable| arg.get_id() == variable.name)
}

/// The table checks a variable's value, so clap has not been told the choices.
fn with_values(command: &Command, arg: &Arg) -> Arg {
    let words: Vec<_> = match variable_of(arg) {
        Some(variable) if variable.syntax == "FILE" => return arg.clone().value_hint(ValueHint::FilePath),
        Some(variable) => {
            variable.syntax.split('|').filter(|word| !word.contains(char::is_uppercase)).collect()
        }
        None if matches!(command.get_name(), "set" | "get") && arg.get_id() == "name" => {
            TABLE.iter().map(|variable| variable.name).collect()
        }
        None => Vec::new(),
    };
    if words.is_empty() { arg.clone() } else { arg.clone().value_parser(PossibleValuesParser::new(words)) }
}
