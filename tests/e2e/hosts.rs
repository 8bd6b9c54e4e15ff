//! Roles on machines of their own, reached through ssh.

use std::fs;
use std::io::Write;
use std::net::TcpListener;

use crate::experiments::{LIGHT, column, rows, write_plan};
use crate::stage::{FARSHOT, Stage};

#[test]
fn the_thesis_runs_with_bots_on_four_machines_through_sshd() {
    if !nix::unistd::geteuid().is_root() {
        // Past the test harness, which would hide it.
        writeln!(std::io::stderr(), "SKIPPED: the four-machine rehearsal needs root for namespaces and sshd")
            .unwrap();
        return;
    }
    let stage = Stage::new();
    fs::write(stage.path("slow link.txt"), "1\n").unwrap();
    write_plan(
        &stage,
        "thesis",
        &[("tcCs = \"50ms\"", "tcCs = \"50ms capacity 'slow link.txt'\""), ("\"off\", \"basic\", ", "")],
    );
    let mut rehearse = stage.command(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/rehearse"));
    let words = format!("run plan.toml --bots --rounds 3 --round-time 3s {LIGHT} --out out");
    rehearse.env("FARSHOT", FARSHOT).args(words.split(' '));
    let output = stage.spawn(rehearse).succeed();
    assert!(output.contains("Nothing is left running") && stage.path("out/report.html").exists(), "{output}");

    stage.run("export out");
    assert_eq!(column(&rows(&stage, "attempts", &[]), "status"), ["valid"; 3]);
    for role in ["server", "cloud_host", "thin_client", "local_client"] {
        let names = rows(&stage, "machines", &[("role", role), ("property", "name")]);
        assert_eq!(column(&names, "value"), [role.replace('_', "-")]);
    }
    let streamed = rows(&stage, "seats", &[("client", "streamed")]);
    assert_eq!(column(&streamed, "participant"), ["bot-1-1", "bot-1-1", "bot-1-2"]);
    let links = rows(&stage, "links", &[]);
    assert_eq!(links.len(), 3 * 4 * 2);
    assert!(links.iter().any(|link| link["link"].contains("slow_link.txt")));
    for link in links {
        let figure = |name: &str| link[name].parse::<f64>().unwrap();
        assert!(
            figure("asked_delay_ms") >= 10.0 && figure("delay_ms") > 0.99 * figure("asked_delay_ms"),
            "{link:?}"
        );
    }
    for table in ["frames", "inputs", "poses", "streams"] {
        assert!(!rows(&stage, table, &[]).is_empty(), "{table}");
    }
}

#[test]
fn the_doctor_passes_a_plan_that_the_machines_hold_and_fails_a_host_that_ssh_cannot_reach() {
    let stage = Stage::new();
    write_plan(&stage, "jitter-study", &[]);
    let words = format!("doctor --plan plan.toml --bots --round-time 1s {LIGHT} --hosts hosts.toml");
    let hosts = |server: &str| {
        // A loopback address whose ports no match of the user's is likely to hold.
        let here = "address = '127.47.8.1'";
        fs::write(stage.path("hosts.toml"), format!("[cloud_host]\n{here}\n[thin_client]\n{here}\n{server}"))
            .unwrap();
    };
    hosts("[server]\naddress = '127.47.8.1'");
    let output = stage.run(&words);
    assert!(output.contains("high-delay") && output.contains("PASS"), "{output}");

    hosts("");
    assert!(stage.refuse(&words).contains("[server]"));
    fs::write(stage.path("ssh_config"), "").unwrap();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    hosts(&format!("[server]\nssh = '127.0.0.1'\nport = {closed}\nconfig = 'ssh_config'"));
    let message = stage.refuse(&words);
    assert!(
        message.contains("The server on 127.0.0.1") && message.contains("Connection refused"),
        "{message}"
    );
}
