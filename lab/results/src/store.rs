//! Creates, resumes and reads the results file.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use farshot_plan::{Kind, Plan};
use rusqlite::{Connection, ErrorCode, OpenFlags, params};

use crate::dictionary::TABLES;
use crate::error::{Result, refuse};

pub const FILE_NAME: &str = "results.sqlite";
pub(crate) const SCHEMA: &str = include_str!("schema.sql");
/// SQLite's `user_version`. It rises with any change that would mislead an older reader.
const FORMAT_VERSION: i32 = 1;
/// SQLite's `application_id`.
const APPLICATION: i32 = i32::from_be_bytes(*b"Fsht");
const LOCK_NAME: &str = "results.lock";
/// Readers and the writer only wait for each other while the journal is being emptied or recovered.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Real,
    Simulated,
}

/// A results folder, held for writing until this is dropped or its process dies.
pub struct Results {
    pub(crate) database: Connection,
    pub(crate) plan: Plan,
    pub(crate) folder: PathBuf,
    pub(crate) run: i64,
    _lock: File,
}

pub(crate) fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.3fZ").to_string()
}

impl Results {
    /// Starts a run of `plan` by this `build` of Farshot, in a new folder or where the last run stopped.
    pub fn open(folder: &Path, plan: &Plan, timing: Timing, build: &str) -> Result<Self> {
        if timing == Timing::Simulated && plan.people() > 0 {
            refuse!("People cannot play in virtual time. Simulate a plan for bots, or a rehearsal with bots");
        }
        if let Err(error) = std::fs::create_dir_all(folder) {
            refuse!("Cannot make the results folder {}: {error}", folder.display());
        }
        let lock = lock(folder)?;
        let path = folder.join(FILE_NAME);
        let mut database = Connection::open(&path)?;
        let is_new = is_blank(&database, &path)?;
        let is_replaced = !is_new
            && match check_experiment(&database, folder, plan, timing) {
                Err(_) if is_unused(&database)? => true,
                checked => checked.map(|()| false)?,
            };
        prepare_to_write(&database)?;
        if timing == Timing::Simulated {
            // A power cut may then cost the last few rounds, which the seed brings back.
            database.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000")?;
        }
        let transaction = database.transaction()?;
        if is_new {
            create(&transaction)?;
        } else if is_replaced {
            empty(&transaction)?;
        }
        if is_new || is_replaced {
            store_plan(&transaction, plan, timing)?;
        }
        transaction.execute_batch(
            "INSERT INTO flags SELECT attempt, 'interrupted', 'The runner stopped during the round'
                 FROM attempts WHERE status = 'playing';
             UPDATE attempts SET status = 'interrupted' WHERE status = 'playing'",
        )?;
        transaction.execute("INSERT INTO runs (started_at, build) VALUES (?, ?)", params![now(), build])?;
        let run = transaction.last_insert_rowid();
        transaction.commit()?;
        let mut results = Self { database, plan: plan.clone(), folder: folder.into(), run, _lock: lock };
        results.free_unused_rows()?;
        Ok(results)
    }

    /// Records properties of the machine that holds `role` in this run, such as its name and build.
    pub fn describe_machine(&mut self, role: &str, properties: &[(&str, &str)]) -> Result<()> {
        let transaction = self.database.transaction()?;
        for (property, value) in properties {
            let row = params![self.run, role, property, value];
            transaction.execute("INSERT OR REPLACE INTO machines VALUES (?, ?, ?, ?)", row)?;
        }
        Ok(transaction.commit()?)
    }
}

/// Opens a folder's results for reading, even while they are being written. Every query sees the file as it
/// was at this call.
pub fn read(folder: &Path) -> Result<Connection> {
    let database = connect(folder)?;
    database.execute_batch("PRAGMA query_only = ON; BEGIN; SELECT count(*) FROM experiment")?;
    Ok(database)
}

/// Opens existing results for one change, without their plan.
pub(crate) fn amend<T>(folder: &Path, change: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
    let mut database = connect(folder)?;
    let _lock = lock(folder)?;
    prepare_to_write(&database)?;
    change(&mut database)
}

fn connect(folder: &Path) -> Result<Connection> {
    let path = folder.join(FILE_NAME);
    if path.is_file() {
        // A connection that may write can fold the journal back in as it closes, which leaves one file.
        let database = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if !is_blank(&database, &path)? {
            return Ok(database);
        }
    }
    refuse!("{} holds no results. Name the folder that `farshot run --out` wrote", folder.display())
}

fn lock(folder: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(folder.join(LOCK_NAME))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            refuse!("Another farshot is writing to {}. Wait for it to end, or stop it", folder.display())
        }
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Refuses a file that holds anything but results in this format.
fn is_blank(database: &Connection, path: &Path) -> Result<bool> {
    database.busy_timeout(PATIENCE)?;
    let query =
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
    let header: rusqlite::Result<(i32, i32, i64)> = database.query_row(query, [], |row| row.try_into());
    match header {
        Ok((0, 0, 0)) => Ok(true),
        Ok((APPLICATION, FORMAT_VERSION, _)) => Ok(false),
        Ok((APPLICATION, version, _)) => refuse!(
            "{} is in format {version}, and this Farshot knows format {FORMAT_VERSION}. Use the version that wrote it",
            path.display()
        ),
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => Err(error.into()),
        _ => refuse!("{} is not a Farshot results file. Choose another folder", path.display()),
    }
}

/// With a write-ahead journal, a long export never holds up a round. Folding it in after every commit keeps
/// the main file whole for someone who copies only that.
fn prepare_to_write(database: &Connection) -> Result<()> {
    Ok(database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 1;
         PRAGMA foreign_keys = ON",
    )?)
}

fn check_experiment(database: &Connection, folder: &Path, plan: &Plan, timing: Timing) -> Result<()> {
    let (name, fingerprint, simulated, rehearsal): (String, String, bool, Option<String>) = database
        .query_row("SELECT name, fingerprint, simulated, rehearsal FROM experiment", [], |row| {
            row.try_into()
        })?;
    let held = if name != plan.name {
        format!("the results of another plan, `{name}`")
    } else if simulated != (timing == Timing::Simulated) {
        format!("{} results", if simulated { "simulated" } else { "real-time" })
    } else if rehearsal != plan.rehearsal().map(ToString::to_string) {
        rehearsal
            .map_or("the results of the whole plan".into(), |changes| format!("a rehearsal with {changes}"))
    } else if fingerprint != plan.fingerprint() {
        format!("the results of `{name}` with other values or trace files")
    } else {
        return Ok(());
    };
    refuse!("{} holds {held}. Run as before to resume, or choose another folder with --out", folder.display())
}

/// Whether nobody has played, answered or left, so that another plan may take the folder.
fn is_unused(database: &Connection) -> Result<bool> {
    let query = "SELECT NOT EXISTS (SELECT 1 FROM attempts UNION ALL SELECT 1 FROM answers
                                    UNION ALL SELECT 1 FROM sessions WHERE status != 'open')";
    Ok(database.query_row(query, [], |row| row.get(0))?)
}

fn empty(database: &Connection) -> Result<()> {
    database.pragma_update(None, "defer_foreign_keys", true)?;
    Ok(TABLES.iter().try_for_each(|table| database.execute_batch(&format!("DELETE FROM {}", table.name)))?)
}

fn create(database: &Connection) -> Result<()> {
    database.execute_batch(SCHEMA)?;
    database.pragma_update(None, "application_id", APPLICATION)?;
    database.pragma_update(None, "user_version", FORMAT_VERSION)?;
    Ok(())
}

fn store_plan(database: &Connection, plan: &Plan, timing: Timing) -> Result<()> {
    database.execute(
        "INSERT INTO experiment VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            plan.name,
            plan.description,
            plan.text(),
            plan.fingerprint(),
            plan.seed.cast_signed(),
            plan.order.to_string(),
            timing == Timing::Simulated,
            plan.rehearsal().map(ToString::to_string),
            now(),
        ],
    )?;
    for (factor_position, factor) in (1..).zip(&plan.factors) {
        for (position, level) in (1..).zip(&factor.levels) {
            let row = params![factor.name, level, factor_position, position, factor.between_subjects];
            database.execute("INSERT INTO factors VALUES (?, ?, ?, ?, ?)", row)?;
        }
    }
    for condition in &plan.conditions {
        let row = params![condition.number, condition.label, condition.practice];
        database.execute("INSERT INTO conditions VALUES (?, ?, ?)", row)?;
        for (factor, level) in &condition.levels {
            database
                .execute("INSERT INTO levels VALUES (?, ?, ?)", params![condition.number, factor, level])?;
        }
    }
    for (position, question) in (1..).zip(&plan.questions) {
        let (range, options) = match &question.kind {
            Kind::Scale { min, max, anchors, .. } => {
                (Some((min, max)), anchors.iter().map(|(at, label)| format!("{at}: {label}")).collect())
            }
            Kind::Number { min, max } => (Some((min, max)), Vec::new()),
            Kind::Choice { options } => (None, options.clone()),
            _ => (None, Vec::new()),
        };
        let (min, max) = range.unzip();
        let options = (!options.is_empty()).then(|| options.join("\n"));
        let (moment, kind) = (question.moment.to_string(), question.kind.to_string());
        let row =
            params![question.id, position, moment, kind, question.text, question.rating, min, max, options];
        database.execute("INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)?;
    }
    Ok(())
}
