//! Reads every map that a plan names, so that a fault in one does not wait for its round.

use std::collections::BTreeSet;
use std::path::Path;

use farshot_world::map::{MOST_BYTES, Map, Rooms};

use crate::document::{Result, read_start};
use crate::plan::{Condition, Plan};

pub(crate) fn check_maps(plan: &Plan) -> Result<()> {
    let uses: BTreeSet<_> = plan.conditions.iter().filter_map(map_and_mode).collect();
    uses.into_iter().try_for_each(|(path, mode)| {
        check(path, mode).map_err(|reason| match plan.mentions.iter().find(|mention| mention.value == path) {
            Some(mention) => plan.document.error_at(mention.offset, reason),
            None => plan.document.error(reason),
        })
    })
}

fn map_and_mode(condition: &Condition) -> Option<(&str, Option<&str>)> {
    let value = |name| condition.values.get(name).map(String::as_str);
    Some((value("map").filter(|map| Path::new(map).is_absolute())?, value("mode")))
}

fn check(path: &str, mode: Option<&str>) -> Result<(), String> {
    let contents = read_start(path.as_ref(), MOST_BYTES as u64 + 1)?;
    let checked = match mode {
        Some("range") => return Err("The range has a map of its own. Leave out `map`".into()),
        Some("rampage") => Rooms::parse(path, contents).map(drop),
        _ => Map::parse(path, contents).map(drop),
    };
    checked.map_err(|error| error.to_string())
}
