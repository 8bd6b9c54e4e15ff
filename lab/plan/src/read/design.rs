//! Fixed variables, factors and practice rounds, and the conditions that they make.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::setting::Setting;
use crate::document::{Document, Field, Result, Table, Value, same};
use crate::plan::{Condition, Factor, Mention, Values};

/// With more, one row of the order would take days.
const MOST_CONDITIONS: usize = 2000;
/// Every condition holds a level of each, and factors of one level add no condition.
const MOST_FACTORS: usize = 32;
const LONGEST_NAME: usize = 200;

#[derive(Clone, Default)]
struct Level {
    name: String,
    values: Values,
}

struct Axis {
    factor: Factor,
    levels: Vec<Level>,
}

/// One level of each of some factors.
#[derive(Clone, Default)]
struct Cell {
    levels: Vec<(String, String)>,
    values: Values,
}

impl Cell {
    fn label(&self) -> String {
        self.levels.iter().map(|(factor, level)| format!("{factor} {level}")).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Default)]
pub(super) struct Design {
    pub factors: Vec<Factor>,
    pub groups: Vec<String>,
    pub conditions: Vec<Condition>,
    pub mentions: Vec<Mention>,
    pub files: Vec<PathBuf>,
}

struct Reader<'a> {
    document: &'a Document,
    design: Design,
    axes: Vec<Axis>,
    /// The factor that varies each setting.
    owners: BTreeMap<&'static str, String>,
}

pub(super) fn design(document: &Document, plan: &Table) -> Result<Design> {
    let mut reader =
        Reader { document, design: Design::default(), axes: Vec::new(), owners: BTreeMap::new() };
    let mut fixed = reader.values(plan.read("variables", Field::entries)?.unwrap_or_default())?;
    if let Some(duel) = plan.get("duel") {
        duel.with_keys("a key of [duel]", &Setting::OF_DUEL.map(Setting::name))?;
        fixed.extend(reader.values(duel.entries()?)?);
    }
    for (key, between_subjects) in [("between", true), ("factors", false)] {
        for field in plan.read(key, Field::entries)?.unwrap_or_default() {
            reader.factor(field, between_subjects)?;
        }
    }
    if let Some(listed) = plan.get("conditions") {
        reader.check_room(listed, listed.list()?.len())?;
        let levels =
            listed.list()?.iter().map(|entry| Ok((entry, reader.listed(entry)?))).collect::<Result<_>>()?;
        reader.add_axis(listed, "condition".into(), levels, false)?;
    }
    let practice = plan.read("practice", Field::list)?.unwrap_or_default();
    if reader.cross(true, &Cell::default()).len() * practice.len() > MOST_CONDITIONS {
        return Err(document.error(format!("The groups have over {MOST_CONDITIONS} practice rounds in all")));
    }
    let practice = practice.iter().map(|entry| reader.listed(entry)).collect::<Result<Vec<_>>>()?;
    Ok(reader.finish(fixed, &practice))
}

impl Reader<'_> {
    fn level(&mut self, setting: Setting, field: &Field) -> Result<Level> {
        let written = field.text()?;
        let value = setting.check(written, self.document.folder(), &mut self.design.files);
        let value = value.map_err(|reason| field.error(reason))?;
        self.design.mentions.push(Mention {
            name: setting.name(),
            value: value.clone(),
            offset: field.offset,
        });
        // An absolute path would tie the level's name to one machine.
        let name = if setting.may_name_files() { written.trim().into() } else { value.clone() };
        Ok(Level { name, values: [(setting.name(), value)].into() })
    }

    /// A level that is named for its variables and values.
    fn assignments<'a>(&mut self, entries: impl IntoIterator<Item = &'a Field>) -> Result<Level> {
        let (mut names, mut values) = (Vec::new(), Values::new());
        for entry in entries {
            let setting = Setting::find(&entry.key).map_err(|reason| entry.error(reason))?;
            let level = self.level(setting, entry)?;
            names.push(format!("{} {}", setting.name(), level.name));
            values.extend(level.values);
        }
        Ok(Level { name: names.join(", "), values })
    }

    fn values(&mut self, entries: &[Field]) -> Result<Values> {
        Ok(self.assignments(entries)?.values)
    }

    /// An entry of `[[conditions]]` or `[[practice]]`.
    fn listed(&mut self, entry: &Field) -> Result<Level> {
        let (names, entries): (Vec<_>, Vec<_>) =
            entry.entries()?.iter().partition(|entry| same(&entry.key, "name"));
        let level = self.assignments(entries)?;
        Ok(Level { name: names.first().map_or(Ok(level.name), |name| name.line())?, values: level.values })
    }

    fn factor(&mut self, field: &Field, between_subjects: bool) -> Result<()> {
        let setting = Setting::find(&field.key).map_err(|reason| field.error(reason));
        let mut levels = Vec::new();
        if let Value::Table(_) = field.value {
            self.check_room(field, field.exact_entries()?.len())?;
            for entry in field.exact_entries()? {
                let values = match entry.value {
                    Value::Scalar(_) => self.level(setting.clone()?, entry)?.values,
                    _ => self.values(entry.entries()?)?,
                };
                levels.push((entry, Level { name: name(entry)?, values }));
            }
        } else {
            let setting = setting.clone()?;
            self.check_room(field, field.list()?.len())?;
            for item in field.list()? {
                levels.push((item, self.level(setting, item)?));
            }
        }
        let name = setting.map_or_else(|_| name(field), |setting| Ok(setting.name().into()))?;
        self.add_axis(field, name, levels, between_subjects)
    }

    /// Comes before a factor's levels are read, since each may name a long trace.
    fn check_room(&self, field: &Field, levels: usize) -> Result<()> {
        let conditions = self.axes.iter().map(|axis| axis.levels.len()).product::<usize>() * levels;
        if !(1..=MOST_CONDITIONS).contains(&conditions) {
            return Err(field.error(format!(
                "This makes {conditions} conditions. A plan has from 1 to {MOST_CONDITIONS}"
            )));
        }
        if self.axes.len() == MOST_FACTORS {
            return Err(field.error(format!("A plan has at most {MOST_FACTORS} factors")));
        }
        Ok(())
    }

    fn add_axis(
        &mut self,
        field: &Field,
        name: String,
        levels: Vec<(&Field, Level)>,
        between_subjects: bool,
    ) -> Result<()> {
        if self.axes.iter().any(|axis| same(&axis.factor.name, &name)) {
            return Err(field.error(format!("There is already a factor called `{name}`")));
        }
        for (index, (entry, level)) in levels.iter().enumerate() {
            if level.name.is_empty() {
                return Err(entry.error("This condition needs a `name` or a variable"));
            }
            if levels[..index].iter().any(|(_, earlier)| earlier.name == level.name) {
                return Err(
                    entry.error(format!("`{}` is a level twice. Use `repeats` to play it again", level.name))
                );
            }
            for variable in level.values.keys() {
                let owner = self.owners.entry(variable).or_insert_with(|| name.clone());
                if *owner != name {
                    return Err(
                        entry.error(format!("`{variable}` is set by two factors, `{owner}` and `{name}`"))
                    );
                }
            }
        }
        let levels: Vec<_> = levels.into_iter().map(|(_, level)| level).collect();
        let names = levels.iter().map(|level| level.name.clone()).collect();
        self.axes.push(Axis { factor: Factor { name, levels: names, between_subjects }, levels });
        Ok(())
    }

    /// Every way to add one level of each factor of a kind to `base`. The last factor changes fastest.
    fn cross(&self, between_subjects: bool, base: &Cell) -> Vec<Cell> {
        let axes = self.axes.iter().filter(|axis| axis.factor.between_subjects == between_subjects);
        axes.fold(vec![base.clone()], |cells, axis| {
            let pairs =
                cells.iter().flat_map(|cell| axis.levels.iter().map(move |level| (cell.clone(), level)));
            let extend = |(mut cell, level): (Cell, &Level)| {
                cell.levels.push((axis.factor.name.clone(), level.name.clone()));
                cell.values.extend(level.values.clone());
                cell
            };
            pairs.map(extend).collect()
        })
    }

    fn finish(self, fixed: Values, practice: &[Level]) -> Design {
        let groups = self.cross(true, &Cell { levels: Vec::new(), values: fixed });
        let mut conditions = Vec::new();
        let mut add = |group, label, practice, Cell { levels, values }| {
            conditions.push(Condition {
                number: conditions.len() as u32 + 1,
                label,
                levels,
                practice,
                group,
                values,
            });
        };
        for (group, base) in groups.iter().enumerate() {
            for cell in self.cross(false, base) {
                add(
                    group,
                    if cell.levels.is_empty() { "as fixed".into() } else { cell.label() },
                    false,
                    cell,
                );
            }
        }
        for (group, base) in groups.iter().enumerate() {
            for level in practice {
                let values = base.values.clone().into_iter().chain(level.values.clone()).collect();
                let parts = ["practice".into(), base.label(), level.name.clone()];
                let label = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
                add(group, label, true, Cell { levels: Vec::new(), values });
            }
        }
        Design {
            factors: self.axes.into_iter().map(|axis| axis.factor).collect(),
            groups: groups.iter().map(Cell::label).collect(),
            conditions,
            ..self.design
        }
    }
}

/// A key that names a factor or a level.
fn name(field: &Field) -> Result<String> {
    let name = field.key.trim();
    if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
        return Err(field.error(format!("A name is one line of 1 to {LONGEST_NAME} characters")));
    }
    Ok(name.into())
}
