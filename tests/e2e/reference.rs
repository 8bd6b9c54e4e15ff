//! The reference page says what the table of variables says.

use std::fmt::Write;

use farshot_protocol::variables::{Scope, TABLE};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/variables.md");
const INTRODUCTION: &str = "# Variables

Each variable is a flag (`cloudRtt` is `--cloud-rtt`), a console command, a name for `farshot set` and `get`,
and a key in a plan. Names ignore case, `-` and `_`. A TIME is like `250ms` or `1.5s`, a RATE like `3000kbit`
or `8mbit`, and a LINK is described under [Links](links.md). `play`, `duel`, `demo` and `server` take the flags
of every role.
";

#[test]
fn the_reference_page_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for (scope, title) in [
        (Scope::Server, "The server"),
        (Scope::Game, "The game, on the cloud host or the local client"),
        (Scope::Player, "The player's own, from any client"),
        (Scope::Streamer, "The cloud host"),
        (Scope::ThinClient, "The thin client"),
        (Scope::Window, "Either client's window"),
    ] {
        write!(page, "\n## {title}\n\n| Variable | Values | Default | Meaning |\n|---|---|---|---|\n")
            .unwrap();
        for variable in TABLE.iter().filter(|variable| variable.scope == scope) {
            let (values, when) =
                (variable.syntax.replace('|', ", "), if variable.live { "" } else { ". Only at the start" });
            writeln!(
                page,
                "| `{}` | {values} | `{}` | {}{when} |",
                variable.name, variable.default, variable.help
            )
            .unwrap();
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).unwrap() == page,
        "run `UPDATE_DOCS=1 scripts/test reference_page`"
    );
}
