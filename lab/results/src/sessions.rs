//! Who plays which row of the order.

use std::collections::HashSet;
use std::path::Path;

use farshot_plan::{Player, Schedule};
use rusqlite::{Connection, OptionalExtension, params};

use crate::error::{Result, refuse};
use crate::store::{self, Results, now};

const LONGEST_ID: usize = 32;
const BOT_PREFIX: &str = "bot-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SessionId(pub i64);

/// One participant, pair or set of bots, and their row of the order.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    /// The ID of each member, bots included.
    pub members: Vec<String>,
    pub schedule: Schedule,
}

impl Results {
    /// The session of these people: the one that they began, or else a new one in the first free row, which
    /// is a dropout's if there is one.
    pub fn session(&mut self, people: &[&str]) -> Result<Session> {
        let wanted = self.plan.people();
        if people.len() != wanted || wanted == 0 {
            match wanted {
                0 => refuse!("Only bots play this plan, so it takes no participant"),
                1 => refuse!("One person plays this plan at a time. Give one ID with --participant"),
                _ => refuse!("Two people play this plan at a time. Give both their IDs with --participant"),
            }
        }
        people.iter().try_for_each(|id| check_id(id))?;
        let known = people.iter().map(|id| session_of(&self.database, id)).collect::<Result<Vec<_>>>()?;
        match (people, &known[..]) {
            ([one, other], _) if one.eq_ignore_ascii_case(other) => refuse!("`{one}` cannot take both seats"),
            ([one, other], [first, second]) if first != second => {
                let taken = if first.is_some() { one } else { other };
                refuse!("`{taken}` has played with someone else. Resume with that pair, or use two new IDs")
            }
            (_, [Some(id), ..]) => self.resume(*id),
            _ => self.enrol(people),
        }
    }

    /// Every session of a plan for bots, finished or not.
    pub fn bot_sessions(&mut self) -> Result<Vec<Session>> {
        if self.plan.people() > 0 {
            refuse!("People play this plan. Give each an ID with --participant");
        }
        let begun: i64 = self.database.query_row("SELECT count(*) FROM sessions", [], |row| row.get(0))?;
        let rows = 1..=self.plan.sessions as i64;
        rows.map(|id| if id <= begun { self.resume(SessionId(id)) } else { self.enrol(&[]) }).collect()
    }

    /// Ends a session for good and keeps its data. The next new session inherits its row.
    pub fn drop_out(&mut self, participant: &str) -> Result<()> {
        mark_dropped(&self.database, participant)
    }

    /// Refuses an ID that no person in these results has.
    pub fn check_known(&self, participant: &str) -> Result<()> {
        person(&self.database, participant).map(drop)
    }

    /// Forgets the people who have neither played nor answered, so that a mistyped ID or a failed start holds no
    /// row of the order.
    pub fn free_unused_rows(&mut self) -> Result<()> {
        let transaction = self.database.transaction()?;
        transaction.execute_batch(
            "DELETE FROM participants WHERE session IN (
                 SELECT session FROM sessions JOIN participants USING (session) WHERE status = 'open' AND NOT bot
                 EXCEPT SELECT session FROM attempts
                 EXCEPT SELECT session FROM participants JOIN answers USING (participant));
             DELETE FROM sessions WHERE status = 'open' AND session NOT IN (SELECT session FROM participants)",
        )?;
        Ok(transaction.commit()?)
    }

    fn resume(&self, id: SessionId) -> Result<Session> {
        let query = "SELECT order_row, status FROM sessions WHERE session = ?";
        let (row, status): (u32, String) = self.database.query_row(query, [id.0], |row| row.try_into())?;
        let mut query = self
            .database
            .prepare("SELECT participant FROM participants WHERE session = ? ORDER BY member")?;
        let members = query.query_map([id.0], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
        if matches!(status.as_str(), "dropped" | "withdrawn") {
            refuse!("The session of {} was {status}. A replacement needs a new ID", members.join(" and "));
        }
        Ok(Session { id, members, schedule: self.plan.schedule(row.saturating_sub(1) as usize) })
    }

    fn enrol(&mut self, people: &[&str]) -> Result<Session> {
        let transaction = self.database.transaction()?;
        let taken: HashSet<u32> = transaction
            .prepare("SELECT order_row FROM sessions WHERE status IN ('open', 'finished')")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        let row = (1..).find(|row| !taken.contains(row)).unwrap_or(u32::MAX);
        let schedule = self.plan.schedule(row as usize - 1);
        let rounds = schedule.rounds().filter(|round| !round.condition.practice).count();
        let group = Some(&self.plan.groups[schedule.group]).filter(|label| !label.is_empty());
        transaction.execute(
            "INSERT INTO sessions (order_row, group_label, status, planned_rounds, replaces, started_at)
             SELECT ?1, ?2, 'open', ?3, max(session), ?4 FROM sessions WHERE order_row = ?1",
            params![row, group, rounds as i64, now()],
        )?;
        let id = transaction.last_insert_rowid();
        let (mut people, mut members) = (people.iter(), Vec::new());
        for (member, seat) in (1..).zip(&self.plan.seats) {
            let person = if seat.player == Player::Person { people.next() } else { None };
            let name = person.map_or(format!("{BOT_PREFIX}{id}-{member}"), ToString::to_string);
            let row = params![name, id, member, person.is_none()];
            transaction.execute("INSERT INTO participants VALUES (?, ?, ?, ?)", row)?;
            members.push(name);
        }
        transaction.commit()?;
        Ok(Session { id: SessionId(id), members, schedule })
    }
}

/// [`Results::drop_out`] for a folder that no runner holds.
pub fn drop_out(folder: &Path, participant: &str) -> Result<()> {
    store::amend(folder, |database| mark_dropped(database, participant))
}

fn mark_dropped(database: &Connection, participant: &str) -> Result<()> {
    let (_, session) = person(database, participant)?;
    let update = "UPDATE sessions SET status = 'dropped' WHERE session = ? AND status = 'open'";
    if database.execute(update, [session.0])? == 0 {
        refuse!("The session of `{participant}` has already ended");
    }
    Ok(())
}

/// An ID names a file, and stands in commands and spreadsheets.
fn check_id(id: &str) -> Result<()> {
    let plain = id.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    if !plain || id.len() > LONGEST_ID || !id.starts_with(|letter: char| letter.is_ascii_alphanumeric()) {
        refuse!(
            "{:?} cannot be an ID. Use up to {LONGEST_ID} of A-Z, 0-9, `-`, `_` and `.`, starting with a letter or digit, such as P01",
            id.chars().take(2 * LONGEST_ID).collect::<String>()
        );
    }
    if id.to_ascii_lowercase().starts_with(BOT_PREFIX) {
        refuse!("IDs that start with `{BOT_PREFIX}` are kept for bots. Use one such as P01");
    }
    Ok(())
}

fn session_of(database: &Connection, participant: &str) -> Result<Option<SessionId>> {
    let query = "SELECT session FROM participants WHERE participant = ?";
    Ok(database.query_row(query, [participant], |row| row.get(0).map(SessionId)).optional()?)
}

/// A person's ID as it was first spelled, and their session.
pub(crate) fn person(database: &Connection, participant: &str) -> Result<(String, SessionId)> {
    let query = "SELECT participant, session FROM participants WHERE participant = ? AND NOT bot";
    match database.query_row(query, [participant], |row| row.try_into()).optional()? {
        Some((id, session)) => Ok((id, SessionId(session))),
        None => refuse!("No person in these results has the ID `{participant}`. The status view lists them"),
    }
}
