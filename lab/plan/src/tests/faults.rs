use std::fs;

use super::{BOT, PERSON, assert_says, fault, plan, rounds};
use crate::{Plan, built_in};

#[test]
fn a_wrong_key_or_value_is_shown_with_its_line_and_the_nearest_name() {
    for (text, parts) in [
        ("seed = 1\nrepeets = 2", &["study.toml, line 2", "`repeats`", "    2 | repeets = 2"][..]),
        ("[variables]\nfsp = 30", &["nearest is `fps`"]),
        ("[variables]\n\ncloudRt = 'off'", &["line 3", "`cloudRtt`"]),
        ("[factors]\ncloudRtt = [\n'off',\n'combnied']", &["line 4", "nearest is `combined`"]),
        ("[factors]\nplayout = ['elastik']", &["line 2", "nearest is `elastic`"]),
        ("[factors]\nencoder = ['x264', 'x246']", &["line 2", "not an encoder", "nearest is `x264`"]),
        ("[variables]\ndecoder = 'libva'", &["line 2", "nearest is `libav`"]),
        ("[factors.net]\nbad = { tcCs = 'dealy 5ms' }", &["line 2", "`delay`"]),
        ("[duel]\nshooter = 'flik'", &["line 2", "nearest is `flick`"]),
        ("[duel]\nshooter = 'flick'\nshots = 0", &["line 3", "from 1 to"]),
        ("order = 'latn'\n[duel]", &["line 1", "nearest is `latin`"]),
        ("[[seats]]\nclient = 'stream'\nplayer = 'bot'", &["line 2", "nearest is `streamed`"]),
        ("\n[[seats]]\nclient = 'local'", &["line 2", "lacks `player`"]),
        ("[seats]\nclient = 'local'", &["line 1", "[[seats]]"]),
        ("fps = 30", &["line 1", "under [variables]"]),
        ("[variables]\nfps = 30\nFPS = 60", &["line 3", "twice"]),
        ("[variables]\ntcCs = ''", &["line 2", "needs a value"]),
        ("[variables]\nrounds = 3", &["line 2", "`repeats`"]),
        ("[variables]\nmap = 'absent.toml'", &["line 2", "no file"]),
        ("[factors]\nfps = []", &["line 2", "at least one"]),
        ("[factors]\ncloudRtt = [0, 'off']", &["line 2", "level twice"]),
        ("[factors]\nfps = [30]\n[factors.other]\na = { fps = 60 }", &["line 4", "two factors"]),
        ("[duel]\n[tolerances]\nlink_delay = 'soon'", &["line 3", "link_delay", "250ms"]),
        ("seed = 1\rname =\u{a0}'mine'", &["line 2", "no-break space"]),
        ("name = “mine”", &["line 1", "straight quotes"]),
        ("exec = \"C:\\games\\quake\"", &["line 1", "single quotes"]),
        ("", &["no [[seats]]"]),
    ] {
        assert_says(&fault(text), parts);
    }
}

#[test]
fn a_wrong_question_is_shown_with_its_line() {
    for (lines, parts) in [
        ("kind = 'scael'", &["line 16", "nearest is `scale`"][..]),
        ("kind = 'text'\nmin = 1", &["line 17", "a key of a text question"]),
        ("kind = 'scale'\nmin = 1\nmax = 5\nstep = 0.3", &["line 19", "lead from"]),
        ("kind = 'scale'\nmin = 1\nmax = 5\nanchors = { 6 = 'More' }", &["line 19", "point of the scale"]),
        ("kind = 'number'\nmin = 1\nmax = nan", &["line 18", "a number"]),
        ("kind = 'choice'\noptions = ['a', 'a']", &["line 17", "twice"]),
        ("kind = 'yes-no'\nrating = true", &["line 17", "after_round"]),
    ] {
        assert_says(
            &fault(&format!("{PERSON}[[questions]]\nid = 'q'\nwhen = 'end'\ntext = 'So?'\n{lines}")),
            parts,
        );
    }
}

#[test]
fn players_must_suit_the_plan() {
    let question = "[[questions]]\nid = 'q'\nwhen = 'end'\nkind = 'text'\ntext = 'So?'";
    assert_says(&fault(&format!("{BOT}{question}")), &["line 4", "Bots never answer"]);
    assert_says(&fault(&format!("{PERSON}[duel]\nshooter = 'flick'")), &["A duel has one seat"]);
    assert_says(&fault(&format!("{BOT}{BOT}")), &["line 4", "at most one streamed"]);
    assert_says(&fault(&format!("swap_seats = true\n{BOT}")), &["line 1", "swap"]);
    assert_says(&fault(&format!("before_round = 'x'\n{BOT}")), &["line 1", "`exec`"]);
    assert_says(&fault("[duel]"), &["`shooter`"]);
}

#[test]
fn a_plan_for_people_leaves_nothing_that_matters_to_a_default() {
    for line in PERSON.lines().skip(4) {
        assert_says(&fault(&PERSON.replace(line, "")), &["must state", line.split(' ').next().unwrap()]);
    }
    assert_says(&fault(&PERSON.replace("x264", "Auto")), &["line 10", "`auto`"]);
    assert_says(&fault(&PERSON.replace("640x360", "auto")), &["line 11", "`auto`"]);
    assert_says(&fault(&format!("{PERSON}overlay = true")), &["line 12", "overlay"]);
    let varied = PERSON.replace("fec = 'off'\n", "") + "[factors]\nfec = ['on', 'off']\n";
    assert_eq!(plan(&varied).conditions.len(), 2);
    assert_says(&fault(&(varied + "[[practice]]")), &["fec", "`practice`"]);
}

#[test]
fn a_callers_own_check_gets_the_line_too() {
    let refusal = plan(PERSON).verify("encoder", |name| Err(format!("No {name} here"))).unwrap_err();
    assert_says(&refusal.to_string(), &["line 10: No x264 here"]);
}

#[test]
fn a_trace_is_found_beside_the_plan_checked_and_part_of_its_identity() {
    let folder = tempfile::tempdir().unwrap();
    let (path, trace) = (folder.path().join("plan.toml"), folder.path().join("my traces").join("cell.up"));
    fs::create_dir(trace.parent().unwrap()).unwrap();
    let load = |name: &str, lines: &str| {
        fs::write(&trace, lines).unwrap();
        fs::write(&path, format!("{BOT}[factors]\ntcCs = ['5ms capacity \"my traces\\{name}\" loss 1%']"))
            .unwrap();
        Plan::load(&path).map_err(|error| error.to_string())
    };
    let plan = load("cell.up", "1\n2\n3\n").unwrap();
    assert!(rounds(&plan, 0)[0].assignments.variables().tc_cs.parse::<farshot_netem::Link>().is_ok());
    assert_eq!(plan.files, std::slice::from_ref(&trace));
    assert_ne!(plan.fingerprint(), load("cell.up", "1\n2\n4\n").unwrap().fingerprint());
    assert_says(&load("cel.up", "1\n").unwrap_err(), &["line 5", "no file", "nearest is", "cell.up"]);
    assert_says(&load("cell.up", "1\nsoon\n").unwrap_err(), &["line 5", "soon"]);
}

#[test]
fn a_file_saved_on_windows_is_the_same_plan() {
    let folder = tempfile::tempdir().unwrap();
    let load = |bytes: &[u8]| {
        fs::write(folder.path().join("plan.toml"), bytes).unwrap();
        Plan::load(&folder.path().join("plan.toml"))
    };
    let text = built_in("jitter-study").unwrap();
    let windows = format!("\u{feff}# Mine\n{text}").replace('\n', "\r\n");
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &wide] {
        let saved = load(bytes).unwrap();
        assert_eq!((saved.fingerprint(), saved.questions), (plan(text).fingerprint(), plan(text).questions));
    }
    assert_says(
        &load(b"\r\nname = 'Caf\xe9'").unwrap_err().to_string(),
        &["line 2", "Save the file as UTF-8"],
    );
    assert_says(&load(&vec![b'#'; 600_000]).unwrap_err().to_string(), &["at most 500 kB"]);
}

#[test]
fn a_plan_past_a_limit_is_refused() {
    let levels = (50..120).map(|level| level.to_string()).collect::<Vec<_>>().join(", ");
    assert_says(
        &fault(&format!("[factors]\nfps = [{levels}]\nfieldOfView = [{levels}]")),
        &["line 3", "4900"],
    );
    assert_says(&fault(&format!("repeats = 100\n{BOT}[factors]\nfps = [{levels}]")), &["7000 rounds"]);
    assert_says(&fault(&format!("repeats = 100\nsessions = 1000\n{BOT}")), &["100000 rounds"]);
    assert_says(&fault(&format!("{BOT}[variables]\nroundTime = '61min'")), &["line 5", "3600 s"]);
    assert_says(&fault(&format!("name = {}", "[".repeat(100_000))), &["line 1"]);
    let idle: String = (0..33).map(|factor| format!("f{factor}.only = {{}}\n")).collect();
    assert_says(&fault(&format!("[factors]\n{idle}")), &["line 34", "at most 32 factors"]);
    let question = |id| format!("[[questions]]\nid = 'q{id}'\nwhen = 'after_round'\ntext = 'So?'\n");
    let asked: String = (0..6).map(|id| question(id) + "kind = 'text'\n").collect();
    assert_says(&fault(&format!("repeats = 1000\n{PERSON}{asked}")), &["asks 6000 questions"]);
    let anchors: String = (0..22).map(|at| format!("anchors.{at} = 'Fair'\n")).collect();
    let scale = format!("{PERSON}{}kind = 'scale'\nmin = 0\nmax = 50\n{anchors}", question(0));
    assert_says(&fault(&scale), &["at most 21 anchors"]);
}

#[test]
fn every_map_is_read_as_the_mode_that_plays_it() {
    let load = |mode: &str, map: &str| {
        let text = format!("{BOT}[variables]\nmap = '../../assets/{map}.toml'\n[factors]\nmode = [{mode}]");
        Plan::parse(&text, "study.toml".as_ref()).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!((load("'deathmatch'", "maps/arena"), load("'rampage'", "maps/rooms")), (Ok(()), Ok(())));
    assert_says(&load("'deathmatch', 'rampage'", "maps/arena").unwrap_err(), &["line 5", "needs [[rooms]]"]);
    assert_says(&load("'deathmatch'", "plans/thesis").unwrap_err(), &["thesis.toml, line", "unknown key"]);
}

#[test]
fn what_could_have_no_effect_is_refused() {
    let (local, program) = (BOT.replace("streamed", "local"), format!("exec = 'game'\n{BOT}"));
    let one_way = format!("{BOT}[variables]\ntcCsUp = '1ms'\n");
    let vary = |start: &str, leg: &str| format!("{start}[factors]\n{leg} = ['5ms', '9ms']");
    for (text, parts) in [
        (vary(&format!("{one_way}tcCsDown = '2ms'\n"), "tcCs"), ["line 8", "both directions"]),
        (vary(BOT, "lcGsUp"), ["line 5", "no local seat"]),
        (vary(&local, "tcCs"), ["line 5", "no streamed seat"]),
        (vary(&local, "csGs"), ["line 5", "no streamed seat"]),
        (vary(&program, "rollbackThreshold"), ["line 6", "no game server"]),
        (format!("{program}[variables]\nlateWarp = true"), ["line 6", "Set it off"]),
    ] {
        assert_says(&fault(&text), &parts);
    }
    for text in [vary(&one_way, "tcCs"), vary(&local, "lcGs"), vary(&program, "tcCs")] {
        assert_eq!(plan(&text).conditions.len(), 2);
    }
    assert!(!rounds(&plan(&program), 0)[0].assignments.variables().late_warp);
}
