//! What a dry run prints: the schedule, its length and any imbalance.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use crate::order::{Order, square_rows};
use crate::plan::Plan;
use crate::question::{Kind, Moment, Question};
use crate::schedule::Slot;

/// Guesses, for the length of a session.
const PER_QUESTION: Duration = Duration::from_secs(5);
const PER_WORD: Duration = Duration::from_millis(250);
const PER_CLICK: Duration = Duration::from_secs(4);
/// More rows than this would only scroll by.
const MOST_ROWS: usize = 1000;

/// `45 s`, `12 min 30 s` or `2 h 5 min`.
pub fn spell_duration(duration: Duration) -> String {
    let seconds = duration.as_secs_f64().round() as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, 0, seconds) => format!("{seconds} s"),
        (0, minutes, 0) => format!("{minutes} min"),
        (0, minutes, seconds) => format!("{minutes} min {seconds} s"),
        (hours, minutes, _) => format!("{hours} h {minutes} min"),
    }
}

fn time_to_answer(question: &Question) -> Duration {
    let clicks = if let Kind::Reaction { clicks } = question.kind { clicks as u32 } else { 0 };
    PER_QUESTION + PER_WORD * question.text.split_whitespace().count() as u32 + PER_CLICK * clicks
}

/// The fewest and the most times that any of `possible` things occurs.
fn spread<T: Eq + Hash>(things: impl Iterator<Item = T>, possible: usize) -> (usize, usize) {
    let mut counts = HashMap::new();
    things.for_each(|thing| *counts.entry(thing).or_insert(0) += 1);
    let fewest = if counts.len() < possible { None } else { counts.values().copied().min() };
    (fewest.unwrap_or(0), counts.values().copied().max().unwrap_or(0))
}

impl Plan {
    /// The schedule for this many people, or for this many sessions of bots. `None` takes the plan's `sessions`.
    pub fn preview(&self, participants: Option<usize>) -> String {
        let per_row = self.people().max(1);
        let participants = participants.unwrap_or(self.sessions * per_row);
        let rows = (participants / per_row).clamp(1, MOST_ROWS);
        let seats: Vec<_> =
            self.seats.iter().map(|seat| format!("a {} {}", seat.client, seat.player)).collect();
        let mut lines = vec![format!(
            "{}: {}, in {} order with seed {}",
            self.name,
            seats.join(" and "),
            self.order,
            self.seed
        )];
        lines.extend(self.rehearsal.as_ref().map(|rehearsal| format!("A rehearsal with {rehearsal}")));
        lines.push("\nConditions".into());
        lines.extend(
            self.conditions.iter().map(|condition| format!("{:>5}  {}", condition.number, condition.label)),
        );
        lines.push("\nSchedule".into());
        lines.extend((0..rows).map(|row| self.row_in_words(row)));
        if participants / per_row > MOST_ROWS {
            lines.push(format!("  What follows covers these {MOST_ROWS} rows only"));
        }
        lines.push("\nLength".into());
        lines.push(self.length_in_words(rows));
        lines.push("\nBalance".into());
        let mut imbalances = self.imbalances(rows);
        if !participants.is_multiple_of(per_row) {
            imbalances.insert(0, format!("People play in pairs, so one of {participants} has no opponent"));
        }
        if imbalances.is_empty() {
            lines.push(
                "  Balanced: every condition takes each place, and follows each other, equally often".into(),
            );
        }
        lines.extend(imbalances.iter().map(|imbalance| format!("  Imbalance: {imbalance}")));
        if self.people() == 0 && !imbalances.is_empty() {
            lines.push(
                "  Bots neither learn nor tire, so their order matters only if the machines' load drifts"
                    .into(),
            );
        }
        if self.order == Order::Latin && !imbalances.is_empty() {
            let whole = self.rows_for_balance() * per_row;
            lines.push(format!("  The whole plan is balanced at each multiple of {whole} participants"));
        }
        lines.join("\n")
    }

    fn conditions_per_group(&self) -> usize {
        self.conditions.iter().filter(|condition| condition.group == 0 && !condition.practice).count()
    }

    fn rows_for_balance(&self) -> usize {
        square_rows(self.conditions_per_group()).max(1 + usize::from(self.swap_seats)) * self.groups.len()
    }

    fn row_in_words(&self, row: usize) -> String {
        let slots = self.slots(row);
        let blocks = slots.chunk_by(|one, next| one.block == next.block).map(|block| {
            let numbers: Vec<_> = block.iter().map(|slot| slot.condition.number.to_string()).collect();
            let heading = match block[0] {
                Slot { block: 0, .. } => "practice: ".into(),
                Slot { swapped, .. } if self.swap_seats => {
                    format!("first player {}: ", self.seats[usize::from(swapped)].client)
                }
                _ => String::new(),
            };
            heading + &numbers.join(" ")
        });
        let group = Some(self.groups[row % self.groups.len()].clone()).filter(|label| !label.is_empty());
        format!("{:>5}  {}", row + 1, group.into_iter().chain(blocks).collect::<Vec<_>>().join(" | "))
    }

    fn length_in_words(&self, rows: usize) -> String {
        let slots = self.slots(0);
        let rounds = slots.iter().filter(|slot| !slot.condition.practice).count();
        let count = match slots.len() - rounds {
            0 => format!("{rounds} rounds"),
            practice => format!("{rounds} rounds after {practice} for practice"),
        };
        let total = |measure: &dyn Fn(&Slot) -> f64| -> f64 {
            let per_group: Vec<f64> =
                (0..self.groups.len()).map(|row| self.slots(row).iter().map(measure).sum()).collect();
            per_group.iter().cycle().take(rows).sum()
        };
        if self.is_duel {
            let shots = total(&|slot| slot.condition.duel().shots as f64);
            return format!("  Each session: {count}\n  All {rows}: {shots} shots");
        }
        let play =
            Duration::from_secs_f64(total(&|slot| slot.condition.length().as_secs_f64()) / rows as f64);
        let times_asked =
            |question: &Question| if question.moment == Moment::AfterRound { rounds as u32 } else { 1 };
        let answering: Duration =
            self.questions.iter().map(|question| time_to_answer(question) * times_asked(question)).sum();
        let blank = self.blank * slots.len() as u32;
        let session = play + blank + answering;
        let [play, blank, answering, all, session] =
            [play, blank, answering, session * rows as u32, session].map(spell_duration);
        format!(
            "  Each session: {count}, about {session} ({play} of play, {blank} of blank screens, and a guess of \
             {answering} for questions)\n  All {rows}: about {all}"
        )
    }

    /// Counted from the schedule itself, over each group's first pass through its conditions.
    fn imbalances(&self, rows: usize) -> Vec<String> {
        let (groups, count) = (self.groups.len(), self.conditions_per_group());
        let mut found = Vec::new();
        let mut check = |(fewest, most), what: &str| {
            if fewest != most {
                found.push(what.replace("N", &format!("{fewest} to {most}")));
            }
        };
        let passes: Vec<Vec<_>> = (0..rows)
            .map(|row| self.slots(row).into_iter().filter(|slot| slot.block == 1).take(count).collect())
            .collect();
        check(spread((0..rows).map(|row| row % groups), groups), "groups have from N sessions");
        let places = passes.iter().flat_map(|pass| pass.iter().map(|slot| slot.condition.number).enumerate());
        check(spread(places, groups * count * count), "a condition takes a given place from N times");
        let pairs = passes.iter().flat_map(|pass| {
            pass.windows(2).map(|pair| (pair[0].condition.number, pair[1].condition.number))
        });
        check(spread(pairs, groups * count * (count - 1)), "a condition follows a given other from N times");
        if self.swap_seats {
            let starts =
                passes.iter().filter_map(|pass| Some((pass.first()?.condition.group, pass[0].swapped)));
            check(spread(starts, 2 * groups), "the first player starts in a given seat from N times");
        }
        found
    }
}
