//! The least transit of a whole run, between two clocks that drift apart.

/// Enough points for a steady median, and few enough to compare every pair.
const MAX_POINTS: usize = 32;

/// The first span, in microseconds. Nearly every second has a frame that met no queue.
const FIRST_SPAN: f64 = 1e6;

/// Quartz clocks differ by up to 200 ppm. A slope well beyond that is a change in the path.
const MAX_DRIFT: f64 = 300e-6;

/// One frame. Both fields are in microseconds, from any fixed origin.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub time: f64,
    pub transit: f64,
}

/// Keeps the quickest frame of each span of time, and doubles the span as the run grows.
#[derive(Clone, Debug)]
pub struct Baseline {
    span: f64,
    quickest: Vec<Point>,
}

impl Baseline {
    pub fn new() -> Self {
        Self { span: FIRST_SPAN, quickest: Vec::new() }
    }

    pub fn observe(&mut self, point: Point) {
        self.keep(point);
        while self.quickest.len() > MAX_POINTS {
            self.span *= 2.0;
            for point in std::mem::take(&mut self.quickest) {
                self.keep(point);
            }
        }
    }

    /// The least transit of the run, as the clocks would have read it at `time`.
    pub fn at(&self, time: f64) -> f64 {
        let drift = self.drift();
        let carried = self.quickest.iter().map(|point| point.transit + drift * (time - point.time));
        carried.fold(f64::INFINITY, f64::min)
    }

    fn keep(&mut self, point: Point) {
        match self.quickest.last_mut() {
            Some(last) if (point.time / self.span).floor() <= (last.time / self.span).floor() => {
                if point.transit < last.transit {
                    *last = point;
                }
            }
            _ => self.quickest.push(point),
        }
    }

    /// The median slope between pairs of points (Theil and Sen), among those that a clock could explain.
    fn drift(&self) -> f64 {
        let mut slopes = Vec::new();
        for (index, from) in self.quickest.iter().enumerate() {
            let later = self.quickest[index + 1..].iter();
            let all = later.map(|to| (to.transit - from.transit) / (to.time - from.time));
            slopes.extend(all.filter(|slope| slope.abs() <= MAX_DRIFT));
        }
        slopes.sort_unstable_by(f64::total_cmp);
        slopes.get(slopes.len() / 2).copied().unwrap_or(0.0)
    }
}
