use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::{Direction, LinkPair};

#[test]
fn different_spellings_give_the_same_link() {
    for (plain, other) in [
        ("none", ""),
        ("delay 50ms", "50ms"),
        ("delay 50ms 10ms 25%", "50ms 10ms 25"),
        ("delay 50ms", "Latency 0.05SEC"),
        ("delay 50ms", "delay 50000"),
        ("delay 50ms", "delay 1ms delay 50000000ns"),
        ("loss 5%", "drop random 5 ecn"),
        ("rate 80kbit", "rate 10KBps"),
        ("rate 80kbit", "rate 80000"),
        ("rate 1024bit", "rate 1kibit"),
        ("none", "rate 0"),
        ("delay 5s limit 2048", "delay 5s limit 2k"),
        ("loss 9% seed 255", "loss 9% seed 0xff"),
        ("stall 30ms 30ms every 200ms", "stall 30ms 5/s"),
        ("stall 30ms 60ms 5Hz", "stall 30ms 60ms 300/min"),
        ("delay 50ms loss 1%", "tc qdisc add dev eth0 root netem delay 50ms loss 1%"),
        (
            "delay 50ms",
            "sudo /sbin/tc qdisc change dev netem parent 1:1 handle 10: netem \\\n delay 50ms # far",
        ),
        ("delay 50ms 10ms", "qdisc netem 8001: root refcnt 2 limit 1000 delay 50ms  10ms"),
        ("delay 50ms", "netem delay 50ms"),
    ] {
        assert!(run(plain, 3000) == run(other, 3000), "{other}");
    }
}

#[test]
fn a_link_displays_as_words_that_parse_to_it_again() {
    for (text, shown) in [
        ("", "none"),
        (" 50ms   loss 1% ", "50ms loss 1%"),
        ("tc qdisc add dev eth0 root netem delay 5ms", "delay 5ms"),
        ("jitter-low delay 25ms", "jitter-low delay 25ms"),
    ] {
        assert_eq!(link(text).to_string(), shown);
        assert_eq!(link(shown), link(text));
    }
}

#[test]
fn a_mistake_names_the_word_and_the_remedy() {
    for (text, expected) in [
        ("dealy 50ms", "`dealy` is not a link word. Did you mean `delay`?"),
        ("50ms dup 1%", "Did you mean `duplicate`?"),
        ("jitter-hihg", "Did you mean `jitter-high`?"),
        ("xyzzy", "Choose from: delay,"),
        ("delay 50ms jitter 10ms", "The form is `delay TIME JITTER`"),
        ("delay 50mx", "`50mx` is not a time"),
        ("delay -5ms", "`-5ms` is not a time"),
        ("delay nan", "`nan` is not a time"),
        ("delay 1e30s", "`1e30s` is too long"),
        ("delay 50 ms", "`ms` must follow its number without a space"),
        ("50", "`50` is not a time"),
        ("delay", "`delay` must be followed by a time"),
        ("delay 5ms 1ms 5% 7ms", "`7ms`"),
        ("loss 101%", "`101%` is not a percentage"),
        ("loss gemodle 1%", "Did you mean `gemodel`?"),
        ("loss 1% loss 2%", "`loss` is given twice"),
        ("loss state 1% 60% 60%", "p31 + p32"),
        ("rate 20mb", "`20mb` is not a rate"),
        ("rate 50%", "`50%` is not a rate"),
        ("rate 1bit", "`1bit` is out of range"),
        ("limit 0", "at least 1 packet"),
        ("reorder 25%", "`reorder` needs a delay"),
        ("delay 5ms gap 5", "`gap` needs `reorder`"),
        ("delay 5ms distribution normal", "needs a delay with jitter"),
        ("delay 5ms 1ms distribution normel", "Did you mean `normal`?"),
        ("slot 5ms 1ms", "put the shorter time first"),
        ("stall 30ms 60ms", "how often"),
        ("stall 30ms 60ms 20/s", "would overlap"),
        ("outage 5", "`5` is not a time"),
        ("outage 5s every 5s", "never returns"),
        ("trace 'a file", "never closed"),
        ("tc qdisc add dev eth0 root tbf rate 1mbit", "not for the `netem` qdisc"),
    ] {
        assert!(refusal(text).contains(expected), "{text}: {}", refusal(text));
    }
}

#[test]
fn no_mix_of_words_panics_or_loses_count_of_a_packet() {
    let keywords = "delay loss loss_state loss_gemodel duplicate reorder gap rate slot slot_distribution_pareto \
                    limit stall outage every at packets bytes ordered wifi jitter-high seed";
    let values = "0 1 100 100% 0ms 1ns 5ms 86400s 8bit 1000tbit -32768 32767 1e9/s 3/min 4294967295 é \"\"";
    let [keywords, values] = [keywords, values].map(|words| words.split(' ').collect::<Vec<_>>());
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut accepted = 0;
    for shape in 0..60_000 {
        let mut text = String::new();
        for value_count in [shape % 5, shape % 3].into_iter().take(1 + shape % 2) {
            text += &format!(" {}", keywords.choose(&mut random).unwrap().replace('_', " "));
            (0..value_count).for_each(|_| text += &format!(" {}", values.choose(&mut random).unwrap()));
        }
        if let Ok(link) = text.parse::<Link>() {
            assert_eq!(run_at(link, 1, 100, &evenly(20, 0.5)).stats.offered, 20, "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 2000, "{accepted}");
}

#[test]
fn base_delay_is_the_nominal_mean() {
    assert_eq!(link("delay 50ms 10ms rate 1mbit jitter-low").base_delay(), ms(50.0));
    assert_eq!(Link::default().base_delay(), Duration::ZERO);
}

#[test]
fn the_directions_differ_even_when_the_link_fixes_the_seed() {
    for text in ["loss 50%", "loss 50% seed 7"] {
        let LinkPair { up, down } = LinkPair::both(&link(text));
        assert_ne!(run_at(up, 1, 8, &evenly(100, 1.0)), run_at(down, 1, 8, &evenly(100, 1.0)));
    }
    assert_ne!(Direction::Up.seed(1), Direction::Down.seed(1));
}
