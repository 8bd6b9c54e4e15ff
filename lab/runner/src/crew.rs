//! The agents of one run: starts them, gives orders and collects what they say.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;
use farshot_plan::Role;

use crate::control::door::{self, Entrance};
use crate::control::{News, Order, Remote, Reply};
use crate::operator::Operator;
use crate::site::{Site, spoken};

/// Longer than the slowest order: a plan's command, or a cloud host that tries its encoders.
const PATIENCE: Duration = Duration::from_secs(90);
pub const POLL: Duration = Duration::from_millis(5);

/// Why the roles cannot go on as they are.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub struct Fault {
    pub reason: String,
    /// Whether an agent that had been working is gone, which starting another may mend.
    pub is_loss: bool,
}

impl Fault {
    pub fn new(reason: impl std::fmt::Display) -> Self {
        Self { reason: format!("{reason:#}"), is_loss: false }
    }
}

struct Member {
    remote: Remote,
    /// Orders not yet answered. Only the last one's answer is of interest.
    owed: usize,
    reply: Option<Reply>,
}

pub struct Crew<'a> {
    site: &'a Site,
    operator: &'a Operator,
    entrances: BTreeMap<Role, Entrance>,
    members: BTreeMap<Role, Member>,
    fault: Option<Fault>,
    /// The server's events, and what participants did.
    pub inbox: VecDeque<(Role, News)>,
}

impl<'a> Crew<'a> {
    pub fn new(site: &'a Site, operator: &'a Operator) -> Result<Self> {
        let entrances = match site.by_hand.len() {
            0 => BTreeMap::new(),
            roles => site.by_hand.iter().copied().zip(door::open(site.door()?, roles)?).collect(),
        };
        Ok(Self { site, operator, entrances, members: BTreeMap::new(), fault: None, inbox: VecDeque::new() })
    }

    pub fn fault_of(&self, role: Role, reason: &str) -> Fault {
        Fault::new(format!("The {} failed. {reason}", self.site.name(role)))
    }

    /// Starts an agent for each of `roles` that has none, and gives it `equipment`. Returns their replies.
    pub fn muster(
        &mut self,
        roles: &[Role],
        equipment: impl Fn(Role) -> Order,
    ) -> Result<Vec<(Role, Reply)>, Fault> {
        let missing: Vec<_> = roles.iter().copied().filter(|role| !self.members.contains_key(role)).collect();
        for (role, entrance) in self.entrances.iter().filter(|(role, _)| missing.contains(role)) {
            self.operator.say(format!("Start the {} with: farshot agent {}", spoken(*role), entrance.link));
        }
        let mut remotes = Vec::new();
        for &role in &missing {
            remotes.push((role, self.start(role)?));
        }
        self.members.extend(
            remotes.into_iter().map(|(role, remote)| (role, Member { remote, owed: 0, reply: None })),
        );
        let equipped = self.ask_each(&missing, equipment);
        // An agent that is not known to be equipped would take no other order.
        equipped.inspect_err(|_| self.members.retain(|role, _| !missing.contains(role)))
    }

    fn start(&self, role: Role) -> Result<Remote, Fault> {
        let Some(entrance) = self.entrances.get(&role) else {
            let command = self.site.command(role).map_err(Fault::new)?;
            let program = command.get_program().display().to_string();
            return Remote::spawn(command)
                .map_err(|error| self.fault_of(role, &format!("Cannot run {program}: {error}")));
        };
        loop {
            self.operator.check().map_err(Fault::new)?;
            if let Ok(wire) = entrance.arrivals.recv_timeout(10 * POLL) {
                return Ok(Remote::over(wire));
            }
        }
    }

    fn collect(&mut self) {
        let (mut faults, mut lost) = (Vec::new(), Vec::new());
        for (&role, member) in &mut self.members {
            loop {
                match member.remote.next() {
                    Ok(None) => break,
                    Ok(Some(News::Done(reply))) => {
                        member.owed = member.owed.saturating_sub(1);
                        member.reply = reply.map_err(|reason| faults.push((role, reason, false))).ok();
                    }
                    Ok(Some(News::Failed(reason))) => faults.push((role, reason, false)),
                    Ok(Some(news)) => self.inbox.push_back((role, news)),
                    Err(reason) => {
                        faults.push((role, reason, member.remote.has_spoken()));
                        break lost.push(role);
                    }
                }
            }
        }
        self.members.retain(|role, _| !lost.contains(role));
        // A loss is the likelier cause of any other role's complaint.
        faults.sort_by_key(|(_, _, is_loss)| !is_loss);
        let first = faults
            .first()
            .map(|(role, reason, is_loss)| Fault { is_loss: *is_loss, ..self.fault_of(*role, reason) });
        self.fault = self.fault.take().or(first);
    }

    /// Hears what the agents have said. Fails if a role has failed since the last call.
    pub fn listen(&mut self) -> Result<(), Fault> {
        self.collect();
        self.fault.take().map_or(Ok(()), Err)
    }

    /// Gives an order without waiting for it to be carried out.
    pub fn tell(&mut self, role: Role, order: Order) {
        if let Some(member) = self.members.get_mut(&role) {
            member.owed += 1;
            member.remote.send(order);
        }
    }

    pub fn ask(&mut self, role: Role, order: Order) -> Result<Reply, Fault> {
        let reply = self.ask_each(&[role], |_| order.clone())?.pop();
        reply.map(|(_, reply)| reply).ok_or_else(|| self.fault_of(role, "It is not running."))
    }

    /// Gives each of `roles` its order at once, and waits for all. Fails as soon as any role does.
    pub fn ask_each(
        &mut self,
        roles: &[Role],
        order: impl Fn(Role) -> Order,
    ) -> Result<Vec<(Role, Reply)>, Fault> {
        let replies = self.gather(roles, order, |crew| crew.fault.is_some());
        self.operator.check().map_err(Fault::new)?;
        self.listen().map(|()| replies)
    }

    /// Gives every agent that is left `order`, and returns the replies of those that carry it out. A failure is
    /// left for [`Self::listen`].
    pub fn ask_survivors(&mut self, order: &Order) -> Vec<(Role, Reply)> {
        let roles: Vec<_> = self.members.keys().copied().collect();
        self.gather(&roles, |_| order.clone(), |_| false)
    }

    fn gather(
        &mut self,
        roles: &[Role],
        order: impl Fn(Role) -> Order,
        is_hopeless: impl Fn(&Self) -> bool,
    ) -> Vec<(Role, Reply)> {
        roles.iter().for_each(|&role| self.tell(role, order(role)));
        let start = Instant::now();
        let owes = |crew: &Self, role: &Role| crew.members.get(role).is_some_and(|member| member.owed > 0);
        while let Some(&slow) = roles.iter().find(|role| owes(self, role)) {
            if is_hopeless(self) || self.operator.check().is_err() {
                return Vec::new();
            }
            if start.elapsed() > PATIENCE {
                self.members.remove(&slow);
                self.fault =
                    Some(self.fault_of(slow, &format!("It was stuck for {} s.", PATIENCE.as_secs())));
            }
            std::thread::sleep(POLL);
            self.collect();
        }
        roles.iter().filter_map(|role| Some((*role, self.members.get_mut(role)?.reply.take()?))).collect()
    }
}

impl Drop for Crew<'_> {
    fn drop(&mut self) {
        // So that they end side by side.
        self.members.values_mut().for_each(|member| member.remote.dismiss());
    }
}
