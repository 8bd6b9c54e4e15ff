//! A plan that has passed every check.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use farshot_protocol::variables::Variable;
use strum::{Display, VariantArray};

use crate::document::{self, Document, FileError};
use crate::order::Order;
use crate::question::Question;
use crate::read;

/// The name and text of each built-in plan.
pub const BUILT_IN: [(&str, &str); 4] = [
    ("thesis", include_str!("../../../assets/plans/thesis.toml")),
    ("jitter-study", include_str!("../../../assets/plans/jitter-study.toml")),
    ("compare", include_str!("../../../assets/plans/compare.toml")),
    ("buffers", include_str!("../../../assets/plans/buffers.toml")),
];

/// The duel's bots.
pub const SHOOTERS: [&str; 5] = ["ambush", "track", "strafe-past", "strafe-with", "flick"];

/// The text of a built-in plan.
pub fn built_in(name: &str) -> Result<&'static str, FileError> {
    let names = BUILT_IN.map(|(name, _)| name);
    Ok(BUILT_IN[document::choose("a built-in plan", name, &names).map_err(FileError)?].1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Client {
    Streamed,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Player {
    Person,
    Bot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    pub client: Client,
    pub player: Player,
}

/// One bot against one target, in place of a timed round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duel {
    /// One of [`SHOOTERS`].
    pub shooter: String,
    pub shots: usize,
    pub aim_sweep: bool,
}

/// Another program, streamed in place of Farshot's game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub exec: String,
    pub before_round: Option<String>,
    pub after_round: Option<String>,
}

/// How far the machines may fall short of a condition before its round is flagged. None of these limits
/// what a link does on purpose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerances {
    /// The least share of `fps` that a game must draw.
    pub frame_rate_percent: f64,
    /// The largest share of a round for which a seat's own loop may be overdue.
    pub stall_percent: f64,
    /// The most that an emulator may add to the mean delay that its link model gave.
    pub link_delay: Duration,
    /// The largest share of packets that an emulator may lose without being asked to.
    pub link_drops_percent: f64,
    /// A round is given up once it has been flagged this many times.
    pub attempts: u32,
}

impl Default for Tolerances {
    fn default() -> Self {
        Self {
            frame_rate_percent: 90.0,
            stall_percent: 1.0,
            link_delay: Duration::from_millis(2),
            link_drops_percent: 0.5,
            attempts: 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factor {
    pub name: String,
    pub levels: Vec<String>,
    /// Whether each row of the order meets only one of its levels.
    pub between_subjects: bool,
}

/// Values by the name of a variable or of a duel's setting, as `get` would print them.
pub(crate) type Values = BTreeMap<&'static str, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// From 1, over all of [`Plan::conditions`].
    pub number: u32,
    pub label: String,
    /// Each factor's name and level. A practice round has none.
    pub levels: Vec<(String, String)>,
    pub practice: bool,
    /// An index into [`Plan::groups`].
    pub group: usize,
    pub(crate) values: Values,
}

/// Changes that make a plan quick to try. Results record them, and never mix with those of the whole plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rehearsal {
    /// No round lasts longer than this.
    pub round_time: Option<Duration>,
    /// Only this many rounds follow the practice.
    pub rounds: Option<usize>,
    /// Bots take the people's seats, and nothing is asked.
    pub bots: bool,
    /// Names and values that replace the plan's in every round.
    pub variables: Vec<(String, String)>,
}

impl fmt::Display for Rehearsal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut changes = Vec::new();
        changes.extend(self.rounds.map(|rounds| format!("at most {rounds} rounds")));
        changes.extend(self.round_time.map(|time| format!("rounds of at most {} s", time.as_secs_f64())));
        changes.extend(self.bots.then(|| "bots in place of people".to_owned()));
        changes.extend(self.variables.iter().map(|(name, value)| format!("{name} {value}")));
        f.write_str(&changes.join(", "))
    }
}

/// Where the file gives a variable a value.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub name: &'static str,
    pub value: String,
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub name: String,
    pub description: String,
    pub seed: u64,
    pub order: Order,
    pub repeats: u32,
    /// The rows of the order that the plan means to fill. Bots play them all in one run.
    pub sessions: usize,
    /// At most one streamed and one local.
    pub seats: Vec<Seat>,
    /// Whether the two players meet every condition in both seats.
    pub swap_seats: bool,
    /// The length of the blank screen before each round.
    pub blank: Duration,
    pub tolerances: Tolerances,
    pub program: Option<Program>,
    pub factors: Vec<Factor>,
    /// The label of each between-subject group. A plan without any has one, with an empty label.
    pub groups: Vec<String>,
    /// Every group's, and then every group's practice rounds.
    pub conditions: Vec<Condition>,
    pub questions: Vec<Question>,
    /// The traces and maps that it names. Rounds name them by these absolute paths.
    pub files: Vec<PathBuf>,
    pub(crate) is_duel: bool,
    pub(crate) rehearsal: Option<Rehearsal>,
    pub(crate) document: Document,
    pub(crate) mentions: Vec<Mention>,
    /// What the plan and its files say, without comments or layout.
    pub(crate) essence: String,
}

impl Plan {
    /// Reads a file, or else the built-in plan of that name.
    pub fn load(plan: &Path) -> Result<Self, FileError> {
        let name = plan.to_string_lossy();
        if plan.is_file() || name.contains(['/', '\\', '.']) {
            return read::plan(Document::read(plan)?);
        }
        let text =
            built_in(&name).map_err(|error| FileError(format!("No file has that name, and {error}")))?;
        Self::parse(text, plan)
    }

    /// Reads `text` as if it were the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, FileError> {
        read::plan(Document::new(text, path))
    }

    /// Puts every value that the plan gives `variable` to a test that only the caller can make, such as
    /// whether an encoder exists.
    pub fn verify(&self, variable: &str, test: impl Fn(&str) -> Result<(), String>) -> Result<(), FileError> {
        self.mentions.iter().filter(|mention| mention.name == variable).try_for_each(|mention| {
            test(&mention.value).map_err(|reason| self.document.error_at(mention.offset, reason))
        })
    }

    /// The plan as `rehearsal` changes it. The default changes nothing.
    pub fn rehearse(mut self, mut rehearsal: Rehearsal) -> Result<Self, FileError> {
        if rehearsal.rounds == Some(0) {
            return Err(FileError("A rehearsal needs at least one round".into()));
        }
        rehearsal.bots &= self.people() > 0;
        if rehearsal.bots {
            self.seats.iter_mut().for_each(|seat| seat.player = Player::Bot);
            self.questions.clear();
            self.sessions = self.groups.len();
        }
        if let Some(longest) = rehearsal.round_time {
            let text = format!("{}s", longest.as_secs_f64());
            let text = Variable::find("roundTime").and_then(|variable| variable.canonical(&text));
            let text = text.map_err(|error| FileError(error.to_string()))?;
            for condition in self.conditions.iter_mut().filter(|condition| condition.length() > longest) {
                condition.values.insert("roundTime", text.clone());
            }
        }
        for (name, value) in &mut rehearsal.variables {
            let setting = read::Setting::find(name).map_err(FileError)?;
            *value = setting.check(value, Path::new("."), &mut self.files).map_err(FileError)?;
            *name = setting.name().into();
            if !self.is_duel && !matches!(setting, read::Setting::Variable(_)) {
                return Err(FileError(format!("`{name}` is a setting of a duel, which this plan is not")));
            }
            if self.people() > 0 {
                read::check_for_people(name, value).map_err(FileError)?;
            }
            if self.program.is_some() {
                read::check_for_program(name, value).map_err(FileError)?;
            }
            if self.varies(name) {
                return Err(FileError(format!("The plan varies `{name}`, so a rehearsal cannot fix it")));
            }
            for condition in &mut self.conditions {
                condition.values.insert(setting.name(), value.clone());
            }
        }
        read::check_maps(&self)?;
        self.rehearsal = (rehearsal != Rehearsal::default()).then_some(rehearsal);
        Ok(self)
    }

    /// The conditions that are not practice.
    pub(crate) fn measured(&self) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().filter(|condition| !condition.practice)
    }

    pub(crate) fn varies(&self, name: &str) -> bool {
        self.measured().map(|condition| condition.values.get(name)).collect::<BTreeSet<_>>().len() > 1
    }

    pub fn rehearsal(&self) -> Option<&Rehearsal> {
        self.rehearsal.as_ref()
    }

    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// The same for two plans that differ only in comments, layout or place.
    pub fn fingerprint(&self) -> String {
        let rehearsal = self.rehearsal.as_ref().map(Rehearsal::to_string).unwrap_or_default();
        document::digest(format!("{}\n{rehearsal}", self.essence).as_bytes())
    }

    /// How many people play each row.
    pub fn people(&self) -> usize {
        self.members_to_ask().count()
    }

    /// The members of a session who are people.
    pub fn members_to_ask(&self) -> impl Iterator<Item = usize> {
        (0..self.seats.len()).filter(|&member| self.seats[member].player == Player::Person)
    }
}
