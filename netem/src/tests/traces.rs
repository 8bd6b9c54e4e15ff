use std::io::Write;

use tempfile::NamedTempFile;

use super::*;

/// The name has a space in it, so every test also covers quoting.
fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::with_prefix("a trace ").unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

/// Parses `text` with a file of `content` in place of FILE.
fn with_file(text: &str, content: impl AsRef<[u8]>) -> Result<Link, String> {
    let file = file(content);
    let text = text.replace("FILE", &format!("'{}'", file.path().display()));
    let link: Link = text.parse().map_err(|error: crate::LinkError| error.to_string())?;
    assert_eq!(link, super::link(&link.to_string()));
    Ok(link)
}

fn capacity_arrivals(content: &str, wire_bytes: usize, times: &[f64]) -> Vec<f64> {
    let times: Vec<_> = times.iter().copied().map(ms).collect();
    run_at(with_file("capacity FILE", content).unwrap(), 1, wire_bytes - 32, &times).arrivals_ms
}

/// The delays of packets sent each 100 ms.
fn traced_delays(options: &str, content: impl AsRef<[u8]>) -> Vec<f64> {
    run_at(with_file(&format!("trace FILE {options}"), content).unwrap(), 1, 8, &evenly(7, 100.0)).delays_ms
}

#[test]
fn packets_share_and_span_chances_to_deliver() {
    assert_eq!(capacity_arrivals("2\n5\n9\n", 752, &[0.0; 5]), [2.0, 2.0, 5.0, 5.0, 9.0]);
    assert_eq!(capacity_arrivals("2\n5\n9\n", 1000, &[0.0; 4]), [2.0, 5.0, 5.0, 9.0]);
    assert_eq!(capacity_arrivals("2\n5\n9\n", 4000, &[0.0]), [9.0]);
}

#[test]
fn unused_capacity_is_lost_and_the_trace_loops_at_its_last_line() {
    let arrivals = capacity_arrivals("2\n5\n9\n", 100, &[0.0, 2.5, 9.0, 9.5, 9001.0]);
    assert_eq!(arrivals, [2.0, 5.0, 9.0, 11.0, 9002.0]);
    assert_eq!(capacity_arrivals("0\n4\n", 1504, &[0.0, 4.0, 4.0, 4.0]), [0.0, 4.0, 4.0, 8.0]);
}

#[test]
fn one_chance_a_millisecond_is_twelve_megabits() {
    let run = run_at(with_file("capacity FILE delay 10ms", "1").unwrap(), 1, 1472, &evenly(20_000, 0.5));
    assert_near(
        run.stats.delivered as f64 * 1500.0 * 8.0 / run.arrivals_ms.last().unwrap() / 1e3,
        12.0,
        0.02,
    );
    assert!(run.stats.drops.limit > 0);
}

#[test]
fn a_capacity_trace_reads_the_same_however_it_was_saved() {
    for content in
        ["\u{feff}2\r\n5\r\n9", "ms\n\n 2 \n5\n\n9\n\n", "# LTE, 2013\n2,\n5,\n9,\n", "2.0\r5.0\r9.0\r"]
    {
        assert_eq!(capacity_arrivals(content, 1504, &[0.0; 4]), [2.0, 5.0, 9.0, 11.0], "{content:?}");
    }
}

#[test]
fn a_delay_trace_reads_the_same_however_it_was_saved() {
    let expected = [10.0, 10.0, 22.5, 22.5, 30.0, 30.0, 10.0];
    for (options, content) in [
        ("", "0 10\n200 22.5\n400 30\n"),
        ("", "\u{feff}time,delay\r\n0,10\r\n\r\n200,22.5\r\n400,30\r\n,\r\n"),
        ("", "Zeit (ms);RTT (ms)\n0;10\n200;22,5\n400;30\n"),
        ("", "Drive test, day 2\n\n\"delay_us\"\t\"time_s\"\n10000\t5\n22500\t5.2\n30000\t5.4\n"),
        ("", "# time (ms)   latency (s)\n  0   0.010\n# a tunnel\n200   0.0225\n400   3e-2\n"),
        ("", "host, timeMs, rttMs\na, 0, 10\nb, 200, 22.5\nc, 400, 30\n"),
        (
            "",
            "sent_time(ms) got_time(ms) delay(ms) cell snr\n1700 1710 10 5C 6 \n1900 1923 22.5 7\n2100 2130 30 5C 6",
        ),
        ("", "time delay\n0\t10\n200 22.5\n400 \t 30\n"),
        ("", "Place\tTunnel\n\n0\t10\n200\t22.5\n400\t30\n"),
        ("halve", "t,rtt\n0,20\n200,45\n400,60\n"),
        ("every 200ms", "10\n22.5\n30\n"),
        ("column 3 unit us time 2 time-unit s", "1 0 10000\n2 0.2 22500\n3 0.4 30000\n"),
        ("column down", "time,up_delay_ms,Down (ms)\n0,1,10\n200,1,22.5\n400,1,30\n"),
    ] {
        assert_eq!(traced_delays(options, content), expected, "{content:?}");
    }
    let utf16: Vec<_> =
        "\u{feff}0\t10\n200\t22.5\n400\t30".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(traced_delays("", utf16), expected);
}

#[test]
fn a_lone_column_gives_each_packet_a_row() {
    assert_eq!(traced_delays("", "delay\n5\n6\n7\n"), [5.0, 6.0, 7.0, 5.0, 6.0, 7.0, 5.0]);
}

#[test]
fn a_delay_trace_keeps_order_and_adds_to_the_delay() {
    let link = with_file("delay 5ms trace FILE", "0 300\n100 20\n400 20\n").unwrap();
    assert_eq!(link.base_delay().as_micros(), 5_000 + (300_000 + 5 * 20_000) / 6);
    assert_eq!(run_at(link, 1, 8, &evenly(4, 100.0)).arrivals_ms, [305.0, 305.0, 305.0, 325.0]);
}

#[test]
fn a_distribution_table_from_tc_shapes_the_jitter() {
    let link =
        with_file("delay 50ms 10ms distribution FILE", "# Two peaks\n -8192 -8192\n -8192 24576\n").unwrap();
    let delay = run_at(link, 1, 8, &evenly(20_000, 1.0)).stats.delay;
    assert_eq!((delay.min_ms(), delay.max_ms()), (40.0, 80.0));
    assert_near(delay.mean_ms(), 50.0, 0.5);
}

#[test]
fn a_broken_or_ambiguous_trace_names_the_line_or_the_remedy() {
    for (text, content, expected) in [
        ("capacity FILE", "1\r\n\r\n2\r\nabc\r\n", "line 4: `abc` is not a number"),
        ("capacity FILE", "1x\n2\n", "line 1: `1x` is not a number"),
        ("capacity FILE", "ms\r5\r3\r", "line 3: 3 comes after 5"),
        ("capacity FILE", "1\n2.5\n", "line 2: 2.5 is not a whole millisecond"),
        ("capacity FILE", "-1\n2\n", "line 1: -1 is not a whole millisecond"),
        ("capacity FILE", "0 10\n5 10\n", "line 1: a capacity trace has one number a line"),
        ("capacity FILE", "NaN\n2\n", "line 1: `NaN` is not a number"),
        ("capacity FILE", "1\n#DIV/0!\n2\n", "line 2: `#DIV/0!` is not a number"),
        ("capacity FILE", &format!("1\n{}", "2 ".repeat(20_000)), "line 2: this line is over the limit"),
        ("capacity FILE", "1\n# \"stop\n2\n3\n", "line 2: a quote on this line is not closed"),
        ("trace FILE", "0\n3\n900\n1200\n", "use `capacity FILE`"),
        ("trace FILE", "time_ms\n0\n200\n", "add `column C`"),
        ("trace FILE", "send time delay loss\n0 10 0\n50 12 0\n", "add `column C`"),
        ("capacity FILE", "0\n0\n", "must be above 0"),
        ("capacity FILE", "", "no rows of numbers"),
        ("trace FILE", "time,delay\n", "no rows of numbers"),
        ("trace FILE", "time,delay\n0,10\n50,NaN\n", "line 3: `NaN` is not a number"),
        ("trace FILE", "time,delay\n0,10\n50,\n100,10\n", "line 3: column 2 has no value"),
        ("trace FILE", "0 10\n50 -1\n", "line 2: -1 is not a delay"),
        ("trace FILE", "0 10\n50 10\n40 10\n", "line 3: 40 comes after 50"),
        ("trace FILE", "0 10\n1e300 10\n", "line 2:"),
        ("trace FILE", "0;1,200\n50;10\n", "line 1: `1,200` could have a decimal comma"),
        ("trace FILE", "delay\n10,5\n11,5\n", "decimal"),
        ("trace FILE", "time,delay\n0,10,5\n50,11,5\n", "line 2: this row has more columns"),
        ("trace FILE", "0 0.02\n50 0.03\n", "Add `unit s`"),
        ("trace FILE", "0 20\n1 30\n2 25\n", "Add `time-unit s`"),
        ("trace FILE", "5 20\n5 30\n", "the times never advance"),
        ("trace FILE", "1 0 20\n2 50 30\n", "add `column C`"),
        ("trace FILE", "time,up_delay,down_delay\n0,1,2\n", "add `column C`"),
        ("trace FILE", "seq,rtt\n1,20\n2,30\n", "add `time C`"),
        ("trace FILE column dealy", "time,delay\n0,10\n", "Did you mean `delay`?"),
        ("trace FILE unit furlongs", "10\n", "`furlongs` is not a unit"),
        ("trace FILE every 0ms", "10\n", "`every` must be above 0"),
        ("trace FILE half", "10\n", "Did you mean `halve`?"),
    ] {
        let error = with_file(text, content).expect_err(content);
        assert!(error.contains(expected), "{content:?}: {error}");
    }
}

#[test]
fn a_file_that_is_missing_or_too_large_or_not_a_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let large = file("1\n");
    large.as_file().set_len(1 << 32).unwrap();
    for (path, expected) in [
        (folder.path().join("absent").as_path(), "Cannot read"),
        (folder.path(), "not a regular file"),
        (large.path(), "over the limit of 64 MiB"),
    ] {
        assert!(refusal(&format!("capacity \"{}\"", path.display())).contains(expected), "{expected}");
    }
}
