//! Runs a plan, on one machine or four.
