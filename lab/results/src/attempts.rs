//! Writes attempts and answers, each in one transaction.

use farshot_plan::{Answer, Kind, Moment, Question, Round};
use farshot_protocol::variables::TABLE;
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, params, params_from_iter};

use crate::error::{Result, refuse};
use crate::outcome::{self, KEYS, Outcome};
use crate::progress::{History, update_status};
use crate::sessions::Session;
use crate::store::{Results, now};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttemptId(pub i64);

/// Fills in what a report would otherwise have to scan shots and frames for. Without shot records, their counts
/// are 0 if nothing was fired, and otherwise unknown.
const SUMMARISE: &str = "
    UPDATE seats SET
        accuracy_percent = 100.0 * hits / nullif(shots, 0),
        (around_corner, past_threshold, direct, time_error_ms, click_to_verdict_ms) = (
            SELECT ifnull(sum(s.around_corner), none), ifnull(sum(s.past_threshold), none),
                   ifnull(sum(s.path = 'direct'), none), avg(s.time_error_ms), avg(s.click_to_verdict_ms)
            FROM (SELECT iif(seats.shots = 0, 0, NULL) AS none)
            LEFT JOIN shots s ON s.attempt = seats.attempt AND s.seat = seats.seat),
        (click_to_photon_ms, render_ms, encode_ms, receive_ms, decode_ms, playout_ms, present_ms, queue_depth) = (
            SELECT avg(f.click_to_photon_ms), avg(f.render_ms), avg(f.encode_ms),
                   avg(f.arrived_ms - f.first_packet_ms), avg(f.decoded_ms - f.arrived_ms), avg(f.waited_ms),
                   avg(f.presented_ms - f.decoded_ms - f.waited_ms), avg(f.queue_depth)
            FROM frames f WHERE f.attempt = seats.attempt AND f.seat = seats.seat AND f.presented_ms NOTNULL)
    WHERE attempt = ?";

impl Results {
    /// Records that `round` is about to be played. If it is never committed, the next run marks it as
    /// interrupted. Several attempts may be open at once.
    pub fn begin(&mut self, session: &Session, round: &Round) -> Result<AttemptId> {
        let transaction = self.database.transaction()?;
        let asked_seconds = round.duel.is_none().then_some(round.length.as_secs_f64());
        let (condition, practice) = (round.condition.number, round.condition.practice);
        transaction.execute(
            "INSERT INTO attempts SELECT NULL, ?1, ?2, count(*) + 1, ?3, ?4, ?5, 'playing', FALSE, ?6, ?7, ?8, NULL
             FROM attempts WHERE session = ?1 AND round = ?2",
            params![session.id.0, round.number, condition, practice, round.repeat, self.run, now(), asked_seconds],
        )?;
        let attempt = transaction.last_insert_rowid();
        for (index, (seat, &member)) in self.plan.seats.iter().zip(&round.seating).enumerate() {
            let opponent =
                round.seating.iter().find(|&&other| other != member).map(|&other| &session.members[other]);
            transaction.execute(
                "INSERT INTO seats (attempt, seat, client, participant, bot, opponent)
                 VALUES (?1, ?2, ?3, ?4, (SELECT bot FROM participants WHERE participant = ?4), ?5)",
                params![
                    attempt,
                    index as i64 + 1,
                    seat.client.to_string(),
                    session.members[member],
                    opponent
                ],
            )?;
        }
        let variables = round.assignments.variables();
        let duel = round.duel.iter().flat_map(|duel| {
            let sweep = if duel.aim_sweep { "on" } else { "off" };
            [("shooter", duel.shooter.clone()), ("shots", duel.shots.to_string()), ("aimSweep", sweep.into())]
        });
        for (name, value) in
            TABLE.iter().map(|variable| (variable.name, variable.get(&variables))).chain(duel)
        {
            let mut insert = transaction.prepare_cached("INSERT INTO variables VALUES (?1, ?2, ?3, ?3)")?;
            insert.execute(params![attempt, name, value])?;
        }
        transaction.commit()?;
        Ok(AttemptId(attempt))
    }

    /// Stores what came of an attempt. It is valid if it is complete and has no flag.
    pub fn commit(&mut self, session: &Session, attempt: AttemptId, outcome: &Outcome) -> Result<()> {
        let transaction = self.database.transaction()?;
        let status = if outcome.complete && outcome.flags.is_empty() { "valid" } else { "flagged" };
        let changed = transaction.execute(
            "UPDATE attempts SET status = ?, complete = ?, seconds = ?
             WHERE attempt = ? AND session = ? AND status = 'playing'",
            params![status, outcome.complete, outcome.length.as_secs_f64(), attempt.0, session.id.0],
        )?;
        if changed == 0 {
            refuse!("Attempt {} is not in play, so its results are left as they are", attempt.0);
        }
        for flag in &outcome.flags {
            add_flag(&transaction, attempt, &flag.kind, &flag.detail)?;
        }
        if !outcome.complete && outcome.flags.is_empty() {
            add_flag(&transaction, attempt, "cut short", "The round ended before its time")?;
        }
        store_figures(&transaction, attempt, outcome)?;
        store_records(&transaction, attempt, outcome, self.plan.seats.len())?;
        transaction.execute(SUMMARISE, [attempt.0])?;
        update_status(&transaction, &self.plan, session)?;
        Ok(transaction.commit()?)
    }

    /// Sets a round's valid attempt aside, or the one in play, and queues the round again, even if it had been
    /// given up. `None` is the round played last. Returns the round's number.
    pub fn redo(&mut self, session: &Session, round: Option<u32>) -> Result<u32> {
        let transaction = self.database.transaction()?;
        let query = "SELECT attempt, round FROM attempts WHERE session = ?1 AND round = ifnull(?2, round)
                     ORDER BY attempt DESC";
        let latest =
            transaction.query_row(query, params![session.id.0, round], |row| row.try_into()).optional()?;
        let Some((attempt, round)) = latest else { refuse!("That round has not been played yet") };
        if transaction.execute(
            "UPDATE attempts SET status = 'redone' WHERE attempt = ? AND status != 'redone'",
            [attempt],
        )? > 0
        {
            add_flag(&transaction, AttemptId(attempt), "redone", "The operator asked for the round again")?;
        }
        update_status(&transaction, &self.plan, session)?;
        transaction.commit()?;
        Ok(round)
    }

    /// Stores a member's answer. One that follows a round belongs to the session's latest attempt. The first
    /// answer stands if a second comes. A refusal to consent is not kept, so no round comes before a yes:
    /// [`withdraw`](Self::withdraw) whoever refuses.
    pub fn answer(
        &mut self,
        session: &Session,
        member: usize,
        question: &Question,
        answer: &Answer,
    ) -> Result<()> {
        if !self.plan.members_to_ask().any(|person| person == member) {
            refuse!("Only people answer questions");
        }
        let Some(spellings) = question.spell(answer) else {
            refuse!("That is not an answer to the {} question `{}`", question.kind, question.id);
        };
        if question.kind == Kind::Consent && *answer == Answer::YesNo(false) {
            return Ok(());
        }
        let transaction = self.database.transaction()?;
        let attempt = match (question.moment, History::load(&transaction, session)?.awaiting_answers()) {
            (Moment::AfterRound, None) => {
                refuse!("`{}` is asked after a round that was played through", question.id)
            }
            (Moment::AfterRound, Some(attempt)) => Some(attempt.0),
            _ => None,
        };
        for (item, spelling) in (1..).zip(spellings) {
            transaction.execute(
                "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                params![
                    session.members[member],
                    attempt,
                    question.id,
                    item,
                    spelling.text,
                    spelling.number,
                    now()
                ],
            )?;
        }
        update_status(&transaction, &self.plan, session)?;
        Ok(transaction.commit()?)
    }
}

fn add_flag(database: &Connection, attempt: AttemptId, kind: &str, detail: &str) -> Result<()> {
    database.execute("INSERT INTO flags VALUES (?, ?, ?)", params![attempt.0, kind, detail])?;
    Ok(())
}

fn marks(count: usize) -> String {
    vec!["?"; count].join(", ")
}

fn store_figures(database: &Connection, attempt: AttemptId, outcome: &Outcome) -> Result<()> {
    for (name, value) in &outcome.variables {
        let update = "UPDATE variables SET value = ? WHERE attempt = ? AND variable = ?";
        database.execute(update, params![value, attempt.0, name])?;
    }
    for (seat, figures) in (1..).zip(&outcome.seats) {
        let (names, values): (Vec<_>, Vec<_>) = outcome::fields(figures)?.into_iter().unzip();
        let update = format!(
            "UPDATE seats SET ({}) = ({}) WHERE attempt = ? AND seat = ?",
            names.join(", "),
            marks(names.len())
        );
        database.execute(
            &update,
            params_from_iter(values.into_iter().chain([attempt.0, seat].map(Value::from))),
        )?;
    }
    for link in &outcome.links {
        let (names, values): (Vec<_>, Vec<_>) = outcome::fields(link)?.into_iter().unzip();
        let insert =
            format!("INSERT INTO links ({}, attempt) VALUES ({}, ?)", names.join(", "), marks(names.len()));
        database.execute(&insert, params_from_iter(values.into_iter().chain([attempt.0.into()])))?;
    }
    Ok(())
}

fn store_records(database: &Connection, attempt: AttemptId, outcome: &Outcome, seats: usize) -> Result<()> {
    let mut records: Vec<_> = outcome.records.iter().collect();
    records.sort_by_key(|record| record.table as u8);
    for records in records.chunk_by(|one, next| one.table == next.table) {
        let (table, columns): (&str, _) = (records[0].table.into(), KEYS + records[0].values.len());
        let mut insert =
            database.prepare_cached(&format!("INSERT INTO {table} VALUES ({})", marks(columns)))?;
        for record in records {
            if record.seat >= seats {
                refuse!("A record for `{table}` names a seat that the plan lacks");
            }
            let keys = [attempt.0, record.seat as i64 + 1].map(Value::from);
            insert.execute(params_from_iter(keys.iter().chain(&record.values)))?;
        }
    }
    Ok(())
}
