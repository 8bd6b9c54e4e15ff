//! The clock of a deathmatch: warm-up, timed rounds and the pauses between them.

use std::time::Duration;

use farshot_protocol::snapshot::{Phase, RoundState};
use farshot_protocol::time::{Tick, TickRate};

/// The thesis's wait between death and the next life.
pub(crate) const RESPAWN: Duration = Duration::from_secs(2);
/// Long enough to read the scoreboard.
const PAUSE: Duration = Duration::from_secs(6);

/// The phase that begins at `tick`, if one does. A round needs two players to start, but not to finish.
pub(crate) fn next_phase(
    round: RoundState,
    tick: Tick,
    rate: TickRate,
    players: usize,
    length: Duration,
) -> Option<RoundState> {
    let after = |duration| Tick(tick.0 + rate.ticks(duration));
    match round.phase {
        Phase::Playing | Phase::Over if tick < round.until => None,
        Phase::Playing => Some(RoundState { phase: Phase::Over, until: after(PAUSE), ..round }),
        _ if players >= 2 => {
            Some(RoundState { phase: Phase::Playing, until: after(length), number: round.number + 1 })
        }
        Phase::Over => Some(RoundState { phase: Phase::WarmUp, ..round }),
        Phase::WarmUp => None,
    }
}
