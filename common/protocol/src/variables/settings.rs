//! Which value of a variable is in force in one role.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Variable, VariableError, Variables};

/// The values that the operator has given a match. Each is numbered, so setting one again is a change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignments(BTreeMap<String, (u32, String)>);

impl Assignments {
    pub fn assign(&mut self, variable: &Variable, value: &str) -> Result<(), VariableError> {
        let revision = self.0.get(variable.name).map_or(0, |(revision, _)| revision.wrapping_add(1));
        self.0.insert(variable.name.into(), (revision, variable.canonical(value)?));
        Ok(())
    }

    /// Assigns each `(name, value)`.
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, VariableError> {
        let mut assignments = Self::default();
        for (name, value) in pairs {
            assignments.assign(Variable::find(name)?, value)?;
        }
        Ok(assignments)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Splits off the assignments of the variables that `wanted` picks.
    pub fn take(&mut self, wanted: impl Fn(&Variable) -> bool) -> Self {
        Self(self.0.extract_if(.., |name, _| Variable::find(name).is_ok_and(&wanted)).collect())
    }

    pub fn variables(&self) -> Variables {
        resolve(self.values())
    }

    fn values(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().map(|(name, (_, value))| (name, value))
    }
}

/// The values that one role holds in place of the match's, by name. They are reported to the server so that
/// `get` tells the truth.
pub type Overrides = BTreeMap<String, String>;

/// Values from a peer may be anything; those that are not valid leave the variable alone.
fn resolve<'a>(values: impl Iterator<Item = (&'a String, &'a String)>) -> Variables {
    let mut variables = Variables::default();
    for (name, value) in values {
        Variable::find(name).and_then(|variable| variable.set(&mut variables, value)).ok();
    }
    variables
}

/// A role's flags outrank what the match had when the role joined; what the operator sets later outranks both.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    own: Overrides,
    reported: Overrides,
    shared: Option<Assignments>,
    variables: Variables,
}

impl Settings {
    pub fn new(flags: &Assignments) -> Self {
        let own = flags.values().map(|(name, value)| (name.clone(), value.clone())).collect();
        Self { own, variables: flags.variables(), ..Self::default() }
    }

    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    pub fn shared(&self) -> Assignments {
        self.shared.clone().unwrap_or_default()
    }

    pub fn receive(&mut self, shared: Assignments) {
        if let Some(previous) = &self.shared {
            self.own.retain(|name, _| previous.0.get(name) == shared.0.get(name));
        }
        self.shared = Some(shared);
        self.resolve();
    }

    /// Fixes what this role chose for a variable, such as the size that `auto` came to.
    pub fn pin(&mut self, name: &str, value: String) {
        self.own.insert(name.into(), value);
        self.resolve();
    }

    /// Values to tell the server of without acting on them: a thin client's flags, or what `auto` stands for now.
    pub fn report(&mut self, values: Overrides) {
        self.reported = values;
    }

    pub fn overrides(&self) -> Overrides {
        self.own.clone().into_iter().chain(self.reported.clone()).collect()
    }

    fn resolve(&mut self) {
        self.variables = resolve(self.shared.iter().flat_map(Assignments::values).chain(&self.own));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_outranks_the_match_until_the_operator_sets_the_variable() {
        let mut shared = Assignments::of([("fps", "30"), ("overlay", "off")]).unwrap();
        let mut settings = Settings::new(&Assignments::of([("fps", "120")]).unwrap());
        settings.receive(shared.clone());
        assert_eq!((settings.variables().fps, settings.variables().overlay), (120, false));

        shared.assign(Variable::find("fps").unwrap(), "30").unwrap();
        settings.receive(shared);
        assert_eq!(settings.variables().fps, 30);
        assert!(settings.overrides().is_empty());
    }
}
