//! Numeric axes that end on round numbers.

const STEPS_WANTED: f64 = 5.0;

pub struct Axis {
    low: f64,
    high: f64,
    step: f64,
    pixels: (f64, f64),
}

impl Axis {
    /// Covers `values`, from `pixels.0` at its low end to `pixels.1`.
    pub fn covering(values: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Self {
        let (low, high) = values
            .filter(|value| value.is_finite())
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        let high = if high - low < 1e-6 { low + 1.0 } else { high };
        let rough = (high - low) / STEPS_WANTED;
        let decade = 10_f64.powf(rough.log10().floor());
        let step =
            decade * [1.0, 2.0, 5.0].into_iter().find(|times| times * decade * 1.3 >= rough).unwrap_or(10.0);
        // The allowance keeps rounding from adding an empty step.
        Self {
            low: (low / step + 1e-9).floor() * step,
            high: (high / step - 1e-9).ceil() * step,
            step,
            pixels,
        }
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Values off the axis are put at its end.
    pub fn place(&self, value: f64) -> f64 {
        let along = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        self.pixels.0 + along * (self.pixels.1 - self.pixels.0)
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        (0..=((self.high - self.low) / self.step).round() as u32).map(move |index| {
            let value = self.low + f64::from(index) * self.step;
            (self.place(value), crate::words::fixed(value, decimals))
        })
    }
}
