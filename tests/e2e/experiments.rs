//! Plans from `run` to the report, on one machine.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::stage::{FARSHOT, Process, Stage, eventually};

/// However busy the machine is, a round that keeps its roles is valid.
pub const LENIENT: &str = "\n[tolerances]\nframe_rate_percent = 0\nstall_percent = 100\nlink_delay = '2s'\nlink_drops_percent = 100\nattempts = 9\n";
pub const LIGHT: &str = "--set resolution=320x180 --set fps=20 --set bitrate=500kbit";
/// A round that a test acts in must outlast any delay, so the test is what ends it.
const ENDLESS: &str = "600s";
/// The variables that a plan for people has to state.
const STATED: &str = "cloudRtt = 'off'\nlateWarp = 'off'\nplayout = 'none'\nfec = 'on'\nrateControl = 'off'\nencoder = 'x264'\nresolution = '320x180'\n";

type Row = BTreeMap<String, String>;

/// Writes the built-in plan `name` to `plan.toml`, lenient and with each of `edits` made.
pub fn write_plan(stage: &Stage, name: &str, edits: &[(&str, &str)]) {
    let edit = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    let text = edits.iter().fold(stage.run(&format!("plan {name}")), edit);
    let text: Vec<_> = text.lines().filter(|line| !line.starts_with("blank =")).collect();
    fs::write(stage.path("plan.toml"), format!("blank = '1s'\n{}{LENIENT}", text.join("\n"))).unwrap();
}

/// The rows of an exported table in which each of `wanted`'s columns has its value.
pub fn rows(stage: &Stage, table: &str, wanted: &[(&str, &str)]) -> Vec<Row> {
    let file = fs::read(stage.path(&format!("out/csv/{table}.csv"))).unwrap();
    let rows = csv::Reader::from_reader(&file[..]).into_deserialize::<Row>().map(Result::unwrap);
    rows.filter(|row| wanted.iter().all(|(column, value)| row[*column] == *value)).collect()
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

/// The agents that runners on this stage have started, by role.
fn agents(stage: &Stage) -> BTreeMap<String, Pid> {
    let mark = format!("XDG_STATE_HOME={}\0", stage.path("").components().as_path().display());
    let agent = |process: fs::DirEntry| {
        let read =
            |file| Some(String::from_utf8_lossy(&fs::read(process.path().join(file)).ok()?).into_owned());
        let role = read("cmdline")?.split_once("\0agent\0--role\0")?.1.trim_end_matches('\0').to_owned();
        let id = Pid::from_raw(process.file_name().to_str()?.parse().ok()?);
        read("environ")?.contains(&mark).then_some((role, id))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(agent).collect()
}

fn await_lines(run: &Process, text: &str, count: usize) {
    eventually(&format!("`{text}` {count} times"), || {
        assert!(!run.errors().contains("error: "), "{}{}", run.output(), run.errors());
        (run.output().matches(text).count() >= count).then_some(())
    });
}

/// A run, and the operator's keyboard.
fn start_attended(stage: &Stage, words: &str) -> (Process, File) {
    assert!(stage.command("mkfifo").arg("keyboard").status().unwrap().success());
    let mut shell = stage.command("sh");
    shell.args(["-c", &format!("exec \"$0\" {words} < keyboard"), FARSHOT]);
    (stage.spawn(shell), File::create(stage.path("keyboard")).unwrap())
}

/// The window takes a page's title once the page takes input.
fn has_page(stage: &Stage, title: &str) -> bool {
    let search = stage.command("xdotool").args(["search", "--name", &format!("^Farshot: {title}")]).output();
    search.unwrap().status.success()
}

fn await_page(stage: &Stage, title: &str) {
    eventually(&format!("the page `{title}`"), || has_page(stage, title).then_some(()));
    stage.xdotool("search --name Farshot windowfocus --sync");
}

fn answer(stage: &Stage, title: &str, typed: &str) {
    await_page(stage, title);
    if !typed.is_empty() {
        assert!(stage.command("xdotool").args(["type", "--", typed]).status().unwrap().success());
    }
    stage.xdotool("key Return");
}

#[test]
fn two_participants_take_the_jitter_study_in_turn() {
    const TYPED: &str = "<b>'a'; \"b\", $(c)";
    let stage = Stage::with_display("640x360");
    let practice = |camera| format!("[[practice]]\nperspective = \"{camera}\"\nroundTime = \"20s\"\n");
    let (second, third) = (practice("first-person"), practice("overhead"));
    write_plan(&stage, "jitter-study", &[("clicks = 10", "clicks = 1"), (&second, ""), (&third, "")]);
    for (id, age, rating, acceptable) in [("P01", "23", "3.7", "1"), ("P02", "41", "1.2", "2")] {
        let run = stage.start(&format!(
            "run plan.toml --out out --participant {id} --rounds 1 --round-time 1s --set resolution=640x360 --set fps=20"
        ));
        await_page(&stage, "Consent");
        stage.xdotool("key Next Next");
        answer(&stage, "Consent", "1");
        for (number, typed) in (1..).zip([age, "3", "1", "2", "2", TYPED, ""]) {
            answer(&stage, &format!("Question {number} of 7"), typed);
        }
        eventually("the reaction test to end", || {
            if has_page(&stage, "Click!") {
                stage.xdotool("key space");
            }
            has_page(&stage, "Instructions").then_some(())
        });
        answer(&stage, "Instructions", "");
        run.line("Round 1 is");
        answer(&stage, "Instructions", "");
        answer(&stage, "Question 1 of 2", rating);
        answer(&stage, "Question 2 of 2", acceptable);
        assert!(run.succeed().contains("report.html"));
    }

    stage.run("export out");
    let answers = |question| rows(&stage, "answers", &[("question", question)]);
    assert_eq!(column(&answers("quality"), "participant"), ["P01", "P02"]);
    assert_eq!(column(&answers("quality"), "answer"), ["3.7", "1.2"]);
    assert_eq!(column(&answers("acceptable"), "answer"), ["yes", "no"]);
    assert_eq!(column(&answers("age"), "answer"), ["23", "41"]);
    assert_eq!(column(&answers("services"), "answer"), [TYPED; 2]);
    assert_eq!(answers("reaction").len(), 2);
    assert_eq!(column(&rows(&stage, "sessions", &[]), "order_row"), ["1", "2"]);
    assert_eq!(column(&rows(&stage, "attempts", &[]), "status"), ["valid"; 4]);
}

#[test]
fn a_participant_cannot_see_or_change_the_condition() {
    let stage = Stage::with_display("640x360");
    let seats = "seats = [{ client = 'streamed', player = 'person' }]";
    let plan = format!("blank = '1s'\n{seats}\n[variables]\nroundTime = '{ENDLESS}'\n{STATED}{LENIENT}");
    fs::write(stage.path("plan.toml"), plan).unwrap();
    let (run, mut keyboard) = start_attended(&stage, "run plan.toml --out out --participant P01");
    answer(&stage, "Take your seat", "");
    run.line("Round 1 of 1");
    eventually("the game's picture", || {
        let colours: BTreeSet<_> = stage.screenshot().rgb.as_chunks::<3>().0.iter().copied().collect();
        (colours.len() > 1000).then_some(())
    });
    // The overlay, the next mode, a screenshot, the rewind view and the console, which would take the W. The
    // page that Escape opens shows that they have all been heard.
    stage.xdotool("key F1 F2 F12 v grave w Escape");
    await_page(&stage, "Withdraw");
    writeln!(keyboard, "drop P01").unwrap();
    run.succeed();

    stage.run("export out");
    assert!(!rows(&stage, "inputs", &[("input", "Forward")]).is_empty());
    assert!(rows(&stage, "inputs", &[("input", "RewindView")]).is_empty());
    for (name, value) in
        [("overlay", "off"), ("cloudRtt", "off"), ("sensitivity", "0.05"), ("fieldOfView", "90")]
    {
        assert_eq!(column(&rows(&stage, "variables", &[("variable", name)]), "value"), [value]);
    }
    let mut files = fs::read_dir(stage.path("")).unwrap().flatten();
    assert!(!files.any(|file| file.path().extension().is_some_and(|extension| extension == "png")));
}

#[test]
fn killing_any_role_or_the_runner_costs_only_the_round_in_play() {
    let stage = Stage::new();
    let seats = "seats = [{ client = 'streamed', player = 'bot' }, { client = 'local', player = 'bot' }]";
    let factors = format!("[factors]\nroundTime = ['1s', '{ENDLESS}', '2s']");
    let tolerances = LENIENT.replace("attempts = 9", "attempts = 4");
    fs::write(
        stage.path("plan.toml"),
        format!("order = 'fixed'\nblank = '1s'\n{seats}\n{factors}{tolerances}"),
    )
    .unwrap();
    let words = format!("run plan.toml --out out {LIGHT}");

    let killed = stage.start(&words);
    killed.line("Round 2 of 3");
    killed.signal(Signal::SIGKILL);
    eventually("the agents to end", || agents(&stage).is_empty().then_some(()));

    // Round 3 follows the first death, and round 2 is given up after the last.
    let run = stage.start(&words);
    for (tries, role) in (1..).zip(["server", "cloud_host", "thin_client", "local_client"]) {
        await_lines(&run, "Round 2 of 3", tries);
        kill(agents(&stage)[role], Signal::SIGKILL).unwrap();
        run.line(&format!("Round 2 is flagged. The {} failed", role.replace('_', " ")));
    }
    let resumed = run.succeed();
    assert!(!resumed.contains("Round 1 of") && agents(&stage).is_empty(), "{resumed}");
    stage.run("export out");
    let statuses = ["valid", "interrupted", "flagged", "valid", "flagged", "flagged", "flagged"];
    assert_eq!(column(&rows(&stage, "attempts", &[]), "status"), statuses);
}

#[test]
fn another_program_is_played_from_a_seat_started_by_hand_under_the_operators_commands() {
    let stage = Stage::with_display("640x360");
    let plan = r#"
        order = "fixed"
        blank = "1s"
        exec = "echo noise; exec stdbuf -oL xev -geometry 320x180+0+0 > events"
        before_round = "echo before $FARSHOT_PARTICIPANT $FARSHOT_ROUND | tee -a hooks"
        after_round = "echo after $FARSHOT_CONDITION >> hooks"
        seats = [{ client = "streamed", player = "person" }]
        questions = [{ id = "fun", when = "after_round", kind = "scale", text = "Fun?", min = 1, max = 5 }]
        "#;
    let factors = format!(
        "[factors.way]\nnear = {{ tcCs = '10ms', roundTime = '1s' }}\nfar = {{ tcCs = '20ms', roundTime = '{ENDLESS}' }}"
    );
    fs::write(stage.path("plan.toml"), format!("{plan}{factors}\n[variables]\n{STATED}{LENIENT}")).unwrap();
    let (run, mut keyboard) =
        start_attended(&stage, "run plan.toml --out out --participant P01 --by-hand thin_client");
    let seat = stage.start(&format!("agent {}", run.link("operator")));

    answer(&stage, "Take your seat", "");
    await_page(&stage, "Question 1 of 1");
    writeln!(keyboard, "pause\nredo").unwrap();
    run.line("Paused.");
    writeln!(keyboard, "resume").unwrap();
    answer(&stage, "Take your seat", "");
    await_lines(&run, "Asking P01 `fun`", 2);
    answer(&stage, "Question 1 of 1", "4");
    run.line("Round 2 of 2");
    eventually("a key to reach the program", || {
        stage.xdotool("key g");
        fs::read_to_string(stage.path("events")).is_ok_and(|events| events.contains("0x67, g")).then_some(())
    });
    writeln!(keyboard, "drop P01").unwrap();
    assert!(run.succeed().contains("report.html"));
    seat.succeed();

    stage.run("export out");
    assert_eq!(column(&rows(&stage, "attempts", &[]), "status"), ["redone", "valid", "flagged"]);
    assert_eq!(column(&rows(&stage, "answers", &[]), "answer"), ["4"]);
    assert_eq!(column(&rows(&stage, "links", &[("direction", "up")]), "link"), ["10ms", "10ms", "20ms"]);
    let hooks = "before P01 1\nafter way near\n".repeat(2) + "before P01 2\nafter way far\n";
    assert_eq!(fs::read_to_string(stage.path("hooks")).unwrap(), hooks);
}

#[test]
fn someone_who_withdraws_at_the_window_leaves_no_data_and_frees_their_row() {
    let stage = Stage::with_display("640x360");
    write_plan(&stage, "jitter-study", &[]);
    let run = stage.start(&format!("run plan.toml --out out --participant Leaver {LIGHT}"));
    await_page(&stage, "Consent");
    stage.xdotool("key Next Next Next Next");
    answer(&stage, "Consent", "1");
    answer(&stage, "Question 1 of 7", "77");
    await_page(&stage, "Question 2 of 7");
    stage.xdotool("key Escape");
    answer(&stage, "Withdraw", "2");
    assert!(run.succeed().contains("Leaver has withdrawn"));
    assert!(
        !String::from_utf8_lossy(&fs::read(stage.path("out/results.sqlite")).unwrap()).contains("Leaver")
    );

    let next = stage.start(&format!("run plan.toml --out out --participant P02 {LIGHT}"));
    next.line("P02: row 1 of the order");
    next.signal(Signal::SIGINT);
    assert!(next.fail().contains("resumes") && agents(&stage).is_empty());
}

#[test]
fn a_simulated_plan_repeats_exactly_and_its_folder_takes_no_other() {
    let stage = Stage::new();
    let shots = ["out", "again"].map(|folder| {
        stage.run(&format!("run compare --simulate --rounds 3 --out {folder}"));
        stage.run(&format!("export {folder}"));
        fs::read(stage.path(&format!("{folder}/csv/shots.csv"))).unwrap()
    });
    assert!(shots[0] == shots[1] && stage.path("out/report.html").exists());
    assert_eq!(rows(&stage, "shots", &[]).len(), 4 * 3 * 20);
    assert!(stage.refuse("run buffers --simulate --out out").contains("another plan"));
    assert!(stage.run("status out").contains("4 of 4 sessions finished"));
}

#[test]
fn a_run_that_cannot_work_says_why_before_anyone_plays() {
    let stage = Stage::new();
    for (words, remedy) in [
        ("run thesis --out out", "--participant P01,P02"),
        ("run jitter-study --out out --participant P01 --simulate", "--bots"),
        ("run compare --out out --by-hand server", "this machine alone"),
        ("run tesis --dry-run", "`thesis`"),
    ] {
        assert!(stage.refuse(words).contains(remedy), "{words}");
        assert!(!stage.path("out").exists());
    }
    assert!(
        stage.refuse("run jitter-study --out blind --participant P01").contains("Cannot reach the display")
    );
    assert!(stage.run("status blind").contains("0 of 0 sessions"));
    assert!(stage.refuse("run jitter-study --out blind --participant PO1 --redo 1").contains("No person"));

    write_plan(&stage, "thesis", &[("[factors]\n", "[factors]\nencoder = ['x264', 'x246']\n")]);
    let message = stage.refuse(&format!("run plan.toml --out out --bots {LIGHT}"));
    assert!(message.contains("plan.toml, line") && message.contains("x246"), "{message}");
}

#[test]
fn the_demo_ends_with_a_report_stores_what_its_links_achieved_and_overwrites_nothing() {
    let stage = Stage::new();
    let words = "demo --shots 1 --cloud-rtt frame --resolution 320x180 --out out";
    assert!(stage.run(words).contains(" of 1 ") && stage.path("out/report.html").exists());
    assert!(stage.refuse(words).contains("not empty"));

    stage.run("export out");
    let links = rows(&stage, "links", &[("direction", "down")]);
    assert_eq!(column(&links, "leg"), ["cs-gs", "tc-gs", "tc-cs"]);
    assert_eq!(column(&links, "asked_delay_ms"), ["25", "50", "50"]);
    for link in links {
        let figure = |name: &str| link[name].parse::<f64>().unwrap();
        assert!(figure("delay_ms") > 0.99 * figure("asked_delay_ms"), "{link:?}");
    }
}
