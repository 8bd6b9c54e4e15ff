//! The shells' completions.

use std::fs;

use crate::stage::Stage;

#[test]
fn bash_completes_commands_variables_and_values_and_offers_no_other_roles_flag() {
    let stage = Stage::new();
    fs::write(stage.path("farshot.bash"), stage.run("completions bash")).unwrap();
    let tab = r#"source farshot.bash; COMP_WORDS=(farshot "$@"); COMP_CWORD=$#
        _farshot farshot "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("dem", "demo"),
        ("play --cloud", "--cloud-rtt"),
        ("play --cloud-rtt c", "combined"),
        ("set rollb", "rollbackThreshold"),
        ("stream --tc-cs-u", "--tc-cs-up"),
        ("client --tc-cs-u", ""),
    ] {
        let mut bash = stage.command("bash");
        bash.args(["-c", tab, "bash"]).args(typed.split(' '));
        assert_eq!(stage.spawn(bash).succeed().trim(), offered, "{typed}");
    }
    assert!(stage.run("completions zsh").starts_with("#compdef farshot"));
    assert!(stage.run("completions fish").contains("-l cloud-rtt"));
    assert!(stage.refuse("completions csh").contains("bash"));
}
