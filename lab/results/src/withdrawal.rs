//! Deletes a participant's data and keeps their opponent's.

use std::path::Path;

use rusqlite::Connection;

use crate::dictionary::TABLES;
use crate::error::{Result, refuse};
use crate::export::remove_copies;
use crate::sessions::{SessionId, person};
use crate::store::{self, Results};

/// Deletes all that is known of a person, with the folder's exports and report, and ends their session. The
/// next new session inherits its row.
pub fn withdraw(folder: &Path, participant: &str) -> Result<()> {
    store::amend(folder, |database| erase(database, folder, participant))
}

impl Results {
    /// [`withdraw`] during a run.
    pub fn withdraw(&mut self, participant: &str) -> Result<()> {
        erase(&mut self.database, &self.folder, participant)
    }
}

fn tables_with(column: &'static str) -> impl Iterator<Item = &'static str> {
    let tables = TABLES.iter().filter(move |table| table.columns.iter().any(|known| known.name == column));
    tables.map(|table| table.name)
}

fn erase(database: &mut Connection, folder: &Path, participant: &str) -> Result<()> {
    let (participant, session) = person(database, participant)?;
    let members: Vec<(String, bool)> = database
        .prepare("SELECT participant, bot FROM participants WHERE session = ?")?
        .query_map([session.0], |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    let has_opponent = members.iter().any(|(member, bot)| !bot && *member != participant);
    remove_copies(database, folder, &members.into_iter().map(|(member, _)| member).collect::<Vec<_>>())?;

    database.pragma_update(None, "secure_delete", true)?;
    let transaction = database.transaction()?;
    transaction.pragma_update(None, "defer_foreign_keys", true)?;
    transaction.execute("DELETE FROM answers WHERE participant = ?", [&participant])?;
    if has_opponent {
        delete_seat(&transaction, &participant)?;
    } else {
        delete_session(&transaction, session)?;
    }
    transaction.execute("UPDATE sessions SET status = 'withdrawn' WHERE session = ?", [session.0])?;
    transaction.commit()?;

    // Rows that once moved between pages leave copies that only rebuilding the file removes.
    database.execute_batch("VACUUM")?;
    let is_blocked: bool = database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_blocked {
        refuse!(
            "`{participant}` is deleted, but another program has the results open, and old copies remain in the \
             files. Close it, then run any farshot command on this folder"
        );
    }
    Ok(())
}

fn delete_seat(database: &Connection, participant: &str) -> Result<()> {
    let theirs = "SELECT attempt, seat FROM seats WHERE participant = ?1";
    for table in tables_with("seat").filter(|table| *table != "seats") {
        database
            .execute(&format!("DELETE FROM {table} WHERE (attempt, seat) IN ({theirs})"), [participant])?;
    }
    for statement in [
        "UPDATE shots SET target = NULL
         WHERE target = ?1 AND attempt IN (SELECT attempt FROM seats WHERE participant = ?1)",
        "UPDATE seats SET opponent = NULL WHERE opponent = ?1",
        "DELETE FROM seats WHERE participant = ?1",
        "DELETE FROM participants WHERE participant = ?1",
    ] {
        database.execute(statement, [participant])?;
    }
    Ok(())
}

/// Leaves only the session's place in the order.
fn delete_session(database: &Connection, session: SessionId) -> Result<()> {
    let theirs = "SELECT attempt FROM attempts WHERE session = ?";
    for table in tables_with("attempt").filter(|table| *table != "attempts") {
        database.execute(&format!("DELETE FROM {table} WHERE attempt IN ({theirs})"), [session.0])?;
    }
    for statement in [
        "DELETE FROM attempts WHERE session = ?",
        "DELETE FROM participants WHERE session = ?",
        "UPDATE sessions SET started_at = NULL WHERE session = ?",
    ] {
        database.execute(statement, [session.0])?;
    }
    Ok(())
}
