//! Playout policies and the measures of smoothness.
