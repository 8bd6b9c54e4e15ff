//! Shows people their pages, each at their own pace, and stores their answers.

use std::collections::VecDeque;

use farshot_frontend::{Page, Progress};
use farshot_plan::{Answer, Kind, Player, Question, Role, Round, Step};

use super::{Break, Conductor};
use crate::control::{News, Order};
use crate::operator::Command;
use crate::pages;
use crate::site::role_of;

/// One person's pages, with the question that each asks.
struct Queue<'q> {
    role: Role,
    member: usize,
    pages: VecDeque<(Page, Option<&'q Question>)>,
}

impl Conductor<'_, '_> {
    /// Has each person confirm that they are in their seat of `seating`, unless they already have.
    pub(super) fn seat(&mut self, seating: &[usize]) -> Result<(), Break> {
        if self.is_seated && self.seating == seating {
            return Ok(());
        }
        (self.seating, self.is_seated) = (seating.into(), false);
        let members = &self.session.members;
        self.present(|member| vec![(pages::seat(&members[member]), None)])?;
        self.is_seated = true;
        Ok(())
    }

    /// Asks the questions that `steps` start with. `next` is the round that follows them, or else the last.
    pub(super) fn ask_questions(
        &mut self,
        steps: &[Step],
        next: &Round,
        (done, all): (usize, usize),
    ) -> Result<(), Break> {
        if !self.is_seated && self.plan.people() > 1 {
            self.seat(&next.seating)?;
        }
        let progress =
            Progress { label: format!("{done} of {all} rounds played"), fraction: done as f32 / all as f32 };
        let (plan, seed) = (self.plan, next.assignments.variables().seed);
        let asked = steps.iter().map_while(|step| match step {
            Step::Ask { question, members } => Some((question, members)),
            Step::Play(_) => None,
        });
        self.present(|member| {
            let page = |question| {
                let page = pages::question(plan, question, seed.wrapping_add(member as u64));
                (Page { progress: Some(progress.clone()), ..page }, Some(question))
            };
            asked
                .clone()
                .filter(|(_, members)| members.contains(&member))
                .map(|(question, _)| page(question))
                .collect()
        })?;
        self.is_seated = true;
        Ok(())
    }

    /// Returns once each person has answered all of `pages_of` their member.
    fn present<'q>(
        &mut self,
        pages_of: impl Fn(usize) -> Vec<(Page, Option<&'q Question>)>,
    ) -> Result<(), Break> {
        let people =
            self.plan.seats.iter().zip(&self.seating).filter(|(seat, _)| seat.player == Player::Person);
        let mut queues: Vec<_> = people
            .map(|(seat, &member)| Queue {
                role: role_of(seat.client),
                member,
                pages: pages_of(member).into(),
            })
            .collect();
        for (page, _) in queues.iter_mut().flat_map(|queue| &mut queue.pages) {
            self.last_page += 1;
            page.id = self.last_page;
        }
        queues.iter().for_each(|queue| self.show_first(queue));
        while queues.iter().any(|queue| !queue.pages.is_empty()) {
            for (role, news) in self.attend()? {
                let (News::Answer(answer), Some(queue)) =
                    (news, queues.iter_mut().find(|queue| queue.role == role))
                else {
                    continue;
                };
                let Some((_, question)) = queue.pages.pop_front_if(|(page, _)| page.id == answer.page) else {
                    continue;
                };
                if let Some(question) = question {
                    self.store(queue.member, question, &pages::answer(question, answer.value))?;
                }
                self.show_first(queue);
            }
        }
        Ok(())
    }

    fn show_first(&mut self, queue: &Queue) {
        let page = match queue.pages.front() {
            Some((page, question)) => {
                let topic = question
                    .map_or("whether they are seated".into(), |question| format!("`{}`", question.id));
                let activity = format!("Asking {} {topic}", self.session.members[queue.member]);
                self.operator.say(&activity);
                self.operator.show_activity(activity);
                page.clone()
            }
            None if self.plan.people() > 1 => pages::waiting(),
            None => Page::default(),
        };
        self.rig.crew.tell(queue.role, Order::Show(page));
    }

    fn store(&mut self, member: usize, question: &Question, answer: &Answer) -> Result<(), Break> {
        // Nothing may be kept of someone who does not consent.
        if (&question.kind, answer) == (&Kind::Consent, &Answer::YesNo(false)) {
            return Err(Break::Command(Command::Withdraw(self.session.members[member].clone())));
        }
        Ok(self.results.answer(self.session, member, question, answer)?)
    }
}
