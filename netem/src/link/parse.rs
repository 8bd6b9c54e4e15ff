//! The grammar of links: tc-netem's, with the defaults of iproute2's `q_netem.c`, and our additions.

use std::{path::Path, str::FromStr, sync::Arc, time::Duration};

use super::{
    Link, LinkError,
    presets::{self, PRESETS},
    refuse, units,
    words::{Words, unknown},
};
use crate::{
    model::{Chance, Delay, Distribution, Loss, Outage, Rate, Slot, Stalls},
    trace::{self, CapacityTrace, DelayTrace, TraceOptions},
};

const KEYWORDS: &str = "delay distribution loss ecn duplicate corrupt reorder gap rate slot limit seed \
                        ordered stall outage capacity trace none";
/// Words that only follow a keyword, with that keyword's form.
const OPTIONS: [(&str, &str); 5] = [
    ("random state gemodel", "loss random|state|gemodel PERCENT..."),
    ("packets bytes", "slot MIN [MAX] [packets N] [bytes SIZE]"),
    ("at every", "outage LENGTH [at TIME] [every TIME]"),
    ("column unit time time-unit halve", "trace FILE [column C] [unit U] [time C] [time-unit U] [halve]"),
    ("jitter", "delay TIME JITTER"),
];
const A_TIME: &str = "a time, such as `50ms`";
const A_PERCENTAGE: &str = "a percentage, such as `1%`";

impl FromStr for Link {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Link, LinkError> {
        let mut words = Words::new(text)?;
        let mut link = Link::default();
        let mut named_presets = Vec::new();
        while let Some(word) = words.peek() {
            let start = words.position();
            if let Some(preset) = presets::find(word) {
                words.accept(preset.name);
                named_presets.push(preset);
            } else if words.accept("none") {
                continue;
            } else if words.at_number() && link.delay.is_none() {
                link.delay = Some(delay(&mut words, units::time)?);
            } else {
                clause(&mut words, &mut link)?;
            }
            link.clauses.push(words.since(start));
        }
        link.upstream_stalls = link.stalls;
        // The jitter presets are calibrated, so their stalls win over another preset's.
        named_presets.sort_by_key(|preset| preset.downstream_only);
        for preset in named_presets.iter().rev() {
            preset.fill_in(&mut link)?;
        }
        check(&link)?;
        Ok(link)
    }
}

fn clause(words: &mut Words, link: &mut Link) -> Result<(), LinkError> {
    let keyword = words.expect("a word")?;
    match keyword.to_lowercase().as_str() {
        "delay" | "latency" => link.delay = Some(delay(words, units::tc_time)?),
        "distribution" => link.distribution = Some(distribution(words)?),
        "ordered" => link.ordered = true,
        "loss" | "drop" if link.loss.is_some() => refuse!("`{keyword}` is given twice. Keep one loss model"),
        "loss" | "drop" => link.loss = Some(loss(words)?),
        // The relay carries no ECN bits, and tc drops such packets in spite of `ecn`.
        "ecn" => {}
        "duplicate" => link.duplicate = chance(words)?,
        "corrupt" => link.corrupt = chance(words)?,
        "reorder" => link.reorder = chance(words)?,
        "gap" => link.gap = units::count(&words.expect("a number of packets")?)?,
        "rate" => link.rate = Some(rate(words)?),
        "slot" => link.slot = Some(slot(words)?),
        "limit" => link.limit = Some(units::size(&words.expect("a number of packets")?)? as usize),
        "seed" => link.seed = Some(units::count(&words.expect("a whole number")?)?),
        "stall" => link.stalls = Some(stalls(words)?),
        "outage" => link.outages.push(outage(words)?),
        "capacity" => link.capacity = Some(Arc::new(CapacityTrace::load(words.expect("a file")?.as_ref())?)),
        "trace" => link.trace = Some(Arc::new(delay_trace(words)?)),
        unit if units::is_unit(unit) => refuse!("`{keyword}` must follow its number without a space"),
        other => {
            let options =
                OPTIONS.iter().flat_map(|(names, form)| names.split(' ').map(move |name| (name, form)));
            if let Some((_, form)) = options.clone().find(|(name, _)| *name == other) {
                refuse!("`{keyword}` is out of place. The form is `{form}`");
            }
            let mut known: Vec<_> = KEYWORDS.split(' ').chain(PRESETS.map(|preset| preset.name)).collect();
            known.extend(super::nearest(other, options.map(|(name, _)| name)));
            return Err(unknown("link word", &keyword, &known));
        }
    }
    Ok(())
}

/// The combinations that tc refuses too, and a queue that could pass nothing.
fn check(link: &Link) -> Result<(), LinkError> {
    if link.reorder.probability > 0.0 && link.base_delay().is_zero() {
        refuse!("`reorder` needs a delay for packets to overtake, as in `delay 10ms reorder 25%`");
    }
    if link.gap > 0 && link.reorder.probability == 0.0 {
        refuse!("`gap` needs `reorder`, as in `delay 10ms reorder 25% gap 5`");
    }
    if link.distribution.is_some() && link.delay.is_none_or(|delay| delay.jitter.is_zero()) {
        refuse!("`distribution` needs a delay with jitter, as in `delay 50ms 10ms distribution normal`");
    }
    if link.limit == Some(0) {
        refuse!("`limit` must be at least 1 packet. To drop everything, use `loss 100%`");
    }
    Ok(())
}

fn delay(words: &mut Words, time: fn(&str) -> Result<Duration, LinkError>) -> Result<Delay, LinkError> {
    Ok(Delay {
        mean: time(&words.expect(A_TIME)?)?,
        jitter: words.optional(time)?.unwrap_or_default(),
        correlation: words.optional(units::percentage)?.unwrap_or_default(),
    })
}

fn distribution(words: &mut Words) -> Result<Distribution, LinkError> {
    let name = words.expect("uniform, normal, pareto, paretonormal or a file")?;
    Ok(match name.to_lowercase().as_str() {
        "uniform" => Distribution::Uniform,
        "normal" => Distribution::Normal,
        "pareto" => Distribution::Pareto,
        "paretonormal" => Distribution::ParetoNormal,
        "experimental" => {
            refuse!("`{name}` is a table that comes with tc. Give the path of experimental.dist")
        }
        _ if name.contains(['/', '.']) || Path::new(&name).exists() => {
            trace::load_distribution(name.as_ref())?
        }
        _ => return Err(unknown("distribution", &name, &["uniform", "normal", "pareto", "paretonormal"])),
    })
}

fn chance(words: &mut Words) -> Result<Chance, LinkError> {
    Ok(Chance {
        probability: units::percentage(&words.expect(A_PERCENTAGE)?)?,
        correlation: words.optional(units::percentage)?.unwrap_or_default(),
    })
}

fn loss(words: &mut Words) -> Result<Loss, LinkError> {
    if words.at_number() || words.accept("random") {
        return Ok(Loss::Random(chance(words)?));
    }
    let start = words.position();
    let model = words.expect(A_PERCENTAGE)?;
    let is_state = match model.to_lowercase().as_str() {
        "state" => true,
        "gemodel" => false,
        _ => return Err(unknown("percentage or loss model", &model, &["random", "state", "gemodel"])),
    };
    let first = units::percentage(&words.expect(A_PERCENTAGE)?)?;
    let mut next_or = |default| Ok::<_, LinkError>(words.optional(units::percentage)?.unwrap_or(default));
    let second = next_or(1.0 - first)?;
    if !is_state {
        return Ok(Loss::GilbertElliott { p: first, r: second, bad: next_or(1.0)?, good: next_or(0.0)? });
    }
    let (p13, p31, p32, p23, p14) = (first, second, next_or(0.0)?, next_or(1.0)?, next_or(0.0)?);
    if (p13 + p14).max(p31 + p32) > 1.0 + f64::EPSILON {
        refuse!("In `loss {}`, neither p13 + p14 nor p31 + p32 may pass 100%", words.since(start));
    }
    Ok(Loss::FourState { p13, p31, p32, p23, p14 })
}

fn rate(words: &mut Words) -> Result<Rate, LinkError> {
    let bits_per_second = units::bits_per_second(&words.expect("a rate, such as `20mbit`")?)?;
    let packet_overhead = words.optional(units::overhead)?.unwrap_or(0);
    let cell_size = words.optional(units::overhead)?.unwrap_or(0);
    if cell_size < 0 {
        refuse!("`{cell_size}` is not a cell size. Write a number of bytes from 0 up");
    }
    let cell_overhead = words.optional(units::overhead)?.unwrap_or(0);
    Ok(Rate { bits_per_second, packet_overhead, cell_size, cell_overhead })
}

fn slot(words: &mut Words) -> Result<Slot, LinkError> {
    let (distribution, mean, jitter) = if words.accept("distribution") {
        let distribution = distribution(words)?;
        (distribution, units::tc_time(&words.expect(A_TIME)?)?, units::tc_time(&words.expect(A_TIME)?)?)
    } else {
        let start = words.position();
        let shortest = units::tc_time(&words.expect(A_TIME)?)?;
        let longest = words.optional(units::tc_time)?.unwrap_or(shortest);
        if longest < shortest {
            refuse!("In `slot {}`, put the shorter time first", words.since(start));
        }
        (Distribution::Uniform, (shortest + longest) / 2, (longest - shortest) / 2)
    };
    let (mut packets, mut bytes) = (0, 0);
    loop {
        if words.accept("packets") {
            packets = units::count(&words.expect("a number of packets")?)?;
        } else if words.accept("bytes") {
            bytes = units::size(&words.expect("a size, such as `64k`")?)?;
        } else {
            let or_unlimited = |most| if most == 0 { u64::MAX } else { most };
            let spacing = Delay { mean, jitter, correlation: 0.0 };
            return Ok(Slot {
                spacing,
                distribution,
                packets: or_unlimited(packets),
                bytes: or_unlimited(bytes),
            });
        }
    }
}

fn stalls(words: &mut Words) -> Result<Stalls, LinkError> {
    let start = words.position();
    let at_frequency = |words: &Words| {
        words.peek().is_some_and(|word| word.contains('/') || word.to_lowercase().ends_with("hz"))
    };
    let shortest = units::time(&words.expect(A_TIME)?)?;
    let longest =
        if at_frequency(words) { shortest } else { words.optional(units::time)?.unwrap_or(shortest) };
    let period = if words.accept("every") {
        units::time(&words.expect(A_TIME)?)?
    } else if let Some(period) = words.optional(units::period)? {
        period
    } else {
        refuse!("`stall {}` must be followed by how often, such as `5/s` or `every 2s`", words.since(start));
    };
    if longest < shortest {
        refuse!("In `stall {}`, put the shorter time first", words.since(start));
    }
    if longest >= period {
        refuse!("In `stall {}`, the stalls would overlap. Make them shorter or rarer", words.since(start));
    }
    Ok(Stalls { shortest, longest, period })
}

fn outage(words: &mut Words) -> Result<Outage, LinkError> {
    let start = words.position();
    let length = units::time(&words.expect(A_TIME)?)?;
    let (mut at, mut period) = (None, None);
    loop {
        let setting = if words.accept("at") {
            &mut at
        } else if words.accept("every") {
            &mut period
        } else {
            break;
        };
        *setting = Some(units::time(&words.expect(A_TIME)?)?);
    }
    if period.is_some_and(|period| period <= length) {
        refuse!(
            "In `outage {}`, the link never returns. Make the outage shorter or rarer",
            words.since(start)
        );
    }
    // A repeating outage ends each period, so that a connection has time to form before the first.
    let at = at.or(period.map(|period| period - length)).unwrap_or_default();
    Ok(Outage { at, length, period })
}

fn delay_trace(words: &mut Words) -> Result<DelayTrace, LinkError> {
    let path = words.expect("a file")?;
    let unit = |words: &mut Words| {
        let unit = words.expect("s, ms, us or ns")?;
        units::nanoseconds_per(&unit.to_lowercase())
            .ok_or_else(|| unknown("unit", &unit, &["s", "ms", "us", "ns"]))
    };
    let mut options = TraceOptions::default();
    loop {
        if words.accept("column") {
            options.delay_column = Some(words.expect("a column's name or number")?);
        } else if words.accept("unit") {
            options.delay_unit = Some(unit(words)?);
        } else if words.accept("time") {
            options.time_column = Some(words.expect("a column's name or number")?);
        } else if words.accept("time-unit") {
            options.time_unit = Some(unit(words)?);
        } else if words.accept("every") {
            options.every = Some(units::time(&words.expect(A_TIME)?)?);
        } else if words.accept("halve") {
            options.halve = true;
        } else {
            return DelayTrace::load(path.as_ref(), &options);
        }
    }
}
