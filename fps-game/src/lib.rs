//! The shooter: prediction, interpolation and relayed shots.
