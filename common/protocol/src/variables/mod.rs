//! Everything that can be tuned. One table gives the console, the flags, the help and the reference page.
//!
//! The server holds the [`Assignments`] of a match and passes them down to every role. Each role keeps
//! [`Settings`], which lay its own flags over them and yield typed [`Variables`].

mod settings;
mod table;
mod values;

pub use settings::{Assignments, Overrides, Settings};
pub use table::{TABLE, Variables};
pub use values::{
    Bitrate, CloudRtt, Difficulty, DirectStamp, GameMode, PastThreshold, Perspective, RangeTarget, Rounds,
    ShotAim, TextureQuality,
};

/// Which roles act on a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Server,
    /// The game, on the cloud host or in a local window.
    Game,
    /// The game, which takes the player's own choice from a thin client.
    Player,
    Streamer,
    ThinClient,
    /// The thin client and the local client.
    Window,
}

pub struct Variable {
    pub name: &'static str,
    pub scope: Scope,
    /// Whether it can change during a match.
    pub live: bool,
    /// What a value looks like, such as `on|off`.
    pub syntax: &'static str,
    pub default: &'static str,
    pub help: &'static str,
    set: fn(&mut Variables, &str) -> Result<(), String>,
    get: fn(&Variables) -> String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum VariableError {
    /// The nearest name is sought only for display: a peer's note may hold thousands of unknown ones.
    #[error(
        "no variable is called `{name}`. The nearest is `{}`; `get` lists them all",
        nearest_variable(name)
    )]
    Unknown { name: String },
    #[error("`{value}` is not a value for {name}: {reason}")]
    Invalid { name: &'static str, value: String, reason: String },
}

/// Keeps a full set of assignments within one message.
const LONGEST_VALUE: usize = 500;

/// Names and words ignore case, `-` and `_`.
pub fn fold(text: &str) -> String {
    text.trim().chars().filter(|letter| !matches!(letter, '-' | '_')).flat_map(char::to_lowercase).collect()
}

/// The one of `known` that `name` was most likely meant to be.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = fold(name);
    known.into_iter().max_by_key(|known| {
        let known = fold(known);
        // Jaro-Winkler alone misses two swapped letters in a short name.
        (strsim::osa_distance(&name, &known) <= 1, (strsim::jaro_winkler(&name, &known) * 1e6) as u32)
    })
}

fn nearest_variable(name: &str) -> &'static str {
    nearest(name, TABLE.iter().map(|variable| variable.name)).unwrap_or_default()
}

impl Variable {
    pub fn find(name: &str) -> Result<&'static Self, VariableError> {
        let name: String = name.chars().take(64).collect();
        let wanted = fold(&name);
        let found = TABLE.iter().find(|variable| variable.name.eq_ignore_ascii_case(&wanted));
        found.ok_or(VariableError::Unknown { name })
    }

    /// `cloud-rtt` for `cloudRtt`.
    pub fn flag(&self) -> String {
        let dashed =
            |letter: char| letter.is_uppercase().then_some('-').into_iter().chain(letter.to_lowercase());
        self.name.chars().flat_map(dashed).collect()
    }

    pub fn get(&self, variables: &Variables) -> String {
        (self.get)(variables)
    }

    pub fn set(&self, variables: &mut Variables, value: &str) -> Result<(), VariableError> {
        if value.len() > LONGEST_VALUE {
            return Err(self.invalid(value, format!("a value holds at most {LONGEST_VALUE} bytes")));
        }
        (self.set)(variables, value.trim()).map_err(|reason| self.invalid(value, reason))
    }

    /// `value` as [`Self::get`] would print it.
    pub fn canonical(&self, value: &str) -> Result<String, VariableError> {
        let mut variables = Variables::default();
        self.set(&mut variables, value)?;
        Ok(self.get(&variables))
    }

    pub fn invalid(&self, value: &str, reason: String) -> VariableError {
        VariableError::Invalid { name: self.name, value: value.chars().take(120).collect(), reason }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(name: &str, value: &str) -> Result<String, String> {
        Variable::find(name).and_then(|variable| variable.canonical(value)).map_err(|error| error.to_string())
    }

    #[test]
    fn every_default_prints_as_the_table_writes_it() {
        let defaults = Variables::default();
        for variable in TABLE {
            assert_eq!(variable.get(&defaults), variable.default, "{}", variable.name);
        }
    }

    #[test]
    fn names_and_values_are_read_as_people_type_them() {
        for (name, typed, printed) in [
            ("CLOUD_RTT", "1", "combined"),
            ("cloud-rtt", "0", "off"),
            ("cloudrtt", " Basic ", "basic"),
            ("rollbackThreshold", "120", "120ms"),
            ("rollbackThreshold", "0.3 s", "300ms"),
            ("rewindBias", "-16.7ms", "-16.7ms"),
            ("roundTime", "90", "90s"),
            ("roundTime", "2min", "120s"),
            ("bitrate", "2.5Mbit", "2500kbit"),
            ("bitrate", "8 Mbit/s", "8000kbit"),
            ("lateWarp", "false", "off"),
            ("resolution", "960X540", "960x540"),
        ] {
            assert_eq!(canonical(name, typed).as_deref(), Ok(printed));
        }
    }

    #[test]
    fn a_wrong_name_or_value_is_refused_with_the_remedy() {
        for (name, value, remedy) in [
            ("fsp", "30", "`fps`"),
            ("cloudRt", "off", "`cloudRtt`"),
            ("cloudRtt", "sideways", "off, basic, direct, combined or frame"),
            ("bitrate", "3000", "3000kbit"),
            ("fps", "0", "from 10 to 240"),
            ("rollbackThreshold", "NaN", "250ms"),
            ("rollbackThreshold", "-5", "from 0ms"),
            ("resolution", "641x360", "even"),
            ("resolution", "99999x99999", "3840x2160"),
            ("sensitivity", "inf", "from 0.001"),
        ] {
            let message = canonical(name, value).unwrap_err();
            assert!(message.contains(remedy), "{message}");
        }
    }
}
