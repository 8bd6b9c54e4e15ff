//! Sets and reads the variables where they are held: at the server, or at a cloud host that has none.

use anyhow::Result;
use farshot_protocol::messages::Request;
use farshot_protocol::variables::{TABLE, Variables};

/// Sets each live variable of `wanted` that differs from `held`.
pub fn apply(held: &mut Variables, wanted: Variables, ask: impl Fn(Request) -> Result<String>) -> Result<()> {
    for variable in TABLE.iter().filter(|variable| variable.live) {
        let value = variable.get(&wanted);
        if value != variable.get(held) {
            ask(Request::Set { name: variable.name.into(), value })?;
        }
    }
    *held = wanted;
    Ok(())
}

/// Every variable's name and value, with what the roles chose for `auto`.
pub fn in_force(ask: impl Fn(Request) -> Result<String>) -> Result<Vec<(String, String)>> {
    let listing = ask(Request::Get { name: None })?;
    let pairs = listing.lines().filter_map(|line| line.split_once(' '));
    Ok(pairs.map(|(name, value)| (name.into(), value.trim().into())).collect())
}
