use std::fs;

use super::assert_says;
use crate::{Hosts, Role};

fn load(text: &str) -> Result<Hosts, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("lab_key"), "").unwrap();
    fs::write(folder.path().join("hosts.toml"), text).unwrap();
    Hosts::load(&folder.path().join("hosts.toml")).map_err(|error| error.to_string())
}

#[test]
fn each_role_gets_its_machine() {
    let hosts = load(
        "\u{feff}[server]\r\naddress = '192.0.2.1'\r\n[cloud-host]\r\nssh = 'lab@gpu.example'\r\nport = 2222\r\n\
         identity = 'lab_key'\r\nfarshot = '/opt/my tools/farshot'\r\ndisplay = ':1'",
    )
    .unwrap();
    let (server, cloud) = (hosts.get(Role::Server).unwrap(), hosts.get(Role::CloudHost).unwrap());
    assert_eq!((server.ssh_arguments(), server.farshot.as_str()), (None, "farshot"));
    assert_eq!((cloud.address.as_str(), cloud.display.as_deref()), ("gpu.example", Some(":1")));
    let key = cloud.identity.as_ref().filter(|key| key.is_absolute()).unwrap().to_str().unwrap();
    assert_eq!(cloud.ssh_arguments().unwrap(), ["-i", key, "-p", "2222", "--", "lab@gpu.example"]);
    assert_says(&hosts.get(Role::ThinClient).unwrap_err().to_string(), &["[thin_client]"]);
}

#[test]
fn a_destination_is_never_an_option_or_a_command() {
    for destination in
        ["-v", "-oPort=1", "me@-v", "-l@host", "host -v", "host;true", "$HOME", "a@b@c", "host:22"]
    {
        assert_says(
            &load(&format!("[server]\nssh = '{destination}'")).unwrap_err(),
            &["line 2", "USER@HOST"],
        );
    }
}

#[test]
fn a_wrong_key_value_or_path_is_shown_with_its_line() {
    for (text, parts) in [
        ("[thinclent]", &["line 1", "nearest is `thin_client`"][..]),
        ("[server]\nadress = 'a'", &["line 2", "nearest is `address`"]),
        ("[server]\nssh = 'a'\nport = 70000", &["line 3", "65535"]),
        ("[server]\nssh = 'a'\nidentity = 'lab-key'", &["line 3", "nearest is", "lab_key"]),
        ("[server]\nssh = 'a'\ndisplay = '0'", &["line 3", "\":0\""]),
        ("[server]\naddress = '192.0.2.1:80'", &["line 2", "without a port"]),
        ("[server]", &["line 1", "`address`"]),
        ("", &["no machine"]),
    ] {
        assert_says(&load(text).unwrap_err(), parts);
    }
}
