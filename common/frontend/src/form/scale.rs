//! A rating scale: its steps, and which one the arrows, the digits or the pointer chose.

use winit::keyboard::KeyCode::{self, *};

/// Finer than any slider can show.
const MOST_STEPS: f64 = 10_000.0;
const MOST_DECIMALS: usize = 6;

pub struct Scale {
    /// Each step as it is written. Answers are read back from these, so that 3.7 is not 3.7000000000000002.
    pub labels: Vec<String>,
    pub chosen: Option<usize>,
    typed: String,
}

impl Scale {
    pub fn new(min: f64, max: f64, step: f64) -> Self {
        let shows = |decimals: usize, number: f64| {
            let shifted = number * 10_f64.powi(decimals as i32);
            (shifted - shifted.round()).abs() < 1e-6
        };
        let decimals = (0..MOST_DECIMALS).find(|&decimals| shows(decimals, min) && shows(decimals, step));
        let decimals = decimals.unwrap_or(MOST_DECIMALS);
        let label = |index: u32| {
            let value = min + f64::from(index) * step;
            // Rounding can leave a zero just below zero, which would be written with a minus.
            format!("{:.decimals$}", if value.abs() < 1e-9 { 0.0 } else { value })
        };
        let steps = ((max - min) / step + 1e-6).clamp(0.0, MOST_STEPS) as u32;
        Self { labels: (0..=steps).map(label).collect(), chosen: None, typed: String::new() }
    }

    pub fn last(&self) -> usize {
        self.labels.len() - 1
    }

    pub fn value(&self) -> Option<f64> {
        self.labels.get(self.chosen?)?.parse().ok().filter(|value: &f64| value.is_finite())
    }

    /// The step that has this value.
    pub fn find(&self, value: f64) -> Option<usize> {
        self.labels.iter().position(|label| label.parse() == Ok(value))
    }

    pub fn choose(&mut self, index: usize) {
        self.chosen = Some(index.min(self.last()));
        self.typed.clear();
    }

    pub fn slide(&mut self, fraction: f32) {
        self.choose((fraction * self.last() as f32).round() as usize);
    }

    pub fn key(&mut self, key: KeyCode, number: &str) {
        match (key, self.chosen) {
            // Starting from either end would favour it.
            (ArrowLeft | ArrowRight, None) => self.choose(self.last() / 2),
            (ArrowLeft, Some(index)) => self.choose(index.saturating_sub(1)),
            (ArrowRight, Some(index)) => self.choose(index + 1),
            (Home, _) => self.choose(0),
            (End, _) => self.choose(self.last()),
            (Backspace | Delete, _) => (self.chosen, self.typed) = (None, String::new()),
            _ if number.is_empty() => {}
            _ => self.type_on(&number.replace(',', ".")),
        }
    }

    /// Adds to the number being typed, or starts another if no step begins like that.
    fn type_on(&mut self, more: &str) {
        let begins_a_step = |typed: &String| self.labels.iter().any(|label| label.starts_with(typed));
        let typed = [format!("{}{more}", self.typed), more.to_owned()].into_iter().find(begins_a_step);
        if let Some(typed) = typed {
            self.chosen = typed.parse().ok().and_then(|value| self.find(value));
            self.typed = typed;
        }
    }
}
