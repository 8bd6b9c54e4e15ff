//! What each sound effect is made of. The arguments are hertz, gain and the decay in seconds.
//!
//! Little lies above 4 kHz, which tires the ear, and what repeats most is shortest.

use crate::voice::{Layer, noise, tone};

pub(crate) type Effect = &'static [Layer];

/// A crack, a body and a thump.
pub(crate) const RIFLE: Effect = &[
    noise(2800.0, 0.16, 0.008),
    noise(1100.0, 0.26, 0.035).gliding(380.0, 0.03),
    tone(190.0, 0.24, 0.035).gliding(62.0, 0.018),
];

/// Rampage's gun, which fires twice a second and can ring for longer.
pub(crate) const BLASTER: Effect = &[
    noise(2200.0, 0.16, 0.012),
    noise(800.0, 0.16, 0.06).gliding(300.0, 0.05),
    tone(1100.0, 0.13, 0.06).gliding(220.0, 0.04),
    tone(160.0, 0.22, 0.06).gliding(58.0, 0.03),
];

/// A robot's shot: two tones that beat as they fall.
pub(crate) const BOLT: Effect = &[
    tone(880.0, 0.11, 0.08).gliding(310.0, 0.07),
    tone(925.0, 0.08, 0.08).gliding(335.0, 0.07),
    noise(1600.0, 0.08, 0.02),
];

pub(crate) const WALL_IMPACT: Effect =
    &[noise(2000.0, 0.10, 0.012).gliding(1100.0, 0.02), noise(450.0, 0.07, 0.02)];

pub(crate) const BODY_IMPACT: Effect =
    &[noise(600.0, 0.12, 0.02), tone(210.0, 0.12, 0.03).gliding(120.0, 0.02)];

/// The player's shot has hit.
pub(crate) const HIT: Effect = &[tone(1319.0, 0.09, 0.022), tone(1976.0, 0.04, 0.014)];

/// A rising fifth, in the music's key.
pub(crate) const KILL: Effect =
    &[tone(880.0, 0.10, 0.09), tone(1319.0, 0.10, 0.16).after(0.085), tone(2637.0, 0.015, 0.08).after(0.085)];

pub(crate) const HURT: Effect =
    &[tone(150.0, 0.26, 0.06).gliding(70.0, 0.04), noise(420.0, 0.17, 0.045).gliding(200.0, 0.05)];

/// A body falls, and a piece of it lands.
pub(crate) const WRECK: Effect = &[
    noise(900.0, 0.22, 0.14).gliding(160.0, 0.09),
    tone(120.0, 0.22, 0.13).gliding(45.0, 0.08),
    noise(1500.0, 0.05, 0.02).after(0.21),
];

/// A heel, then a toe.
pub(crate) const STEP: Effect = &[
    noise(240.0, 0.075, 0.02).swelling(0.003),
    tone(105.0, 0.045, 0.022).gliding(70.0, 0.02),
    noise(1300.0, 0.022, 0.014).swelling(0.004).after(0.028),
];

pub(crate) const CLIP_OUT: Effect =
    &[noise(2100.0, 0.06, 0.007), noise(1200.0, 0.04, 0.04).swelling(0.04).gliding(700.0, 0.08).after(0.05)];

pub(crate) const CLIP_IN: Effect = &[
    noise(900.0, 0.08, 0.012),
    tone(260.0, 0.06, 0.018),
    noise(2400.0, 0.06, 0.007).after(0.16),
    noise(1500.0, 0.07, 0.012).after(0.24),
];

/// The music's home chord, upwards.
pub(crate) const PICKUP: Effect = &[
    tone(440.0, 0.09, 0.09),
    tone(523.3, 0.09, 0.09).after(0.06),
    tone(659.3, 0.09, 0.10).after(0.12),
    tone(880.0, 0.09, 0.20).after(0.18),
];
