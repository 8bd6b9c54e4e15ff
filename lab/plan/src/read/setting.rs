//! What a plan can fix or vary: any variable, and the settings of a duel.

use std::path::{Path, PathBuf};
use std::time::Duration;

use farshot_codec::names;
use farshot_netem::Link;
use farshot_protocol::variables::{Assignments, TABLE, Variable, VariableError};

use crate::document::{Field, Result, choose, excerpt, find_file, nearest};
use crate::plan::SHOOTERS;

/// Several hours of a duel.
const MOST_SHOTS: usize = 10_000;
const DISTRIBUTIONS: [&str; 4] = ["uniform", "normal", "pareto", "paretonormal"];

#[derive(Clone, Copy)]
pub(crate) enum Setting {
    Variable(&'static Variable),
    Shooter,
    Shots,
    AimSweep,
}

impl Setting {
    pub const OF_DUEL: [Self; 3] = [Self::Shooter, Self::Shots, Self::AimSweep];

    pub fn find(name: &str) -> Result<Self, String> {
        let all: Vec<_> = TABLE.iter().map(Self::Variable).chain(Self::OF_DUEL).collect();
        let names: Vec<_> = all.iter().map(|setting| setting.name()).collect();
        Ok(all[choose("a variable", name, &names)?])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Variable(variable) => variable.name,
            Self::Shooter => "shooter",
            Self::Shots => "shots",
            Self::AimSweep => "aimSweep",
        }
    }

    pub fn may_name_files(self) -> bool {
        matches!(self, Self::Variable(variable) if matches!(variable.syntax, "LINK" | "FILE"))
    }

    /// `value` in its one spelling. The files that it names are looked for from `folder`, and added to `files`.
    pub fn check(self, value: &str, folder: &Path, files: &mut Vec<PathBuf>) -> Result<String, String> {
        let word = |what, words: &[&str]| choose(what, value, words).map(|index| words[index].to_owned());
        match self {
            Self::Shooter => word("a shooter", &SHOOTERS),
            Self::Shots => (value.trim().parse().ok())
                .filter(|shots| (1..=MOST_SHOTS).contains(shots))
                .map(|shots: usize| shots.to_string())
                .ok_or(format!("`shots` must be a whole number from 1 to {MOST_SHOTS}")),
            Self::AimSweep => like("sound", self.name(), value),
            Self::Variable(variable) if variable.name == "playout" => {
                word("a playout policy", farshot_playout::NAMES)
            }
            Self::Variable(variable) if variable.name == "encoder" => word("an encoder", &names::encoders()),
            Self::Variable(variable) if variable.name == "decoder" => word("a decoder", &names::decoders()),
            Self::Variable(variable) if variable.name == "rounds" => {
                Err("A plan has a round for each condition, so it takes no `rounds`. Use `repeats`".into())
            }
            Self::Variable(variable) if variable.name == "recordPoses" => {
                Err("An experiment sets `recordPoses` itself. Leave it out".into())
            }
            Self::Variable(variable) => match like(variable.name, variable.name, value)? {
                blank if blank.is_empty() => Err(format!("`{}` needs a value", variable.name)),
                link if variable.syntax == "LINK" && link != variable.default => {
                    let link = with_absolute_paths(&link, folder, files)?;
                    link.parse::<Link>().map_err(|error| error.to_string())?;
                    like(variable.name, variable.name, &link)
                }
                name if variable.syntax == "FILE" && name != variable.default => {
                    like(variable.name, variable.name, &take_file(&name, folder, files)?)
                }
                value => Ok(value),
            },
        }
    }
}

/// Reads the value of `name` as the variable `model` reads its own.
fn like(model: &str, name: &str, value: &str) -> Result<String, String> {
    let variable = Variable::find(model).map_err(|error| error.to_string())?;
    variable.canonical(value).map_err(|error| {
        let VariableError::Invalid { reason, .. } = error else { return error.to_string() };
        let words = Some(variable.syntax).filter(|syntax| syntax.contains('|'));
        let nearest = words.and_then(|words| nearest(value, words.split('|')));
        let advice = nearest.map(|word| format!(". The nearest is `{word}`")).unwrap_or_default();
        format!("`{}` is not a value for {name}: {reason}{advice}", excerpt(value))
    })
}

/// `true` or `false`, or any other word that a variable's switch takes.
pub(super) fn switch(field: &Field) -> Result<bool> {
    Ok(like("sound", &field.key, field.text()?).map_err(|reason| field.error(reason))? == "on")
}

/// A time from 1 s up, in seconds unless it has a unit.
pub(super) fn seconds(field: &Field) -> Result<Duration> {
    Ok(time("roundTime", field)?.variables().round_time)
}

/// A time of up to 2 s, in milliseconds unless it has a unit.
pub(super) fn milliseconds(field: &Field) -> Result<Duration> {
    Ok(time("rollbackThreshold", field)?.variables().rollback_threshold)
}

fn time(model: &str, field: &Field) -> Result<Assignments> {
    let value = like(model, &field.key, field.text()?).map_err(|reason| field.error(reason))?;
    Assignments::of([(model, value.as_str())]).map_err(|error| field.error(error))
}

/// A role reads files from its own working folder, so it must be given their whole paths.
fn take_file(name: &str, folder: &Path, files: &mut Vec<PathBuf>) -> Result<String, String> {
    let path = find_file(name, folder)?;
    let whole = path.display().to_string();
    if !files.contains(&path) {
        files.push(path);
    }
    Ok(whole)
}

fn with_absolute_paths(link: &str, folder: &Path, files: &mut Vec<PathBuf>) -> Result<String, String> {
    let mut open_quote = None;
    let words = link.split(|letter: char| {
        match open_quote {
            None if matches!(letter, '"' | '\'') => open_quote = Some(letter),
            Some(quote) if quote == letter => open_quote = None,
            _ => {}
        }
        open_quote.is_none() && letter.is_whitespace()
    });
    let (mut rewritten, mut previous) = (Vec::new(), String::new());
    for word in words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with('#')) {
        let name = word.trim_matches(['"', '\'']);
        let is_file = match previous.as_str() {
            "trace" | "capacity" => true,
            "distribution" if DISTRIBUTIONS.contains(&name.to_lowercase().as_str()) => false,
            "distribution" => name.contains(['/', '\\', '.']) || folder.join(name).is_file(),
            _ => false,
        };
        if is_file {
            let path = take_file(name, folder, files)?;
            let quote = if path.contains('"') { '\'' } else { '"' };
            rewritten.push(format!("{quote}{path}{quote}"));
        } else {
            rewritten.push(word.to_owned());
        }
        previous = if is_file { String::new() } else { word.to_lowercase() };
    }
    Ok(rewritten.join(" "))
}
