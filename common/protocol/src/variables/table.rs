//! The table of variables.

use std::sync::LazyLock;
use std::time::Duration;

use super::values::{Form, Number, Or, PictureSize, Rate, Span, Starter, Switch, Text, Word};
use super::{
    Bitrate, CloudRtt, Difficulty, DirectStamp, GameMode, PastThreshold, Perspective, RangeTarget, Rounds,
    Scope, ShotAim, TextureQuality, Variable,
};
use crate::picture::Size;

const LIVE: bool = true;
const AT_START: bool = false;

macro_rules! variables {
    ($($name:literal $field:ident: $type:ty = $default:literal, $syntax:literal, $form:expr, $scope:ident, $live:ident,
        $help:literal;)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub struct Variables {
            $(#[doc = $help] pub $field: $type,)*
        }

        impl Default for Variables {
            fn default() -> Self {
                static PARSED: LazyLock<Variables> = LazyLock::new(|| Variables {
                    $($field: Form::<$type>::parse(&$form, $default).expect("a valid default"),)*
                });
                PARSED.clone()
            }
        }

        pub static TABLE: &[Variable] = &[$(Variable {
            name: $name,
            scope: Scope::$scope,
            live: $live,
            syntax: $syntax,
            default: $default,
            help: $help,
            set: |variables, text| Form::<$type>::parse(&$form, text).map(|value| variables.$field = value),
            get: |variables| Form::<$type>::print(&$form, &variables.$field),
        },)*];
    };
}

variables! {
    "cloudRtt" cloud_rtt: CloudRtt = "frame", "off|basic|direct|combined|frame",
        Word(&[("0", CloudRtt::Off), ("1", CloudRtt::Combined)]), Server, LIVE,
        "How a streamed player's shots are compensated. 0 is off and 1 is combined";
    "rollbackThreshold" rollback_threshold: Duration = "250ms", "TIME", Span::Millis(0.0..=2000.0), Server, LIVE,
        "The most rewind that a shot may ask for, not counting the interpolation delay";
    "pastThreshold" past_threshold: PastThreshold = "clamp", "clamp|none", Word(&[]), Server, LIVE,
        "What a shot that asks for more gets: the threshold's rewind, or none as in the thesis";
    "directStamp" direct_stamp: DirectStamp = "text", "text|printed", Word(&[]), Server, LIVE,
        "How far a direct shot rewinds: a + b + c as in the thesis's text, or 2c as its algorithms are printed";
    "shotAim" shot_aim: ShotAim = "displayed", "displayed|hand", Word(&[]), Server, LIVE,
        "Where a shot in frame mode goes: where the picture showed the crosshair, or where the mouse had got to";
    "rewindBias" rewind_bias: i64 = "0ms", "TIME", Span::Millis(-500.0..=500.0), Server, LIVE,
        "An error added on purpose to every rewind, to see how much one matters. Positive rewinds further";
    "interpolationDelay" interpolation_delay: Duration = "33ms", "TIME", Span::Millis(0.0..=100.0), Server, LIVE,
        "How far behind its newest snapshot every game draws other players";
    "mode" mode: GameMode = "deathmatch", "deathmatch|rampage|range", Word(&[]), Server, AT_START,
        "The game: the thesis's deathmatch, the jitter study's rampage against robots, or the duel's range for practice";
    "rangeTarget" range_target: RangeTarget = "running", "running|still", Word(&[]), Server, AT_START,
        "On the range, whether the target runs back and forth";
    "map" map: Option<String> = "built-in", "FILE", Or("built-in", Text), Server, AT_START,
        "A file on the server's machine with the deathmatch's map, or the rampage's rooms";
    "difficulty" difficulty: Difficulty = "medium", "easy|medium|hard", Word(&[]), Server, LIVE,
        "In rampage, the width of the player's aim cone and the robots' accuracy";
    "missPenalty" miss_penalty: u32 = "0", "POINTS", Number(0..=10_000), Server, LIVE,
        "In rampage, the points lost for each shot that misses";
    "tickRate" tick_rate: u16 = "60", "HERTZ", Number(20..=128), Server, AT_START,
        "Server ticks per second";
    "roundTime" round_time: Duration = "150s", "TIME", Span::Seconds(1.0..=86_400.0), Server, LIVE,
        "The length of a round, from the next one on";
    "rounds" rounds: Rounds = "auto", "auto|manual|NUMBER", Starter, Server, AT_START,
        "Rounds follow each other, or wait for an experiment to start each. After NUMBER of them, `server` ends";
    "recordPoses" record_poses: bool = "off", "on|off", Switch, Server, LIVE,
        "Reports each player's position, aim and keys on every tick of a round, for an experiment's results";
    "seed" seed: u64 = "1", "NUMBER", Number(0..=u64::MAX), Server, AT_START,
        "Seeds the emulated links, the bots, and the rampage's rooms and robots";

    "tcCs" tc_cs: String = "none", "LINK", Text, Streamer, LIVE,
        "The link between thin client and cloud host, in each direction";
    "tcCsUp" tc_cs_up: Option<String> = "same", "LINK", Or("same", Text), Streamer, LIVE,
        "Replaces tcCs towards the cloud host";
    "tcCsDown" tc_cs_down: Option<String> = "same", "LINK", Or("same", Text), Streamer, LIVE,
        "Replaces tcCs towards the thin client";
    "csGs" cs_gs: String = "none", "LINK", Text, Server, LIVE,
        "The link between cloud host and game server, in each direction";
    "csGsUp" cs_gs_up: Option<String> = "same", "LINK", Or("same", Text), Server, LIVE,
        "Replaces csGs towards the game server";
    "csGsDown" cs_gs_down: Option<String> = "same", "LINK", Or("same", Text), Server, LIVE,
        "Replaces csGs towards the cloud host";
    "tcGs" tc_gs: String = "none", "LINK", Text, Server, LIVE,
        "The link between thin client and game server, in each direction";
    "tcGsUp" tc_gs_up: Option<String> = "same", "LINK", Or("same", Text), Server, LIVE,
        "Replaces tcGs towards the game server";
    "tcGsDown" tc_gs_down: Option<String> = "same", "LINK", Or("same", Text), Server, LIVE,
        "Replaces tcGs towards the thin client";
    "lcGs" lc_gs: String = "none", "LINK", Text, Server, LIVE,
        "The link between local client and game server, in each direction";
    "lcGsUp" lc_gs_up: Option<String> = "same", "LINK", Or("same", Text), Server, LIVE,
        "Replaces lcGs towards the game server";
    "lcGsDown" lc_gs_down: Option<String> = "same", "LINK", Or("same", Text), Server, LIVE,
        "Replaces lcGs towards the local client";

    "resolution" resolution: Option<Size> = "auto", "WIDTHxHEIGHT", Or("auto", PictureSize), Game, LIVE,
        "The visible size of the picture. auto times this machine and takes a size that it can hold";
    "fps" fps: u32 = "60", "NUMBER", Number(10..=240), Game, LIVE,
        "Frames drawn per second";
    "sensitivity" sensitivity: f32 = "0.05", "DEGREES", Number(0.001..=2.0), Player, LIVE,
        "Degrees turned per mouse count";
    "fieldOfView" field_of_view: f32 = "90", "DEGREES", Number(50.0..=120.0), Player, LIVE,
        "Degrees across the picture's width";
    "invertMouse" invert_mouse: bool = "off", "on|off", Switch, Player, LIVE,
        "Looks down when the mouse moves forward";
    "perspective" perspective: Perspective = "first-person", "first-person|third-person|overhead", Word(&[]), Game, LIVE,
        "Where the camera is";
    "textures" textures: TextureQuality = "high", "low|medium|high", Word(&[]), Game, LIVE,
        "The detail of the textures";
    "pixelFilter" pixel_filter: u32 = "1", "PIXELS", Number(1..=16), Game, LIVE,
        "Draws the world in blocks of this many pixels a side. 1 is off";
    "sound" sound: bool = "on", "on|off", Switch, Game, LIVE,
        "Plays the game's sound, and streams it as Opus";
    "music" music: bool = "on", "on|off", Switch, Game, LIVE,
        "Adds music to the sound";
    "latencyPatch" latency_patch: bool = "off", "on|off", Switch, Game, LIVE,
        "Paints the top-left 64x64 pixels white while the game sees fire held, and black otherwise";
    "lateWarp" late_warp: bool = "on", "on|off", Switch, Game, LIVE,
        "Turns a streamed picture by the mouse motion that is still in flight. Only the first-person camera can";
    "warpMargin" warp_margin: f32 = "2.5", "PERCENT", Number(0.0..=25.0), Streamer, LIVE,
        "The border drawn on each side for late warp, as a percentage of the width";

    "bitrate" bitrate: Option<Bitrate> = "auto", "RATE", Or("auto", Rate), Streamer, LIVE,
        "The stream's rate with headers and repair. auto is 3000kbit at 640x360 and 60 fps, and grows with both";
    "encoder" encoder: String = "auto", "NAME", Text, Streamer, AT_START,
        "The H.264 encoder. auto takes the first that passes a trial, hardware first";
    "latencyFeed" latency_feed: Option<u16> = "off", "PORT", Or("off", Number(1..=u16::MAX)), Streamer, LIVE,
        "Sends the tc-cs round trip to this loopback UDP port, for another game to back-date its shots by";
    "nack" nack: bool = "on", "on|off", Switch, Streamer, LIVE,
        "Resends lost video packets on request";
    "fec" fec: bool = "on", "on|off", Switch, Streamer, LIVE,
        "Adds repair packets to each frame, sized to the measured loss";
    "keyFrameRecovery" key_frame_recovery: bool = "on", "on|off", Switch, Streamer, LIVE,
        "Sends a key frame as soon as a frame is lost for good. Off, one is sent every two seconds";
    "pacing" pacing: bool = "on", "on|off", Switch, Streamer, LIVE,
        "Spreads out the packets of a large frame";
    "rateControl" rate_control: bool = "on", "on|off", Switch, Streamer, LIVE,
        "Lowers the encoder's rate, and skips frames, when the link is congested";

    "decoder" decoder: String = "auto", "NAME", Text, ThinClient, AT_START,
        "The H.264 decoder. auto takes the first that passes a trial, hardware first";
    "playout" playout: String = "adaptive", "POLICY", Text, ThinClient, LIVE,
        "When decoded frames are shown: none, fill-play, fixed, elastic, queue-monitor or adaptive";
    "playoutBuffer" playout_buffer: Duration = "50ms", "TIME", Span::Millis(0.0..=2000.0), ThinClient, LIVE,
        "The initial buffer time of fill-play, the depth of fixed, and the starting depth of elastic";
    "playoutCorrection" playout_correction: bool = "off", "on|off", Switch, ThinClient, LIVE,
        "Corrects the rate of fill-play by the queue's error";
    "queueThreshold" queue_threshold: u32 = "600", "FRAMES", Number(1..=100_000), ThinClient, LIVE,
        "How long queue-monitor lets the shortest excess queue stand before it drops a frame";
    "queueDecay" queue_decay: f64 = "2", "FACTOR", Number(1.0..=100.0), ThinClient, LIVE,
        "Divides that threshold for each further frame in the queue";
    "vsync" vsync: bool = "off", "on|off", Switch, Window, LIVE,
        "Waits for the display's refresh to present";
    "fullScreen" full_screen: bool = "off", "on|off", Switch, Window, LIVE,
        "Fills the screen";
    "volume" volume: u32 = "80", "PERCENT", Number(0..=100), Window, LIVE,
        "The loudness of the sound";
    "mouseDpi" mouse_dpi: u32 = "800", "DPI", Number(50..=50_000), Window, LIVE,
        "The mouse's counts per inch, from which the menu gives the sensitivity in cm/360";
    "overlay" overlay: bool = "on", "on|off", Switch, Window, LIVE,
        "Shows the mode, round trips and latency by stage";
}

impl Variables {
    /// `bitrate`, with `auto` worked out: 3000 kbit/s at 640×360 and 8000 at 1280×720, at 60 fps.
    pub fn bits_per_second(&self) -> u32 {
        let size = self.resolution.unwrap_or(Size::new(640, 360));
        let area = f64::from(size.width * size.height) / (640.0 * 360.0);
        let hundreds_of_kbit = 30.0 * area.powf(0.7075) * (f64::from(self.fps) / 60.0).sqrt();
        self.bitrate.map_or(hundreds_of_kbit.round() as u32 * 100_000, |bitrate| bitrate.0)
    }

    /// Even, as H.264 needs.
    pub fn warp_margin_pixels(&self, visible: Size) -> u32 {
        (visible.width as f32 * self.warp_margin / 200.0).round() as u32 * 2
    }

    pub fn frame_period(&self) -> Duration {
        Duration::from_secs(1) / self.fps
    }
}
