//! What came of a duel. `docs/duels.md` defines each field.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::Result;
use farshot_game_server::{Path, ShotRecord};
use farshot_legs::LegName;
use farshot_netem::Report;
use farshot_protocol::time::{Time, millis};
use farshot_protocol::variables::{CloudRtt, Perspective};
use farshot_streamer::StreamSummary;
use farshot_transport::stream::ClientStats;
use serde::Serialize;

use super::Duel;
use super::duelist::Duelist;
use crate::bots::ShooterKind;

/// Video blurs an edge by about this many pixels, so a shot nearer than this to one is not called.
const CLEAR_PIXELS: f32 = 2.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// Always a bot.
    pub shooter: ShooterKind,
    pub mode: CloudRtt,
    pub late_warp: bool,
    pub simulated: bool,
    pub seed: u64,
    pub seconds: f64,
    pub clicks: usize,
    pub shots: usize,
    pub hits: usize,
    pub clear: usize,
    pub agree: usize,
    pub direct: usize,
    pub past_threshold: usize,
    /// By mode, the hits that these same shots would have scored.
    pub would_hit: BTreeMap<String, usize>,
    /// By mode, the shots that it could have judged, which `would_hit` is out of.
    pub would_judge: BTreeMap<String, usize>,
    /// Clicks that the server's checks turned down, by reason.
    pub refused: BTreeMap<String, u32>,
    /// Medians over the shots; `None` without any.
    pub time_error_ms: Option<f64>,
    pub rewind_asked_ms: Option<f64>,
    pub rewind_applied_ms: Option<f64>,
    pub click_to_verdict_ms: Option<f64>,
    pub click_to_photon_ms: Option<f64>,
    pub direct_lead_ms: Option<f64>,
    pub rtt_ms: Option<f64>,
    pub fps: f64,
    pub interrupt_ms_per_s: f64,
    pub playout_ms: f64,
    pub added_delay_ms: f64,
    pub predicted_qoe: f64,
    pub stream: Option<StreamFigures>,
}

/// What only the real stream has, over its whole run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StreamFigures {
    pub encoder: &'static str,
    pub decoder: &'static str,
    pub video_kbit: f64,
    pub total_kbit: f64,
    pub packet_loss_percent: f64,
    pub repaired_by_fec: u64,
    pub repaired_by_nack: u64,
    pub frames_lost: u64,
    pub frames_skipped: u64,
    pub key_frames: u64,
    /// Where an emulator could not give the link that was asked for.
    pub link_warnings: Vec<String>,
}

impl StreamFigures {
    pub(super) fn new(
        sent: &StreamSummary,
        received: &ClientStats,
        decoder: &'static str,
        server_legs: &[(LegName, Report)],
        duration: Duration,
    ) -> Self {
        let kbit = |bytes: u64| rounded(bytes as f64 * 8e-3 / duration.as_secs_f64());
        Self {
            encoder: sent.encoder,
            decoder,
            video_kbit: kbit(sent.stats.video_bytes),
            total_kbit: kbit(sent.stats.total_bytes),
            packet_loss_percent: rounded(100.0 * received.loss()),
            repaired_by_fec: received.repaired_by_fec,
            repaired_by_nack: received.repaired_by_nack,
            frames_lost: received.frames_lost,
            frames_skipped: sent.stats.frames_skipped,
            key_frames: sent.stats.key_frames,
            link_warnings: server_legs.iter().chain([&sent.leg]).flat_map(farshot_legs::warnings).collect(),
        }
    }
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    farshot_protocol::median::median(values).map(rounded)
}

impl Summary {
    pub(super) fn new(
        duel: &Duel,
        duelist: &Duelist,
        end: Time,
        elapsed: Duration,
        stream: Option<StreamFigures>,
    ) -> Result<Self> {
        let records = &duelist.records;
        let count = |test: &dyn Fn(&ShotRecord) -> bool| records.iter().filter(|record| test(record)).count();
        let middle = |value: fn(&ShotRecord) -> f64| median(records.iter().map(value));
        // What the picture had under the crosshair, where that can be told.
        let seen = |record: &ShotRecord| match duelist.clicks.get(&record.sample)? {
            Some(sighting) if stream.is_some() && sighting.margin() <= CLEAR_PIXELS => None,
            sighting => Some(sighting.is_some_and(|sighting| sighting.is_under_crosshair())),
        };
        let variables = duel.assignments.variables();
        let picture =
            duelist.smoothness.as_ref().map(|smoothness| smoothness.summary(end)).unwrap_or_default();
        let round_trip = duel.round_trip(LegName::TcCs)?;
        Ok(Self {
            shooter: duel.shooter,
            mode: variables.cloud_rtt,
            late_warp: variables.late_warp && variables.perspective == Perspective::FirstPerson,
            simulated: stream.is_none(),
            seed: variables.seed,
            seconds: rounded(elapsed.as_secs_f64()),
            clicks: duelist.clicks.len(),
            shots: records.len(),
            hits: count(&|record| record.hit),
            clear: count(&|record| seen(record).is_some()),
            agree: count(&|record| seen(record) == Some(record.hit)),
            direct: count(&|record| record.path == Path::Direct),
            past_threshold: count(&|record| record.past_threshold),
            would_hit: CloudRtt::ALL
                .map(|mode| (mode.to_string(), count(&|record| record.hit_in(mode) == Some(true))))
                .into(),
            would_judge: CloudRtt::ALL
                .map(|mode| (mode.to_string(), count(&|record| record.hit_in(mode).is_some())))
                .into(),
            refused: duelist.refused.clone(),
            time_error_ms: middle(|record| record.time_error_ms),
            rewind_asked_ms: middle(|record| record.rewind_asked_ms),
            rewind_applied_ms: middle(|record| record.rewind_applied_ms),
            click_to_verdict_ms: middle(|record| record.click_to_verdict_ms),
            click_to_photon_ms: median(duelist.click_to_photon.iter().copied()),
            direct_lead_ms: median(records.iter().filter_map(|record| record.direct_lead_ms)),
            rtt_ms: median(duelist.round_trips.iter().copied()),
            fps: rounded(picture.fps),
            interrupt_ms_per_s: rounded(picture.interrupt_magnitude),
            playout_ms: rounded(millis(picture.waited)),
            added_delay_ms: rounded(millis(round_trip + picture.delay)),
            predicted_qoe: rounded(picture.predicted_qoe(round_trip)),
            stream,
        })
    }

    /// Why clicks came to no shot.
    pub fn refusals(&self) -> String {
        let reasons: Vec<_> =
            self.refused.iter().map(|(reason, count)| format!("{count} because {reason}")).collect();
        if reasons.is_empty() {
            "The links lost them for over 2 s.".into()
        } else {
            format!("It refused {}.", reasons.join("; "))
        }
    }

    /// `count` as a percentage of the shots.
    pub fn percent(&self, count: usize) -> f64 {
        100.0 * count as f64 / self.shots.max(1) as f64
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.1} ms"));
        let how = if self.simulated { "simulated" } else { "through the stream" };
        let warp = if self.late_warp { "on" } else { "off" };
        writeln!(f, "The {} bot, {how}, with cloudRtt {} and late warp {warp}", self.shooter, self.mode)?;
        writeln!(
            f,
            "  hits                 {} of {} shots ({:.0}%)",
            self.hits,
            self.shots,
            self.percent(self.hits)
        )?;
        if self.clicks != self.shots {
            writeln!(f, "  clicks               {}. {}", self.clicks, self.refusals())?;
        }
        writeln!(f, "  as in the picture    {} of {} clear shots", self.agree, self.clear)?;
        writeln!(f, "  by the direct path   {}", self.direct)?;
        writeln!(f, "  past the threshold   {}", self.past_threshold)?;
        let others = CloudRtt::ALL
            .map(|mode| mode.to_string())
            .map(|mode| format!("{mode} {}/{}", self.would_hit[&mode], self.would_judge[&mode]));
        writeln!(f, "  hits in each mode    {}", others.join(", "))?;
        writeln!(
            f,
            "  rewind               {} asked, {} applied",
            ms(self.rewind_asked_ms),
            ms(self.rewind_applied_ms)
        )?;
        writeln!(f, "  judged minus shown   {}", ms(self.time_error_ms))?;
        writeln!(f, "  click to verdict     {}", ms(self.click_to_verdict_ms))?;
        writeln!(f, "  click to photon      {}", ms(self.click_to_photon_ms))?;
        writeln!(f, "  tc-cs round trip     {}", ms(self.rtt_ms))?;
        writeln!(
            f,
            "  picture              {:.1} fps, interrupts {:.1} ms/s, playout {:.1} ms",
            self.fps, self.interrupt_ms_per_s, self.playout_ms
        )?;
        write!(f, "  predicted QoE        {:.2}", self.predicted_qoe)?;
        if let Some(stream) = &self.stream {
            write!(
                f,
                "\n  stream               {} to {}, {:.0} kbit/s of video in {:.0}",
                stream.encoder, stream.decoder, stream.video_kbit, stream.total_kbit
            )?;
            stream.link_warnings.iter().try_for_each(|warning| write!(f, "\n{warning}"))?;
        }
        Ok(())
    }
}
