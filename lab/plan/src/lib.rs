//! Experiment plans and their schedules.
