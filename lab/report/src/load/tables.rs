//! What the report shows without analysis.

use anyhow::Result;
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::study::{Study, Table};
use crate::words::{ABSENT, fixed};

const LINKS: &str = "
    SELECT leg AS Leg, direction AS Way, link AS Link, count(*) AS Rounds,
           avg(asked_delay_ms) AS 'Delay asked (ms)', avg(model_delay_ms) AS 'With stalls and queues',
           avg(delay_ms) AS 'Delay achieved', avg(asked_loss_percent) AS 'Loss asked (%)',
           avg(loss_percent) AS 'Loss achieved', avg(asked_rate_mbit) AS 'Limit (Mbit/s)',
           avg(payload_mbit) AS Carried, sum(NOT kept_up) AS 'Rounds that fell behind'
    FROM links JOIN attempts USING (attempt) WHERE status = 'valid' AND NOT practice
    GROUP BY leg, direction, link ORDER BY leg = 'tc-cs' DESC, leg, direction, 5, 6";

const STREAMS: &str = "
    SELECT encoder AS Encoder, decoder AS Decoder, resolution AS Picture, count(*) AS Rounds,
           asked_fps AS 'fps asked', avg(rendered_fps) AS 'fps drawn', asked_kbit AS 'kbit/s asked',
           avg(total_kbit) AS 'kbit/s sent'
    FROM streams JOIN attempts USING (attempt) WHERE status = 'valid' AND NOT practice
    GROUP BY encoder, decoder, resolution, asked_fps, asked_kbit";

/// Numbers are summed up over each participant's mean. Other answers are counted.
const ANSWERS: &str = "
    WITH given AS (SELECT *, kind IN ('scale', 'number', 'reaction') AS is_number FROM questions JOIN answers USING (question)
                   WHERE NOT rating AND kind != 'instructions' AND answer != '')
    SELECT text AS Question, answer AS Answer, people AS People FROM (
        SELECT position, text, number, answer, count(DISTINCT participant) AS people
        FROM given WHERE NOT is_number GROUP BY question, answer
        UNION ALL
        SELECT position, text, 0, format('mean %.1f%s, from %.1f to %.1f', avg(own), unit, min(own), max(own)), count(*)
        FROM (SELECT position, text, iif(kind = 'reaction', ' ms', '') AS unit, avg(number) AS own
              FROM given WHERE is_number GROUP BY question, participant)
        GROUP BY position)
    ORDER BY position, number";

const PROVENANCE: &str = "
    SELECT 'Plan' AS Item, name || iif(description = '', '', ': ' || description) AS Value FROM experiment
    UNION ALL SELECT 'Rehearsal', rehearsal FROM experiment WHERE rehearsal NOTNULL
    UNION ALL SELECT 'Fingerprint', fingerprint FROM experiment
    UNION ALL SELECT 'Seed', format('%llu', seed) FROM experiment
    UNION ALL SELECT 'Order', ordering FROM experiment
    UNION ALL SELECT 'Time', iif(simulated, 'simulated, with a delay model in place of video', 'real') FROM experiment
    UNION ALL SELECT 'Begun (UTC)', created_at FROM experiment
    UNION ALL SELECT 'Build', build FROM runs GROUP BY build
    UNION ALL SELECT 'Sessions ' || status, count(*) FROM sessions GROUP BY status
    UNION ALL SELECT DISTINCT 'Machine of the ' || role, description FROM (
        SELECT role, group_concat(property || ': ' || value, '; ') AS description FROM machines GROUP BY role, run)";

pub fn load(database: &Connection, study: &mut Study) -> Result<()> {
    study.links = table(database, LINKS)?;
    study.streams = table(database, STREAMS)?;
    study.answers = table(database, ANSWERS)?;
    study.provenance = table(database, PROVENANCE)?;
    Ok(())
}

/// The query's column names are the table's head.
fn table(database: &Connection, query: &str) -> Result<Table> {
    let mut query = database.prepare(query)?;
    let mut table = Table::new(&Vec::from_iter(query.column_names()), []);
    let spell = |value| match value {
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => fixed(number, 2),
        Value::Text(text) => text,
        Value::Null | Value::Blob(_) => ABSENT.into(),
    };
    let cells =
        |row: &rusqlite::Row| (0..table.head.len()).map(|column| row.get(column).map(spell)).collect();
    table.rows = query.query_map([], cells)?.collect::<Result<_, _>>()?;
    Ok(table)
}
