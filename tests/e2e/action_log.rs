//! The rampage's action log when several play.

use std::fs;

use crate::stage::Stage;

#[test]
fn each_player_has_a_file_in_the_studys_columns_and_none_is_overwritten() {
    let stage = Stage::new();
    fs::write(stage.path("actions-bob.csv"), "an earlier run").unwrap();
    let server = stage.start("server --listen 0 --mode rampage --action-log actions.csv");
    let players = [("ann", "actions.csv"), ("bob", "actions-bob-2.csv"), ("cy", "actions-cy.csv")];
    let _bots = players.map(|(name, file)| {
        let bot = stage.start(&format!("game --bot --name {name} {}", server.link("game")));
        server.line(&format!("The actions of {name} go to {file}"));
        bot
    });
    server.interrupt();

    for (_, file) in players {
        let log = fs::read_to_string(stage.path(file)).unwrap();
        assert!(log.starts_with("seconds_since_start,round_number,camera,difficulty,textures,action\n"));
        assert_eq!(log.matches("Round Score").count(), 1, "{log}");
    }
    assert_eq!(fs::read_to_string(stage.path("actions-bob.csv")).unwrap(), "an earlier run");
}
