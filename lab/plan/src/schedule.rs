//! What one row of the order does, step by step.

use std::time::Duration;

use farshot_protocol::variables::{Assignments, TABLE};

use crate::order::derive_seed;
use crate::plan::{Condition, Duel, Plan};
use crate::question::{Moment, Question};

/// A session's members are numbered from 0, as the plan's seats are. Those who swap seats keep their numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    /// Its place in the schedule, from 1, practice included.
    pub number: u32,
    pub condition: Condition,
    /// From 1.
    pub repeat: u32,
    /// 0 in practice, then 1, and 2 once seats are swapped. A flagged round returns at the end of its block.
    pub block: u32,
    /// The member in each of the plan's seats.
    pub seating: Vec<usize>,
    /// `roundTime`. A duel ends with its shots instead.
    pub length: Duration,
    pub duel: Option<Duel>,
    /// Every variable, with a `seed` of the round's own unless the plan sets one.
    pub assignments: Assignments,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// `members` are the people to ask.
    Ask {
        question: Question,
        members: Vec<usize>,
    },
    Play(Round),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// The row of the order, from 0.
    pub row: usize,
    /// An index into [`Plan::groups`].
    pub group: usize,
    pub steps: Vec<Step>,
}

impl Schedule {
    pub fn rounds(&self) -> impl Iterator<Item = &Round> {
        self.steps.iter().filter_map(|step| match step {
            Step::Play(round) => Some(round),
            Step::Ask { .. } => None,
        })
    }
}

/// A round before its variables are spelled out.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub condition: &'a Condition,
    pub repeat: u32,
    pub block: u32,
    pub swapped: bool,
}

impl Condition {
    pub(crate) fn length(&self) -> Duration {
        let given = self.values.get_key_value("roundTime").map(|(name, value)| (*name, value.as_str()));
        Assignments::of(given).expect("a checked value").variables().round_time
    }

    pub(crate) fn duel(&self) -> Duel {
        let value = |name| self.values.get(name).map_or("", String::as_str);
        Duel {
            shooter: value("shooter").into(),
            shots: value("shots").parse().unwrap_or_default(),
            aim_sweep: value("aimSweep") == "on",
        }
    }
}

impl Plan {
    /// Rows count from 0 and never run out: groups take turns, and each starts its square again.
    pub fn schedule(&self, row: usize) -> Schedule {
        let people: Vec<_> = self.members_to_ask().collect();
        let ask = |moment| {
            let questions = self.questions.iter().filter(move |question| question.moment == moment);
            questions.map(|question| Step::Ask { question: question.clone(), members: people.clone() })
        };
        let mut rounds =
            (1..).zip(self.slots(row)).map(|(number, slot)| self.round(row, number, slot)).peekable();
        let mut steps: Vec<_> = ask(Moment::Before).collect();
        while let Some(practice) = rounds.next_if(|round| round.condition.practice) {
            steps.push(Step::Play(practice));
        }
        steps.extend(ask(Moment::AfterPractice));
        for round in rounds {
            steps.push(Step::Play(round));
            steps.extend(ask(Moment::AfterRound));
        }
        steps.extend(ask(Moment::End));
        Schedule { row, group: row % self.groups.len(), steps }
    }

    pub(crate) fn slots(&self, row: usize) -> Vec<Slot<'_>> {
        let (group, turn) = (row % self.groups.len(), row / self.groups.len());
        let (practice, conditions): (Vec<_>, Vec<_>) = (self.conditions.iter())
            .filter(|condition| condition.group == group)
            .partition(|condition| condition.practice);
        let swapped = |block: usize| self.swap_seats && (turn + block) % 2 == 1;
        let practice = practice.into_iter().map(|condition| Slot {
            condition,
            repeat: 1,
            block: 0,
            swapped: swapped(0),
        });
        let mut slots: Vec<_> = practice.collect();

        let (blocks, repeats) = (1 + usize::from(self.swap_seats), self.repeats as usize);
        let most = self.rehearsal.as_ref().and_then(|rehearsal| rehearsal.rounds).unwrap_or(usize::MAX);
        for block in 0..blocks {
            let passes = (0..repeats).flat_map(|repeat| {
                let order = self.order.arrange(conditions.len(), self.seed, turn, block * repeats + repeat);
                order.into_iter().map(move |index| (repeat, index))
            });
            let share = most / blocks + usize::from(block < most % blocks);
            slots.extend(passes.take(share).map(|(repeat, index)| Slot {
                condition: conditions[index],
                repeat: repeat as u32 + 1,
                block: block as u32 + 1,
                swapped: swapped(block),
            }));
        }
        slots
    }

    fn round(&self, row: usize, number: u32, slot: Slot) -> Round {
        let Slot { condition, repeat, block, swapped } = slot;
        // Within 32 bits, so that a spreadsheet keeps every digit.
        let seed = (derive_seed(&[self.seed, row as u64, number.into()]) >> 32).to_string();
        let mut assignments = Assignments::default();
        for variable in TABLE {
            let otherwise = if variable.name == "seed" { &seed } else { variable.default };
            let value = condition.values.get(variable.name).map_or(otherwise, String::as_str);
            assignments.assign(variable, value).expect("a checked value");
        }
        Round {
            number,
            condition: condition.clone(),
            repeat,
            block,
            seating: if swapped { vec![1, 0] } else { (0..self.seats.len()).collect() },
            length: condition.length(),
            duel: self.is_duel.then(|| condition.duel()),
            assignments,
        }
    }
}
