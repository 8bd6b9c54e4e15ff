//! How each kind of value is read and printed.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoEnumIterator};

use super::fold;
use crate::picture::Size;

/// How the server compensates a streamed player's shots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum CloudRtt {
    Off,
    Basic,
    Direct,
    Combined,
    Frame,
}

impl CloudRtt {
    pub const ALL: [Self; 5] = [Self::Off, Self::Basic, Self::Direct, Self::Combined, Self::Frame];

    #[must_use]
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum PastThreshold {
    Clamp,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum DirectStamp {
    Text,
    Printed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum ShotAim {
    Displayed,
    Hand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum GameMode {
    Deathmatch,
    Rampage,
    Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum RangeTarget {
    Running,
    Still,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Difficulty {
    Easy,
    Medium,
    Hard,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Perspective {
    #[default]
    FirstPerson,
    ThirdPerson,
    Overhead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum TextureQuality {
    Low,
    Medium,
    High,
}

/// Who starts a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounds {
    /// The server, for as long as there are players.
    Auto,
    /// The server, this many times.
    Count(u32),
    /// The operator.
    Manual,
}

/// Bits per second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bitrate(pub u32);

/// Reads and prints values of one type.
pub(super) trait Form<T> {
    fn parse(&self, text: &str) -> Result<T, String>;
    fn print(&self, value: &T) -> String;
}

/// One word of an enum, or one of its listed aliases.
pub(super) struct Word<T: 'static>(pub &'static [(&'static str, T)]);

impl<T: IntoEnumIterator + Display + Copy> Form<T> for Word<T> {
    fn parse(&self, text: &str) -> Result<T, String> {
        let text = fold(text);
        let alias = self.0.iter().find(|(alias, _)| *alias == text).map(|(_, value)| *value);
        alias.or_else(|| T::iter().find(|value| fold(&value.to_string()) == text)).ok_or_else(|| {
            let mut words: Vec<_> = T::iter().map(|value| value.to_string()).collect();
            let last = words.pop().unwrap_or_default();
            format!("use {} or {last}", words.join(", "))
        })
    }

    fn print(&self, value: &T) -> String {
        value.to_string()
    }
}

pub(super) struct Switch;

impl Form<bool> for Switch {
    fn parse(&self, text: &str) -> Result<bool, String> {
        match fold(text).as_str() {
            "on" | "true" | "yes" | "1" => Ok(true),
            "off" | "false" | "no" | "0" => Ok(false),
            _ => Err("use on or off".into()),
        }
    }

    fn print(&self, value: &bool) -> String {
        if *value { "on" } else { "off" }.into()
    }
}

pub(super) struct Starter;

impl Form<Rounds> for Starter {
    fn parse(&self, text: &str) -> Result<Rounds, String> {
        match (fold(text).as_str(), text.parse()) {
            ("auto", _) => Ok(Rounds::Auto),
            ("manual", _) => Ok(Rounds::Manual),
            (_, Ok(count @ 1..)) => Ok(Rounds::Count(count)),
            _ => Err("use auto, manual or a number of rounds from 1".into()),
        }
    }

    fn print(&self, value: &Rounds) -> String {
        match value {
            Rounds::Auto => "auto".into(),
            Rounds::Count(count) => count.to_string(),
            Rounds::Manual => "manual".into(),
        }
    }
}

pub(super) struct Number<T>(pub RangeInclusive<T>);

impl<T: FromStr + Display + PartialOrd> Form<T> for Number<T> {
    fn parse(&self, text: &str) -> Result<T, String> {
        let whole = if "0.5".parse::<T>().is_ok() { "" } else { "whole " };
        let expected = || format!("use a {whole}number from {} to {}", self.0.start(), self.0.end());
        text.parse().ok().filter(|value| self.0.contains(value)).ok_or_else(expected)
    }

    fn print(&self, value: &T) -> String {
        value.to_string()
    }
}

/// Splits `2.5 Mbit` into its number and its unit in lower case.
fn quantity(text: &str) -> Option<(f64, String)> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    Some((number.trim().parse().ok()?, unit.to_lowercase()))
}

/// A length of time within a range, both given in the unit that a bare number has.
pub(super) enum Span {
    Millis(RangeInclusive<f64>),
    Seconds(RangeInclusive<f64>),
}

impl Span {
    fn unit(&self) -> (&'static str, f64, &RangeInclusive<f64>) {
        match self {
            Self::Millis(range) => ("ms", 1e3, range),
            Self::Seconds(range) => ("s", 1e6, range),
        }
    }
}

/// Signed microseconds.
impl Form<i64> for Span {
    fn parse(&self, text: &str) -> Result<i64, String> {
        let (name, scale, range) = self.unit();
        let micros = quantity(text).and_then(|(number, unit)| match unit.as_str() {
            "" => Some(number * scale),
            "us" | "µs" => Some(number),
            "ms" => Some(number * 1e3),
            "s" | "sec" => Some(number * 1e6),
            "min" => Some(number * 6e7),
            _ => None,
        });
        match micros {
            Some(micros) if range.contains(&(micros / scale)) => Ok(micros.round() as i64),
            Some(_) => Err(format!("use a time from {}{name} to {}{name}", range.start(), range.end())),
            None => Err("write a time like 250ms or 1.5s".into()),
        }
    }

    fn print(&self, micros: &i64) -> String {
        let (name, scale, _) = self.unit();
        format!("{}{name}", *micros as f64 / scale)
    }
}

impl Form<Duration> for Span {
    fn parse(&self, text: &str) -> Result<Duration, String> {
        Form::<i64>::parse(self, text).map(|micros| Duration::from_micros(micros.unsigned_abs()))
    }

    fn print(&self, value: &Duration) -> String {
        self.print(&crate::time::micros(*value))
    }
}

pub(super) struct Rate;

impl Form<Bitrate> for Rate {
    fn parse(&self, text: &str) -> Result<Bitrate, String> {
        // `mbps` is left out on purpose: to tc, and so in a LINK, it means megabytes.
        let bits = quantity(text).and_then(|(number, unit)| match unit.trim_end_matches("/s") {
            "bit" => Some(number),
            "k" | "kbit" => Some(number * 1e3),
            "m" | "mbit" => Some(number * 1e6),
            _ => None,
        });
        match bits {
            Some(bits) if (2e5..=1e8).contains(&bits) => Ok(Bitrate(bits.round() as u32)),
            Some(_) => Err("use a rate from 200kbit to 100mbit".into()),
            None => Err("write a rate with its unit, like 3000kbit or 8mbit".into()),
        }
    }

    fn print(&self, value: &Bitrate) -> String {
        format!("{}kbit", f64::from(value.0) / 1e3)
    }
}

pub(super) struct PictureSize;

impl Form<Size> for PictureSize {
    fn parse(&self, text: &str) -> Result<Size, String> {
        let size: Size = text.parse().map_err(|_| "write a size like 640x360")?;
        if !(320..=3840).contains(&size.width) || !(180..=2160).contains(&size.height) {
            Err("use a size from 320x180 to 3840x2160".into())
        } else if size.width % 2 == 1 || size.height % 2 == 1 {
            Err("H.264 needs an even width and height".into())
        } else {
            Ok(size)
        }
    }

    fn print(&self, value: &Size) -> String {
        value.to_string()
    }
}

/// Text that the crate which uses it checks.
pub(super) struct Text;

impl Form<String> for Text {
    fn parse(&self, text: &str) -> Result<String, String> {
        if text.contains(char::is_control) { Err("write it on one line".into()) } else { Ok(text.into()) }
    }

    fn print(&self, value: &String) -> String {
        value.clone()
    }
}

/// A word that stands for no value, such as `auto`, or else a value of another form.
pub(super) struct Or<F>(pub &'static str, pub F);

impl<T, F: Form<T>> Form<Option<T>> for Or<F> {
    fn parse(&self, text: &str) -> Result<Option<T>, String> {
        if fold(text) == fold(self.0) { Ok(None) } else { self.1.parse(text).map(Some) }
    }

    fn print(&self, value: &Option<T>) -> String {
        value.as_ref().map_or(self.0.into(), |value| self.1.print(value))
    }
}
